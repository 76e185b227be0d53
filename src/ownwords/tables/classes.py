"""The classes that a user names: from a file of lines, a table, or a Python list or dict."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import filterfalse
from pathlib import Path

from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.limits import MAX_CLASSES
from ownwords.tables.cells import Row, cell_text, counted, fold, is_empty, quote, quote_all
from ownwords.tables.formats import stated_format
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.read.decoding import read_text
from ownwords.tables.read.headers import MAX_TITLE_ROWS, name_words
from ownwords.tables.read.zipped import open_unzipped
from ownwords.tables.table import open_table

logger = logging.getLogger(__name__)

# The first that a table has holds the names.
_NAME_COLUMNS = (
    *("label", "name", "class", "category", "intent", "topic", "tag"),
    *("labels", "names", "classes", "categories", "intents", "topics", "tags"),
)
_DESCRIPTION_COLUMNS = ("description", "descriptions", "desc", "definition", "keywords", "words")
# A colon with no space after it is part of a name such as `billing:refund`, unless words follow.
_AFTER_NAME = re.compile(r"\t|：|:(?=\s|$|[^\s:]*(?:,|\s[^:]*$))")
_QUOTED_NAME = re.compile(r'"([^"]+)"\s*(?:$|:)(.*)')
_DESCRIBED_LINE = re.compile(r'[^,;\t"]+: ')
_COMMENT = re.compile(r"\s*(?:#+(?:\s|$)|---\s*$|```)")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


@dataclass(frozen=True)
class NamedClass:
    """A class as the user names it, with any description or keywords."""

    name: str | int | float  # The label, as it is predicted.
    description: str = ""


def as_classes(given: object) -> list[NamedClass]:
    """Take a file's path, a list of names, or a dict from each name to its description."""
    if isinstance(given, str | os.PathLike):
        return read_classes(os.fspath(given))
    if not isinstance(given, Iterable):
        raise InputError(
            f"{option('classes')} is {quote(given)}. Give a list of names, a dict from each name "
            "to its description, or a file's path."
        )
    if isinstance(given, Mapping):
        classes = [NamedClass(_name(name), _description(words)) for name, words in given.items()]
    else:
        classes = [
            item if isinstance(item, NamedClass) else NamedClass(_name(item)) for item in given
        ]
    return _checked(option("classes"), classes)


def read_classes(path: str | Path) -> list[NamedClass]:
    """Read lines of `name` or `name: description`, or a table with those two columns."""
    if str(path) == "-" or Path(path).is_dir():
        raise InputError(f"{option('classes')} is {str(path)!r}. Give a file, with a class a line.")
    with open_unzipped(path) as source:
        name, kind = source.name, stated_format(source, INFER)
        is_text = kind in (None, "csv", "tsv", "json")
        lines = list(read_text(source, None).lines()) if is_text and source.head else []
    if kind == "json":
        classes = _from_object("\n".join(lines)) or _from_table(path, ReadOptions(header=False))
    elif headings := _headings_in(lines):  # They make a table of any text file.
        classes = _from_table(path, ReadOptions(format=kind or "csv", fitted_text=headings))
    elif kind is None or not source.head or any(map(_DESCRIBED_LINE.match, lines)):
        classes = _from_lines(lines)
    else:
        classes = _from_table(path, ReadOptions(header=False))
    names = quote_all((named.name for named in _checked(name, classes)), 5)
    logger.info(f"Read {name}: {counted(len(classes), 'class', 'classes')} ({names}).")
    return classes


def _headings_in(lines: list[str]) -> tuple[str, ...]:
    """Return the names of the columns that hold the classes, if one of the first lines has them."""
    for line in filterfalse(_DESCRIBED_LINE.match, lines[:MAX_TITLE_ROWS]):
        cells = re.split("[,;\t|]", line.replace('"', ""))
        if len(set(places := _header(cells, is_first=False))) > 1:
            return tuple(cells[place].strip() for place in places)
    return ()


