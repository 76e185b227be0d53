"""The command `search`."""

import sys
from dataclasses import replace
from pathlib import Path
from textwrap import shorten, wrap
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    EscapeFormulas,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Threads,
)
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say

if TYPE_CHECKING:
    from ownwords.explore.search.index import Hit, Index

_WIDTH = 80
_INDENT = " " * 4


def search(
    index: Path,
    query: str | None = None,
    /,
    *,
    like: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    queries: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    top_k: int = 10,
    output: OptionalOutput = None,
    vector_weight: Annotated[float | None, Parameter(group=MORE)] = None,
    id: Annotated[str | None, Parameter(group=MORE)] = None,
    escape_formulas: EscapeFormulas = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Find texts in an index.

    It writes query, rank, id, score, text and the rows' other columns.

    Examples
    --------
    ownwords search index "refund for a late delivery"
    ownwords search index --like 12 --top-k 5
    ownwords search index --queries questions.csv -o found.csv

    Parameters
    ----------
    index
        A folder saved by `index`.
    query
        What to look for, in quotes.
    like
        Find the texts most like the one with this id.
    queries
        A table of queries, or plain text with one a line; - for standard input.
    top_k
        The most results for one query.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output
        or, for one query on a terminal, a list to read.
    vector_weight
        The vectors' share of a score, from 0 for keywords only to 1 for vectors only.
    id
        The column that names each query. By default, one called id, or else row numbers from 1.
    """
    from ownwords.jobs.explore import search as job
    from ownwords.tables.cells import counted

    options = job.SearchTableOptions(
        query=query,
        like=like,
        queries=queries,
        top_k=top_k,
        vector_weight=vector_weight,
        reading=replace(reading.options(), id=id),
        output=output,
        escape_formulas=escape_formulas,
        json=json,
        threads=threads,
        device=device,
    )
    in_browser = Step("search in a browser", "serve", index)
    to_screen = output is None or str(output) == "-"
    on_terminal = to_screen and sys.stdout.isatty()
    with reporting(quiet, progress=not on_terminal):
        if on_terminal and output is None and queries is None and not json:
            opened = job.open_for(index, options)
            hits = job.search_one(opened, options)
            _show(opened, query, hits)
            purpose = "find more like the first"
            return [Step(purpose, "search", index, like=hits[0]["id"]) if hits else in_browser]
        summary = job.search_table(index, options)
    if not to_screen and (json or not quiet):
        results = counted(summary["results"], "result", "results")
        line = f"Wrote {results} for {counted(summary['queries'], 'query', 'queries')} to {output}."
        answer(summary, json, lambda _: say(line))
    return [in_browser]


def _show(index: "Index", query: str | None, hits: "list[Hit]") -> None:
    from ownwords.explore.search.excerpts import excerpt
    from ownwords.tables.cells import cell_text, is_empty

    for rank, hit in enumerate(hits, 1):
        parts = excerpt(index.keywords.terms, query or "", hit["text"])
        text = " ".join("".join(parts).split())
        cells = [
            f"{name}: {shorten(cell_text(cell), _WIDTH // 2, placeholder='…')}"
            for name, cell in hit["columns"].items()
            if not is_empty(cell)
        ]
        lines = [
            *wrap(text, _WIDTH - len(_INDENT)),
            *wrap(" · ".join(cells), _WIDTH - len(_INDENT)),
        ]
        say(
            f"{rank:>2}. id {hit['id']}, score {hit['score']:.2f}",
            *(_INDENT + x for x in lines),
            "",
        )
