"""The kernel that sorts rows by their first column."""

import numpy as np

from ownwords.runtime.arrays import Ints
from ownwords.runtime.kernels import kernel

_U = np.uint64  # An unsigned index spares the test for a negative one.


@kernel
def counting_sort(rows: Ints, bucket_of: Ints, ends: Ints, places: Ints, out: Ints) -> None:
    """Sort stably by bucket_of[first column]. `ends` comes as zeros, and gets each bucket's end.

    `places` is scratch space for a number a row. Each step has a loop of its own, because a load
    may have to wait until the addresses of all earlier stores are known.
    """
    for row in range(len(rows)):
        places[row] = bucket_of[_U(rows[row, 0])]
    for row in range(len(rows)):
        ends[_U(places[row])] += 1
    total = 0
    for bucket in range(len(ends)):
        ends[bucket], total = total, total + ends[bucket]
    for row in range(len(rows)):
        own = _U(places[row])
        place = ends[own]
        ends[own], places[row] = place + 1, place
    for row in range(len(rows)):
        place = _U(places[row])
        for column in range(rows.shape[1]):
            out[place, column] = rows[row, column]
