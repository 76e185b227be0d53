"""A random sample of the lines that pass by, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

import numpy as np

from ownwords.runtime.arrays import offsets_of
from ownwords.text.vocabulary import to_bytes

LONGEST_LINE = 5000  # Characters that are kept of one line.


def shortened(line: str) -> str:
    """Return the start of a long line, up to a space if it has one."""
    if len(line) <= LONGEST_LINE:
        return line
    start = line[:LONGEST_LINE]
    return start.rpartition(" ")[0] or start


def first_lines(lines: Sequence[str], characters: int) -> list[str]:
    """Return as many of the first lines as it takes to have so many characters."""
    count = int(np.searchsorted(offsets_of([len(line) for line in lines]), characters))
    return list(lines[:count])


class LineSample:
    """Keeps the lines whose hash is under a limit, which halves whenever they exceed `characters`.

    So all copies of a line are kept or none is, and the same lines always give the same sample.
    Blank lines are left out.
    """

    def __init__(self, characters: int) -> None:
        self.copies: dict[str, int] = {}  # How often each kept line has passed.
        self._room = characters
        self._size = 0
        self._limit = 1 << 32

    def noting(self, lines: Iterable[str]) -> Iterator[str]:
        """Pass on all the lines, and keep some."""
        for line in lines:
            short = shortened(line)
            if _hash(short) < self._limit and short.strip():
                self._keep(short)
            yield line

    def _keep(self, line: str) -> None:
        self.copies[line] = self.copies.get(line, 0) + 1
        if self.copies[line] == 1:
            self._size += len(line)
        if self._size > self._room:
            self._limit //= 2
            self.copies = {kept: n for kept, n in self.copies.items() if _hash(kept) < self._limit}
            self._size = sum(map(len, self.copies))

    def lines(self) -> list[str]:
        """Return each kept line once, in a random order, so that any part is a sample too."""
        return sorted(self.copies, key=_hash)


def _hash(line: str) -> int:
    return crc32(to_bytes(line))
