"""The next step: each command returns the ones that are likely, and `main` prints them."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from ownwords.cli.terminal import advise, shell_command

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

StrPath = str | Path


class Step:
    """A command that can be pasted, and what it is for."""

    def __init__(self, purpose: str, command: str, *arguments: StrPath, **options: object) -> None:
        """Take a purpose that can follow "Next, ", and the options as keywords, such as `top_k`."""
        self.purpose = purpose
        values = [str(argument) for argument in arguments]
        flags = [word for name, value in options.items() for word in _option_words(name, value)]
        if any(value.startswith("-") for value in values):  # It would be read as an option.
            self.words = ["ownwords", *command.split(), *flags, "--", *values]
        else:
            self.words = ["ownwords", *command.split(), *values, *flags]


def _option_words(name: str, value: object) -> list[str]:
    flag = "-o" if name == "output" else "--" + name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [flag if value else "--no-" + flag.removeprefix("--")]
    if isinstance(value, tuple | list):
        return [word for one in value for word in _option_words(name, one)]
    if str(value).startswith("-"):
        return [f"--{name.replace('_', '-')}={value}"]
    return [flag, str(value)]


def given(*flags: "DataclassInstance") -> dict[str, object]:
    """Return those of these shared options that the user set, for a step that needs them too."""
    return {
        field.name: getattr(group, field.name)
        for group in flags
        for field in fields(group)
        if getattr(group, field.name) != field.default
    }


def again(source: StrPath) -> str:
    """Return the path of an input, or a placeholder if it was a pipe, which cannot be reread."""
    is_pipe = str(source) == "-" or Path(source).is_fifo()
    return "FILE" if is_pipe else str(source)


def each_again(sources: Iterable[StrPath]) -> list[str]:
    """Do the same for several inputs."""
    return [again(source) for source in sources]


def unused(name: str) -> str:
    """Return this name, numbered if it is taken, so that pasting a step overwrites nothing."""
    stem, suffix = Path(name).stem, Path(name).suffix
    names = chain([name], (f"{stem}-{number}{suffix}" for number in count(2)))
    return next(one for one in names if not os.path.lexists(one))


def show_steps(steps: Sequence[Step]) -> None:
    """Print the likeliest step and its alternatives on standard error, below the result."""
    sys.stdout.flush()
    for place, step in enumerate(steps):
        lead = ["", f"Next, {step.purpose}:"] if place == 0 else [f"Or {step.purpose}:"]
        advise(*lead, "  " + shell_command(step.words))
