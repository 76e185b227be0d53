"""Which rows a study is scored on: folds of all or of the random ones, later, or given rows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np

from ownwords.classify.labels import Label
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.selection.splitting.splits import (
    FOLDS,
    Split,
    cross_validation,
    repeated_splits,
    until_enough,
)
from ownwords.tables.cells import quote_all

_LATER_SHARE = 0.5  # Of the rows. The earlier ones are only ever trained on.
FEWEST_RANDOM_ROWS = 30  # Fewer could neither choose a model nor calibrate it.
_TELLING_ROWS = 10  # Of a class. Chance would seldom put so many all in one half.


class Validation:
    """Cross-validation, which is the default. `noun` and `note` describe it in the results.

    `remedy` says how to get a score, if none can be measured.
    """

    kind: ClassVar[Literal["folds", "random", "time", "given", "none"]] = "folds"
    noun: ClassVar[str] = "held-out texts"
    note: ClassVar[str] = (
        "All candidates were trained and scored on the same splits, with copies and near copies "
        "of a text, and rows of one group, kept on one side."
    )
    remedy: ClassVar[str] = "label at least two separate texts of each class, and better five"

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self.training_rows: Ints = np.arange(len(targets))  # What a final model learns from.

    @property
    def scores_chosen_rows(self) -> bool:
        """Whether it may score rows that were chosen for labelling, and so are unlike new texts."""
        return self._targets.random is not None

    def splits(self, seed: int) -> list[Split]:
        """Return as few splits as hold out enough rows to choose a model by."""
        return cross_validation(self._targets, seed)

    def repeated_splits(self, trials: int, piles: int, seed: int) -> list[Split]:
        """Return a split for each trial. A fold holds out one of so many piles."""
        return repeated_splits(self._targets, trials, piles, seed)

    def warnings(self) -> list[str]:
        """Say what could distort the scores. The model keeps these, so they spell no option."""
        targets = self._targets
        if targets.start is not None:  # Then a class is learned from its name too.
            return []
        if alone := np.count_nonzero(targets.matrix @ (targets.separate_counts == 1)):
            return [
                f"Rows whose class occurs in a single text or group: {alone:,}. Holding them out "
                "leaves nothing to learn it from, so they count as errors and any score is too low."
            ]
        return []

    def _lacking(self, rows: Ints) -> list[Label]:
        """Name the classes that none of these rows has, where chance would hardly explain it."""
        targets = self._targets
        is_absent = (targets.take(rows).counts == 0) & (targets.counts >= _TELLING_ROWS)
        return [targets.classes[i] for i in np.flatnonzero(is_absent)]

    def _scoring_new_rows(self, train: Ints, held: Ints) -> Split:
        """Leave unscored the rows that share a text or a group with the training side."""
        groups = self._targets.groups
        return Split(train, held[~np.isin(groups[held], groups[train])])


class RandomRows(Validation):
    """Cross-validation that holds out only rows drawn at random. Chosen rows are trained on."""

    kind = "random"
    noun = "random texts"
    note = (
        "Some texts were chosen for labelling, and a score on them would not describe new texts. "
        "So they were only trained on, and all candidates were scored on the same folds of the "
        "other rows: those marked as random, and any without a mark."
    )
    remedy = "label more texts drawn at random"

    def __init__(self, targets: Targets, random: Array) -> None:
        super().__init__(targets)
        self._random = np.flatnonzero(random)

    @property
    def scores_chosen_rows(self) -> bool:
        """It never does."""
        return False

    def splits(self, seed: int) -> list[Split]:
        """Return as few folds of the random rows as hold out enough to choose a model by."""
        return self._among_all(cross_validation(self._targets.take(self._random), seed))

    def repeated_splits(self, trials: int, piles: int, seed: int) -> list[Split]:
        """Return a split for each trial, which holds out one of so many piles of random rows."""
        drawn = self._targets.take(self._random)
        return self._among_all(repeated_splits(drawn, trials, piles, seed))

    def warnings(self) -> list[str]:
        """Name the classes that only chosen rows have."""
        if unscored := self._lacking(self._random):
            return [
                f"Classes that no random row has: {quote_all(unscored, 5)}. The scores and any "
                "promised precision say nothing about them."
            ]
        return []

    def _among_all(self, splits: list[Split]) -> list[Split]:
        """Train each split on every row that shares no text or group with those held out."""
        groups = self._targets.groups
        held_rows = (self._random[split.held] for split in splits)
        return [Split(np.flatnonzero(~np.isin(groups, groups[held])), held) for held in held_rows]


class NoRows(Validation):
    """Holds out nothing: the model starts from names, and any labels are too few to score it."""

    kind = "none"
    note = "No texts were held out, and so nothing was scored."
    remedy = "label 50 texts or more, drawn at random"

    def __init__(self, targets: Targets, training_rows: int) -> None:
        super().__init__(targets)
        self.training_rows = np.arange(training_rows)

    @property
    def scores_chosen_rows(self) -> bool:
        """It scores none."""
        return False

    def splits(self, seed: int) -> list[Split]:
        """Return none."""
        return []


class LaterRows(Validation):
    """Cuts the later half into periods, and scores each after training on all rows before it."""

    kind = "time"
    noun = "later texts"
    note = (
        "The later rows were cut into periods. Every candidate was scored on each period after "
        "training on all earlier rows. A row that shares a text or a group with those was not "
        "scored."
    )
    remedy = "label earlier and later texts of each class, or do not validate by time"

    def __init__(self, targets: Targets, times: Floats) -> None:
        super().__init__(targets)
        self._order = np.argsort(times, kind="stable")
        self._changes = np.flatnonzero(np.diff(times[self._order])) + 1  # Places in that order.
        if not len(self._changes):
            raise InputError(
                f"All labelled rows have the same time, so none is later. Check {option('time')}, "
                "or leave it out."
            )
        self._periods = self._cut(FOLDS)
        if not self._periods:
            raise InputError(
                "Every later row repeats an earlier text or shares its group, so none can be "
                f"scored. Leave out {option('time')} or {option('group')}."
            )

    @property
    def scores_chosen_rows(self) -> bool:
        """Whether some later rows were chosen for labelling."""
        return any(_has_chosen(self._targets, split.held) for split in self._periods)

    def splits(self, seed: int) -> list[Split]:
        """Return five periods, the latest first, or fewer where those hold enough rows."""
        return until_enough(self._periods, self._targets)

    def repeated_splits(self, trials: int, piles: int, seed: int) -> list[Split]:
        """Return a period for each trial, or fewer if the times have too few values."""
        return self._cut(trials) or self._periods

    def warnings(self) -> list[str]:
        """Name the classes that lie wholly on one side, as when the rows came class by class."""
        sides = {
            "Classes that no later row has, and so are not scored": np.concatenate(
                [split.held for split in self._periods]
            ),
            "Classes that only later rows have, and that count as errors where they first appear": (
                self._periods[-1].train
            ),
        }
        return [
            f"{finding}: {quote_all(absent, 5)}."
            for finding, rows in sides.items()
            if (absent := self._lacking(rows))
        ]

    def _cut(self, periods: int) -> list[Split]:
        """Cut where the time changes, as near as can be to equal parts."""
        rows = len(self._order)
        wanted = np.linspace(rows * (1 - _LATER_SHARE), rows, periods + 1)[:-1]
        cuts = {int(self._changes[abs(self._changes - place).argmin()]) for place in wanted}
        splits = [
            self._scoring_new_rows(np.sort(self._order[:start]), np.sort(self._order[start:stop]))
            for start, stop in pairwise([*sorted(cuts), rows])
        ]
        return [split for split in reversed(splits) if len(split.held)]


class GivenRows(Validation):
    """Scores on the user's validation rows, which come last and are never trained on."""

    kind = "given"
    noun = "validation texts"
    note = (
        "Every candidate was trained on all the training rows, and scored on the validation rows "
        "that you gave. A row that shares a text or a group with the training rows was not scored."
    )
    remedy = "give validation texts of each class that the training rows have"

    def __init__(self, targets: Targets, training_rows: int) -> None:
        super().__init__(targets)
        self.training_rows, self._given = np.split(np.arange(len(targets)), [training_rows])
        trained, given = (
            targets.take(rows).counts > 0 for rows in (self.training_rows, self._given)
        )
        trained |= targets.start is not None  # Each class is then learned from its name.
        if not targets.multi and np.count_nonzero(trained) < 2:
            raise InputError(
                "The training rows have fewer than two classes, and validation rows are never "
                "trained on. Label others, or check the label column."
            )
        if given.any() and not (given & trained).any():
            raise InputError(
                f"None of the labels of {option('valid')} ({self._quoted(given)}) is a training "
                f"label ({self._quoted(trained)}). Check its label column and their spelling."
            )
        self._split = self._scoring_new_rows(self.training_rows, self._given)
        if not len(self._split.held):
            raise InputError(
                f"Every row of {option('valid')} repeats a training text or shares its group, so "
                "a score on them would flatter. Give rows that the training data does not have."
            )

    @property
    def scores_chosen_rows(self) -> bool:
        """Whether some validation rows were chosen for labelling."""
        return _has_chosen(self._targets, self._split.held)

    def splits(self, seed: int) -> list[Split]:
        """Return the one split."""
        return [self._split]

    def repeated_splits(self, trials: int, piles: int, seed: int) -> list[Split]:
        """Return the same split for each trial, which then differ only in their seeds."""
        return [self._split] * trials

    def warnings(self) -> list[str]:
        """Say which validation rows leak from training, and which classes one side lacks."""
        warnings = []
        if leaked := len(self._given) - len(self._split.held):
            warnings.append(
                f"Validation rows that repeat a training text or share its group: {leaked:,} of "
                f"{len(self._given):,}. They are not scored."
            )
        if unscored := self._lacking(self._split.held):
            warnings.append(
                f"Classes that no validation row has: {quote_all(unscored, 5)}. The scores and any "
                "promised precision say nothing about them."
            )
        is_new = (self._targets.take(self.training_rows).counts == 0) & (self._targets.counts > 0)
        if is_new.any() and self._targets.start is None:
            warnings.append(
                f"Labels that only validation rows have: {self._quoted(is_new)}. They cannot be "
                "learned, and count as errors."
            )
        return warnings

    def _quoted(self, is_meant: Array) -> str:
        return quote_all((self._targets.classes[i] for i in np.flatnonzero(is_meant)), 5)


