"""The command `evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ownwords.cli.evaluation_results import show_evaluation
from ownwords.cli.fit_options import NoExamples
from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Quiet,
    Reading,
    Source,
    Threads,
    command_line,
)
from ownwords.cli.terminal import answer, reporting, say


def evaluate(
    model: Path,
    data: Source,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    against: Path | None = None,
    no_examples: NoExamples = False,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Score a classifier on labelled texts that it has not seen.

    Parameters
    ----------
    model
        A folder saved by `fit`, or a supervised fastText model (.bin or .ftz).
    data
        Texts and their true labels, in any form that `fit` reads.
    output
        A folder for a report, and a table of every mistake.
    against
        An older model. Shows what was fixed, what broke, and whether the difference is real.
    """
    from ownwords.jobs.classify import evaluate as job
    from ownwords.jobs.classify.examples import LabelledFiles

    files = LabelledFiles(data, labelling.options(reading))
    options = job.EvaluateOptions(against=against, threads=threads, device=device)
    with reporting(quiet):
        if output is None:
            evaluation = job.evaluate(model, files, options)
        else:
            from ownwords.jobs.classify.evaluation_report import ReportFolder, evaluate_and_report

            folder = ReportFolder(output, quote_texts=not no_examples, command=command_line())
            evaluation = evaluate_and_report(model, files, options, folder)
    where = {} if output is None else {"report": str(output / "report.html")}
    answer({**evaluation, **where}, json, lambda _: show_evaluation(evaluation))
    if not json:
        say("", _next_step(output, against is not None, not no_examples))


def _next_step(output: Path | None, compared: bool, quotes_texts: bool) -> str:
    if output is None:
        listed = "every mistake and every change" if compared else "every mistake"
        return f"For a report, and a list of {listed}, add -o DIR."
    tables = "mistakes.csv and changes.csv" if compared else "mistakes.csv"
    line = f"The report is {output / 'report.html'}, with {tables} beside it."
    if quotes_texts:
        line += " They quote your texts; --no-examples leaves them out."
    return line
