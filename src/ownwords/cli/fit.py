"""The command `fit`."""

from pathlib import Path

from ownwords.cli.fit_options import AUTO, Choices, Data, NoExamples
from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Output,
    Quiet,
    Reading,
    Scheduler,
    Seed,
    Threads,
    command_line,
)
from ownwords.cli.results import answer_comparison
from ownwords.cli.terminal import reporting
from ownwords.cli.vector_options import WHOLE, Opening


def fit(
    data: Data,
    /,
    *,
    output: Output,
    classes: str | None = None,
    report: Path | None = None,
    precision: float | None = None,
    max_size: float | None = None,
    no_examples: NoExamples = False,
    choices: Choices = AUTO,
    opening: Opening = WHOLE,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Train a classifier: try several representations and keep the best.

    Parameters
    ----------
    output
        The folder to save the model in.
    classes
        A file that names the classes, one a line: `name`, or `name: a description or keywords`; or
        a table of the two. With it, DATA may have few labels or none.
    report
        The folder for report.html and results.json. By default, the model's; with --max-size,
        OUTPUT-report beside it.
    precision
        Answer only when this share of the answers will be right, such as 0.95. `predict` may ask
        for another.
    max_size
        Prune and round the model until its folder holds at most this many megabytes, and say what
        that cost.
    """
    from ownwords.jobs.classify import fit as job

    options = job.FitOptions(
        **choices.keywords(),
        classes=classes,
        precision=precision,
        max_size=max_size,
        output=output,
        report=report,
        vector_file=opening.file_options(),
        seed=seed,
        threads=threads,
        device=device,
        scheduler=scheduler,
        quote_texts=not no_examples,
        command=command_line(),
    )
    with reporting(quiet):
        fitted = job.fit(choices.files(data, reading, labelling), options)
    answer_comparison(
        fitted.evidence.results,
        json,
        report=job.report_folder(output, options),
        quotes_texts=options.quote_texts,
        model=output,
    )
