"""The kernel that turns words into a model's tokens. Token 1 ends a line."""

import numpy as np

from ownwords.runtime.arrays import Ints
from ownwords.runtime.kernels import kernel

_U = np.uint64  # An unsigned index spares the test for a negative one.


@kernel
def spell_out(
    words: Ints, line_ends: Ints, spellings: Ints, offsets: Ints, ids: Ints, owners: Ints
) -> None:
    """Write the tokens, and each one's place in `words`, or -1 for a line's end."""
    at = start = 0
    for line in range(len(line_ends) + 1):
        stop = line_ends[line] if line < len(line_ends) else len(words)
        for place in range(start, stop):
            word = _U(words[_U(place)])
            piece = offsets[word]
            while piece < offsets[word + _U(1)]:
                ids[_U(at)], owners[_U(at)] = spellings[_U(piece)], place
                at, piece = at + 1, piece + 1
        if line < len(line_ends):
            ids[at], owners[at] = 1, -1
            at += 1
        start = stop
