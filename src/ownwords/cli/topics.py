"""The command `topics`."""

from typing import TYPE_CHECKING

from ownwords.cli.options import (
    INFERRED,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
    command_line,
)
from ownwords.cli.terminal import answer, reporting, say, shell_command, show_table

if TYPE_CHECKING:
    from ownwords.explore.topics.results import TopicResults


def topics(
    texts: Source,
    /,
    *,
    output: Output,
    count: int | None = None,
    transformer: str | None = None,
    prefix: str = "",
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Group a pile of texts into topics, and name them.

    Parameters
    ----------
    texts
        The texts: a table, a folder, or one a line.
    output
        The folder for report.html, topics.csv and classes.txt.
    count
        How many topics to find. By default, the texts decide, up to 40.
    transformer
        A transformer's hub name or folder, or auto, to help read the texts.
    prefix
        Put this before the new columns' names.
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
    fit = ["ownwords", "fit", texts, *(word for name in reading.text for word in ("--text", name))]
    fit += ["--sheet", reading.sheet] if reading.sheet else []
    fit += ["--transformer", transformer] if transformer else []
    fit += ["--classes", paths["classes"], "-o", "model"]
    summary = {key: value for key, value in results.items() if key != "map"}
    answer({**summary, **paths}, json, lambda _: _show(results, paths, shell_command(fit)))


def _show(results: "TopicResults", paths: dict[str, str], fit: str) -> None:
    from ownwords.runtime.wording import percent

    rows = [[f"{t['size']:,}", percent(t["share"]), t["name"]] for t in results["topics"]]
    show_table(["texts", "share", "topic"], rows, "rrl")
    weak = percent(results["weak_fits"] / results["texts"], 0)
    say(
        "",
        f"The report is {paths['report']}.",
        f"{paths['table']} has each row's topic, and marks the {weak} that fit weakly.",
    )
    if len(rows) > 1:
        say(f"Rename, merge or delete topics in {paths['classes']}, then fit a model:", f"  {fit}")
