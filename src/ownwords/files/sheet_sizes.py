"""Refuse a workbook that would not fit in memory. Its reader would end the whole process."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from typing import IO

from ownwords.files.limits import MAX_SHEET_CELLS, check_expansion
from ownwords.runtime.errors import InputError

_FILLED = re.compile(rb"""[<:]c\s(?:[^<>]*\s)?r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_OVERLAP = 512  # Longer than any cell's opening tag.


def _filled_cells(stream: IO[bytes]) -> Iterator[list[tuple[bytes, bytes]]]:
    """Yield the column letters and row numbers of the cells that have content, in batches."""
    held = b""
    while chunk := stream.read(1 << 20):
        if found := _FILLED.findall(held := held[-_OVERLAP:] + chunk):
            yield found


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    columns: set[bytes] = set()
    rows: list[int] = []
    for cells in _filled_cells(stream):
        letters, numbers = map(set, zip(*cells, strict=True))
        columns |= letters
        rows += min(map(int, numbers)), max(map(int, numbers))
    places = [reduce(lambda n, letter: 26 * n + letter - 64, c.upper(), 0) for c in columns]
    return (max(rows) - min(rows) + 1, max(places) - min(places) + 1) if rows else (0, 0)


def check_workbook(name: str, file: IO[bytes]) -> None:
    """An .xls is no archive, and cannot be too large."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
            sizes = sum(p.compress_size for p in parts), sum(p.file_size for p in parts)
            check_expansion(name, *sizes, "save it as CSV")
            for part in (part for part in parts if "sheet" in part.filename.lower()):
                with archive.open(part) as stream:
                    rows, columns = _extent(stream)
                if rows * columns > MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {name} spans {rows:,} rows and {columns:,} columns, and the "
                        f"limit is {MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the "
                        "table, or save the table as CSV."
                    )
    file.seek(0)
