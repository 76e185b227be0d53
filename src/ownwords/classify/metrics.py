"""Scores from sparse 0/1 matrices of true and predicted labels, for many resamplings at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Array, Floats

METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
}


def _ratio(top: Array, bottom: Array) -> Floats:
    return top / np.where(bottom > 0, bottom, 1)


@dataclass(frozen=True)
class Tally:
    """Counts by class in the last axis. Classes that never occur are left out of every mean."""

    hits: Array
    true: Array
    predicted: Array
    accuracy: Array  # The share of rows with every label right.

    @classmethod
    def of(cls, truth: csr_array, predicted: csr_array, weights: Array | None = None) -> Self:
        """Count each row once, or as often as each row of `weights` (resamplings, rows) says."""
        weights = np.ones(truth.shape[0]) if weights is None else weights
        hits = truth * predicted
        right = hits.sum(1)
        exact = (right == np.diff(truth.indptr)) & (right == np.diff(predicted.indptr))
        accuracy = _ratio(weights @ exact.astype(weights.dtype), weights.sum(-1))
        return cls(weights @ hits, weights @ truth, weights @ predicted, accuracy)

    @property
    def precision(self) -> Floats:
        return _ratio(self.hits, self.predicted)

    @property
    def recall(self) -> Floats:
        return _ratio(self.hits, self.true)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.hits, self.true + self.predicted)

    @property
    def balanced_accuracy(self) -> Floats:
        return _ratio(self.recall.sum(-1), (self.true > 0).sum(-1))

    @property
    def macro_f1(self) -> Floats:
        return _ratio(self.f1.sum(-1), (self.true + self.predicted > 0).sum(-1))

    @property
    def micro_f1(self) -> Floats:
        return _ratio(2 * self.hits.sum(-1), (self.true + self.predicted).sum(-1))

    def summary(self) -> dict[str, float]:
        return {metric: float(getattr(self, metric)) for metric in METRICS}
