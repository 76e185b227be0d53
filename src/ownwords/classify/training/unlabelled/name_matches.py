"""Which texts have the words of a class's name or description."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.encoders.bags.bag import Bag, idf, text_frequencies
from ownwords.encoders.bags.products import unit_rows
from ownwords.encoders.bags.spelling import SpellingEncoder, ngrams_of, words_of
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.text.documents import Documents
from ownwords.vectors.matching import is_word

CATCH_ALLS = frozenset({"other", "others", "none", "misc", "miscellaneous", "unknown"})
_PAIR_WEIGHT = 0.5  # Of a pair of words, against a single word.
_MOST_NGRAMS = 100_000
_SAME_WORD = 0.55  # The cosine of two words' character n-grams, as of "refund" and "refunds".


@dataclass(frozen=True, eq=False)
class NameMatches:
    """How well each text matches each class's words."""

    scores: Floats  # (texts, classes): the TF-IDF cosine by words, plus that by their spelling.
    texts: Ints  # For each class, how many texts have one of its words.
    has_words: Array  # Whether it has any. A number with no description has none.
    catch_all: Array  # Whether it stands for the texts of no other class.

    @classmethod
    def of(cls, names: Documents, pool: Documents) -> Self:
        """Match the `class_text` of each class with the pool."""
        scores = np.zeros((len(pool), len(names)), np.float32)
        texts: Ints = np.zeros(len(names), np.int64)
        if pool.counts.nnz and len(names.ids):
            texts = _texts_with_words(names, pool)
            for encoder in (_tfidf(pool), SpellingEncoder.learn(pool, _MOST_NGRAMS)):
                scores += (encoder.encode(pool) @ encoder.encode(names).T).toarray()
        return cls(
            scores=scores * (texts > 0),  # Otherwise it only shares a few letters with some.
            texts=texts,
            has_words=np.diff(names.offsets) > 0,
            catch_all=np.array([text.partition(":")[0].casefold() in CATCH_ALLS for text in names]),
        )


def _tfidf(pool: Documents) -> Bag:
    frequencies = text_frequencies(pool.counts)
    features = np.flatnonzero(frequencies * pool.ngrams.wordlike)
    weights = idf(frequencies[features], len(pool))
    weights[~pool.ngrams.unigrams[features]] *= _PAIR_WEIGHT
    return Bag(features, weights, "tfidf")


def _texts_with_words(names: Documents, pool: Documents) -> Ints:
    """Count the texts with a word that is spelled much like one of each class's."""
    (name_words, in_names), (pool_words, in_pool) = words_of(names), words_of(pool)
    alike = unit_rows(ngrams_of(pool_words)) @ unit_rows(ngrams_of(name_words)).T >= _SAME_WORD
    found = in_pool @ alike.astype(np.float32)  # (texts, the names' words)
    return np.count_nonzero(found @ (in_names.toarray() * is_word(name_words)).T, axis=0)
