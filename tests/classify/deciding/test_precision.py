import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve

from ownwords.classify.deciding.precision import Thresholds, precision_curve, promise_sentence
from ownwords.classify.evaluating.reliability import reliability, reliability_sentence


def answers(count, seed=0, power=1.0):
    """Confidence that is true for a power of 1, too high above that, and too low below."""
    random = np.random.default_rng(seed)
    confidence = random.beta(4, 0.8, count)
    return confidence, random.random(count) < confidence**power


def test_precision_equals_scikit_learns_with_ties_and_weights():
    confidence, right = answers(300)
    confidence, weights = confidence.round(2), np.random.default_rng(1).random(300)
    precision, _, thresholds = precision_recall_curve(right, confidence, sample_weight=weights)
    found = Thresholds.of(confidence, right, weights)
    np.testing.assert_allclose(found.confidence, thresholds[::-1])
    np.testing.assert_allclose(found.precision, precision[-2::-1])


def test_the_curve_ends_with_every_text_and_has_wilsons_bound():
    confidence, right = answers(1000)
    curve = precision_curve(confidence, right)
    low = binomtest(int(right.sum()), 1000).proportion_ci(method="wilson").low
    assert len(curve) == 100 and curve[-1]["answered"] == 1
    assert curve[-1]["low"] == pytest.approx(low, abs=1e-5)
    assert precision_curve(confidence[:0], right[:0]) == []


def test_a_text_with_several_labels_is_answered_once():
    texts = np.array([0, 0, 2]), 4
    curve = precision_curve(np.array([0.9, 0.8, 0.7]), np.array([1, 0, 1]), texts=texts)
    assert [(point["answered"], point["precision"]) for point in curve] == [
        (0.25, 1),
        (0.25, 0.5),
        (0.5, 2 / 3),
    ]


def test_a_promise_usually_holds_for_new_texts_and_wastes_little():
    fresh = np.sort(answers(50_000, 999)[0])[::-1]
    true_precision = fresh.cumsum() / np.arange(1, 50_001)
    promises = [Thresholds.of(*answers(1000, seed)).promise(0.95, 1000) for seed in range(100)]
    counts = np.array([(fresh >= promise["threshold"]).sum() for promise in promises])
    assert (true_precision[counts - 1] >= 0.95).mean() > 0.7
    assert (true_precision[counts - 1] >= 0.94).mean() > 0.9
    assert counts.mean() > 0.85 * (true_precision >= 0.95).sum()


def test_the_labels_that_it_asks_for_are_enough_to_prove_the_promise():
    def promise(rows):
        return Thresholds.of(np.full(rows, 0.9), np.ones(rows)).promise(0.99, rows)

    few = promise(25)
    assert few["threshold"] is None and few["answered"] == 0
    assert f"about {few['more_labels']} more" in promise_sentence(few)
    assert promise(25 + few["more_labels"])["answered"] == 1
    assert promise(15 + few["more_labels"])["threshold"] is None


def test_no_number_of_labels_is_named_for_a_model_that_is_not_good_enough():
    promise = Thresholds.of(np.full(500, 0.9), np.arange(500) % 5 > 0).promise(0.95, 500)
    assert promise["more_labels"] is None and "even the surest" in promise_sentence(promise)


@pytest.mark.parametrize(
    ("power", "direction", "words"),
    [
        (1.5, "overconfident", "too high"),
        (0.5, "underconfident", "too low"),
        (1, "calibrated", "no clear direction"),
    ],
)
def test_it_says_which_way_confidence_is_off(power, direction, words):
    confidence, right = answers(4000, power=power)
    found = reliability(confidence, right)
    assert found["direction"] == direction and words in reliability_sentence(found)
    assert found["bias"] == pytest.approx(confidence.mean() - right.mean())
    assert found["top"]["accuracy"] == right[confidence >= 0.95].mean()


def test_errors_that_cancel_out_are_not_called_calibrated():
    confidence = np.repeat([0.6, 0.9], 1000)
    assert reliability(confidence, np.arange(2000) % 4 > 0)["direction"] == "mixed"


@pytest.mark.parametrize(("answers", "is_promised"), [(14, False), (31, False), (32, True)])
def test_a_short_run_without_a_mistake_proves_nothing(answers, is_promised):
    assert (0.95**answers <= 0.2) == is_promised
    found = Thresholds.of(np.linspace(0.9, 1, answers), np.ones(answers, bool))
    promise = found.promise(0.95, answers)
    assert (promise["threshold"] is not None) == is_promised
    assert is_promised or answers + promise["more_labels"] >= 32
