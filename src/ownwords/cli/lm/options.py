"""The flags that several commands on language models share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import Reading, Sources
from ownwords.cli.vector_options import MatchingTokenizer
from ownwords.vectors.plan import Start, Update

if TYPE_CHECKING:
    from ownwords.jobs.lm.models import LmOpening


@Parameter(name="*", group=Group("Training", sort_key=1))
@dataclass(frozen=True)
class LmTrainingFlags:
    """A method refuses an option that it lacks.

    Parameters
    ----------
    pretrain
        More in-domain text. Both embeddings start from vectors of all of it; the input is frozen.
    vectors
        Ready word vectors to use in that way, in any known format.
    max_words
        Close the vocabulary at this size; the other words become <unk>. An LSTM's is 100,000.
    min_count
        Words that occur less often become <unk>. By default, every word is kept.
    order
        ngram: the longest n-gram (5).
    size
        lstm: small, the default, suits a CPU; medium a GPU; paper is the published one.
    dim
        Numbers in a token's embedding (256 for small, else 400).
    epochs
        Passes over the texts. By default, fewer for more text; 0 leaves the LSTM untrained.
    minutes
        Train for this long, with the learning rate's schedule fitted to it.
    dropout
        Multiply the size's regularisers by this: more for many epochs, less for few.
    learning_rate
        The highest learning rate.
    batch_size
        Stretches of text that are read side by side.
    softmax
        In training only. By default a CPU samples a large vocabulary.
    """

    pretrain: Sources = ()
    vectors: str | None = None
    tokenizer: MatchingTokenizer = None
    max_words: int | None = None
    min_count: int | None = None
    order: int | None = None
    size: Literal["small", "medium", "paper"] | None = None
    dim: int | None = None
    epochs: int | None = None
    minutes: float | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    softmax: Literal["full", "sampled"] | None = None


@Parameter(name="*", group=Group("A large n-gram model", sort_key=1))
@dataclass(frozen=True)
class LmNgramFlags:
    """By default every n-gram is kept.

    Parameters
    ----------
    prune
        Drop the n-grams that occur at most this often: a count for each order, the last for all
        higher ones. 0 0 1 drops those of three or more tokens that occur once.
    memory
        The gigabytes that n-grams may fill; the rest go to temporary files. By default, a quarter
        of the machine's memory.
    """

    prune: Annotated[tuple[int, ...], Parameter(consume_multiple=True)] = ()
    memory: float | None = None


@Parameter(name="*", group=Group("The LSTM's embeddings", sort_key=1))
@dataclass(frozen=True)
class LmEmbeddingFlags:
    """By default they are tied, random and tuned.

    Parameters
    ----------
    start
        Where the input embeddings start.
    update
        Which of them training may change. With vectors, the default is frozen unless --tied.
    output_start
        Where the output embeddings start; by default, as the input ones.
    output_update
        Which of those training may change. The default is tuned, or with --tied, as --update.
    tied
        Whether the input and the output share one embedding table.
    """

    start: Start | None = None
    update: Update | None = None
    output_start: Start | None = None
    output_update: Update | None = None
    tied: Annotated[bool | None, Parameter(negative="--no-tied")] = None


@Parameter(name="*", group=Group("The model", sort_key=1))
@dataclass(frozen=True)
class LmOpeningFlags:
    """How to open a model, and what to mix it with.

    Parameters
    ----------
    mix
        Interpolate with this model, which must have the same vocabulary.
    weight
        The share of the --mix model (0.5).
    valid
        Choose that share on these texts.
    tokenizer
        For an ARPA file: how its text was cut into tokens (whitespace).
    window
        For a transformer: the tokens that it reads at once (1,024 at most).
    stride
        How far that window moves each time; by default, half of it.
    """

    mix: str | None = None
    weight: float | None = None
    valid: Sources = ()
    tokenizer: Literal["words", "whitespace", "characters", "bpe"] | None = None
    window: int | None = None
    stride: int | None = None

    def options(self, reading: Reading, device: str, threads: int | None) -> "LmOpening":
        """Return these flags as a job takes them. `reading` is for the validation texts."""
        from ownwords.jobs.lm.models import LmOpening

        return LmOpening(
            mix=self.mix,
            weight=self.weight,
            valid=reading.optional_files(self.valid),
            tokenizer=self.tokenizer,
            window=self.window,
            stride=self.stride,
            device=device,
            threads=threads,
        )


DEFAULT_TRAINING = LmTrainingFlags()
DEFAULT_NGRAMS = LmNgramFlags()
DEFAULT_EMBEDDINGS = LmEmbeddingFlags()
DEFAULT_OPENING = LmOpeningFlags()
