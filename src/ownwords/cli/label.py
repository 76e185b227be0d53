"""The command `label`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.loop import Pile
from ownwords.cli.options import (
    INFERRED,
    MORE,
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
    Threads,
    command_line,
)
from ownwords.cli.serve import run_until_stopped
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import reporting, say

if TYPE_CHECKING:
    from ownwords.jobs.labelling.label import SessionOptions
    from ownwords.tables.options import ReadOptions

HOST, PORT = "127.0.0.1", 8100


def label(
    data: Source,
    /,
    *,
    output: Output,
    classes: str | None = None,
    transformer: str | None = None,
    multi_label: MultiLabel = None,
    model: Annotated[Path | None, Parameter(group=MORE)] = None,
    host: Annotated[str, Parameter(group=MORE)] = HOST,
    port: Annotated[int, Parameter(group=MORE)] = PORT,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Label texts in your browser, with suggestions.

    The page learns from each answer, and shows the texts that will teach it most. Answers are saved
    as you give them. Stop with Ctrl-C; the same command goes on from there.

    Examples
    --------
    ownwords label tickets.csv -o labels.csv
    ownwords label tickets.csv -o labels.csv --text body --classes classes.txt

    Parameters
    ----------
    data
        A table, a folder, or plain text with one document a line. Any labels in it are used. It is
        never changed.
    output
        The table of labels, such as labels.csv. If it exists, labelling goes on from there.
    classes
        A file with one class a line: `name`, or `name: a description or keywords`.
    transformer
        A transformer's hub name or folder, or auto to download a small one. It makes the
        suggestions better.
    model
        The folder for a model that you train from the page. By default labels-model, beside
        labels.csv.
    host
        The address to listen on. If other machines can reach it, the page's address gets a secret
        key.
    port
        The port to listen on; 0 takes any free one.
    """
    from ownwords.jobs.labelling.label import SessionOptions

    options = SessionOptions(
        output=output,
        model=model,
        classes=classes,
        transformer=transformer,
        multi_label=multi_label,
        seed=seed,
        threads=threads,
        device=device,
        command=command_line(),
    )
    read_options = labelling.options(reading, multi_label)
    show_page(data, read_options, options, host=host, port=port, quiet=quiet, json=json)
    flags = {**given(labelling, reading), "multi_label": multi_label}
    pile = Pile(
        data=data, answers=[str(output)], classes=classes, transformer=transformer, reading=flags
    )
    return steps_after_labelling(pile, options.model_folder, given(reading))


def steps_after_labelling(pile: Pile, model: Path, reading: dict[str, object]) -> list[Step]:
    """Return what comes after the page, on which the user may have fitted `model`."""
    from ownwords.storage.folder import MANIFEST

    if not Path(pile.answers[0]).exists():
        return [pile.label("label some texts")]
    steps = [pile.fit("train a model"), pile.audit("check the labels for mistakes")]
    if (model / MANIFEST).exists():
        flags = {"output": unused("predictions.csv"), **reading}
        steps[0] = Step("label the other texts", "predict", model, again(pile.data), **flags)
    return steps


def show_page(
    data: str,
    reading: "ReadOptions",
    options: "SessionOptions",
    *,
    host: str = HOST,
    port: int = PORT,
    quiet: bool,
    json: bool,
) -> None:
    """Run the labelling page until it is stopped."""
    from ownwords.jobs.classify.examples import LabelledFiles
    from ownwords.runtime.threads import one_blas_thread
    from ownwords.server.label.app import start_labelling

    with reporting(quiet, progress=False), one_blas_thread():
        server = start_labelling(LabelledFiles(data, reading), options, host, port)
        if not (quiet or json) and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        line = f"Label at {server.url} and stop with Ctrl-C. Answers are saved as you give them."
        run_until_stopped(server, line, json=json, quiet=quiet)
    if not (quiet or json) and Path(options.output).exists():
        say(f"The answers are in {options.output}. The same command goes on from here.")


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))
