"""The scikit-learn transformers that learn word vectors from texts."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Self

from sklearn.utils.validation import check_is_fitted

from ownwords.api.base import TextTransformer
from ownwords.api.embedder import TextEmbedder
from ownwords.jobs.vectors.train import TrainVectorsOptions, train_vectors
from ownwords.runtime.arrays import Floats
from ownwords.tables.columns import as_texts
from ownwords.vectors.training import glove, subword, word2vec
from ownwords.vectors.training.trainer import VectorTrainer
from ownwords.vectors.word_vectors import WordVectors

Init = WordVectors | str | Path | None


class _VectorEstimator(TextTransformer):
    """What the five share. scikit-learn reads each one's parameters from its own `__init__`."""

    _trainer: ClassVar[VectorTrainer]
    n_jobs: int | None

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Learn from raw texts, which are read once and need not fit in memory."""
        parameters = self.get_params(deep=False)
        init = parameters.pop("init")
        seed = parameters.pop("random_state")
        threads = parameters.pop("n_jobs")
        options = TrainVectorsOptions(
            method=self._trainer, init_source=init, seed=seed, threads=threads, **parameters
        )
        trained = train_vectors(as_texts(X), options)
        self.vectors_ = trained.model
        self.losses_ = [epoch.loss for epoch in trained.epochs]
        return self

    def _width(self) -> int:
        return self.vectors_.dim

    def transform(self, X: Iterable[str]) -> Floats:
        """Return the mean of each text's word vectors."""
        check_is_fitted(self)
        return TextEmbedder(self.vectors_, n_jobs=self.n_jobs).fit().transform(X)

    def save(self, path: str | Path) -> None:
        """Save the vectors as a folder, for `ownwords.load` and the command line."""
        check_is_fitted(self)
        self.vectors_.save(path)


