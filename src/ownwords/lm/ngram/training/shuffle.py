"""A stable sort by token, on all cores, of more rows than memory holds.

The vocabulary is cut into shards. A sender sorts each block of rows by shard, and stores it. A
receiver then merges its shard's part of every block, in the senders' order.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from ownwords.lm.ngram.training import _shuffle
from ownwords.lm.ngram.training.stores import Stores
from ownwords.runtime.arrays import Ints, offsets_of
from ownwords.runtime.threads import raise_if_cancelled


def cuts_of(offsets: Ints, size: int) -> list[int]:
    """Cut the runs that `offsets` bounds into ranges: each a single run, or up to `size` items."""
    cuts = [0]
    while cuts[-1] < len(offsets) - 1:
        furthest = int(np.searchsorted(offsets, offsets[cuts[-1]] + size, "right")) - 1
        cuts.append(max(furthest, cuts[-1] + 1))
    return cuts


class Shards:
    """Ranges of tokens. Each occurs at most `block` times in all, or is one very common token."""

    def __init__(self, counts: Ints, block: int) -> None:
        offsets = offsets_of(counts)
        self.block = block  # The rows that a thread handles at once.
        self.tokens = np.array(cuts_of(offsets, block))  # Where each shard starts, and the end.
        self.occurrences = offsets[self.tokens]  # How many lie in the shards before each.
        sizes = np.diff(self.tokens)
        self.shard_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.place_of = (np.arange(len(counts)) - self.tokens[self.shard_of]).astype(np.int32)

    def __len__(self) -> int:
        return len(self.tokens) - 1


class Shuffle:
    """Rows whose first column is a token. All are sent before any is received."""

    def __init__(self, shards: Shards, stores: Stores, most_rows: int, width: int) -> None:
        self.store = stores.new(most_rows, width)
        self.size = 0
        self._shards = shards
        self._width = width
        self._lock = threading.Lock()
        self._sent: defaultdict[int, list[Ints]] = defaultdict(list)  # Each block's bounds.

    def send(self, sender: int, rows: Ints) -> None:
        """Add a block. Rows of one token keep their order, with lower senders first."""
        with self._lock:
            start = self.size
            self.size += len(rows)
        with self.store.filling(start, start + len(rows)) as out:
            ends = _sort(rows, self._shards.shard_of, len(self._shards), out)
        with self._lock:
            self._sent[sender].append(np.insert(ends, 0, 0) + start)

    @cached_property
    def _bounds(self) -> Ints:
        """For each block in order, where each shard's part of it starts in the store."""
        blocks = [bounds for sender in sorted(self._sent) for bounds in self._sent[sender]]
        return np.array(blocks, np.int32).reshape(-1, len(self._shards) + 1)

    def receive(self, shard: int) -> Iterator[Ints]:
        """Yield the shard's rows, sorted. Only a single token's come in more than one block."""
        starts, stops = self._bounds[:, shard], self._bounds[:, shard + 1]
        is_filled = stops > starts
        starts, offsets = starts[is_filled].tolist(), offsets_of((stops - starts)[is_filled])
        for first, last in pairwise(cuts_of(offsets, self._shards.block)):
            raise_if_cancelled()
            places = (offsets[first : last + 1] - offsets[first]).tolist()
            rows = np.empty((places[-1], self._width), np.int32)
            for start, (begin, end) in zip(starts[first:last], pairwise(places), strict=True):
                self.store.read_into(start, rows[begin:end])
            rows = self._sorted(shard, rows)
            yield rows

    def _sorted(self, shard: int, rows: Ints) -> Ints:
        tokens = self._shards.tokens[shard + 1] - self._shards.tokens[shard]
        if tokens == 1:
            return rows
        out = np.empty_like(rows)
        _sort(rows, self._shards.place_of, tokens, out)
        return out


def _sort(rows: Ints, bucket_of: Ints, buckets: int, out: Ints) -> Ints:
    """Sort stably by the bucket of each row's token. Return where each bucket ends."""
    ends = np.zeros(buckets, np.int32)
    _shuffle.counting_sort(rows, bucket_of, ends, np.empty(len(rows), np.int32), out)
    return ends
