"""The commands `fit`, `predict` and `evaluate`."""

import logging
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    Json,
    Label,
    OptionalOutput,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Sources,
    Threads,
    TokenizerName,
    check_sources,
    extra_texts,
)
from ownwords.cli.results import show_evaluation, show_fit
from ownwords.cli.terminal import answer, reporting, say
from ownwords.runtime.errors import InputError

logger = logging.getLogger(__name__)
Metric = Literal["accuracy", "balanced_accuracy", "macro_f1", "micro_f1"]


def _class_weight(values: tuple[str, ...]) -> str | dict[str, float] | None:
    if values in ((), ("balanced",)):
        return values[0] if values else None
    try:
        return {label: float(weight) for label, weight in (v.rsplit("=", 1) for v in values)}
    except ValueError:
        raise InputError(
            f"--class-weight is {' '.join(values)!r}. Give `balanced`, or LABEL=NUMBER once for "
            "each label that counts more or less than 1."
        ) from None


def _has_several(labels: list[Any]) -> bool | None:
    example = next((label for label in labels if isinstance(label, str) and "|" in label), None)
    if example is None:
        return None
    logger.warning(
        f"Labels such as {example!r:.60} are read as several labels for one text. If | is part of "
        "their names, use --no-multi-label."
    )
    return True


def fit(
    data: Source,
    /,
    *,
    output: Output,
    unlabelled: Sources = (),
    method: tuple[str, ...] = ("auto",),
    metric: Metric | None = None,
    class_weight: tuple[str, ...] = (),
    multi_label: Annotated[bool | None, Parameter(negative="--no-multi-label")] = None,
    group: str | None = None,
    tokenizer: TokenizerName = "words",
    label: Label = None,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Train a classifier: try several representations and keep the best.

    Parameters
    ----------
    data
        A table of texts and labels, a fastText file, or a folder with one subfolder per label.
        Rows with an empty label count as unlabelled text.
    output
        The folder to save the model in.
    unlabelled
        More texts of the same kind, without labels. Repeat it for several files.
    method
        One of `ownwords methods`. Repeat it to choose among several. The default is auto.
    metric
        What to choose by. The default is accuracy, or macro_f1 with several labels a text.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times.
    multi_label
        Whether | joins several labels in a cell. By default, yes if any label contains it.
    group
        A column, such as a customer, whose rows must stay on one side of every split.
    """
    from ownwords.files.datasets import read_labelled
    from ownwords.files.folder import check_target

    with reporting(quiet):
        check_sources([data, *unlabelled])
        check_target(output)
        options = reading.options(label, group)
        rows = read_labelled(data, options)
        from ownwords.studies.selection import FitSettings, fit_best

        settings = FitSettings(
            method=method[0] if len(method) == 1 else method,
            metric=metric,
            class_weight=_class_weight(class_weight),
            multi_label=_has_several(rows.labels) if multi_label is None else multi_label,
            tokenizer=tokenizer,
            seed=seed,
            threads=threads,
        )
        more = chain(rows.unlabelled, extra_texts(unlabelled, options, rows.text_name))
        model = fit_best(rows.texts, rows.labels, more, rows.groups, settings)
        model.save(output)
    answer({**model.about, "classes": model.classes, "model": str(output)}, json, show_fit)


def predict(
    model: Path,
    texts: Source,
    /,
    *,
    output: OptionalOutput = None,
    top_k: int = 1,
    explain: bool = False,
    prefix: str = "",
    escape_formulas: bool = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Label texts: write the input's columns, then prediction, confidence and note.

    Parameters
    ----------
    model
        A folder saved by `fit`.
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    top_k
        Also give the next best labels, as prediction_2, confidence_2 and so on.
    explain
        Add the words behind each prediction.
    prefix
        Put this before the new columns' names.
    escape_formulas
        Put ' before CSV cells that a spreadsheet would run as formulas.
    """
    from ownwords.classify.model import Classifier
    from ownwords.classify.tables import Layout, predict_table
    from ownwords.files.tables import open_table, text_column
    from ownwords.files.writers import open_writer

    to_screen = output is None or str(output) == "-"
    with reporting(quiet, progress=not (to_screen and sys.stdout.isatty())):
        classifier, options = Classifier.load(model), reading.options()
        with open_table(texts, options) as table:
            column, layout = text_column(table, options), Layout(top_k, explain, prefix)
            columns = layout.columns(table, classifier)
            style: dict[str, Any] = {"escape_formulas": escape_formulas, "json": json}
            with open_writer(output, columns, **style) as writer:
                rows = predict_table(classifier, table, column, layout, writer, threads)
    if not to_screen and (json or not quiet):
        result = {"rows": rows, "output": str(output)}
        answer(result, json, lambda _: say(f"Wrote {rows:,} predictions to {output}."))


def evaluate(
    model: Path,
    data: Source,
    /,
    *,
    label: Label = None,
    reading: Reading = INFERRED,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Score a classifier on labelled texts that it has not seen.

    Parameters
    ----------
    model
        A folder saved by `fit`.
    data
        Texts and their true labels, in any form that `fit` reads.
    """
    from ownwords.classify.model import Classifier
    from ownwords.files.datasets import read_labelled
    from ownwords.studies import evaluation

    with reporting(quiet):
        classifier, rows = Classifier.load(model), read_labelled(data, reading.options(label))
        if rows.unlabelled:
            logger.warning(f"Rows left out because they have no label: {len(rows.unlabelled):,}.")
        result = evaluation.evaluate(classifier, rows.texts, rows.labels, threads)
    answer(result, json, show_evaluation)
