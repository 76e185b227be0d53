"""Splits of the labelled rows. Copies of a text, and rows of one group, stay on one side."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.text.duplicates import first_of_each

FOLDS = 5
_FOLD_ROWS = 10_000  # The most that a fold needs to hold out.
_ENOUGH_ROWS = 5000
_ENOUGH_PER_CLASS = 50
_ENOUGH_SCORES = 3_000_000  # Rows times classes. Hundreds of classes are judged as a whole.


@dataclass(frozen=True, eq=False)
class Split:
    """The rows that a trial trains on, and those that it holds out to be scored on."""

    train: Ints
    held: Ints


def join_groups(duplicates: Ints, groups: Sequence[Hashable] | None) -> Ints:
    """Number the sets of rows that are linked, directly or not, by text or by group."""
    size = len(duplicates)
    rows = np.arange(size)
    first_in_group = rows if groups is None else first_of_each(groups)
    ends = np.concatenate([rows, rows]), np.concatenate([duplicates, first_in_group])
    links = coo_array((np.ones(2 * size), ends), (size, size))
    return connected_components(links, directed=False)[1]


def _ranks(values: Ints) -> Ints:
    """Return each value's position from the lowest up. Of equals, the earlier comes first."""
    return np.argsort(np.argsort(values, kind="stable"))


def _strata(targets: Targets, group_of: Ints, groups: int) -> Ints:
    """Put each group with its rarest class. Rows without a label make a class of their own."""
    rarity = _ranks(targets.counts)
    strata = np.full(groups, len(rarity))
    labels = targets.matrix.tocoo()
    np.minimum.at(strata, group_of[labels.row], rarity[labels.col])
    return strata


def deal(targets: Targets, piles: int, seed: int) -> Ints:
    """Give each row a pile, keeping groups whole and spreading every class evenly."""
    _, group_of, sizes = np.unique(targets.groups, return_inverse=True, return_counts=True)
    strata = _strata(targets, group_of, len(sizes))
    # By stratum; within one, the largest groups first, and equal ones at random.
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, strata))
    pile_of = np.zeros(len(sizes), np.int64)
    totals = np.zeros(piles, np.int64)
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        pile_of[members] = _deal_stratum(sizes[members], totals)
        totals += np.bincount(pile_of[members], sizes[members], piles).astype(np.int64)
    return pile_of[group_of]


def _deal_stratum(sizes: Ints, totals: Ints) -> Ints:
    """Give each group the pile with least of this stratum, and of those the emptiest overall."""
    piles = len(totals)
    pile_of = np.zeros(len(sizes), np.int64)
    filled = np.zeros(piles, np.int64)
    for group in np.flatnonzero(sizes > 1):
        pile = np.lexsort((totals, filled))[0]
        pile_of[group] = pile
        filled[pile] += sizes[group]
    # Single rows are many, so they are dealt at once: they take the lowest free places.
    singles = np.flatnonzero(sizes == 1)
    depth = len(singles) // piles + filled.max() + 1
    heights = filled[:, None] + np.arange(depth)  # (piles, depth)
    places = np.argsort(heights * piles + _ranks(totals)[:, None], axis=None)
    pile_of[singles] = places[: len(singles)] // depth
    return pile_of


def check_groups(targets: Targets) -> None:
    """Refuse rows that no split could part."""
    if len(np.unique(targets.groups)) < 2:
        raise InputError(
            "The labelled rows are all the same text or all in one group, so none can be held "
            f"out. Check the text column, or give {option('group')} several values."
        )


def _each_pile(pile_of: Ints) -> Iterator[Split]:
    for pile in np.unique(pile_of):
        yield Split(np.flatnonzero(pile_of != pile), np.flatnonzero(pile_of == pile))


def _folds(targets: Targets, piles: int, seed: int) -> Iterator[Split]:
    """Yield splits that hold out each pile in turn, without end: every round is dealt anew."""
    for turn in count():
        pile_of = deal(targets, max(piles, len(targets) // _FOLD_ROWS), seed + turn)
        yield from _each_pile(pile_of)


def repeated_splits(targets: Targets, trials: int, piles: int, seed: int) -> list[Split]:
    """Return a split for each trial, which holds out one of so many piles."""
    return list(islice(_folds(targets, piles, seed), trials))


def cross_validation(targets: Targets, seed: int) -> list[Split]:
    """Return five folds, or fewer where fewer already hold out enough rows to judge by."""
    return until_enough(islice(_folds(targets, FOLDS, seed), FOLDS), targets)


def every_fold(targets: Targets, seed: int) -> list[Split]:
    """Return five folds that hold out every row once, however many rows there are."""
    return list(_each_pile(deal(targets, FOLDS, seed)))


def until_enough(offered: Iterable[Split], targets: Targets) -> list[Split]:
    """Take splits until they hold out enough rows to judge by."""
    splits: list[Split] = []
    for split in offered:
        splits.append(split)
        held = targets.take(np.concatenate([split.held for split in splits]))
        median_class = np.sort(held.counts)[(len(held.counts) - 1) // 2]
        is_enough = len(held) >= _ENOUGH_ROWS and median_class >= _ENOUGH_PER_CLASS
        has_enough_scores = len(held) * len(held.classes) >= _ENOUGH_SCORES
        if is_enough or has_enough_scores or len(held) >= len(targets):
            break
    return splits
