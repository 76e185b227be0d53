"""`lm evaluate`: measure a language model's perplexity."""

from typing import TYPE_CHECKING

from ownwords.cli.lm.options import DEFAULT_OPENING, LmOpeningFlags
from ownwords.cli.lm.wording import describe_perplexity, figure
from ownwords.cli.options import INFERRED, Device, Json, Quiet, Reading, Source, Threads
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table

if TYPE_CHECKING:
    from ownwords.lm.perplexity import Perplexity


def evaluate(
    model: str,
    /,
    *texts: Source,
    apart: bool = False,
    opening: LmOpeningFlags = DEFAULT_OPENING,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Measure a model's perplexity on texts that it has not seen.

    Examples
    --------
    ownwords lm evaluate lm test.txt
    # Mix two models
    ownwords lm evaluate lstm test.txt --mix ngram

    Parameters
    ----------
    model
        A folder saved by `lm train`, an ARPA file, or a causal transformer such as gpt2.
    texts
        Tables, folders, or plain text with one document a line; - for standard input.
    apart
        Read each line alone, without those before it as context.
    """
    from ownwords.jobs.lm import evaluate as job

    options = job.LmEvaluateOptions(opening=opening.options(reading, device, threads), apart=apart)
    with reporting(quiet):
        result = job.evaluate(model, reading.files(texts), options)
    answer(result, json, _show)
    scoring = {"output": unused("scores.csv"), **given(opening, reading)}
    return [Step("find the surprising lines", "lm score", model, again(texts[0]), **scoring)]


def _show(result: "Perplexity") -> None:
    say(f"Perplexity: {describe_perplexity(result, result['unit'])}")
    if result["unknown_rate"]:
        say(f"Without the unknown tokens: {figure(result['known_perplexity'])}.")
    if result["words"] != result["tokens"]:
        say(f"Per word: {figure(result['word_perplexity'])}, over {result['words']:,} words.")
    if result["bits_per_byte"] is not None:
        say(f"Bits per byte: {result['bits_per_byte']:.3f}, over {result['bytes']:,} bytes.")
    rows = [
        [band["band"], f"{band['words']:,}", figure(band["perplexity"])]
        for band in result["by_frequency"]
    ]
    noun = "characters" if result["unit"] == "character" else "words"
    say("")
    show_table([f"times seen in {result['counted_in']}", noun, "perplexity"], rows, "lrr")
    for note in result["notes"]:
        say("", note)
