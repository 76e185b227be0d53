"""The command `predict`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.fit_options import class_weight_of
from ownwords.cli.loop import Pile, labels_behind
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
    Scheduler,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, given, unused
from ownwords.cli.terminal import answer, reporting, say
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.jobs.classify.predict import PredictSummary


def predict(
    model: Path,
    texts: Source,
    /,
    *,
    output: OptionalOutput = None,
    precision: float | None = None,
    class_weight: Annotated[tuple[str, ...], Parameter(group=MORE)] = (),
    familiarity: Annotated[bool, Parameter(group=MORE)] = False,
    top_k: int = 1,
    explain: bool = False,
    explain_weights: Annotated[bool, Parameter(group=MORE)] = False,
    prefix: Prefix = "",
    escape_formulas: EscapeFormulas = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Label texts with a classifier.

    It writes the input's columns, then prediction, confidence and note. With a precision, some
    texts get no prediction. Their note is unsure if the confidence is too low, and unfamiliar if
    the text is unlike those that the model learned from.

    Examples
    --------
    ownwords predict model new.csv -o predictions.csv
    ownwords predict model new.csv -o predictions.xlsx --text body --explain
    # Answer only when sure, and give the two best guesses for every text
    ownwords predict model new.csv -o predictions.csv --precision 0.95 --top-k 2

    Parameters
    ----------
    model
        A folder saved by `fit`, or a supervised fastText model (.bin or .ftz).
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    precision
        Answer only when this share of the answers will be right, such as 0.95. By default, as
        given to `fit`. 0 answers every text.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times. They replace
        those given to `fit`.
    familiarity
        Add a column that says how like the training texts each text is, from 0 to 1.
    top_k
        Also give the next best labels, as prediction_2, confidence_2 and so on. With a
        precision, prediction_1 has the best guess even where prediction is empty.
    explain
        Add the words behind each prediction.
    explain_weights
        As --explain, and add the weights of the words for and against.
    """
    from ownwords.jobs.classify.predict import PredictTableOptions, predict_table

    options = PredictTableOptions(
        precision=precision,
        class_weight=class_weight_of(class_weight),
        familiarity=familiarity,
        top_k=top_k,
        explain=explain,
        explain_weights=explain_weights,
        reading=reading.options(),
        output=output,
        prefix=prefix,
        escape_formulas=escape_formulas,
        json=json,
        threads=threads,
        device=device,
        scheduler=scheduler,
    )
    to_screen = output is None or str(output) == "-"
    with reporting(quiet, progress=not (to_screen and sys.stdout.isatty())):
        summary = predict_table(model, texts, options)
    if not to_screen and (json or not quiet):
        answer({**summary, "output": str(output)}, json, lambda _: say(_outcome(summary, output)))
    if summary.get("answered", summary["rows"]) == summary["rows"]:
        return [Step("serve the model over HTTP", "serve", model, precision=precision)]
    pile = Pile(data=texts, answers=labels_behind(model), reading=given(reading))
    return [pile.suggest("teach it what it was unsure of", output=unused("labels.csv"))]


def _outcome(summary: "PredictSummary", output: Path | None) -> str:
    rows = summary["rows"]
    if "answered" not in summary or not rows:
        return f"Wrote {rows:,} predictions to {output}."
    return (
        f"Wrote {rows:,} rows to {output}: {summary['answered']:,} answered "
        f"({percent(summary['answered'] / rows, 0)}), {summary['unsure']:,} unsure and "
        f"{summary['unfamiliar']:,} unfamiliar."
    )
