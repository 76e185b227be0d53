"""The table of labels: the only place where answers are kept, and the user's to edit too.

Every save replaces the whole file in one step, so no kill or full disk leaves half a row.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ownwords.labelling.session.entries import SKIPPED, Entries, Entry
from ownwords.labelling.session.source import SourceTable, answer_of
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.atomic import is_stream, parent_folders, real_path, writing
from ownwords.storage.leftovers import cleaning_up
from ownwords.tables.cells import Row, cell_text, fold, quote_all
from ownwords.tables.labels.reading import read_label_columns
from ownwords.tables.options import LabelOptions
from ownwords.tables.sheet import AnswerFile, read_answers, row_named
from ownwords.tables.table import NoRowsError
from ownwords.tables.write.cells import utf16_length
from ownwords.tables.write.formats import output_format
from ownwords.tables.write.writers import open_writer

Stamp = tuple[int, int, int] | None
_SETTLING_SECONDS = 0.15  # A file that changed this recently may still be half written.


def stamp_of(path: Path) -> Stamp:
    """Return what changes whenever a file is saved, or None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Be the one process that labels into this file. The system ends the claim at a kill."""
    with writing(path):
        if str(path) == "-" or is_stream(path):
            raise InputError(f"The labels need a file to be kept in. Give {option('output')} one.")
    output_format(path)
    final = real_path(path)
    lock_path = final.with_name(f".{final.name}.lock")
    with ExitStack() as stack:
        stack.enter_context(parent_folders(final))
        with writing(path):
            try:
                stack.enter_context(FileLock(lock_path, timeout=0, thread_local=False))
            except Timeout:
                raise InputError(
                    f"Another process is labelling into {path}. Use its page, stop it, or give "
                    f"{option('output')} another name."
                ) from None
        stack.enter_context(cleaning_up(lock_path.unlink))
        yield


class LabelsFile:
    """Reads and writes the answers on one table of texts, in the columns that the file has."""

    def __init__(self, path: Path, source: SourceTable) -> None:
        self.path = path
        self.has_stale_rows = False  # Whether the file's row numbers are no longer the data's.
        self._source, self._sheet = source, source.sheet
        self._columns = list(self._sheet.header)
        self._places = list(range(len(self._columns)))  # Of the sheet's columns, in the file.
        self._stamp: Stamp = None
        self._check_room()

    def was_edited(self) -> bool:
        """Tell whether something else has saved the file since it was last read or written."""
        return stamp_of(self.path) not in (self._stamp, None)

    def read(self, known: Collection[str], multi: bool | None) -> Entries:
        """Return the file's answers. A cell that spells a `known` class is that class."""
        stamp, sheet = self._settled_stamp(), self._sheet
        try:
            file = read_answers(self.path, sheet)
        except NoRowsError:
            self._stamp = stamp
            return {}
        self._check_columns(file)
        lines = list(map(file.under_header, file.rows))
        options = LabelOptions(multi=multi, classes=tuple(known))
        labels = read_label_columns(file.name, sheet.header, sheet.label_places, lines, options)
        self._source.check_names(name for label in labels for name in answer_of(label))
        rows = _distinct(file.rows_in(sheet))

        entries = {}
        own_columns = [(place, file.columns[place]) for place in file.further_places()]
        for row, line, label, as_saved in zip(rows, lines, labels, file.rows, strict=True):
            if row >= 0:  # The data may have gained columns.
                pairs = zip(file.places, sheet.cells[row], line, strict=True)
                line = [data if place is None else cell for place, data, cell in pairs]
            entries[row] = Entry(
                text=sheet.text.text_of(line),
                answer=SKIPPED if label is None else answer_of(label),
                reason=fold(line[sheet.added["reason"]]),
                cells=line,
                own_cells={column: as_saved[column[0]] for column in own_columns},
            )
        numbers = (row_named(line[sheet.added["row"]]) for line in lines)
        self.has_stale_rows = any(
            max(row, -1) != said for row, said in zip(rows, numbers, strict=True)
        )
        self._adopt_columns(file)
        self._stamp = stamp
        return entries

    def write(self, entries: Entries, multi: bool) -> None:
        """Put these answers on disk, or raise `InputError` and leave the file as it was."""
        rows = [self._line(row, entry, multi) for row, entry in entries.items()]
        with writing(self.path), open_writer(self.path, self._columns, spreadsheet=True) as writer:
            writer.write(rows)
            if self.was_edited():
                raise InputError(f"{self.path} is being edited. Its changes will be read first.")
        self._stamp = stamp_of(self.path)
        self.has_stale_rows = False

    def _settled_stamp(self) -> Stamp:
        stamp = stamp_of(self.path)
        while stamp is not None and abs(time.time() - stamp[0] / 1e9) < _SETTLING_SECONDS:
            time.sleep(_SETTLING_SECONDS / 3)
            stamp = stamp_of(self.path)
        return stamp

    def _check_room(self) -> None:
        """An answer that the format cannot hold would keep all later ones from being saved."""
        most = output_format(self.path).longest_cell
        if most is None:
            return
        for row, cells in enumerate(self._sheet.cells, 1):
            if any(utf16_length(cell_text(cell)) > most for cell in cells):
                raise InputError(
                    f"Row {row:,} of {self._sheet.name} has a cell of over {most:,} characters, "
                    f"which {self.path} could not hold. Give {option('output')} a .csv file."
                )

    def _check_columns(self, file: AnswerFile) -> None:
        sheet = self._sheet
        added = sheet.added["row"], sheet.added["reason"]
        lacking = file.lacks(sheet) + [sheet.header[p] for p in added if file.places[p] is None]
        if lacking:
            raise InputError(
                f"{file.name} has no column {quote_all(lacking)}, so it is not a file of labels "
                f"for {sheet.name}. Add what is missing, or give {option('output')} another name."
            )

    def _adopt_columns(self, file: AnswerFile) -> None:
        self._columns, self._places = list(file.columns), []
        for name, place in zip(self._sheet.header, file.places, strict=True):
            self._places.append(len(self._columns) if place is None else place)
            if place is None:
                self._columns.append(name)

    def _line(self, row: int, entry: Entry, multi: bool) -> Row:
        label = self._source.label_of(entry.names, multi) if entry.is_labelled else None
        cells = self._sheet.labelled(entry.cells, label)
        cells[self._sheet.added["row"]] = row + 1 if row >= 0 else None
        line = [entry.own_cells.get(column) for column in enumerate(self._columns)]
        for place, cell in zip(self._places, cells, strict=True):
            line[place] = cell
        return line


def _distinct(rows: list[int]) -> list[int]:
    """Number below 0 the answers to no row of the data, and those that a later one overrides."""
    last = {row: place for place, row in enumerate(rows)}
    strays = count(-1, -1)
    return [
        row if row >= 0 and last[row] == place else next(strays) for place, row in enumerate(rows)
    ]
