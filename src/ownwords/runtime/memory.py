"""How much memory this process may use, and how it gives mapped pages back."""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ownwords.runtime.arrays import Array

_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")
_PIECE_BYTES = 1 << 24


def usable_memory() -> int:
    """Return the machine's memory in bytes, or the limit of the container or job if it is lower."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for file in _limit_files():
        with suppress(OSError, ValueError):  # A group without a limit has no file, or says "max".
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """Yield where Linux keeps the limits of this process's control group, and of those above."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    for line in lines:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:
                yield _ALL_GROUPS / folder / "memory.max"
            elif "memory" in controllers.split(","):  # Version 1 of control groups.
                yield _ALL_GROUPS / "memory" / folder / "memory.limit_in_bytes"


def release_pages(array: Array) -> None:
    """If the array is a read-only map of a file, stop holding the pages that were read.

    They count as this process's memory until then. The array stays usable.
    """
    owner: object = array
    while hasattr(owner, "base"):
        owner = owner.base
    if isinstance(owner, memoryview):
        owner = owner.obj
    if isinstance(owner, mmap.mmap) and memoryview(owner).readonly and hasattr(owner, "madvise"):
        with suppress(OSError):  # Locked pages stay.
            owner.madvise(mmap.MADV_DONTNEED)


def pieces_of(array: Array, overlap: int = 0) -> Iterator[Array]:
    """Yield a flat array in pieces, so that only one piece of a mapped file is in memory."""
    size = _PIECE_BYTES // array.itemsize
    for start in range(0, len(array), size):
        yield array[start : start + size + overlap]
        release_pages(array)
