"""`lm complete`: suggest the next word, or sample the rest of a line."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.lm.options import DEFAULT_OPENING, LmOpeningFlags
from ownwords.cli.options import INFERRED, MORE, Device, Json, Quiet, Seed, Threads
from ownwords.cli.steps import Step, given
from ownwords.cli.terminal import answer, reporting, say, show_table

if TYPE_CHECKING:
    from ownwords.jobs.lm.complete import Completion

_SHOWN_CHARACTERS = 48


def complete(
    model: str,
    prompt: str = "",
    /,
    *,
    partial: bool = False,
    top_k: int | None = None,
    samples: int | None = None,
    length: Annotated[int | None, Parameter(group=MORE)] = None,
    temperature: Annotated[float | None, Parameter(group=MORE)] = None,
    top_p: Annotated[float | None, Parameter(group=MORE)] = None,
    opening: LmOpeningFlags = DEFAULT_OPENING,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Suggest the next word, finish a word, or write the rest of a line.

    Any of --samples, --length, --temperature and --top-p makes it write the rest of the line.

    Examples
    --------
    ownwords lm complete lm "the invoice was"
    ownwords lm complete lm "The invoice was sen" --partial
    ownwords lm complete lm "the invoice was" --samples 3

    Parameters
    ----------
    model
        A folder saved by `lm train`, an ARPA file, or a causal transformer such as gpt2.
    prompt
        The start of a line.
    partial
        The prompt may end inside a word: finish that word, as autocomplete does.
    top_k
        How many words to suggest. Default: 10.
    samples
        How many lines to write. Default: 1.
    length
        The most tokens in a line. Default: 50.
    temperature
        Lower gives safer lines, and 0 always takes the likeliest token. Default: 1.
    top_p
        Choose only among the likeliest tokens that have this much probability together. Default: 1.
    """
    from ownwords.jobs.lm import complete as job

    options = job.LmCompleteOptions(
        opening=opening.options(INFERRED, device, threads),
        partial=partial,
        top_k=top_k,
        samples=samples,
        length=length,
        temperature=temperature,
        top_p=top_p,
        seed=seed,
    )
    with reporting(quiet):
        result = job.complete(model, prompt, options)
    answer(result, json, _show)
    if not result.get("samples") and not result.get("suggestions"):
        return []  # The other way to complete it would find nothing either.
    arguments = [model, prompt] if prompt else [model]
    same = {"partial": partial or None, **given(opening)}
    if "samples" in result:
        return [Step("list the likeliest words", "lm complete", *arguments, **same)]
    steps = [Step("write the rest of the line", "lm complete", *arguments, samples=3, **same)]
    if not partial and prompt[-1:].isalnum():
        finishing = {**same, "partial": True}
        steps.append(Step("finish the prompt's last word", "lm complete", *arguments, **finishing))
    return steps


def _show(result: "Completion") -> None:
    if not result.get("samples") and not result.get("suggestions"):
        say("The model knows no word that begins like that.")
    elif "samples" in result:
        say(*(result["prompt"].rstrip(" ") + text for text in result["samples"]))
    else:
        rows = [
            [row["word"], f"{row['probability']:.2%}", _end_of(row["text"])]
            for row in result["suggestions"]
        ]
        show_table(["word", "probability", "text"], rows, "lrl")


def _end_of(text: str) -> str:
    line = text.rpartition("\n")[2]
    return line if len(line) <= _SHOWN_CHARACTERS else "…" + line[1 - _SHOWN_CHARACTERS :]
