"""Everything the commands show. Users' text is printed as text, never as markup or escapes."""

import json
import logging
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING, TextIO, TypeVar

from rich.console import Console
from rich.text import Text

from ownwords.runtime.printing import printing
from ownwords.runtime.progress import Listener, Task, listening

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

Result = TypeVar("Result")

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_EVERY = 10.0  # Seconds between progress lines where there is no terminal to draw on.
_FIRST_LOG_AFTER = 2.0  # Seconds.


def plain(value: object) -> Text:
    r"""Return a value as text in which control characters are spelled out, as in `\x1b`."""
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(value)))


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with status 1.


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.soft_wrap = True
        console.width = 1000
    return console


def say(*lines: str) -> None:
    """Print each line on standard output."""
    with printing():
        for line in lines:
            _console().print(plain(line))


def heading(title: str) -> None:
    """Print a heading of the help on standard output."""
    with printing():
        _console().print(Text(f"{title}:", "bold"))


def advise(*lines: str) -> None:
    """Print each line on standard error, unbroken so that it can be pasted."""
    for line in lines:
        _console(stderr=True).print(plain(line), soft_wrap=True)


def complain(message: str) -> None:
    """Print an error on standard error, after the program's name."""
    _console(stderr=True).print(Text("ownwords: ", "bold red") + plain(message), soft_wrap=True)


def restore_cursor() -> None:
    """Show the cursor, in case an interrupted progress bar left it hidden."""
    _console(stderr=True).show_cursor()


def drop_output(stream: TextIO) -> None:
    """Keep Python from trying again, as it exits, to print what could not be printed."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def shell_command(words: Sequence[str]) -> str:
    """Join a command's words, quoted as this system's shell expects."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    """Print a table; `align` has an l or an r for each column."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title, side in zip(header, align, strict=True):
        table.add_column(plain(title), justify="left" if side == "l" else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    with printing():
        _console().print(table)


def answer(result: Result, as_json: bool, show: Callable[[Result], None]) -> None:
    """Print a command's result for a program, or for a person."""
    if as_json:
        with printing():
            sys.stdout.write(json.dumps(result, indent=2, allow_nan=False) + "\n")
    else:
        show(result)


class _Messages(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        message = plain(record.getMessage())
        if record.levelno >= logging.WARNING:
            message = Text.assemble(Text("warning: ", "yellow"), message)
        self._console.print(message, soft_wrap=True)


class _Pace:
    """Times one task from its first step, since that step often waits for a kernel to compile."""

    def __init__(self) -> None:
        self._first_time = self._first_done = 0.0

    def status(self, task: Task, now: float) -> str:
        """Say how far the task has come, and its speed and time left once those can be judged."""
        if not self._first_done:
            self._first_time, self._first_done = now, task.done
        seconds, done = now - self._first_time, task.done - self._first_done
        parts = []
        if task.total:
            parts.append(f"{task.done / task.total:.0%}")
        elif task.unit:
            parts.append(f"{task.done:,.0f} {task.unit}")
        if task.unit and done and seconds > 0.2:
            parts.append(f"{done / seconds:,.0f} {task.unit}/s")
        if task.total and done and seconds > 1:
            seconds_left = round(seconds * max(task.total - task.done, 0) / done)
            parts.append(f"{seconds_left // 60}:{seconds_left % 60:02} left")
        if task.detail:
            parts.append(task.detail)
        return ", ".join(parts)


class _ProgressBars:
    """Draws a bar on the terminal for each running task."""

    def __init__(self, display: "Progress") -> None:
        self._display = display
        self._bars: dict[Task, tuple[TaskID, _Pace]] = {}

    def __call__(self, task: Task) -> None:
        if task not in self._bars:
            bar = self._display.add_task(task.description, total=task.total, status="")
            self._bars[task] = bar, _Pace()
        bar, pace = self._bars[task]
        if task.finished:
            del self._bars[task]
            self._display.remove_task(bar)
        else:
            self._display.update(bar, completed=task.done, status=pace.status(task, monotonic()))


class _ProgressLines:
    """Writes an occasional line, for a log file."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._paces: dict[Task, _Pace] = {}
        self._next_line = monotonic() + _FIRST_LOG_AFTER

    def __call__(self, task: Task) -> None:
        now = monotonic()
        status = self._paces.setdefault(task, _Pace()).status(task, now)
        if task.finished:
            del self._paces[task]
        elif now > self._next_line:
            self._next_line = now + _LOG_EVERY
            self._console.print(plain(f"{task.description}: {status}".removesuffix(": ")))


@contextmanager
def _progress_listener(console: Console, wanted: bool) -> Iterator[Listener | None]:
    if not wanted:
        yield None
    elif not console.is_terminal:
        yield _ProgressLines(console)
    else:
        from rich.progress import BarColumn, Progress, TextColumn

        with Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(24),
            TextColumn("{task.fields[status]}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
        ) as display:
            yield _ProgressBars(display)


@contextmanager
def reporting(quiet: bool, progress: bool = True) -> Iterator[None]:
    """Show the library's messages and progress on standard error; if quiet, only its warnings."""
    console = _console(stderr=True)
    handler = _Messages(console)
    logger = logging.getLogger("ownwords")
    previous_level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with _progress_listener(console, progress and not quiet) as listener, listening(listener):
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)
