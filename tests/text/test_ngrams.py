import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from ownwords.runtime.threads import Workers
from ownwords.text import ngrams as ngrams_module
from ownwords.text.corpus import Corpus
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer


def corpus_of(texts):
    return Corpus.build(texts, Tokenizer())


def names_of(ngrams):
    return ngrams.names(np.arange(len(ngrams)))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_counts_equal_scikit_learns(order, topical, monkeypatch):
    monkeypatch.setattr(ngrams_module, "_CHUNK", 200)
    train, new = topical(120)[0], ["", *topical(40, ("art", "zoo"), seed=1)[0], ""]
    ngrams = Ngrams.from_state(Ngrams.learn(corpus_of(train), order).state())
    oracle = CountVectorizer(ngram_range=(1, order)).fit(train)
    assert sorted(names_of(ngrams)) == sorted(oracle.vocabulary_)
    columns = [oracle.vocabulary_[name] for name in names_of(ngrams)]
    with Workers(2) as workers:
        counts = ngrams.count(corpus_of(new), workers)
    np.testing.assert_array_equal(counts.toarray(), oracle.transform(new).toarray()[:, columns])


def test_a_limit_keeps_the_features_in_most_texts(topical):
    texts = topical(300)[0]
    oracle = CountVectorizer(ngram_range=(1, 2), binary=True)
    frequency = dict(
        zip(
            oracle.fit(texts).get_feature_names_out(),
            oracle.transform(texts).sum(0).A1,
            strict=True,
        )
    )
    kept = names_of(Ngrams.learn(corpus_of(texts), limit=500))
    lowest = frequency[kept[-1]]
    assert [frequency[name] for name in kept] == sorted(
        (n for n in frequency.values() if n >= lowest), reverse=True
    )
    assert len(kept) <= 500 < sum(n >= lowest - 1 for n in frequency.values())


def test_scripts_without_spaces_get_character_ngrams():
    ngrams = Ngrams.learn(corpus_of(["很好用 ok"]))
    names = np.array(names_of(ngrams))
    assert set(names) == {"很", "好", "用", "ok", "很好", "好用", "用 ok", "很好用"}
    assert set(names[ngrams.unigrams]) == {"很", "好", "用", "ok", "很好", "好用"}
