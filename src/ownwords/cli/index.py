"""The command `index`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ownwords.cli.options import (
    INFERRED,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Scheduler,
    Seed,
    Source,
    Threads,
)
from ownwords.cli.terminal import answer, reporting, say, shell_command

if TYPE_CHECKING:
    from ownwords.jobs.explore.index import IndexSummary


def index(
    texts: Source,
    /,
    *,
    output: Output,
    id: str | None = None,
    add: bool = False,
    encoder: str | None = None,
    transformer: str | None = None,
    keywords_only: bool = False,
    language: str | None = None,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Make texts searchable, by their keywords and by vectors learned from them.

    Parameters
    ----------
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        The index's folder. It holds the texts and their other columns too.
    id
        The column that names each text. By default, one called id, or else row numbers from 1.
    add
        Add the texts to the index that is there, without learning anew.
    encoder
        Make the vectors with this, which is anything that `embed` takes.
    transformer
        Add the vectors of a transformer: a hub name, a folder, or auto.
    keywords_only
        Make no vectors, which is much quicker.
    language
        The language to stem words in, such as german, or none. By default, told from the texts.
    """
    from ownwords.jobs.explore.index import IndexTableOptions, index_table

    options = IndexTableOptions(
        output=output,
        add=add,
        encoder=encoder,
        transformer=transformer,
        keywords_only=keywords_only,
        language=language,
        reading=replace(reading.options(), id=id),
        seed=seed,
        threads=threads,
        device=device,
        scheduler=scheduler,
    )
    with reporting(quiet):
        summary = index_table(texts, options)
    if json or not quiet:
        answer(summary, json, lambda _: _show(summary, add))


def _show(summary: "IndexSummary", added: bool) -> None:
    from ownwords.tables.cells import counted

    output, texts = summary["output"], counted(summary["added"], "text", "texts")
    if added:
        say(f"Added {texts} to {output}, which has {summary['texts']:,}.")
        return
    if summary["passages"] > summary["texts"]:
        texts += f" in {summary['passages']:,} passages"
    language, encoder = summary["language"], summary["encoder"]
    stems = "unstemmed words" if language == "none" else f"{language.capitalize()} stems"
    vectors = "" if encoder is None else f" and by {encoder} vectors"
    say(
        f"Indexed {texts} in {output}, by {stems}{vectors}. Search them here, or in a browser:",
        f"  {shell_command(['ownwords', 'search', output, 'some words'])}",
        f"  {shell_command(['ownwords', 'serve', output])}",
    )
