"""Group texts: many runs of k-means on several views, and what the best of them agree on."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from ownwords.encoders.bags.products import multiply
from ownwords.explore.topics.features import MEANING, Features, View, leading_axes
from ownwords.explore.topics.scores import TopicModel, information
from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.progress import task
from ownwords.runtime.threads import Workers, raise_if_cancelled
from ownwords.vectors.kmeans import k_means, membership
from ownwords.vectors.neighbours import nearest, unit_vectors

_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 33, 40)  # More would not be read.
_NEAR_TIE = 0.98  # It goes to more topics, since merging two is easier than splitting one.
_TEXTS_TO_CHOOSE_BY = 6000

_NEIGHBOURS, _SMOOTHING_STEPS = 10, 8
_FEW_TOPICS = 40  # Up to so many, runs differ more and cost less, so there are more of them.
_GOOD_RUN = 0.93  # A run has a vote if it has this share of the best one's information.
_REFINING_ROUNDS = 8


class Grouping(NamedTuple):
    """Each text's topic, and the view that suited the texts best. No topic is empty."""

    topics: Ints
    view: View


class _Run(NamedTuple):
    topics: Ints
    view: View
    information: float


def choose_count(features: Features, seed: int, workers: Workers) -> int:
    """Return the number of topics that tell most about the words, for each bit spent on them.

    It is 1 if no grouping tells anything. The texts must be in a random order.
    """
    sample = features.first(_TEXTS_TO_CHOOSE_BY)
    counts = [count for count in _COUNTS if count**2 <= len(sample.meaning)]

    def efficiency(count: int) -> float:
        starts = [(view, sample.seen_through(view, count)) for view in sample.views]
        runs = map(partial(_run, sample.words, count, seed), enumerate(starts))
        return max(run.information for run in runs) / float(np.log(count))

    with task("Choosing the number of topics"):
        efficiencies = np.array(list(workers.map(efficiency, counts)))
    if efficiencies.max(initial=0) <= 0:
        return 1
    return counts[np.flatnonzero(efficiencies >= _NEAR_TIE * efficiencies.max())[-1]]


def group(
    features: Features, count: int, word_weight: float, seed: int, workers: Workers
) -> Grouping:
    """Put at least `count` texts into exactly so many topics."""
    if count == 1:
        return Grouping(np.zeros(len(features.meaning), np.int64), MEANING)
    with task("Grouping the texts"):
        meaning = features.seen_through(MEANING, count)
        smoothed = _smoothed(meaning, count, workers)
        starts = [
            (MEANING, vectors) for vectors in (meaning, smoothed, unit_vectors(meaning + smoothed))
        ]
        others = (view for view in features.views if view != MEANING)
        starts += [(view, features.seen_through(view, count)) for view in others]
        starts *= 4 if count <= _FEW_TOPICS else 2
        runs = list(workers.map(partial(_run, features.words, count, seed), enumerate(starts)))

        best = max(runs, key=lambda run: run.information)
        least = best.information - (1 - _GOOD_RUN) * abs(best.information)
        votes = [run.topics for run in runs if run.information >= least]
        topics = _consensus(votes, count, seed, workers)
        vectors = features.seen_through(best.view, count)
        return Grouping(_refined(vectors, features.words, topics, count, word_weight), best.view)


def _run(words: csr_array, count: int, seed: int, start: tuple[int, tuple[View, Floats]]) -> _Run:
    """Each run has its own random numbers, so it does not matter which thread takes it."""
    number, (view, vectors) = start
    topics = k_means(vectors, count, np.random.default_rng([seed, number])).of_row
    return _Run(topics, view, information(words, topics, count))


def _smoothed(vectors: Floats, count: int, workers: Workers) -> Floats:
    """Average each row with its neighbours, many times. It draws short texts' topics together."""
    rows = len(vectors)
    near = nearest(vectors, vectors, min(_NEIGHBOURS, rows // count), workers=workers).rows
    offsets = near.shape[1] * np.arange(rows + 1)
    links = csr_array((np.ones(near.size, np.float32), near.ravel(), offsets), shape=(rows, rows))
    links = links + links.T
    step = csr_array(diags_array(1 / links.sum(1)) @ links)
    for _ in range(_SMOOTHING_STEPS):
        vectors = step @ vectors
    return unit_vectors(vectors - vectors.mean(0))


def _consensus(votes: list[Ints], count: int, seed: int, workers: Workers) -> Ints:
    """Cluster the texts by which clusters they were in, through the leading axes of that table."""
    clusters = vstack([membership(topics, count) for topics in votes], "csr")
    table = csr_array(clusters.T @ diags_array(clusters.sum(1).clip(1) ** np.float32(-0.5)))
    axes = leading_axes(table, count + 10, seed, workers)  # The spare ones make the rest exact.
    vectors = unit_vectors(multiply(table, axes, workers)[:, :count])

    def run(number: int) -> tuple[float, Ints]:
        clusters = k_means(vectors, count, np.random.default_rng([seed, number]))
        return clusters.closeness, clusters.of_row

    return max(workers.map(run, range(3)), key=lambda result: result[0])[1]


def _refined(
    vectors: Floats, words: csr_array, topics: Ints, count: int, word_weight: float
) -> Ints:
    """Move each text to the topic whose other texts suit it best, a few times over."""
    for _ in range(_REFINING_ROUNDS):
        raise_if_cancelled()
        model = TopicModel.of(vectors, words, topics, count, word_weight)
        scores = model.held_out_scores(vectors, words, topics)
        before, topics = topics, _none_empty(scores, topics)
        if (topics == before).all():
            break
    return topics


def _none_empty(scores: Floats, before: Ints) -> Ints:
    """Return each text's best topic. A topic that would be empty keeps a text, or else gets one."""
    topics = scores.argmax(1)
    sizes = np.bincount(topics, minlength=scores.shape[1])
    for topic in np.flatnonzero(sizes == 0):
        spare = np.flatnonzero(sizes[topics] > 1)
        loss = scores[spare, topics[spare]] - scores[spare, topic]
        moved = spare[np.lexsort((loss, before[spare] != topic))[0]]
        sizes[topics[moved]] -= 1
        topics[moved], sizes[topic] = topic, 1
    return topics
