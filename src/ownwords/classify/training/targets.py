"""Labels as a matrix, and the checks that they can be learned from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from ownwords.classify.deciding.costs import MistakeCosts
from ownwords.classify.evaluating.metrics import Tally
from ownwords.classify.labels import Label, indicator, parts_of
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.limits import MAX_CLASSES

_NAME = re.compile(r"[^\d\s]+( [^\d\s]+){0,3}")  # Up to four words, and no digit.
_MAX_WEIGHT = 10.0
_FEWEST_RANDOM_ROWS = 30  # Among fewer, two of one class by chance would pass for its share.
_GUESSES_WEIGHT = 3  # All guessed rows together count this many times as much as the labelled.
_LEAST_WEIGHT = 1e-12  # Of a row, against the heaviest. Less could be lost in float32.


def evening_weights(counts: Floats | Ints) -> Floats:
    """Return a weight for each class that brings it towards the size of the others."""
    typical = counts.sum() / np.count_nonzero(counts)
    return (typical / counts.clip(1)).clip(max=_MAX_WEIGHT).astype(np.float32)


def is_multi_label(labels: Sequence[Label | list[Label]], asked: bool | None) -> bool:
    """Unless the user says, the task is multi-label if any row's labels are a list."""
    return any(isinstance(label, list) for label in labels) if asked is None else bool(asked)


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Return the distinct labels, sorted as a model's classes are."""
    return sorted(dict.fromkeys(labels), key=_numbers_before_text)


def guess_weights(guesses: Floats, labelled: int) -> Floats:
    """Weigh guessed rows so that their classes are evened out, as the labelled rows' are."""
    weights = guesses @ evening_weights(guesses.sum(0))
    return weights * (_GUESSES_WEIGHT * labelled / weights.sum())


