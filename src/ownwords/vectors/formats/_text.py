"""The kernels that parse and print rows of decimal numbers.

Every line is followed by a blank, CR or LF, which ends any run of digits, and then by SLACK
spare bytes.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from ownwords.runtime.arrays import Bytes, Floats, Ints
from ownwords.runtime.kernels import inline, kernel
from ownwords.runtime.simd import load_word

NUMBER_BYTES = 16  # The longest number printed, with its separator: " -0.000123456789".
_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"
_U = np.uint64
_POWERS = np.array([float(10**power) for power in range(309)])
_WHOLE_POWERS = np.array([10**power for power in range(19)])
OVERFLOW = 2.0**128 - 2.0**103  # The least number that float32 rounds to infinity.
# For each binary exponent of a float32, the decimal places that tell it from its neighbours.
_PLACES = np.array([len(str(2 ** max(150 - exponent, 0))) for exponent in range(256)])
_ZEROS = _U(0x3030303030303030)


@inline
def _byte(data: Bytes, at: int) -> int:
    return data[np.uint64(at)]  # An unsigned index spares the test for a negative one.


@inline
def _is_blank(data: Bytes, at: int) -> bool:
    return _byte(data, at) == _SPACE or _byte(data, at) == _TAB


@inline
def _digits(data: Bytes, at: int, value: int) -> tuple[int, int]:
    while _ZERO <= _byte(data, at) <= _ZERO + 9:
        value = value * 10 + (_byte(data, at) - _ZERO)
        at += 1
    return at, value


@inline
def _up_to_seven_digits(data: Bytes, at: int, value: int) -> tuple[int, int]:
    """Read digits within one 64-bit word: a loop would guess wrongly where each run ends."""
    word = load_word(data, at) ^ _ZEROS
    others = ((word + _U(0x7676767676767676)) | word) & _U(0x8080808080808080) | _U(1 << 63)
    count = (((others & (~others + _U(1))) >> _U(7)) * _U(0x0001020304050607)) >> _U(56)
    word = (word << _U(8)) << (_U(56) - _U(8) * count)
    word = (word * _U(10) + (word >> _U(8))) & _U(0x00FF00FF00FF00FF)  # Join pairs, then fours.
    word = (word * _U(100) + (word >> _U(16))) & _U(0x0000FFFF0000FFFF)
    word = (word * _U(10_000) + (word >> _U(32))) & _U(0xFFFFFFFF)
    return at + int(np.int64(count)), value * _WHOLE_POWERS[count] + np.int64(word)


@inline
def _leading_digits(data: Bytes, start: int, end: int) -> tuple[int, int]:
    """Return the first 18 significant digits of a long number, and how many follow them."""
    value = dropped = 0
    for at in range(start, end):
        if data[at] == _POINT:
            continue
        if value < 10**17:
            value = value * 10 + (data[at] - _ZERO)
        else:
            dropped += 1
    return value, dropped


@inline
def _scaled(value: float, exponent: int) -> float:
    if exponent <= 0:
        return value / _POWERS[min(-exponent, 308)]
    return value * _POWERS[min(exponent, 308)]


@inline
def _number(data: Bytes, at: int, end: int) -> tuple[int, float]:
    """Return where the field at `at` ends and its value, or -1 if it is no finite number."""
    is_negative = _byte(data, at) == _MINUS
    start = at + (is_negative | (_byte(data, at) == _PLUS))
    at, value = _digits(data, start, 0)
    count, exponent = at - start, 0
    if _byte(data, at) == _POINT:
        point = at + 1
        at, value = _up_to_seven_digits(data, point, value)
        at, value = _digits(data, at, value)
        count, exponent = count + at - point, point - at
    if count > 18:
        value, dropped = _leading_digits(data, start, at)
        exponent += dropped
    if _byte(data, at) | 32 == _E:
        sign = _byte(data, at + 1)
        start = at + 1 + (sign in (_MINUS, _PLUS))
        at, power = _digits(data, start, 0)
        if not 0 < at - start <= 18:
            return -1, 0.0
        exponent += -power if sign == _MINUS else power
    result = _scaled(float(value), exponent)
    if count == 0 or result >= OVERFLOW or not (at == end or _is_blank(data, at)):
        return -1, 0.0
    return at, result * (1 - 2 * is_negative)


@inline
def _before_fields(data: Bytes, start: int, at: int, fields: int) -> int:
    """Return the place of the blank before a line's last fields, or less than `start`."""
    at -= 1
    for _ in range(fields):
        while at >= start and _is_blank(data, at):
            at -= 1
        while at >= start and not _is_blank(data, at):
            at -= 1
    return at


@kernel
def split_lines(data: Bytes, starts: Ints, ends: Ints, dim: int, words: Ints, spaced: Ints) -> None:
    """Trim each line's end, and note where its word ends and whether that has blanks in it."""
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        while end > start and (_is_blank(data, end - 1) or data[end - 1] == _CR):
            end -= 1
        first = start
        while first < end and not _is_blank(data, first):
            first += 1
        last = first
        if first < end:
            # Nearly always a decimal fraction follows, and the rest of the line need not be read.
            after, value = _number(data, first + 1, end)
            if after < 0 or value == np.floor(value):
                last = cut = max(first, _before_fields(data, start, end, dim))
                while last > start and _is_blank(data, last - 1):
                    last -= 1
                last = cut if last == start else last  # A word may be nothing but blanks.
        ends[line], words[line], spaced[line] = end, last, last > first


