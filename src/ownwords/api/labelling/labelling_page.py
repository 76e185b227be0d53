"""Open the labelling page from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ownwords.api.base import unwrapped
from ownwords.api.inputs import examples_of, label_options
from ownwords.jobs.labelling.label import SessionOptions
from ownwords.server.label.app import start_labelling
from ownwords.server.runner import Server
from ownwords.tables.columns import as_texts
from ownwords.tables.options import ReadOptions
from ownwords.tables.reasons import ADDED
from ownwords.tables.sheet import Sheet
from ownwords.tables.table import TextColumns


def label(
    X: Iterable[str],
    y: Any = None,
    *,
    output: str | Path,
    classes: Any = None,
    transformer: Any = None,
    multi_label: bool | None = None,
    model: str | Path | None = None,
    host: str = "127.0.0.1",
    port: int = 8100,
    device: str = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Server:
    """Serve a page on which to label texts; see docs/how-to/label.md.

    It returns at once, and goes on in a thread. Open the result's `url` in a browser.

    Parameters
    ----------
    X, y
        The texts, and any labels that they have, with None for a text that has none.
    output
        The table of labels, such as "labels.csv". If it exists, labelling goes on from there.
    classes
        A list of names, a dict from each name to its description, or a file's path.
    model
        The folder for the final model. By default labels-model, beside labels.csv.
    host
        The address to listen on. Any but this machine's own puts a key in `url`.
    port
        The port to listen on; 0 takes any free one.
    transformer, multi_label, device, random_state, n_jobs
        As in `TextClassifier`.
    """
    options = SessionOptions(
        output=Path(output),
        model=None if model is None else Path(model),
        classes=classes,
        transformer=unwrapped(transformer),
        multi_label=multi_label,
        device=device,
        seed=random_state,
        threads=n_jobs,
    )
    return start_labelling(_sheet(list(as_texts(X)), y, multi_label), options, host, port)


def _sheet(texts: list[str], y: Any, multi_label: bool | None) -> Sheet:
    reading, labels = label_options(multi_label, None, False), {}
    if y is not None:
        examples = examples_of(texts, y, reading=reading)
        labels = dict(zip(examples.rows or (), examples.labels, strict=True))
    header = ["text", "label", *ADDED]
    return Sheet(
        name="X",
        header=header,
        cells=[[text, labels.get(row), None, None, None] for row, text in enumerate(texts)],
        text=TextColumns((0,), ("text",)),
        label_places=[1],
        added={name: header.index(name) for name in ADDED},
        options=ReadOptions(labels=reading),
    )
