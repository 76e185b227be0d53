"""How accurate the model is on the pool, judged only by the rows that were drawn at random."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from ownwords.labelling.quick_model import QuickLearner
from ownwords.runtime.arrays import Array, Floats

FEWEST_ROWS = 10
_FEWEST_TO_LEVEL = 50  # Random rows.
_LEVEL = 0.01  # A gain in accuracy from twice the labels that is not worth them.
_Z = 1.0  # The gain must lie so many standard errors below that.


class Estimate(NamedTuple):
    """The share of texts that get the right label, or all the right ones, and its 95% range."""

    accuracy: float
    low: float
    high: float
    rows: int  # The random rows that it rests on.
    labelled: int
    levelled_off: bool  # Whether the later half of the answers has gained less than a point.


def estimate_from(learner: QuickLearner, is_random: Array) -> Estimate | None:
    """Score each random answer by a model trained on the other folds, chosen rows included."""
    rows, labelled = int(is_random.sum()), len(is_random)
    if rows < FEWEST_ROWS or not learner.folds:
        return None
    probabilities = _held_out(learner, is_random, labelled)
    if probabilities is None:
        return None
    truth = learner.targets.matrix[np.flatnonzero(is_random)].toarray() > 0
    is_right = (learner.decided(probabilities) == truth).all(1)
    low, high = binomtest(int(is_right.sum()), rows).proportion_ci(method="wilson")

    levelled_off = False
    # The random rows say nothing about a class that has only been named so far.
    can_level = rows >= _FEWEST_TO_LEVEL and learner.targets.matrix.sum(0).all()
    earlier = _held_out(learner, is_random, labelled // 2) if can_level else None
    if earlier is not None:
        gains = is_right.astype(float) - (learner.decided(earlier) == truth).all(1)
        levelled_off = bool(gains.mean() + _Z * gains.std() / rows**0.5 < _LEVEL)
    return Estimate(float(is_right.mean()), float(low), float(high), rows, labelled, levelled_off)


def _held_out(learner: QuickLearner, is_random: Array, first: int) -> Floats | None:
    """Return the random rows' probabilities, by heads fitted on the `first` answers alone."""
    scores = np.zeros(learner.targets.matrix.shape, np.float32)
    for fold in learner.folds:
        held = fold.held[is_random[fold.held]]
        if not len(held):
            continue
        groups = learner.targets.groups
        head = learner.head(np.flatnonzero(~np.isin(groups[:first], groups[held])))
        if head is None:
            return None
        scores[held] = head.scores(learner.vectors[held])
    return learner.calibrated(scores[is_random])
