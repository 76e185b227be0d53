"""The marks that mean "not labelled yet", told from classes that are spelled the same."""

import logging
from collections.abc import Callable
from typing import Any

from ownwords.runtime.naming import option
from ownwords.tables.cells import fold, is_numeric, quote
from ownwords.tables.labels.column import LabelColumn, labels_in
from ownwords.tables.labels.spellings import plain_spelling

logger = logging.getLogger(__name__)


def _on_a_scale(others: set[str]) -> bool:
    """As in -1, 0, 1, or beside any other number below zero."""
    return others <= {"0", "1"} or any(o.startswith("-") and is_numeric(o) for o in others)


def _among_codes(others: set[str]) -> bool:
    """North America or Namibia, as in EU, NA, APAC."""
    is_code = any(len(other) == 2 or other in ("APAC", "EMEA") for other in others)
    return is_code and all(other.isalpha() and other.isupper() for other in others)


def _among_capitalised(others: set[str]) -> bool:
    """As in None, Mild, Severe."""
    return any(other[:1].isupper() for other in others)


def _among_signs(others: set[str]) -> bool:
    return any(not any(map(str.isalnum, other)) for other in others)


def _never(others: set[str]) -> bool:
    return False


# Each mark, and the test of the other labels that makes it a class instead.
_MARKS: dict[str, Callable[[set[str]], bool]] = {
    "-1": _on_a_scale,
    "NA": _among_codes,
    "None": _among_capitalised,
    **dict.fromkeys(("?", "-", "."), _among_signs),
    **dict.fromkeys(("N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"), _never),
    **dict.fromkeys(("unlabelled", "unlabeled", "Unlabelled", "Unlabeled"), _never),
}


def read_missing(column: LabelColumn) -> LabelColumn:
    """Leave a row unlabelled if a mark is all that it has."""
    if column.options.missing:
        given = set(map(plain_spelling, column.options.missing))
        marks = {label for label in column.counts if plain_spelling(label) in given}
    else:
        marks = set() if column.options.exact else _usual_marks(column)
    if not marks:
        return column
    return column.with_cells(
        [
            None if cell != [] and marks.issuperset(labels_in(cell)) else cell
            for cell in column.cells
        ]
    )


def _usual_marks(column: LabelColumn) -> set[Any]:
    spellings = {label: plain_spelling(label) for label in column.counts}
    known = set(map(plain_spelling, column.known))
    named = set(map(fold, column.options.named))
    found = [
        label
        for label, text in spellings.items()
        if text in _MARKS and text not in known and fold(text) not in named
    ]
    if not found:
        return set()
    others = set(spellings.values()) - _MARKS.keys()
    in_company = {
        label for cell in column.cells if len(labels_in(cell)) > 1 for label in labels_in(cell)
    }
    marks = set()
    for label in found:
        is_class = label in in_company or len(others) < 2 or _MARKS[spellings[label]](others)
        is_class |= isinstance(label, str) and column.options.keeps_strings
        subject = f"{quote(label)} in {column.name} (rows: {column.counts[label]:,})"
        if known or not is_class:
            marks.add(label)
            logger.warning(
                f"{subject} is read as not labelled yet. If it is a class, give "
                f"{option('exact_labels', True)}."
            )
        else:
            # Nobody labels with -1 and 1 and means one class.
            logger.log(
                logging.WARNING if len(others) > 1 else logging.INFO,
                f"{subject} is read as a class. If it means not labelled yet, give "
                f"{option('missing_label', _as_typed(label))}.",
            )
    return marks


def _as_typed(label: Any) -> object:
    return label.strip() if isinstance(label, str) else label
