"""What changed between two models' answers to the same texts, and whether chance explains it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtr

from ownwords.classify.deciding.costs import MistakeCosts, rating_of
from ownwords.classify.evaluating.metrics import METRICS, Tally
from ownwords.classify.labels import Label
from ownwords.runtime.arrays import Array, Floats, Ints

SIGNIFICANCE = 0.05
_Z = 1.96
_FLIPS = 20_000  # Where the p-value is not exact, its standard error near 0.05 is 0.0015.

Measure = Literal["mistakes", "wrong_labels", "absolute_error", "cost"]


class ClassChanges(TypedDict):
    """How many texts with this true label were fixed, and how many broke."""

    label: Label
    fixed: int
    broke: int


class Changes(TypedDict):
    """A model against an older one. A text is right if all of its labels are."""

    fixed: int  # Wrong before, and right now.
    broke: int
    changed: int  # Texts with another answer, among them those that are wrong both times.
    old_scores: dict[str, float]  # The old model's, by the names of the metrics.
    measure: Measure  # What the test compares. It follows the new model's settings.
    old: float  # By that measure, for the average text. Lower is better.
    new: float
    interval: list[float]  # Of `new` minus `old`, at 95%.
    p_value: float
    outcome: Literal["better", "worse", "unclear"]
    classes: list[ClassChanges]  # Those with a change, the greatest loss first.


def rows_alike(first: csr_array, second: csr_array) -> Array:
    """Mark the rows in which two 0/1 matrices have the same labels."""
    return abs(first - second).sum(1) == 0


def sign_flip_test(differences: Floats) -> float:
    """Return the two-sided p-value of paired differences, if each could as well have either sign.

    Where all have one size this is McNemar's exact test. Otherwise signs are drawn, with a fixed
    seed.
    """
    differences = differences.round(9)
    sizes, counts = np.unique(abs(differences[differences != 0]), return_counts=True)
    if not len(sizes):
        return 1.0
    if len(sizes) == 1:
        fewer = min(np.sum(differences > 0), np.sum(differences < 0))
        return min(1.0, 2 * float(bdtr(fewer, counts[0], 0.5)))
    random, totals = np.random.default_rng(0), np.zeros(_FLIPS)
    for size, count in zip(sizes, counts, strict=True):
        totals += size * (2 * random.binomial(count, 0.5, _FLIPS) - count)
    as_large = np.sum(abs(totals) >= abs(differences.sum()) - 1e-6)
    return float((as_large + 1) / (_FLIPS + 1))


def changes_between(
    truth: csr_array,
    old: csr_array,
    new: csr_array,
    classes: Sequence[Label],
    costs: MistakeCosts,
    groups: Ints,
) -> Changes:
    """Compare two models' labels. Rows that share one of `groups` are one piece of evidence."""
    was_right, is_right = rows_alike(truth, old), rows_alike(truth, new)
    fixed, broke = is_right & ~was_right, was_right & ~is_right
    if costs.ratings is not None:
        further = [rating_of(label) for label in classes[len(costs.ratings) :]]
        costs = replace(costs, ratings=np.r_[costs.ratings, further])
    old_costs, new_costs = costs.of_rows(truth, old), costs.of_rows(truth, new)
    differences = np.bincount(groups, new_costs - old_costs).astype(np.float64)
    total, p_value = differences.sum(), sign_flip_test(differences)
    outcome: Literal["better", "worse", "unclear"] = "unclear"
    if p_value < SIGNIFICANCE:
        outcome = "better" if total < 0 else "worse"
    margin, old_tally = _margin(differences), Tally.of(truth, old)
    return Changes(
        fixed=int(fixed.sum()),
        broke=int(broke.sum()),
        changed=int((~rows_alike(old, new)).sum()),
        old_scores={metric: float(getattr(old_tally, metric)) for metric in METRICS},
        measure=_measure(costs),
        old=float(old_costs.mean()),
        new=float(new_costs.mean()),
        interval=[float(end / len(groups)) for end in (total - margin, total + margin)],
        p_value=p_value,
        outcome=outcome,
        classes=_by_class(truth, fixed, broke, classes),
    )


def _margin(differences: Floats) -> float:
    """Return the 95% margin of their sum. A continuity correction keeps it close to the test."""
    sizes = abs(differences[differences.round(9) != 0])
    return float(_Z * np.linalg.norm(sizes) + sizes.min()) if len(sizes) else 0.0


def _measure(costs: MistakeCosts) -> Measure:
    if costs.class_weights is not None:
        return "cost"
    if costs.ratings is not None:
        return "absolute_error"
    return "wrong_labels" if costs.multi else "mistakes"


def _by_class(
    truth: csr_array, fixed: Array, broke: Array, classes: Sequence[Label]
) -> list[ClassChanges]:
    counts = zip(classes, fixed.astype(int) @ truth, broke.astype(int) @ truth, strict=True)
    changed = [
        ClassChanges(label=label, fixed=int(gained), broke=int(lost))
        for label, gained, lost in counts
        if gained or lost
    ]
    return sorted(changed, key=lambda one: (one["fixed"] - one["broke"], -one["broke"]))
