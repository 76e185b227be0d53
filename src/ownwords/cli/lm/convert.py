"""`lm convert`: save a language model in another form."""

from ownwords.cli.lm.options import DEFAULT_OPENING, LmOpeningFlags
from ownwords.cli.options import INFERRED, Device, Json, Output, Quiet, Reading, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say


def convert(
    model: str,
    /,
    *,
    output: Output,
    opening: LmOpeningFlags = DEFAULT_OPENING,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Convert between ARPA files and model folders.

    With --mix, it saves the mixture of two models as one folder. With --valid, a folder also gets
    junk thresholds, and the case and spacing of words if the model lacks them.

    Examples
    --------
    ownwords lm convert lm -o model.arpa
    ownwords lm convert model.arpa -o lm

    Parameters
    ----------
    model
        A folder saved by `lm train`, or an ARPA file.
    output
        A .arpa or .arpa.gz file, or a folder, which opens much faster.
    """
    from ownwords.jobs.lm import convert as job

    options = job.LmConvertOptions(opening=opening.options(reading, device, threads), output=output)
    with reporting(quiet):
        summary = job.convert(model, options)
    answer(summary, json, lambda _: say(f"Wrote {output}."))
    return [Step("see which words it expects", "lm complete", output)]
