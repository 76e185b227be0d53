import json
from itertools import combinations

import numpy as np
import pytest

import ownwords
from ownwords import InputError, TextClassifier
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.targets import Targets
from ownwords.runtime.threads import SERIAL
from ownwords.selection.splitting.copies import Copies
from ownwords.selection.splitting.validation import GivenRows, LaterRows
from ownwords.text.tokenizer import Tokenizer


def copies_among(texts, labels, tokenizer="words"):
    data = TrainingData.read(texts, (), Tokenizer(tokenizer), SERIAL)
    return Copies.among(data, Targets.of(labels), SERIAL)


def fitted(texts, labels, **more):
    return TextClassifier("tfidf", n_jobs=1).fit(texts, labels, **more)


def promised(model):
    return model.results_["candidates"][0]["accuracy"]


@pytest.mark.slow
def test_copies_under_other_ticket_numbers_do_not_flatter(topical):
    texts, labels = topical(1200, share=0.15)
    tickets = [f"Ticket #{10_000 + i}: {text}" for i, text in enumerate(texts[:200] * 5)]
    model = fitted(tickets, labels[:200] * 5)
    assert promised(model) == pytest.approx(model.score(texts[200:], labels[200:]), abs=0.07)
    assert promised(model) < 0.85
    assert "nearly repeat an earlier one: 800" in model.results_["warnings"][0]


@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_a_word_that_changes_the_label_parts_two_texts(topical, tokenizer):
    others, labels = topical(30)
    start = "the new card that I ordered last week has"
    texts = [f"{start} arrived", f"{start} not arrived", f"{start} just arrived", *others]
    copies = copies_among(texts, ["art", "law", "art", *labels], tokenizer)
    assert (1, 0) in zip(copies.pairs.rows, copies.pairs.earlier, strict=True)
    assert copies.families.tolist() == [0, 1, 0, *range(3, 33)]


def test_a_chain_of_similar_texts_never_swallows_its_class():
    words = ["".join(letters) for letters in combinations("abcdefghijklmnop", 3)]
    texts = [" ".join(words[start : start + 12]) for start in range(400)]
    copies = copies_among(texts, ["a"] * 200 + ["b"] * 200)
    assert 20 < np.bincount(copies.families).max() <= 40
    assert "too large to keep on one side" in copies.warnings()[1]


def test_every_period_is_scored_after_all_earlier_rows():
    times = np.random.default_rng(0).integers(40, size=300)
    targets = Targets.of([0, 1, 2] * 100)
    validation = LaterRows(targets, times)
    for splits, count in (validation.splits(0), 5), (validation.repeated_splits(3, 5, 0), 3):
        held = np.concatenate([split.held for split in splits])
        assert len(splits) == count
        assert sorted(held) == np.flatnonzero(times >= times[held].min()).tolist()
        assert len(held) == pytest.approx(150, abs=10)
        for split in splits:
            assert split.train.tolist() == np.flatnonzero(times < times[split.held].min()).tolist()


def test_classes_on_one_side_of_time_are_named():
    labels = ["old", "always"] * 10 + ["new", "always"] * 10
    unscored, untrained = LaterRows(Targets.of(labels), np.arange(40)).warnings()
    assert unscored.endswith("not scored: 'old'.")
    assert untrained.endswith("first appear: 'new'.")


def test_rows_that_share_a_group_with_training_are_not_scored():
    targets = Targets.of([0, 1] * 3).grouped(np.array([0, 1, 2, 0, 3, 3]))
    later, given = LaterRows(targets, np.array([1, 1, 1, 2, 2, 2])), GivenRows(targets, 3)
    for validation in later, given:
        [split] = validation.splits(0)
        assert (split.train.tolist(), split.held.tolist()) == ([0, 1, 2], [4, 5])
    assert "1 of 3" in given.warnings()[0]


@pytest.mark.slow
def test_time_shows_the_drift_that_folds_hide(topical):
    """Each period has words of its own, and the final model learns from all of them."""
    texts, labels = topical(400, share=0.5, words=5)
    days = np.arange(400) // 40
    texts = [
        " ".join(word + "abcdefghij"[day] for word in text.split())
        for text, day in zip(texts, days, strict=True)
    ]
    by_time = fitted(texts, labels, times=days)
    assert promised(by_time) < 0.5 < 0.9 < promised(fitted(texts, labels))
    assert by_time.results_["held_out"] == 200


@pytest.mark.slow
def test_valid_rows_are_scored_and_never_trained_on(topical):
    texts, labels = topical(300, share=0.13)
    model = fitted(texts[:150], labels[:150], valid=(texts[150:], labels[150:]))
    assert model.results_["held_out"] == 150
    assert promised(model) == pytest.approx(model.score(texts[150:], labels[150:]), abs=0.04)
    assert promised(model) < 0.9 < model.score(texts[:150], labels[:150])


