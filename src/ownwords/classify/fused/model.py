"""A classifier's members as one kernel, with the few texts that it hands back."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import typeof

from ownwords.classify.fused import _predict
from ownwords.classify.fused.building import (
    bag_of,
    lookups_for,
    scratch_for,
    tables_for,
    wording_for,
)
from ownwords.classify.fused.characters import learn_characters
from ownwords.classify.fused.layout import (
    GROUP,
    KNOWN,
    MARGIN,
    NEEDS_PLAIN,
    NEW_CHARACTER,
    NOT_SIMPLE,
    NUMBER_BITS,
    Heads,
    Scratch,
    Wording,
)
from ownwords.classify.member import Member
from ownwords.classify.novelty.class_words import ClassWords
from ownwords.encoders.bags.spelling import SpellingEncoder
from ownwords.runtime.arrays import Array, Bytes, Floats, read_only
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import to_bytes

LONGEST_TEXT = 1 << 20  # Bytes. The plain path reads a longer one in parts, with less memory.
NO_LOGITS, NO_COVERAGE = np.empty((0, 0)), np.empty(0, np.float32)
_NO_WORDING = wording_for(None)


class BatchScores(NamedTuple):
    """What either path makes of a batch. The last two have no rows unless it was measured."""

    probabilities: Floats
    known: Array
    logits: Floats = NO_LOGITS
    coverage: Floats = NO_COVERAGE  # See `ClassWords.coverage`.


def can_fuse(tokenizer: Tokenizer, ngrams: Ngrams, members: Sequence[Member]) -> bool:
    """Tell whether the kernel can stand in for all of a model."""
    if tokenizer.name == "bpe" or tokenizer.ascii_spaces or tokenizer.phrases is not None:
        return False
    if None in map(bag_of, members):
        return False
    pieces = sum(m.encoder.width for m in members if isinstance(m.encoder, SpellingEncoder))
    return max(len(ngrams), len(ngrams.words), pieces) + 1 < 1 << NUMBER_BITS


class FusedModel:
    """The tables of a model that `can_fuse`. Threads may share one."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        ngrams: Ngrams,
        members: Sequence[Member],
        *,
        bias: Floats,
        knot_shifts: Floats,
        prior: Floats,
        multi: bool,
        symbols: bool,
        class_words: ClassWords | None,
    ) -> None:
        spelling = [member for member in members if isinstance(member.encoder, SpellingEncoder)]
        others = [member for member in members if member not in spelling]
        ngram_bags = [bag for bag in map(bag_of, others) if bag is not None]
        piece_bags = [bag for bag in map(bag_of, spelling) if bag is not None]
        buckets = np.sort(
            np.concatenate([np.zeros(0, np.int32), *(b.features for b in piece_bags)])
        )
        buckets = buckets[np.diff(buckets, prepend=-1) > 0]
        places = [np.searchsorted(buckets, bag.features) for bag in piece_bags]
        of_ngrams = tables_for(others, ngram_bags, [b.features for b in ngram_bags], len(ngrams))
        of_pieces = tables_for(spelling, piece_bags, places, len(buckets))

        self._arrays = of_ngrams.arrays + of_pieces.arrays
        self._tokenizer = tokenizer
        self._class_words = class_words
        self._classes = len(bias)
        self._lookups = lookups_for(tokenizer, ngrams, ngram_bags, buckets)
        self._heads = Heads(
            ngram_members=of_ngrams.records,
            piece_members=of_pieces.records,
            ngram_entries=of_ngrams.entries,
            piece_entries=of_pieces.entries,
            bias=read_only(bias, np.float32),
            knot_shifts=read_only(knot_shifts, np.float32),
            prior=read_only(prior, np.float64),
            multi=bool(multi),
            symbols=bool(symbols),
        )
        self._idle: list[Scratch] = []  # A thread takes one, and puts it back.
        self._kernel: Callable[..., int] | None = None

    def score(
        self, texts: Sequence[str], measure: bool, plain: Callable[[list[str], bool], BatchScores]
    ) -> BatchScores:
        """Score a batch. `plain` is given the rare texts that the kernel cannot settle."""
        if self._tokenizer.name == "words":
            scored, verdicts, left = self._run(texts, False, measure)
        else:
            scored, verdicts, left = self._run(self._normalised(texts), True, measure)
        if not left:
            return scored

        rows = np.flatnonzero(verdicts == NEW_CHARACTER)
        if len(rows):
            some = [texts[i] for i in rows.tolist()]
            learn_characters(some)
            more, verdicts[rows], _ = self._run(some, False, measure)
            _fill(scored, rows, more)
        rows = np.flatnonzero(verdicts == NOT_SIMPLE)
        if len(rows):
            normal = self._normalised([texts[i] for i in rows.tolist()])
            more, verdicts[rows], _ = self._run(normal, True, measure)
            _fill(scored, rows, more)
        rows = np.flatnonzero(verdicts == NEEDS_PLAIN)
        if len(rows):
            _fill(scored, rows, plain([texts[i] for i in rows.tolist()], measure))
        return scored

    @cached_property
    def _wording(self) -> Wording:
        return wording_for(self._class_words)

    def _normalised(self, texts: Sequence[str]) -> list[str]:
        return list(map(self._tokenizer.normalise, texts))

    def _run(
        self, texts: Sequence[str], is_normal: bool, measure: bool
    ) -> tuple[BatchScores, Bytes, int]:
        """Return the results, the kernel's verdict on each text, and how many it left."""
        try:
            encoded = list(map(str.encode, texts))
        except UnicodeEncodeError:
            encoded = list(map(to_bytes, texts))
        sizes = list(map(len, encoded))
        count = len(sizes)
        probabilities, verdicts = np.empty((count, self._classes)), np.empty(count, np.uint8)
        wording, logits, coverage = _NO_WORDING, NO_LOGITS, NO_COVERAGE
        if measure:
            wording = self._wording
            logits, coverage = np.empty_like(probabilities), np.empty(count, np.float32)
        scratch = self._scratch(max(sizes) if count else 0)
        arguments = (
            np.frombuffer(b"".join(encoded), np.uint8),
            np.array(sizes, np.int64),
            is_normal,
            self._lookups,
            self._heads,
            wording,
            scratch,
            probabilities,
            logits,
            coverage,
            verdicts,
        )
        if self._kernel is None:
            # The types never change, and telling them anew would take longer than a short text.
            self._kernel = _predict.predict.compile(tuple(map(typeof, arguments)))  # type: ignore[attr-defined]
        left = self._kernel(*arguments)
        self._idle.append(scratch)
        known = verdicts == KNOWN if left else verdicts.view(np.bool_)
        return BatchScores(probabilities, known, logits, coverage), verdicts, left

    def _scratch(self, size: int) -> Scratch:
        try:
            scratch = self._idle.pop()
        except IndexError:
            pass
        else:
            if len(scratch.text) - MARGIN >= min(size, LONGEST_TEXT):
                return scratch
        room = min(max(4 * size, GROUP), LONGEST_TEXT)
        return scratch_for(self._lookups, self._heads, room)


def _fill(scored: BatchScores, rows: Array, more: BatchScores) -> None:
    for whole, part in zip(scored, more, strict=True):
        if len(whole):
            whole[rows] = part
