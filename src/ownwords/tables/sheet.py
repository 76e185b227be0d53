"""A table that is being labelled: the user's rows, with the answers of other files filled in."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.tables.cells import Row, cell_text, counted, fold, is_empty, quote_all
from ownwords.tables.labels.reading import read_label_columns
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.read.headers import LABEL_NAMES
from ownwords.tables.reasons import ADDED, added_columns, added_names
from ownwords.tables.roles import find_column, named_columns
from ownwords.tables.table import Table, TextColumns, open_table, text_columns
from ownwords.tables.write.delimited import is_formula

logger = logging.getLogger(__name__)

_COMPARED = 5000  # Characters of a text. A spreadsheet cuts a long cell.


@dataclass(frozen=True, kw_only=True, eq=False)
class Sheet:
    """Rows count from 0. An answer whose text the table lacks is a further row at the end."""

    name: str  # Already quoted, for messages.
    header: list[str]  # The table's columns, a label column if it has none, and `ADDED`.
    cells: list[Row]  # Under that header.
    text: TextColumns
    label_places: list[int]
    added: dict[str, int]  # The place of each of `ADDED`.
    options: ReadOptions
    listed: dict[int, None] = field(default_factory=dict)  # The answer files' rows, in their order.

    @cached_property
    def texts(self) -> list[str]:
        """One for each row."""
        return list(map(self.text.text_of, self.cells))

    @cached_property
    def labels(self) -> dict[int, Any]:
        """The label or labels of each row that has any: the table's own, then the answers."""
        cells = read_label_columns(
            self.name, self.header, self.label_places, self.cells, self.options.labels
        )
        own = (row for row in range(len(cells)) if row not in self.listed)
        return {row: cells[row] for row in [*own, *self.listed] if cells[row] is not None}

    @property
    def multi(self) -> bool:
        """Whether a text may have any number of labels."""
        has_lists = any(isinstance(cell, list) for cell in self.labels.values())
        return has_lists or bool(self.options.labels.multi) or len(self.label_places) > 1

    @property
    def random(self) -> frozenset[int]:
        """The rows that are marked as drawn at random."""
        reasons = (cells[self.added["reason"]] for cells in self.cells)
        return frozenset(row for row, cell in enumerate(reasons) if cell and fold(cell) == "random")

    def line(self, row: int, label: Any, suggestion: Any, reason: str | None) -> Row:
        """Return a row's cells with this answer. A label is one, a list, or None."""
        cells = self.labelled(self.cells[row], label)
        for name, value in zip(ADDED, (row + 1, _as_cell(suggestion), reason), strict=True):
            cells[self.added[name]] = value
        return cells

    def labelled(self, cells: Row, label: Any) -> Row:
        """Return a copy of any cells under the header, with this label."""
        cells = list(cells)
        for place in self.label_places:
            if label is None or len(self.label_places) == 1:
                cells[place] = _as_cell(label)
            else:  # A column of 0 and 1 for each label.
                cells[place] = int(self.header[place].strip() in label)
        return cells


def read_sheet(
    source: str | Path, options: ReadOptions = INFER, answers: Sequence[str | Path] = ()
) -> Sheet:
    """Read a table with or without labels. An answer overrides its label, and earlier answers."""
    with open_table(source, options, maybe_labelled=True) as table:
        text = text_columns(table, options)
        rows = list(table.rows)
    if len(table.columns) > 1:  # A repeated header keeps its place, as a blank row.
        rows = [[None] * len(row) if table.repeats_header(row) else row for row in rows]
    header, added = list(table.columns), added_columns(table.columns, rows)
    label_places = _label_places(table, rows, {*text.places, *added.values()}, options)
    if not label_places:
        names = options.label or ("label",)
        label_places = list(range(len(header), len(header) + len(names)))
        header += names
    own = [name for place, name in enumerate(header) if place not in added.values()]
    for role, name in zip(ADDED, added_names(own), strict=True):
        if role not in added:
            added[role] = len(header)
            header.append(name)

    padding = [None] * (len(header) - len(table.columns))
    sheet = Sheet(
        name=table.name,
        header=header,
        cells=[[*row, *padding] for row in rows],
        text=text,
        label_places=label_places,
        added=added,
        options=options,
    )
    for path in answers:
        sheet = with_answers(sheet, read_answers(path, sheet))
    return sheet


