"""The command `label`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
    command_line,
)
from ownwords.cli.serve import run_until_stopped
from ownwords.cli.terminal import reporting, say, shell_command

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
    multi_label: Annotated[bool | None, Parameter(negative="--no-multi-label")] = None,
    model: Path | None = None,
    host: str = HOST,
    port: int = PORT,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Label texts on a local page that suggests classes and learns as you go, until Ctrl-C.

    Parameters
    ----------
    data
        The texts, with any labels that they have. It is never changed.
    output
        The table of labels, such as labels.csv. If it exists, labelling goes on from there.
    classes
        A file with one class a line: `name`, or `name: a description or keywords`.
    transformer
        A transformer's hub name or folder, or auto, for better suggestions.
    multi_label
        Whether a text may have several labels, or none. By default, yes if some row has several.
    model
        The folder for the final model. By default labels-model, beside labels.csv.
    host
        The address to listen on. Any but this machine's own puts a key in the page's address.
    port
        The port to listen on, by default 8100; 0 takes any free one.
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
    """Run the labelling page until it is stopped, and then name the next step."""
    from ownwords.jobs.classify.examples import LabelledFiles
    from ownwords.runtime.threads import one_blas_thread
    from ownwords.server.label.app import start_labelling
    from ownwords.storage.folder import MANIFEST

    with reporting(quiet, progress=False), one_blas_thread():
        server = start_labelling(LabelledFiles(data, reading), options, host, port)
        if not (quiet or json) and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        line = f"Label at {server.url} and stop with Ctrl-C. Answers are saved as you give them."
        run_until_stopped(server, line, json=json, quiet=quiet)
    if not (quiet or json):
        say(f"The answers are in {options.output}. The same command goes on from here.")
        model = options.model_folder
        if (model / MANIFEST).exists():
            command = ["predict", str(model), data, "-o", "predictions.csv"]
        else:
            command = ["fit", data, "--answers", str(options.output), "-o", str(model)]
            if options.classes is not None:
                command += ["--classes", str(options.classes)]
        say("Next:", "  " + shell_command(["ownwords", *command]))


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))