class SkipGram(_VectorEstimator):
    """word2vec's skip-gram: a word predicts its neighbours.

    A number left at None takes the default in brackets.

    Parameters
    ----------
    dim
        Numbers in a vector (100), or as many as `init` has.
    window
        How many words to each side count as neighbours (5).
    negatives
        Noise words for each word (5).
    epochs
        Passes over the texts (5).
    min_count
        How often a word must occur to get a vector (5).
    sample
        Words commoner than this share of the tokens are thinned out (0.001); 0 keeps all.
    learning_rate
        The rate at the start (0.04).
    init
        `WordVectors` to continue from, or the path of some. All their words are kept.
    update
        With `init`: "tuned" trains every word, and "missing" only the new ones.
    phrases
        Whether to learn phrases such as "new_york". The vectors join them in new texts too.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `init`, or else "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    random_state
        The seed. The vectors repeat exactly only with `n_jobs=1`.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    vectors_
        The learned `WordVectors`.
    losses_
        Each epoch's mean loss.
    """

    _trainer = word2vec.SKIPGRAM

    def __init__(
        self,
        *,
        dim: int | None = None,
        window: int | None = None,
        negatives: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        learning_rate: float | None = None,
        init: Init = None,
        update: str = "tuned",
        phrases: bool = False,
        tokenizer: str | None = None,
        checkpoint: str | Path | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.negatives = negatives
        self.epochs = epochs
        self.min_count = min_count
        self.sample = sample
        self.learning_rate = learning_rate
        self.init = init
        self.update = update
        self.phrases = phrases
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs


class CBOW(SkipGram):
    """word2vec's continuous bag of words: the neighbours predict a word.

    A number left at None takes the default in brackets.

    Parameters
    ----------
    dim
        Numbers in a vector (100), or as many as `init` has.
    window
        How many words to each side count as neighbours (5).
    negatives
        Noise words for each word (5).
    epochs
        Passes over the texts (5).
    min_count
        How often a word must occur to get a vector (5).
    sample
        Words commoner than this share of the tokens are thinned out (0.001); 0 keeps all.
    learning_rate
        The rate at the start (0.05).
    init
        `WordVectors` to continue from, or the path of some. All their words are kept.
    update
        With `init`: "tuned" trains every word, and "missing" only the new ones.
    phrases
        Whether to learn phrases such as "new_york". The vectors join them in new texts too.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `init`, or else "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    random_state
        The seed. The vectors repeat exactly only with `n_jobs=1`.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    vectors_
        The learned `WordVectors`.
    losses_
        Each epoch's mean loss.
    """

    _trainer = word2vec.CBOW


class Subword(_VectorEstimator):
    """fastText's skip-gram over character n-grams, which gives any word a vector.

    A number left at None takes the default in brackets.

    Parameters
    ----------
    dim
        Numbers in a vector (100), or as many as `init` has.
    window
        How many words to each side count as neighbours (5).
    negatives
        Noise words for each word (5).
    epochs
        Passes over the texts (5).
    min_count
        How often a word must occur to get a vector (5).
    sample
        Words commoner than this share of the tokens are thinned out (0.0001); 0 keeps all.
    learning_rate
        The rate at the start (0.05).
    min_n
        The shortest character n-gram (3).
    max_n
        The longest character n-gram (6).
    buckets
        How many rows n-grams are hashed into (2,000,000).
    init
        `WordVectors` to continue from, or the path of some. All their words are kept.
    update
        With `init`: "tuned" trains every word, and "missing" only the new ones.
    phrases
        Whether to learn phrases such as "new_york". The vectors join them in new texts too.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `init`, or else "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    random_state
        The seed. The vectors repeat exactly only with `n_jobs=1`.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    vectors_
        The learned `WordVectors`.
    losses_
        Each epoch's mean loss.
    """

    _trainer = subword.SUBWORD

    def __init__(
        self,
        *,
        dim: int | None = None,
        window: int | None = None,
        negatives: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        learning_rate: float | None = None,
        min_n: int | None = None,
        max_n: int | None = None,
        buckets: int | None = None,
        init: Init = None,
        update: str = "tuned",
        phrases: bool = False,
        tokenizer: str | None = None,
        checkpoint: str | Path | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.negatives = negatives
        self.epochs = epochs
        self.min_count = min_count
        self.sample = sample
        self.learning_rate = learning_rate
        self.min_n = min_n
        self.max_n = max_n
        self.buckets = buckets
        self.init = init
        self.update = update
        self.phrases = phrases
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs


class GloVe(_VectorEstimator):
    """GloVe: a fit to the logarithms of co-occurrence counts.

    A number left at None takes the default in brackets.

    Parameters
    ----------
    dim
        Numbers in a vector (100), or as many as `init` has.
    window
        How many words to each side count as neighbours (10).
    negatives
        Random words that a word is pushed away from, for each pair (1). With 0, the loss is
        the paper's, which does much worse on a small corpus.
    epochs
        Passes over the texts (10).
    min_count
        How often a word must occur to get a vector (5).
    learning_rate
        The rate at the start (0.15).
    x_max
        The count from which a pair of words has full weight (10).
    memory
        Gigabytes for counting, beyond which counts go to temporary files (1).
    anchor
        How hard words are pulled back to their vectors in `init` (0.1).
    init
        `WordVectors` to continue from, or the path of some. All their words are kept.
    update
        With `init`: "tuned" trains every word, and "missing" only the new ones.
    phrases
        Whether to learn phrases such as "new_york". The vectors join them in new texts too.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `init`, or else "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    random_state
        The seed. The vectors repeat exactly only with `n_jobs=1`.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    vectors_
        The learned `WordVectors`.
    losses_
        Each epoch's mean loss.
    """

    _trainer = glove.GLOVE

    def __init__(
        self,
        *,
        dim: int | None = None,
        window: int | None = None,
        negatives: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        learning_rate: float | None = None,
        x_max: float | None = None,
        memory: float | None = None,
        anchor: float | None = None,
        init: Init = None,
        update: str = "tuned",
        phrases: bool = False,
        tokenizer: str | None = None,
        checkpoint: str | Path | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.negatives = negatives
        self.epochs = epochs
        self.min_count = min_count
        self.learning_rate = learning_rate
        self.x_max = x_max
        self.memory = memory
        self.anchor = anchor
        self.init = init
        self.update = update
        self.phrases = phrases
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs


class Doc2VecC(_VectorEstimator):
    """Word vectors that are trained so that their mean stands for a text.

    A number left at None takes the default in brackets.

    Parameters
    ----------
    dim
        Numbers in a vector (100), or as many as `init` has.
    window
        How many words to each side count as neighbours (10).
    negatives
        Noise words for each word (5).
    epochs
        Passes over the texts (20).
    min_count
        How often a word must occur to get a vector (5).
    sample
        Words commoner than this share of the tokens are thinned out (0); 0 keeps all.
    learning_rate
        The rate at the start (0.05).
    keep
        The share of a text's words that stands for the text in each step (0.1).
    init
        `WordVectors` to continue from, or the path of some. All their words are kept.
    update
        With `init`: "tuned" trains every word, and "missing" only the new ones.
    phrases
        Whether to learn phrases such as "new_york". The vectors join them in new texts too.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `init`, or else "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    random_state
        The seed. The vectors repeat exactly only with `n_jobs=1`.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    vectors_
        The learned `WordVectors`.
    losses_
        Each epoch's mean loss.
    """

    _trainer = word2vec.DOC2VECC

    def __init__(
        self,
        *,
        dim: int | None = None,
        window: int | None = None,
        negatives: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        learning_rate: float | None = None,
        keep: float | None = None,
        init: Init = None,
        update: str = "tuned",
        phrases: bool = False,
        tokenizer: str | None = None,
        checkpoint: str | Path | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.negatives = negatives
        self.epochs = epochs
        self.min_count = min_count
        self.sample = sample
        self.learning_rate = learning_rate
        self.keep = keep
        self.init = init
        self.update = update
        self.phrases = phrases
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs
