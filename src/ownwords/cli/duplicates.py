"""The command `duplicates`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    EscapeFormulas,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table

if TYPE_CHECKING:
    from ownwords.jobs.explore.duplicates import DuplicatesSummary

logger = logging.getLogger(__name__)

_TEXT_SHOWN = 70  # Characters.


def duplicates(
    texts: Source,
    /,
    *,
    against: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    threshold: float = 0.7,
    output: OptionalOutput = None,
    unique: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    escape_formulas: EscapeFormulas = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """List the texts that repeat another, exactly or nearly.

    It writes row, duplicate_of, similarity and text.

    Examples
    --------
    ownwords duplicates tickets.csv -o repeats.csv --unique clean.csv
    # Test rows that are in the training data
    ownwords duplicates test.csv --against train.csv --text body

    Parameters
    ----------
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    against
        List only the texts that repeat one of this file, such as test rows that are in the
        training data. duplicate_of is then a row of this file.
    threshold
        The least similarity of a repeat, from 0.3 to 1. At 1, only case and spacing may differ.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    unique
        Also write TEXTS without the listed rows, to a file of those kinds. With -, they are
        printed in place of the list.
    """
    from ownwords.jobs.explore.duplicates import DuplicatesTableOptions, duplicates_table

    options = DuplicatesTableOptions(
        against=against,
        threshold=threshold,
        output=output,
        unique=unique,
        escape_formulas=escape_formulas,
        reading=reading.options(),
        threads=threads,
        json=json,
    )
    prints_a_table = output is None or "-" in (str(output), str(unique))
    with reporting(quiet, progress=not (prints_a_table and sys.stdout.isatty())):
        found = duplicates_table(texts, options)
        if prints_a_table:
            logger.info(_counts(found, against))
    if not prints_a_table and (json or not quiet):
        result = {
            "rows": found.rows,
            "duplicates": found.duplicates,
            "exact": found.exact,
            "output": str(output),
            "unique": None if unique is None else str(unique),
        }
        answer(result, json, lambda _: _show(found, against, output, unique))
    if found.duplicates and unique is None:
        flags = given(reading) | {"against": against and again(against), "threshold": threshold}
        flags |= {"output": output or unused("repeats.csv"), "unique": unused("unique.csv")}
        return [Step("write the table without them", "duplicates", again(texts), **flags)]
    rest = again(texts if unique is None else unique)
    flags = given(reading) if unique is None else {"text": reading.text}
    if against is not None:
        return [Step("score your MODEL on the new texts", "evaluate", "MODEL", rest, **flags)]
    return [Step("see what the texts are about", "topics", rest, output=unused("topics"), **flags)]


def _counts(found: "DuplicatesSummary", against: str | None) -> str:
    repeated = "an earlier one" if against is None else f"one of {against}"
    return (
        f"Texts that repeat {repeated}: {found.duplicates:,} of {found.rows:,} "
        f"({found.exact:,} exactly)."
    )


def _show(
    found: "DuplicatesSummary", against: str | None, output: Path | None, unique: Path | None
) -> None:
    from ownwords.classify.evaluating.mistakes import shortened

    say(_counts(found, against))
    if found.least_alike:
        say("", "These are the least alike. If they are not repeats to you, raise --threshold.")
        rows = [
            [f"{similarity:.2f}", shortened(text, _TEXT_SHOWN), shortened(original, _TEXT_SHOWN)]
            for similarity, text, original in found.least_alike
        ]
        show_table(["similarity", "text", "duplicate of"], rows, "rll")
        say("")
    if unique is not None:
        others = found.rows - found.duplicates
        say(f"{output} lists the repeats, and {unique} has the other rows: {others:,}.")
    elif found.duplicates:
        say(f"{output} lists them.")
