"""Python callers' texts, labels and groups, checked against each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from ownwords.files.columns import as_labels, as_texts
from ownwords.runtime.errors import InputError


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[Any]
    groups: list[Any] | None
    unlabelled: list[str]  # The texts whose label was missing.
    columns: int | None  # The width of `y`, if it was a 0/1 matrix.


def _indicator_rows(y: Any) -> tuple[list[Any], int] | None:
    shape: Any = getattr(y, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return None
    if not np.isin(y.tocsr().data if issparse(y) else np.asarray(y), (0, 1)).all():
        raise InputError(
            "y has several columns, so it must hold only 0 and 1, with one column for each label. "
            "Otherwise pass one column, or a list of labels for each text."
        )
    matrix = csr_array(y if issparse(y) else np.asarray(y, np.int8)) != 0
    return [row.tolist() for row in np.split(matrix.indices, matrix.indptr[1:-1])], shape[1]


def examples_of(X: Any, y: Any, groups: Any = None) -> Examples:
    if y is None:
        raise InputError("y is None. Pass one label for each text.")
    texts = list(as_texts(X))
    labels, columns = _indicator_rows(y) or (as_labels(y), None)
    keys = None if groups is None else as_labels(groups, "groups")
    for name, values in (("y", labels), ("groups", keys)):
        if values is not None and len(values) != len(texts):
            raise InputError(
                f"X has {len(texts):,} texts but {name} has {len(values):,} items. Pass one for "
                "each text; texts without labels go in `unlabelled`."
            )
    kept = [row for row, label in enumerate(labels) if label is not None]
    return Examples(
        [texts[row] for row in kept],
        [labels[row] for row in kept],
        None if keys is None else [keys[row] for row in kept],
        [text for text, label in zip(texts, labels, strict=True) if label is None],
        columns,
    )
