"""The table of tools' exports, which are known by their columns in a file of any format.

To add one, write its module in read/tools/ and its line in `EXPORTS`; see docs/extending.md.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ownwords.tables.cells import Grid
from ownwords.tables.options import ReadOptions
from ownwords.tables.paths import with_paths
from ownwords.tables.read import fasttext
from ownwords.tables.read.headers import SAMPLE_ROWS
from ownwords.tables.read.tools import doccano, label_studio, prodigy, spacy
from ownwords.tables.read.tools.annotations import Record, bare_name

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Export:
    """One layout that a tool writes."""

    description: str  # As a message calls it.
    columns: tuple[str, ...]  # Those that it always has.
    optional_columns: tuple[str, ...] = ()  # The others that its functions look for.
    recognise: Callable[[list[Record]], bool] | None = None  # Given the first records.
    # Brings the text within reach, for every command. It keeps what the record holds.
    unpack: Callable[[Record], list[Record]] | None = None
    # Turns all records into one for each text, with its true label or None.
    settle: Callable[[str, list[Record], ReadOptions], list[Record]] | None = None


EXPORTS = (
    Export(
        description="a Label Studio export",
        columns=("data",),
        recognise=label_studio.are_tasks,
        unpack=label_studio.unpack_task,
        settle=label_studio.settle_tasks,
    ),
    Export(
        description="Label Studio's tasks",
        columns=("data",),
        recognise=label_studio.are_bare_tasks,
        unpack=label_studio.unpack_task,
    ),
    Export(
        description="a Label Studio export",
        columns=("id", "annotator", "annotation_id"),
        optional_columns=("created_at", "updated_at", "lead_time", "agreement", "was_cancelled"),
        recognise=label_studio.are_flat_annotations,
        settle=label_studio.settle_flat_annotations,
    ),
    Export(
        description="a Prodigy export",
        columns=("answer",),
        optional_columns=("text", "label", "accept", "_input_hash"),
        recognise=prodigy.are_answers,
        settle=prodigy.settle_answers,
    ),
    Export(
        description="a doccano export",
        columns=("text", "annotations"),
        recognise=doccano.are_documents,
        settle=doccano.settle_documents,
    ),
    Export(
        description="a doccano export",
        columns=("id", "text", "label", "user", "annotation_approver"),
        settle=doccano.settle_annotation_rows,
    ),
    Export(
        description="spaCy's training data",
        columns=("paragraphs",),
        recognise=spacy.are_documents,
        unpack=spacy.unpack_document,
    ),
    Export(
        description="spaCy's training data",
        columns=("column_1", "column_2"),
        recognise=spacy.are_pairs,
        unpack=spacy.unpack_pair,
    ),
    Export(
        description="a table with fastText's labels",
        columns=("column_1", "column_2"),
        recognise=fasttext.has_label_cells,
        settle=fasttext.settle_label_cells,
    ),
)


def interpret(name: str, grid: Grid, options: ReadOptions, *, for_labels: bool) -> Grid:
    """Read a table as the tool that wrote it meant it, and add the columns that paths name.

    Unless it is read `for_labels`, the table streams and none of its cells changes.
    """
    columns, rows = grid
    for export in EXPORTS:
        settle = export.settle if for_labels else None
        keys = _respelled(columns, export)
        if not (export.unpack or settle) or not set(export.columns) <= set(keys):
            continue
        first = list(islice(rows, SAMPLE_ROWS))
        rows = chain(first, rows)
        sample = list(_records(keys, first))
        if not sample or (export.recognise and not export.recognise(sample)):
            continue
        logger.info(f"Reading {name} as {export.description}.")
        records = _records(keys, rows)
        if export.unpack:
            records = chain.from_iterable(map(export.unpack, records))
        if settle:
            records = iter(settle(name, list(records), options))
        spellings = dict(zip(keys, columns, strict=True))
        keys, rows = _grid(records, streamed=not for_labels)
        columns = [spellings.get(key, key) for key in keys]
        break
    return with_paths(name, (columns, rows), options, for_labels)


def _respelled(columns: list[str], export: Export) -> list[str]:
    """Spell the columns as the tool does, so that `Lead Time` is found as `lead_time`."""
    names = (*export.columns, *export.optional_columns)
    missing = {bare_name(name): name for name in names if name not in columns}
    return [missing.pop(bare_name(column), column) for column in columns]


def _records(keys: list[str], rows: Iterable[list[object]]) -> Iterator[Record]:
    return (dict(zip(keys, row, strict=True)) for row in rows)


def _grid(records: Iterator[Record], streamed: bool) -> Grid:
    first = list(islice(records, SAMPLE_ROWS) if streamed else records)
    columns = list(dict.fromkeys(chain.from_iterable(first)))
    return columns, (list(map(record.get, columns)) for record in chain(first, records))
