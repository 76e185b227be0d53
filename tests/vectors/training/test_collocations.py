import logging
import pickle
from itertools import islice

import numpy as np
import pytest

import ownwords
from ownwords import CBOW, InputError, TextClassifier, TextEmbedder, WordVectors
from ownwords.lm.training.reading import LanguageInputs
from ownwords.tables.datasets import iter_texts
from ownwords.text.corpus import Corpus
from ownwords.text.key_phrases import empty_words
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.training import collocations
from ownwords.vectors.training.collocations import (
    LEAST_COUNT,
    LEAST_SCORE,
    learn_phrases,
    scored_pairs,
)

PHRASE_OF = {"art": "new york", "law": "chargeback fee", "sea": "york fee"}


def corpus_of(texts):
    return Corpus.build(texts, Tokenizer())


def scored_by_gensim(gensim, corpus):
    sentences = (corpus.words(text) for text in range(len(corpus)))
    found = gensim.Phrases(sentences, LEAST_COUNT, LEAST_SCORE, scoring="npmi", delimiter=" ")
    return {tuple(phrase.split(" ")) for phrase in found.export_phrases()}


@pytest.fixture(scope="module")
def labelled(topical):
    texts, labels = topical(300)
    return [f"{text} {PHRASE_OF[label]}" for text, label in zip(texts, labels, strict=True)], labels


@pytest.fixture(scope="module")
def vectors(labelled, small):
    return small(CBOW, phrases=True).fit(labelled[0]).vectors_


@pytest.mark.parametrize("stretch", [1 << 21, 500])
def test_the_pairs_are_those_that_gensim_finds(stretch, gensim, monkeypatch):
    """Word n is followed by word n + 1 the more often, the higher n is: scores span the range."""
    monkeypatch.setattr(collocations, "_STRETCH", stretch)
    random, texts = np.random.default_rng(0), []
    for length in random.integers(0, 30, 300):
        words = [int(random.integers(80))]
        for _ in range(length):
            follows = random.random() < words[-1] / 150
            words.append((words[-1] + 1) % 80 if follows else int(random.integers(80)))
        texts.append(" ".join(f"w{word}" for word in words))
    corpus = corpus_of(texts)
    found = set(scored_pairs(corpus, min_count=5))
    assert found == scored_by_gensim(gensim, corpus) and 20 < len(found) < 70


@pytest.mark.slow
def test_on_wikipedia_only_stop_words_numbers_and_repeats_differ_from_gensim(real_data, gensim):
    corpus = corpus_of(islice(iter_texts(real_data / "wikipedia_en/unlabelled.txt.gz"), 60))
    stop_words = empty_words("english")
    expected = {
        pair
        for pair in scored_by_gensim(gensim, corpus)
        if pair[0] != pair[1] and all(w not in stop_words and w.islower() for w in pair)
    }
    assert set(scored_pairs(corpus, min_count=5)) == expected >= {("new", "york")}


def test_stop_words_numbers_and_symbols_are_in_no_phrase(topical):
    texts = [f"{text} of the . 12 34 , new york" for text in topical(50)[0]]
    assert learn_phrases(corpus_of(texts), min_count=5).spelled() == ["new york"]


def test_a_phrase_that_always_loses_its_first_word_is_dropped(topical):
    texts = [f"{text} new york city" for text in topical(50)[0]]
    assert learn_phrases(corpus_of(texts), min_count=5).spelled() == ["new york"]


def test_texts_without_phrases_give_plain_vectors_and_a_warning(texts, small, caplog):
    vectors = small(CBOW, phrases=True, epochs=1).fit(texts[:100]).vectors_
    assert vectors.tokenizer == Tokenizer() and "no phrases" in caplog.text


@pytest.mark.parametrize("tokenizer", ["bpe", "characters"])
def test_parts_of_words_make_no_phrases(tokenizer):
    with pytest.raises(InputError, match="whole words"):
        CBOW(phrases=True, tokenizer=tokenizer).fit(["new york"])


def test_saved_vectors_join_phrases_in_new_texts(vectors, tmp_path):
    vectors.save(tmp_path / "vectors")
    for opened in (ownwords.load(tmp_path / "vectors"), pickle.loads(pickle.dumps(vectors))):
        embedded = TextEmbedder(opened).fit().transform(["New York", "a chargeback\nfee"])
        np.testing.assert_allclose(embedded, vectors.lookup(["new_york", "chargeback_fee"])[0])
        assert "new york" in opened and "york new" not in opened
        assert opened.most_similar("new york") == vectors.most_similar("new_york")


def test_a_classifier_on_the_vectors_joins_them_and_names_them(vectors, labelled, tmp_path):
    texts, labels = (column[:60] for column in labelled)
    TextClassifier(method="mean", vectors=vectors, n_jobs=1).fit(texts, labels).save(tmp_path / "m")
    model = ownwords.load(tmp_path / "m")
    assert model.knows(["chargeback fee", "fee chargeback"]).tolist() == [True, False]
    assert "chargeback fee" in str(model.explain(["chargeback fee"]))


def test_an_index_on_the_vectors_joins_them_in_queries(vectors, tmp_path):
    passages = ["art1 art2 art3", "law1 law2 law3", "sea1 sea2 sea3"]
    ownwords.SearchIndex(passages, encoder=vectors).save(tmp_path / "index")
    index = ownwords.load(tmp_path / "index")
    assert index.search("chargeback fee")[0]["text"] == passages[1]
    assert not index.search("fee chargeback")


def test_training_on_keeps_the_phrases_and_may_add_more(vectors, topical, small):
    texts = [f"san jose {text} new york" for text in topical(50)[0]]
    kept = small(CBOW, init=vectors, epochs=1).fit(texts).vectors_
    assert kept.tokenizer == vectors.tokenizer and "san" in kept and "new" not in kept
    more = small(CBOW, init=vectors, epochs=1, phrases=True).fit(texts).vectors_
    assert more.tokenizer.phrases.spelled() == [*vectors.tokenizer.phrases.spelled(), "san jose"]


def test_a_language_model_still_predicts_single_words(vectors):
    assert LanguageInputs(train=[], vectors=vectors).tokenizer(None) == Tokenizer()


def test_an_export_keeps_the_tokens_and_warns_that_the_rule_is_lost(vectors, tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        vectors.save(tmp_path / "vectors.txt", "word2vec-text")
    assert "no rule to join them" in caplog.text
    opened = WordVectors.load(tmp_path / "vectors.txt", cache=False)
    assert "new_york" in opened and "new york" not in opened
