"""The command `suggest`."""

from pathlib import Path
from typing import TYPE_CHECKING

from ownwords.cli.loop import Pile
from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    MultiLabel,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.steps import Step, given
from ownwords.cli.terminal import answer, reporting, say

if TYPE_CHECKING:
    from ownwords.jobs.labelling.suggest import SuggestResults


def suggest(
    data: Source,
    /,
    *,
    output: Output,
    count: int = 50,
    classes: Path | None = None,
    transformer: str | None = None,
    answers: Sources = (),
    multi_label: MultiLabel = None,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Choose texts to label in a spreadsheet.

    It writes the texts that will teach a model most. Fill in their labels, save the file, and run
    the same command again for more.

    Examples
    --------
    ownwords suggest tickets.csv -o labels.csv --classes topics/classes.txt
    ownwords suggest tickets.csv -o labels.xlsx --text body --count 100

    Parameters
    ----------
    data
        A table, a folder, or plain text with one document a line. Some texts may have labels
        already.
    output
        The file to label in, such as labels.csv or labels.xlsx. If it holds labels, they are kept
        and learned from, and the new rows are added below them.
    count
        How many texts to choose.
    classes
        A file with one class a line: `name`, or `name: a description or keywords`.
    transformer
        A transformer's hub name or folder, or auto to download a small one. It makes the
        suggestions better.
    answers
        Another file of labels to learn from.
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
        return []
    answer(results, json, _show)
    pile = Pile(
        data=data,
        answers=[*(path for path in answers if Path(path) != output), str(output)],
        classes=classes,
        transformer=transformer,
        reading={**given(labelling, reading), "multi_label": multi_label},
    )
    return [
        pile.fit("when the labels are saved, train a model"),
        pile.suggest("choose more texts"),
        pile.audit("check the labels for mistakes"),
    ]


def _show(results: "SuggestResults") -> None:
    from ownwords.runtime.wording import percent
    from ownwords.tables.cells import counted, quote_all

    if estimate := results["estimate"]:
        accuracy, low, high = (percent(estimate[key], 0) for key in ("accuracy", "low", "high"))
        say(
            f"With {results['labelled']:,} labels, a quick model is right on about {accuracy} of "
            f"texts like those labelled so far (likely {low} to {high}, by {estimate['rows']:,} "
            "random rows)."
        )
        if estimate["levelled_off"]:
            say(
                "On such texts, more labels have stopped helping: the later half gained less than "
                "a point. New kinds of text still need labels."
            )
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in results["reasons"].items())
    texts = counted(results["suggested"], "text", "texts")
    if results["kept"]:
        say(f"Added {texts} below the {results['kept']:,} in {results['output']}: {reasons}.")
    else:
        say(f"Wrote {texts} to {results['output']}: {reasons}.")
    say(
        f"Fill in {quote_all(results['label_columns'])} and save. Label the random rows too, "
        "however hard: scores are measured on them."
    )
