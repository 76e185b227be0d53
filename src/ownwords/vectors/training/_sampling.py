"""The kernels that choose what word2vec trains on: the tokens that it keeps, and their noise."""

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.kernels import kernel
from ownwords.runtime.simd import scramble, uniform

WHOLE = 1 << 30  # A probability of 1, in an alias table.


@kernel
def survivors(
    ids: Ints, bounds: Ints, row_of: Ints, survival: Floats, seed: int, rows: Ints, ends: Ints
) -> int:
    """Keep each token with its word's probability, as a row; return how many are kept."""
    kept = 0
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            word = np.uint32(ids[i])
            rows[np.uint64(kept)] = row_of[word]
            kept += uniform(seed + i) < survival[word]
        ends[text + 1] = kept
    return kept


@kernel
def fill_alias_table(words: Ints, weights: Floats, table: Ints) -> None:
    """Lay words whose mean weight is 1 out as Walker's alias table, and use `weights` up.

    Row i gives table[i, 0] with probability table[i, 2] / WHOLE, and otherwise table[i, 1]. The
    rows are written in order, so those of one heavy word stand together.
    """
    size, heavy, row = len(words), 0, 0
    for light in range(size):
        spent = light
        while 0 <= weights[spent] < 1:
            while heavy < size and weights[heavy] < 1:
                heavy += 1
            filler = heavy if heavy < size else spent  # Rounding can leave the last one short.
            table[row, 0], table[row, 1] = words[spent], words[filler]
            table[row, 2] = int(weights[spent] * WHOLE)
            weights[filler] -= 1 - weights[spent]
            weights[spent] = -1
            spent, row = filler, row + 1
    for whole in range(size):
        if weights[whole] >= 0:
            table[row, 0], table[row, 1], table[row, 2] = words[whole], words[whole], WHOLE
            row += 1


@kernel
def draw_words(table: Ints, seed: int, words: Ints) -> None:
    """Fill `words` with independent draws from some rows of an alias table."""
    for i in range(np.uint64(len(words))):
        bits = scramble(seed + np.int64(i))
        row = (bits >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)
        chance = np.int64(bits) & (WHOLE - 1)
        words[i] = table[row, np.uint64(chance >= table[row, 2])]
