"""Options that several commands share, each defined once."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from ownwords.cli.terminal import shell_command
from ownwords.runtime.errors import InputError
from ownwords.tables.formats import format_names
from ownwords.tables.options import LabelOptions, ReadOptions

if TYPE_CHECKING:
    from ownwords.tables.text_files import TextFiles

# The help lists groups by their `sort_key`. Those of a single command have 1.
MORE = Group("More options", sort_key=0)
_LABELS = Group("Reading labels", sort_key=3)
_READING = Group("Reading files", sort_key=4)
_RUNNING = Group("Running", sort_key=5)

Source = Annotated[str, Parameter(allow_leading_hyphen=True)]  # A path, or - for standard input.
Output = Annotated[Path, Parameter(name=["--output", "-o"])]
OptionalOutput = Annotated[
    Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
]
Sources = Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)]
Prefix = Annotated[str, Parameter(help="Put this before the new columns' names.", group=MORE)]
EscapeFormulas = Annotated[
    bool,
    Parameter(help="Put ' before CSV cells that a spreadsheet would run as formulas.", group=MORE),
]
MultiLabel = Annotated[
    bool | None,
    Parameter(
        help="Whether a text may have several labels, or none. By default, yes if some row has "
        "several.",
        negative="--no-multi-label",
        group=_LABELS,
    ),
]
Seed = Annotated[int, Parameter(help="The seed of all random choices.", group=_RUNNING)]
Threads = Annotated[
    int | None, Parameter(help="How many threads to use. Default: one a core.", group=_RUNNING)
]
Device = Annotated[
    str, Parameter(help="Where networks run: auto, cpu, cuda, cuda:N or mps.", group=_RUNNING)
]
Scheduler = Annotated[
    str | None,
    Parameter(help="Run on the Dask cluster at this address, as tcp://HOST:PORT.", group=_RUNNING),
]
Quiet = Annotated[bool, Parameter(help="Show no progress, only warnings.", group=_RUNNING)]
Json = Annotated[bool, Parameter(help="Print the result as one JSON value.", group=_RUNNING)]


@Parameter(name="*", group=_READING)
@dataclass(frozen=True)
class Reading:
    """How to read a file, where that cannot be inferred.

    Parameters
    ----------
    text
        The column that holds the texts, by name, number or JSON path. Several are joined.
    encoding
        The file's encoding, such as cp1252.
    delimiter
        The character between columns.
    quote
        The character around a cell that holds a delimiter. Default: a double quote.
    sheet
        The sheet of a workbook, by name or number.
    split
        The part of a JSON file that holds several, such as train.
    header
        Whether the first row names the columns.
    """

    text: tuple[str, ...] = ()
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    sheet: str | None = None
    split: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    input_format: Annotated[str | None, Parameter(help=f"One of {', '.join(format_names())}.")] = (
        None
    )

    def options(self) -> ReadOptions:
        """Return these flags as the readers take them."""
        return ReadOptions(
            text=self.text,
            encoding=self.encoding,
            delimiter=self.delimiter,
            quote=self.quote,
            sheet=self.sheet,
            split=self.split,
            header=self.header,
            format=self.input_format,
        )

    def files(self, paths: Sequence[str]) -> "TextFiles":
        """Return these files as a job's texts."""
        from ownwords.tables.text_files import TextFiles

        return TextFiles(paths, self.options())

    def optional_files(self, paths: Sequence[str]) -> "TextFiles | None":
        """Return these files as a job's further texts, or None if there are none."""
        return self.files(paths) if paths else None


@Parameter(name="*", group=_LABELS)
@dataclass(frozen=True)
class Labelling:
    """Where a file's labels are, and how to read them.

    Parameters
    ----------
    label
        The column that holds the labels. If each label has a 0/1 column, give them all.
    missing_label
        A label that means "not labelled yet", in place of the usual ones such as NA and -1.
    exact_labels
        Take every spelling as a class of its own, even NA, -1 or 1.0 beside 1.
    """

    label: tuple[str, ...] = ()
    missing_label: Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)] = ()
    exact_labels: bool = False

    def options(self, reading: Reading, multi_label: bool | None = None) -> ReadOptions:
        """Return these flags and the file's as the readers take them."""
        labels = LabelOptions(
            multi=multi_label, missing=self.missing_label, exact=self.exact_labels
        )
        return replace(reading.options(), label=tuple(filter(None, self.label)), labels=labels)


INFERRED = Reading()
USUAL_LABELS = Labelling()


def whole_numbers(flag: str, value: str) -> list[int]:
    """Parse a flag's value such as 100,500."""
    try:
        return [int(part) for part in value.split(",")] if value else []
    except ValueError:
        raise InputError(
            f"{flag} is {value!r}. Give whole numbers with commas between, as in 100,500."
        ) from None


def command_line() -> str:
    """Return the running command as it could be typed again, for a report."""
    return shell_command(["ownwords", *sys.argv[1:]])
