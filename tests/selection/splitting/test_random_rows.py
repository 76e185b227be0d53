"""Scores and promises rest on the rows that were drawn at random."""

import json

import numpy as np
import pytest

import ownwords
from ownwords.classify.training.targets import Targets
from ownwords.selection.splitting.validation import validation_for


def test_only_random_rows_are_held_out_and_their_copies_are_not_trained_on():
    random = np.arange(120) % 3 == 0
    targets = Targets.of(["a", "b"] * 60).drawn_as(random).grouped(np.arange(120) // 2)
    validation = validation_for(targets, 120, None)
    for splits in validation.splits(0), validation.repeated_splits(5, 5, 0):
        held = np.concatenate([split.held for split in splits])
        assert sorted(held) == np.flatnonzero(random).tolist()
        for split in splits:
            assert set(split.train) == set(range(120)) - {*split.held, *(split.held ^ 1)}


def test_the_classes_shares_are_those_of_the_random_rows():
    labels = ["common"] * 90 + ["rare"] * 10 + ["common", "rare"] * 200
    prior = Targets.of(labels).drawn_as(np.arange(500) < 100).prior
    assert prior == pytest.approx([0.9, 0.1], abs=0.02)


def test_a_handful_of_random_rows_sets_no_share():
    prior = Targets.of(list("abcd") * 5).drawn_as(np.isin(np.arange(20), [0, 4])).prior
    assert prior == pytest.approx([0.25] * 4)


@pytest.fixture
def fit(cli, topical, write_csv, tmp_path):
    """Fit on so many easy random rows, and 60 chosen ones that hold no clue to their labels."""

    def run(random_rows, *more, chosen="doubtful"):
        rows = [(*row, "random") for row in zip(*topical(random_rows, share=0.8), strict=True)]
        rows += [(*row, chosen) for row in zip(*topical(60, seed=1, share=0), strict=True)]
        data = write_csv(tmp_path / "data.csv", ["text", "label", "reason"], rows)
        return cli("fit", data, "-o", tmp_path / "model", "--method", "tfidf", "--json", *more)

    return run


def test_the_score_and_the_promise_describe_the_random_rows(fit):
    results = json.loads(fit(45, "--precision", 0.9).out)
    assert (results["validation"]["kind"], results["held_out"]) == ("random", 45)
    assert results["candidates"][0]["score"] > 0.95
    assert results["promise"]["answered"] > 0.9


def test_rows_without_a_mark_are_scored_as_ever(fit):
    results = json.loads(fit(45, chosen="").out)
    assert (results["validation"]["kind"], results["held_out"]) == ("folds", 105)


def test_too_few_random_rows_give_no_score_and_no_promise(fit, cli, tmp_path):
    assert "drawn at random" in fit(29, "--precision", 0.9).err
    results = json.loads(fit(29).out)
    assert "needs 30 labelled texts drawn at random, and there are 29" in results["verdict"]
    assert "%" not in results["verdict"]
    assert "promises" not in results
    model, data = tmp_path / "model", tmp_path / "data.csv"
    report = (model / "report.html").read_text("utf-8")
    assert "needs texts drawn at random" in report
    assert "How much can it answer?" not in report
    assert "drawn at random" in cli("predict", model, data, "--precision", 0.9).err
    assert "Rows that were chosen for labelling: 60" in cli("evaluate", model, data).err


def test_chosen_rows_may_be_trained_on_but_not_validated_on(topical):
    texts, labels = topical(80)
    model = ownwords.TextClassifier("tfidf", precision=0.5)
    model.fit(texts[:40], labels[:40], reasons=["rare"] * 40, valid=(texts[40:], labels[40:]))
    assert "% accuracy" in model.results_["verdict"]
    with pytest.raises(ownwords.InputError, match="drawn at random"):
        model.fit(texts, labels, reasons=["rare"] * 80, times=range(80))
    with pytest.raises(ownwords.InputError, match="reasons"):
        model.fit(texts, labels, reasons=["hard"] * 80)
