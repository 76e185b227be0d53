"""The kernels that look n-grams up. Token 1 both starts and ends a line.

Nearly all the time goes on waiting for memory. So a window of tokens is looked up an order at a
time, and its searches take their steps in turn: each has prefetched its next word by then.
"""

import numpy as np

from ownwords.runtime.arrays import Bytes, Floats, Ints
from ownwords.runtime.borrowing import borrowing
from ownwords.runtime.kernels import inline, kernel
from ownwords.runtime.simd import prefetch
from ownwords.text import _intern, _scan

WINDOW = 256
SCRATCH = 6 * (WINDOW + 1)  # The int64s that `score` needs.
LINE_SCRATCH = 4  # Those that `score_line` needs besides, for each byte, with one for each order.
_U = np.uint64  # An unsigned index spares the test for a negative one.


@inline
def _prefetch_quarters(words: Ints, low: int, size: int) -> None:
    for quarter in range(1, 4):
        prefetch(words, low + quarter * ((size + 3) >> 2))


@inline
def _narrow(
    words: Ints, ids: Ints, places: Ints, lows: Ints, sizes: Ints, queue: Ints, waiting: int
) -> None:
    """Quarter the queued ranges until each is one child: the last whose word is not too high."""
    while waiting:
        still_waiting = 0
        for turn in range(waiting):
            search = _U(queue[turn])
            low, size, token = lows[search], sizes[search], ids[_U(places[search])]
            step, last = (size + 3) >> 2, low + size - 1
            passed = 0
            for quarter in range(1, 4):
                passed += words[_U(min(low + quarter * step, last))] <= token
            low = min(low + passed * step, last)
            size = min(step, last + 1 - low)
            _prefetch_quarters(words, low, size)
            lows[search], sizes[search], queue[_U(still_waiting)] = low, size, search
            still_waiting += size > 1
        waiting = still_waiting


@inline
def _score_window(
    words: Ints,
    bounds: Ints,
    log_probabilities: Floats,
    backoffs: Floats,
    has_suffixes: bool,
    ids: Ints,
    past: Ints,
    scratch: Ints,
    out: Floats,
) -> None:
    # Search i looks for the token at places[i] among the children of grams[i]. Search 0 is that
    # of the window's first token, whose contexts are in `past`.
    room = WINDOW + 1
    places, grams, lows = scratch[:room], scratch[room : 2 * room], scratch[2 * room : 3 * room]
    sizes, queue = scratch[3 * room : 4 * room], scratch[4 * room : 5 * room]
    # For each token, the longest n-gram found. Until the end, `out` has only back-off weights.
    longest = scratch[5 * room :]
    for i in range(len(ids)):
        out[i], longest[i] = 0, ids[i]
        places[i + 1], grams[i + 1] = i + 1, ids[i]
    count = len(ids) + 1
    for order in range(len(past)):
        places[0], grams[0], past[order] = 0, past[order], -1
        if places[count - 1] == len(ids):  # That n-gram is a context for the next window.
            count -= 1
            past[order] = grams[count]
        if order == len(past) - 1:
            break

        waiting = 0
        for search in range(count):
            gram, place, low, size = _U(grams[search]), _U(places[search]), 0, 0
            is_hopeless = has_suffixes and out[place] != 0  # It has backed off from a suffix.
            if gram < _U(len(backoffs)) and not is_hopeless:  # Without its sign, -1 is too high.
                low = bounds[gram]
                # Children are sorted, so the token has no more of them before it than its id.
                size = min(bounds[gram + _U(1)] - low, ids[place] + 1)
                _prefetch_quarters(words, low, size)
            lows[search], sizes[search], queue[_U(waiting)] = low, size, search
            waiting += size > 1
        _narrow(words, ids, places, lows, sizes, queue, waiting)

        for search in range(count):  # From here on, a size is 1 if the token was found, or 0.
            is_listed = sizes[search] > 0
            is_listed &= words[_U(lows[search] * is_listed)] == ids[_U(places[search])]
            sizes[search], queue[search] = is_listed, places[search]
            prefetch(bounds, lows[search] * is_listed)
            prefetch(backoffs, grams[search] * (1 - is_listed))
        for search in range(count):
            place, gram = _U(places[search]), _U(grams[search])
            if sizes[search]:
                out[place], longest[place] = 0, lows[search]
            elif gram < _U(len(backoffs)):
                out[place] += backoffs[gram]
        searched, count = count, 1
        for search in range(searched):  # What was found is a context for the next token.
            places[_U(count)], grams[_U(count)] = queue[search] + 1, lows[search]
            count += sizes[search] & (ids[_U(queue[search])] != 1)
    for i in range(len(ids)):
        prefetch(log_probabilities, longest[i])
    for i in range(len(ids)):
        out[i] += log_probabilities[_U(longest[i])]


@kernel
def score(
    words: Ints,
    bounds: Ints,
    log_probabilities: Floats,
    backoffs: Floats,
    has_suffixes: bool,
    ids: Ints,
    past: Ints,
    scratch: Ints,
    out: Floats,
) -> None:
    """Write each token's log probability. past[n] is the last n + 1 tokens' n-gram, or -1.

    `has_suffixes` promises that whatever ends a listed n-gram is listed too.
    """
    tree = words, bounds, log_probabilities, backoffs, has_suffixes
    for start in range(0, len(ids), WINDOW):
        some, their_out = ids[start : start + WINDOW], out[start : start + WINDOW]
        _score_window(*tree, some, past, scratch, their_out)


@borrowing("text/_intern.py", "text/_scan.py")
def score_line(
    data: Bytes,
    scratch: Ints,
    mode: int,
    classes: Bytes,
    slots: Ints,
    blob: Bytes,
    offsets: Ints,
    words: Ints,
    bounds: Ints,
    log_probabilities: Floats,
    backoffs: Floats,
    has_suffixes: bool,
    order: int,
) -> float:
    """Cut a line into tokens, look them up in a vocabulary, and return its log probability."""
    size = len(data)  # With its slack, so there is room for the line's end.
    starts, ends = scratch[:size], scratch[size : 2 * size]
    ids, out = scratch[2 * size : 3 * size].view(np.int32), scratch[3 * size : 4 * size]
    rest = scratch[4 * size + order :]
    rest[0], rest[1] = 0, size - _intern.SLACK
    _scan.scan(data, rest[:2], mode, classes, starts, ends, rest[2:4])
    count = rest[3]
    _intern.find(data, starts[:count], ends[:count], slots, blob, offsets, ids)
    for place in range(count):
        ids[place] *= ids[place] > 1
    ids[count] = 1
    past = scratch[4 * size : 4 * size + order]
    past[:] = -1
    past[0] = 1
    by_token = out.view(np.float64)
    tree = words, bounds, log_probabilities, backoffs, has_suffixes
    score(*tree, ids[: count + 1], past, rest, by_token)
    total = 0.0
    for place in range(count + 1):
        total += by_token[place]
    return total
