"""Byte-pair encoding over a corpus's distinct words, so that no text is read twice."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    out: list[str] = []
    free = False  # Whether the last symbol of `out` may still be merged.
    for symbol in symbols:
        if free and (out[-1], symbol) == pair:
            out[-1], free = out[-1] + symbol, False
        else:
            out.append(symbol)
            free = True
    return out


def learn_merges(counts: Iterable[tuple[str, int]], limit: int = MERGES) -> tuple[Pair, ...]:
    """Merge the commonest adjacent pair, `limit` times or until none occurs twice."""
    words = [(symbols, count) for word, count in counts for symbols in _stretches(word)]
    totals: Counter[Pair] = Counter()
    holders: defaultdict[Pair, set[int]] = defaultdict(set)
    for i, (symbols, count) in enumerate(words):
        for pair in pairwise(symbols):
            totals[pair] += count
            holders[pair].add(i)
    heap = sorted((-total, pair) for pair, total in totals.items())
    merges: list[Pair] = []
    with task("Learning word pieces", limit) as progress:
        while heap and len(merges) < limit and heap[0][0] <= -2:
            negated, best = heapq.heappop(heap)
            if totals[best] != -negated:
                continue  # The pair's newer total is in the heap too.
            merges.append(best)
            changes: Counter[Pair] = Counter()
            for i in holders.pop(best):
                before, count = words[i]
                words[i] = _merged(before, best), count
                for pair in pairwise(before):
                    changes[pair] -= count
                for pair in pairwise(words[i][0]):
                    changes[pair] += count
                    holders[pair].add(i)
            for pair, change in changes.items():
                if change:
                    totals[pair] += change
                    heapq.heappush(heap, (-totals[pair], pair))
            progress.advance()
    return tuple(merges)


def split_words(words: Iterable[str], merges: Sequence[Pair]) -> Iterator[list[str]]:
    """Yield each word's pieces, replaying the merges in the order they were learned."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    for word in words:
        pieces = []
        for symbols in _stretches(word):
            while known := [ranks[pair] for pair in pairwise(symbols) if pair in ranks]:
                symbols = _merged(symbols, merges[min(known)])
            pieces += symbols
        yield pieces
