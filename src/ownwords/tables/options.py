"""What a user can say about a file when inference is not enough."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """How to read labels; docs/reference/labels.md gives the rules."""

    multi: bool | None = None  # Whether a row may have several labels or none. None infers it.
    missing: tuple[str, ...] = ()  # The marks for "not labelled yet", in place of the usual ones.
    exact: bool = False  # Whether every spelling is a class of its own.
    named: tuple[str, ...] = ()  # Classes that the user named. The data may have others too.
    # These are not the user's word.
    classes: tuple[str | float, ...] = ()  # Those of a model that is scored, or of earlier files.
    # A program gets its strings back as it gave them, so a doubt about one is only pointed out.
    keeps_strings: bool = False


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. None or () means "infer it"; docs/reference/files.md gives the rules."""

    text: tuple[str, ...] = ()  # Columns, each by name, by number from 1, or by a path.
    label: tuple[str, ...] = ()
    other: str | None = None  # The column of a pair's second text.
    group: str | None = None
    weight: str | None = None
    time: str | None = None
    id: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    sheet: str | None = None
    split: str | None = None
    header: bool | None = None
    format: str | None = None
    labels: LabelOptions = LabelOptions()
    # These are not the user's word.
    expects_labels: bool = False  # `open_table` passes it to the readers.
    fitted_text: tuple[str, ...] = ()  # The columns that a model was fitted on.
    fitted_label: tuple[str, ...] = ()

    def naming(self, classes: Iterable[object]) -> Self:
        """Return the same options, with the names that the user gave for the classes."""
        return replace(self, labels=replace(self.labels, named=tuple(map(str, classes))))

    def text_names(self) -> list[str]:
        """Return the names, given or remembered, under which to look for the text."""
        return [name for name in self.text or self.fitted_text if not name.isdecimal()]

    def column_names(self) -> list[str]:
        """Return every name, given or remembered, under which to look for a column."""
        others = [
            *(self.label or self.fitted_label),
            self.other,
            self.group,
            self.weight,
            self.time,
            self.id,
        ]
        return [*self.text_names(), *(name for name in others if name and not name.isdecimal())]


INFER = ReadOptions()
