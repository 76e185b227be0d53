"""Describe the topics: names, keywords, sizes, typical texts and a map."""

import numpy as np

from ownwords.classify.evaluating.mistakes import shortened
from ownwords.explore.projection import project
from ownwords.explore.topics.naming import names_for
from ownwords.explore.topics.passages import LENGTH, best_passage
from ownwords.explore.topics.placing import Sample, SampleTopics
from ownwords.explore.topics.results import Quote, Topic
from ownwords.runtime.arrays import Array, Ints
from ownwords.selection.summary.result_types import MapPoint
from ownwords.text.key_phrases import key_phrases
from ownwords.vectors.kmeans import membership

_KEYWORDS, _TYPICAL, _WEAKEST = 10, 3, 8
_QUOTED_ON_MAP = 140  # Characters.
_CANDIDATES = 50  # Typical texts are chosen among so many of a topic's best.
_ENOUGH_KEYWORDS = 2  # Among those that show so many, the nearest to the centre go first.
_NEAR_COPY = 0.7  # The share of two texts' words that both have.
_MAP_POINTS, _FEWEST_POINTS = 2000, 8  # In all, and of any one topic.


class Description:
    """Describes the topics by the sample. `rows` has the first row of each of its texts."""

    def __init__(self, sample: Sample, found: SampleTopics, rows: Ints) -> None:
        self._sample, self._found, self._rows = sample, found, rows
        self._topics = found.placed.topics

    def topics(self, order: Ints, topics: Ints, is_weak: Array) -> list[Topic]:
        """Describe the topics in that order, given those of all rows and which fit weakly."""
        groups = membership(self._topics, len(order))[order]
        phrases = key_phrases(self._sample.documents, groups, self._sample.language, _KEYWORDS)
        sizes, weak_fits = np.bincount(topics), np.bincount(topics, is_weak)
        return [
            {
                "name": name,
                "keywords": [phrase.text for phrase in own],
                "size": int(sizes[topic]),
                "share": float(sizes[topic] / len(topics)),
                "weak_fits": int(weak_fits[topic]),
                "typical": self._typical(topic, [phrase.text for phrase in own]),
            }
            for topic, name, own in zip(order.tolist(), names_for(phrases), phrases, strict=True)
        ]

    def weakest(self, is_weak: Array) -> list[Quote]:
        """Quote the weak fits that suit their topics least. `is_weak` goes by row."""
        texts = np.argsort(self._found.scores, kind="stable")
        weakest = texts[is_weak[self._rows[texts]]][:_WEAKEST].tolist()
        return [self._quote(i, shortened(self._sample.documents[i], LENGTH)) for i in weakest]

    def map(self, order: Ints) -> list[MapPoint]:
        """Give places to a random part of the sample, with a few texts of even a small topic."""
        firsts = [np.flatnonzero(self._topics == topic)[:_FEWEST_POINTS] for topic in order]
        texts = np.union1d(np.arange(min(len(self._topics), _MAP_POINTS)), np.concatenate(firsts))
        places = project(self._found.vectors[texts]).astype(float).round(3).tolist()
        numbers = np.argsort(order)[self._topics[texts]].tolist()
        quoted = [shortened(self._sample.documents[i], _QUOTED_ON_MAP) for i in texts.tolist()]
        return [
            {"class": number, "text": text, "x": x, "y": y}
            for number, text, (x, y) in zip(numbers, quoted, places, strict=True)
        ]

    def _typical(self, topic: int, keywords: list[str]) -> list[Quote]:
        """Quote texts near the topic's centre that show its keywords, and are not near copies."""
        documents = self._sample.documents
        members = np.flatnonzero(self._topics == topic)
        vectors = self._found.vectors[members]
        nearest = members[np.argsort(-vectors @ vectors.mean(0), kind="stable")][:_CANDIDATES]
        passages = {text: best_passage(documents[text], keywords) for text in nearest.tolist()}
        chosen: dict[int, set[int]] = {}
        for text in sorted(passages, key=lambda t: -min(passages[t].keywords, _ENOUGH_KEYWORDS)):
            start, stop = documents.offsets[text : text + 2]
            words = set(documents.ids[start:stop].tolist())
            if all(len(words & seen) < _NEAR_COPY * len(words | seen) for seen in chosen.values()):
                chosen[text] = words
        return [self._quote(text, passages[text].text) for text in list(chosen)[:_TYPICAL]]

    def _quote(self, text: int, words: str) -> Quote:
        return {"row": int(self._rows[text]) + 1, "text": words}
