"""Let unlabelled texts teach a linear head: guess their labels, and fit again on all rows.

The guesses are smoothed between neighbours, and scaled so that each class gets its share.
"""

import numpy as np

from ownwords.classify.losses import to_probabilities
from ownwords.classify.training.heads.linear import LinearHead
from ownwords.classify.training.heads.logistic import ROUGH_TOLERANCE, Regression, choose_strength
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.neighbour_graph import NeighbourGraph
from ownwords.runtime.arrays import Floats
from ownwords.runtime.threads import Workers

_ROWS_TO_SEARCH = 20  # For each class.
_VERY_FEW = 150  # Labelled rows.
_ROUNDS_IF_FEW = 3
_SHARPNESS = 1.5  # Turns scores of unit spread into logits.
_SHARPENING = 3  # Guesses are raised to this power before they are learned from.
_BALANCING_ROUNDS = 10
_ROWS_TO_TRUST = 5  # With so many rows a class, guessed shares count as much as labelled ones.
_NAMES_SHARPNESS = 4.0  # As `_SHARPNESS`, for scores that are already agreed on.
_ROWS_A_NAME = 1.5  # A class's name and its matches say as much as this many labelled rows.


def strength_for_guessing(rows: Floats, targets: Targets, seed: int, workers: Workers) -> float:
    """Return the regression's C. A search among a few rows a class is slow, and finds noise."""
    if len(targets) < _ROWS_TO_SEARCH * len(targets.classes):
        return len(targets.classes) ** 0.5
    return choose_strength(rows, targets, seed, workers)


def fit_with_guesses(
    rows: Floats, targets: Targets, graph: NeighbourGraph, strength: float, workers: Workers
) -> LinearHead:
    """Fit a head on the labelled `rows`, and another on those and its guesses for the graph's.

    With very few labels the first guesses are poor, so each new head guesses again.
    """
    head = Regression(rows, targets, workers).solve(strength)
    shares = unlabelled_shares(guesses_from(head.scores(graph.rows), targets), targets)
    # A label pulls on its neighbours as hard as it weighs.
    truth = targets.matrix.toarray() * targets.sample_weights.astype(np.float32)[:, None]
    all_rows = np.concatenate([rows, graph.rows])
    for _ in range(_ROUNDS_IF_FEW if len(targets) <= _VERY_FEW else 1):
        guesses = with_shares(guesses_from(head.scores(graph.rows), targets), shares)
        guesses = sharpened(graph.smoothed(guesses, rows, truth, workers), shares)
        head = Regression(all_rows, targets, workers, guesses).head(strength, ROUGH_TOLERANCE)
    return head


def as_guesses(scores: Floats) -> Floats:
    """Turn (texts, classes) scores of any scale into probabilities."""
    centred = scores - scores.mean(1, keepdims=True)
    return to_probabilities(centred * np.float32(_SHARPNESS / (centred.std() or 1)), multi=False)


def standardised(scores: Floats) -> Floats:
    """Give each text's scores a mean of 0, and all of them together a spread of 1."""
    centred = scores - scores.mean(1, keepdims=True)
    return centred / np.float32(centred.std() or 1)


def sharp_guesses(scores: Floats) -> Floats:
    """As `as_guesses`, but surer."""
    return to_probabilities(standardised(scores) * np.float32(_NAMES_SHARPNESS), multi=False)


def guesses_from(scores: Floats, targets: Targets) -> Floats:
    """Guess from a head's scores of the sample's first texts, and from any start by names.

    The fewer rows a class has, the more it keeps to the start.
    """
    if targets.start is None:
        return as_guesses(scores)
    start = standardised(np.log(targets.start[: len(scores)].clip(1e-9)))
    rows = targets.without_names.counts
    trust = (rows / (rows + _ROWS_A_NAME)).astype(np.float32)
    return as_guesses(trust * standardised(scores) + (1 - trust) * start)


def unlabelled_shares(guesses: Floats, targets: Targets) -> Floats:
    """Estimate each class's share of the unlabelled texts: users often label more of what is rare.

    This is one step of Saerens et al. (2002) from the labelled shares. More steps follow the
    head's own bias. So does one step, if a class has only a few rows; then it is a shorter one.
    """
    if targets.start is not None:
        return targets.without_names.prior
    labelled_shares = np.where(targets.counts > 0, targets.prior, 0)
    labelled_shares /= labelled_shares.sum()
    probabilities = guesses * labelled_shares
    probabilities /= probabilities.sum(1, keepdims=True).clip(1e-300)
    rows_a_class = len(targets) / np.count_nonzero(targets.counts)
    step = rows_a_class / (rows_a_class + _ROWS_TO_TRUST)
    return step * probabilities.mean(0) + (1 - step) * labelled_shares


def sharpened(guesses: Floats, shares: Floats) -> Floats:
    """Move each guess towards its likeliest classes, and keep the classes' shares."""
    return with_shares(guesses**_SHARPENING, shares)


def with_shares(probabilities: Floats, shares: Floats) -> Floats:
    """Scale rows to add up to 1, and columns towards their shares (Cuturi 2013)."""
    probabilities = probabilities.astype(np.float64) + 1e-12
    by_class = np.ones(len(shares))
    for _ in range(_BALANCING_ROUNDS):
        by_row = 1 / (probabilities @ by_class)
        by_class = shares / (by_row @ probabilities) * len(probabilities)
    probabilities *= by_class
    return (probabilities / probabilities.sum(1, keepdims=True)).astype(np.float32)
