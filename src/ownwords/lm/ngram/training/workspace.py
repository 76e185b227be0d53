"""The threads, shards and stores of one estimation, sized to fit its memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isqrt
from typing import TypeVar

from ownwords.lm.ngram.training.shuffle import Shards, Shuffle
from ownwords.lm.ngram.training.stores import Stores
from ownwords.runtime.arrays import Ints
from ownwords.runtime.threads import Workers

Result = TypeVar("Result")

# A shuffle moves (tokens / block) ** 2 parts. So a block grows with the root of the tokens, which
# keeps a part at 4,096 rows or, when memory is short, 256.
_BEST_FACTOR, _LEAST_FACTOR = 64, 16


@dataclass(frozen=True)
class Workspace:
    """What counting and smoothing share."""

    shards: Shards
    stores: Stores
    workers: Workers

    @property
    def tokens(self) -> int:
        """The length of the text, which no order's number of n-grams exceeds."""
        return int(self.shards.occurrences[-1])

    def shuffle(self, most_rows: int, width: int) -> Shuffle:
        """Return a new, empty shuffle."""
        return Shuffle(self.shards, self.stores, most_rows, width)

    def each_shard(self, job: Callable[[int], Result]) -> list[Result]:
        """Run a job on every shard, in parallel."""
        return list(self.workers.map(job, range(len(self.shards))))


@contextmanager
def workspace(counts: Ints, order: int, memory: int, threads: int) -> Iterator[Workspace]:
    """Give the threads' blocks up to half of `memory` bytes, and the stores the rest."""
    root = isqrt(int(counts.sum())) + 1
    row_bytes = 32 * (max(order, 4) + 1)  # In all the copies that a thread holds at once.
    rows = memory // 2 // row_bytes
    threads = max(min(threads, rows // (_LEAST_FACTOR * root)), 1)
    block = min(max(rows // threads, _LEAST_FACTOR * root), _BEST_FACTOR * root)
    with Stores(memory - threads * block * row_bytes) as stores, Workers(threads) as workers:
        yield Workspace(Shards(counts, block), stores, workers)
