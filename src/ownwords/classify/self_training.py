"""Let unlabelled texts teach a linear head: guess their labels, and smooth the guesses.

Guesses spread between nearest neighbours (Zhou et al. 2004), and are scaled so that each class
keeps its share (Cuturi 2013). The head is then fitted once more, on labels and guesses together.
"""

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array

from ownwords.classify.targets import Targets
from ownwords.encoders.products import lengths_of
from ownwords.runtime.arrays import Floats
from ownwords.runtime.threads import Workers

NEIGHBOURS = 10
_FROM_NEIGHBOURS, _STEPS = 0.7, 8
_SHARPENING = 3  # The smoothed guesses are raised to this power.
_BALANCING_ROUNDS = 10
_BLOCK = 512


def _with_shares(chances: Floats, shares: Floats) -> Floats:
    """Scale rows to add up to 1, and columns towards their shares."""
    chances = chances + np.float32(1e-12)
    for _ in range(_BALANCING_ROUNDS):
        chances /= chances.sum(1, keepdims=True)
        chances *= (shares / chances.mean(0).clip(1e-30)).astype(np.float32)
    return chances / chances.sum(1, keepdims=True)


class Pool:
    """The vectors of some unlabelled texts, each linked to its nearest neighbours."""

    def __init__(self, rows: Floats, workers: Workers) -> None:
        self.rows, self._centre = rows, rows.mean(0)
        self._links = self._nearest(rows, workers, NEIGHBOURS + 1)
        self._links.setdiag(0)

    def shift(self, rows: Floats) -> float:
        """Compare the mean of `rows` with the pool's. About 1 if both come from one source."""
        chance = rows.var(0).sum() / len(rows) + self.rows.var(0).sum() / len(self.rows)
        return float(((rows.mean(0) - self._centre) ** 2).sum() / max(chance, 1e-30))

    def _unit(self, rows: Floats) -> Floats:
        return (centred := rows - self._centre) / lengths_of(centred)

    def _nearest(self, rows: Floats, workers: Workers, count: int = NEIGHBOURS) -> csr_array:
        own = self._unit(self.rows)

        def search(first: int) -> Floats:
            cosines = self._unit(rows[first : first + _BLOCK]) @ own.T
            return np.argpartition(cosines, -count)[:, -count:].copy()

        columns = np.concatenate(list(workers.map(search, range(0, len(rows), _BLOCK)))).ravel()
        entries = np.ones(len(columns), np.float32), columns, count * np.arange(len(rows) + 1)
        return csr_array(entries, shape=(len(rows), len(own)))

    def smoothed(self, guesses: Floats, rows: Floats, targets: Targets, workers: Workers) -> Floats:
        """Improve the chances guessed for the pool, given the labelled `rows`."""
        anchors = self._nearest(rows, workers)
        links = block_array([[None, anchors], [anchors.T, self._links + self._links.T]])
        scale = diags_array(links.sum(1).clip(1) ** np.float32(-0.5))
        links = csr_array(scale @ links @ scale)[len(rows) :] * np.float32(_FROM_NEIGHBOURS)
        shares = targets.prior * (targets.counts > 0)
        guesses, truth = _with_shares(guesses, shares), targets.matrix.toarray()
        spread = guesses
        for _ in range(_STEPS):
            spread = links @ np.r_[truth, spread] + np.float32(1 - _FROM_NEIGHBOURS) * guesses
        return _with_shares((spread / spread.sum(1, keepdims=True)) ** _SHARPENING, shares)
