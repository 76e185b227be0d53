import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

import ownwords
from ownwords.explore.topics import pile
from ownwords.explore.topics.features import KEYWORDS, Features
from ownwords.explore.topics.grouping import group
from ownwords.explore.topics.naming import names_for
from ownwords.explore.topics.passages import best_passage
from ownwords.explore.topics.placing import PretrainedVectors, Sample, SampleTopics
from ownwords.explore.topics.scores import WordModel
from ownwords.jobs.explore import topics as job
from ownwords.jobs.piles import learn_encoder
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL
from ownwords.tables.classes import read_classes
from ownwords.text.key_phrases import key_phrases
from ownwords.vectors.kmeans import membership
from ownwords.vectors.neighbours import unit_vectors

SUBJECTS = "art", "law", "sea", "zoo"


@pytest.fixture(scope="module")
def texts_and_labels(topical):
    return topical(200, SUBJECTS, words=12, share=0.5, p=[0.4, 0.3, 0.2, 0.1])


@pytest.fixture(scope="module")
def found(texts_and_labels):
    return ownwords.topics([*texts_and_labels[0], "", "?!", texts_and_labels[0][5]], n_jobs=1)


def test_it_finds_the_subjects_and_their_number_and_names_them(found, texts_and_labels):
    texts, labels = texts_and_labels
    assert adjusted_rand_score(labels, found.labels[:200]) == 1
    for topic, subject in zip(found.results["topics"], SUBJECTS, strict=True):
        assert all(word.startswith(subject) for word in topic["name"].split(" / "))
        assert topic["size"] == found.labels.count(topic["name"])
        assert len(topic["typical"]) == 3
        for quote in topic["typical"]:
            assert (texts[quote["row"] - 1], labels[quote["row"] - 1]) == (quote["text"], subject)


def test_a_dot_on_the_map_has_its_texts_topic_and_lies_among_its_own(found, texts_and_labels):
    points = found.results["map"]
    subject_of = {text[:100]: label for text, label in zip(*texts_and_labels, strict=True)}
    assert all(subject_of[point["text"][:100]] == SUBJECTS[point["class"]] for point in points)
    places = np.array([complex(point["x"], point["y"]) for point in points])
    nearest = abs(places[:, None] - places).argsort(1)[:, 1]
    assert np.mean([points[i]["class"] == points[j]["class"] for i, j in enumerate(nearest)]) > 0.95


def test_blank_texts_are_placed_and_flagged_and_a_copy_follows_its_original(found):
    assert found.labels[200:202] == [found.results["topics"][0]["name"]] * 2
    assert np.flatnonzero(found.weak_fits).tolist() == [200, 201]
    assert found.labels[202] == found.labels[5]
    assert found.to_frame().iloc[201].tolist() == ["?!", found.labels[201], True]


@pytest.mark.slow
def test_a_run_repeats_at_any_thread_count_and_in_any_order_of_rows(topical, monkeypatch):
    monkeypatch.setattr(pile, "_MOST_SAMPLED_CHARACTERS", 1)
    monkeypatch.setattr(pile, "_FEWEST_SAMPLED", 150)
    texts, _ = topical(220, SUBJECTS, share=0.12)  # So vague that any change would show.
    one, three = (ownwords.topics(texts, 7, n_jobs=threads) for threads in (1, 3))
    assert {**one.results, "run": None} == {**three.results, "run": None}
    assert one.labels == three.labels == ownwords.topics(texts[::-1], 7).labels[::-1]
    assert one.labels != ownwords.topics(texts, 7, random_state=1).labels


@pytest.mark.slow
def test_texts_outside_the_sample_are_placed_and_mixed_ones_fit_weakly(topical, monkeypatch):
    monkeypatch.setattr(pile, "_MOST_SAMPLED_CHARACTERS", 1)
    monkeypatch.setattr(pile, "_FEWEST_SAMPLED", 100)
    texts, labels = topical(220, SUBJECTS, words=12, share=0.5)
    mixed = [" ".join(f"{s}{(i + j) % 12}" for s in SUBJECTS for j in range(5)) for i in range(12)]
    found = ownwords.topics([*texts, *mixed], 4, n_jobs=1)
    assert "found in 100 of the 232 distinct texts" in found.results["notes"][0]
    assert adjusted_rand_score(labels, found.labels[:220]) > 0.97
    assert found.weak_fits[:220].mean() < 0.03
    assert found.weak_fits[220:].mean() > 0.2


def test_key_words_decide_where_the_encoders_vectors_follow_something_else():
    random = np.random.default_rng(0)
    tags, styles = random.integers(4, size=(2, 200))
    words = np.hstack([np.eye(4)[tags], random.random((200, 30)) < 0.05]).astype(np.float32)
    meaning = (np.eye(12)[styles] + random.normal(0, 0.05, (200, 12))).astype(np.float32)
    features = Features(meaning, words - words.mean(0), csr_array(unit_vectors(words)))
    grouping = group(features, 4, 0.2, 0, SERIAL)
    assert grouping.view == KEYWORDS
    assert adjusted_rand_score(tags, grouping.topics) == 1


