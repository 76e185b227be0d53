"""The one k-means: by cosine, for rows of length 1, with the same result on every run."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.threads import raise_if_cancelled
from ownwords.vectors.neighbours import unit_vectors

_ROUNDS = 15
_SETTLED = 0.002  # It stops once a round moves less than this share of the rows.
_START_ROWS, _START_ROWS_A_CLUSTER = 1500, 10  # The first centres come from a sample of such size.
_START_TRIES = 8


class Clusters(NamedTuple):
    """Each row's cluster, and the centres. That of an empty cluster is zeros."""

    of_row: Ints
    centres: Floats
    closeness: float  # The mean cosine of a row and its centre.


def membership(of_row: Ints, count: int) -> csr_array:
    """Return (clusters, rows), with a 1 where a row is in a cluster."""
    rows = len(of_row)
    return csr_array((np.ones(rows, np.float32), (of_row, np.arange(rows))), shape=(count, rows))


def k_means(vectors: Floats, count: int, random: np.random.Generator) -> Clusters:
    """Cluster at least `count` rows, from a start by greedy k-means++."""
    return settle(vectors, _spread_rows(vectors, count, random))


def settle(vectors: Floats, centres: Floats, rounds: int = _ROUNDS) -> Clusters:
    """Run Lloyd's algorithm from these centres."""
    of_row = np.full(len(vectors), -1)
    for _ in range(rounds):
        raise_if_cancelled()
        before, of_row = of_row, (vectors @ centres.T).argmax(1)
        sums = membership(of_row, len(centres)) @ vectors
        centres = unit_vectors(sums)
        if np.mean(of_row != before) < _SETTLED:
            break
    return Clusters(of_row, centres, float((sums * centres).sum()) / len(vectors))


def _spread_rows(vectors: Floats, count: int, random: np.random.Generator) -> Floats:
    """Draw a few rows far from those chosen so far, keep the one that helps most, and repeat."""
    size = max(_START_ROWS, _START_ROWS_A_CLUSTER * count)
    sample = vectors[random.permutation(len(vectors))[:size]]
    chosen = [0]
    distances = (1 - sample @ sample[0]).clip(0)
    while len(chosen) < count:
        ends = np.cumsum(distances)
        tried = np.searchsorted(ends[:-1], random.random(_START_TRIES) * ends[-1], "right")
        after = np.minimum(distances, (1 - sample[tried] @ sample.T).clip(0))
        best = after.sum(1).argmin()
        chosen.append(int(tried[best]))
        distances = after[best]
    return sample[chosen]
