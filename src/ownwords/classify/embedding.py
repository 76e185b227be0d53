"""Embed a stream of texts or a table: one vector for each row, in order."""

import json
import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from ownwords.classify.embedders import Embedded, Embedder
from ownwords.classify.model import KIND, Classifier
from ownwords.classify.predictions import batches
from ownwords.files.atomic import writing
from ownwords.files.folder import folder_kind
from ownwords.files.output_vectors import open_vector_writer
from ownwords.files.tables import Table, cell_text
from ownwords.runtime.cluster import Mapper, distributed, map_part
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task
from ownwords.runtime.threads import computing
from ownwords.vectors.word_vectors import WordVectors

logger = logging.getLogger(__name__)
Rows = list[Sequence[str]]


def open_model(source: str | Path, **opening: Any) -> WordVectors | Classifier:
    """Open a classifier's folder, or anything that `WordVectors.load` does, with its options."""
    if folder_kind(source) != KIND:
        return WordVectors.load(source, **opening)
    if given := [name for name in ("dim", "member", "limit", "format") if opening.get(name)]:
        raise InputError(f"{source} is a classifier, not vectors. Leave the {given[0]} out.")
    return Classifier.load(source)


def embed_rows(
    embedder: Embedder, rows: Iterable[Sequence[str]], column: int, mapper: Mapper
) -> Iterator[tuple[Rows, Embedded]]:
    """Yield batches of rows with their vectors; at the end, warn of texts poorly served."""

    def texts_of(batch: Rows) -> list[str]:
        return [row[column] for row in batch]

    unknown = cut = 0
    groups = batches(rows, lambda row: sum(map(len, row)))
    with task("Embedding", unit="texts") as progress:
        for batch, found in map_part(mapper, embedder.embed, groups, texts_of):
            if not progress.done:
                embedder.check(texts_of(batch))
            unknown, cut = unknown + len(batch) - int(found.known.sum()), cut + found.cut
            progress.advance(len(batch))
            yield batch, found
    if unknown:
        logger.warning(
            f"Texts with no known word: {unknown:,} of {progress.done:,.0f}. Their vectors are "
            "zeros, or reflect only their punctuation."
        )
    if cut:
        logger.warning(f"Texts longer than the model reads, whose end is left out: {cut:,}.")


def embed_table(
    embedder: Embedder,
    table: Table,
    column: int,
    target: Path,
    counted: Iterable[str] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Write the vectors of a table's texts. Words are weighed by `counted`, or else by these."""
    rows: Iterable[Sequence[str]] = ([cell_text(cell) for cell in row] for row in table.rows)
    total = known = 0
    with ExitStack() as stack:
        workers = stack.enter_context(computing(threads))
        mapper = stack.enter_context(distributed(scheduler, workers))
        write = stack.enter_context(open_vector_writer(target, table.columns, embedder.dim))
        if embedder.needs_counts:
            if counted is None:  # The rows are needed twice, and a pipe gives them once.
                copy = stack.enter_context(tempfile.TemporaryFile())
                counted = (row[column] for row in _copied(rows, copy))
                rows = map(json.loads, copy)
            embedder.count(counted, workers)
        for batch, found in embed_rows(embedder, rows, column, mapper):
            write(batch, found.vectors)
            total, known = total + len(batch), known + int(found.known.sum())
    return {"rows": total, "dim": embedder.dim, "no_known_word": total - known}


def _copied(rows: Iterable[Sequence[str]], copy: IO[bytes]) -> Iterator[Sequence[str]]:
    """Pass rows on, and leave them in `copy` as lines of JSON, ready to be read."""
    for batch in batches(rows, lambda row: sum(map(len, row))):
        with writing(Path(tempfile.gettempdir())):
            copy.writelines(json.dumps(row).encode() + b"\n" for row in batch)
            copy.flush()
        yield from batch
    copy.seek(0)