def _from_lines(lines: Iterable[str]) -> list[NamedClass]:
    classes: list[NamedClass] = []
    opened_at = None  # The indent of a name that ends in a colon. Its keywords may stand below it.
    for line in lines:
        if not fold(line) or _COMMENT.match(line):
            continue
        indent, words = len(line) - len(line.lstrip()), _BULLET.sub("", line.strip())
        if opened_at is not None and indent > opened_at:
            keywords = _description([classes[-1].description, words])
            classes[-1] = replace(classes[-1], description=keywords)
            continue
        opened_at = indent if words.endswith(":") else None
        name, *rest = _AFTER_NAME.split(words, maxsplit=1)
        if quoted := _QUOTED_NAME.match(words):
            name, rest = quoted[1], [quoted[2]]
        classes.append(NamedClass(_tidy(name), _description(rest)))
    if classes and classes[0].description and _header(astuple(classes[0]), is_first=False):
        return classes[1:]
    return classes


def _from_object(text: str) -> list[NamedClass]:
    """Read a JSON object from each name to its description. Other JSON is a table, and gives []."""
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return []  # The table's reader says what is wrong.
    if not isinstance(pairs, tuple) or _header(
        [name for name, _ in pairs], is_first=len(pairs) < 2
    ):
        return []
    return [_from_cells([name, words]) for name, words in pairs]


def _from_table(path: str | Path, reading: ReadOptions) -> list[NamedClass]:
    with open_table(path, reading) as table:
        rows = [row for row in table.rows if not all(map(is_empty, row))]
    if _header(table.columns, is_first=True):  # Its format has names for the columns.
        rows.insert(0, table.columns)

    for place, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if header := _header(row, is_first=place == 0):
            if place:
                titles = quote_all(map(_description, rows[:place]), 3)
                logger.warning(f"Skipping what stands above the header of {table.name}: {titles}.")
            below = [cells for cells in rows[place + 1 :] if cells != row]
            return [_from_cells([cells[i] for i in header]) for cells in below]
    used = [i for i in range(len(table.columns)) if any(not is_empty(row[i]) for row in rows)]
    return [_from_cells([row[i] for i in used]) for row in rows]


def _header(cells: Sequence[object], is_first: bool) -> list[int]:
    """Return the places of the name and then of any descriptions, if these are column names."""
    words = [name_words(cell) - {"the", "of"} for cell in cells]
    descriptions = [i for i, some in enumerate(words) if _is_heading(some, _DESCRIPTION_COLUMNS)]
    names = [
        i
        for heading in _NAME_COLUMNS
        for i, some in enumerate(words)
        if heading in some and some <= set(_NAME_COLUMNS)
    ]
    if not names or not (descriptions or is_first):
        return []
    others = [i for i, some in enumerate(words) if some and i != names[0] and "id" not in some]
    if not descriptions and len(others) == 1:  # Whatever it is called.
        descriptions = others
    return [names[0], *descriptions]


def _is_heading(words: set[str], usual: Sequence[str]) -> bool:
    return bool(words.intersection(usual)) and words <= {*usual, *_NAME_COLUMNS}


def _from_cells(cells: Row) -> NamedClass:
    name = _tidy(cells[0]) if isinstance(cells[0], str) or is_empty(cells[0]) else _name(cells[0])
    return NamedClass(name, _description(cells[1:]))


def _tidy(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", cell_text(name)).strip("\ufeff\u200b").split())


def _name(name: object) -> str | int | float:
    plain = name.item() if hasattr(name, "item") else name  # NumPy's scalars.
    if not isinstance(plain, str | int | float):
        raise InputError(
            f"{option('classes')} has {quote(name)}, but a class's name must be a string or a "
            "number. To add descriptions, give a dict from each name to its description."
        )
    return plain


def _description(words: object) -> str:
    if isinstance(words, set | frozenset):
        words = sorted(words, key=str)
    if isinstance(words, list | tuple):
        return ", ".join(filter(None, map(_description, words)))
    return _tidy(words)


def _checked(source: str, classes: list[NamedClass]) -> list[NamedClass]:
    if not classes:
        raise InputError(f"{source} names no class. Give one name for each class.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{source} names {len(classes):,} classes, and at most {MAX_CLASSES:,} are possible. "
            "Check that it holds the classes, and not the texts."
        )
    seen = set()
    for named in classes:
        if is_empty(named.name):
            raise InputError(
                f"{source} has a class with no name, described as {quote(named.description)}. "
                "Name it."
            )
        if named.name in seen:
            raise InputError(
                f"{source} names the class {quote(named.name)} twice. Put all its words in one "
                "description."
            )
        seen.add(named.name)
    return classes
