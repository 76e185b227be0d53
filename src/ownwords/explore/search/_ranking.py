"""The kernel that ranks passages; docs/reference/methods.md gives the formula."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.borrowing import borrowing
from ownwords.runtime.kernels import inline
from ownwords.runtime.simd import LANES, fma, larger, load, prefetch, smaller, splat, store, total
from ownwords.vectors._neighbours import (
    NO_ROW,
    STRETCH,
    dot,
    exceeds,
    lower_bound,
    offer,
    replace_worst,
)

Float = np.float32
WINDOW = 20  # Words. A passage's first so many are its lead.
SHORT = 120  # Words in a passage, on average. Longer ones all have the same stop words.
RESCORED = 30  # So many of BM25's best passages are read word by word.
WINDOW_SHARE, LEAD_SHARE, STOP_SHARE = 0.3, 0.1, 0.5
_ZERO, _ONE = np.float32(0), np.float32(1)
_BIT, _TOP = np.uint64(1), np.uint64(63)
_TINY = np.float32(1e-30)  # The least score that counts.
_TOLERANCE = np.float32(1e-5)  # Cosines are rounded otherwise by BLAS.


@inline
def _enter_terms(keywords: Any, queries: Any, query: int, work: Any) -> tuple[int, int]:
    """Give each of the query's terms a slot from 1 on, those of stop words last.

    Return where the slots of keywords end, and where all end. Stop words are the keywords of a
    query that has no other word.
    """
    first, last = queries.offsets[query], queries.offsets[query + 1]
    has_keywords = False
    for at in range(first, last):
        has_keywords |= not queries.is_stop[at]
    keywords_end = end = 1
    is_short = len(keywords.sequence) < SHORT * len(keywords.norms)
    for turn in range(2 if is_short else 1):
        for at in range(first, last):
            term = queries.terms[at]
            if term < 0 or (has_keywords and queries.is_stop[at]) != (turn == 1):
                continue
            if not work.slot_of[term]:
                work.slot_of[term], work.terms[end], work.weights[end] = end, term, 0
                work.is_asked[term] = 1
                end += 1
            if turn == 0 or work.slot_of[term] >= keywords_end:
                work.weights[work.slot_of[term]] += keywords.idf[term]
        if turn == 0:
            keywords_end = end
    return keywords_end, end


@inline
def _add_postings(keywords: Any, work: Any, keywords_end: int) -> None:
    """Add up BM25 in `work.scores`."""
    scores, passages, weights = work.scores, keywords.passages, keywords.weights
    for slot in range(1, keywords_end):
        term, weight = work.terms[slot], work.weights[slot]
        for at in range(np.uint64(keywords.starts[term]), np.uint64(keywords.starts[term + 1])):
            scores[np.uint32(passages[at])] += weight * weights[at]


@inline
def _worth_of_window(work: Any, slot: int, place: Float, keywords_end: int) -> Float:
    """Note a keyword at this place. Add up the weights of all those in the window that ends there.

    `work.ends` has, for each slot, the first place at which its keyword is out of the window.
    """
    zero, one, worth = splat(0.0), splat(1.0), splat(0.0)
    for first in range(0, keywords_end, LANES):
        distance = load(work.numbers, first) - splat(np.float32(slot))
        is_this = larger(one - distance * distance, zero)
        ends = larger(load(work.ends, first), is_this * splat(place + np.float32(WINDOW)))
        store(work.ends, first, ends)
        is_within = smaller(larger(ends - splat(place), zero), one)
        worth = fma(is_within, load(work.weights, first), worth)
    return total(worth)


@inline
def _bonus(keywords: Any, passage: int, work: Any, keywords_end: int, end: int) -> Float:
    """Return what a passage gains by its best window, by its lead, and by the stop words."""
    first, last = keywords.offsets[passage], keywords.offsets[passage + 1]
    is_asked, slot_of, sequence = work.is_asked, work.slot_of, keywords.sequence
    counts, ends, weights = work.counts, work.ends, work.weights
    for unseen in range(end + LANES):
        counts[unseen], ends[unseen] = 0, 0
    best_window = lead = _ZERO
    for start in range(first, last, 64):
        # One bit for each word that the query has. A branch or a store for each word is slower.
        hits, stop = np.uint64(0), min(start + 64, last)
        for at in range(np.uint64(start), np.uint64(stop)):
            hits = hits >> _BIT | np.uint64(is_asked[np.uint32(sequence[at])]) << _TOP
        while hits:
            found = stop - 64 + np.int64(trailing_zeros(hits))  # type: ignore[call-arg]
            hits &= hits - _BIT
            slot = np.uint32(slot_of[np.uint32(sequence[np.uint64(found)])])
            if slot >= keywords_end:
                counts[slot] += 1
                continue
            place = np.float32(found - first)
            window = _worth_of_window(work, slot, place, keywords_end)
            best_window = max(best_window, window)
            lead = max(lead, window * np.float32(place < WINDOW))
    stop_words = _ZERO
    for word in range(keywords_end, end):
        count = np.float32(counts[word])
        stop_words += weights[word] * count / (count + keywords.norms[passage])
    return WINDOW_SHARE * best_window + LEAD_SHARE * lead + STOP_SHARE * stop_words


@inline
def _rescore(keywords: Any, work: Any, keywords_end: int, end: int) -> Float:
    """Find BM25's best passages, and add the bonus to their scores. Return the highest score."""
    scores, best_scores, best_passages = work.scores, work.best_scores, work.best_passages
    best_scores[:], best_passages[:] = _TINY, NO_ROW
    least = max(lower_bound(scores, RESCORED, work.maxima), _TINY)
    for start in range(0, len(scores), STRETCH):
        if exceeds(scores, start, least):
            for passage in range(start, start + STRETCH):
                if scores[np.uint64(passage)] > least:
                    offer(best_scores, best_passages, scores[passage], passage)
            least = max(least, best_scores[0])
    for passage in best_passages:
        if passage != NO_ROW:
            for at in range(keywords.offsets[passage], keywords.offsets[passage + 1], 16):
                prefetch(keywords.sequence, at)
    highest = _TINY
    for passage in best_passages:
        if passage != NO_ROW:
            scores[passage] += _bonus(keywords, passage, work, keywords_end, end)
            highest = max(highest, scores[passage])
    return highest


