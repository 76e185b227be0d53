"""The commands `fit` and `compare`."""

import logging
from itertools import chain
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    Json,
    Label,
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
from ownwords.cli.results import show_fit
from ownwords.cli.terminal import answer, reporting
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
