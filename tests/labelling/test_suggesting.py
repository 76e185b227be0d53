"""The engine behind `suggest`, and its Python form."""

from collections import Counter

import numpy as np
import pytest

import ownwords
from ownwords.jobs.labelling.suggest import PoolOptions, open_pool
from ownwords.labelling import pool as pools
from ownwords.labelling.answers import Answers
from ownwords.labelling.covering import best_cover, weighted_sample
from ownwords.labelling.snapshot import Snapshot

TOPICS = "art", "law", "sea", "gym", "zoo", "ink"
ONE_THREAD = PoolOptions(threads=1)


@pytest.fixture(scope="module")
def skewed(topical):
    """A pool in which the last class has one text in forty, and its labels."""
    texts, labels = topical(600, TOPICS, share=0.5, p=[0.4, 0.3, 0.1, 0.1, 0.075, 0.025])
    return open_pool(texts, ONE_THREAD), labels


def first(labels, count, **more):
    return Answers(labels=dict(enumerate(labels[:count])), **more)


def test_each_choice_raises_the_cover_most():
    """The oracle works out the whole cover anew for every candidate."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(203, 8)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights, seen = random.random(200), [200, 201, 202]

    def cover_with(row):
        return weights @ (vectors[:200] @ vectors[[*seen, row]].T).clip(0).max(1)

    for _ in range(10):
        seen.append(max(range(200), key=cover_with))
    assert best_cover(vectors[:200], weights, vectors[200:], 10) == seen[3:]
    assert sorted(best_cover(vectors[:200], weights, vectors[200:], 300)) == list(range(200))


def test_a_weighted_sample_stands_for_the_whole():
    random = np.random.default_rng(0)
    weights = random.random(200) ** 4
    totals = np.zeros(200)
    for _ in range(2000):
        drawn, new_weights = weighted_sample(weights, 50, random)
        totals[drawn] += new_weights
    light = weights < 0.1
    assert totals[light].sum() / 2000 == pytest.approx(weights[light].sum(), rel=0.05)
    assert totals.sum() / 2000 == pytest.approx(weights.sum(), rel=0.02)


def test_the_first_batch_meets_every_class_and_marks_its_random_rows(skewed):
    pool, labels = skewed
    batch = Snapshot.learn(pool, Answers()).next(20)
    assert {labels[row] for row, reason, _ in batch if reason == "typical"} == set(TOPICS)
    assert Counter(reason for _, reason, _ in batch) == {"typical": 18, "random": 2}
    assert {label for *_, label in batch} == {None}


def test_random_rows_do_not_depend_on_what_was_chosen_or_on_the_batches(skewed):
    pool, labels = skewed

    def random_rows(batches, label_of):
        given, drawn = {}, []
        for size in batches:
            for row, reason, _ in Snapshot.learn(pool, Answers(labels=dict(given))).next(size):
                given[row] = label_of(row)
                drawn += [row] * (reason == "random")
        return drawn

    drawn = random_rows([160], labels.__getitem__)
    assert len(drawn) == 30
    assert random_rows([43, 70, 47], lambda row: row % 2) == drawn


def test_later_batches_turn_to_texts_between_the_classes(topical):
    texts, labels = topical(300, ("art", "law"), share=0.6)
    halves = zip(
        *(topical(30, (name,), seed=1, length=10)[0] for name in ("art", "law")), strict=True
    )
    pool = open_pool(texts + [f"{one} {other}" for one, other in halves], ONE_THREAD)
    batch = Snapshot.learn(pool, first(labels, 40)).next(8)
    chosen = [row for row, reason, _ in batch if reason == "doubtful"]
    assert len(chosen) >= 5
    assert np.mean(np.array(chosen) >= 300) > 0.7  # They are a tenth of the pool.


def test_it_looks_for_a_class_that_has_only_a_description(skewed):
    pool, labels = skewed
    given = {row: label for row, label in enumerate(labels[:60]) if label != "ink"}
    classes = dict.fromkeys(TOPICS, "") | {"ink": "ink1 ink2 ink3 ink4 ink5"}
    batch = Snapshot.learn(pool, Answers(labels=given, classes=classes)).next(24)
    assert "ink" in [labels[row] for row, reason, _ in batch if reason == "rare"]


def test_descriptions_alone_give_suggestions(skewed):
    pool, labels = skewed
    classes = {name: " ".join(f"{name}{i}" for i in range(5)) for name in TOPICS}
    batch = Snapshot.learn(pool, Answers(classes=classes)).next(30)
    assert np.mean([labels[row] == label for row, _, label in batch]) > 0.6


def test_no_copy_blank_or_skipped_text_is_offered_and_the_pool_runs_out(topical):
    texts, _ = topical(30)
    pool = open_pool([*texts, *(f"{text} 4711" for text in texts), "", " "], ONE_THREAD)
    answers = Answers(labels={0: "art"}, skipped={31})
    rows = [row for row, *_ in Snapshot.learn(pool, answers).next(100, exclude=[2])]
    assert sorted(row % 30 for row in rows) == list(range(3, 30))
    assert max(rows) < 60


@pytest.mark.parametrize(
    "answers",
    [
        Answers(labels=dict.fromkeys(range(20), "art"), random=set(range(20))),
        Answers(labels={row: [] for row in range(20)}, random=set(range(20)), multi=True),
        Answers(classes={1: "", 2: ""}),
        Answers(classes={"art": ""}, multi=True),
    ],
)
def test_with_nothing_to_learn_it_goes_on_covering(skewed, answers):
    snapshot = Snapshot.learn(skewed[0], answers)
    assert not snapshot.knows
    assert (snapshot.estimate(), snapshot.doubtful(), snapshot.suggestion(0)) == (None, [], None)
    assert Counter(reason for _, reason, _ in snapshot.next(10)) == {"typical": 9, "random": 1}


def test_a_wrong_answer_is_doubted_first(skewed):
    pool, labels = skewed
    wrong = labels.index("art")
    answers = Answers(labels={**dict(enumerate(labels[:100])), wrong: "law"})
    doubt = Snapshot.learn(pool, answers).doubtful()[0]
    assert (doubt.row, doubt.label) == (wrong, "art")


def test_the_estimate_counts_only_random_rows_and_has_not_seen_them(skewed):
    pool, labels = skewed
    given = dict(enumerate(labels[:100]))
    assert Snapshot.learn(pool, Answers(labels=given, random=set(range(9)))).estimate() is None
    # Five of the twenty random rows get a label that nothing could foresee.
    given |= {row: "law" if labels[row] == "art" else "art" for row in range(5)}
    estimate = Snapshot.learn(pool, Answers(labels=given, random=set(range(20)))).estimate()
    assert (estimate.accuracy, estimate.rows, estimate.labelled) == (0.75, 20, 100)
    assert (estimate.low, estimate.high) == pytest.approx((0.531, 0.888), abs=1e-3)


@pytest.mark.slow
def test_it_levels_off_only_when_the_later_labels_taught_nothing(skewed):
    pool, labels = skewed
    assert Snapshot.learn(pool, first(labels, 300, random=set(range(300)))).estimate().levelled_off
    late_class = sorted(range(300), key=lambda row: labels[row] == "law")
    answers = Answers(labels={row: labels[row] for row in late_class}, random=set(range(300)))
    assert not Snapshot.learn(pool, answers).estimate().levelled_off
    new_class = first(labels, 300, random=set(range(300)), classes={"tax": ""})
    assert not Snapshot.learn(pool, new_class).estimate().levelled_off


def test_rows_beyond_the_encoded_ones_get_the_same_vectors(topical, monkeypatch):
    monkeypatch.setattr(pools, "_MOST_ENCODED", 60)
    texts, labels = topical(120, share=0.8, words=10)
    pool = open_pool(texts, ONE_THREAD)
    assert len(pool.vectors) == 60
    np.testing.assert_allclose(pool.vectors_of(range(120)), pool.encode(texts), atol=1e-5)
    assert {labels[row] for row in pool.like("sea1 sea2", 5)} == {"sea"}
    assert len(Snapshot.learn(pool, first(labels, 20)).next(200)) == 100


@pytest.mark.slow
def test_a_transformer_reads_beside_the_learned_encoder(prose, tiny_bert):
    texts, labels = prose(80)
    pool = open_pool(texts, PoolOptions(transformer=tiny_bert, threads=1))
    assert pool.vectors.shape[1] > 256
    answers = first(labels, 30, classes=dict.fromkeys(labels, ""))
    batch = Snapshot.learn(pool, answers).next(20)
    assert np.mean([labels[row] == label for row, _, label in batch]) > 0.6


@pytest.mark.slow
def test_the_python_loop_ends_in_a_model_that_is_scored_on_the_random_rows(topical):
    texts, labels = topical(300)
    suggester = ownwords.Suggester(iter(texts), n_jobs=1)
    for size in 40, 130:
        indices = suggester.query(size)
        suggester.update(np.array(labels)[indices])
    assert [label for label in suggester.y if label] == [
        label for label, reason in zip(labels, suggester.reasons, strict=True) if reason
    ]
    assert suggester.estimate()["rows"] == suggester.reasons.count("random") == 33
    guesses = np.array(suggester.classes_)[suggester.predict_proba(texts).argmax(1)]
    assert np.mean(guesses == labels) > 0.95
    model = ownwords.TextClassifier("tfidf").fit(texts, suggester.y, reasons=suggester.reasons)
    assert (model.results_["labelled"], model.results_["held_out"]) == (170, 33)


def test_updates_skip_correct_and_refuse(topical):
    suggester = ownwords.Suggester(topical(30)[0], n_jobs=1)
    with pytest.raises(ownwords.InputError, match="Call `query` first"):
        suggester.update(["art"])
    one, other = suggester.query(2)
    with pytest.raises(ownwords.InputError, match="1 items for 2 texts"):
        suggester.update(["art"])
    with pytest.raises(ownwords.InputError, match="multi_label=True"):
        suggester.update([["art", "law"], "art"])
    with pytest.raises(ownwords.InputError, match="indices"):
        suggester.update(["art"], [30])
    suggester.update([1, None])
    suggester.update([2], indices=[one])
    assert (suggester.y[one], suggester.y[other], suggester.classes_) == (2, None, [2])
    assert set(suggester.query(30)) == set(range(30)) - {one, other}


def test_several_labels_a_text(topical):
    left, firsts = topical(300, seed=1, share=0.8, words=15)
    right, seconds = topical(300, ("gym", "zoo"), seed=2, share=0.8, words=15)
    labels = [list(pair) for pair in zip(firsts, seconds, strict=True)]
    pool = open_pool([f"{a} {b}" for a, b in zip(left, right, strict=True)], ONE_THREAD)
    snapshot = Snapshot.learn(pool, first(labels, 80, multi=True, random=set(range(80))))
    is_right = [set(snapshot.suggestion(row)) == set(labels[row]) for row in range(80, 200)]
    assert np.mean(is_right) > 0.8
    assert snapshot.estimate().accuracy == pytest.approx(np.mean(is_right), abs=0.1)
    assert len(snapshot.next(10)) == 10
