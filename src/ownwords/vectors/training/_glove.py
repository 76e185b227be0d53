"""GloVe's kernels: counting pairs of words, and AdaGrad over the counted cells."""

from typing import Any, NamedTuple

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.kernels import inline, kernel
from ownwords.runtime.simd import (
    LANES,
    fma,
    load,
    prefetch,
    prefetch_row,
    splat,
    store,
    total,
    uniform,
)

END = -1  # Stands before, between and after the texts in an array of rows.
# What goes with each vector: its bias, AdaGrad's two sums of squares, and 1 unless it is frozen.
BIAS, BIAS_SQUARES, VECTOR_SQUARES, MOVES = range(4)
_AHEAD = 4


class CellFit(NamedTuple):
    """The numbers that one call of `fit_cells` works with."""

    dim: int
    rate: np.float32
    least_weight: np.float32  # A fainter cell is fitted only now and then, with this weight.
    contexts: int  # The first row of the context vectors; 0 if words are their own contexts.
    negatives: int
    seed: int


@kernel
def list_places(rows: Ints, first: int, stop: int, cursors: Ints, places: Ints) -> None:
    """Sort the places from `first` to `stop` by their word, whose next free slot is its cursor."""
    for place in range(first, stop):
        if rows[place] != END:
            word = np.uint64(rows[place])
            places[np.uint64(cursors[word])] = place
            cursors[word] += 1


@kernel
def count_neighbours(
    rows: Ints,
    places: Ints,
    starts: Ints,
    words: Ints,
    weights: Floats,
    sums: Floats,
    out: tuple[Floats, Ints, Ints],
) -> None:
    """Write a CSR matrix with a row for each of `words`, of its neighbours that are no rarer.

    Word a stands in `rows` at places[starts[a]:starts[a + 1]], and a neighbour at a distance of d
    counts weights[d - 1]. `sums` has a zero for each word, before and after.
    """
    counts, neighbours, offsets = out
    found = np.uint64(0)
    for i in range(len(words)):
        word = words[i]
        for k in range(starts[word], starts[word + 1]):
            soon = np.int64(places[min(k + _AHEAD, len(places) - 1)])
            prefetch(rows, soon - 8)
            prefetch(rows, soon + 8)
            for direction in (-1, 1):
                for distance in range(1, len(weights) + 1):
                    other = rows[np.uint64(places[k] + direction * distance)]
                    if other == END:
                        break
                    # Without branches, which would go either way at random.
                    column, is_counted = np.uint64(min(other, word)), other <= word
                    neighbours[found] = column
                    found += np.uint64(is_counted & (sums[column] == 0))
                    sums[column] += weights[distance - 1] * is_counted
        for cell in range(offsets[i], np.int64(found)):
            counts[cell] = sums[neighbours[cell]]
            sums[neighbours[cell]] = 0
        offsets[i + 1] = found


@inline
def _step(
    vectors: Floats, states: Floats, a: int, b: int, offset: Any, weight: Any, fit: CellFit
) -> Any:
    """Take a step on weight / 2 * (vectors[a] · vectors[b] + offset)², and return that error."""
    first, second = a * vectors.shape[1], b * vectors.shape[1]
    products = squares_a = squares_b = splat(0.0)
    for k in range(0, fit.dim, LANES):
        x, y = load(vectors, first + k), load(vectors, second + k)
        products = fma(x, y, products)
        squares_a, squares_b = fma(x, x, squares_a), fma(y, y, squares_b)
    error = total(products) + offset
    square_a, square_b = total(squares_a), total(squares_b)

    rate_a = weight * fit.rate * states[a, MOVES] / np.sqrt(states[a, VECTOR_SQUARES])
    rate_b = weight * fit.rate * states[b, MOVES] / np.sqrt(states[b, VECTOR_SQUARES])
    # The error that is left after the step drives it, so no step overshoots, whatever the rate.
    left = error / (np.float32(1) + rate_a * square_b + rate_b * square_a)
    pull_a, pull_b = splat(-rate_a * left), splat(-rate_b * left)
    for k in range(0, fit.dim, LANES):
        x, y = load(vectors, first + k), load(vectors, second + k)
        store(vectors, first + k, fma(pull_a, y, x))
        store(vectors, second + k, fma(pull_b, x, y))

    slope = fit.rate * weight * error
    states[a, VECTOR_SQUARES] += slope * slope * square_b / np.float32(fit.dim)
    states[b, VECTOR_SQUARES] += slope * slope * square_a / np.float32(fit.dim)
    return error


@kernel
def choose_cells(values: Floats, fit: CellFit, chosen: Ints) -> int:
    """List the cells to fit this time: a faint one with a chance in proportion to its weight."""
    count = np.uint64(0)
    for i in range(len(values)):
        chosen[count] = i
        count += np.uint64(uniform(fit.seed + i) * fit.least_weight < values[i, 3])
    return int(count)


@kernel
def fit_cells(
    pairs: Ints,
    values: Floats,
    chosen: Ints,
    noise: Ints,
    vectors: Floats,
    states: Floats,
    fit: CellFit,
) -> tuple[float, int]:
    """Fit the chosen cells; return their summed loss and their number.

    Row i of `pairs` starts with two words; `values` views the same memory, and ends with ln X and
    f(X). With separate context vectors a pair is two cells, and the biases are learned. After
    each cell, its first word's product with the next `negatives` of `noise` is pulled towards 0.
    """
    loss, cells, drawn = 0.0, 0, 0
    for i in range(len(chosen)):
        cell, soon = chosen[i], chosen[min(i + _AHEAD, len(chosen) - 1)]
        weight = max(values[cell, 3], fit.least_weight)
        is_two_cells = fit.contexts > 0 and pairs[cell, 0] != pairs[cell, 1]
        for side in range(1 + is_two_cells):
            prefetch_row(vectors, pairs[soon, 1] + (1 - side) * fit.contexts)
            a, b = np.int64(pairs[cell, side]), pairs[cell, 1 - side] + fit.contexts
            offset = states[a, BIAS] + states[b, BIAS] - values[cell, 2]
            error = _step(vectors, states, a, b, offset, weight, fit)
            loss += weight * error * error / 2
            cells += 1
            if fit.contexts:
                slope = weight * error
                for row in (a, b):
                    states[row, BIAS] -= slope / np.sqrt(states[row, BIAS_SQUARES])
                    states[row, BIAS_SQUARES] += slope * slope
        for _ in range(fit.negatives):
            prefetch_row(vectors, noise[min(drawn + _AHEAD, len(noise) - 1)])
            a, b = np.int64(pairs[cell, 0]), np.int64(noise[drawn])
            _step(vectors, states, a, b, np.float32(0), weight, fit)
            drawn += 1
    return loss, cells
