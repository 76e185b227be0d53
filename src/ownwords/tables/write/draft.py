"""What the writer of an output format is given, and what it must do."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ownwords.storage.compression import GzipWriter
from ownwords.tables.write.cells import CellConverter

Rows = Sequence[Sequence[object]]
Emit = Callable[[str], object]  # Takes the next piece of a text format.


class FormatWriter(Protocol):
    """Writes one output in one format."""

    def write(self, rows: Rows) -> None:
        """Add rows, each with one cell per column."""

    def finish(self) -> None:
        """Complete the output. Not called after a failure."""


@dataclass(frozen=True, kw_only=True)
class TableDraft:
    """An empty temporary file, which takes the output's place if all goes well."""

    path: Path
    columns: list[str]
    cells: CellConverter
    escape_formulas: bool
    marks_encoding: bool  # Whether CSV and TSV start with a byte-order mark.
    compressed: bool
    stack: ExitStack  # Closes what the writer opens, after a failure too.

    def open_text(self) -> Emit:
        """Return a function that adds text to the file, as UTF-8 and compressed if asked."""
        file = self.stack.enter_context(self.path.open("wb"))
        if not self.compressed:
            return lambda text: file.write(text.encode())
        packed = self.stack.enter_context(GzipWriter(file, level=6))
        return lambda text: packed.write(text.encode())
