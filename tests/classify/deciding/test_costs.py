import numpy as np
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score, mean_absolute_error

from ownwords import InputError
from ownwords.classify.deciding.costs import (
    MistakeCosts,
    checked_class_weights,
    cost_figures,
    ratings_of,
)
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.evaluating.metrics import Tally
from ownwords.classify.labels import indicator

random = np.random.default_rng(0)
TRUE = random.integers(5, size=300)
GIVEN = (TRUE + random.integers(-1, 3, size=300)).clip(0, 4)
TRUTH, PREDICTED = indicator(TRUE[:, None], 5), indicator(GIVEN[:, None], 5)
ROW_WEIGHTS, CLASS_WEIGHTS = random.random(300), np.array([1, 7, 1, 0.5, 2])


def test_errors_of_ratings_equal_scikit_learns():
    costs = MistakeCosts(ratings=np.arange(1.0, 6))
    error = mean_absolute_error(TRUE, GIVEN, sample_weight=ROW_WEIGHTS)
    kappa = cohen_kappa_score(TRUE, GIVEN, weights="quadratic", sample_weight=ROW_WEIGHTS)
    found = cost_figures(TRUTH, PREDICTED, [1, 2, 3, 4, 5], costs, ROW_WEIGHTS)
    assert found == pytest.approx({"mean_absolute_error": error, "weighted_kappa": kappa})
    assert Tally.of(TRUTH, PREDICTED, ROW_WEIGHTS, costs).closeness == pytest.approx(1 - error / 4)


def test_a_rating_that_the_model_never_saw_counts_by_its_number():
    truth, predicted = indicator([[2]], 3), indicator([[1]], 3)
    costs = MistakeCosts(ratings=np.array([1.0, 2.0]))
    assert cost_figures(truth, predicted, ["1", "2", "5"], costs)["mean_absolute_error"] == 3


def test_cost_weighted_accuracy_is_accuracy_with_each_row_weighted_by_its_class():
    costs, weights = MistakeCosts(CLASS_WEIGHTS), CLASS_WEIGHTS[TRUE]
    found = Tally.of(TRUTH, PREDICTED, None, costs).cost_weighted_accuracy
    assert found == pytest.approx(accuracy_score(TRUE, GIVEN, sample_weight=weights))
    cost = weights[TRUE != GIVEN].sum() / 300
    assert cost_figures(TRUTH, PREDICTED, range(5), costs) == pytest.approx({"cost": cost})


def test_of_several_labels_a_missed_one_costs_its_weight_and_a_wrong_one_1():
    truth, predicted = indicator([[0, 1], [], [1]], 3), indicator([[0, 2], [1], [1]], 3)
    costs = MistakeCosts(np.array([3, 7, 5]), multi=True)
    assert costs.of_rows(truth, predicted).tolist() == [8, 1, 0]


@pytest.mark.parametrize("weights", [None, CLASS_WEIGHTS])
def test_the_median_has_the_least_expected_cost(weights):
    ratings = ratings_of(["1", "10", "2", "3", "7"])  # As they sort as text.
    probabilities = np.random.default_rng(1).dirichlet(np.ones(5), 200)
    decision = Decision(np.ones(5), ratings=ratings).weighted(weights, np.full(5, 0.2))
    masses = probabilities if weights is None else probabilities * weights
    cheapest = (masses @ abs(ratings[:, None] - ratings)).argmin(1)
    assert decision.choose(probabilities).indices.tolist() == cheapest.tolist()


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("first", [np.array([9.0, 1, 0.2]), "balanced"])
def test_new_class_weights_replace_the_old(multi, first):
    plain, prior = Decision(np.full(3, 0.5), multi), np.array([0.1, 0.3, 0.6])
    second, probabilities = np.array([1.0, 4, 1]), np.random.default_rng(2).random((500, 3))
    twice = plain.weighted(first, prior).weighted(second, prior).choose(probabilities)
    assert not (twice != plain.weighted(second, prior).choose(probabilities)).nnz


def test_a_rating_is_a_number_or_starts_with_one():
    assert ratings_of([3, 0.5, "-1", "4 stars", "2.5/5", "5."]).tolist() == [3, 0.5, -1, 4, 2.5, 5]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["high", "low"], "Number the labels"),
        (["1,5", "2"], "Number the labels"),
        (["1 star", "1 stars"], "same number"),
    ],
)
def test_labels_without_a_clear_number_are_refused(classes, message):
    with pytest.raises(InputError, match=message):
        ratings_of(classes)


@pytest.mark.parametrize("weight", [1e300, 1e-300])
def test_a_class_weight_that_would_overflow_is_refused(weight):
    with pytest.raises(InputError, match="Give 1e-12 to 1e"):
        checked_class_weights({"a": weight}, ["a", "b"])
