"""How well a text suits each topic: by its cosine with the centre, and by its words' odds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Floats, Ints
from ownwords.vectors.kmeans import membership
from ownwords.vectors.neighbours import unit_vectors

_PRIOR = 0.5  # Each topic also gets the pile's words, to this share of a mean topic's total.


class WordModel:
    """Naive Bayes: how much likelier each word is in each topic than in the whole pile."""

    def __init__(self, words: csr_array, topics: Ints, count: int) -> None:
        self._words, self._topics = words, topics
        counts = (membership(topics, count) @ words).toarray()
        total = max(float(counts.sum()), 1e-9)
        self._shares = (counts.sum(0) / total).clip(1e-12)
        self._prior = _PRIOR * total / count
        self._counts = counts
        self._totals = counts.sum(1) + self._prior

    def scores(self, words: csr_array) -> Floats:
        """Return (texts, topics): the mean log odds of a text's words."""
        odds = (self._counts / self._shares + self._prior) / self._totals[:, None]
        return words @ np.log(odds).T / words.sum(1).clip(1e-9)[:, None]

    def held_out_scores(self) -> Floats:
        """Return each of its own texts' score for its topic, as if it had not been counted."""
        words, sizes = self._words, self._words.sum(1)
        texts = np.repeat(np.arange(len(sizes)), np.diff(words.indptr))
        topics = self._topics[texts]
        others = (self._counts[topics, words.indices] - words.data).clip(0)
        totals = (self._totals[topics] - sizes[texts]).clip(self._prior)
        log_odds = np.log((others / self._shares[words.indices] + self._prior) / totals)
        return np.bincount(texts, words.data * log_odds, len(sizes)) / sizes.clip(1e-9)


def information(words: csr_array, topics: Ints, count: int) -> float:
    """Measure, in nats a word, how well a text's words are foretold by the rest of its topic.

    It compares groupings that were made from different features, as their own distances cannot.
    """
    return float(WordModel(words, topics, count).held_out_scores().mean())


@dataclass(frozen=True)
class TopicModel:
    """The topics of some texts, summed up so that any text can be scored."""

    sums: Floats  # Of each topic's vectors.
    word_model: WordModel
    word_weight: float

    @classmethod
    def of(
        cls, vectors: Floats, words: csr_array, topics: Ints, count: int, word_weight: float
    ) -> Self:
        """Sum up texts that have their topics."""
        sums = membership(topics, count) @ vectors
        return cls(sums, WordModel(words, topics, count), word_weight)

    def scores(self, vectors: Floats, words: csr_array) -> Floats:
        """Return (texts, topics) for new texts."""
        return vectors @ unit_vectors(self.sums).T + self.word_weight * self.word_model.scores(
            words
        )

    def held_out_scores(self, vectors: Floats, words: csr_array, topics: Ints) -> Floats:
        """Return (texts, topics) for its own texts, none of which vouches for itself."""
        scores = self.scores(vectors, words)
        cosines = np.einsum("ij,ij->i", vectors, unit_vectors(self.sums[topics] - vectors))
        own = cosines + self.word_weight * self.word_model.held_out_scores()
        scores[np.arange(len(topics)), topics] = own
        return scores
