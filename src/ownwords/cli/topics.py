"""The command `topics`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ownwords.cli.loop import Pile
from ownwords.cli.options import (
    INFERRED,
    Device,
    Json,
    Output,
    Prefix,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
    command_line,
)
from ownwords.cli.steps import Step, given
from ownwords.cli.terminal import answer, reporting, say, show_table

if TYPE_CHECKING:
    from ownwords.explore.topics.results import TopicResults


def topics(
    texts: Source,
    /,
    *,
    output: Output,
    count: int | None = None,
    transformer: str | None = None,
    prefix: Prefix = "",
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Find out what a pile of texts is about.

    It groups the texts into topics and names them. The names are a first list of classes for
    `label` and `fit`.

    Examples
    --------
    ownwords topics tickets.csv -o topics
    ownwords topics tickets.csv -o topics --text body --count 12

    Parameters
    ----------
    texts
        A table, a folder, or plain text with one document a line.
    output
        The folder for report.html, topics.csv and classes.txt.
    count
        How many topics to find. By default, the texts decide, up to 40.
    transformer
        A transformer's hub name or folder, or auto to download a small one. It helps to group the
        texts by meaning.
    """
    from ownwords.jobs.explore import topics as job

    options = job.TopicTableOptions(
        output=output,
        count=count,
        transformer=transformer,
        prefix=prefix,
        reading=reading.options(),
        seed=seed,
        threads=threads,
        device=device,
        command=command_line(),
    )
    with reporting(quiet):
        results = job.table_topics(texts, options)
    paths = {
        "report": str(output / "report.html"),
        "table": str(output / "topics.csv"),
        "classes": str(output / "classes.txt"),
    }
    summary = {key: value for key, value in results.items() if key != "map"}
    answer({**summary, **paths}, json, lambda _: _show(results, paths))
    pile = Pile(
        data=texts, classes=paths["classes"], transformer=transformer, reading=given(reading)
    )
    if len(results["topics"]) < 2:
        return [replace(pile, classes=None).label("label some texts, naming classes as you go")]
    return [
        pile.label(f"rename, merge or delete topics in {paths['classes']}, and label some texts"),
        pile.fit("train a first model from those names alone"),
    ]


def _show(results: "TopicResults", paths: dict[str, str]) -> None:
    from ownwords.runtime.wording import percent

    rows = [[f"{t['size']:,}", percent(t["share"]), t["name"]] for t in results["topics"]]
    show_table(["texts", "share", "topic"], rows, "rrl")
    weak = percent(results["weak_fits"] / results["texts"], 0)
    say(
        "",
        f"The report is {paths['report']}.",
        f"{paths['table']} has each row's topic, and marks the {weak} that fit weakly.",
    )
