"""Count how often words occur near each other, within a memory budget.

The corpus is taken a part at a time, and indexed by word. Visiting all the places of one word adds
up its row of counts in a dense array, with no hashing. The rows are grouped in blocks,
and those of all parts but the last wait in a temporary file until they are summed. The counts are
symmetric, so a pair is kept once, in the row of its rarer word. Neither they nor their order
depend on the budget.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Floats, Ints, offsets_of, ranges_of
from ownwords.runtime.memory import usable_memory
from ownwords.runtime.progress import task
from ownwords.storage.sparse_sums import SparseSums
from ownwords.vectors.training._glove import END, count_neighbours, list_places
from ownwords.vectors.training.preparation import VectorTraining

Result = TypeVar("Result")

_STRETCH = 1 << 20  # Tokens that are read at once.
_BLOCK_CELLS = 1 << 18  # The most that a block's words could have; they have about a quarter.
# A part takes 8 bytes a token, and so a quarter of the budget. Its places are 32-bit numbers.
_BUDGET_PER_TOKEN, _LEAST_PART, _MOST_PART = 32, 1 << 12, 1 << 29
_GRAIN = 2.0**-24  # Weights are multiples of this, so their sums are exact in any order.


class PairBlock(NamedTuple):
    """All the pairs whose rarer word is in one block of words."""

    number: int
    first: Ints
    second: Ints  # No rarer than the first, so its row is no later.
    counts: Floats


class _IndexedPart(NamedTuple):
    rows: Ints  # Of the tokens that have one, with END around each text.
    places: Ints  # Word a is at places[starts[a]:starts[a + 1]].
    starts: Ints
    tokens_read: int


def memory_budget(training: VectorTraining) -> int:
    """Return the bytes that were asked for, or half of what the process may use if that is less."""
    return int(min(training.settings.memory * 1e9, usable_memory() / 2))


def count_pairs(training: VectorTraining, use: Callable[[PairBlock], Result]) -> Iterator[Result]:
    """Yield what `use` makes of each block of pairs, in the threads that count them.

    Two words at a distance of d add 1 / d to their pair, and twice that if they are the same.
    Which words share a block is random.
    """
    tokens = len(training.corpus.tokens)
    size = min(max(memory_budget(training) // _BUDGET_PER_TOKEN, _LEAST_PART), _MOST_PART)
    blocks = _blocks_of_words(training)
    earlier = SparseSums(limit=0)

    def finish(part: _IndexedPart, number: int) -> Result:
        counts = earlier.total(number, _count(training, part, blocks[number]))
        first = np.repeat(blocks[number], np.diff(counts.indptr))
        return use(PairBlock(number, first, counts.indices, counts.data))

    with task("Counting neighbours", tokens, "words") as progress:
        for start in range(0, tokens, size):
            part = _indexed_part(training, start, min(start + size, tokens))
            shares = np.diff(np.linspace(0, part.tokens_read, len(blocks) + 1, dtype=int)).tolist()
            if start + size < tokens:
                counted = training.workers.map(partial(_count, training, part), blocks)
                for number, counts in enumerate(counted):
                    earlier.add(number, counts)
                    progress.advance(shares[number])
            else:
                results = training.workers.map(partial(finish, part), range(len(blocks)))
                for result, share in zip(results, shares, strict=True):
                    yield result
                    progress.advance(share)
            del part  # Before the next is made.


def _most_cells(words: Ints, occurrences: Ints, window: int) -> Ints:
    return np.minimum(words + 1, 2 * window * occurrences)


def _blocks_of_words(training: VectorTraining) -> list[Ints]:
    words = training.random.permutation(len(training.words)).astype(np.int32)
    most = _most_cells(words, training.counts[words], training.settings.window)
    return [words[first:last] for first, last in ranges_of(offsets_of(most), _BLOCK_CELLS)]


def _rows(training: VectorTraining, start: int, stop: int) -> Ints:
    """Return the rows of these tokens, with END before each that starts a text."""
    offsets = training.corpus.offsets
    first, last = np.searchsorted(offsets, [start, stop])
    rows = training.row_of.take(training.corpus.tokens.read(start, stop))
    text_starts = np.unique(offsets[first:last]) - start
    has_row = np.insert(rows >= 0, text_starts, True)
    return np.insert(rows, text_starts, END)[has_row]


def _margins(training: VectorTraining, start: int, stop: int) -> tuple[Ints, Ints]:
    """Return a window's worth of rows before `start` and from `stop`, or as many as there are."""
    window, tokens = training.settings.window, len(training.corpus.tokens)
    before = after = np.zeros(0, np.int32)
    while start > 0 and len(before) < window:
        earlier = max(start - _LEAST_PART, 0)
        before, start = np.r_[_rows(training, earlier, start), before], earlier
    while stop < tokens and len(after) < window:
        later = min(stop + _LEAST_PART, tokens)
        after, stop = np.r_[after, _rows(training, stop, later)], later
    return before[-window:], after[:window]


def _indexed_part(training: VectorTraining, start: int, stop: int) -> _IndexedPart:
    """Index these tokens. Their neighbours in the parts on either side are context only."""
    before, after = _margins(training, start, stop)
    # A token may bring an END with it. Only the pages used are ever touched.
    rows = np.empty(2 * (stop - start) + len(before) + len(after) + 2, np.int32)
    first = filled = 1 + len(before)
    rows[:first] = np.r_[END, before]
    occurrences = np.zeros(len(training.words), np.int64)
    for at in range(start, stop, _STRETCH):
        stretch = _rows(training, at, min(at + _STRETCH, stop))
        rows[filled : filled + len(stretch)] = stretch
        filled += len(stretch)
        occurrences += np.bincount(stretch - END, minlength=len(occurrences) + 1)[1:]
    rows[filled : filled + len(after) + 1] = np.r_[after, END]

    starts = offsets_of(occurrences)
    places, cursors = np.empty(starts[-1], np.int32), starts.copy()
    for at in range(first, filled, _STRETCH):
        list_places(rows, at, min(at + _STRETCH, filled), cursors, places)
    return _IndexedPart(rows, places, starts, tokens_read=stop - start)


def _count(training: VectorTraining, part: _IndexedPart, words: Ints) -> csr_array:
    """Return these words' rows of counts within one part."""
    window, size = training.settings.window, len(training.words)
    room = _most_cells(words, part.starts[words + 1] - part.starts[words], window).sum() + 1
    counts, neighbours = np.empty(room), np.empty(room, np.int32)
    offsets = np.zeros(len(words) + 1, np.int32)
    weights = np.round(1 / np.arange(1, window + 1) / _GRAIN) * _GRAIN
    out = counts, neighbours, offsets
    count_neighbours(part.rows, part.places, part.starts, words, weights, np.zeros(size), out)
    found = offsets[-1]
    matrix = csr_array((counts[:found], neighbours[:found], offsets), (len(words), size))
    matrix.sort_indices()
    return matrix
