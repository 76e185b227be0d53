"""Labelled data as a job is given it: files from the command line, or examples from Python."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from ownwords.classify.examples import Examples, FittedColumns
from ownwords.classify.predictors import Predictor
from ownwords.runtime.options import listed
from ownwords.tables.cells import fold
from ownwords.tables.datasets import read_labelled, read_maybe_labelled
from ownwords.tables.labels.column import labels_in
from ownwords.tables.options import INFER, LabelOptions, ReadOptions
from ownwords.tables.text_files import check_paths, extra_texts


@dataclass(frozen=True)
class LabelledFiles:
    """A table of texts and labels, and any further files of texts without labels."""

    path: str
    reading: ReadOptions = INFER
    unlabelled: Sequence[str] = ()
    valid: str | None = None  # A table with the same columns, to validate on.
    answers: Sequence[str] = ()  # Files from `suggest` or `label`, with labels for its rows.

    def read(self, needs_labels: bool = True) -> Examples:
        """Read the labelled rows. The further files are read as their texts are needed."""
        check_paths([self.path, *self.answers, *self.unlabelled, *listed(self.valid)])
        if needs_labels or self.answers:
            rows = read_labelled(self.path, self.reading, self.answers)
        else:
            rows = read_maybe_labelled(self.path, self.reading)
        further = extra_texts(self.unlabelled, self.reading, rows.text_names)
        examples = Examples(
            texts=rows.texts,
            labels=rows.labels,
            unlabelled=chain(rows.unlabelled, further),
            groups=rows.groups,
            weights=rows.weights,
            times=rows.times,
            random=rows.random,
            rows=rows.rows,
            columns=remembered_columns(rows.text_names, rows.label_names, self.reading),
        )
        if self.valid is None:
            return examples
        reading = replace(
            self.reading,
            fitted_text=examples.columns.text,
            fitted_label=examples.columns.label,
            labels=labels_like(examples, self.reading.labels),
            time=None,
        )
        return replace(examples, valid=LabelledFiles(self.valid, reading).read())

    def with_multi_label(self, multi: bool | None) -> Self:
        """Return the same files, to be read with this answer to "several labels a text?"."""
        labels = replace(self.reading.labels, multi=multi)
        return replace(self, reading=replace(self.reading, labels=labels))

    def as_fitted(self, model: Predictor) -> Self:
        """Return the same files, to be read as the model's were unless the user says otherwise."""
        reading = replace(
            self.reading,
            fitted_text=model.columns.text,
            fitted_label=model.columns.label,
            labels=labels_as_fitted(model, self.reading.labels),
        )
        return replace(self, reading=reading)


def labels_as_fitted(model: Predictor, given: LabelOptions) -> LabelOptions:
    """Return the options that read true labels in the way that the model's were read."""
    return replace(
        given,
        multi=model.decision.multi,
        missing=given.missing or model.columns.missing,
        classes=tuple(model.classes),
        keeps_strings=False,  # True labels are never handed back.
    )


def labels_like(examples: Examples, given: LabelOptions) -> LabelOptions:
    """Return the options that read further labels in the way that these were read."""
    found = dict.fromkeys(label for cell in examples.labels for label in labels_in(cell))
    multi = any(isinstance(cell, list) for cell in examples.labels)
    return replace(given, multi=multi, classes=tuple(examples.classes or found))


def remembered_columns(
    text: tuple[str, ...], label: tuple[str, ...], reading: ReadOptions
) -> FittedColumns:
    """Return what a model remembers of the columns that it was read from."""
    return FittedColumns(
        text=_to_remember(text, reading.text, "text"),
        label=_to_remember(label, reading.label, "label"),
        missing=reading.labels.missing,
    )


def _to_remember(names: tuple[str, ...], given: tuple[str, ...], default: str) -> tuple[str, ...]:
    """Forget the name that is taken anyway, and a guess among the columns of a headerless table."""
    is_default = list(map(fold, names)) == [default]
    is_guess_by_place = not given and names and re.fullmatch(r"column_\d+", names[0])
    return () if is_default or is_guess_by_place else names
