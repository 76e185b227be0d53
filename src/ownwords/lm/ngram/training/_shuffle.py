"""The kernel that sorts rows by their first column."""

import numpy as np

from ownwords.runtime.arrays import Ints
from ownwords.runtime.kernels import kernel

_U = np.uint64  # An unsigned index spares the test for a negative one.


@kernel
def counting_sort(rows: Ints, bucket_of: Ints, ends: Ints, out: Ints) -> None:
    """Sort stably by bucket_of[first column]. `ends` comes as zeros, and gets each bucket's end."""
    for row in range(len(rows)):
        ends[_U(bucket_of[_U(rows[row, 0])])] += 1
    total = 0
    for bucket in range(len(ends)):
        ends[bucket], total = total, total + ends[bucket]
    for row in range(len(rows)):
        bucket = _U(bucket_of[_U(rows[row, 0])])
        place = _U(ends[bucket])
        ends[bucket] += 1
        for column in range(rows.shape[1]):
            out[place, column] = rows[row, column]
