"""A random sample of the lines that pass by, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from ownwords.runtime.arrays import offsets_of

LONGEST_LINE = 5000  # Characters that are kept of one line.


def shortened(line: str) -> str:
    """Return the start of a long line, up to a space if it has one."""
    if len(line) <= LONGEST_LINE:
        return line
    start = line[:LONGEST_LINE]
    return start.rpartition(" ")[0] or start


def first_lines(lines: Sequence[str], characters: int) -> list[str]:
    """Return as many of the first lines as it takes to have so many characters."""
    count = np.searchsorted(offsets_of([len(line) for line in lines]), characters)
    return list(lines[:count])


class LineSample:
    """Keeps each line with one probability, which halves whenever they exceed `characters`.

    The same lines always give the same sample. Blank lines are left out.
    """

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._kept: list[str] = []
        self._size = 0
        self._probability = 1.0
        self._random = np.random.default_rng(0)

    def noting(self, lines: Iterable[str]) -> Iterator[str]:
        """Pass on all the lines, and keep some."""
        remaining = iter(lines)
        for line in remaining:
            self._keep(line)
            yield line
            if self._probability < 1:
                yield from islice(remaining, self._random.geometric(self._probability) - 1)

    def _keep(self, line: str) -> None:
        if not line or line.isspace():
            return
        self._kept.append(shortened(line))
        self._size += len(self._kept[-1])
        if self._size > self._room:
            stays = self._random.random(len(self._kept)) < 0.5
            self._kept = [self._kept[number] for number in np.flatnonzero(stays).tolist()]
            self._size = sum(map(len, self._kept))
            self._probability /= 2

    def lines(self) -> list[str]:
        """Return the sample in a random order, so that any part of it is a sample too."""
        order = np.random.default_rng(0).permutation(len(self._kept))
        return [self._kept[number] for number in order.tolist()]
