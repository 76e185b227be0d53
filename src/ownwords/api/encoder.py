"""The scikit-learn transformer that learns a text encoder."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sklearn.utils.validation import check_is_fitted

from ownwords.api.base import TextTransformer, unwrapped
from ownwords.encoders.standalone import Standalone
from ownwords.jobs.embed import embed
from ownwords.runtime.arrays import Floats
from ownwords.tables.columns import as_texts
from ownwords.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from ownwords.api.language_model import LanguageModel


class TextEncoder(TextTransformer):
    """Learn text vectors from texts, or from labelled pairs, as `ownwords encoder train` does.

    An option left at None takes the method's default, and one that the method lacks is refused.
    docs/how-to/encoders.md compares the methods.

    Parameters
    ----------
    method
        How to learn; `ownwords methods` lists the choices.
    dim
        Numbers in a text's vector: by default 256, but 100 for doc2vecc and 128 for bert.
    epochs
        Passes over the texts. By default, fewer for more text; 0 leaves a network untrained.
    minutes
        Train a network for this long, with the learning rate's schedule fitted to it.
    size
        A network's size: "small", the default, suits a CPU; "paper" is the published one.
    start
        Where a network's word vectors start: by default "in-domain", or "pretrained" if there
        are `vectors`.
    vectors
        `WordVectors` to start from, or the path of some in any known format. skip-thoughts also
        maps them into its own space, for words that the texts lack.
    update
        Whether training may change the word vectors: "frozen" (no), "tuned" (all, the default)
        or "missing" (only words that had none).
    word_dim
        Numbers in each of a network's word vectors; by default 100.
    loss
        For sentence content: "batch", the default, picks a paragraph out of many; "pairs" is the
        paper's. For skip-thoughts: "generate", the default, writes a sentence's neighbours;
        "contrastive" (Quick-Thoughts) picks them out of many.
    consecutive
        For skip-thoughts: whether each text goes on from the one before, as a book's sentences do.
    pooling
        Whether a CNN's top layer reads "pooled" features or each of its "positions". With
        "shortcut", the mean word vector is added to the pooled form.
    transformer
        For bert: a hub name or a folder to continue from. Without it, training starts from
        scratch.
    language_model
        For lstm-sc: a fitted LSTM `LanguageModel` to continue from, or its path.
    learning_rate
        The highest learning rate.
    batch_size
        Paragraphs or pairs in one step of a network.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default that of `vectors`, or else
        "words".
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    device
        Where a network runs: "auto", "cpu", "cuda" or "mps".
    random_state
        The seed; None draws a new one.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    dim_
        The number of columns that `transform` gives.
    epochs_
        Each epoch's loss and seconds and, for a network, its validation loss.
    held_out_
        For infersent: how many "pairs" were held out, the "accuracy" on them, and that of the
        commonest label, "majority_accuracy". Otherwise, and with too few pairs, it is empty.
    """

    def __init__(
        self,
        method: str = "content",
        *,
        dim: int | None = None,
        epochs: int | None = None,
        minutes: float | None = None,
        size: str | None = None,
        start: str | None = None,
        vectors: WordVectors | str | Path | None = None,
        update: str | None = None,
        word_dim: int | None = None,
        loss: str | None = None,
        consecutive: bool | None = None,
        pooling: str | None = None,
        transformer: str | Path | None = None,
        language_model: "LanguageModel | str | Path | None" = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        tokenizer: str | None = None,
        checkpoint: str | Path | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.dim = dim
        self.epochs = epochs
        self.minutes = minutes
        self.size = size
        self.start = start
        self.vectors = vectors
        self.update = update
        self.word_dim = word_dim
        self.loss = loss
        self.consecutive = consecutive
        self.pooling = pooling
        self.transformer = transformer
        self.language_model = language_model
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Iterable[str], y: object = None, *, other: Iterable[str] | None = None
    ) -> Self:
        """Learn from raw texts or, with infersent, from labelled pairs of them.

        Parameters
        ----------
        X
            The texts. They are read once, and need not fit in memory.
        y
            With `other`, each pair's label or labels. Otherwise it is ignored.
        other
            For infersent: each pair's second text.
        """
        from ownwords.jobs.encoder.train import EncoderTrainOptions, train
        from ownwords.tables.pairs import LabelledPairs

        options = EncoderTrainOptions(
            method=self.method,
            dim=self.dim,
            epochs=self.epochs,
            minutes=self.minutes,
            size=self.size,
            start=self.start,
            vectors=unwrapped(self.vectors),
            update=self.update,
            word_dim=self.word_dim,
            loss=self.loss,
            consecutive=self.consecutive,
            pooling=self.pooling,
            transformer=unwrapped(self.transformer),
            language_model=unwrapped(self.language_model),
            learning_rate=self.learning_rate,
            batch_size=self.batch_size,
            tokenizer=self.tokenizer,
            checkpoint=self.checkpoint,
            device=self.device,
            seed=self.random_state,
            threads=self.n_jobs,
        )
        texts = as_texts(X) if other is None else LabelledPairs.of_columns(X, other, y)
        trained = train(texts, options)
        self.held_out_ = dict(trained.held_out)
        self.epochs_ = [epoch.record() for epoch in trained.epochs]
        return self._adopt(trained.model)

    def fit_transform(
        self, X: Iterable[str], y: object = None, *, other: Iterable[str] | None = None
    ) -> Floats:
        """Fit as `fit` does, and return the vectors of `X`."""
        if other is None:
            return super().fit_transform(X)
        texts = list(as_texts(X))
        return self.fit(texts, y, other=other).transform(texts)

    def _adopt(self, model: Standalone | WordVectors) -> Self:
        self._model = model
        self.dim_ = model.dim
        return self

    def _trained(self) -> Standalone | WordVectors:
        check_is_fitted(self)
        return self._model

    def transform(self, X: Iterable[str]) -> Floats:
        """Return one float32 row for each text.

        Parameters
        ----------
        X
            The texts. Those with no known word are warned of.
        """
        return embed(self._trained(), as_texts(X), self.n_jobs, self.device)

    def save(self, path: str | Path) -> None:
        """Write a model folder, for `ownwords.load` and the command line.

        Parameters
        ----------
        path
            A new or empty folder, or an earlier model's, which is replaced.
        """
        self._trained().save(path)
