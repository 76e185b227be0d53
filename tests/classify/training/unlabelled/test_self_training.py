import numpy as np
import pytest

from ownwords import TextClassifier
from ownwords.classify.training.heads.logistic import Regression
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.neighbour_graph import NeighbourGraph
from ownwords.classify.training.unlabelled.self_training import (
    fit_with_guesses,
    unlabelled_shares,
    with_shares,
)
from ownwords.runtime.threads import SERIAL


@pytest.mark.slow
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.65, 0.35)])
def test_guessed_labels_improve_a_head_with_few_labels(shares, blobs):
    graph = NeighbourGraph(blobs(1000, 0, shares)[0], SERIAL)
    test, truth = blobs(2000, 1)
    gains = []
    for seed in range(2, 8):
        rows, labels = blobs(20, seed)
        targets = Targets.of(labels.tolist())
        heads = Regression(rows, targets).head(3), fit_with_guesses(rows, targets, graph, 3, SERIAL)
        plain, taught = ((head.scores(test).argmax(1) == truth).mean() for head in heads)
        gains.append(taught - plain)
    assert np.mean(gains) > 0.02


def test_sure_guesses_set_the_shares_and_blank_ones_leave_the_labelled():
    targets = Targets.of([0] * 300 + [1] * 100)
    sure = np.eye(2, dtype="f4")[[0] * 10 + [1] * 90]
    np.testing.assert_allclose(unlabelled_shares(sure, targets), [0.1, 0.9], atol=0.02)
    np.testing.assert_allclose(unlabelled_shares(sure * 0 + 0.5, targets), [0.75, 0.25], atol=0.01)


def test_five_rows_a_class_go_half_way_to_the_guessed_shares():
    sure = np.eye(2, dtype="f4")[[0] * 10 + [1] * 90]
    np.testing.assert_allclose(unlabelled_shares(sure, Targets.of([0, 1] * 5)), [0.3, 0.7])


def test_balancing_gives_each_class_its_share_and_keeps_the_odds_ratios():
    guesses = np.random.default_rng(0).dirichlet([2, 2, 2], 200)
    balanced = with_shares(guesses, np.array([0.6, 0.3, 0.1]))
    np.testing.assert_allclose(balanced.sum(1), 1, atol=1e-6)
    np.testing.assert_allclose(balanced.mean(0), [0.6, 0.3, 0.1], atol=1e-3)
    assert np.linalg.matrix_rank(balanced / guesses, tol=1e-4) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("labels", "members"), [(20, ["content"]), (200, None)])
def test_very_few_labels_leave_the_labels_only_methods_out_of_the_blend(labels, members, topical):
    texts, truth = topical(900, ("art", "law"), words=400, share=0.15, length=80)
    numbers = [int(label == "law") for label in truth]
    model = TextClassifier().fit(texts[:labels], numbers[:labels], texts[labels:])
    tried = [set(candidate["members"]) for candidate in model.results_["candidates"]]
    if members is None:
        assert {"content", "nb-tfidf"} in tried
    else:
        assert tried[0] == set(members)
