"""Noise words for negative sampling, drawn so that threads seldom write to the same rows."""

import threading

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.vectors.training._sampling import draw_words, fill_alias_table

_LEAD = 2  # How many more turns one share may have had than another.


class Noise:
    """Draws words in proportion to `weights`, which are cut into shares of different words.

    Each thread keeps to one share, so its noise rows stay in its own cache. Shares have equal
    weight and are used equally often, so every word is still drawn at its own rate.
    """

    def __init__(self, weights: Floats, shares: int, random: np.random.Generator) -> None:
        # Repeats of the first few words, with no weight, make the table divide evenly.
        size = len(weights) + -len(weights) % shares
        words = np.resize(random.permutation(len(weights)).astype(np.int32), size)
        scaled = weights[words] * (size / weights.sum())
        scaled[len(weights) :] = 0
        table = np.empty((size, 3), np.int32)
        fill_alias_table(words, scaled, table)
        self._shares = np.split(table, shares)
        self._turns = [0] * shares
        self._share_of_thread: dict[int, int] = {}
        self._lock = threading.Lock()

    def draw(self, count: int, seed: int) -> Ints:
        """Return `count` words, all from one share."""
        with self._lock:
            turns = self._turns
            next_share = len(self._share_of_thread) % len(turns)
            share = self._share_of_thread.setdefault(threading.get_ident(), next_share)
            if turns[share] >= min(turns) + _LEAD:
                share = turns.index(min(turns))
            turns[share] += 1
        words = np.empty(count, np.int32)
        draw_words(self._shares[share], seed, words)
        return words
