from dataclasses import replace

import numpy as np
from scipy.special import softmax

from ownwords.classify.deciding.costs import MistakeCosts
from ownwords.classify.training.calibration import calibrate
from ownwords.classify.training.targets import Targets


def test_calibration_recovers_true_probabilities_and_ignores_noise(noisy_classes):
    logits, labels = noisy_classes(6000, 2, shares=(0, 1, 3))
    targets, noise = Targets.of(labels.tolist()), noisy_classes(6000, seed=1)[0]
    scores = np.stack([logits * 10, noise])
    found = softmax(calibrate(scores, targets, targets.prior).logits(scores), 1)
    assert abs(found - softmax(2 * logits + [0, 1, 3], 1)).mean() < 0.01


def test_several_labels_are_calibrated_where_one_sigmoid_would_not_fit():
    random = np.random.default_rng(0)
    scores = random.normal(size=(1, 20000, 3)).astype("f4")
    true = 0.8 / (1 + np.exp(3 - 3 * scores[0]))
    targets = Targets.of([np.flatnonzero(row).tolist() for row in random.random(true.shape) < true])
    found = 1 / (1 + np.exp(-calibrate(scores, targets, targets.prior).logits(scores)))
    assert abs(found - true)[scores[0] > 2].mean() < 0.04


def test_the_surest_predictions_allow_for_wrong_labels(noisy_classes):
    logits, labels = noisy_classes(8000, 4, shares=(0, 0))
    labels[::12] = np.random.default_rng(1).integers(2, size=len(labels[::12]))
    targets, scores = Targets.of(labels.tolist()), (logits - logits.mean(1, keepdims=True))[None]

    def excess_at_the_top(final):
        found = softmax(calibrate(scores, targets, targets.prior, final).logits(scores), 1)
        top = np.argsort(found.max(1))[-2000:]
        return (found.max(1) - (found.argmax(1) == labels))[top].mean()

    assert excess_at_the_top(False) > 0.025 and abs(excess_at_the_top(True)) < 0.01


def test_ratings_pool_the_evidence_of_their_classes():
    random, ratings = np.random.default_rng(0), np.arange(5.0)
    true = random.normal(size=(3000, 1)) * (ratings - 2)
    plain = Targets.of((true + random.gumbel(size=true.shape)).argmax(1).tolist())
    scores = (true + random.normal(size=true.shape))[None].astype("f4")

    def error(targets):
        found = calibrate(scores, targets, targets.prior).logits(scores)
        return abs(softmax(found, 1) - softmax(true, 1)).mean()

    assert error(replace(plain, costs=MistakeCosts(ratings=ratings))) < 0.6 * error(plain)
