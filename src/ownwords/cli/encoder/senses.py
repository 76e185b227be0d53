"""The command `encoder senses`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, each_again, given, unused
from ownwords.cli.terminal import answer, reporting, say

if TYPE_CHECKING:
    from ownwords.explore.senses import SensesResult

_EXAMPLES = 3
_AROUND = 45  # Characters on each side of the word.


def _show(result: "SensesResult", page: str | None) -> None:
    from ownwords.explore.senses import split_at_word

    say(f"{len(result['uses']):,} uses of {result['word']!r}, out of {result['found']:,} found.")
    for number, sense in enumerate(result["senses"], 1):
        say("", f"Sense {number}: {sense['uses']:,} uses")
        for use in sense["examples"][:_EXAMPLES]:
            before, word, after = split_at_word(use, _AROUND)
            say(f"  {before}[{word}]{after}")
    within, between = result["cosine_within"], result["cosine_between"]
    if between is not None:
        say("", f"Mean cosine: {within:.2f} within a sense, {between:.2f} between.")
    if page:
        say(f"The map is {page}.")


def senses(
    word: str,
    /,
    *texts: Source,
    output: OptionalOutput = None,
    transformer: str = "google-bert/bert-base-uncased",
    encoder: str | None = None,
    count: int | None = None,
    uses: Annotated[int, Parameter(group=MORE)] = 300,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Group a word's uses into senses.

    It reads each use in context, with a transformer that it downloads or with your own encoder.

    Examples
    --------
    ownwords encoder senses bank texts.txt -o bank.html
    ownwords encoder senses bank texts.txt --encoder elmo --count 2

    Parameters
    ----------
    word
        A word or a phrase, matched in any case.
    texts
        Texts that use it.
    output
        An HTML file for the map and the examples.
    transformer
        A hub name or a folder.
    encoder
        A saved elmo or bert encoder, to use in place of the transformer.
    count
        The number of senses. By default, as many as stand apart, up to 8.
    uses
        The most uses to read; of more, a random sample is taken.
    """
    from ownwords.jobs.encoder import senses as job

    options = job.SensesOptions(
        transformer=transformer,
        encoder=encoder,
        count=count,
        uses=uses,
        output=output,
        seed=seed,
        threads=threads,
        device=device,
    )
    with reporting(quiet):
        result = job.senses(word, reading.files(texts), options)
    page = None if output is None else str(output)
    answer({**result, "page": page}, json, lambda _: _show(result, page))
    model = {"transformer": transformer} if encoder is None else {"encoder": encoder}
    flags = {"output": unused("senses.html"), "count": count, **model, **given(reading)}
    purpose = "see the uses on a map"
    if output is not None:
        purpose = "look for one more sense"
        flags["count"] = len(result["senses"]) + 1
    return [Step(purpose, "encoder senses", word, *each_again(texts), **flags)]
