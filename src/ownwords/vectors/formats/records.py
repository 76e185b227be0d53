"""Binary records of one word and a payload of fixed size."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ownwords.runtime.arrays import Bytes, Ints, read_only
from ownwords.vectors.formats import _binary


def find_records(
    data: Bytes, start: int, stop: bytes, payload: int, most: int
) -> tuple[Ints, Ints]:
    """Return where up to `most` whole records begin, then the next one; and where words end."""
    ends = np.empty(min(most, (len(data) - start) // (payload + 1)), np.int64)
    ends = ends[: _binary.find_records(read_only(data), start, ord(stop), payload, ends)]
    return np.append(start, ends + 1 + payload), ends


def payloads(data: Bytes, word_ends: Ints, size: int) -> Bytes:
    """Return a copy of the `size` bytes that follow each word's terminator."""
    if not len(word_ends):
        return np.zeros((0, size), np.uint8)
    return sliding_window_view(data, size)[word_ends + 1]
