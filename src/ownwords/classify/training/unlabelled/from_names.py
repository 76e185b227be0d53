"""Guess the classes of unlabelled texts from the classes' names alone.

A class's centre starts as the mean vector of the texts that match its name, and then moves to
the texts that are guessed for it. Left to itself a centre would drift to whichever cluster is
nearest, so the first guess and the matches have a say in every round.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ownwords.classify.training.unlabelled.name_matches import NameMatches
from ownwords.classify.training.unlabelled.self_training import (
    sharp_guesses,
    standardised,
    with_shares,
)
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.threads import raise_if_cancelled
from ownwords.text.documents import Documents
from ownwords.vectors.neighbours import unit_vectors

_ROUNDS = 5
_EVENING = 0.2  # How far shares are moved towards equal. An inbox is seldom even.
# Weights of scores, all of unit spread, beside that of the cosines with the centres.
_FIRST_GUESS_WEIGHT = 0.3
_MATCH_WEIGHT = 0.2
_FIRST_NAME_WEIGHT, _NAME_WEIGHT = 2.0, 0.25  # Of a pretrained encoder's cosines with the names.
_PRETRAINED_WEIGHT = 2.0  # Against an encoder that knows only the pool.


class NameVectors(NamedTuple):
    """One encoder's vectors of the names, and of the pool or, if it is slow, its first texts."""

    names: Floats  # (classes, width)
    pool: Floats  # (texts, width)
    pretrained: bool = False  # Whether it knows the language from elsewhere, as `content` does not.

    def weight(self, texts: int) -> float:
        """A pretrained encoder counts more than others, unless it read few of the pool's texts."""
        return _PRETRAINED_WEIGHT * len(self.pool) / texts if self.pretrained else 1.0


class _View:
    """The pool of so many `texts`, as one encoder sees it."""

    def __init__(self, embedded: NameVectors, texts: int, beside_pretrained: bool) -> None:
        self.rows = self._later_rows = unit_vectors(embedded.pool - embedded.pool.mean(0))
        self.weight = embedded.weight(texts)
        self._by_name: Floats | float = 0.0
        if embedded.pretrained:
            self._by_name = standardised(
                unit_vectors(embedded.pool) @ unit_vectors(embedded.names).T
            )
        elif beside_pretrained:
            # Centres drift towards the broadest topics. That mends a poor first guess, but spoils
            # a good one, so here those directions are damped.
            variances, axes = np.linalg.eigh(self.rows.T @ self.rows)
            damping = (variances + variances.mean()).clip(1e-9) ** -0.5
            self._later_rows = self.rows @ (axes * damping)

    def scores(self, members: Floats, is_first: bool) -> Floats:
        """Score its texts. `members` is (texts, classes): their weights in the classes' centres."""
        rows = self.rows if is_first else self._later_rows
        by_centre = standardised(rows @ unit_vectors(members[: len(rows)].T @ rows).T)
        name_weight = _FIRST_NAME_WEIGHT if is_first else _NAME_WEIGHT
        return standardised(by_centre + name_weight * self._by_name)


def start_probabilities(
    names: Documents, pool: Documents, embedded: Sequence[NameVectors]
) -> Floats:
    """Return (texts, classes). `names` holds each class's `class_text`, read as the pool was."""
    return guess_from_matches(NameMatches.of(names, pool), embedded)


def guess_from_matches(matches: NameMatches, embedded: Sequence[NameVectors]) -> Floats:
    """Return (texts, classes), with next to nothing for a class that no encoder can place."""
    is_placed = (matches.texts > 0) & ~matches.catch_all
    for vectors in embedded:
        if vectors.pretrained:
            is_placed |= matches.has_words & ~matches.catch_all & vectors.names.any(1)
    # With one class found, the texts that are unlike it must go somewhere.
    takes_rest = matches.catch_all if np.count_nonzero(is_placed) > 1 else ~is_placed
    texts, classes = matches.scores.shape
    if not texts or not is_placed.any():
        return np.full((texts, classes), 1 / classes, np.float32)

    is_guessed = is_placed | takes_rest
    pretrained = any(one.pretrained for one in embedded)
    views = [
        _View(one._replace(names=one.names[is_guessed]), texts, pretrained) for one in embedded
    ]
    probabilities = np.zeros((texts, classes), np.float32)
    probabilities[:, is_guessed] = _refined(
        matches.scores[:, is_guessed] * is_placed[is_guessed], views, takes_rest[is_guessed]
    )
    return probabilities


def _refined(matches: Floats, views: Sequence[_View], takes_rest: Array) -> Floats:
    by_match = standardised(matches)

    def scores_for(members: Floats, is_first: bool) -> Floats:
        scores = np.zeros_like(matches) if views else by_match.copy()
        weights = np.full((len(matches), 1), 0 if views else 1, np.float32)
        for view in views:
            scores[: len(view.rows)] += view.weight * view.scores(members, is_first)
            weights[: len(view.rows)] += view.weight
        return standardised(scores / weights.clip(1e-9))

    # A text counts most for the name that it matches best.
    seeds = (matches**2 / matches.max(1, keepdims=True).clip(1e-9)) ** 2
    first = scores = _with_rest(scores_for(seeds, is_first=True), takes_rest)
    for _ in range(_ROUNDS):
        raise_if_cancelled()
        members = _evened(scores + _MATCH_WEIGHT * by_match)
        scores = scores_for(members, is_first=False) + _FIRST_GUESS_WEIGHT * first
    return _evened(scores)


def _with_rest(scores: Floats, takes_rest: Array) -> Floats:
    """Start a class for the rest with an even share of the texts: those that fit others least."""
    if takes_rest.any():
        best = scores[:, ~takes_rest].max(1)
        scores[:, takes_rest] = np.quantile(best, takes_rest.mean())
    return scores


def _evened(scores: Floats) -> Floats:
    guesses = sharp_guesses(scores)
    shares = guesses.mean(0, dtype=np.float64) ** (1 - _EVENING)
    return with_shares(guesses, shares / shares.sum())
