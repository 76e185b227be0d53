"""Byte-pair encoding over a corpus's distinct words, so that no text is read twice."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from ownwords.runtime.progress import task
from ownwords.text.tokenizer import WORD_START

Pair = tuple[str, str]
MERGES = 8000
_LONGEST = 64  # Merges apply within stretches of this length, which bounds the work per word.


def _stretches(word: str) -> Iterator[list[str]]:
    symbols = [WORD_START + word[0], *word[1:]]
    return (symbols[start : start + _LONGEST] for start in range(0, len(symbols), _LONGEST))


def _merged(symbols: list[str], pair: Pair) -> list[str]:
    merged: list[str] = []
    last_is_free = False  # A symbol that was just merged is not merged again.
    for symbol in symbols:
        if last_is_free and (merged[-1], symbol) == pair:
            merged[-1] += symbol
            last_is_free = False
        else:
            merged.append(symbol)
            last_is_free = True
    return merged


class _PairCounts:
    """The words as symbols, and how often each pair of symbols stands side by side in them."""

    def __init__(self, counts: Iterable[tuple[str, int]]) -> None:
        self._words = [(symbols, count) for word, count in counts for symbols in _stretches(word)]
        self._words_with: defaultdict[Pair, set[int]] = defaultdict(set)
        self.totals: Counter[Pair] = Counter()
        for index, (symbols, count) in enumerate(self._words):
            for pair in pairwise(symbols):
                self.totals[pair] += count
                self._words_with[pair].add(index)

    def merge(self, chosen: Pair) -> list[Pair]:
        """Merge one pair in every word, and return the pairs whose totals changed."""
        changes: Counter[Pair] = Counter()
        for index in self._words_with.pop(chosen):
            before, count = self._words[index]
            after = _merged(before, chosen)
            self._words[index] = after, count
            for pair in pairwise(before):
                changes[pair] -= count
            for pair in pairwise(after):
                changes[pair] += count
                self._words_with[pair].add(index)
        self.totals.update(changes)
        return [pair for pair, change in changes.items() if change]


def learn_merges(counts: Iterable[tuple[str, int]], limit: int = MERGES) -> tuple[Pair, ...]:
    """Merge the commonest adjacent pair, `limit` times or until none occurs twice."""
    pairs = _PairCounts(counts)
    heap = sorted((-total, pair) for pair, total in pairs.totals.items())
    merges: list[Pair] = []
    with task("Learning word pieces", limit) as progress:
        while heap and len(merges) < limit:
            negated_total, commonest = heapq.heappop(heap)
            if -negated_total < 2:
                break
            if pairs.totals[commonest] != -negated_total:
                continue  # The pair's newer total is in the heap too.
            merges.append(commonest)
            for pair in pairs.merge(commonest):
                heapq.heappush(heap, (-pairs.totals[pair], pair))
            progress.advance()
    return tuple(merges)


@lru_cache(4)  # Autocomplete splits a few words at every keystroke.
def _ranks(merges: tuple[Pair, ...]) -> dict[Pair, int]:
    return {pair: rank for rank, pair in enumerate(merges)}


def split_words(words: Iterable[str], merges: Sequence[Pair]) -> Iterator[list[str]]:
    """Yield each word's pieces, replaying the merges in the order they were learned."""
    ranks = _ranks(tuple(merges))
    for word in words:
        pieces = []
        for symbols in _stretches(word):
            while applicable := [ranks[pair] for pair in pairwise(symbols) if pair in ranks]:
                symbols = _merged(symbols, merges[min(applicable)])
            pieces += symbols
        yield pieces
