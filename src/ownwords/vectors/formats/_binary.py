"""The kernel that finds the records of word2vec and fastText binary files."""

from ownwords.runtime.arrays import Bytes, Ints
from ownwords.runtime.kernels import kernel


@kernel
def find_records(data: Bytes, at: int, stop: int, payload: int, ends: Ints) -> int:
    """Note where words end, each at a byte `stop` before `payload` bytes. Return how many fit."""
    for record in range(len(ends)):
        while at < len(data) and data[at] != stop:
            at += 1
        if at + payload >= len(data):
            return record
        ends[record] = at
        at += 1 + payload
    return len(ends)
