"""From the trials' raw scores to honest predictions for the held-out rows.

Calibration, blend weights and thresholds use labels too, so a row is always judged by ones that
were fitted on other rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from ownwords.classify.deciding.costs import (
    ClassWeights,
    MistakeCosts,
    ratings_of,
    weights_as_numbers,
)
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.evaluating.metrics import BY_CLOSENESS, BY_COST
from ownwords.classify.losses import log_loss, to_probabilities
from ownwords.classify.predictions import confidence_in
from ownwords.classify.training.calibration import Calibration, calibrate
from ownwords.classify.training.decision_tuning import tune_decision
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.selection.splitting.splits import FOLDS, Split, deal
from ownwords.selection.trials import Trial

MAJORITY = "majority"
_ENOUGH_LABELS = 50  # So many testable labels give a score, however many others there are.


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one candidate, or a blend of several, did on the held-out rows."""

    members: tuple[str, ...]  # Empty for the majority baseline.
    predicted: csr_array
    probabilities: Floats  # (rows, classes)
    losses: Floats
    shrunk: bool = False  # Whether the members were pruned and rounded to fit a size.

    @property
    def confidence(self) -> Floats:
        """Each row's confidence, as `Predictions` has it."""
        return confidence_in(self.predicted, self.probabilities).astype(np.float64)

    @property
    def name(self) -> str:
        """What the ranking calls it, such as "content + tfidf"."""
        name = " + ".join(self.members) or MAJORITY
        return f"{name}, shrunk" if self.shrunk else name


def _testable_labels(targets: Targets, split: Split) -> csr_array:
    """Return the held-out rows' labels, without those of classes that training never saw."""
    labels = targets.matrix[split.held]
    if targets.start is not None:  # Then every class is learned from its name.
        return labels
    labels.data *= targets.take(split.train).counts[labels.indices] > 0
    labels.eliminate_zeros()
    return labels


def _can_measure(testable: csr_array, targets: Targets) -> bool:
    """Tell whether scores would describe the models, and not just the lack of examples."""
    # A single class is always right where it is the only one that can be tested.
    if len(np.unique(testable.indices)) < (1 if targets.multi else 2):
        return False
    return bool(testable.nnz >= _ENOUGH_LABELS or testable.nnz > targets.matrix.nnz / 2)


class HeldOutScores:
    """Holds the held-out rows of all splits, one after another, with every candidate's scores."""

    def __init__(
        self,
        targets: Targets,
        splits: Sequence[Split],
        trials: Sequence[Trial],
        metric: str,
        class_weights: ClassWeights,
        prior: Floats | None = None,
    ) -> None:
        self.splits = splits
        self.metric = metric
        self.class_weights = class_weights
        self.prior = targets.prior if prior is None else prior
        self.rows = np.concatenate([split.held for split in splits])
        self.split_of = np.repeat(np.arange(len(splits)), [len(split.held) for split in splits])
        self.costs = MistakeCosts(
            class_weights=weights_as_numbers(class_weights, self.prior, targets.multi),
            ratings=ratings_of(targets.classes) if metric == BY_CLOSENESS else None,
            multi=targets.multi,
        )
        self.targets = targets.take(self.rows)
        if metric in (BY_COST, BY_CLOSENESS):
            self.targets = replace(self.targets, costs=self.costs)
        testable = vstack([_testable_labels(targets, split) for split in splits], "csr")
        self.measured = _can_measure(testable, self.targets)
        self.untestable_share: float = 1 - testable.nnz / max(self.targets.matrix.nnz, 1)
        # A row whose class its trial never saw says nothing about the final model's confidence.
        self.teachable: Array = (np.diff(testable.indptr) > 0) | targets.multi
        scores = {(trial.name, trial.split): trial.scores for trial in trials}
        self._scores = {
            name: np.concatenate([scores[name, split] for split in range(len(splits))])
            for name in {trial.name for trial in trials}
        }
        self._blocks = deal(self.targets, FOLDS, 0)

    def settle(
        self, members: Sequence[str], rows: Ints | None = None, final: bool = True
    ) -> tuple[Calibration, Decision]:
        """Fit the calibration and the decision rule on some held-out rows, by default all."""
        rows = np.arange(len(self.rows)) if rows is None else rows
        rows = rows[self.teachable[rows]]
        scores, targets = self.scores(members, rows), self.targets.take(rows)
        calibration = calibrate(scores, targets, self.prior, final)
        probabilities = to_probabilities(calibration.logits(scores), targets.multi)
        return calibration, tune_decision(
            probabilities, targets, self.prior, self.metric, self.class_weights
        )

    def outcome(self, members: Sequence[str], final: bool = False) -> Outcome:
        """Predict each block of rows with the calibration and decision rule of the others.

        `final` calibrates as for a finished model, which takes longer than a ranking needs.
        """
        multi = self.targets.multi
        order, predicted = [], []
        probabilities = np.zeros(self.targets.matrix.shape, np.float32)
        losses = np.zeros(len(self.rows))
        for block in np.unique(self._blocks):
            rows = np.flatnonzero(self._blocks == block)
            others = np.flatnonzero(self._blocks != block)
            calibration, decision = self.settle(members, others, final)
            logits = calibration.logits(self.scores(members, rows))
            probabilities[rows] = to_probabilities(logits, multi)
            losses[rows] = log_loss(logits, self.targets.matrix[rows].toarray(), multi)[0]
            order.append(rows)
            predicted.append(decision.choose(probabilities[rows]))
        in_order = vstack(predicted, "csr")[np.argsort(np.concatenate(order))]
        return Outcome(tuple(members), in_order, probabilities, losses)

    def majority(self) -> Outcome:
        """Always answer the commonest class or, if mistakes differ in cost, the cheapest."""
        shares = np.tile(self.prior, (len(self.rows), 1))
        commonest = np.tile(self.targets.totals == self.targets.totals.max(), (len(self.rows), 1))
        predicted = Decision(np.ones(len(self.prior))).choose(commonest)
        if self.targets.costs is not None:
            cheapest = Decision(np.ones(len(self.prior)), ratings=self.costs.ratings)
            cheapest = cheapest.weighted(self.costs.class_weights, self.prior)
            predicted = cheapest.choose(np.tile(self.targets.totals, (len(self.rows), 1)))
        logits = np.log(shares / (1 - shares) if self.targets.multi else shares)
        losses = log_loss(logits, self.targets.matrix.toarray(), self.targets.multi)[0]
        return Outcome((), predicted, shares, losses)

    def scores(self, members: Sequence[str], rows: Ints) -> Floats:
        """Return raw scores as (members, rows, classes)."""
        return np.stack([self._scores[name][rows] for name in members])


@dataclass(frozen=True, eq=False)
class Settled:
    """One candidate's held-out predictions, and what a finished model takes from its scores."""

    held_out: HeldOutScores
    outcome: Outcome
    calibration: Calibration
    decision: Decision

    @classmethod
    def of(cls, held_out: HeldOutScores, outcome: Outcome) -> Self:
        """Fit the calibration and the decision rule on all held-out rows."""
        return cls(held_out, outcome, *held_out.settle(outcome.members))
