"""`ownwords vectors train`."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import INFERRED, MORE, Json, Output, Quiet, Reading, Seed, Source, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import MatchingTokenizer
from ownwords.cli.vectors.options import OutputFormat
from ownwords.cli.vectors.steps import can_be_opened, map_step

_SUBWORD = Group("With --method subword", sort_key=1)
_GLOVE = Group("With --method glove", sort_key=1)


@Parameter(name="*", group=Group("Training", sort_key=1))
@dataclass(frozen=True)
class TrainerFlags:
    """The options of the trainers. Each method has its own defaults.

    Parameters
    ----------
    dim
        The dimensions of a vector. Default: 100.
    window
        How many words to each side count as neighbours. Default: 5, or 10 for glove.
    negatives
        Negative samples for each word. Default: 5, or 1 for glove, where 0 gives the paper's loss.
    epochs
        Passes over the texts. Default: 5, or 10 for glove.
    min_count
        How often a word must occur to get a vector. Default: 5.
    sample
        Words commoner than this share are thinned out; 0 keeps all. Default: 0.001, or 0.0001 for
        subword.
    learning_rate
        The rate at the start. Default: 0.05, or 0.04 for skipgram and 0.15 for glove.
    min_n
        The shortest character n-gram. Default: 3.
    max_n
        The longest character n-gram. Default: 6.
    buckets
        How many rows n-grams are hashed into. Default: 2,000,000.
    x_max
        The count from which a pair of words has full weight. Default: 10.
    memory
        Gigabytes for counting, beyond which counts go to temporary files. Default: 1.
    anchor
        How hard words are pulled back to their --init vectors. Default: 0.1.
    """

    dim: int | None = None
    window: int | None = None
    negatives: int | None = None
    epochs: int | None = None
    min_count: int | None = None
    sample: float | None = None
    learning_rate: float | None = None
    min_n: Annotated[int | None, Parameter(group=_SUBWORD)] = None
    max_n: Annotated[int | None, Parameter(group=_SUBWORD)] = None
    buckets: Annotated[int | None, Parameter(group=_SUBWORD)] = None
    x_max: Annotated[float | None, Parameter(group=_GLOVE)] = None
    memory: Annotated[float | None, Parameter(group=_GLOVE)] = None
    anchor: Annotated[float | None, Parameter(group=_GLOVE)] = None


_DEFAULTS = TrainerFlags()


def train(
    *texts: Source,
    output: Output,
    method: str = "skipgram",
    phrases: bool = False,
    init: Annotated[str | None, Parameter(group=MORE)] = None,
    update: Annotated[Literal["tuned", "missing"], Parameter(group=MORE)] = "tuned",
    format: OutputFormat = None,
    tokenizer: MatchingTokenizer = None,
    training: TrainerFlags = _DEFAULTS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Learn word vectors from your texts.

    A long training resumes if it was stopped.

    Examples
    --------
    ownwords vectors train texts.txt -o vectors
    ownwords vectors train tickets.csv -o vectors.txt --text body --method glove
    # For a small pile of texts
    ownwords vectors train texts.txt -o vectors --epochs 20 --min-count 2

    Parameters
    ----------
    texts
        Tables, folders, or plain text with one document a line; - for standard input.
    output
        The folder or file to write.
    method
        skipgram, cbow, subword or glove; `ownwords methods` describes them.
    phrases
        Also learn phrases such as new_york. The saved vectors join them in new texts too.
    init
        Vectors in any known format to continue from. All their words are kept.
    update
        With --init: train every word (tuned), or only the new ones (missing).
    """
    from ownwords.jobs.vectors.train import TrainVectorsOptions, train_vectors

    options = TrainVectorsOptions(
        method=method,
        init_source=init,
        update=update,
        phrases=phrases,
        tokenizer=tokenizer,
        output=output,
        format=format,
        seed=seed,
        threads=threads,
        **asdict(training),
    )
    with reporting(quiet):
        trained = train_vectors(reading.files(texts), options)
    vectors = trained.model
    result = {
        "method": method,
        "words": len(vectors),
        "dim": vectors.dim,
        "output": str(output),
        "epochs": [epoch.record() for epoch in trained.epochs],
    }
    summary = f"Saved {len(vectors):,} words of {vectors.dim} dimensions in {output}."
    answer(result, json, lambda _: say(summary))
    if not can_be_opened(output, format):
        return []
    steps = [map_step(output)]
    if word := _telling_word(vectors):
        steps.insert(0, Step("look up a word's neighbours", "vectors similar", output, word))
    return steps


def _telling_word(words: Iterable[str]) -> str | None:
    """Return a common word that is long enough not to be a function word."""
    return next((word for word in words if len(word) > 6 and word.isalpha()), None)
