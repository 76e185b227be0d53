"""One prototype for each class, from sparse rows. A text's scores are its cosines with them."""

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.training.targets import Targets, guess_weights
from ownwords.classify.training.unlabelled.self_training import (
    guesses_from,
    sharpened,
    unlabelled_shares,
    with_shares,
)
from ownwords.encoders.bags.products import multiply
from ownwords.runtime.arrays import Floats, aligned_copy
from ownwords.runtime.threads import Workers

_CENTRING = 0.5  # So much of the mean prototype is taken from each.
_PARTS = 3


class SparsePool:
    """The sparse rows of some unlabelled texts, in parts that guess each other's labels."""

    def __init__(self, rows: csr_array) -> None:
        bounds = np.linspace(0, rows.shape[0], _PARTS + 1).astype(int).tolist()
        self.slices = list(map(slice, bounds, bounds[1:]))
        self.parts = [rows[part] for part in self.slices]
        self.transposed = [part.T.tocsr() for part in self.parts]


def fit_prototypes(
    rows: csr_array, targets: Targets, pool: SparsePool | None, workers: Workers
) -> Floats:
    """Return (features, classes). With a pool, its texts join the classes that are guessed.

    Labels are guessed twice. The second time, a part's guesses come from the labelled rows and the
    other parts, since a text that is in a prototype would only confirm its own first guess.
    """
    labelled = _times(rows.T.tocsr(), targets.matrix.toarray() * targets.weights[:, None], workers)
    prototypes = _prototypes(labelled)
    if pool is None:
        return prototypes

    cosines = [_times(part, prototypes, workers) for part in pool.parts]
    guesses = guesses_from(np.vstack(cosines), targets)
    shares = unlabelled_shares(guesses, targets)

    def sums_by_part(guesses: Floats) -> list[Floats]:
        guesses = sharpened(with_shares(guesses, shares), shares)
        guesses *= guess_weights(guesses, len(targets))[:, None]
        parts = zip(pool.transposed, pool.slices, strict=True)
        return [_times(transposed, guesses[part], workers) for transposed, part in parts]

    sums = sums_by_part(guesses)
    cosines = [
        _times(part, _prototypes(sum(sums[:index] + sums[index + 1 :], labelled)), workers)
        for index, part in enumerate(pool.parts)
    ]
    return _prototypes(sum(sums_by_part(guesses_from(np.vstack(cosines), targets)), labelled))


def _prototypes(sums: Floats) -> Floats:
    """Turn each class's sum of rows into a column of length 1.

    The square root lets a feature of a few texts count beside those that most of them have.
    """
    prototypes = _unit_columns(np.sqrt(sums))
    prototypes -= np.float32(_CENTRING) * prototypes.mean(1, keepdims=True)
    return _unit_columns(prototypes)


def _unit_columns(matrix: Floats) -> Floats:
    matrix /= np.sqrt(np.einsum("ij,ij->j", matrix, matrix)).clip(1e-30)
    return matrix


def _times(matrix: csr_array, by_class: Floats, workers: Workers) -> Floats:
    return multiply(matrix, aligned_copy(by_class), workers)[:, : by_class.shape[1]]
