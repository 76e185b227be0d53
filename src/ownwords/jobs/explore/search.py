"""`search`: find an index's texts by a query, by many, or by one of those texts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypedDict, TypeVar

from ownwords.explore.search.index import Hit, Index
from ownwords.jobs.opening import open_index
from ownwords.runtime.batches import map_batches
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import whole
from ownwords.runtime.threads import Workers, computing
from ownwords.storage.atomic import check_writable
from ownwords.storage.overwriting import refuse_overwriting
from ownwords.tables.cells import Row, fold, quote
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.table import id_column, open_table, text_columns
from ownwords.tables.text_files import check_paths
from ownwords.tables.write.formats import output_format
from ownwords.tables.write.writers import open_writer

logger = logging.getLogger(__name__)
Item = TypeVar("Item")

_COLUMNS = ("query", "rank", "id", "score", "text")
_CLASH_PREFIX = "indexed_"  # For another column that has one of those names.


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """How many results each query gets, and how they are ranked."""

    top_k: int = 10
    vector_weight: float | None = None  # By default, the index's own.


@dataclass(frozen=True, kw_only=True)
class SearchTableOptions(SearchOptions):
    """Also what is asked, which is one of the first three, and where the results go."""

    query: str | None = None
    like: str | None = None
    queries: str | None = None  # A table's path.
    reading: ReadOptions = INFER
    output: Path | None = None
    escape_formulas: bool = False
    json: bool = False
    threads: int | None = None
    device: str = "auto"


class SearchSummary(TypedDict):
    """What was written, as `--json` gives it."""

    queries: int
    results: int
    without_result: int
    output: str | None


class _Answer(NamedTuple):
    query: object  # Its id.
    hits: list[Hit]


def search(index: Index, queries: Sequence[str], options: SearchOptions) -> list[list[Hit]]:
    """Return the results of one batch of queries, best first."""
    return index.hits(index.rank(queries, *checked_options(index, options)))


def search_like(index: Index, wanted_id: object, options: SearchOptions) -> list[Hit]:
    """Return the texts most like the one with this id, which is not among them."""
    row = index.collection.find(wanted_id)
    return index.hits(index.rank_like(row, *checked_options(index, options)))[0]


def search_rows(
    index: Index,
    rows: Iterable[Item],
    options: SearchOptions,
    workers: Workers,
    text_of: Callable[[Item], str] = str,
) -> Iterator[tuple[list[Item], list[list[Hit]]]]:
    """Yield each batch of a stream of queries, with its results."""
    return map_batches(
        lambda queries: search(index, queries, options),
        rows,
        workers,
        title="Searching",
        text_of=text_of,
        slowness=index.slowness(*checked_options(index, options)),
    )


def checked_options(index: Index, options: SearchOptions) -> tuple[int, float]:
    """Return the number of results, and the vectors' weight."""
    return whole(option("top_k"), options.top_k), index.vector_weight(options.vector_weight)


def open_for(path: str | Path, options: SearchTableOptions) -> Index:
    """Check what is asked and where it goes, and then open the index."""
    asked = [options.query, options.like, options.queries]
    if len(asked) - asked.count(None) != 1:
        raise InputError(f"Give one of: a query, {option('like')} or {option('queries')}.")
    if options.query is not None and not options.query.strip():
        raise InputError("The query is empty. Give some words to look for.")
    if options.queries is not None:
        check_paths([options.queries])
    if options.output is not None and str(options.output) != "-":
        output_format(options.output)
        check_writable(options.output)
        refuse_overwriting([options.output], [options.queries])
    return open_index(path).on(options.device)


def search_one(index: Index, options: SearchTableOptions) -> list[Hit]:
    """Answer the query or `like`, and say why if nothing is found."""
    if options.query is None:
        hits = search_like(index, options.like, options)
        reason = f"No other text is like the one with the id {quote(options.like)}."
    else:
        hits = search(index, [options.query], options)[0]
        reason = f"No text has any word of {quote(options.query)}. Try other words."
    if not hits:
        logger.warning(reason)
    return hits


def search_table(path: str | Path, options: SearchTableOptions) -> SearchSummary:
    """Write one row for each result."""
    index = open_for(path, options)
    queries = results = without_result = 0
    with ExitStack() as stack:
        batches: Iterable[list[_Answer]]
        if options.queries is None:
            batches = [[_Answer(options.like or 1, search_one(index, options))]]
        else:
            batches = _answers_to_file(index, options.queries, options, stack)
        writer = stack.enter_context(
            open_writer(
                options.output,
                _header(index.collection.columns),
                escape_formulas=options.escape_formulas,
                json=options.json,
            )
        )
        for answers in batches:
            rows = [row for answer in answers for row in _rows(answer)]
            writer.write(rows)
            queries += len(answers)
            results += len(rows)
            without_result += sum(not answer.hits for answer in answers)
    if options.queries is not None and without_result:
        logger.warning(
            f"Queries with no word that any text has, and so no row in the output: "
            f"{without_result:,} of {queries:,}."
        )
    output = None if options.output is None else str(options.output)
    return SearchSummary(
        queries=queries, results=results, without_result=without_result, output=output
    )


def _answers_to_file(
    index: Index, path: str, options: SearchTableOptions, stack: ExitStack
) -> Iterator[list[_Answer]]:
    table = stack.enter_context(open_table(path, options.reading))
    id_place, text = id_column(table, options.reading), text_columns(table, options.reading)
    workers = stack.enter_context(computing(options.threads))
    numbered = enumerate(table.rows, 1)
    queries = ((n if id_place is None else row[id_place], text.text_of(row)) for n, row in numbered)
    count = 0
    for batch, found in search_rows(index, queries, options, workers, lambda query: query[1]):
        yield [_Answer(query[0], hits) for query, hits in zip(batch, found, strict=True)]
        count += len(batch)
    text.say_read(table, count)


def _header(other_columns: list[str]) -> list[str]:
    header = list(_COLUMNS)
    for name in other_columns:
        if fold(name) in _COLUMNS:
            while name in header or name in other_columns:
                name = _CLASH_PREFIX + name
        header.append(name)
    return header


def _rows(answer: _Answer) -> Iterator[Row]:
    for rank, hit in enumerate(answer.hits, 1):
        yield [answer.query, rank, hit["id"], hit["score"], hit["text"], *hit["columns"].values()]