def test_a_pretrained_encoder_groups_texts_that_their_words_cannot(topical):
    texts, labels = topical(60, share=0, length=5)
    known = (np.array(labels)[:, None] == SUBJECTS).astype(np.float32)
    sample, encoder = Sample.read(texts, SERIAL), learn_encoder(texts, Run())
    found = SampleTopics(sample, encoder, PretrainedVectors(known, 1.0), 3, 0, SERIAL)
    assert adjusted_rand_score(labels, found.placed.topics) == 1


def test_a_held_out_score_is_that_of_counting_the_topic_without_the_text():
    random = np.random.default_rng(0)
    words = (random.random((30, 9)) * (random.random((30, 9)) < 0.6)).astype(np.float32)
    topics = random.integers(3, size=30)
    shares, prior = words.sum(0) / words.sum(), words.sum() / 3 / 2
    expected = []
    for text, row in enumerate(words):
        others = words[(topics == topics[text]) & (np.arange(30) != text)].sum(0)
        rates = (others + prior * shares) / (others.sum() + prior)
        expected.append(row @ np.log(rates / shares) / row.sum())
    scores = WordModel(csr_array(words), topics, 3).held_out_scores()
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def names_of(*groups):
    sample = Sample.read([text for texts in groups for text in texts], SERIAL)
    numbers = np.repeat(np.arange(len(groups)), [len(texts) for texts in groups])
    members = membership(numbers, len(groups))
    return names_for(key_phrases(sample.documents, members, sample.language, 10))


def test_names_are_whole_phrases_without_filler():
    frames = "I just got {} and it was {}", "We really got {}, so {}", "The {} is just {}"

    def texts(subject):
        return [frame.format(subject, f"thing{i}") for i, frame in enumerate(frames * 2)]

    subjects = "bed bugs", "top up", "not working", "waste of money"
    assert names_of(*map(texts, subjects)) == list(subjects)


def test_names_are_in_the_texts_own_script_and_always_differ():
    assert names_of(["房间很小", "房间脏", "旧房间"], ["手机快", "好手机", "手机贵"]) == [
        "房间",
        "手机",
    ]
    assert names_of(["the", "of the"], ["1 2", "3"]) == ["topic 1", "topic 2"]
    assert names_of(["noise"] * 5, ["noise"] * 5, ["pool"] * 50) == ["noise", "noise / 2", "pool"]


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.text("ab é字:#=.\n1", max_size=12), max_size=9), st.integers(1, 4))
def test_any_small_pile_gets_the_topics_asked_for_or_a_message(tmp_path_factory, texts, count):
    if len({text for text in texts if any(map(str.isalnum, text))}) < count:
        with pytest.raises(ownwords.InputError, match=r"no words|has only"):
            ownwords.topics(texts, count)
        return
    found, folder = ownwords.topics(texts, count, n_jobs=1), tmp_path_factory.mktemp("topics")
    assert (len(found.labels), len(set(found.labels))) == (len(texts), count)
    found.save(folder)
    assert {c.name: c.description for c in read_classes(folder / "classes.txt")} == found.classes


def test_a_long_text_is_quoted_where_it_shows_the_keywords():
    text = "We came by train. " * 30 + "The Noise kept us awake.\nIt was loud. " + "We left. " * 30
    passage = best_passage(text, ["noise", "loud", "earplugs"])
    assert passage.keywords == 2
    assert passage.text.startswith("…The Noise kept us awake. It was loud.")
    assert best_passage(text, ["pool"]).text.startswith("We came")
    assert best_passage("Fine. Loud.", ["loud"]) == ("Fine. Loud.", 1)


def test_one_text_is_one_topic(caplog):
    with caplog.at_level(logging.WARNING):
        assert ownwords.topics(["The shower was broken."]).labels == ["shower was broken"]
    assert "all one topic" in caplog.text


@pytest.mark.parametrize("count", [0, 2.5, "3", 501])
def test_a_bad_count_is_refused(count):
    with pytest.raises(ownwords.InputError, match="whole number from 1 to 500"):
        ownwords.topics(["art", "law", "sea"], count)


@pytest.mark.slow
def test_a_transformer_takes_part_and_what_it_leaves_unread_is_said(prose, tiny_bert, monkeypatch):
    monkeypatch.setattr(job, "_TRANSFORMER_CHARACTERS", 1)
    monkeypatch.setattr(job, "_SHORTEST_OPENING", 30)
    texts, labels = prose(90)
    count = len(set(labels))
    found = ownwords.topics(texts, count, transformer=tiny_bert, n_jobs=1)
    assert "read the first 30 characters" in found.results["notes"][0]
    assert len(set(found.labels)) == count
    assert found.results["map"] != ownwords.topics(texts, count, n_jobs=1).results["map"]
