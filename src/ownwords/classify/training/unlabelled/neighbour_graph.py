"""The vectors of some unlabelled texts, each linked to its nearest neighbours."""

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array

from ownwords.runtime.arrays import Floats
from ownwords.runtime.threads import Workers
from ownwords.vectors.neighbours import nearest, unit_vectors

NEIGHBOURS = 10
_NEIGHBOURS_WEIGHT = 0.7  # In a smoothed guess. The rest is the text's first guess.
_SMOOTHING_STEPS = 8
_FARTHEST = 0.025  # A squared distance between two means, as a share of the rows' variance.


class NeighbourGraph:
    """Links each of `rows` to those nearest by cosine, once their mean is taken away."""

    def __init__(self, rows: Floats, workers: Workers) -> None:
        self.rows = rows
        self._centre = rows.mean(0)
        self._links = self._links_from(rows, NEIGHBOURS + 1, workers)  # Each finds itself too.
        self._links.setdiag(0)

    def resembles(self, rows: Floats) -> bool:
        """Tell whether the mean of `rows` is near that of the graph's, allowing for chance."""
        allowed = (_FARTHEST + 1 / len(rows)) * self.rows.var(0).sum()
        squared_distance = ((rows.mean(0) - self._centre) ** 2).sum()
        return bool(squared_distance < allowed)

    def smoothed(
        self, guesses: Floats, labelled: Floats, truth: Floats, workers: Workers
    ) -> Floats:
        """Spread probabilities along the links, as in Zhou et al. (2004), and return the graph's.

        `guesses` are those of the graph's rows. The `labelled` rows join the graph with `truth`
        as theirs, which never changes.
        """
        from_labelled = self._links_from(labelled, NEIGHBOURS, workers)
        among_unlabelled = self._links + self._links.T
        links = block_array([[None, from_labelled], [from_labelled.T, among_unlabelled]])
        scale = diags_array(links.sum(1).clip(1) ** np.float32(-0.5))
        normalised = csr_array(scale @ links @ scale)
        to_unlabelled = normalised[len(labelled) :] * np.float32(_NEIGHBOURS_WEIGHT)
        from_itself = np.float32(1 - _NEIGHBOURS_WEIGHT) * guesses
        smoothed = guesses
        for _ in range(_SMOOTHING_STEPS):
            smoothed = to_unlabelled @ np.concatenate([truth, smoothed]) + from_itself
        return smoothed / smoothed.sum(1, keepdims=True)

    def _directions(self, rows: Floats) -> Floats:
        centred = rows - self._centre
        return unit_vectors(centred)

    def _links_from(self, queries: Floats, count: int, workers: Workers) -> csr_array:
        """Return (queries, the graph's rows), with a 1 for each query's `count` nearest."""
        columns = nearest(
            self._directions(queries), self._directions(self.rows), count, workers=workers
        ).rows
        ones = np.ones(columns.size, np.float32)
        offsets = columns.shape[1] * np.arange(len(queries) + 1)
        return csr_array((ones, columns.ravel(), offsets), shape=(len(queries), len(self.rows)))
