"""`duplicates`: find the texts that repeat others, and write a table without them."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ownwords.runtime.batches import batches
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import fraction
from ownwords.runtime.threads import Workers
from ownwords.storage.atomic import together
from ownwords.storage.overwriting import refuse_overwriting
from ownwords.tables.cells import Row
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.table import open_table, text_columns
from ownwords.tables.text_files import check_paths, extra_texts
from ownwords.tables.write.writers import Writer, open_writer
from ownwords.text.corpus import Corpus
from ownwords.text.duplicates import THRESHOLD, SimilarPairs, repeats
from ownwords.text.tokenizer import Tokenizer

logger = logging.getLogger(__name__)

COLUMNS = ["row", "duplicate_of", "similarity", "text"]
_LOWEST_THRESHOLD = 0.3  # Below it, unrelated texts crowd the buckets and matches are missed.
_DECIMALS = 3
_EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class DuplicatesOptions:
    """How similar a repeat is, and how to run."""

    threshold: float = THRESHOLD
    threads: int | None = None


@dataclass(frozen=True, kw_only=True)
class DuplicatesTableOptions(DuplicatesOptions):
    """Also the files. Without an `output`, the repeats are printed."""

    against: str | None = None
    reading: ReadOptions = INFER
    output: Path | None = None
    unique: Path | None = None  # Gets the table without its repeats.
    escape_formulas: bool = False
    json: bool = False  # Whether a printed table is JSON, in place of CSV.


class Example(NamedTuple):
    """A near repeat, for a person to judge the threshold by."""

    similarity: float
    text: str
    original: str


class DuplicatesSummary(NamedTuple):
    """What was found in a table."""

    rows: int
    duplicates: int
    exact: int  # Of those.
    least_alike: list[Example]


def find_duplicates(
    texts: Sequence[str], against: Sequence[str] | None, options: DuplicatesOptions
) -> SimilarPairs:
    """Match each repeat with an earlier text, or with one of `against`. Both count from 0."""
    threshold = _threshold(options)
    first = 0 if against is None else len(against)
    with Workers(options.threads) as workers:
        corpus = Corpus.build(chain(against or (), texts), Tokenizer(), workers)
        boundary = None if against is None else first
        pairs = repeats(corpus, threshold, against=boundary, workers=workers)
    if empty := np.count_nonzero(np.diff(corpus.offsets[first:]) == 0):
        logger.warning(f"Empty texts, which do not count as repeats: {empty:,}.")
    return pairs._replace(rows=pairs.rows - first)


def duplicates_table(source: str, options: DuplicatesTableOptions) -> DuplicatesSummary:
    """List a table's repeats, and write it without them if that is asked for."""
    _threshold(options)
    _check_files(source, options)
    with together(), ExitStack() as stack:

        def writer_for(target: Path | None, columns: list[str]) -> Writer:
            return stack.enter_context(
                open_writer(
                    target, columns, escape_formulas=options.escape_formulas, json=options.json
                )
            )

        table = stack.enter_context(open_table(source, options.reading))
        columns = text_columns(table, options.reading)
        # The outputs are opened first, so that a wrong name shows before the work.
        lists_repeats = options.output is not None or str(options.unique) != "-"
        listing = writer_for(options.output, COLUMNS) if lists_repeats else None
        unique = None if options.unique is None else writer_for(options.unique, table.columns)

        rows = table.rows if unique is None else list(table.rows)
        texts = list(map(columns.text_of, rows))
        columns.say_read(table, len(texts))
        against = None
        if options.against is not None:
            against = list(extra_texts([options.against], options.reading, columns.names))
        pairs = find_duplicates(texts, against, options)

        if listing is not None:
            _write(listing, _listed(pairs, texts))
        if unique is not None:
            is_kept = np.ones(len(texts), bool)
            is_kept[pairs.rows] = False
            _write(unique, compress(rows, is_kept.tolist()))
    return _summary(pairs, texts, texts if against is None else against)


def _threshold(options: DuplicatesOptions) -> float:
    return fraction(option("threshold"), options.threshold, least=_LOWEST_THRESHOLD)


def _check_files(source: str, options: DuplicatesTableOptions) -> None:
    inputs = [source] if options.against is None else [source, options.against]
    check_paths(inputs)
    outputs = [path for path in (options.output, options.unique) if path is not None]
    refuse_overwriting(outputs, inputs)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(
            f"{option('output')} and {option('unique')} are both {outputs[0]}. Give each its own."
        )


def _listed(pairs: SimilarPairs, texts: Sequence[str]) -> Iterable[Row]:
    similarities = pairs.similarities.round(_DECIMALS).tolist()
    for row, earlier, similarity in zip(
        pairs.rows.tolist(), pairs.earlier.tolist(), similarities, strict=True
    ):
        yield [row + 1, earlier + 1, similarity, texts[row]]


def _write(writer: Writer, rows: Iterable[Row]) -> None:
    for batch in batches(rows, len):
        writer.write(batch)


def _summary(
    pairs: SimilarPairs, texts: Sequence[str], originals: Sequence[str]
) -> DuplicatesSummary:
    near = pairs.take(pairs.similarities < 1)
    least_alike = near.take(np.argsort(near.similarities, kind="stable")[:_EXAMPLES])
    return DuplicatesSummary(
        rows=len(texts),
        duplicates=len(pairs.rows),
        exact=len(pairs.rows) - len(near.rows),
        least_alike=[
            Example(float(similarity), texts[row], originals[earlier])
            for row, earlier, similarity in zip(*least_alike, strict=True)
        ],
    )
