"""`lm score`: add each line's perplexity to a table."""

import sys
from typing import TYPE_CHECKING

from ownwords.cli.lm.options import (
    DEFAULT_OPENING,
    LmOpeningFlags,
)
from ownwords.cli.options import (
    INFERRED,
    Device,
    EscapeFormulas,
    Json,
    OptionalOutput,
    Prefix,
    Quiet,
    Reading,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say

if TYPE_CHECKING:
    from ownwords.jobs.lm.score import LmScoreSummary


def score(
    model: str,
    texts: Source,
    /,
    *,
    output: OptionalOutput = None,
    junk: bool = False,
    prefix: Prefix = "",
    escape_formulas: EscapeFormulas = False,
    opening: LmOpeningFlags = DEFAULT_OPENING,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Score how surprising each text is, and flag junk.

    It writes the input's columns, then each text's perplexity, bits per byte, log probability and
    number of tokens. A text is read alone, without those before it.

    Examples
    --------
    ownwords lm score lm texts.txt -o scores.csv
    ownwords lm score lm tickets.csv -o scores.csv --text body --junk

    Parameters
    ----------
    model
        A folder saved by `lm train`, an ARPA file, or a causal transformer such as gpt2.
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    junk
        Add the column `junk`: empty for a good text, or else the reason, such as repetition.
    """
    from ownwords.jobs.lm import score as job

    options = job.LmScoreOptions(
        opening=opening.options(reading, device, threads),
        reading=reading.options(),
        output=output,
        junk=junk,
        prefix=prefix,
        escape_formulas=escape_formulas,
        json=json,
    )
    is_printed = output is None or str(output) == "-"
    with reporting(quiet, progress=not (is_printed and sys.stdout.isatty())):
        summary = job.score_table(model, texts, options)
    if not is_printed and (json or not quiet):
        answer(summary, json, _show)
    same = given(opening, reading)
    steps = []
    if not junk:
        flagging = {"output": unused("flagged.csv"), "junk": True, **same}
        steps.append(Step("flag the junk", "lm score", model, again(texts), **flagging))
    if opening.mix is None or opening.weight is not None:
        same.pop("valid", None)  # It served only the junk thresholds.
    purpose = "measure the perplexity of the whole file"
    return [*steps, Step(purpose, "lm evaluate", model, again(texts), **same)]


def _show(summary: "LmScoreSummary") -> None:
    say(
        f"Wrote the perplexity per {summary['unit']} of {summary['rows']:,} texts to "
        f"{summary['output']}."
    )
    if "junk" not in summary:
        return
    counts = summary["junk"]
    total = sum(counts.values())
    if total:
        found = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
        say(f"Flagged {total:,} ({total / summary['rows']:.1%}) as junk: {found}.")
    else:
        say("None of them is junk.")
