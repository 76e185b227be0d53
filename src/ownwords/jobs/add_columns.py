"""Copy a table with columns added: one output row for each input row, in order."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ownwords.runtime.batches import Text, map_batches
from ownwords.runtime.cluster import Mapper
from ownwords.tables.cells import Row
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.table import Table, open_table, text_columns
from ownwords.tables.write.writers import open_writer

Columns = Sequence[Sequence[object]]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read the input and write the output. Without an `output`, it is printed."""

    reading: ReadOptions = INFER
    output: Path | None = None
    prefix: str = ""  # Goes before the added columns' names.
    escape_formulas: bool = False
    json: bool = False  # Whether a printed table is JSON, in place of CSV.


@contextmanager
def _older_objects_frozen() -> Iterator[None]:
    """Rows set off the garbage collector often, and it need not walk the libraries each time."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def add_columns(
    source: str,
    names: Sequence[str],
    columns_for: Callable[[list[str]], Columns],
    options: TableOptions,
    mapper: Mapper,
    *,
    title: str,
    slowness: int = 1,
    watch: Callable[[list[str]], None] | None = None,
    watch_columns: Callable[[Columns], None] | None = None,
) -> int:
    """Write the columns that `columns_for` makes of each batch of texts; return the rows.

    `watch` is shown each batch of texts and `watch_columns` its columns, in order and on this
    machine.
    """
    with open_table(source, options.reading) as table:
        texts = text_columns(table, options.reading)
        written = copy_with_columns(
            table,
            names,
            columns_for,
            options,
            mapper,
            title=title,
            text_of=texts.text_of,
            slowness=slowness,
            watch=watch,
            watch_columns=watch_columns,
        )
    texts.say_read(table, written)
    return written


def copy_with_columns(
    table: Table,
    names: Sequence[str],
    columns_for: Callable[[list[Text]], Columns],
    options: TableOptions,
    mapper: Mapper,
    *,
    title: str,
    text_of: Callable[[Row], Text],
    slowness: int = 1,
    watch: Callable[[list[Text]], None] | None = None,
    watch_columns: Callable[[Columns], None] | None = None,
) -> int:
    """Do the same for a table that is open, with whatever `text_of` takes from each row."""
    written = 0
    header = table.columns_with(names, options.prefix)
    with (
        _older_objects_frozen(),
        open_writer(
            options.output, header, escape_formulas=options.escape_formulas, json=options.json
        ) as writer,
    ):
        for rows, added in map_batches(
            columns_for,
            table.rows,
            mapper,
            title=title,
            text_of=text_of,
            slowness=slowness,
            watch=watch,
        ):
            writer.write(list(zip(*zip(*rows, strict=True), *added, strict=True)))
            written += len(rows)
            if watch_columns is not None:
                watch_columns(added)
    return written