@dataclass(frozen=True)
class AnswerFile:
    """A file of answers as it was saved, and where it has each of a sheet's columns."""

    name: str
    columns: list[str]
    rows: list[Row]
    places: list[int | None]

    def under_header(self, row: Row) -> Row:
        """Return a row's cells in the order of the sheet's columns."""
        return [None if place is None else row[place] for place in self.places]

    def rows_in(self, sheet: Sheet) -> list[int]:
        """Return the sheet's row for each of these, or -1. The text decides, and then `row`."""
        answers = list(map(self.under_header, self.rows))
        keys = [_key(sheet.text.text_of(answer)) for answer in answers]
        named = (row_named(answer[sheet.added["row"]]) for answer in answers)
        rows = [
            row if 0 <= row < len(sheet.texts) and _key(sheet.texts[row]) == key else -1
            for row, key in zip(named, keys, strict=True)
        ]
        if -1 not in rows:
            return rows
        copies, taken = defaultdict(list), set(rows)
        for row, text in enumerate(sheet.texts):
            copies[_key(text)].append(row)
        for place, key in enumerate(keys):
            if rows[place] < 0 and key in copies:
                rows[place] = next((row for row in copies[key] if row not in taken), copies[key][0])
                taken.add(rows[place])
        return rows

    def further_places(self) -> set[int]:
        """Return the places of the columns that someone has added to the file."""
        return set(range(len(self.columns))).difference(self.places)

    def lacks(self, sheet: Sheet) -> list[str]:
        """Name those of the sheet's text and label columns that the file does not have."""
        needed = (*sheet.text.places, *sheet.label_places)
        return [sheet.header[place] for place in needed if self.places[place] is None]


def read_answers(path: str | Path, sheet: Sheet) -> AnswerFile:
    """Read a file that `suggest` or `label` wrote, however a spreadsheet has saved it since."""
    reading = ReadOptions(
        fitted_text=sheet.text.names,
        fitted_label=tuple(sheet.header[place] for place in sheet.label_places),
    )
    with open_table(path, reading) as table:
        rows = [
            list(map(_unescaped, row))
            for row in table.rows
            if not all(map(is_empty, row)) and not table.repeats_header(row)
        ]
    free = defaultdict(list)  # Columns of one name are taken in their order.
    for place, name in enumerate(table.columns):
        free[fold(name)].append(place)
    places = [free[fold(name)].pop(0) if free[fold(name)] else None for name in sheet.header]
    return AnswerFile(table.name, table.columns, rows, places)


def row_named(cell: object) -> int:
    """Return the row, from 0, that a cell of the column `row` names; or -1."""
    number = cell_text(cell).strip().removesuffix(".0")  # As pandas saves a column with gaps.
    return int(number) - 1 if number.isdecimal() and len(number) < 18 else -1