@kernel
def parse_rows(data: Bytes, starts: Ints, ends: Ints, out: Floats) -> int:
    """Fill `out` from the numbers after each word. Return how many rows precede a bad one."""
    for row in range(len(out)):
        at, end = starts[row], ends[row]
        for column in range(out.shape[1]):
            if at == end:
                return row
            at += 1
            while _is_blank(data, at):
                at += 1
            at, value = _number(data, at, end)
            if at < 0:
                return row
            out[row, column] = value
        if at != end:
            return row
    return len(out)


@inline
def _put(out: Bytes, at: int, value: int, width: int) -> int:
    rest = np.uint64(value)
    for place in range(at + width - 1, at - 1, -1):
        out[place] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + width


@inline
def _width(value: int) -> int:
    width = 1
    while value >= _WHOLE_POWERS[width]:
        width += 1
    return width


@inline
def _eight_digits(value: np.uint64) -> np.uint64:
    """Spread a number over eight bytes, a digit in each, with the first in the lowest."""
    fours = value // _U(10_000)
    word = fours | (value - fours * _U(10_000)) << _U(32)
    pairs = (word * _U(10_486) >> _U(20)) & _U(0x0000007F0000007F)  # Both halves, over 100.
    word = pairs | (word - pairs * _U(100)) << _U(16)
    tens = (word * _U(103) >> _U(10)) & _U(0x000F000F000F000F)
    return tens | (word - tens * _U(10)) << _U(8)


@inline
def _leading_zero_bytes(word: np.uint64) -> np.uint64:
    return leading_zeros(word) >> _U(3)  # type: ignore[call-arg]


@inline
def _print_small(out: Bytes, at: int, size: np.float32) -> int:
    """Write a number from 0.0001 to below 10, with no branch that depends on its digits."""
    places = _PLACES[_U(np.float32(size).view(np.int32) >> 23)]
    scale = _POWERS[_U(places - 1)]
    shorter = np.int64(np.float64(size) * scale + 0.5)
    longer = np.int64(np.float64(size) * _POWERS[_U(places)] + 0.5)
    digits = longer + (shorter * 10 - longer) * (np.float32(shorter / scale) == size)
    value = _U(digits * _WHOLE_POWERS[_U(12 - places)])  # With twelve places.
    first, last = _eight_digits(value // _U(10**8)), _eight_digits(value % _U(10**8))
    out[_U(at)], out[_U(at + 1)] = (first | _ZEROS) >> _U(24), _POINT
    for byte in range(4):
        out[_U(at + 2 + byte)] = (first | _ZEROS) >> _U(32 + 8 * byte)
    for byte in range(8):
        out[_U(at + 6 + byte)] = (last | _ZEROS) >> _U(8 * byte)
    final_zeros = _leading_zero_bytes(last)
    final_zeros += (final_zeros >> _U(3)) * _leading_zero_bytes(first | _U(1 << 32))
    return at + 14 - int(np.int64(final_zeros))


@inline
def _print(out: Bytes, at: int, number: float) -> int:
    """Write a finite float32 in the fewest digits that are read back as the same number."""
    out[at] = _MINUS
    at += np.signbit(number)
    size, digits, exponent = np.float64(abs(number)), 0, 0
    if 1e-4 <= size < 10:
        return _print_small(out, at, abs(number))
    if size:
        leading = int(np.floor(np.log10(size)))
        for exponent in range(leading - 5, leading - 9, -1):
            digits = int(_scaled(size, -exponent) + 0.5)
            if np.float32(_scaled(float(digits), exponent)) == size:
                break
        while digits % 10 == 0:
            digits, exponent = digits // 10, exponent + 1
    width = _width(digits)
    power = width - 1 + exponent
    is_plain = -4 <= power < 9
    if is_plain and exponent >= 0:
        digits, exponent = digits * _WHOLE_POWERS[exponent + 1], -1
    places = -exponent if is_plain else width - 1
    whole = digits // _WHOLE_POWERS[places]
    at = _put(out, at, whole, _width(whole))
    if places:
        out[at] = _POINT
        at = _put(out, at + 1, digits, places)
    if not is_plain:
        out[at], out[at + 1] = _E, _MINUS if power < 0 else _PLUS
        at = _put(out, at + 2, abs(power), 2)
    return at


@kernel
def print_rows(data: Bytes, starts: Ints, ends: Ints, rows: Floats, gap: int, out: Bytes) -> int:
    """Write a line for each row, without the word and its gap if it is empty. Return the size."""
    at = 0
    for row in range(len(rows)):
        for place in range(starts[row], ends[row]):
            out[at] = data[place]
            at += 1
        for column in range(rows.shape[1]):
            if column or ends[row] > starts[row]:
                out[at] = gap
                at += 1
            at = _print(out, at, rows[row, column])
        out[at] = _LF
        at += 1
    return at
