"""Python callers' texts, labels and groups, checked against each other."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, get_args

import numpy as np
from scipy.sparse import csr_array, issparse

from ownwords.classify.examples import Examples, FittedColumns
from ownwords.jobs.classify.examples import labels_like
from ownwords.runtime.errors import InputError
from ownwords.runtime.options import one_of
from ownwords.tables.columns import as_label_cells, as_labels, as_texts, as_times, as_weights
from ownwords.tables.labels.reading import read_labels
from ownwords.tables.labels.scores import are_flag_lists
from ownwords.tables.options import LabelOptions
from ownwords.tables.reasons import Reason, is_chosen
from ownwords.tables.times import checked_times
from ownwords.tables.weights import checked_weights

logger = logging.getLogger(__name__)

_AS_GIVEN = LabelOptions(keeps_strings=True)


def label_options(multi_label: bool | None, missing_label: Any, exact_labels: bool) -> LabelOptions:
    """Return an estimator's options as the label readers take them."""
    is_several = isinstance(missing_label, list | tuple | set) and len(missing_label) > 0
    marks = missing_label if is_several else [missing_label]
    missing = tuple(sorted(str(mark) for mark in marks if mark is not None))
    return replace(_AS_GIVEN, multi=multi_label, missing=missing, exact=exact_labels)


def _indicator_rows(y: Any) -> tuple[list[Any], list[Any]] | None:
    """Return each row's labels and the columns' names, or None if `y` is not a matrix."""
    shape: Any = getattr(y, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return None
    if not np.isin(y.tocsr().data if issparse(y) else np.asarray(y), (0, 1)).all():
        raise InputError(
            "y has several columns, so it must hold only 0 and 1, with one column for each label. "
            "Otherwise pass one column, or a list of labels for each text."
        )
    matrix = csr_array(y if issparse(y) else np.asarray(y, np.int8)) != 0
    names = as_labels(list(getattr(y, "columns", range(shape[1]))), "y.columns")
    if None in names or len(set(names)) < len(names):
        raise InputError("y has blank or repeated column names. Give each label a name of its own.")
    rows = np.split(matrix.indices, matrix.indptr[1:-1])
    return [[names[column] for column in row] for row in rows], names


def _cell_rows(y: Any, reading: LabelOptions) -> tuple[list[Any], list[Any] | None]:
    """Return each row's labels. Lists of 0 and 1 are a matrix, and also give its columns."""
    cells = as_label_cells(y)
    if not are_flag_lists(cells) or reading.multi is False:
        return read_labels("y", cells, reading), None
    labels = read_labels("y", cells, replace(reading, multi=True))
    return labels, list(range(max(len(cell or ()) for cell in cells)))


def _random_rows(reasons: Any) -> list[bool]:
    cells = as_labels(reasons, "reasons")
    for cell in set(cells) - {None}:
        one_of("An item of `reasons`", cell, get_args(Reason))
    return [not is_chosen(cell) for cell in cells]


def _warning_if_empty(texts: Iterator[str], is_iterator: bool) -> Iterator[str]:
    if (first := next(texts, None)) is not None:
        yield from chain([first], texts)
    elif is_iterator:
        logger.warning(
            "`unlabelled` is empty. An iterator serves one fit only: use a list for more."
        )
    else:
        logger.warning("`unlabelled` is empty, so it adds nothing.")


def examples_of(
    X: Any,
    y: Any,
    unlabelled: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    reading: LabelOptions = _AS_GIVEN,
    *,
    times: Any = None,
    valid: Any = None,
    reasons: Any = None,
) -> Examples:
    """Texts without a label join `unlabelled`. `classes` is set only if `y` is a 0/1 matrix."""
    if y is None:
        raise InputError("y is None. Pass one label for each text.")
    texts = list(as_texts(X))
    labels, columns = _indicator_rows(y) or _cell_rows(y, reading)
    keys = None if groups is None else as_labels(groups, "groups")
    weights = None if sample_weight is None else as_weights(sample_weight, len(texts))
    moments = None if times is None else as_times(times)
    random = None if reasons is None else _random_rows(reasons)
    by_row = {
        "y": labels,
        "groups": keys,
        "sample_weight": weights,
        "times": moments,
        "reasons": random,
    }
    for name, values in by_row.items():
        if values is not None and len(values) != len(texts):
            raise InputError(
                f"X has {len(texts):,} texts but {name} has {len(values):,} items. Pass one for "
                "each text; texts without labels go in `unlabelled`."
            )
    labelled = [row for row, label in enumerate(labels) if label is not None]
    without_label = [text for text, label in zip(texts, labels, strict=True) if label is None]
    further: Iterable[str] = ()
    if unlabelled is not None:
        is_iterator = isinstance(unlabelled, Iterator)
        further = _warning_if_empty(as_texts(unlabelled, "unlabelled"), is_iterator)
    examples = Examples(
        texts=[texts[row] for row in labelled],
        labels=[labels[row] for row in labelled],
        unlabelled=chain(without_label, further),
        groups=None if keys is None else [keys[row] for row in labelled],
        classes=columns,
        columns=FittedColumns(missing=reading.missing),
        weights=None if weights is None else checked_weights("sample_weight", weights, labelled),
        times=None if moments is None else checked_times("times", moments, labelled),
        random=None if random is None else [random[row] for row in labelled],
        rows=labelled,
    )
    return examples if valid is None else _with_valid(examples, valid, reading)


def _with_valid(examples: Examples, valid: Any, reading: LabelOptions) -> Examples:
    if not isinstance(valid, tuple | list) or len(valid) != 2:
        raise InputError("`valid` must be a pair: the texts to validate on, and their labels.")
    try:
        further = examples_of(valid[0], valid[1], reading=labels_like(examples, reading))
    except InputError as error:
        raise InputError(f"In `valid`: {error}") from None
    if set(further.classes or ()) != set(examples.classes or ()):
        raise InputError(
            "The labels in `valid` are not laid out as y is. If one is a 0/1 matrix, give the "
            "other the same columns."
        )
    return replace(examples, valid=further)
