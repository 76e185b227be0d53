"""Everything the commands show. Users' text is printed as text, never as markup or escapes."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from rich.console import Console
from rich.text import Text

from ownwords.runtime.progress import Task, listening

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_EVERY = 10.0  # Seconds between progress lines where there is no terminal to draw on.


def plain(value: Any) -> Text:
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(value)))


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with status 1.


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.soft_wrap, console.width = True, 1000
    return console


def say(*lines: str) -> None:
    for line in lines:
        _console().print(plain(line))


def complain(message: str) -> None:
    _console(stderr=True).print(Text("ownwords: ", "bold red") + plain(message), soft_wrap=True)


def restore_cursor() -> None:
    _console(stderr=True).show_cursor()


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]], align: str) -> None:
    """Print a table; `align` has an l or an r for each column."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title, side in zip(header, align, strict=True):
        table.add_column(plain(title), justify="left" if side == "l" else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    _console().print(table)


def answer(result: Any, as_json: bool, show: Callable[[Any], None]) -> None:
    """Print a command's result for a program, or for a person."""
    if as_json:
        sys.stdout.write(json.dumps(result, indent=2, allow_nan=False) + "\n")
    else:
        show(result)


class _Messages(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        label = Text("warning: " * (record.levelno >= logging.WARNING), "yellow")
        self._console.print(Text.assemble(label, plain(record.getMessage())), soft_wrap=True)


def _status(task: Task, seconds: float) -> str:
    parts = [f"{task.done / task.total:.0%}"] if task.total else []
    if task.unit and not task.total:
        parts.append(f"{task.done:,.0f} {task.unit}")
    if task.unit and task.done and seconds > 0.2:
        parts.append(f"{task.done / seconds:,.0f} {task.unit}/s")
    if task.total and task.done and seconds > 1:
        left = round(seconds * max(task.total / task.done - 1, 0))
        parts.append(f"{left // 60}:{left % 60:02} left")
    return ", ".join([*parts, *filter(None, [task.detail])])


class _Progress:
    """Draws bars on a terminal, and writes an occasional line elsewhere."""

    def __init__(self, console: Console, bars: Any) -> None:
        self._console, self._bars = console, bars
        self._started: dict[Task, tuple[float, Any]] = {}
        self._logged = monotonic() - _LOG_EVERY + 2

    def __call__(self, task: Task) -> None:
        now, bars = monotonic(), self._bars
        if task not in self._started:
            bar = bars and bars.add_task(task.description, total=task.total, status="")
            self._started[task] = now, bar
        started, bar = self._started.pop(task) if task.finished else self._started[task]
        if bars and task.finished:
            bars.remove_task(bar)
        elif bars:
            bars.update(bar, completed=task.done, status=_status(task, now - started))
        elif now - self._logged > _LOG_EVERY and not task.finished:
            self._logged = now
            self._console.print(plain(f"{task.description}: {_status(task, now - started)}"))


@contextmanager
def _bars(console: Console, wanted: bool) -> Iterator[Any]:
    if not (wanted and console.is_terminal):
        yield None
        return
    from rich.progress import BarColumn, Progress, TextColumn

    name, status = (
        TextColumn(t, markup=False) for t in ("{task.description}", "{task.fields[status]}")
    )
    options: dict[str, Any] = {"transient": True, "redirect_stdout": False}
    with Progress(name, BarColumn(24), status, console=console, **options) as bars:
        yield bars


@contextmanager
def reporting(quiet: bool, progress: bool = True) -> Iterator[None]:
    """Show the library's messages and progress on standard error; if quiet, only its warnings."""
    console, logger = _console(stderr=True), logging.getLogger("ownwords")
    handler, level, progress = _Messages(console), logger.level, progress and not quiet
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with (
            _bars(console, progress) as bars,
            listening(_Progress(console, bars) if progress else None),
        ):
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
