"""Texts that repeat one another, exactly or nearly.

The similarity of two texts is the weighted share of their words that both have (Jaccard), where
rare words weigh more, and punctuation and numbers next to nothing. Greetings are left out.

`min_hash` proposes a few pairs for each text, and each pair's similarity is then computed exactly.

The one search is read in two ways. A split loses little by a false match and much by a missed one,
so `near_duplicates` is lenient. Rows are deleted on the word of `repeats`, so it is strict.
"""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Array, Floats, Ints, offsets_of, read_only
from ownwords.runtime.progress import task
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.text import _duplicates
from ownwords.text.corpus import Corpus
from ownwords.text.documents import Documents
from ownwords.text.greetings import without_greetings
from ownwords.text.min_hash import buckets_of, proposed_pairs
from ownwords.text.ngrams import count_rows

THRESHOLD = 0.7
MOST_MATCHES = 8  # For one text. The rest of a larger family is reached through these.

_LIGHT = 0.02  # Enough to tell apart texts that hold only numbers or symbols.
_NUMBER = re.compile(r"\d\d$|\D*\d\D*\d\D*\d")  # "42", or three digits as in "inc00731".
_SERIAL_NUMBER = re.compile(r"(?:\D*\d){4}")  # A shorter number may be what a text is about.
_REWORDING = 2  # Costs as much as this many unshared words of the rarest kind.
_NEARLY_ONE = 0.999  # In `repeats`, 1 is kept for the same tokens.
_PAIRS_AT_ONCE = 1 << 14


class SimilarPairs(NamedTuple):
    """Text `rows[i]` repeats the earlier text `earlier[i]`. By row, then the most similar first."""

    rows: Ints
    earlier: Ints
    similarities: Floats

    def take(self, chosen: Array) -> "SimilarPairs":
        """Return some of the pairs, by position or by mask."""
        return SimilarPairs(self.rows[chosen], self.earlier[chosen], self.similarities[chosen])


def first_of_each(keys: Iterable[Hashable]) -> Ints:
    """Point each row at the first row with the same key; None matches nothing."""
    firsts: dict[Hashable, int] = {}
    rows = (row if key is None else firsts.setdefault(key, row) for row, key in enumerate(keys))
    return np.fromiter(rows, np.int64)


def duplicate_of(documents: Documents) -> Ints:
    """Point each row at the first row with the same tokens."""
    return _same_tokens(documents.ids, documents.offsets)


def _same_tokens(ids: Ints, offsets: Ints) -> Ints:
    return first_of_each(ids[start:stop].tobytes() for start, stop in pairwise(offsets.tolist()))


def near_duplicates(
    corpus: Corpus,
    threshold: float = THRESHOLD,
    *,
    texts: int | None = None,
    against: int | None = None,
    workers: Workers = SERIAL,
) -> SimilarPairs:
    """Find the pairs of texts that are at least so similar. Exact copies have a similarity of 1.

    It is never more than the share of the shorter text's words that the longer has in order.

    Parameters
    ----------
    corpus
        Cut by the tokeniser `words`. A text without a token matches nothing.
    texts
        Read only this many texts, from the start.
    against
        Match only each text from this row on with the texts before this row, as when the corpus
        is one file followed by another.
    """
    words = _WeightedWords.of(
        corpus, *corpus.ids(0, len(corpus) if texts is None else texts), _NUMBER
    )
    pairs = _overlapping(words, threshold, against, workers)
    counts = words.align(pairs, threshold, workers)
    return _capped(pairs, _share(counts.common, counts.shorter), threshold)


def repeats(
    corpus: Corpus,
    threshold: float = THRESHOLD,
    *,
    against: int | None = None,
    workers: Workers = SERIAL,
) -> SimilarPairs:
    """Give each text that repeats an earlier one its best match. Arguments are `near_duplicates`'s.

    Only the same tokens have a similarity of 1, and those are always found. Any other is at most
    the share of the longer text's words that the shorter has in order. A rewording has a fixed
    cost, which a long text can bear and a short one cannot: "call Jim" is not "text Jim".
    Numbers of up to three digits count as words.
    """
    ids, offsets = corpus.ids(0, len(corpus))
    rows, lengths = np.arange(len(corpus)), np.diff(offsets)
    first = np.where(lengths > 0, _same_tokens(ids, offsets), rows)
    is_first = first == rows
    earlier, similarities = np.full(len(rows), -1), np.ones(len(rows))

    if threshold <= _NEARLY_ONE:
        distinct = rows[is_first]
        if len(distinct) < len(rows):
            ids, offsets = ids[np.repeat(is_first, lengths)], offsets_of(lengths[is_first])
        boundary = None if against is None else int(np.searchsorted(distinct, against))
        words = _WeightedWords.of(corpus, ids, offsets, _SERIAL_NUMBER)
        near = _strict_matches(words, threshold, boundary, workers)
        earlier[distinct[near.rows]] = distinct[near.earlier]
        similarities[distinct[near.rows]] = near.similarities

    # An exact copy repeats its first, unless both are in the later file: then they match alike.
    repeats_first = ~is_first if against is None else (first < against) & (rows >= against)
    earlier = np.where(repeats_first, first, earlier[first])
    similarities = np.where(repeats_first, 1, similarities[first])
    return SimilarPairs(rows, earlier, similarities).take(earlier >= 0)


