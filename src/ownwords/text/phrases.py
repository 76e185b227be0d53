"""Pairs of words that are read as one token, such as "new_york"."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from ownwords.runtime.arrays import Array, Ints
from ownwords.storage.spool import Spool
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

JOINER = "_"
_STRETCH = 1 << 20  # Tokens that are searched at once.


class SingleWords(Protocol):
    """What is needed of a `Corpus` in which nothing is joined yet."""

    @property
    def vocabulary(self) -> Vocabulary:
        """The words that the ids stand for."""

    @property
    def offsets(self) -> Ints:
        """Where each text starts, and the last one ends."""

    def stretch(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """Return tokens start..stop - 1, and where their texts meet."""


class Matches(NamedTuple):
    """A stretch of a corpus, and the phrases in it."""

    start: int  # The stretch's place in the corpus.
    ids: Ints
    places: Ints  # Where in the stretch each phrase starts.
    phrases: Ints  # The number of each.


@dataclass(frozen=True)
class Phrases:
    """The pairs that a tokeniser joins."""

    pairs: tuple[tuple[str, str], ...]

    @classmethod
    def parse(cls, phrases: Iterable[str]) -> Self:
        """Undo `spelled`."""
        words = [phrase.split(" ") for phrase in phrases]
        if not words or any(len(pair) != 2 for pair in words):
            raise ValueError("its phrases are not pairs of words")
        return cls(tuple((first, second) for first, second in words))

    def __len__(self) -> int:
        return len(self.pairs)

    def spelled(self) -> list[str]:
        """Return each phrase as its two words with a space between."""
        return [" ".join(pair) for pair in self.pairs]

    @cached_property
    def tokens(self) -> Spans:
        """Each phrase as one token."""
        return Spans.of(to_bytes(JOINER.join(pair)) for pair in self.pairs)

    def token_for(self, words: str) -> str:
        """Turn "new york" into "new_york". Anything but a phrase comes back as it is."""
        return self._token_of.get(words, words)

    def words_for(self, token: str) -> str:
        """Turn "new_york" into "new york". Anything but a phrase's token comes back as it is."""
        return self._words_of.get(token, token)

    def join(self, corpus: SingleWords, tokens: Spool) -> tuple[Vocabulary, Ints, Ints]:
        """Write the joined corpus to `tokens`; return its vocabulary, counts and offsets.

        They are those of texts in which the phrases were written as their tokens.
        """
        everything = Vocabulary()
        everything.add(corpus.vocabulary.spans)
        phrase_ids = everything.add(self.tokens)
        renumbered = np.full(len(everything), -1, np.int32)  # By first appearance.
        counts, size = np.zeros(len(everything), np.int64), 0
        offsets = corpus.offsets.copy()
        for start, words, places, phrases in self.find(corpus):
            ids = np.array(words)
            ids[places] = phrase_ids[phrases]
            ids = np.delete(ids, places + 1)
            new, firsts = np.unique(ids[renumbered.take(ids) < 0], return_index=True)
            renumbered[new[np.argsort(firsts)]] = np.arange(size, size + len(new))
            size += len(new)
            counts += np.bincount(ids, minlength=len(counts))
            ending = slice(*np.searchsorted(corpus.offsets, [start, start + len(words)], "right"))
            ends = corpus.offsets[ending] - start
            offsets[ending] = len(tokens) + ends - np.searchsorted(places, ends)
            tokens.append(renumbered.take(ids))
        used = np.argsort(renumbered)[len(renumbered) - size :]
        return everything.take(used), counts[used], offsets

    def find(self, corpus: SingleWords) -> Iterator[Matches]:
        """Go through a corpus of single words. Of two phrases that overlap, the left one wins."""
        size = len(corpus.vocabulary)
        firsts, seconds = (corpus.vocabulary.find(words).astype(np.int64) for words in self._words)
        numbers = np.flatnonzero((firsts >= 0) & (seconds >= 0))
        keys, order = np.unique(firsts[numbers] * size + seconds[numbers], return_index=True)
        numbers = numbers[order]
        opens, closes = np.zeros((2, size), bool)
        opens[firsts[numbers]] = closes[seconds[numbers]] = True

        start = 0
        while start < corpus.offsets[-1]:
            # One token more is read, in case a phrase starts on the stretch's last.
            ids, bounds = corpus.stretch(start, start + _STRETCH + 1)
            places = neighbours(opens.take(ids), closes.take(ids), bounds)
            wanted = ids[places].astype(np.int64) * size + ids[places + 1]
            found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            is_phrase = keys[found] == wanted
            places, found = places[is_phrase], found[is_phrase]
            kept = _without_overlaps(places)
            places, found = places[kept], found[kept]
            length = _STRETCH + int(_STRETCH - 1 in places[-1:])
            yield Matches(start, ids[:length], places, numbers[found])
            start += length

    def __reduce__(self) -> tuple[object, ...]:
        """Travel to other processes without what is cached."""
        return type(self), (self.pairs,)

    @cached_property
    def _words(self) -> tuple[Spans, Spans]:
        firsts = Spans.of(to_bytes(first) for first, _ in self.pairs)
        return firsts, Spans.of(to_bytes(second) for _, second in self.pairs)

    @cached_property
    def _token_of(self) -> dict[str, str]:
        return {" ".join(pair): JOINER.join(pair) for pair in self.pairs}

    @cached_property
    def _words_of(self) -> dict[str, str]:
        return {token: words for words, token in self._token_of.items()}


def neighbours(opens: Array, closes: Array, bounds: Ints) -> Ints:
    """Return the places of tokens that `opens` marks, if the next in their text `closes`."""
    is_pair = opens[:-1] & closes[1:]
    is_pair[bounds[1:-1] - 1] = False
    return np.flatnonzero(is_pair)


def _without_overlaps(places: Ints) -> Array:
    """Mark the first, third, fifth and so on of each run of consecutive places."""
    starts_a_run = np.diff(places, prepend=-2) > 1
    run_start = np.maximum.accumulate(np.where(starts_a_run, places, 0))
    is_kept: Array = (places - run_start) % 2 == 0
    return is_kept
