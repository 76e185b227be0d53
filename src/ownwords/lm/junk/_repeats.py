"""The kernel that finds what a line repeats of itself, much as a compressor does."""

import numpy as np

from ownwords.runtime.arrays import Bytes, Ints
from ownwords.runtime.kernels import inline, kernel

SLOTS = 1 << 14
_SEED = 4  # Bytes that are hashed to find a repeat.
_LONG = 24  # Bytes from which a repeat counts even if something stands between the two copies.
_WINDOW = 4096  # How far back a repeat is looked for.


@inline
def _join(data: Bytes, starts: Ints, ends: Ints, first: int, last: int, out: Bytes, at: int) -> int:
    """Copy some words, in ASCII's lower case and each with one space; return where they end."""
    for word in range(first, last):
        for place in range(starts[word], ends[word]):
            byte = data[place]
            out[at] = byte + 32 if 65 <= byte <= 90 else byte
            at += 1
        out[at] = 32
        at += 1
    return at


@inline
def _repeated(text: Bytes, start: int, stop: int, seen: Ints) -> int:
    total, counted_to, at = 0, start, start
    while at + _SEED <= stop:
        seed = 0
        for place in range(at, at + _SEED):
            seed = seed << 8 | int(np.int64(text[place]))
        slot = (seed * 0x1E35A7BD >> 18) & (SLOTS - 1)
        earlier = seen[slot]
        seen[slot] = at
        gap = at - earlier
        end = at
        if earlier >= start and gap <= _WINDOW:
            while end < stop and text[end] == text[end - gap]:
                end += 1
        if end - at >= _SEED:
            begin = at
            while begin > max(counted_to, start + gap) and text[begin - 1] == text[begin - 1 - gap]:
                begin -= 1
            if end - begin >= min(gap - 1, _LONG):
                total += end - begin
                counted_to = end
                at = end - 1
        at += 1
    return total


@kernel
def count_repeats(
    data: Bytes, starts: Ints, ends: Ints, offsets: Ints, joined: Bytes, seen: Ints, out: Ints
) -> None:
    """Count each line's bytes that repeat what stands just before, or any long earlier stretch.

    Line i has the words from offsets[i] to offsets[i + 1]. `joined` is room for all the words with
    a space each, and `seen` has SLOTS places that hold -1.
    """
    at = 0
    for line in range(len(offsets) - 1):
        stop = _join(data, starts, ends, offsets[line], offsets[line + 1], joined, at)
        out[line] = _repeated(joined, at, stop, seen)
        at = stop
