"""Kernels for bags of words: weighing their entries, and weighted sums of table rows."""

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.kernels import kernel
from ownwords.runtime.simd import LANES, fma, load, prefetch_row, splat, store

_AHEAD = 8


@kernel
def add_rows(
    starts: Ints, ends: Ints, rows: Ints, weights: Floats, table: Array, out: Floats
) -> None:
    """Add weights[j] * table[rows[j]] to out[i] for j in starts[i]..ends[i] - 1."""
    width = table.shape[1]
    for i in range(len(starts)):
        j, stop, target = int(starts[i]), int(ends[i]), i * width
        while j + 4 <= stop:
            for ahead in range(j + _AHEAD, min(j + _AHEAD + 4, stop)):
                prefetch_row(table, rows[ahead])
            a, b, c, d = rows[j], rows[j + 1], rows[j + 2], rows[j + 3]
            wa, wb = splat(weights[j]), splat(weights[j + 1])
            wc, wd = splat(weights[j + 2]), splat(weights[j + 3])
            for k in range(0, width, LANES):
                ab = fma(wa, load(table, a * width + k), wb * load(table, b * width + k))
                cd = fma(wc, load(table, c * width + k), load(out, target + k))
                store(out, target + k, ab + fma(wd, load(table, d * width + k), cd))
            j += 4
        for last in range(j, stop):
            a, wa = rows[last], splat(weights[last])
            for k in range(0, width, LANES):
                store(out, target + k, fma(wa, load(table, a * width + k), load(out, target + k)))


PRESENCE, TFIDF, MEAN = range(3)


@kernel
def weigh(
    indptr: Ints,
    indices: Ints,
    counts: Floats,
    column_of: Ints,
    weights: Floats,
    scheme: int,
    out_indptr: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    """Keep the entries that have a column, and weigh them as `Bag` describes."""
    used = out_indptr[0]
    for row in range(len(indptr) - 1):
        first, square, tokens = used, 0.0, 0.0
        for j in range(indptr[row], indptr[row + 1]):
            if indices[j] < len(column_of) and column_of[indices[j]] >= 0:
                column = column_of[indices[j]]
                value = weights[column]
                if scheme != PRESENCE and counts[j] > 1:
                    value *= counts[j] if scheme == MEAN else np.float32(1) + np.log(counts[j])
                columns[used], values[used] = column, value
                square, tokens, used = square + value * value, tokens + counts[j], used + 1
        if scheme != PRESENCE and square > 0:
            scale = np.float32(1 / (tokens if scheme == MEAN else np.sqrt(square)))
            for j in range(first, used):
                values[j] *= scale
        out_indptr[row + 1] = used
