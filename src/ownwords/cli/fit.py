"""The command `fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.fit_options import AUTO, Choices, Data, NoExamples
from ownwords.cli.loop import Pile, older_model, precision_before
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
)
from ownwords.cli.results import answer_comparison
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import reporting
from ownwords.cli.vector_options import WHOLE, Opening

if TYPE_CHECKING:
    from ownwords.selection.results import ComparisonResults


def fit(
    data: Data,
    /,
    *,
    output: Output,
    classes: str | None = None,
    report: Annotated[Path | None, Parameter(group=MORE)] = None,
    precision: float | None = None,
    max_size: Annotated[float | None, Parameter(group=MORE)] = None,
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
    """Train a classifier.

    It tries several methods, keeps the best, and writes a report on how well it does.
    `ownwords methods` describes them. Among the scores, macro-F1 counts all classes equally, and a
    lower log loss means better probabilities.

    Examples
    --------
    ownwords fit labelled.csv -o model
    # Name the columns, and learn from unlabelled texts too
    ownwords fit mail.csv -o model --text body --label folder --unlabelled a.txt
    # From the labels that `label` or `suggest` wrote; answer only when sure
    ownwords fit tickets.csv --answers labels.csv -o model --precision 0.95
    # From class names alone, with the help of a downloaded transformer
    ownwords fit tickets.csv --classes classes.txt -o model --transformer auto

    Parameters
    ----------
    output
        The folder to save the model in.
    classes
        A file with one class a line: `name`, or `name: a description or keywords`. A table of names
        and descriptions works too. With it, DATA may have few labels or none.
    report
        The folder for report.html and results.json. By default, the model's; with --max-size,
        OUTPUT-report beside it.
    precision
        Answer only when this share of the answers will be right, such as 0.95. `predict` may ask
        for another.
    max_size
        Shrink the model to at most this many megabytes, and say what that costs.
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
    results = fitted.evidence.results
    texts = again(choices.unlabelled[0] if choices.unlabelled else data)
    lost_precision = precision_before(output) if precision is None else None
    predicting: dict[str, object] = {
        "output": unused("predictions.csv"),
        "precision": lost_precision,
    }
    predicting |= given(reading)
    predict = Step("label texts with it", "predict", output, texts, **predicting)
    if _needs_labels(results) and not choices.unlabelled:
        pile = Pile(
            data=data,
            answers=choices.answers,
            classes=classes,
            transformer=next(iter(choices.transformer), None),
            reading={**given(labelling, reading), "multi_label": choices.multi_label},
        )
        return [pile.label("label some texts, to improve the model and measure it"), predict]
    steps = [predict, Step("serve it over HTTP", "serve", output, precision=lost_precision)]
    if older := older_model(output):
        purpose = f"compare it with {older}, on a FILE of labelled texts that neither has seen"
        steps.append(Step(purpose, "evaluate", output, "FILE", against=older))
    return steps


def _needs_labels(results: "ComparisonResults") -> bool:
    """Tell whether there are texts to label, and too few labels for a score or the precision."""
    promise = results.get("promise")
    answers_nothing = promise is not None and promise["threshold"] is None
    return results["unlabelled"] > 0 and (answers_nothing or not results["measured"])
