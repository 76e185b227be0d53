import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import binomtest, permutation_test

from ownwords.classify.deciding.costs import MistakeCosts
from ownwords.classify.evaluating.changes import changes_between, sign_flip_test


def one_hot(labels, classes=3):
    return csr_array(np.eye(classes)[labels])


def compared(true, old, new, costs=None, groups=None, classes=(1, 2, 3)):
    matrices = (one_hot(labels, len(classes)) for labels in (true, old, new))
    groups = np.arange(len(true)) if groups is None else np.array(groups)
    return changes_between(*matrices, classes, costs or MistakeCosts(), groups)


@pytest.mark.parametrize(("fixed", "broke"), [(0, 1), (5, 0), (6, 0), (9, 9), (71, 98), (400, 350)])
def test_right_or_wrong_answers_get_mcnemars_exact_test(fixed, broke):
    old, new = [1] * fixed + [0] * broke + [1, 0], [0] * fixed + [1] * broke + [2, 0]
    found = compared([0] * len(old), old, new)
    expected = binomtest(fixed, fixed + broke).pvalue
    assert found["p_value"] == pytest.approx(expected)
    assert (found["fixed"], found["broke"], found["changed"]) == (fixed, broke, fixed + broke + 1)
    assert found["classes"] == [{"label": 1, "fixed": fixed, "broke": broke}]
    assert found["new"] - found["old"] == pytest.approx((broke - fixed) / len(old))
    clear = "better" if fixed > broke else "worse"
    assert found["outcome"] == (clear if expected < 0.05 else "unclear")
    assert (found["interval"][0] < 0 < found["interval"][1]) == (expected >= 0.05)


@pytest.mark.parametrize("seed", range(3))
def test_differences_of_several_sizes_get_a_permutation_test(seed):
    differences = np.random.default_rng(seed).choice([-1, -0.3, 0, 1, 2, 2.5], 12)
    exact = permutation_test([differences], np.sum, permutation_type="samples")
    assert sign_flip_test(differences) == pytest.approx(exact.pvalue, abs=0.01)


def test_the_interval_covers_the_true_difference():
    random, covered = np.random.default_rng(0), 0
    for _ in range(150):
        kinds = random.choice(3, 300, p=[0.08, 0.05, 0.87])  # Fixed, broke, right both times.
        low, high = compared([0] * 300, (kinds == 0) * 1, (kinds == 1) * 1)["interval"]
        covered += low <= -0.03 <= high
    assert 0.93 <= covered / 150 < 1


def test_copies_of_one_text_are_one_piece_of_evidence():
    answers = [0] * 20, [1] * 20, [0] * 20
    assert compared(*answers)["outcome"] == "better"
    assert compared(*answers, groups=[0] * 10 + [1] * 10)["p_value"] == 0.5


def test_the_measure_follows_the_costs():
    true, old, new = [0, 0, 1, 3], [2, 0, 1, 0], [1, 0, 0, 2]
    classes = 1, 2, 3, "7 stars"  # The model never saw the last.
    rated = compared(true, old, new, MistakeCosts(ratings=np.arange(1.0, 4)), classes=classes)
    assert (rated["measure"], rated["old"], rated["new"]) == ("absolute_error", 2, 1.5)
    weighted = compared(true, old, new, MistakeCosts(np.array([1.0, 10, 1])), classes=classes)
    assert (weighted["measure"], weighted["old"], weighted["new"]) == ("cost", 0.5, 3)


def test_the_same_answers_are_no_difference():
    found = compared([0, 1], [0, 2], [0, 2])
    assert (found["p_value"], found["interval"], found["outcome"]) == (1, [0, 0], "unclear")
