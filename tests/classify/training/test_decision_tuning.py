import numpy as np

from ownwords.classify.evaluating.metrics import Tally
from ownwords.classify.training.decision_tuning import tune_decision
from ownwords.classify.training.targets import Targets


def test_thresholds_approach_half_the_best_f1():
    """For calibrated probabilities that is the optimum (Lipton et al. 2014)."""
    random = np.random.default_rng(0)
    probabilities = np.c_[random.beta(1, 6, 20000), random.beta(0.2, 0.2, 20000)]
    rows = [
        np.flatnonzero(row).tolist() for row in random.random(probabilities.shape) < probabilities
    ]
    targets = Targets.of(rows)
    decision = tune_decision(probabilities, targets, targets.prior, "macro_f1", None)
    best = Tally.of(targets.matrix, decision.choose(probabilities)).f1
    np.testing.assert_allclose(decision.thresholds, best / 2, atol=0.06)
