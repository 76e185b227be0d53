"""Sum up the training texts' vectors by a few centres for each class."""

import numpy as np
from scipy.sparse import csr_array

from ownwords.encoders.bags.content import quantise
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.threads import raise_if_cancelled
from ownwords.vectors.kmeans import settle
from ownwords.vectors.neighbours import unit_vectors

_MOST_CENTRES = 1000
_TEXTS_A_CENTRE = 4
_FEWEST_TEXTS = 3  # A centre of fewer would come close to storing a text's own vector.
_ROUNDS = 3


def centres_of(vectors: Floats, labels: csr_array) -> Array:
    """Return int8 directions: each class's mean, and the centres of k-means within it."""
    vectors = unit_vectors(vectors)
    texts_a_centre = max(_TEXTS_A_CENTRE, labels.nnz / _MOST_CENTRES)
    by_class = labels.tocsc()
    centres = [vectors.sum(0, keepdims=True)]
    for rows in np.split(by_class.indices, by_class.indptr[1:-1]):
        raise_if_cancelled()
        if len(rows) >= _FEWEST_TEXTS:
            centres.append(vectors[rows].sum(0, keepdims=True))
        if (count := int(len(rows) / texts_a_centre)) > 1:
            centres.append(_k_means(vectors[rows], count))
    return quantise(np.vstack(centres))[0]


def _k_means(vectors: Floats, count: int) -> Floats:
    """Cluster unit vectors by cosine, from evenly spaced ones. Drop the smallest clusters."""
    clusters = settle(vectors, vectors[np.arange(count) * len(vectors) // count], _ROUNDS)
    return clusters.centres[np.bincount(clusters.of_row, minlength=count) >= _FEWEST_TEXTS]
