"""The one nearest-neighbour routine: exact search by cosine, a block at a time."""

from typing import NamedTuple

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints, check_array, check_padded, read_only
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.vectors import _neighbours

_QUERIES = 512  # In one block.
_CELLS = 1 << 22  # The most cosines that a thread holds at once.
_FEW_QUERIES = 4  # For more, it pays to turn int8 into floats for BLAS.


class Neighbours(NamedTuple):
    """Each is (queries, k), nearest first. Of equal cosines, the earlier row comes first."""

    rows: Ints
    cosines: Floats


def lengths_of(vectors: Floats) -> Floats:
    """Return each row's length as a column to divide by; a row of zeros gets 1."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    lengths[lengths == 0] = 1
    return lengths


def unit_vectors(vectors: Floats) -> Floats:
    """Return the rows at length 1. Zeros stay zeros."""
    return vectors / lengths_of(vectors)


def _products(queries: Floats, vectors: Array) -> Floats:
    if vectors.dtype != np.int8:
        return np.ascontiguousarray(queries @ vectors.T, np.float32)
    if len(queries) > _FEW_QUERIES:
        return queries @ vectors.astype(np.float32).T
    out = np.empty((len(queries), len(vectors)), np.float32)
    _neighbours.products(read_only(queries, np.float32), read_only(vectors), out)
    return out


def nearest(
    queries: Floats,
    vectors: Array,
    k: int,
    *,
    lengths: Floats | None = None,
    exclude: Ints | None = None,
    workers: Workers = SERIAL,
) -> Neighbours:
    """Find the `k` rows of `vectors` nearest to each query, or all rows if there are fewer.

    Parameters
    ----------
    queries
        Rows of length 1.
    vectors
        Rows of length 1 too, unless `lengths` is given. They are never copied whole. Rows of int8
        must be padded, as must the queries then.
    lengths
        The length of each row of `vectors`, none of them 0.
    exclude
        For each query, a row of indices that may not answer it; -1 stands for none. If nothing
        else is left, such a row comes back with a cosine of minus infinity.
    """
    k = min(k, len(vectors))
    if not len(queries) or not k:
        shape = len(queries), k
        return Neighbours(np.zeros(shape, np.int64), np.zeros(shape, np.float32))
    step = max(_CELLS // min(len(queries), _QUERIES), 1)
    if vectors.dtype == np.int8:
        check_padded(vectors, "int8", len(vectors))
        check_array(queries, "float32", None, vectors.shape[1])
        step = min(step, max(_CELLS // vectors.shape[1], 1))  # A block may be copied as floats.

    def search(first: int) -> Neighbours:
        block = slice(first, first + _QUERIES)
        shape = len(queries[block]), k
        best_cosines = np.full(shape, -np.inf, np.float32)
        best_rows = np.full(shape, _neighbours.NO_ROW)
        maxima = np.empty(_neighbours.GROUPS, np.float32)
        for start in range(0, len(vectors), step):
            cosines = _products(queries[block], vectors[start : start + step])
            if lengths is not None:
                cosines /= lengths.ravel()[start : start + step]
            if exclude is not None:
                barred = exclude[block] - start
                query, place = np.nonzero((barred >= 0) & (barred < cosines.shape[1]))
                cosines[query, barred[query, place]] = -np.inf
            _neighbours.keep_best(cosines, start, best_cosines, best_rows, maxima)
        order = np.arange(shape[0])[:, None], np.lexsort((best_rows, -best_cosines))
        return Neighbours(best_rows[order], best_cosines[order])

    blocks = list(workers.map(search, list(range(0, len(queries), _QUERIES))))
    return Neighbours(
        np.concatenate([block.rows for block in blocks]),
        np.concatenate([block.cosines for block in blocks]),
    )
