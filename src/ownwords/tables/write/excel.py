"""Excel output, in constant memory. Text stays text: never a formula, a link or a number."""

import datetime
import math
import re
from decimal import Decimal

from ownwords.runtime.errors import InputError
from ownwords.storage.atomic import scratch_folder
from ownwords.tables.write.cells import native, utf16_length
from ownwords.tables.write.draft import Rows, TableDraft

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767  # Counted in UTF-16 units.
MAX_DIGITS = 15

_REMEDY = "Write a .csv, .jsonl or .parquet file instead."
# XlsxWriter escapes these twice in rich text, and misses the second of two that overlap.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_OVERLAPPING = re.compile(r"(_x[0-9A-Fa-f]{4}){2}_")
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class ExcelWriter:
    """One sheet with a frozen header. What Excel cannot hold is refused, never cut."""

    def __init__(self, draft: TableDraft) -> None:
        import xlsxwriter

        columns = draft.columns
        if len(columns) > MAX_COLUMNS:
            raise InputError(
                f"The output has {len(columns):,} columns; Excel holds {MAX_COLUMNS:,}. {_REMEDY}"
            )
        scratch = draft.stack.enter_context(scratch_folder(draft.path.parent))
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        self._book = xlsxwriter.Workbook(draft.path, options)
        self._sheet = self._book.add_worksheet()
        draft.stack.callback(
            self._sheet.row_data_fh.close
        )  # Only a finished workbook closes it itself.
        self._text = self._book.add_format({"quote_prefix": True})  # Still text after an edit.
        self._times = {
            kind: self._book.add_format({"num_format": code})
            for kind, code in _TIME_FORMATS.items()
        }
        self._cells = draft.cells
        self._row = 0
        self._sheet.freeze_panes(1, 0)
        self.write([columns])

    def write(self, rows: Rows) -> None:
        """Add rows, with numbers and times as such wherever Excel keeps them exactly."""
        if self._row + len(rows) > MAX_ROWS:
            raise InputError(
                f"The output has more than the {MAX_ROWS - 1:,} rows that Excel holds. {_REMEDY}"
            )
        for row in rows:
            for column, value in enumerate(row):
                self._write_cell(column, native(value))
            self._row += 1

    def finish(self) -> None:
        """Pack the sheet into the workbook."""
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError inside, such as a full disk.

    def _write_cell(self, column: int, value: object) -> None:
        if value is None:
            return
        if isinstance(value, bool):
            self._sheet.write_boolean(self._row, column, value)
        elif _fits_as_number(value):
            self._sheet.write_number(self._row, column, value)
        elif _fits_as_time(value):
            self._sheet.write_datetime(self._row, column, value, self._times[type(value)])
        else:
            self._write_text(column, self._cells.text(value))

    def _write_text(self, column: int, text: str) -> None:
        length = utf16_length(text)
        if length > MAX_CHARACTERS:
            raise InputError(
                f"The cell in row {self._row + 1:,}, column {column + 1} of the output has "
                f"{length:,} characters; Excel holds {MAX_CHARACTERS:,}. {_REMEDY}"
            )
        rich = text.startswith("<r>") and text.endswith("</r>")
        misread = _ESCAPED if rich else _OVERLAPPING
        if misread.search(text):
            self._cells.note(
                "Some cells will show differently in Excel, which reads text such as _x000D_ as "
                "an escape. A .csv file keeps them as they are."
            )
        if rich:
            # XlsxWriter would take this for its own markup and copy it into the sheet unescaped.
            self._sheet.write_rich_string(self._row, column, "<", "r", text[2:], self._text)
        else:
            self._sheet.write_string(self._row, column, text, self._text)


def _fits_as_number(value: object) -> bool:
    """Whether Excel keeps the value; a long identifier would lose its last digits."""
    if isinstance(value, Decimal):
        return value.is_finite() and len(value.as_tuple().digits) <= MAX_DIGITS
    if isinstance(value, int):
        return abs(value) < 10**MAX_DIGITS
    return isinstance(value, float) and math.isfinite(value) and abs(value) < 1e308


def _fits_as_time(value: object) -> bool:
    """Excel has no time zones, microseconds, negative durations or days before March 1900."""
    if type(value) not in _TIME_FORMATS:
        return False
    if isinstance(value, datetime.timedelta):
        return value.days >= 0 and value.microseconds % 1000 == 0
    if getattr(value, "tzinfo", None) is not None or getattr(value, "microsecond", 0) % 1000:
        return False
    return not isinstance(value, datetime.date) or (value.year, value.month) >= (1900, 3)
