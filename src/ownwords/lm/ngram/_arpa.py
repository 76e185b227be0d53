"""The kernels that take ARPA lines apart and put them together."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ownwords.runtime.arrays import Bytes, Ints
from ownwords.runtime.kernels import inline, kernel
from ownwords.runtime.simd import load_word

_TAB, _LF, _CR, _SPACE = b"\t\n\r "
OVERRUN = 16  # Bytes that `join` may read, or write, beyond the end of a text.
_U = np.uint64  # An unsigned index spares the test for a negative one.
_EVERY_BYTE = _U(0x0101010101010101)


@kernel
def split(data: Bytes, starts: Ints, ends: Ints, bounds: Ints) -> None:
    """Find the fields. Line i, which ends in LF, owns those from bounds[i] to bounds[i + 1]."""
    fields = lines = 0
    inside = False
    for at in range(len(data)):
        blank = data[at] in (_SPACE, _TAB, _LF, _CR)
        if inside and blank:
            ends[fields] = at
            fields += 1
        elif not inside and not blank:
            starts[fields] = at
        inside = not blank
        if data[at] == _LF:
            lines += 1
            bounds[lines] = fields


@kernel
def tokens_of(words: Ints, bounds: Ints, starts: Ints, numbers: Ints, out: Ints) -> int:
    """Write the tokens of some n-grams, a column at a time from the last. Return their bytes.

    `numbers` comes with the n-grams' numbers, rising, and moves up the tree with each column.
    Token i's name starts at starts[i].
    """
    size = 0
    for column in range(out.shape[1] - 1, -1, -1):
        for row in range(len(numbers)):
            token = out[row, column] = words[_U(numbers[row])]
            size += starts[_U(token + 1)] - starts[_U(token)]
        if column:
            parent = np.searchsorted(bounds, numbers[0], "right") - 1
            for row in range(len(numbers)):
                parent += bounds[_U(parent + 1)] <= numbers[row]  # Mostly, that is far enough.
                while bounds[_U(parent + 1)] <= numbers[row]:
                    parent += 1
                numbers[row] = parent
    return size


@inline
def _copy_sixteen(data: Bytes, start: int, out: Bytes, at: int) -> None:
    """The compiler makes two moves of this, which beats a loop over the bytes that count."""
    first, second = load_word(data, start), load_word(data, start + 8)
    for byte in range(8):
        out[_U(at + byte)] = first >> _U(8 * byte)
    for byte in range(8):
        out[_U(at + 8 + byte)] = second >> _U(8 * byte)


@inline
def _before_line_feed(word: np.uint64) -> int:
    """Count the bytes before LF, up to 8. Every character of a number has bit 5, which LF lacks."""
    bits: np.uint64 = trailing_zeros(~word & _EVERY_BYTE << _U(5))  # type: ignore[call-arg]
    return int(np.int64(bits >> _U(3)))


@inline
def _number(numbers: Bytes, start: int, out: Bytes, at: int) -> tuple[int, int]:
    _copy_sixteen(numbers, start, out, at)
    size = _before_line_feed(load_word(numbers, start))
    size += (size >> 3) * _before_line_feed(load_word(numbers, start + 8))
    return start + size + 1, at + size


@kernel
def join(
    probabilities: Bytes, grams: Ints, backoffs: Bytes, names: Bytes, starts: Ints, out: Bytes
) -> int:
    """The numbers come as text, one to a line; `backoffs` may be empty. Return the size."""
    at = probability = backoff = 0
    for row in range(len(grams)):
        probability, at = _number(probabilities, probability, out, at)
        for column in range(grams.shape[1]):
            out[_U(at)] = _SPACE if column else _TAB
            start = starts[_U(grams[row, column])]
            size = starts[_U(grams[row, column] + 1)] - start
            _copy_sixteen(names, start, out, at + 1)
            for byte in range(16, size):
                out[_U(at + 1 + byte)] = names[_U(start + byte)]
            at += 1 + size
        if len(backoffs):
            out[_U(at)] = _TAB
            backoff, at = _number(backoffs, backoff, out, at + 1)
        out[_U(at)] = _LF
        at += 1
    return at