@inline
def _closeness(vectors: Any, query: int, passage: int) -> Float:
    """Return a cosine on a scale from 0, for the average passage or worse, to 1."""
    cosine = dot(vectors.queries, query, vectors.rows, passage) / vectors.lengths[passage]
    usual = vectors.usual[query]
    return max((cosine - usual) / (_ONE - usual), _ZERO)


@inline
def _select(vectors: Any, query: int, weight: Float, scale: Float, barred: Any, work: Any) -> None:
    """Fill the heap with the passages that have the best blended scores.

    That is exact though few cosines are computed. A passage that is not among the nearest is no
    closer than the last of those, so most are ruled out by their keywords alone.
    """
    scores, heap_scores, heap_passages = work.scores, work.heap_scores, work.heap_passages
    heap_scores[:], heap_passages[:] = _TINY, NO_ROW
    most_by_vector = weight
    for passage in vectors.nearest[query]:
        if passage >= 0 and weight:
            by_vector = weight * _closeness(vectors, query, passage)
            most_by_vector = min(most_by_vector, by_vector + _TOLERANCE)
            if not barred[0] <= passage < barred[1]:
                offer(heap_scores, heap_passages, scale * scores[passage] + by_vector, passage)
            scores[passage] = 0
    for passage in work.best_passages:  # These go first, which raises the bar for the others.
        if passage != NO_ROW and scores[passage]:
            _offer_match(vectors, query, weight, scale, passage, work)
    if not scale:
        return
    least = max((heap_scores[0] - most_by_vector - _TOLERANCE) / scale, _TINY)
    for start in range(0, len(scores), STRETCH):
        if exceeds(scores, start, least):
            for passage in range(start, start + STRETCH):
                if scores[np.uint64(passage)] > least:
                    _offer_match(vectors, query, weight, scale, passage, work)
            least = max((heap_scores[0] - most_by_vector - _TOLERANCE) / scale, _TINY)


@inline
def _offer_match(
    vectors: Any, query: int, weight: Float, scale: Float, passage: int, work: Any
) -> None:
    score = scale * work.scores[passage]
    if weight:
        score += weight * _closeness(vectors, query, passage)
    offer(work.heap_scores, work.heap_passages, score, passage)
    work.scores[passage] = 0


@inline
def _write_best_rows(row_of: Ints, work: Any, out_scores: Floats, out_passages: Ints) -> bool:
    """Write the heap's best passage of each row. Tell whether a larger heap would give more."""
    heap_scores, heap_passages = work.heap_scores, work.heap_passages
    for size in range(len(heap_scores) - 1, 0, -1):  # Heapsort, which leaves the best first.
        score, passage = heap_scores[size], heap_passages[size]
        heap_scores[size], heap_passages[size] = heap_scores[0], heap_passages[0]
        replace_worst(heap_scores[:size], heap_passages[:size], score, passage)
    count = 0
    for place in range(len(heap_scores)):
        passage = heap_passages[place]
        if passage == NO_ROW or count == len(out_passages):
            break
        if not work.has_row[row_of[passage]]:
            work.has_row[row_of[passage]] = True
            out_scores[count], out_passages[count] = heap_scores[place], passage
            count += 1
    for passage in out_passages[:count]:
        work.has_row[row_of[passage]] = False
    out_scores[count:], out_passages[count:] = _ZERO, -1
    return count < len(out_passages) and heap_passages[-1] != NO_ROW


@borrowing("vectors/_neighbours.py")
def rank(
    keywords: Any,
    vectors: Any,
    row_of: Ints,
    queries: Any,
    vector_weight: float,
    barred: tuple[int, int],
    work: Any,
    out: Any,
) -> None:
    """Rank the rows for each query, without passages barred[0]..barred[1] - 1."""
    for query in range(len(out.scores)):
        keywords_end, end = _enter_terms(keywords, queries, query, work)
        _add_postings(keywords, work, keywords_end)
        work.scores[barred[0] : barred[1]] = 0
        highest = _rescore(keywords, work, keywords_end, end)
        weight = np.float32(vector_weight) if vectors.is_known[query] else _ZERO
        _select(vectors, query, weight, (_ONE - weight) / highest, barred, work)
        out.is_short[query] = _write_best_rows(row_of, work, out.scores[query], out.passages[query])
        for passage in range(len(work.scores)):
            work.scores[passage] = 0
        for slot in range(1, end):
            work.slot_of[work.terms[slot]] = work.is_asked[work.terms[slot]] = 0
