"""Kernels for one step of the content encoder: cut texts in two, then update the table."""

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.kernels import kernel
from ownwords.runtime.simd import (
    LANES,
    fma,
    load,
    prefetch_row,
    scramble,
    splat,
    store,
    total,
    uniform,
)


@kernel
def draw_parts(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    texts: Ints,
    shares: tuple[float, float],
    most: int,
    span: int,
    seed: int,
    starts: Ints,
    ends: Ints,
    rows: Ints,
    weights: Floats,
) -> None:
    """Deal each text's features to two disjoint parts, 2i and 2i + 1, neither of them empty.

    A part may fill rows[starts[part]:][:most]. Features are dealt in runs of up to `span`, from a
    random place onwards, and the shares shrink for a text too long to fit.
    """
    for i in range(len(texts)):
        first, size = indptr[texts[i]], indptr[texts[i] + 1] - indptr[texts[i]]
        counter = np.int64(scramble(seed + texts[i]))
        shrink = min(1.0, 0.8 * most / (size * max(shares[0], shares[1])))
        run = max(1, min(span, size // 16))
        shift = int(uniform(counter) * size)
        ends[2 * i], ends[2 * i + 1] = starts[2 * i], starts[2 * i + 1]
        forced = int(uniform(counter - 1) * ((size - 1) // run)) + 1
        for piece in range((size + run - 1) // run):
            draw = uniform(counter + piece + 1) / shrink
            side = 0 if draw < shares[0] else 1 if draw < shares[0] + shares[1] else 2
            side = 0 if piece == 0 else 1 if piece == forced else side
            if side == 2:
                continue
            part = 2 * i + side
            for j in range(piece * run, min(size, piece * run + run)):
                if ends[part] - starts[part] < most:
                    entry = first + (j + shift if j + shift < size else j + shift - size)
                    rows[ends[part]], weights[ends[part]] = indices[entry], values[entry]
                    ends[part] += 1


@kernel
def update_rows(
    starts: Ints,
    ends: Ints,
    rows: Ints,
    weights: Floats,
    gradients: Floats,
    table: Floats,
    squares: Floats,
    rate: float,
    owner: int,
    owners: int,
    heads: Ints,
    links: Ints,
    touched: Ints,
    summed: Floats,
) -> None:
    """Take one AdaGrad step, with one accumulator a row, on the rows that `owner` owns.

    Each row adds its gradients in the order of the parts, so the number of owners changes nothing.
    `heads` is all -1 before and after; the last three arrays are scratch.
    """
    width, count = table.shape[1], 0
    for part in range(len(starts)):
        for j in range(starts[part], ends[part]):
            row = rows[j]
            if np.uint32(row >> 4) % np.uint32(owners) == owner:
                touched[count] = row
                count += heads[row] < 0
                links[j, 0], links[j, 1], heads[row] = heads[row], part, j
    for i in range(count):
        if i + 4 < count:
            prefetch_row(table, touched[i + 4])
        row = touched[i]
        j, heads[row] = heads[row], -1
        keep, square = splat(0.0), splat(0.0)
        while j >= 0:
            weight, source, square = splat(weights[j]), links[j, 1] * width, splat(0.0)
            for k in range(0, width, LANES):
                value = fma(weight, load(gradients, source + k), keep * load(summed, k))
                store(summed, k, value)
                square = fma(value, value, square)
            j, keep = links[j, 0], splat(1.0)
        squares[row] += total(square) / width
        step = splat(-rate / np.sqrt(squares[row] + 1e-20))
        for k in range(0, width, LANES):
            store(table, row * width + k, fma(step, load(summed, k), load(table, row * width + k)))
