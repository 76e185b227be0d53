"""The kernel that finds tokens in UTF-8."""

import json
from pathlib import Path

import numpy as np

from ownwords.runtime.arrays import Bytes, Ints
from ownwords.runtime.kernels import inline, kernel

SPACE, LETTER, DIGIT, MARK, UNSPACED, EMOJI, FLAG, SYMBOL = range(8)
WORDS, WHITESPACE, CHARACTERS = range(3)
JOINER, KEYCAP = 0x200D, 0x20E3

_runs = json.loads(Path(__file__).with_name("character_classes.json").read_bytes())
CLASSES = np.repeat(np.array(_runs["classes"], np.uint8), _runs["lengths"])  # By code point.


@inline
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """Return the code point at `at`, and where the next one starts."""
    first = np.int64(data[np.uint64(at)])
    if first < 0x80:
        return int(first), at + 1
    size = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    code = first & (0xFF >> (size + 1))
    for i in range(1, size):
        code = code << 6 | np.int64(data[np.uint64(at + i)]) & 0x3F
    return int(code), at + size


@inline
def _word_end(data: Bytes, at: int, stop: int, last: int, classes: Bytes) -> int:
    """Extend a word whose latest character has class `last`. Keeps "don't" and "3.14" whole."""
    while at < stop:
        code, after = _decode(data, at)
        kind = int(classes[np.uint64(code)])
        if kind == LETTER or kind == DIGIT:  # noqa: SIM109
            last = kind
        elif kind != MARK:
            apostrophe = code == 39 and last == LETTER
            separator = (code == 44 or code == 46) and last == DIGIT
            if not (apostrophe or separator) or after == stop:
                break
            if classes[_decode(data, after)[0]] != last:
                break
        at = after
        if code == KEYCAP:
            break
    return at


@inline
def _cluster_end(data: Bytes, at: int, stop: int, first: int, classes: Bytes) -> int:
    """Extend one character over its marks, the second half of a flag, or joined emoji."""
    joined, half_flag = False, first == FLAG
    while at < stop:
        code, after = _decode(data, at)
        kind = classes[np.uint64(code)]
        if not (kind == MARK or (kind == EMOJI and joined) or (kind == FLAG and half_flag)):
            break
        joined, half_flag, at = code == JOINER and first == EMOJI, False, after
    return at


@inline
def _space_start(data: Bytes, at: int, stop: int, classes: Bytes) -> int:
    while at < stop:
        code, after = _decode(data, at)
        if classes[np.uint64(code)] == SPACE:
            break
        at = after
    return at


@kernel
def scan(
    data: Bytes, bounds: Ints, mode: int, classes: Bytes, starts: Ints, ends: Ints, offsets: Ints
) -> None:
    """Write each token's span. Text i is data[bounds[i]:bounds[i + 1]], its tokens likewise."""
    found = 0
    for text in range(len(bounds) - 1):
        at, stop = bounds[text], bounds[text + 1]
        while at < stop:
            code, end = _decode(data, at)
            kind = int(classes[np.uint64(code)])
            if kind == SPACE and mode != CHARACTERS:
                at = end
                continue
            if mode == WHITESPACE:
                end = _space_start(data, end, stop, classes)
            elif mode == WORDS and LETTER <= kind <= DIGIT:
                end = _word_end(data, end, stop, kind, classes)
            else:
                end = _cluster_end(data, end, stop, kind, classes)
            starts[found], ends[found] = at, end
            found += 1
            at = end
        offsets[text + 1] = found
