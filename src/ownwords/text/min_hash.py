"""Propose pairs of texts that may be similar, by weighted MinHash (Broder 1997).

Each text gets a bounded number of pairs, so the time grows with the number of texts and not with
its square.
"""

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Floats, Ints, ranges_of
from ownwords.runtime.threads import Workers
from ownwords.text import _duplicates

_HASHES = 128
_RECALL = 0.98  # The chance that a pair just at the threshold shares a bucket.
_WINDOW = 2  # In a bucket, a text is compared with this many on each side.
_WORDS_AT_ONCE = 1 << 18


def buckets_of(sets: csr_array, weights: Floats, threshold: float, workers: Workers) -> Ints:
    """Return (bands, texts). Similar texts are likely to have the same number in some band.

    `sets` is (texts, words), with a 1 where the text has the word. Each word has a weight.
    """
    random = np.random.default_rng(0)
    codes = random.integers(1 << 32, size=len(weights), dtype=np.uint32)
    multipliers = random.integers(1 << 32, size=_HASHES, dtype=np.uint32) | np.uint32(1)
    scales = (1 / weights).astype(np.float32)
    band_size = _band_size(threshold)
    bands = _HASHES // band_size

    def of_range(texts: tuple[int, int]) -> Ints:
        first, last = texts
        lowest = np.full((last - first, _HASHES), np.inf, np.float32)
        starts = sets.indptr[first : last + 1]
        _duplicates.min_hash(sets.indices, starts, codes, scales, multipliers, lowest)
        mixed = (lowest.view(np.uint32) * multipliers)[:, : bands * band_size]
        return mixed.reshape(-1, bands, band_size).sum(2, dtype=np.uint32).T

    buckets = np.empty((bands, sets.shape[0]), np.uint32)
    ranges = ranges_of(sets.indptr, _WORDS_AT_ONCE)
    for (first, last), part in zip(ranges, workers.map(of_range, ranges), strict=True):
        buckets[:, first:last] = part
    return buckets


def proposed_pairs(
    buckets: Ints, band: int, rows: Ints, against: int | None, with_leaders: bool
) -> tuple[Ints, Ints]:
    """Return some of `rows`, and for each an earlier one that shares its bucket in this band."""
    return _candidates(*_sorted(buckets, band, rows), against, with_leaders)


def _band_size(threshold: float) -> int:
    """Return the most hashes that a band may have: more make fewer chance meetings."""
    sizes = np.arange(1, 9)
    recalls = 1 - (1 - threshold**sizes) ** (_HASHES // sizes)
    return int(sizes[recalls >= _RECALL].max(initial=1))


def _sorted(buckets: Ints, band: int, rows: Ints) -> tuple[Ints, Ints]:
    """Return the rows that share their bucket of a band, bucket by bucket, and those buckets."""
    # A key is the bucket, the start of the next band's, and the row. So in a crowded bucket the
    # most similar are adjacent, and a plain sort does the work of a far slower argsort.
    row_mask = np.uint64((1 << buckets.shape[1].bit_length()) - 1)
    keys = buckets[band, rows].astype(np.uint64) << np.uint64(32)
    keys |= buckets[(band + 1) % len(buckets), rows]
    keys &= ~row_mask
    keys |= rows.astype(np.uint64)
    keys.sort()
    numbers = (keys >> np.uint64(32)).astype(np.uint32)
    as_next = numbers[1:] == numbers[:-1]
    is_shared = np.r_[False, as_next] | np.r_[as_next, False]
    return (keys[is_shared] & row_mask).astype(np.int64), numbers[is_shared]


def _candidates(
    rows: Ints, buckets: Ints, against: int | None, with_leaders: bool
) -> tuple[Ints, Ints]:
    """Pair rows with earlier ones that lie near them in a bucket, and maybe with its earliest."""
    if against is None:
        asking = offered = np.arange(len(rows))
        places = asking[:, None] + np.arange(-_WINDOW, 0)
    else:
        is_offered = rows < against
        asking, offered = np.flatnonzero(~is_offered), np.flatnonzero(is_offered)
        places = np.cumsum(is_offered)[asking, None] + np.arange(-_WINDOW, _WINDOW)
    exists = (places >= 0) & (places < len(offered))
    ones, others = asking[exists.nonzero()[0]], offered[places[exists]]
    in_bucket = buckets[ones] == buckets[others]
    ones, others = rows[ones[in_bucket]], rows[others[in_bucket]]
    if with_leaders:
        _, starts, sizes = np.unique(buckets, return_index=True, return_counts=True)
        leaders = np.repeat(np.minimum.reduceat(rows, starts), sizes)[asking]
        is_far = np.repeat(sizes > _WINDOW + 1, sizes)[asking]
        is_far &= leaders < (rows[asking] if against is None else against)
        ones, others = np.r_[ones, rows[asking[is_far]]], np.r_[others, leaders[is_far]]
    return np.maximum(ones, others), np.minimum(ones, others)
