"""The command `encoder train`."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import MatchingTokenizer
from ownwords.runtime.errors import InputError
from ownwords.runtime.runs import torchrun_rank
from ownwords.runtime.wording import percent
from ownwords.vectors.plan import Start, Update

_NETWORKS = Group("Training a network", sort_key=1)
_DOC2VECC = Group("With --method doc2vecc", sort_key=1)


@Parameter(name="*", group=Group("Training", sort_key=1))
@dataclass(frozen=True)
class Training:
    """Each method has its own defaults, and refuses an option that it lacks.

    Parameters
    ----------
    dim
        The dimensions of a text's vector. Default: 256; 100 for doc2vecc, 128 for bert.
    epochs
        Passes over the texts. By default, fewer for more text; 0 leaves a network untrained.
    minutes
        Train a network for this long, with the learning rate's schedule fitted to it.
    size
        A network's size: small, the default, suits a CPU; paper is the published one.
    start
        Where a network's word vectors start: by default in-domain, or pretrained with --vectors.
    vectors
        Word vectors in any known format to start from. skip-thoughts also maps them into its own
        space, for words that your texts lack.
    update
        Whether training may change the word vectors: frozen (no), tuned (all, the default) or
        missing (only words that had none).
    word_dim
        The dimensions of a word vector. Default: 100.
    loss
        For cnn-sc and lstm-sc: batch, the default, picks a sentence's paragraph out of many; pairs
        is the paper's. For skip-thoughts: generate, the default, writes a sentence's neighbours;
        contrastive (Quick-Thoughts) picks them out of many.
    consecutive
        skip-thoughts: each text goes on from the one before, as in a book with one sentence a line.
    pooling
        Whether a CNN's top layer reads pooled features or each of its positions (cnn-r). With
        shortcut (cnn-sc), the mean word vector is added to the pooled form.
    transformer
        bert: a hub name or a folder to continue from. Without it, training starts from scratch.
    language_model
        lstm-sc: an LSTM saved by `lm train` to continue from.
    learning_rate
        The highest learning rate.
    batch_size
        Paragraphs or pairs in one step of a network.
    window
        How many words to each side count as neighbours. Default: 10.
    negatives
        Negative samples for each word. Default: 5.
    min_count
        How often a word must occur to get a vector. Default: 5.
    sample
        Words commoner than this share are thinned out; 0 keeps all.
    keep
        The share of a text's words that are sampled to stand for it. Default: 0.1.
    """

    dim: int | None = None
    epochs: int | None = None
    minutes: Annotated[float | None, Parameter(group=_NETWORKS)] = None
    size: Annotated[Literal["small", "paper"] | None, Parameter(group=_NETWORKS)] = None
    start: Annotated[Start | None, Parameter(group=_NETWORKS)] = None
    vectors: Annotated[str | None, Parameter(group=_NETWORKS)] = None
    update: Annotated[Update | None, Parameter(group=_NETWORKS)] = None
    word_dim: Annotated[int | None, Parameter(group=_NETWORKS)] = None
    loss: Annotated[str | None, Parameter(group=_NETWORKS)] = None
    consecutive: Annotated[bool | None, Parameter(group=_NETWORKS)] = None
    pooling: Annotated[
        Literal["pooled", "positions", "shortcut"] | None, Parameter(group=_NETWORKS)
    ] = None
    transformer: Annotated[str | None, Parameter(group=_NETWORKS)] = None
    language_model: Annotated[str | None, Parameter(group=_NETWORKS)] = None
    learning_rate: float | None = None
    batch_size: Annotated[int | None, Parameter(group=_NETWORKS)] = None
    window: Annotated[int | None, Parameter(group=_DOC2VECC)] = None
    negatives: Annotated[int | None, Parameter(group=_DOC2VECC)] = None
    min_count: Annotated[int | None, Parameter(group=_DOC2VECC)] = None
    sample: Annotated[float | None, Parameter(group=_DOC2VECC)] = None
    keep: Annotated[float | None, Parameter(group=_DOC2VECC)] = None
    tokenizer: MatchingTokenizer = None


_DEFAULTS = Training()


def train(
    *texts: Source,
    output: Output,
    method: str = "content",
    other: Annotated[str | None, Parameter(group=MORE)] = None,
    training: Training = _DEFAULTS,
    reading: Reading = INFERRED,
    labelling: Labelling = USUAL_LABELS,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Learn text vectors from your texts.

    Each method has its own defaults, and refuses an option that it lacks. A long training resumes
    if it was stopped.

    Examples
    --------
    ownwords encoder train texts.txt -o encoder
    ownwords encoder train mail.csv -o encoder --text body --dim 128
    # A network, which needs PyTorch
    ownwords encoder train texts.txt -o encoder --method cnn-sc --minutes 10

    Parameters
    ----------
    texts
        Tables, folders, or plain text with one document a line; - for standard input.
    output
        The folder to save the encoder in.
    method
        How to learn; `ownwords methods` lists the choices.
    other
        infersent: the column that holds each pair's second text. The pairs need labels.
    """
    from ownwords.jobs.encoder import train as job
    from ownwords.tables.text_files import TextFiles

    if other is None and labelling != USUAL_LABELS:
        raise InputError(
            "Only pairs of texts are learned with their labels. Leave out the options for labels, "
            "or give --other COLUMN with --method infersent."
        )
    files = TextFiles(texts, replace(labelling.options(reading), other=other))
    is_follower = torchrun_rank()[0] > 0  # Under torchrun, only the first process reports.
    with reporting(quiet or is_follower):
        options = job.EncoderTrainOptions(
            **asdict(training),
            method=method,
            output=output,
            seed=seed,
            threads=threads,
            device=device,
            together=True,
        )
        trained = job.train(files, options)
    if is_follower:
        return []
    dim = trained.model.dim
    epochs = [epoch.record() for epoch in trained.epochs]
    result = {"method": method, "dim": dim, "output": str(output), "epochs": epochs}
    article = "an" if method[0] in "aeiou" else "a"
    lines = [f"Saved {article} {method} encoder of {dim} dimensions in {output}."]
    if held_out := trained.held_out:
        result["held_out"] = held_out
        lines.append(
            f"Its accuracy on the {held_out['pairs']:,} held-out pairs that chose the epoch is "
            f"{percent(held_out['accuracy'])}; the commonest label gets "
            f"{percent(held_out['majority_accuracy'])}."
        )
    answer(result, json, lambda _: say(*lines))
    source, flags = again(texts[0]), given(reading)
    return [
        Step(
            "turn texts into vectors", "embed", output, source, output=unused("texts.npy"), **flags
        ),
        Step("search by them", "index", source, output=unused("index"), encoder=output, **flags),
    ]