def with_answers(sheet: Sheet, file: AnswerFile) -> Sheet:
    """Fill in a file's labels and reasons. Its rows are found by their texts, so may be sorted."""
    if lacking := file.lacks(sheet):
        raise InputError(
            f"{file.name} has no column {quote_all(lacking)}, so it holds no answers for "
            f"{sheet.name}. It has {quote_all(file.columns)}. Name the columns alike, or give "
            f"{option('label')}."
        )
    cells, listed, counts = list(sheet.cells), dict(sheet.listed), Counter[str]()
    for row, answer in zip(file.rows_in(sheet), map(file.under_header, file.rows), strict=True):
        label = [answer[place] for place in sheet.label_places]
        is_labelled = not all(map(is_empty, label))
        counts["labelled"] += is_labelled
        if row >= 0:
            listed[row] = None
        if not is_labelled:
            continue
        if row < 0:
            counts["new"] += 1
            listed[len(cells)] = None
            cells.append(answer)
            continue
        before = [cell_text(cells[row][place]) for place in sheet.label_places]
        counts["changed"] += any(before) and before != list(map(cell_text, label))
        cells[row] = list(cells[row])
        for place in (*sheet.label_places, sheet.added["reason"]):
            cells[row][place] = answer[place]
    _say_filled(sheet, file, counts)
    return replace(sheet, cells=cells, listed=listed)


def _say_filled(sheet: Sheet, file: AnswerFile, counts: Counter[str]) -> None:
    rows = counted(len(file.rows), "row", "rows")
    logger.info(f"Read {file.name}: {rows}, {counts['labelled']:,} with a label.")
    if counts["changed"]:
        logger.info(f"Earlier labels that {file.name} replaces: {counts['changed']:,}.")
    if counts["new"]:
        logger.warning(
            f"Labelled rows of {file.name} whose text is not in {sheet.name}: {counts['new']:,}. "
            f"They are added to its {counted(len(sheet.cells), 'row', 'rows')}."
        )
    if counts["labelled"] and file.places[sheet.added["reason"]] is None:
        logger.warning(
            f"{file.name} has no column {sheet.header[sheet.added['reason']]!r}. If its rows were "
            "chosen for labelling, a score on them will not describe the other texts."
        )


def _label_places(
    table: Table, rows: list[Row], taken: set[int], options: ReadOptions
) -> list[int]:
    """Find the columns that labels are being put in. A column that is full is something else."""
    name, columns = table.name, table.columns
    if options.label:
        wanted = options.label[0]
        is_new = find_column(name, columns, wanted, "label") is None
        if is_new and not wanted.isdecimal() and "," not in wanted:
            places = (find_column(name, columns, other, "label") for other in options.label)
            if any(place is not None for place in places):
                return named_columns(name, columns, options.label, "label")  # It refuses them.
            logger.info(f"{name} has no column {quote_all(options.label)}, so it is added.")
            return []
        return named_columns(name, columns, options.label, "label")
    place = find_column(name, columns, "label", "label")
    if place is not None:
        return [place]

    usual, mostly_empty = [], []
    for place in sorted(set(range(len(columns))) - taken):
        filled = [cell_text(row[place]) for row in rows if not is_empty(row[place])]
        if fold(columns[place]) in LABEL_NAMES and len(filled) < len(rows):
            usual.append(place)
        elif 2 * len(filled) < len(rows) and 2 <= len(set(filled)) <= len(filled) / 2:
            mostly_empty.append(place)
    found = usual or mostly_empty
    names = quote_all(columns[place] for place in found)
    if len(found) > 1:
        raise InputError(
            f"It is not clear which column of {name} holds the labels. Give {option('label')} one "
            f"of {names}, or the name of a new column."
        )
    if found:
        logger.info(f"Taking the labels from the column {names} of {name}.")
    return found


def _unescaped(cell: Any) -> Any:
    is_escaped = isinstance(cell, str) and cell.startswith("'") and is_formula(cell[1:])
    return cell[1:] if is_escaped else cell


def _key(text: str) -> str:
    """Return what a spreadsheet keeps of a text: not its line ends, nor a formula's escape."""
    text = text.encode("utf-8", "backslashreplace").decode()  # As half a character is written.
    return "".join(text.split()).replace("'", "")[:_COMPARED]


def _as_cell(label: Any) -> Any:
    """Join several labels as they are typed. An empty list says that none applies."""
    if not isinstance(label, list):
        return label
    return "|".join(map(cell_text, label)) or "[]"
