import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.targets import Targets
from ownwords.runtime.threads import SERIAL
from ownwords.selection.paired import Bootstrap, interval
from ownwords.selection.splitting.splits import cross_validation, deal, join_groups
from ownwords.text.duplicates import duplicate_of
from ownwords.text.tokenizer import Tokenizer


def test_duplicates_and_groups_are_joined():
    texts = ["Hello  there", "other", "hello there", "third", "fourth", "fifth"]
    duplicates = duplicate_of(TrainingData.read(texts, (), Tokenizer(), SERIAL).labelled)
    assert join_groups(duplicates, None).tolist() == [0, 1, 0, 2, 3, 4]
    groups = ["a", "b", "b", None, None, "a"]
    assert join_groups(duplicates, groups).tolist() == [0, 0, 0, 1, 2, 0]


@pytest.mark.slow
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=2, max_size=60))
def test_folds_cover_every_row_once_and_keep_groups_whole(rows):
    labels, groups = map(np.array, zip(*rows, (0, 98), (0, 99), strict=True))
    splits = cross_validation(Targets.of(labels.tolist()).grouped(groups), 0)
    assert sorted(np.concatenate([split.held for split in splits])) == list(range(len(labels)))
    for split in splits:
        assert len(split.train) + len(split.held) == len(labels) > len(split.held)
        assert not set(groups[split.train]) & set(groups[split.held])


@given(st.lists(st.integers(0, 6), min_size=5, max_size=80))
def test_every_class_is_spread_evenly(labels):
    piles = deal(Targets.of(labels), 5, 0)
    for chosen in [np.ones(len(labels), bool), *(np.array(labels) == c for c in set(labels))]:
        assert np.ptp(np.bincount(piles[chosen], minlength=5)) <= 1


@pytest.mark.slow
def test_much_data_needs_one_fold_unless_a_class_is_rare():
    assert [len(s.held) for s in cross_validation(Targets.of([0, 1] * 50_000), 0)] == [10_000]
    assert len(cross_validation(Targets.of([0] * 99_800 + [1] * 200), 0)) == 3


def test_interval_matches_the_binomial_and_widens_for_duplicates():
    truth, guess = Targets.of([0, 1] * 200), Targets.of([0, 1] * 150 + [1, 0] * 50).matrix
    low, high = interval(Bootstrap(truth, 0).scores(guess, "accuracy"))
    assert (low, high) == pytest.approx(tuple(binomtest(300, 400).proportion_ci()), abs=0.01)
    wide = interval(Bootstrap(truth.grouped(np.arange(400) // 4), 0).scores(guess, "accuracy"))
    assert (wide[1] - wide[0]) / (high - low) == pytest.approx(2, abs=0.3)
