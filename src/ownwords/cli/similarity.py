"""The command `similarity`."""

import sys
from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    EscapeFormulas,
    Json,
    OptionalOutput,
    Prefix,
    Quiet,
    Reading,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say


def similarity(
    model: str,
    pairs: Source,
    /,
    *,
    other: str | None = None,
    output: OptionalOutput = None,
    lexical: Annotated[float | None, Parameter(group=MORE)] = None,
    weights_from: Annotated[Sources, Parameter(group=MORE)] = (),
    prefix: Prefix = "",
    escape_formulas: EscapeFormulas = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Score how alike the two texts of each row are.

    It writes the input's columns, then similarity.

    Examples
    --------
    ownwords similarity lexical pairs.csv -o scored.csv
    ownwords similarity auto pairs.csv -o scored.csv --text first --other second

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
    flags = {"output": unused("scored.csv"), "other": other, **given(reading)}
    if model == "lexical":
        purpose = "score by meaning too, which downloads a transformer"
        return [Step(purpose, "similarity", "auto", again(pairs), **flags)]
    purpose = "see how spelling alone scores them"
    return [Step(purpose, "similarity", "lexical", again(pairs), **flags)]
