"""Streams that are needed again, kept in a temporary file."""

import json
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ownwords.runtime.arrays import Array, read_only
from ownwords.storage.digests import digest
from ownwords.storage.scratch import discard, open_scratch, scratch_file, scratch_space

MEMORY_LIMIT = 128 << 20
_PIECE = 1 << 22

Item = TypeVar("Item")


class Spool:
    """An array to append to, then read. When large, it moves to a file that vanishes with it."""

    def __init__(self, dtype: DTypeLike, limit: int | None = None) -> None:
        self._dtype = np.dtype(dtype)
        self._limit = MEMORY_LIMIT if limit is None else limit
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def on_disk(self) -> bool:
        """Whether the values have outgrown the limit and moved to a file."""
        return self._file is not None

    def like(self) -> "Spool":
        """Return an empty spool with the same type and limit."""
        return Spool(self._dtype, self._limit)

    def append(self, values: Array) -> None:
        """Add a flat array at the end, converted to the spool's type."""
        self._memory += np.ascontiguousarray(values, self._dtype).view(np.uint8).data
        self._size += len(values)
        if self._file is None and len(self._memory) <= self._limit:
            return
        with scratch_space():
            if self._file is None:
                self._file = open_scratch()
                weakref.finalize(self, discard, self._file)
            self._file.write(self._memory)
            self._file.flush()
        self._memory = bytearray()

    def read(self, start: int = 0, stop: int | None = None) -> Array:
        """Return a read-only view. From disk it is a map of its own, freed when it is dropped."""
        start = int(start)
        stop = self._size if stop is None else int(stop)
        if self._file is None or start == stop:
            return read_only(np.frombuffer(self._memory, self._dtype)[start:stop])
        offset = start * self._dtype.itemsize
        return read_only(np.memmap(self._file, self._dtype, "r", offset, (stop - start,)))

    def pieces(self, stop: int | None = None) -> Iterator[Array]:
        """Yield the values up to `stop` in order, a few million at a time."""
        stop = self._size if stop is None else stop
        return (self.read(start, min(start + _PIECE, stop)) for start in range(0, stop, _PIECE))

    def digest(self) -> str:
        """Name the content, without holding all of it in memory."""
        return digest(*map(digest, self.pieces()))

    @classmethod
    def of(cls, pieces: Iterable[Array], dtype: DTypeLike, limit: int | None = None) -> "Spool":
        """Return a spool that holds these arrays end to end."""
        spool = cls(dtype, limit)
        for piece in pieces:
            spool.append(piece)
        return spool

    def __reduce__(self) -> tuple[object, ...]:
        """Travel to another machine as the values, not as a file of this one."""
        return self.of, (list(map(np.array, self.pieces())), self._dtype, self._limit)


@contextmanager
def replayable(items: Iterable[Item]) -> Iterator[tuple[Iterator[Item], Iterator[Item]]]:
    """Give a stream of JSON values twice, through a temporary file. Finish the first pass first."""

    def copied() -> Iterator[Item]:
        for item in items:
            with scratch_space():
                copy.write(json.dumps(item).encode() + b"\n")
            yield item
        with scratch_space():
            copy.seek(0)

    with scratch_file() as copy:
        yield copied(), map(json.loads, copy)
