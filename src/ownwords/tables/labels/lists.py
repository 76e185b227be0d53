"""Lists and dictionaries that were saved as text, as CSV files hold them."""

import ast
import json
import logging
import re
import warnings
from typing import Any

from ownwords.runtime.naming import option
from ownwords.tables.cells import quote
from ownwords.tables.labels.column import LabelColumn

logger = logging.getLogger(__name__)

_EMPTY = {"[]", "()", "{}", "set()", "c()", "list()", "character(0)"}
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|(?:c|list)?\((.*)\)", re.DOTALL)
_ANGLED = re.compile(r"(?:<[^<>\s]+>)+")
_NUMPY_ARRAY = re.compile(r"array\((\[.*\])(?:,\s*dtype=[^,()]+)?\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(r"np\.\w+\(('[^']*'|\"[^\"]*\"|[^()]*)\)")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"""{_QUOTED}|[^,;\s][^,;]*""")
_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d*)?(?:e-?\d+)?")
_WORDS = {"True": True, "False": False, "true": True, "false": False}
_NOTHING = {"None", "null", "nan"}


def read_spelled_lists(column: LabelColumn) -> LabelColumn:
    """Read `['a', 'b']` and its kin, as Python, JSON, NumPy, R and PostgreSQL write them."""
    if column.options.exact:
        return column
    parsed = {cell: _parse(cell.strip()) for cell in column.strings if cell not in column.literal}
    meanings = {cell: value for cell, value in parsed.items() if value is not None}
    clear = [cell for cell, value in meanings.items() if not _may_be_a_name(cell, value, column)]
    if not meanings or not (clear or column.has_lists):
        return column
    example = (clear or list(meanings))[0]
    if column.options.multi is False:  # Then a list of several can only be a class's name.
        meanings = {cell: value for cell, value in meanings.items() if not _names_several(value)}
    logger.log(
        logging.INFO if re.search(_QUOTED, example) or example in _EMPTY else logging.WARNING,
        f"Cells of {column.name} such as {quote(example)} are read as lists of labels. If they "
        f"are names, give {option('exact_labels', True)}.",
    )
    return column.rewritten(meanings)


def read_angled_tags(column: LabelColumn) -> LabelColumn:
    """Read `<a><b>`, as Stack Exchange writes tags. Without such a cell, `<a>` is a name."""
    options = column.options
    if options.exact or options.multi is False or (options.keeps_strings and not options.multi):
        return column
    tags = {
        cell: cell[1:-1].split("><")
        for cell in column.strings
        if _ANGLED.fullmatch(cell) and cell not in column.literal
    }
    several = [cell for cell, labels in tags.items() if len(labels) > 1]
    if not several and not any(labels[0] in column.known for labels in tags.values()):
        return column
    logger.warning(
        f"Cells of {column.name} such as {quote((several or list(tags))[0])} are read as lists of "
        f"labels. If they are names, give {option('exact_labels', True)}."
    )
    return column.rewritten(tags)


def _names_several(value: object) -> bool:
    return isinstance(value, list) and len(value) > 1 and any(item not in (0, 1) for item in value)


def _may_be_a_name(cell: str, value: object, column: LabelColumn) -> bool:
    """`[bug]` is a list of one only beside cells that are plainly lists."""
    bare = cell.strip()[1:-1].strip()
    return value == [bare] and bare not in column.literal


def _parse(cell: str) -> object:
    """Return the list or dictionary that a cell spells, or None."""
    if cell in _EMPTY:
        return []
    if array := _NUMPY_ARRAY.fullmatch(cell):
        cell = array[1]
    if not (match := _BRACKETED.fullmatch(_NUMPY_SCALAR.sub(r"\1", cell))):
        return None
    inside = match[match.lastindex or 0].strip()
    if re.search(r"[\[\]{}:]", re.sub(_QUOTED, "", inside)):
        nested = _literal(match[0])
        return nested if isinstance(nested, list | dict) else None
    if cell.startswith("(") and "," not in inside and not re.match(_QUOTED, inside):
        return None  # `(1)` is no tuple.
    words = inside.replace(",", " ").split()
    if all(_NUMBER.fullmatch(word) or word in _WORDS for word in words):
        return [_item(word) for word in words]
    if cell.startswith("(") and not re.match(_QUOTED, inside):  # As in "(no topic)".
        return None
    return [_item(item.strip()) for item in _ITEM.findall(inside) if item.strip() not in _NOTHING]


def _item(text: str) -> object:
    if _NUMBER.fullmatch(text):
        if text.lstrip("-").isdecimal():
            return int(text) if str(int(text)) == text else text
        return float(text)
    if re.fullmatch(_QUOTED, text):
        value = _literal(text)
        return text[1:-1] if value is None else value
    return _WORDS.get(text, text)


def _literal(text: str) -> Any:
    """Read JSON or a Python literal, or return None. No code is run."""
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # Of unknown escapes.
                return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
