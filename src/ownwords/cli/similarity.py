"""The command `similarity`."""

import sys
from dataclasses import replace

from ownwords.cli.options import (
    INFERRED,
    Device,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.terminal import answer, reporting, say


def similarity(
    model: str,
    pairs: Source,
    /,
    *,
    other: str | None = None,
    output: OptionalOutput = None,
    lexical: float | None = None,
    weights_from: Sources = (),
    prefix: str = "",
    escape_formulas: bool = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Score pairs of texts: write the input's columns, then similarity.

    Parameters
    ----------
    model
        `lexical` to compare the words' spelling, which needs no model; `auto` to download a
        transformer; or anything that `embed` takes.
    pairs
        A table with two texts in each row; - for standard input.
    other
        The column of the second text. By default, `other`, or the second of two columns.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    lexical
        The lexical score's share, from 0 to 1. The rest is the cosine of the model's vectors. By
        default it is 0.2 with a transformer, and 0.8 with any other model.
    weights_from
        Count how rare words are in this file, not in PAIRS, so that several runs agree.
    prefix
        Put this before the new column's name.
    escape_formulas
        Put ' before CSV cells that a spreadsheet would run as formulas.
    """
    from ownwords.jobs.explore.similarity import SimilarityTableOptions, similarity_table

    options = SimilarityTableOptions(
        lexical=lexical,
        weights_from=weights_from,
        reading=replace(reading.options(), other=other),
        output=output,
        prefix=prefix,
        escape_formulas=escape_formulas,
        json=json,
        threads=threads,
        device=device,
    )
    to_screen = output is None or str(output) == "-"
    with reporting(quiet, progress=not (to_screen and sys.stdout.isatty())):
        rows = similarity_table(model, pairs, options)
    if not to_screen and (json or not quiet):
        result = {"rows": rows, "output": str(output)}
        answer(result, json, lambda _: say(f"Wrote {rows:,} similarities to {output}."))
