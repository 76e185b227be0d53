"""Count the n-grams of every order, without hashing or comparisons.

If the occurrences of all n-grams are in sorted order, a stable sort by the token before each puts
the occurrences of all (n + 1)-grams in sorted order. So each order takes one shuffle.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ownwords.lm.lexicon import END
from ownwords.lm.ngram.training import _kneser_ney
from ownwords.lm.ngram.training.shuffle import Shuffle
from ownwords.lm.ngram.training.stores import Store
from ownwords.lm.ngram.training.workspace import Workspace
from ownwords.runtime.arrays import Ints
from ownwords.storage.spool import Spool

_NO_TOKEN = -1


@dataclass(frozen=True)
class CountedOrder:
    """The distinct n-grams of one order, sorted.

    In both stores, a shard's rows start at its entry in `Shards.occurrences`.
    """

    order: int
    threshold: int  # Pruning keeps the n-grams that occur more often than this.
    tallies: Store
    lefts: Store  # The different tokens that precede each n-gram, end to end.
    # These have a row for each shard.
    distinct: Ints
    kept: Ints
    having: Ints  # How many n-grams have an adjusted count of 0, 1, 2, 3, 4 and more.


def count_orders(
    space: Workspace, stream: Spool, thresholds: Sequence[int]
) -> Iterator[CountedOrder]:
    """Count an order for each threshold, unless no line is long enough for it."""
    highest = len(thresholds)
    occurrences = _occurrences_of_tokens(space, stream, highest)
    for order, threshold in enumerate(thresholds, 1):
        most_longer = occurrences.size if order < highest else 0
        longer = space.shuffle(most_longer, width=highest - order + 1)
        counted = CountedOrder(
            order,
            threshold,
            tallies=space.stores.new(space.tokens, 2),
            lefts=space.stores.new(space.tokens if most_longer else 0),
            distinct=np.zeros(len(space.shards), np.int64),
            kept=np.zeros(len(space.shards), np.int64),
            having=np.zeros((len(space.shards), 6), np.int64),
        )
        space.each_shard(partial(_count_shard, space, occurrences, longer, counted))
        space.stores.close(occurrences.store)
        yield counted
        if longer.size == 0:
            return
        occurrences = longer


def _occurrences_of_tokens(space: Workspace, stream: Spool, highest: int) -> Shuffle:
    """The stream opens with END, which is no occurrence. If it stops within a line, END follows."""
    shuffle = space.shuffle(space.tokens, width=highest + 1)

    def send(start: int) -> None:
        stop = min(start + space.shards.block, space.tokens + 1)
        earliest = start - (highest - 1)
        text = np.full(stop - earliest, END, np.int32)
        known = stream.read(max(earliest, 0), min(stop, space.tokens))
        text[max(-earliest, 0) :][: len(known)] = known
        rows = np.empty((stop - start, highest + 1), np.int32)
        _kneser_ney.occurrences_of_tokens(text, rows)
        shuffle.send(start, rows)

    space.workers.run(send, range(1, space.tokens + 1, space.shards.block))
    return shuffle


def _count_shard(
    space: Workspace, occurrences: Shuffle, longer: Shuffle, counted: CountedOrder, shard: int
) -> None:
    """Tally the n-grams that start with the shard's tokens, and send them on, a token longer."""
    start = int(space.shards.occurrences[shard])  # Also a number that no earlier n-gram exceeds.
    line_start = END if counted.order > 1 else _NO_TOKEN  # As a 1-gram, END is a line's end.
    latest = np.array([_NO_TOKEN, 0, start, 0, 0], np.int64)
    seen = np.zeros(len(space.shards.shard_of), np.int32)

    def keep(tallies: Ints) -> None:
        counted.tallies.write(start + counted.distinct[shard], tallies)
        counted.distinct[shard] += len(tallies)
        having = counted.having[shard]
        counted.kept[shard] += _kneser_ney.summarise(tallies, counted.threshold, having)

    next_left = start
    for rows in occurrences.receive(shard):
        tallies = np.empty((len(rows), 2), np.int32)
        lefts = np.empty(len(rows), np.int32)
        grown_rows = np.empty((len(rows), rows.shape[1] - 1), np.int32)
        finished, listed, grown = _kneser_ney.count(
            rows, line_start, latest, seen, tallies, lefts, grown_rows
        )
        keep(tallies[:finished])
        if grown:
            counted.lefts.write(next_left, lefts[:listed])
            next_left += listed
            longer.send(shard, grown_rows[:grown])
    if latest[0] != _NO_TOKEN:
        keep(latest[None, -2:].astype(np.int32))
