"""The command `compare`."""

from typing import Annotated, Literal

from cyclopts import Parameter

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
    whole_numbers,
)
from ownwords.cli.results import answer_comparison
from ownwords.cli.terminal import reporting
from ownwords.cli.vector_options import WHOLE, Opening


def compare(
    data: Data,
    /,
    *,
    output: Output,
    trials: Annotated[int, Parameter(show_default=True)] = 5,
    label_counts: str = "",
    study: Literal["nbow"] | None = None,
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
    """Find out which representation serves your data best, and write a report.

    Parameters
    ----------
    output
        The folder for the report. Finished trials are kept there, so a second run resumes.
    trials
        How many splits every candidate is trained and scored on.
    label_counts
        Draw label curves through these numbers of labels, such as 100,500,2000.
    study
        Run the study of learned, frozen and fine-tuned embeddings, on one --vectors.
    """
    from ownwords.jobs.classify import compare as job

    options = job.CompareOptions(
        **choices.keywords(),
        trials=trials,
        label_counts=whole_numbers("--label-counts", label_counts),
        study=study,
        output=output,
        vector_file=opening.file_options(),
        seed=seed,
        threads=threads,
        device=device,
        scheduler=scheduler,
        quote_texts=not no_examples,
        command=command_line(),
    )
    with reporting(quiet):
        evidence = job.compare(choices.files(data, reading, labelling), options)
    answer_comparison(evidence.results, json, report=output, quotes_texts=options.quote_texts)