@pytest.mark.slow
def test_valid_labels_are_read_as_the_training_ones(topical):
    texts, names = topical(90)
    labels = [["art", "law", "sea"].index(name) for name in names]
    valid = texts[60:], [*map(str, labels[60:-2]), None, "new"]
    model = fitted(texts[:60], labels[:60], valid=valid, sample_weight=[1, 2] * 30)
    assert model.results_["held_out"] == 29
    assert promised(model) > 0.85
    assert "only validation rows have: 'new'" in model.results_["warnings"][-1]


@pytest.mark.slow
def test_the_advice_is_about_the_rows_that_were_scored(topical):
    texts, labels = topical(180)
    train = [*texts[:150], "a text of its own"], [*labels[:150], "zoo"]
    others = [row for row in range(150, 180) if labels[row] != "sea"]
    few = fitted(*train, valid=([texts[row] for row in others], [labels[row] for row in others]))
    assert f"With only {len(others)} validation texts the figure" in few.results_["verdict"]
    tiny, unscored = few.results_["warnings"]
    assert "one or two separate examples: 'zoo'." in tiny
    assert "no validation row has: 'sea'." in unscored

    one_class = fitted(*train, valid=(texts[-1:], labels[-1:]))
    assert "For a score, give validation texts of each class" in one_class.results_["verdict"]
    by_class = fitted(*train, times=[int(label == "sea") for label in train[1]])
    assert "For a score, label earlier and later texts" in by_class.results_["verdict"]
    assert not any("Holding them out" in warning for warning in by_class.results_["warnings"])


@pytest.mark.slow
def test_compare_takes_both(topical):
    texts, labels = topical(120)
    options = {"method": "tfidf", "trials": 2, "label_counts": [20], "n_jobs": 1}
    later = ownwords.compare(texts, labels, times=range(120), **options).results
    given = ownwords.compare(texts[:80], labels[:80], valid=(texts[80:], labels[80:]), **options)
    assert (later["held_out"], later["curves"]["counts"]) == (60, [20, 60])
    assert (given.results["held_out"], given.results["curves"]["counts"]) == (40, [20, 80])


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"times": [1] * 4}, "same time"),
        ({"times": [1, 2]}, "times has 2 items"),
        ({"times": [1, 1, 2, 2], "groups": [1, 2, 1, 2]}, "Every later row"),
        ({"times": [1, 2, 3, 4], "valid": (["e"], ["x"])}, "Give one of them"),
        ({"valid": (["a", "b"], ["x", "y"])}, "Every row of `valid` repeats"),
        ({"valid": (["e"], [None])}, "No row of `valid` has a label"),
        ({"valid": (["e"], ["x", "y"])}, "In `valid`: X has 1 texts"),
        ({"valid": ["e", "f", "g"]}, "must be a pair"),
        ({"valid": (["e"], ["z"])}, r"None of the labels of `valid` \('z'\) is a training label"),
        ({"valid": (["e"], [["x", "y"]])}, "training rows have one label each"),
        ({"valid": (["e"], np.array([[0, 1]]))}, "0/1 matrix"),
    ],
)
def test_what_cannot_be_validated_is_refused(more, message):
    with pytest.raises(InputError, match=message):
        fitted(["a", "b", "c", "d"], ["x", "y", "x", "y"], **more)


@pytest.mark.slow
def test_the_flags(cli, topical, write_csv, tmp_path):
    texts, labels = topical(100)
    days = [f"{1 + i % 25}/{1 + i // 25}/2024" for i in range(100)]
    rows, header = list(zip(texts, labels, days, strict=True)), ["body", "topic", "sent"]
    train = write_csv(tmp_path / "train.csv", header, rows[:80][::-1])
    valid = write_csv(tmp_path / "valid.csv", header[:2], [row[:2] for row in rows[80:]])
    command = "fit", train, "-o", tmp_path / "model", "--method", "tfidf", "--label", "topic"
    later, given = (
        cli(*command, "--time", "sent", "--json"),
        cli(*command, "--valid", valid, "--json"),
    )
    assert "from 2024-01-01 to 2024-04-05" in later.err
    assert [json.loads(done.out)["held_out"] for done in (later, given)] == [40, 20]
    assert "no column 'when'" in cli(*command, "--time", "when").err


@pytest.mark.slow
def test_the_labels_that_a_promise_lacks_are_validation_rows(topical):
    texts, labels = topical(306)
    model = fitted(texts[:300], labels[:300], valid=(texts[300:], labels[300:]))
    assert 32 - 6 <= model.promise(0.95)["more_labels"] <= 40  # 95% takes 32 right answers.
