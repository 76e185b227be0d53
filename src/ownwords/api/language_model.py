"""Language models: train one or open one, then score, complete and mix."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ownwords.api.base import TextEstimator, unwrapped
from ownwords.jobs.lm.complete import LmCompleteOptions, complete
from ownwords.jobs.lm.convert import LmConvertOptions, convert
from ownwords.jobs.lm.evaluate import LmEvaluateOptions, evaluate
from ownwords.jobs.lm.models import LmOpening, open_for_use
from ownwords.jobs.lm.score import score_lines
from ownwords.lm.base import Model
from ownwords.lm.completion import WordSuggestion
from ownwords.lm.ngram.model import NgramModel
from ownwords.lm.perplexity import Perplexity
from ownwords.runtime.arrays import Array
from ownwords.runtime.errors import InputError
from ownwords.tables.columns import as_texts
from ownwords.vectors.word_vectors import WordVectors


class LanguageModel(TextEstimator):
    """An LSTM or an n-gram model of your texts, as `ownwords lm train` makes them.

    An option left at None takes the method's default, and one that the method lacks is refused.
    The n-gram model has only `order`, `prune`, `memory`, `tokenizer`, `max_words` and `min_count`.

    Parameters
    ----------
    method
        "lstm", which needs PyTorch, or "ngram".
    order
        The longest n-gram, from 1 to 20 (5).
    prune
        Drop the n-grams that occur at most this often: a count for each order, of which the last
        serves all higher ones. [0, 0, 1] drops those of three or more tokens that occur once.
    memory
        The gigabytes that n-grams may fill during `fit`; the rest go to temporary files. By
        default, a quarter of the machine's memory.
    size
        The LSTM's shape and training: "small" (the default) suits a CPU, "medium" a GPU, and
        "paper" is the published one.
    dim
        Numbers in a token's embedding (256 for "small", else 400). `vectors` set it.
    epochs
        Passes over the texts. By default, fewer for more text; 0 leaves the LSTM untrained.
    minutes
        Train for this long, with the learning rate's schedule fitted to it.
    vectors
        `WordVectors`, or a path to some, for the embeddings to start from.
    start
        Where the input embeddings start: "random", "in-domain" (vectors trained on your texts),
        "pretrained" (`vectors`) or "adapted" (those, with the missing words added). By default,
        whichever uses the `vectors` and the `pretrain` texts that there are.
    update
        Whether training may change them: "frozen" (no), "tuned" (all) or "missing" (only tokens
        that had no vector). By default, vectors are frozen unless `tied` is true.
    output_start, output_update
        The same for the output embeddings. By default they start as the input ones, and are tuned.
    tied
        Whether the input and the output share one embedding table. By default they do only if
        both are random and tuned.
    init
        A fitted LSTM `LanguageModel`, or its folder, to go on training. It settles the vocabulary
        and the shape, and is left as it was.
    tokenizer
        "words", "whitespace", "characters" or "bpe". By default, that of `vectors`, or "words".
    max_words
        Close the vocabulary at this size; the other words become <unk>. An LSTM's is 100,000.
    min_count
        Words that occur less often become <unk>. By default, every word is kept.
    softmax
        "full" or "sampled", in training only. By default a CPU samples a large vocabulary.
    dropout
        Multiply the size's regularisers by this: more for many epochs, less for few.
    learning_rate
        The highest learning rate.
    batch_size
        Stretches of text that are read side by side.
    checkpoint
        A folder through which an interrupted `fit` resumes. It is removed at the end.
    device
        Where a network runs: "auto", "cpu", "cuda", "cuda:N" or "mps".
    random_state
        The seed of training, or None for a new one each time.
    n_jobs
        The number of threads; by default, one for each core.

    Attributes
    ----------
    unit_
        What a token is: a word, a character, a BPE token or a transformer token.
    epochs_
        After `fit`, each epoch's loss, validation loss, seconds and steps.
    """

    def __init__(
        self,
        method: str = "lstm",
        *,
        order: int | None = None,
        prune: int | Sequence[int] | None = None,
        memory: float | None = None,
        size: str | None = None,
        dim: int | None = None,
        epochs: int | None = None,
        minutes: float | None = None,
        vectors: WordVectors | str | Path | None = None,
        start: str | None = None,
        update: str | None = None,
        output_start: str | None = None,
        output_update: str | None = None,
        tied: bool | None = None,
        init: "LanguageModel | str | Path | None" = None,
        tokenizer: str | None = None,
        max_words: int | None = None,
        min_count: int | None = None,
        softmax: str | None = None,
        dropout: float | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        checkpoint: str | Path | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.order = order
        self.prune = prune
        self.memory = memory
        self.size = size
        self.dim = dim
        self.epochs = epochs
        self.minutes = minutes
        self.vectors = vectors
        self.start = start
        self.update = update
        self.output_start = output_start
        self.output_update = output_update
        self.tied = tied
        self.init = init
        self.tokenizer = tokenizer
        self.max_words = max_words
        self.min_count = min_count
        self.softmax = softmax
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.checkpoint = checkpoint
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Iterable[str],
        y: object = None,
        *,
        valid: Iterable[str] | None = None,
        pretrain: Iterable[str] | None = None,
        words_from: Iterable[str] | None = None,
    ) -> Self:
        """Learn from raw texts. Each argument is read once, and need not fit in memory.

        Parameters
        ----------
        X
            The texts, each of which counts as a line.
        y
            Ignored.
        valid
            Texts that choose the best epoch. Without them, an LSTM sets the end of `X` aside.
        pretrain
            More in-domain text, on which the embeddings' starting vectors are trained.
        words_from
            Texts whose words fill the vocabulary up, without being trained on.
        """
        from ownwords.jobs.lm.train import LmTrainOptions, train  # Using a model needs none of it.

        options = LmTrainOptions(
            method=self.method,
            order=self.order,
            prune=self.prune,
            memory=self.memory,
            size=self.size,
            dim=self.dim,
            epochs=self.epochs,
            minutes=self.minutes,
            vectors=self.vectors,
            start=self.start,
            update=self.update,
            output_start=self.output_start,
            output_update=self.output_update,
            tied=self.tied,
            tokenizer=self.tokenizer,
            max_words=self.max_words,
            min_count=self.min_count,
            softmax=self.softmax,
            dropout=self.dropout,
            learning_rate=self.learning_rate,
            batch_size=self.batch_size,
            checkpoint=self.checkpoint,
            device=self.device,
            init=unwrapped(self.init),
            seed=self.random_state,
            threads=self.n_jobs,
        )
        trained = train(
            as_texts(X),
            options,
            valid=optional_texts(valid, "valid"),
            pretrain=optional_texts(pretrain, "pretrain"),
            words_from=optional_texts(words_from, "words_from"),
        )
        self.epochs_ = trained.summary["epochs"]
        return self._adopt(trained.model)

    @classmethod
    def load(
        cls,
        path: str | Path,
        *,
        tokenizer: str | None = None,
        window: int | None = None,
        stride: int | None = None,
    ) -> Self:
        """Open a language model, ready for use.

        Parameters
        ----------
        path
            A saved folder, an ARPA file, or a causal transformer's folder or hub name.
        tokenizer
            For an ARPA file: how its text was cut into tokens ("whitespace").
        window, stride
            For a transformer: the tokens that it reads at once (1,024 at most), and how far that
            window moves each time (half of it).
        """
        model = open_for_use(path, LmOpening(tokenizer=tokenizer, window=window, stride=stride))
        return cls(model.method)._adopt(model)

    def _adopt(self, model: Model) -> Self:
        self._model = model
        self.unit_ = model.unit
        return self

    def _trained(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _opening(self) -> LmOpening:
        return LmOpening(device=self.device, threads=self.n_jobs)

    def evaluate(self, X: Iterable[str], *, apart: bool = False) -> Perplexity:
        """Return what `lm evaluate --json` prints: "perplexity", "tokens", "unit" and more.

        Parameters
        ----------
        X
            Texts that the model has not seen.
        apart
            Whether to read each text alone, without those before it as context.
        """
        options = LmEvaluateOptions(opening=self._opening(), apart=apart)
        return evaluate(self._trained(), as_texts(X), options)

    def score(self, X: Iterable[str], y: object = None) -> float:
        """Return the mean log probability of a token of `X`, in nats: higher is better."""
        return -float(np.log(self.evaluate(X)["perplexity"]))

    def score_lines(
        self, X: Iterable[str], *, junk: bool = False, valid: Iterable[str] | None = None
    ) -> dict[str, Array]:
        """Return the columns that `lm score` adds, such as "perplexity": a value for each text.

        Parameters
        ----------
        X
            The texts, each of which is scored alone.
        junk
            Whether to add "junk": the reason why a text is junk, or "" for a good one.
        valid
            Good texts that the model has not seen, on which to set the thresholds of `junk`. By
            default, they are those that training set.
        """
        opening = replace(self._opening(), valid=optional_texts(valid, "valid"))
        return score_lines(self._trained(), as_texts(X), opening, junk)

    def log10_probability(self, text: str) -> float:
        """Return that column of `score_lines` for one text, as KenLM's `score` does.

        With an n-gram model a call takes microseconds, so it suits a loop over sentences.
        """
        model = getattr(self, "_model", None)
        if isinstance(model, NgramModel) and isinstance(text, str):
            score = model.line_scorer.log10_probability(text)
            if score is not None:
                return score
        return float(self.score_lines([text])["log10_probability"][0])

    def complete(
        self, prompt: str = "", k: int = 10, *, partial: bool = False
    ) -> list[WordSuggestion]:
        """Return the likeliest words, each with "word", "probability" and the completed "text".

        Parameters
        ----------
        prompt
            The start of a line.
        k
            How many words to suggest. The word </s> stands for the line's end.
        partial
            Whether to finish the word that the prompt ends in, as autocomplete does.
        """
        options = LmCompleteOptions(opening=self._opening(), top_k=k, partial=partial)
        return complete(self._trained(), prompt, options)["suggestions"]

    def suggest(
        self, prompt: str = "", k: int = 10, *, partial: bool = False
    ) -> list[tuple[str, float]]:
        """Return the words that `complete` does, as pairs of a word and its probability."""
        found = self.complete(prompt, k, partial=partial)
        return [(suggestion["word"], suggestion["probability"]) for suggestion in found]

    def sample(
        self,
        prompt: str = "",
        n: int = 1,
        *,
        partial: bool = False,
        length: int = 50,
        temperature: float = 1.0,
        top_p: float = 1.0,
        random_state: int | None = None,
    ) -> list[str]:
        """Return texts that could follow the prompt, each up to the line's end.

        Parameters
        ----------
        prompt
            The start of a line.
        n
            How many texts to sample.
        partial
            Whether each begins by finishing the word that the prompt ends in.
        length
            The most tokens in one.
        temperature
            Below 1, samples are safer; 0 always takes the likeliest token.
        top_p
            Sample only among the likeliest tokens that have this much probability together.
        random_state
            The seed of the draws, or None for a new one.
        """
        options = LmCompleteOptions(
            opening=self._opening(),
            partial=partial,
            samples=n,
            length=length,
            temperature=temperature,
            top_p=top_p,
            seed=random_state,
        )
        return complete(self._trained(), prompt, options)["samples"]

    def mix(
        self,
        other: "LanguageModel",
        *,
        weight: float | None = None,
        valid: Iterable[str] | None = None,
    ) -> Self:
        """Return the interpolation of this model and another, as a new one.

        Parameters
        ----------
        other
            A fitted model with the same tokens. Neither may be a transformer.
        weight
            The other's share, from 0 to 1 (0.5).
        valid
            Texts on which to choose that share instead.
        """
        if not isinstance(other, LanguageModel):
            raise InputError(f"A {type(other).__name__} cannot be mixed in. Give a LanguageModel.")
        opening = replace(
            self._opening(),
            mix=other._trained(),
            weight=weight,
            valid=optional_texts(valid, "valid"),
        )
        mixture = open_for_use(self._trained(), opening)
        return type(self)(mixture.method, device=self.device, n_jobs=self.n_jobs)._adopt(mixture)

    def save(self, path: str | Path) -> None:
        """Write a model folder or, for an n-gram model and a name such as x.arpa.gz, ARPA."""
        convert(self._trained(), LmConvertOptions(opening=self._opening(), output=Path(path)))


def optional_texts(texts: Iterable[str] | None, name: str) -> Iterator[str] | None:
    """Check an argument that holds further texts, if it was given."""
    return None if texts is None else as_texts(texts, name)
