"""Make the kernel's tables from a model's parts. The large arrays are read where they lie."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ownwords.classify.fused._features import enter_numbers, enter_words
from ownwords.classify.fused._primitives import BUCKET
from ownwords.classify.fused.characters import CHARACTERS
from ownwords.classify.fused.layout import (
    GROUP,
    MARGIN,
    MEMBER,
    MOST_PIECES,
    NUMBER_BITS,
    WORD,
    Heads,
    Lookups,
    Scratch,
    Wording,
)
from ownwords.classify.member import Member
from ownwords.classify.novelty.class_words import ClassWords
from ownwords.encoders.bags.bag import Bag
from ownwords.encoders.bags.content import ContentEncoder
from ownwords.encoders.bags.spelling import SpellingEncoder
from ownwords.runtime.arrays import (
    Array,
    Floats,
    Ints,
    aligned_copy,
    aligned_zeros,
    padded,
    read_only,
)
from ownwords.runtime.simd import LANES
from ownwords.text import _scan
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer

_HUGE_PAGE = 1 << 21
_FEW_CLASSES = 4
_KEYS_A_BUCKET = 3  # Of eight places, so about one bucket in a hundred is full.
_RECENT_BYTES, _MOST_RECENT = 1 << 24, 1 << 15  # For the words that a thread keeps taken apart.


def bag_of(member: Member) -> Bag | None:
    """Return the bag through which a member reads a text, if the kernel can stand in for it."""
    encoder = member.encoder
    if not encoder.width:
        return None  # The kernel reads row 0 for a feature that a member lacks.
    if isinstance(encoder, SpellingEncoder):  # A weight of 0 would be taken for an unknown piece.
        return encoder.bag if encoder.bag.weights.all() else None
    bag = encoder.bag if isinstance(encoder, ContentEncoder) else encoder
    return bag if isinstance(bag, Bag) and bag.scheme != "mean" and bag.width else None


def _zeros(size: int, dtype: DTypeLike) -> Array:
    """Return a table that starts on a cache line or, if it is large, on a huge page.

    NumPy asks Linux for huge pages from 4 MB on. Without them, most lookups would miss the TLB.
    """
    size *= np.dtype(dtype).itemsize
    step = _HUGE_PAGE if size > _HUGE_PAGE // 4 else 64
    raw = np.zeros(size + 2 * step, np.uint8)
    skip = -raw.ctypes.data % step
    return raw[skip : skip + size].view(dtype)


def _number_table(keys: Ints, numbers: Ints) -> Array:
    size = (len(keys) // _KEYS_A_BUCKET + 1) * BUCKET
    buckets = _zeros(size, np.uint64).reshape(-1, BUCKET)
    enter_numbers(keys.astype(np.uint64), numbers.astype(np.uint64), buckets)
    return buckets


def _word_table(ngrams: Ngrams, spellings: Array, offsets: Ints) -> Array:
    single = np.flatnonzero(ngrams.prefix < 0)
    ngram_of = np.zeros(len(ngrams.words), np.int64)
    ngram_of[ngrams.last[single]] = single + 1
    commonest_first = np.r_[ngrams.last[single], np.flatnonzero(ngram_of == 0)].astype(np.int64)
    slots = _zeros(2 * len(commonest_first) + 1, WORD)
    enter_words(spellings, offsets, commonest_first, ngram_of, slots)
    return slots


def lookups_for(
    tokenizer: Tokenizer, ngrams: Ngrams, bags: Sequence[Bag], buckets: Ints
) -> Lookups:
    """Index the n-grams, of which these bags read some, and the buckets of the pieces."""
    words = ngrams.words.state()
    spellings = np.pad(words["bytes"], (0, 8))  # Keys are read sixteen bytes at a time.
    offsets = read_only(words["offsets"])
    longer = np.flatnonzero(ngrams.prefix >= 0)
    keys = (ngrams.prefix[longer] + np.int64(1)) << NUMBER_BITS | ngrams.last[longer] + 1
    tells = np.zeros(len(ngrams) + 1, np.bool_)
    for bag in bags:
        tells[1:][bag.features] = True
    tells[1:] &= ngrams.wordlike
    return Lookups(
        mode=tokenizer.mode,
        order=ngrams.order,
        longest=ngrams.order + int(ngrams.partial.any()),
        classes=_scan.CLASSES,
        characters=CHARACTERS,
        words=_word_table(ngrams, spellings, offsets),
        spellings=spellings,
        word_offsets=offsets,
        ngrams=_number_table(keys, longer + 1),
        pieces=_number_table(buckets + 1, np.arange(1, len(buckets) + 1)),
        tells=tells,
    )


class MemberTables(NamedTuple):
    """Some members as the kernel reads them."""

    records: Array  # `MEMBER`
    entries: Floats  # See `Heads`.
    arrays: list[Array]  # Those at the records' addresses, which must be kept alive.


def tables_for(
    members: Sequence[Member], bags: Sequence[Bag], places: Sequence[Ints], features: int
) -> MemberTables:
    """Lay out members, given the place of each bag's features among all of their kind.

    The head of a bag with few classes is copied into the entries, where it costs no second fetch.
    """
    is_copied = [isinstance(m.encoder, Bag) and len(m.bias) <= _FEW_CLASSES for m in members]
    copied_columns = sum(len(member.bias) for member in compress(members, is_copied))
    width = 1 << (copied_columns + 2 * len(members) - 1).bit_length()  # Divides a cache line.
    # The kernel reads a whole vector even from a narrow row, and so past the end of the last.
    entries = _zeros((features + 1 + LANES) * width, np.float32).reshape(-1, width)
    records, arrays, head_column = np.zeros(len(members), MEMBER), [], 0
    for i, (member, bag, its_places) in enumerate(zip(members, bags, places, strict=True)):
        head, bias = read_only(member.weights, np.float32), read_only(member.bias, np.float32)
        embeddings, stride = np.zeros((0, 0), np.int8), len(bias)
        rows: Array = np.arange(bag.width)
        if isinstance(member.encoder, ContentEncoder):
            head = aligned_copy(head)  # It is small, and every text reads all of it.
            embeddings = read_only(member.encoder.embeddings, np.int8)
            stride = embeddings.shape[1]
        elif is_copied[i]:
            for weights in head.T:
                entries[1:, head_column][its_places] = weights
                head_column += 1
            head, rows, stride = entries.ravel()[head_column - stride :], its_places + 1, width
        elif len(bias) < LANES:
            head = np.pad(head.ravel(), (0, LANES))
        column = copied_columns + 2 * i
        entries[1:, column][its_places] = rows  # float32 holds `NUMBER_BITS` exactly.
        entries[1:, column + 1][its_places] = bag.weights
        is_tfidf = bag.scheme == "tfidf" or isinstance(member.encoder, SpellingEncoder)
        addresses = (array.ctypes.data for array in (head, bias, embeddings))
        records[i] = column, stride, *addresses, embeddings.shape[1], is_tfidf
        arrays += [head, bias, embeddings]
    return MemberTables(records, entries, arrays)


def wording_for(class_words: ClassWords | None) -> Wording:
    """Index the words that the classes have used. None gives a table that is never read."""
    if class_words is None:
        floats, numbers = np.zeros(0, np.float32), np.zeros(0, np.uint32)
        return Wording(np.zeros((0, BUCKET), np.uint64), floats, numbers, numbers, floats, 0)
    hashes, weights, credits = class_words.table
    return Wording(
        rows=_number_table(hashes.astype(np.int64) + 1, np.arange(1, len(hashes) + 1)),
        weights=np.roll(weights, 1).astype(np.float32),
        offsets=np.r_[0, credits.indptr[:-1]].astype(np.uint32),
        classes=credits.indices.astype(np.uint32),
        credits=credits.data.astype(np.float32),
        width=credits.shape[1],
    )


def scratch_for(lookups: Lookups, heads: Heads, size: int) -> Scratch:
    """Make room for texts of up to `size` bytes. Only the pages that are used take memory."""
    spelling, classes = len(heads.piece_members), padded(len(heads.bias))
    width = max(classes, int(heads.ngram_members["dim"].max(initial=0)))
    # A byte is at most one token, and opens at most three pieces.
    features = size * max(lookups.longest, 3) + width + MARGIN
    recent = min(_RECENT_BYTES // (4 * spelling * classes), _MOST_RECENT) + 2 if spelling else 0
    return Scratch(
        text=np.full(size + MARGIN, ord(" "), np.uint8),
        spans=np.empty((2, size + MARGIN), np.int64),
        keys=np.empty((3, size + MARGIN), np.uint64),
        words=np.empty(size, np.uint32),
        ngrams=np.empty((lookups.longest, size), np.uint32),
        texts=np.empty((2, GROUP), np.int64),
        found=np.empty(features, np.uint32),
        distinct=np.empty(features, np.uint32),
        counts=np.empty(features, np.uint32),
        damped=np.zeros(features, np.float32),
        tallies=_zeros(max(len(heads.ngram_entries), len(heads.piece_entries)), np.int32),
        rows=np.empty(features, np.int64),
        values=np.zeros(features, np.float32),
        sums=aligned_zeros(spelling + 3, width + LANES),
        bounds=np.zeros(4, np.int64),
        seen=np.empty(4 * size + 1, np.uint32),
        firsts=np.empty(size, np.uint32),
        by_class=np.empty(1 << 16, np.float32),  # `ClassWords` numbers its classes in 16 bits.
        recent_keys=np.zeros((recent, 2), np.uint64),
        recent_pieces=np.empty((recent, 2 + MOST_PIECES), np.int32),
        recent_sums=aligned_zeros(recent * spelling, classes).reshape(recent, spelling, classes),
    )
