"""Noise words for negative sampling, drawn so that threads seldom write to the same rows."""

import threading

import numpy as np

from ownwords.runtime.arrays import Floats, Ints

_LEAD = 2  # How many more turns one share may have had than another.


class Noise:
    """A shuffled pool of words in proportion to `weights`, cut into shares of different words.

    Each thread keeps to one share, so its noise rows stay in its own cache. Shares have equal
    weight and are used equally often, so every word is still drawn at its own rate.
    """

    def __init__(
        self, weights: Floats, draws: int, shares: int, random: np.random.Generator
    ) -> None:
        self._size = max(draws, min(64 * len(weights), 1 << 24) // shares)
        words = random.permutation(len(weights)).astype(np.int32)
        ends = np.cumsum(weights[words]) / weights.sum() * (self._size * shares) + random.random()
        ends[-1] = self._size * shares
        copies = np.diff(ends.astype(np.int64), prepend=0).clip(0)
        pool = np.repeat(words, copies)[: self._size * shares].reshape(shares, -1)
        random.permuted(pool, axis=1, out=pool)
        self._pool = np.hstack([pool, pool[:, :draws]])
        self._turns, self._lock = [0] * shares, threading.Lock()
        self._share_of: dict[int, int] = {}

    def draw(self, seed: int) -> Ints:
        """Return at least `draws` words."""
        with self._lock:
            turns = self._turns
            share = self._share_of.setdefault(
                threading.get_ident(), len(self._share_of) % len(turns)
            )
            if turns[share] >= min(turns) + _LEAD:
                share = turns.index(min(turns))
            turns[share] += 1
        return self._pool[share, seed % self._size :]
