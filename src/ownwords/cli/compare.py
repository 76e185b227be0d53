"""The command `compare`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from ownwords.cli.fit_options import AUTO, Choices, Data, NoExamples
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
    Scheduler,
    Seed,
    Threads,
    command_line,
    whole_numbers,
)
from ownwords.cli.results import answer_comparison
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import reporting
from ownwords.cli.vector_options import WHOLE, Opening


def compare(
    data: Data,
    /,
    *,
    output: Output,
    trials: int = 5,
    label_counts: str = "",
    study: Annotated[Literal["nbow"] | None, Parameter(group=MORE)] = None,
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
) -> list[Step]:
    """Compare methods more thoroughly than `fit` does.

    Every candidate is trained and scored on several splits of the labels. It writes a report, and
    saves no model.

    Examples
    --------
    ownwords compare labelled.csv -o comparison --unlabelled more.txt
    ownwords compare labelled.csv -o comparison --method tfidf --method content
    # Would more labels help?
    ownwords compare labelled.csv -o comparison --label-counts 100,500,2000

    Parameters
    ----------
    output
        The folder for the report. Finished trials are kept there, so a second run resumes.
    trials
        How many splits every candidate is trained and scored on.
    label_counts
        Also score each candidate with only this many labels, such as 100,500,2000.
    study
        Compare word vectors that are learned, frozen and fine-tuned, starting from one --vectors.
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
    flags = {"output": unused("model"), **given(choices, opening, labelling, reading)}
    return [Step("train the best of them", "fit", again(data), **flags)]
