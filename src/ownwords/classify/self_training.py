"""Let unlabelled texts teach a linear head: guess their labels, and fit again on all rows.

The guesses are smoothed between neighbours, and scaled so that each class gets its share.
"""

import numpy as np

from ownwords.classify.logistic import Head, Regression, choose_strength
from ownwords.classify.losses import probabilities
from ownwords.classify.pool import Pool
from ownwords.classify.targets import Targets
from ownwords.runtime.arrays import Floats
from ownwords.runtime.threads import Workers

_SHARPENING = 3  # The smoothed guesses are raised to this power.
_BALANCING_ROUNDS, _FOLDS = 10, 5
_DRIFT = 0.15  # A class's share of the pool may well differ from its labelled one by this part.


def _with_shares(chances: Floats, shares: Floats) -> Floats:
    """Scale rows to add up to 1, and columns towards their shares (Cuturi 2013)."""
    chances = chances + np.float32(1e-12)
    for _ in range(_BALANCING_ROUNDS):
        chances /= chances.sum(1, keepdims=True)
        chances *= (shares / chances.mean(0).clip(1e-30)).astype(np.float32)
    return chances / chances.sum(1, keepdims=True)


def _guess(rows: Floats, head: Head) -> Floats:
    return probabilities(rows @ head[0] + head[1], False)


def pool_shares(
    guesses: Floats, rows: Floats, targets: Targets, strength: float, workers: Workers
) -> Floats:
    """Estimate each class's share of the pool: users often label more of what is rare.

    Held-out rows show what is guessed for each class, and the pool's mean guess is a mixture of
    those (Lipton et al. 2018). Where the guesses say little, the labelled shares stand.
    """
    piles = np.unique(targets.groups, return_inverse=True)[1] % _FOLDS

    def confusion(pile: int) -> Floats:
        train, held = np.flatnonzero(piles != pile), np.flatnonzero(piles == pile)
        head = Regression(rows[train], targets.take(train)).solve(strength, 1e-4)
        return targets.matrix[held].T @ _guess(rows[held], head)

    prior = targets.prior * (targets.counts > 0)
    if piles.max() < _FOLDS - 1:
        return prior
    typical = sum(workers.map(confusion, range(_FOLDS))) / targets.counts.clip(1)[:, None]
    leeway = typical * (_DRIFT * prior[:, None]) ** 2
    doubt = typical.T @ leeway + np.diag(guesses.var(0) / len(rows) + 1e-12)
    shares = prior + leeway @ np.linalg.solve(doubt, guesses.mean(0) - prior @ typical)
    shares = shares.clip(prior / 100)
    return shares / shares.sum()


def fit_with_guesses(
    rows: Floats, targets: Targets, pool: Pool, seed: int, workers: Workers
) -> Head:
    strength = choose_strength(rows, targets, seed, workers)
    guesses = _guess(pool.rows, Regression(rows, targets, workers).solve(strength))
    shares = pool_shares(guesses, rows, targets, strength, workers)
    guesses = pool.smoothed(_with_shares(guesses, shares), rows, targets.matrix.toarray(), workers)
    guesses = _with_shares(guesses**_SHARPENING, shares)
    return Regression(np.r_[rows, pool.rows], targets, workers, guesses).head(strength, 1e-4)
