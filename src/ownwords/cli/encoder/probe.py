"""The command `encoder probe`."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
    command_line,
    whole_numbers,
)
from ownwords.cli.steps import Step, again, each_again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table
from ownwords.runtime.errors import InputError

if TYPE_CHECKING:
    from ownwords.experiments.probe import EncodingFunction
    from ownwords.experiments.probe_results import ProbeResults


def _import_function(name: str) -> "EncodingFunction":
    """Import MODULE:FUNCTION, from the current folder too."""
    module, _, attribute = name.partition(":")
    sys.path.append(str(Path.cwd()))
    function = None
    if module.strip("."):
        try:
            function = getattr(import_module(module), attribute, None)
        except (ModuleNotFoundError, TypeError) as error:
            raise InputError(f"Cannot import {name}: {error}. Give MODULE:FUNCTION.") from error
    if not callable(function):
        raise InputError(f"{name} is not a function. Give MODULE:FUNCTION, as in mine:encode.")
    return function


def _show(results: "ProbeResults", page: Path) -> None:
    rows = []
    for row in results["encoders"]:
        scores = row["products"], row["products_removed"], row["paper"], row["paper_removed"]
        percents = [f"{100 * score['accuracy']:.1f}" for score in scores]
        rows.append([row["name"], row["dim"], *percents])
    say(f"Accuracy on {results['test_examples']:,} pairs of a paragraph and a sentence:", "")
    header = ["encoder", "dim", "with products", "sentence removed", "paper's", "sentence removed"]
    show_table(header, rows, "lrrrrr")
    say("", results["verdict"], f"The report is {page}.")


def probe(
    *texts: Source,
    output: Output,
    encoder: tuple[str, ...] = (),
    vectors: Annotated[tuple[str, ...], Parameter(group=MORE)] = (),
    function: Annotated[tuple[str, ...], Parameter(group=MORE)] = (),
    method: tuple[str, ...] = (),
    dims: str = "",
    epochs: Annotated[int | None, Parameter(group=MORE)] = None,
    minutes: Annotated[float | None, Parameter(group=MORE)] = None,
    paragraphs: Annotated[int, Parameter(group=MORE)] = 5000,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Test what an encoder's vectors keep of a text.

    A small classifier must tell, from a paragraph's vector, whether the paragraph holds a given
    sentence.

    Examples
    --------
    ownwords encoder probe reviews.csv -o probe --encoder encoder
    ownwords encoder probe reviews.csv -o probe --method content --dims 32,128

    Parameters
    ----------
    texts
        Texts of several sentences each.
    output
        The folder for the report.
    encoder
        A model of any kind that `embed` takes, a transformer included.
    vectors
        Probe the mean of these word vectors, or of a saved network's.
    function
        MODULE:FUNCTION to import and call. It turns a list of texts into a matrix.
    method
        Train this method of `encoder train` on the texts, and probe it.
    dims
        Train it at each of these sizes, such as 32,128,512.
    epochs
        With --method: passes over the texts.
    minutes
        With --method: train a network for this long.
    paragraphs
        The most paragraphs to use.
    """
    from ownwords.jobs.encoder import probe as job
    from ownwords.report.folder import PAGE

    with reporting(quiet):
        functions = {name: _import_function(name) for name in function}
        options = job.ProbeOptions(
            encoders={**functions, **job.by_name(encoder, taken=list(functions))},
            vectors=vectors,
            methods=method,
            dims=whole_numbers("--dims", dims),
            epochs=epochs,
            minutes=minutes,
            paragraphs=paragraphs,
            output=output,
            command=command_line(),
            seed=seed,
            threads=threads,
            device=device,
        )
        results = job.probe(reading.files(texts), options)
    page = output / PAGE
    answer({**results, "report": str(page)}, json, lambda _: _show(results, page))
    if encoder:
        flags = {"output": unused("texts.npy"), **given(reading)}
        return [Step("turn texts into vectors", "embed", encoder[0], again(texts[0]), **flags)]
    flags = {"output": unused("encoder"), "method": method[:1], **given(reading)}
    return [Step("train an encoder to keep", "encoder train", *each_again(texts), **flags)]
