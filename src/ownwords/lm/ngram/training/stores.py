"""Large arrays that lie in memory while there is room, and otherwise in temporary files."""

import mmap
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from math import prod
from typing import Protocol, Self

import numpy as np
from numpy.typing import DTypeLike

from ownwords.runtime.arrays import Array
from ownwords.storage.scratch import discard, open_scratch, scratch_space


class Store(Protocol):
    """An array of fixed size. Threads may read and write different rows at once."""

    def read(self, start: int, stop: int) -> Array:
        """Return some rows, which must not be changed."""

    def read_into(self, start: int, out: Array) -> None:
        """Fill `out` with the rows from `start` on."""

    def write(self, start: int, rows: Array) -> None:
        """Replace the rows from `start` on."""

    def filling(self, start: int, stop: int) -> AbstractContextManager[Array]:
        """Give an array for the block to fill, which becomes those rows."""

    def whole(self) -> Array:
        """Return all the rows, once all are written. The array outlives the store."""

    def close(self) -> int:
        """Let go of the rows, and return how many bytes of memory that frees."""


class _MemoryStore:
    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._rows: Array = np.empty(shape, dtype)

    def read(self, start: int, stop: int) -> Array:
        return self._rows[start:stop]

    def read_into(self, start: int, out: Array) -> None:
        out[:] = self._rows[start : start + len(out)]

    def write(self, start: int, rows: Array) -> None:
        self._rows[start : start + len(rows)] = rows

    @contextmanager
    def filling(self, start: int, stop: int) -> Iterator[Array]:
        yield self._rows[start:stop]

    def whole(self) -> Array:
        return self._rows

    def close(self) -> int:
        size = self._rows.nbytes
        self._rows = np.empty(0)
        return size


class _FileStore:
    """Reads and writes go through system calls: mapped pages would count as memory."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._row_shape = shape[1:]
        self._dtype = np.dtype(dtype)
        self._row_bytes = prod(self._row_shape) * self._dtype.itemsize
        self._lock = threading.Lock()  # For the file's position.
        with scratch_space():
            self._file = open_scratch()

    def read(self, start: int, stop: int) -> Array:
        rows = np.empty((stop - start, *self._row_shape), self._dtype)
        self.read_into(start, rows)
        return rows

    def read_into(self, start: int, out: Array) -> None:
        with self._lock:
            self._file.seek(int(start) * self._row_bytes)
            self._file.readinto(out)  # type: ignore[attr-defined]

    def write(self, start: int, rows: Array) -> None:
        data = np.ascontiguousarray(rows, self._dtype).data
        with self._lock, scratch_space():
            self._file.seek(int(start) * self._row_bytes)
            self._file.write(data)
            self._file.flush()

    @contextmanager
    def filling(self, start: int, stop: int) -> Iterator[Array]:
        rows = np.empty((stop - start, *self._row_shape), self._dtype)
        yield rows
        self.write(start, rows)

    def whole(self) -> Array:
        mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, self._dtype).reshape(-1, *self._row_shape)

    def close(self) -> int:
        discard(self._file)
        return 0


class Stores:
    """Makes stores, with at most `room` bytes in memory. Its `with` block closes all of them."""

    def __init__(self, room: int) -> None:
        self._room = max(room, 0)
        self._open: list[Store] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close(*self._open)

    def new(self, *shape: int, dtype: DTypeLike = np.int32) -> Store:
        """Return a store of this shape, with nothing written yet."""
        size = prod(map(int, shape)) * np.dtype(dtype).itemsize
        store: Store
        if size <= self._room:
            store = _MemoryStore(shape, dtype)
            self._room -= size
        else:
            store = _FileStore(shape, dtype)
        self._open.append(store)
        return store

    def close(self, *stores: Store) -> None:
        """Free the memory or the disk space of stores that are no longer needed."""
        for store in stores:
            self._open.remove(store)
            self._room += store.close()
