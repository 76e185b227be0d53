"""Turn counts into a model's arrays, from the lowest order up.

An n-gram's probability builds on that of its suffix. So each n-gram sends its estimate to every
token that precedes it. The shuffle that sorted the occurrences sorts these too, and they arrive in
just the order of the next order's tallies.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from ownwords.lm.lexicon import END, Lexicon
from ownwords.lm.ngram.model import NgramModel
from ownwords.lm.ngram.training import _kneser_ney
from ownwords.lm.ngram.training._kneser_ney import (
    ADJUSTED,
    CONTEXT,
    ESTIMATE_WIDTH,
    FIRST,
    PROBABILITY,
    RAW,
    WORD,
)
from ownwords.lm.ngram.training.counting import CountedOrder
from ownwords.lm.ngram.training.shuffle import Shuffle, cuts_of
from ownwords.lm.ngram.training.stores import Store
from ownwords.lm.ngram.training.workspace import Workspace
from ownwords.runtime.arrays import Array, Floats, Ints, offsets_of
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.progress import task

MOST_NGRAMS = 2**31 - 1


@dataclass(frozen=True)
class _Smoothed:
    """Those of some n-grams, and of their contexts, that pruning keeps."""

    words: Ints
    log_probabilities: Floats
    children: Ints  # For each context, as are the back-off weights.
    backoffs: Floats


@dataclass(frozen=True)
class _Pass:
    """What the shards of one order share."""

    counted: CountedOrder
    discounts: Floats
    received: Shuffle  # Its n-grams, each with the probability of its suffix.
    longer: Shuffle | None
    children: Store  # Of its contexts, which are not all n-grams of the order below.
    backoffs: Store


class Smoother:
    """Writes the four arrays of an `NgramModel`. Each shard knows its place in them beforehand."""

    def __init__(self, space: Workspace, orders: Sequence[CountedOrder], counts: Ints) -> None:
        self._space = space
        self._orders = orders
        self._counts = counts  # Of each token.
        threshold = orders[0].threshold
        self._kept_tokens = counts > threshold if threshold else np.ones(len(counts), bool)
        self._kept_tokens[: END + 1] = True
        self._token_is_context = (counts > threshold)[self._kept_tokens]
        # For each order, the number of each shard's first n-gram, and where the last shard ends.
        self._starts = [offsets_of(self._kept_tokens)[space.shards.tokens]]
        for counted in orders[1:]:
            self._starts.append(self._starts[-1][-1] + offsets_of(counted.kept))

        size, contexts = int(self._starts[-1][-1]), int(self._starts[-1][0])
        if size > MOST_NGRAMS:
            raise InputError(
                f"The model would have {size:,} n-grams, and two billion is the limit. Use "
                f"{option('prune')}, or a lower {option('order')}."
            )
        self._words = space.stores.new(size)
        self._log_probabilities = space.stores.new(size, dtype=np.float32)
        self._bounds = space.stores.new(contexts + 1)
        self._backoffs = space.stores.new(contexts, dtype=np.float32)

    def model(self, lexicon: Lexicon, discounts: Sequence[Floats]) -> NgramModel:
        """Smooth every order with its discounts. Pruned words leave the lexicon."""
        stores = self._space.stores
        with task("Smoothing n-grams", int(self._starts[-1][-1]), "n-grams") as progress:
            received = self._smooth_tokens(discounts[0])
            for below, counted in pairwise(self._orders):
                assert received is not None
                stores.close(below.tallies, below.lefts)
                contexts = int(np.ptp(self._starts[below.order - 1]))
                work = _Pass(
                    counted,
                    discounts[below.order],
                    received,
                    longer=self._shuffle_after(counted),
                    children=stores.new(contexts),
                    backoffs=stores.new(contexts, dtype=np.float32),
                )
                self._space.each_shard(partial(self._smooth_shard, work))
                stores.close(received.store, work.children, work.backoffs)
                received = work.longer
                progress.advance(int(self._starts[below.order][-1]) - progress.done)
        if not self._kept_tokens.all():
            tokens = lexicon.tokens.take(np.flatnonzero(self._kept_tokens))
            lexicon = replace(lexicon, tokens=tokens)
        return NgramModel(
            lexicon,
            self._words.whole(),
            self._bounds.whole(),
            self._log_probabilities.whole(),
            self._backoffs.whole(),
        )

    def _shuffle_after(self, counted: CountedOrder) -> Shuffle | None:
        if counted.order == len(self._orders):
            return None
        return self._space.shuffle(int(self._orders[counted.order].distinct.sum()), ESTIMATE_WIDTH)

    def _smooth_tokens(self, discounts: Floats) -> Shuffle | None:
        """The 1-grams share one context, across all shards. Below them, all words are as likely."""
        shards, counted = self._space.shards, self._orders[0]
        tallies = np.zeros((len(self._counts), 2), np.int32)
        spans = zip(shards.occurrences[:-1], counted.distinct, strict=True)
        tallies[self._counts > 0] = np.concatenate(
            [counted.tallies.read(start, start + size) for start, size in spans]
        )
        tallies[:, RAW] = self._kept_tokens  # With a threshold of 0, just these are kept.
        estimates = np.zeros((len(tallies), ESTIMATE_WIDTH), np.int32)
        estimates[:, WORD] = np.cumsum(self._kept_tokens) - 1
        estimates.view(np.float32)[:, PROBABILITY] = 1 / np.count_nonzero(self._kept_tokens)
        smoothed = _interpolate(estimates, tallies, discounts, 0, 0, number=0)
        self._words.write(0, smoothed.words)
        self._log_probabilities.write(0, smoothed.log_probabilities)
        self._bounds.write(0, smoothed.children)

        longer = self._shuffle_after(counted)
        if longer is not None:

            def send(shard: int) -> None:
                own = slice(shards.tokens[shard], shards.tokens[shard + 1])
                first_left = int(shards.occurrences[shard])
                self._send(counted, shard, first_left, estimates[own], tallies[own], longer)

            self._space.each_shard(send)
        return longer

    def _smooth_shard(self, work: _Pass, shard: int) -> None:
        counted, below = work.counted, self._orders[work.counted.order - 2]
        context_starts = self._starts[below.order - 1]
        next_tally = next_left = int(self._space.shards.occurrences[shard])
        next_gram = int(self._starts[counted.order - 1][shard])
        next_context = int(context_starts[shard] - context_starts[0])
        thresholds = counted.threshold, below.threshold
        for estimates in _in_whole_contexts(work.received.receive(shard)):
            tallies = counted.tallies.read(next_tally, next_tally + len(estimates))
            smoothed = _interpolate(estimates, tallies, work.discounts, *thresholds, next_tally)
            self._words.write(next_gram, smoothed.words)
            self._log_probabilities.write(next_gram, smoothed.log_probabilities)
            work.children.write(next_context, smoothed.children)
            work.backoffs.write(next_context, smoothed.backoffs)
            next_tally += len(estimates)
            next_gram += len(smoothed.words)
            next_context += len(smoothed.children)
            if work.longer is not None:
                next_left = self._send(counted, shard, next_left, estimates, tallies, work.longer)
        self._link_contexts(work, shard)

    def _send(
        self,
        counted: CountedOrder,
        shard: int,
        first_left: int,
        estimates: Ints,
        tallies: Ints,
        longer: Shuffle,
    ) -> int:
        """Send each estimate to its left neighbours. Return where the next ones are listed."""
        offsets = offsets_of(np.where(estimates[:, FIRST] == END, 0, tallies[:, ADJUSTED]))
        for first, last in pairwise(cuts_of(offsets, self._space.shards.block)):
            lefts = counted.lefts.read(first_left + offsets[first], first_left + offsets[last])
            rows = np.empty((len(lefts), ESTIMATE_WIDTH), np.int32)
            _kneser_ney.extend(estimates[first:last], offsets[first : last + 1], lefts, rows)
            longer.send(shard, rows)
        return first_left + int(offsets[-1])

    def _link_contexts(self, work: _Pass, shard: int) -> None:
        """Give the shard's n-grams of the order below their children and back-off weights."""
        order, block = work.counted.order - 1, self._space.shards.block
        starts = self._starts[order - 1]
        next_context = int(starts[shard] - starts[0])
        next_child = int(self._starts[order][shard])
        for start in range(starts[shard], starts[shard + 1], block):
            stop = min(start + block, starts[shard + 1])
            is_context = self._are_contexts(order, start, stop)
            contexts = next_context, next_context + int(np.count_nonzero(is_context))
            children = _spread(work.children.read(*contexts), is_context)
            ends = next_child + np.cumsum(children, dtype=np.int32)
            self._bounds.write(start + 1, ends)
            self._backoffs.write(start, _spread(work.backoffs.read(*contexts), is_context))
            next_context, next_child = contexts[1], int(ends[-1])

    def _are_contexts(self, order: int, start: int, stop: int) -> Array:
        """Tell which n-grams some token follows: all but unseen words, and those that end lines."""
        if order == 1:
            return self._token_is_context[start:stop]
        return self._words.read(start, stop) != END


