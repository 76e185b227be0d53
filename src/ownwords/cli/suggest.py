"""The command `suggest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.terminal import answer, reporting, say, shell_command

if TYPE_CHECKING:
    from ownwords.jobs.labelling.suggest import SuggestResults


def suggest(
    data: Source,
    /,
    *,
    output: Output,
    count: Annotated[int, Parameter(show_default=True)] = 50,
    classes: Path | None = None,
    transformer: str | None = None,
    answers: Sources = (),
    multi_label: Annotated[bool | None, Parameter(negative="--no-multi-label")] = None,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Choose the texts most worth labelling, and write them to a file for a spreadsheet.

    Parameters
    ----------
    data
        The texts: a table, a folder, or one a line. Some may have labels already.
    output
        The file to label in, such as labels.csv or labels.xlsx. If it holds labels, they are kept
        and learned from, and the new rows are added below them.
    count
        How many texts to choose.
    classes
        A file of class names, one a line, each with any description after a colon.
    transformer
        A transformer's hub name or folder, or auto, to help read the texts.
    answers
        Another file from `suggest` or `label`, with labels for rows of DATA. Repeat it for several.
    multi_label
        Whether a text may have several labels, or none. By default, yes if some row has several.
    """
    from ownwords.jobs.labelling import suggest as job

    options = job.SuggestOptions(
        output=output,
        count=count,
        classes=classes,
        transformer=transformer,
        answers=answers,
        reading=labelling.options(reading, multi_label),
        seed=seed,
        threads=threads,
        device=device,
    )
    with reporting(quiet):
        results = job.suggest(data, options)
    if str(output) == "-":
        return
    flags = {
        "--answers": [*answers, str(output)],
        "--text": reading.text,
        "--label": labelling.label,
        "--sheet": [reading.sheet],
        "--classes": [classes],
        "--transformer": [transformer],
    }
    fit = ["ownwords", "fit", data]
    fit += [word for flag, values in flags.items() for v in values if v for word in (flag, str(v))]
    fit += ["--multi-label"] if multi_label else []
    answer(results, json, lambda _: _show(results, shell_command([*fit, "-o", "model"])))


def _show(results: "SuggestResults", fit: str) -> None:
    from ownwords.runtime.wording import percent
    from ownwords.tables.cells import counted, quote_all

    if estimate := results["estimate"]:
        accuracy, low, high = (percent(estimate[key], 0) for key in ("accuracy", "low", "high"))
        say(
            f"With {results['labelled']:,} labels, a quick model is right on about {accuracy} of "
            f"the texts (likely {low} to {high}, by {estimate['rows']:,} random rows)."
        )
        if estimate["levelled_off"]:
            say("More labels have stopped helping: the later half gained less than a point.")
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in results["reasons"].items())
    texts = counted(results["suggested"], "text", "texts")
    if results["kept"]:
        say(f"Added {texts} below the {results['kept']:,} in {results['output']}: {reasons}.")
    else:
        say(f"Wrote {texts} to {results['output']}: {reasons}.")
    say(
        f"Fill in {quote_all(results['label_columns'])} and save. Label the random rows too, "
        "however hard: the scores rest on them.",
        "Then run this command again for more texts, or fit a model:",
        f"  {fit}",
    )
