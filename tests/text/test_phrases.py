import numpy as np
import pytest

from ownwords.text import phrases as phrases_module
from ownwords.text.corpus import Corpus
from ownwords.text.phrases import Phrases
from ownwords.text.tokenizer import Tokenizer


def tokens_of(texts, *phrases):
    corpus = Corpus.build(texts, Tokenizer(phrases=Phrases.parse(phrases)))
    return [corpus.words(text) for text in range(len(corpus))]


def test_the_left_phrase_wins_and_none_spans_texts_or_punctuation():
    texts = ["New York city, york city", "new", "york", "", "new, york"]
    assert tokens_of(texts, "york city", "new york") == [
        ["new_york", "city", ",", "york_city"],
        ["new"],
        ["york"],
        [],
        ["new", ",", "york"],
    ]


@pytest.mark.parametrize("texts", [[], [""], ["other words"]])
def test_texts_without_a_phrase_are_left_alone(texts):
    assert tokens_of(texts, "new york") == [text.split() for text in texts]


@pytest.mark.parametrize("stretch", [1, 2, 7, 1 << 20])
def test_joining_equals_gensims(stretch, gensim, monkeypatch):
    monkeypatch.setattr(phrases_module, "_STRETCH", stretch)
    random = np.random.default_rng(stretch)
    words = ["a", "b", "c", "d", "a_b"]
    texts = [" ".join(random.choice(words, length)) for length in random.integers(0, 12, 60)]
    phrases = Phrases.parse(["a b", "b c", "c a", "d d", "a absent"])
    theirs = gensim.Phrases(threshold=1).freeze()
    theirs.phrasegrams = {"_".join(pair): 2 for pair in phrases.pairs}

    found = Corpus.build(texts, Tokenizer("whitespace", phrases=phrases))
    joined = (" ".join(theirs[text.split()]) for text in texts)
    expected = Corpus.build(joined, Tokenizer("whitespace"))
    assert list(found.vocabulary) == list(expected.vocabulary)
    np.testing.assert_array_equal(found.counts, expected.counts)
    np.testing.assert_array_equal(found.offsets, expected.offsets)
    np.testing.assert_array_equal(found.tokens.read(), expected.tokens.read())


@pytest.mark.parametrize(
    ("name", "phrases"), [("words", []), ("words", ["one"]), ("words", ["a b c"]), ("bpe", ["a b"])]
)
def test_saved_phrases_that_make_no_sense_are_refused(name, phrases):
    with pytest.raises(ValueError, match="phrase"):
        Tokenizer.from_state({"name": name, "merges": None, "phrases": phrases})
