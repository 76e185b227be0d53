"""The command `evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ownwords.cli.evaluation_results import show_evaluation
from ownwords.cli.fit_options import NoExamples
from ownwords.cli.loop import Pile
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
from ownwords.cli.steps import Step, again, given, unused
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
) -> list[Step]:
    """Score a classifier on labelled texts that it has not seen.

    Examples
    --------
    ownwords evaluate model test.csv
    ownwords evaluate model mail.csv -o evaluation --text body --label folder
    # Is the new model better than the old one?
    ownwords evaluate model-2 test.csv --against model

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
    flags = given(labelling, reading)
    is_better = "against" in evaluation and evaluation["against"]["outcome"] == "better"
    purpose = "serve it over HTTP"
    if is_better:
        purpose = f"rename it to {against}, for a running server to take up, or serve it anew"
    serve = Step(purpose, "serve", model)
    if output is None:
        flags = {"against": against, "output": unused("evaluation"), **flags}
        purpose = "get a report with every mistake"
        steps = [Step(purpose, "evaluate", model, again(data), **flags)]
        return [serve, *steps] if is_better else steps
    if not json:
        say("", _where(output, against is not None, not no_examples))
    return [
        serve,
        Pile(data=data, reading=flags).audit("check whether some mistakes are wrong labels"),
    ]


def _where(output: Path, compared: bool, quotes_texts: bool) -> str:
    tables = "mistakes.csv and changes.csv" if compared else "mistakes.csv"
    line = f"The report is {output / 'report.html'}, with {tables} beside it."
    if quotes_texts:
        line += " They quote your texts; --no-examples leaves them out."
    return line
