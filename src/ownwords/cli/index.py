"""The command `index`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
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
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say

if TYPE_CHECKING:
    from ownwords.jobs.explore.index import IndexSummary


def index(
    texts: Source,
    /,
    *,
    output: Output,
    id: str | None = None,
    add: bool = False,
    encoder: Annotated[str | None, Parameter(group=MORE)] = None,
    transformer: str | None = None,
    keywords_only: Annotated[bool, Parameter(group=MORE)] = False,
    language: Annotated[str | None, Parameter(group=MORE)] = None,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Make texts searchable by keywords and by meaning.

    The vectors for meaning are learned from the texts themselves, unless you give a model.

    Examples
    --------
    ownwords index tickets.csv -o index
    ownwords index tickets.csv -o index --text body --id ticket --transformer auto
    ownwords index more.csv -o index --add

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
        Make the vectors with this model, of any kind that `embed` takes.
    transformer
        Add the vectors of a transformer: a hub name, a folder, or auto.
    keywords_only
        Make no vectors, which is much quicker.
    language
        The language to stem words in, such as german, or none. By default it is detected.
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
    return [
        Step("search them", "search", output, "some words"),
        Step("search them in a browser", "serve", output),
    ]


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
    say(f"Indexed {texts} in {output}, by {stems}{vectors}.")
