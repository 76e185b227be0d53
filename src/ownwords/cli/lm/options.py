"""The flags that several commands on language models share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import Reading, Sources
from ownwords.cli.vector_options import MatchingTokenizer
from ownwords.vectors.plan import Start, Update

if TYPE_CHECKING:
    from ownwords.jobs.lm.models import LmOpening

_VOCABULARY = Group("The vocabulary", sort_key=1)
_NGRAM = Group("Training an n-gram model", sort_key=1)
_LSTM = Group("Training an LSTM", sort_key=1)


@Parameter(name="*", group=_LSTM)
@dataclass(frozen=True)
class LmTrainingFlags:
    """A method refuses an option that it lacks.

    Parameters
    ----------
    pretrain
        More texts of the same kind. Word vectors are learned from all the texts first, and the
        LSTM's embeddings start from them.
    vectors
        Start the embeddings from these word vectors, in any known format.
    max_words
        Keep only this many words; the others become <unk>. Default for an LSTM: 100,000.
    min_count
        Words that occur less often become <unk>. By default, every word is kept.
    order
        The longest n-gram. Default: 5.
    size
        small, the default, suits a CPU; medium a GPU; paper is the published AWD-LSTM.
    dim
        The dimensions of a token's embedding. Default: 256 for small, or else 400.
    epochs
        Passes over the texts. By default, fewer for more text; 0 leaves the LSTM untrained.
    minutes
        Train for this long, with the learning rate's schedule fitted to it.
    dropout
        Multiply the dropout rates by this: more for many epochs, less for few.
    learning_rate
        The highest learning rate.
    batch_size
        How many stretches of text are read side by side.
    softmax
        Whether training scores every word or a sample. By default, a CPU samples a large
        vocabulary.
    """

    pretrain: Sources = ()
    vectors: str | None = None
    tokenizer: Annotated[MatchingTokenizer, Parameter(group=_VOCABULARY)] = None
    max_words: Annotated[int | None, Parameter(group=_VOCABULARY)] = None
    min_count: Annotated[int | None, Parameter(group=_VOCABULARY)] = None
    order: Annotated[int | None, Parameter(group=_NGRAM)] = None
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
        Whether training may change the input embeddings: frozen (no), tuned (all) or missing (only
        words that had no vector). With vectors, the default is frozen unless --tied.
    output_start
        Where the output embeddings start; by default, as the input ones.
    output_update
        The same for the output embeddings. The default is tuned, or with --tied, as --update.
    tied
        Whether the input and the output share one embedding table.
    """

    start: Start | None = None
    update: Update | None = None
    output_start: Start | None = None
    output_update: Update | None = None
    tied: Annotated[bool | None, Parameter(negative="--no-tied")] = None


@Parameter(name="*", group=Group("Opening and mixing models", sort_key=1))
@dataclass(frozen=True)
class LmOpeningFlags:
    """How to open a model, and what to mix it with.

    Parameters
    ----------
    mix
        Interpolate with this model, which must have the same vocabulary.
    weight
        The share of the --mix model. Default: 0.5.
    valid
        Good texts that the model has not seen. They choose the share of the --mix model, and set
        the thresholds of `lm score --junk`, which `lm convert` saves.
    tokenizer
        For an ARPA file: how its text was cut into tokens. Default: whitespace.
    window
        For a transformer: how many tokens it reads at once. By default, up to 1,024.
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
