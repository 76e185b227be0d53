"""Guesses from the names of the classes, on texts whose topics are known."""

import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.from_names import NameVectors, start_probabilities
from ownwords.classify.training.unlabelled.name_matches import NameMatches
from ownwords.runtime.threads import SERIAL
from ownwords.text.tokenizer import Tokenizer

TOPICS = "art", "law", "sea"
NAMES = ["painting", "court", "ocean"]


def read(names, texts):
    data = TrainingData.read(texts, [], Tokenizer(), SERIAL, names=names)
    return data.names, data.labelled


def pool(topical, topics=TOPICS, **options):
    """Only one text in ten has its class's name. The vectors are scikit-learn's LSA."""
    texts, labels = topical(600, topics, **options)
    name_of = dict(zip(TOPICS, NAMES, strict=True))
    texts = [
        f"{text} {name_of.get(label, '')}" if row % 10 == 0 else text
        for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    vectors = TruncatedSVD(8, random_state=0).fit_transform(TfidfVectorizer().fit_transform(texts))
    return texts, np.array([topics.index(label) for label in labels]), vectors.astype(np.float32)


def guess(names, texts, vectors, *more):
    unknown = np.zeros((len(names), vectors.shape[1]), np.float32)
    return start_probabilities(*read(names, texts), [NameVectors(unknown, vectors), *more])


@pytest.mark.parametrize(("shares", "least"), [(None, 0.95), ([0.7, 0.2, 0.1], 0.88)])
def test_texts_without_the_name_join_those_with_it(topical, shares, least):
    """Equal shares forced on the skewed pool would get at most 63% right."""
    texts, truth, vectors = pool(topical, p=shares)
    probabilities = guess(NAMES, texts, vectors)
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-5)
    assert (probabilities.argmax(1) == truth).mean() > least


def test_a_name_that_matches_nothing_takes_no_text(topical):
    texts, truth, vectors = pool(topical)
    probabilities = guess([*NAMES, "zebra"], texts, vectors)
    assert not probabilities[:, 3].any()
    assert (probabilities.argmax(1) == truth).mean() > 0.95


def test_other_takes_the_texts_of_no_class(topical):
    texts, truth, vectors = pool(topical, (*TOPICS, "tax"))
    assert (guess([*NAMES, "Other"], texts, vectors).argmax(1) == truth).mean() > 0.9


def test_of_two_classes_one_name_is_enough(topical):
    texts, truth, vectors = pool(topical, TOPICS[:2])
    assert (guess(["painting", "zebra"], texts, vectors).argmax(1) == truth).mean() > 0.9


def test_a_pretrained_encoder_that_read_a_few_texts_places_names_that_none_has(topical):
    texts, truth, vectors = pool(topical)
    meanings = np.eye(3, dtype=np.float32)
    pretrained = NameVectors(meanings, meanings[truth[:100]], pretrained=True)
    probabilities = guess(["aaa", "bbb", "ccc"], texts, vectors, pretrained)
    assert (probabilities.argmax(1) == truth)[100:].mean() > 0.95


def test_a_name_matches_other_forms_of_its_words_but_not_a_few_letters():
    texts = ["refunds please and thanks", "a refund and more", *(f"x{i} and y" for i in range(18))]
    matches = NameMatches.of(*read(["refund", "funded, zebra!", "", "and"], texts))
    assert matches.texts.tolist() == [2, 0, 0, 20]
    assert (matches.scores[:2, 0] > 0).all()
    assert not matches.scores[:, 1:3].any()


def test_labels_move_the_shares_only_among_the_classes_that_have_some():
    start = np.tile(np.float32([0.5, 0.3, 0.2]), (10_000, 1))

    def prior(labels):
        targets = Targets.of(labels, classes=["a", "b", "c"])
        return Targets(**{**vars(targets), "start": start}).prior

    for labels in ([], ["c"] * 30):
        np.testing.assert_allclose(prior(labels), [0.5, 0.3, 0.2], atol=1e-3)
    np.testing.assert_allclose(prior(["a"] * 100 + ["b"] * 900), [0.08, 0.72, 0.2], atol=0.01)
