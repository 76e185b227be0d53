"""What is known of each text: its meaning, its key words, and all its words."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.encoders.bags.bag import Bag, idf, text_frequencies
from ownwords.encoders.bags.products import multiply
from ownwords.encoders.training.content import ContentSettings, svd_start
from ownwords.runtime.arrays import Floats, padded
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.text.documents import Documents
from ownwords.text.key_phrases import is_stop_word
from ownwords.vectors.neighbours import unit_vectors

_MOST_WORDS = 30_000
_COMMON = 0.25  # A word in a larger share of the texts is left out, unless the texts are few.
_FEW_TEXTS = 50
_KEYWORD_AXES = 128
_FEWEST_AXES, _AXES_A_TOPIC = 12, 2  # Further axes hold more noise than topic.


class View(NamedTuple):
    """How much meaning and key words count, when texts are compared."""

    meaning: float
    keywords: float


MEANING, BOTH, KEYWORDS = View(1, 0), View(1, 0.6), View(0, 1)


@dataclass(frozen=True)
class Features:
    """One row for each text. The dense ones are centred, and have their leading axes first."""

    meaning: Floats  # From an encoder.
    keywords: Floats  # Latent semantic analysis of `words`. It suits titles that one word decides.
    words: csr_array  # TF-IDF.
    views: tuple[View, ...] = (MEANING, BOTH, KEYWORDS)  # Those worth trying.

    def first(self, count: int) -> Self:
        """Return the first texts."""
        return type(self)(
            self.meaning[:count], self.keywords[:count], self.words[:count], self.views
        )

    def with_pretrained(self, vectors: Floats, weight: float) -> Self:
        """Add a second encoder's vectors, which count `weight` times, to the meaning.

        Views are judged by the texts' words, so one of key words would win where it is worse.
        """
        joined = unit_vectors(
            np.hstack(
                [unit_vectors(self.meaning), weight * unit_vectors(vectors - vectors.mean(0))]
            )
        )
        return replace(self, meaning=joined @ _principal_axes(joined), views=(MEANING,))

    def seen_through(self, view: View, topics: int) -> Floats:
        """Return rows of length 1, with as many axes as so many topics need."""
        axes = max(_FEWEST_AXES, _AXES_A_TOPIC * topics)
        parts = zip(view, (self.meaning, self.keywords), strict=True)
        return unit_vectors(
            np.hstack([weight * unit_vectors(part[:, :axes]) for weight, part in parts if weight])
        )


@dataclass(frozen=True)
class FeatureSpace:
    """Gives any text the features that it would have in the sample that this was learned from."""

    meaning_centre: Floats
    meaning_axes: Floats
    bag: Bag
    keyword_axes: Floats
    keyword_centre: Floats

    @classmethod
    def learn(
        cls, vectors: Floats, documents: Documents, language: str, seed: int, workers: Workers
    ) -> Self:
        """Find the leading axes of a sample's vectors and of its words."""
        bag = _telling_words(documents, language)
        words = bag.encode(documents)
        keyword_axes = leading_axes(words, _KEYWORD_AXES, seed, workers)
        keyword_centre = multiply(words, keyword_axes, workers).mean(0)
        centre = vectors.mean(0)
        axes = _principal_axes(unit_vectors(vectors - centre))
        return cls(centre, axes, bag, keyword_axes, keyword_centre)

    def features(self, vectors: Floats, documents: Documents) -> Features:
        """Describe texts, given their vectors from the same encoder."""
        words = self.bag.encode(documents)
        return Features(
            meaning=unit_vectors(vectors - self.meaning_centre) @ self.meaning_axes,
            keywords=multiply(words, self.keyword_axes) - self.keyword_centre,
            words=words,
        )


def leading_axes(matrix: csr_array, count: int, seed: int, workers: Workers = SERIAL) -> Floats:
    """Return at least `count` right singular vectors, as columns. Those past the rank are zeros."""
    if not matrix.nnz:
        return np.zeros((matrix.shape[1], padded(count)), np.float32)
    return svd_start(matrix, ContentSettings(dim=padded(count)), seed, workers)


def _principal_axes(centred: Floats) -> Floats:
    return np.linalg.eigh((centred.T @ centred).astype(np.float64))[1][:, ::-1].astype(np.float32)


def _telling_words(documents: Documents, language: str) -> Bag:
    """Choose the words that can link texts: those that several have, but not most."""
    ngrams, frequencies = documents.ngrams, text_frequencies(documents.counts)
    is_word = ngrams.unigrams & ngrams.wordlike & ~is_stop_word(ngrams.words, language)[ngrams.last]
    most = max(_COMMON * len(documents), _FEW_TEXTS)
    features = np.flatnonzero(is_word & (frequencies >= 2) & (frequencies <= most))[:_MOST_WORDS]
    return Bag(features, idf(frequencies[features], len(documents)), "tfidf")