@dataclass(frozen=True, eq=False)
class Targets:
    """The labels of some rows. Any subset of the rows keeps all the classes."""

    classes: list[Label]  # Exactly as the user gave them.
    matrix: csr_array  # (rows, classes), 1 where the row has the class.
    multi: bool  # Whether a row may have any number of labels.
    groups: Ints  # Rows with one number stay on one side of every split.
    given_weights: Floats  # The user's, or ones. Only their ratios matter.
    costs: MistakeCosts | None = None  # For `tally`, if predictions are ranked by their cost.
    random: Array | None = None  # Marks the rows drawn at random, if others were chosen.
    # If the user named the classes: (texts, classes), what the names say of the unlabelled sample.
    start: Floats | None = None
    name_rows: int = 0  # So many rows at the end are not texts, but the names of their classes.

    @classmethod
    def of(
        cls,
        labels: Sequence[Label | list[Label]],
        multi: bool | None = None,
        classes: Sequence[Label] | None = None,
        weights: Sequence[float] | None = None,
    ) -> Self:
        """Read each row's labels. The classes are those that occur, sorted, unless they are named.

        Any `weights` are above 0.
        """
        if multi not in (None, True, False):
            raise InputError(f"{option('multi_label')} is {multi!r}. Give True, False or None.")
        multi = is_multi_label(labels, multi)
        rows = [parts_of(label, multi) for label in labels]
        if not multi:
            _check_one_label_each(rows)
        if not classes:
            classes = in_order(label for row in rows for label in row)
        column_of = {label: column for column, label in enumerate(classes)}
        matrix = indicator([[column_of[label] for label in row] for row in rows], len(classes))
        given = np.ones(len(rows)) if weights is None else np.array(weights, np.float64)
        given = (given / given.max(initial=0)).clip(_LEAST_WEIGHT)
        return cls(list(classes), matrix, multi, np.arange(len(rows)), given)

    def check(self) -> None:
        """Refuse labels that no classifier could learn from."""
        rows, classes = self.matrix.shape
        if not rows or not classes:
            raise InputError("No row has a label. Label at least two texts, of different classes.")
        if (self.counts == rows).all():
            raise InputError(
                f"All {rows:,} labelled rows have the same label, {self.classes[0]!r}. A "
                "classifier needs at least two classes: label others, or check the label column."
            )
        mostly_distinct = not self.multi and classes > max(100, 0.8 * rows)
        if classes > MAX_CLASSES or (mostly_distinct and not _are_names(self.classes)):
            raise InputError(
                f"There are {classes:,} different labels in {rows:,} rows, such as "
                f"{self.classes[0]!r:.60}: they look like IDs or measurements. Choose another "
                f"column with {option('label', python='y')}, or merge them into at most "
                f"{MAX_CLASSES:,} classes that have a few examples each."
            )

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def grouped(self, groups: Ints) -> Self:
        """Return the same labels with a group number for each row."""
        return replace(self, groups=groups)

    def drawn_as(self, random: Sequence[bool] | Array | None) -> Self:
        """Return the same labels, with a mark on each row that was drawn at random."""
        return self if random is None or all(random) else replace(self, random=np.array(random))

    def take(self, rows: Ints) -> Self:
        """Return these rows, in the order given."""
        return replace(
            self,
            matrix=self.matrix[rows],
            groups=self.groups[rows],
            given_weights=self.given_weights[rows],
            random=None if self.random is None else self.random[rows],
        )

    @cached_property
    def without_names(self) -> Self:
        """The rows that are texts."""
        return replace(self.take(np.arange(len(self) - self.name_rows)), name_rows=0)

    @property
    def is_weighted(self) -> bool:
        """Whether some rows count more than others."""
        return bool((self.given_weights != self.given_weights[:1]).any())

    @cached_property
    def sample_weights(self) -> Floats:
        """How many rows each row stands for, in every loss and score. Their mean is 1."""
        if not self.is_weighted:
            return np.ones(len(self))
        return self.given_weights / self.given_weights.mean()

    @cached_property
    def totals(self) -> Floats:
        """Each class's sum of `sample_weights`."""
        return self.sample_weights @ self.matrix

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each class."""
        return np.bincount(self.matrix.indices, minlength=len(self.classes))

    @cached_property
    def separate_counts(self) -> Ints:
        """How many groups have each class. Copies of a text count once."""
        labels = self.matrix.tocoo()
        class_and_group = np.unique(np.column_stack([labels.col, self.groups[labels.row]]), axis=0)
        return np.bincount(class_and_group[:, 0], minlength=len(self.classes))

    def members(self, columns: slice) -> Array:
        """Mark the rows that have each of these classes, as (rows, classes)."""
        return self._by_class[:, columns].toarray("C") > 0

    @cached_property
    def _by_class(self) -> csc_array:
        return self.matrix.tocsc()

    @cached_property
    def prior(self) -> Floats:
        """The classes' shares of new texts.

        Chosen rows hold too much of what is rare or hard. So the shares are then those of the
        random rows, pulled towards those of all rows as far as sampling noise explains the gap.
        """
        overall = self._smoothed_shares()
        if self.random is None or np.count_nonzero(self.random) < _FEWEST_RANDOM_ROWS:
            return overall
        drawn = self.take(np.flatnonzero(self.random))
        shares = drawn.totals / len(drawn)
        noise = overall @ (1 - overall) / len(drawn)
        gap = max(((shares - overall) ** 2).sum(), 1e-12)
        pull = np.clip(noise / gap, 1 / (len(drawn) + 1), 1)
        return pull * overall + (1 - pull) * shares

    def _smoothed_shares(self) -> Floats:
        """Pull the shares towards equal as far as sampling noise explains their spread.

        This is the James-Stein estimate of Hausser and Strimmer (2009).
        """
        rows = len(self)
        if self.multi:
            return (self.totals + 0.5) / (rows + 1)
        if self.start is not None:
            return self._prior_from(self.start)
        shares = self.totals / rows
        # Unequal weights make the shares as noisy as those of fewer rows (Kish's effective size).
        effective_rows = rows**2 / float(self.sample_weights @ self.sample_weights)
        equal_share = 1 / len(self.classes)
        noise = (1 - shares @ shares) / max(effective_rows - 1, 1)
        spread = max(((shares - equal_share) ** 2).sum(), 1e-12)
        pull = np.clip(noise / spread, 1 / (effective_rows + 1), 1)
        return pull * equal_share + (1 - pull) * shares

    def _prior_from(self, start: Floats) -> Floats:
        """Keep the shares that the names suggest, as far as chance explains the rows' others.

        A class with no row keeps its share, since the user may not have come to it yet.
        """
        shares = (start.sum(0, dtype=np.float64) + 1) / (len(start) + len(self.classes))
        seen = self.counts > 0
        if (classes := np.count_nonzero(seen)) > 1:
            together = shares[seen].sum()
            expected, found = shares[seen] / together, self.totals[seen] / len(self)
            # The mean of a squared gap that is only chance, and two standard deviations more.
            noise = (1 - expected @ expected) / len(self) * (1 + 2 * (2 / (classes - 1)) ** 0.5)
            pull = min(noise / max(((found - expected) ** 2).sum(), 1e-12), 1)
            shares[seen] = together * (pull * expected + (1 - pull) * found)
        return shares / shares.sum()

    @cached_property
    def weights(self) -> Floats:
        """Each row's sample weight times its class's, so that training ignores no rare class.

        Calibration later corrects the probabilities to match how common each class is.
        """
        if self.multi:
            return self.sample_weights.astype(np.float32)
        weights = self.weights_with(evening_weights(self.totals))
        return weights / weights.mean()

    def weights_with(self, class_weights: Floats) -> Floats:
        """Multiply each row's sample weight by the weight of its one class."""
        return (self.sample_weights * class_weights[self.matrix.indices]).astype(np.float32)

    def tally(self, predicted: csr_array, times: Array | None = None) -> Tally:
        """Score predictions by the sample weights. `times` (resamplings, rows) repeats rows."""
        if times is None:
            return Tally.of(self.matrix, predicted, self.sample_weights, self.costs)
        if self.is_weighted:
            times = times * self.sample_weights.astype(times.dtype)
        return Tally.of(self.matrix, predicted, times, self.costs)


def _check_one_label_each(rows: list[list[Label]]) -> None:
    for labels in rows:
        if len(labels) != 1:
            raise InputError(
                f"A row has the labels {labels!r}, but multi-label is turned off. Give each row "
                f"one label, or leave {option('multi_label', False)} out."
            )


def _numbers_before_text(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label


def _are_names(classes: Sequence[Label]) -> bool:
    """Tell class names with one example each from numbers, IDs and texts in the wrong column."""
    names = [label for label in classes if _NAME.fullmatch(str(label))]
    return len(classes) <= 1000 and len(names) > len(classes) / 2
