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


class _PhraseTable(NamedTuple):
    words: Vocabulary  # All that are in a phrase.
    opens: Array  # Whether each is some phrase's first word. One more entry serves an id of -1.
    closes: Array
    keys: Ints  # Each phrase as first * len(words) + second, sorted.
    numbers: Ints  # The phrase of each key.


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
        most = len(everything) + min(len(self), int(corpus.offsets[-1]))
        renumbered = np.full(most, -1, np.int32)  # By first appearance.
        counts, size = np.zeros(most, np.int64), 0
        offsets = corpus.offsets.copy()
        for start, words, places, phrases in self.find(corpus):
            ids = np.array(words)
            ids[places] = everything.add(self.tokens.take(phrases))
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
        table = self._table
        own_id = table.words.find(corpus.vocabulary.spans).astype(np.int64)
        opens, closes = table.opens[own_id], table.closes[own_id]

        start = 0
        while start < corpus.offsets[-1]:
            # One token more is read, in case a phrase starts on the stretch's last.
            ids, bounds = corpus.stretch(start, start + _STRETCH + 1)
            places = neighbours(opens.take(ids), closes.take(ids), bounds)
            wanted = own_id[ids[places]] * len(table.words) + own_id[ids[places + 1]]
            found = np.searchsorted(table.keys, wanted).clip(max=len(table.keys) - 1)
            is_phrase = table.keys[found] == wanted
            places, found = places[is_phrase], found[is_phrase]
            kept = _without_overlaps(places)
            places, found = places[kept], found[kept]
            length = _STRETCH + int(_STRETCH - 1 in places[-1:])
            yield Matches(start, ids[:length], places, table.numbers[found])
            start += length

    def __reduce__(self) -> tuple[object, ...]:
        """Travel to other processes without what is cached."""
        return type(self), (self.pairs,)

    @cached_property
    def _table(self) -> _PhraseTable:
        """Made once, so that a short text costs the same however many phrases there are."""
        words = Vocabulary()
        ids = words.add(Spans.of(to_bytes(word) for pair in self.pairs for word in pair))
        firsts, seconds = ids.astype(np.int64).reshape(-1, 2).T
        keys, numbers = np.unique(firsts * len(words) + seconds, return_index=True)
        opens, closes = np.zeros((2, len(words) + 1), bool)
        opens[firsts] = closes[seconds] = True
        return _PhraseTable(words, opens, closes, keys, numbers)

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
