"""The command `predict`."""

import sys
from pathlib import Path

from ownwords.cli.fit_options import class_weight_of
from ownwords.cli.options import (
    INFERRED,
    Device,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Scheduler,
    Source,
    Threads,
)
from ownwords.cli.terminal import answer, reporting, say


def predict(
    model: Path,
    texts: Source,
    /,
    *,
    output: OptionalOutput = None,
    precision: float | None = None,
    class_weight: tuple[str, ...] = (),
    familiarity: bool = False,
    top_k: int = 1,
    explain: bool = False,
    explain_weights: bool = False,
    prefix: str = "",
    escape_formulas: bool = False,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Label texts: write the input's columns, then prediction, confidence and note.

    Parameters
    ----------
    model
        A folder saved by `fit`, or a supervised fastText model (.bin or .ftz).
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file. The default is CSV on standard output.
    precision
        Answer only when this share of the answers will be right, such as 0.95; the note of any
        other text says unsure or unfamiliar. By default, as given to `fit`. 0 answers every text.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times. They replace
        those given to `fit`.
    familiarity
        Add how like the training texts each text is, from 0 to 1.
    top_k
        Also give the next best labels, as prediction_2, confidence_2 and so on. With a
        precision, prediction_1 has the best guess even where prediction is empty.
    explain
        Add the words behind each prediction.
    explain_weights
        Add those words, and the weights of the words for and against it.
    prefix
        Put this before the new columns' names.
    escape_formulas
        Put ' before CSV cells that a spreadsheet would run as formulas.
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
        rows = predict_table(model, texts, options)
    if not to_screen and (json or not quiet):
        result = {"rows": rows, "output": str(output)}
        answer(result, json, lambda _: say(f"Wrote {rows:,} predictions to {output}."))