def _strict_matches(
    words: "_WeightedWords", threshold: float, against: int | None, workers: Workers
) -> SimilarPairs:
    # Short copies of one text may each lack another word, and then match only that text.
    pairs = _overlapping(words, threshold, against, workers, with_leaders=True)
    counts = words.align(pairs, threshold, workers)
    union = (words.totals[pairs.rows] + words.totals[pairs.earlier]) / (1 + pairs.similarities)
    cost = np.where(counts.common < counts.core, _REWORDING * np.log(len(words.totals) + 1), 0)
    pairs = pairs._replace(similarities=pairs.similarities * union / (union + cost))
    pairs = _capped(pairs, _share(counts.common, counts.longer).clip(0, _NEARLY_ONE), threshold)
    return pairs.take(np.unique(pairs.rows, return_index=True)[1])


class _Alignment(NamedTuple):
    """For each pair, numbers of words. Punctuation and numbers are not counted."""

    common: Ints  # In the longest common subsequence; 0 if that is too short for the threshold.
    shorter: Ints
    longer: Ints
    # The shorter length, once each text has lost what it adds before or after the other. If fewer
    # words are common, each has a word in a place where the other does not: they are rewordings.
    core: Ints


@dataclass(frozen=True, eq=False)
class _WeightedWords:
    """Each text's tokens, its distinct words, and what every word weighs."""

    ids: Ints
    offsets: Ints
    sets: csr_array  # (texts, words), 1 where the text has the word.
    weights: Floats
    totals: Floats  # Of each text's distinct words.
    is_light: Array  # By word.

    @classmethod
    def of(cls, corpus: Corpus, ids: Ints, offsets: Ints, numbers: re.Pattern[str]) -> Self:
        # Words are numbered as they first appear, so those of later texts are left out.
        vocabulary = corpus.vocabulary.take(np.arange(ids.max(initial=-1) + 1))
        is_punctuation = corpus.tokenizer.kinds(vocabulary)[1]
        is_number = np.array([numbers.match(word) is not None for word in vocabulary], bool)
        is_light = is_punctuation | is_number
        ids, offsets = without_greetings(ids, offsets, vocabulary, is_punctuation, ~is_light)
        sets = count_rows(ids[None], offsets, len(vocabulary))
        sets.data[:] = 1
        frequencies = np.bincount(sets.indices, minlength=len(vocabulary))
        weights = np.log(len(offsets) / frequencies.clip(1))
        weights[is_light] *= _LIGHT
        return cls(read_only(ids), offsets, sets, weights, sets @ weights, is_light)

    def overlaps(self, rows: Ints, others: Ints, workers: Workers) -> Floats:
        """Return each pair's weighted Jaccard similarity."""
        shared = np.zeros(len(rows))
        words, starts = self.sets.indices, self.sets.indptr

        def add_up(first: int) -> None:
            part, marks = (
                slice(first, first + _PAIRS_AT_ONCE),
                np.zeros(len(self.weights), np.int32),
            )
            _duplicates.shared_weights(
                words, starts, self.weights, rows[part], others[part], marks, shared[part]
            )

        workers.run(add_up, list(range(0, len(rows), _PAIRS_AT_ONCE)))
        return (shared / (self.totals[rows] + self.totals[others] - shared)).round(6)

    def align(self, pairs: SimilarPairs, threshold: float, workers: Workers) -> _Alignment:
        """Compare the order of each pair's words."""
        room = 2 * int(np.diff(self.offsets).max(initial=0)) + 3

        def of_part(first: int) -> Ints:
            rows, others, _ = pairs.take(np.arange(first, min(first + _PAIRS_AT_ONCE, count)))
            scratch, marks = np.empty((3, room), np.int32), np.zeros((2, words), np.int32)
            counts = np.empty((4, len(rows)), np.int32)
            texts = self.ids, self.offsets, self.is_light
            _duplicates.align(*texts, rows, others, float(threshold), scratch, marks, counts)
            return counts

        count, words = len(pairs.rows), len(self.weights)
        parts = workers.map(of_part, list(range(0, count, _PAIRS_AT_ONCE)))
        return _Alignment(*np.hstack([np.zeros((4, 0), np.int32), *parts]))


def _overlapping(
    words: _WeightedWords,
    threshold: float,
    against: int | None,
    workers: Workers,
    with_leaders: bool = False,
) -> SimilarPairs:
    """Find for each text up to `MOST_MATCHES` earlier ones, by their weighted Jaccard alone."""
    matches = np.full((len(words.totals), MOST_MATCHES), -1, np.int32)
    best = np.zeros(matches.shape)
    if words.sets.nnz:
        buckets = buckets_of(words.sets, words.weights, threshold, workers)
        has_words = np.flatnonzero(np.diff(words.sets.indptr))
        with task("Comparing texts", len(buckets)) as progress:
            for band in range(len(buckets)):
                proposed = proposed_pairs(buckets, band, has_words, against, with_leaders)
                is_known = np.zeros(len(proposed[0]), bool)
                _duplicates.mark_known(*proposed, matches, is_known)
                rows, earlier = (side[~is_known] for side in proposed)
                pairs = SimilarPairs(rows, earlier, words.overlaps(rows, earlier, workers))
                _duplicates.keep_best(*pairs.take(pairs.similarities >= threshold), matches, best)
                progress.advance()
    is_filled = matches >= 0
    return SimilarPairs(
        is_filled.nonzero()[0], matches[is_filled].astype(np.int64), best[is_filled]
    )


def _share(part: Ints, whole: Ints) -> Floats:
    """Texts without words have all of them in order."""
    return np.divide(part, whole, out=np.ones(len(whole)), where=whole > 0)


def _capped(pairs: SimilarPairs, caps: Floats, threshold: float) -> SimilarPairs:
    """Lower the similarities to the caps. Keep the pairs that still reach the threshold, sorted."""
    pairs = pairs._replace(similarities=np.minimum(pairs.similarities, caps))
    pairs = pairs.take(pairs.similarities >= threshold)
    return pairs.take(np.lexsort((pairs.earlier, -pairs.similarities, pairs.rows)))