def _has_chosen(targets: Targets, rows: Ints) -> bool:
    return targets.random is not None and not targets.random[rows].all()


def about_chosen_rows(validation: Validation, targets: Targets) -> str:
    """Say that the scores do not describe new texts, and what would."""
    remedy = "For a true score, validate on texts drawn at random."
    if validation.kind == "folds":
        remedy = (
            f"A true score needs {FEWEST_RANDOM_ROWS} labelled texts drawn at random, and there "
            f"are {_random_texts(targets)}. Go on labelling: some of every batch are."
        )
    return (
        "The scored texts were chosen for labelling, as typical or as hard. So the scores only "
        f"compare the candidates, and do not describe new texts. {remedy}"
    )


def _random_texts(targets: Targets) -> int:
    """Count the separate texts, or groups, among the rows that are marked as random."""
    return 0 if targets.random is None else len(np.unique(targets.groups[targets.random]))


def check_label_counts(valid_labels: Sequence[Label | list[Label]], multi: bool) -> None:
    """Refuse validation rows that would turn a task with one label a text into another."""
    if not multi and any(isinstance(labels, list) for labels in valid_labels):
        raise InputError(
            f"The training rows have one label each, but rows of {option('valid')} have lists of "
            f"labels. Give each of them one label, or give {option('multi_label', True)}."
        )


def validation_for(
    targets: Targets, training_rows: int, times: Sequence[float] | None
) -> Validation:
    """Choose the kind. Any rows after the first `training_rows` are the user's validation rows."""
    if training_rows < len(targets):
        return GivenRows(targets, training_rows)
    if times is not None:
        return LaterRows(targets, np.asarray(times))
    if targets.random is not None and _random_texts(targets) >= FEWEST_RANDOM_ROWS:
        return RandomRows(targets, targets.random)
    return Validation(targets)
