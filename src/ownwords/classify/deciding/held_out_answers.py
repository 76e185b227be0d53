"""What a model said of held-out texts, kept so that any precision can be promised without a refit.

It holds probabilities and not decisions, since other class weights give other answers.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.deciding.precision import Promise, Thresholds
from ownwords.runtime.arrays import Array, Floats
from ownwords.storage.saved import Saved, State

_LIKELIEST = 10  # The classes kept for each text. The rest count as impossible.
_SUREST = 1e-7
_MOST_REMEMBERED = 64


def row_bytes(classes: int) -> int:
    """Return about how much is saved for each held-out text."""
    return 5 * min(classes, _LIKELIEST) + 5


@dataclass(frozen=True, eq=False)
class HeldOutAnswers:
    """One row for each held-out text, with its likeliest classes."""

    columns: Array  # uint16, (texts, kept classes)
    log_odds: Array  # float16, likewise.
    is_true: Array  # Likewise: whether the text has that class.
    is_familiar: Array  # An unfamiliar text gets no answer, however sure.
    weights: Floats
    independence: float  # What a text is worth as evidence: under 1 if groups err together.
    labelled: int  # The labels that this evidence grows with.
    # Those already worked out, so that a call for one text stays quick.
    _promises: dict[tuple[bytes, float], Promise] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        probabilities: Floats,
        truth: csr_array,
        decision: Decision,
        *,
        is_familiar: Array,
        weights: Floats,
        independence: float,
        labelled: int,
    ) -> Self:
        """Keep each text's likeliest classes, as many as `decision` could need."""
        kept = _LIKELIEST
        if decision.multi:
            kept += int(np.diff(decision.choose(probabilities).indptr).max())
        if decision.ratings is not None:
            kept = len(decision.ratings)
        columns = np.argsort(-probabilities, 1, "stable")[:, :kept]
        top = np.take_along_axis(probabilities, columns, 1).astype(np.float64)
        top = top.clip(_SUREST, 1 - _SUREST)
        return cls(
            columns=columns.astype(np.uint16),
            log_odds=np.log(top / (1 - top)).astype(np.float16),
            is_true=np.take_along_axis(truth.toarray() > 0, columns, 1),
            is_familiar=is_familiar,
            weights=weights.astype(np.float32),
            independence=independence,
            labelled=labelled,
        )

    def promise(self, decision: Decision, precision: float) -> Promise:
        """Find the confidence from which this rule's answers are right that often."""
        key = decision.thresholds.tobytes(), precision  # One model's rules differ in nothing else.
        promise = self._promises.get(key)
        if promise is None:
            if len(self._promises) >= _MOST_REMEMBERED:
                self._promises.clear()
            promise = self._thresholds(decision).promise(precision, self.labelled)
            self._promises[key] = promise
        return promise.copy()

    def _thresholds(self, decision: Decision) -> Thresholds:
        shape = len(self.columns), len(decision.thresholds)
        probabilities, is_true = np.zeros(shape), np.zeros(shape, np.bool_)
        kept = np.arange(len(self.columns))[:, None], self.columns
        probabilities[kept] = 1 / (1 + np.exp(-self.log_odds.astype(np.float64)))
        is_true[kept] = self.is_true
        texts, columns = decision.choose(probabilities).nonzero()
        answers = texts[self.is_familiar[texts]], columns[self.is_familiar[texts]]
        found = Thresholds.of(
            probabilities[answers], is_true[answers], self.weights, (answers[0], len(self.columns))
        )
        return replace(found, evidence=found.evidence * self.independence)

    def state(self) -> State:
        """Return what is saved."""
        return {
            "columns": self.columns,
            "log_odds": self.log_odds,
            "is_true": self.is_true,
            "is_familiar": self.is_familiar,
            "weights": self.weights,
            "independence": self.independence,
            "labelled": self.labelled,
        }

    @classmethod
    def from_state(cls, state: State, classes: int) -> Self:
        """Check a saved state, for a model with this many classes."""
        saved = Saved(
            state,
            *("columns", "log_odds", "is_true", "is_familiar"),
            *("weights", "independence", "labelled"),
        )
        columns = saved.array("columns", "uint16", None, None)
        if not columns.size or columns.max() >= classes:
            raise ValueError("its held-out answers name a class that is not there")
        weights = saved.array("weights", "float32", len(columns))
        if not (weights > 0).all():
            raise ValueError("its held-out texts' weights are not all above 0")
        return cls(
            columns=columns,
            log_odds=saved.array("log_odds", "float16", *columns.shape),
            is_true=saved.array("is_true", "bool", *columns.shape),
            is_familiar=saved.array("is_familiar", "bool", len(columns)),
            weights=weights,
            independence=saved.number("independence", 1e-9, 1),
            labelled=saved.whole("labelled"),
        )
