"""Scores from sparse 0/1 matrices of true and predicted labels, for many resamplings at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.deciding.costs import MistakeCosts
from ownwords.runtime.arrays import Array, Floats

# Each metric's attribute in `Tally`, which is also its name as an option, and its name in prose.
METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
}
# These two are chosen by class weights and by ordinal classes. Like the rest, they run from 0 to 1.
BY_COST, BY_CLOSENESS = "cost_weighted_accuracy", "closeness"
METRIC_NAMES = METRICS | {BY_COST: "cost-weighted accuracy", BY_CLOSENESS: "closeness"}


def _ratio(numerator: Array, denominator: Array) -> Floats:
    """Divide, taking 0 / 0 for 0."""
    return numerator / np.where(denominator > 0, denominator, 1)


@dataclass(frozen=True)
class Tally:
    """Counts by class in the last axis. Classes that never occur are left out of every mean."""

    hits: Array  # Rows that have the class, and were given it.
    true: Array  # Rows that have the class.
    predicted: Array  # Rows that were given the class.
    accuracy: Array  # The share of rows with every label right.
    cost_avoided: Array  # 1 minus the mistakes' cost, as a share of the most that they could cost.

    @classmethod
    def of(
        cls,
        truth: csr_array,
        predicted: csr_array,
        weights: Array | None = None,
        costs: MistakeCosts | None = None,
    ) -> Self:
        """Count each row once, or as often as each row of `weights` (resamplings, rows) says."""
        if weights is None:
            weights = np.ones(truth.shape[0])
        hits = truth * predicted
        row_hits = hits.sum(1)
        none_missed = row_hits == np.diff(truth.indptr)
        none_extra = row_hits == np.diff(predicted.indptr)
        exact = (none_missed & none_extra).astype(weights.dtype)
        accuracy = cost_avoided = _ratio(weights @ exact, weights.sum(-1))
        if costs is not None:
            cost = weights @ costs.of_rows(truth, predicted).astype(weights.dtype)
            most = weights @ costs.weight_of_rows(truth).astype(weights.dtype) * costs.widest_gap
            cost_avoided = 1 - _ratio(cost, most)
        return cls(
            hits=weights @ hits,
            true=weights @ truth,
            predicted=weights @ predicted,
            accuracy=accuracy,
            cost_avoided=cost_avoided,
        )

    @property
    def precision(self) -> Floats:
        """For each class, the share of its predictions that were right."""
        return _ratio(self.hits, self.predicted)

    @property
    def recall(self) -> Floats:
        """For each class, the share of its rows that were given it."""
        return _ratio(self.hits, self.true)

    @property
    def f1(self) -> Floats:
        """For each class, the harmonic mean of precision and recall."""
        return _ratio(2 * self.hits, self.true + self.predicted)

    @property
    def balanced_accuracy(self) -> Floats:
        """The mean recall of the classes that some row has."""
        return _ratio(self.recall.sum(-1), (self.true > 0).sum(-1))

    @property
    def macro_f1(self) -> Floats:
        """The mean F1 of the classes that some row has or was given."""
        return _ratio(self.f1.sum(-1), (self.true + self.predicted > 0).sum(-1))

    @property
    def micro_f1(self) -> Floats:
        """The F1 of all the classes' counts added up."""
        return _ratio(2 * self.hits.sum(-1), (self.true + self.predicted).sum(-1))

    @property
    def cost_weighted_accuracy(self) -> Floats:
        """The accuracy when each row counts by the weight of its class."""
        return self.cost_avoided

    @property
    def closeness(self) -> Floats:
        """1 minus the mean absolute error, as a share of the range of the ratings."""
        return self.cost_avoided

    def summary(self) -> dict[str, float]:
        """Return every one of `METRIC_NAMES`, for a tally without resamplings."""
        return {metric: float(getattr(self, metric)) for metric in METRIC_NAMES}