def _interpolate(
    estimates: Ints,
    tallies: Ints,
    discounts: Floats,
    threshold: int,
    context_threshold: int,
    number: int,
) -> _Smoothed:
    """Smooth whole contexts. The estimates are changed in place, ready to be sent on."""
    words, children = np.empty((2, len(estimates)), np.int32)
    probabilities, backoffs = np.empty((2, len(estimates)), np.float32)
    kept, contexts = _kneser_ney.interpolate(
        estimates,
        estimates.view(np.float32),
        tallies,
        discounts,
        threshold,
        context_threshold,
        number,
        words,
        probabilities,
        children,
        backoffs,
    )
    return _Smoothed(
        words[:kept],
        np.log10(probabilities[:kept]),
        children[:contexts],
        np.log10(backoffs[:contexts]),
    )


def _in_whole_contexts(blocks: Iterator[Ints]) -> Iterator[Ints]:
    """Cut a shard's blocks anew, between contexts. Several blocks have one first token in all."""
    held = next(blocks, None)
    if held is None:
        return
    for block in blocks:
        cut = np.searchsorted(held[:, CONTEXT], block[0, CONTEXT])
        yield held[:cut]
        held = np.concatenate([held[cut:], block])
    yield held


def _spread(values: Array, places: Array) -> Array:
    """Put the values where `places` is true, and zeros elsewhere."""
    out = np.zeros(len(places), values.dtype)
    out[places] = values
    return out
