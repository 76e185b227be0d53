"""The command `duplicates`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import INFERRED, Json, OptionalOutput, Quiet, Reading, Source, Threads
from ownwords.cli.terminal import answer, reporting, say, shell_command, show_table

if TYPE_CHECKING:
    from ownwords.jobs.explore.duplicates import DuplicatesSummary

logger = logging.getLogger(__name__)

_TEXT_SHOWN = 70  # Characters.


def duplicates(
    texts: Source,
    /,
    *,
    against: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    threshold: Annotated[float, Parameter(show_default=True)] = 0.7,
    output: OptionalOutput = None,
    unique: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    escape_formulas: bool = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """List the texts that repeat another, exactly or nearly: row, duplicate_of, similarity, text.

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
    escape_formulas
        Put ' before CSV cells that a spreadsheet would run as formulas.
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
        step = ["topics", str(unique), "-o", "topics"]
        if against is not None:
            step = ["evaluate", "MODEL", str(unique)]
        say(
            f"{output} lists the repeats, and {unique} has the other rows: "
            f"{found.rows - found.duplicates:,}. Next: {shell_command(['ownwords', *step])}"
        )
    elif found.duplicates:
        say(f"{output} lists them. To write the table without them, add --unique FILE.")
