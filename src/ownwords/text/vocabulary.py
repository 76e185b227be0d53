"""Words and their ids, kept as one block of UTF-8 with a hash table that kernels can search."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ownwords.runtime.arrays import Bytes, Ints, offsets_of, read_only
from ownwords.storage.saved import Saved, State
from ownwords.text import _intern
from ownwords.text._intern import SLACK


def to_bytes(text: str) -> bytes:
    """Encode any string as UTF-8, even one with lone surrogates."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(word: bytes) -> str:
    """Decode a word. Bytes that are not UTF-8, as other tools' files hold, are kept as escapes."""
    try:
        return word.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return word.decode("utf-8", "surrogateescape")


class Spans(NamedTuple):
    """Words as slices of a buffer that ends in at least SLACK spare bytes."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, words: Iterable[bytes]) -> Self:
        """Lay the words end to end in a new buffer."""
        parts = list(words)
        offsets = offsets_of(list(map(len, parts)))
        data = np.frombuffer(b"".join([*parts, bytes(SLACK)]), np.uint8)
        return cls(data, offsets[:-1], offsets[1:])

    def take(self, positions: Ints | slice) -> "Spans":
        """Return some of the words, sharing the buffer."""
        return Spans(self.data, self.starts[positions], self.ends[positions])

    def settled(self) -> tuple[Bytes, Ints, Ints]:
        """Return the three arrays in the one form that the kernels are compiled for."""
        starts, ends = read_only(self.starts, np.int64), read_only(self.ends, np.int64)
        return read_only(self.data), starts, ends


class Vocabulary:
    """Distinct words, numbered in the order in which they were added."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._blob: Bytes = np.zeros(SLACK, np.uint8)
        self._offsets: Ints = np.zeros(1, np.int64)
        self._size = 0
        self._slots: Ints | None = None  # Built on first use, so that opening a model is quick.
        encoded = [to_bytes(word) for word in words]
        if encoded:
            self.add(Spans.of(encoded))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> str:
        index = range(self._size)[index]
        return from_bytes(self._blob[self._offsets[index] : self._offsets[index + 1]].tobytes())

    def __iter__(self) -> Iterator[str]:
        blob, offsets = self._blob.tobytes(), self._offsets[: self._size + 1].tolist()
        return (from_bytes(blob[start:end]) for start, end in pairwise(offsets))

    @property
    def spans(self) -> Spans:
        """The words in order of id, as views of the vocabulary's own buffer."""
        return Spans(self._blob, self._offsets[: self._size], self._offsets[1 : self._size + 1])

    def add(self, spans: Spans) -> Ints:
        """Return the id of each span, numbering the words that are new."""
        data, starts, ends = spans.settled()
        ids = np.empty(len(starts), np.int32)
        done = 0
        is_full = len(self._offsets) == self._size + 1
        if len(ids) and is_full:
            self._grow(least_words=min(len(ids) // 8, 1 << 15))
        while done < len(ids):
            added, self._size = _intern.add(
                data,
                starts[done:],
                ends[done:],
                self._hash_table(),
                self._blob,
                self._offsets,
                self._size,
                ids[done:],
            )
            done += added
            if done < len(ids):
                self._grow(extra_bytes=int(ends[done] - starts[done]))
        return ids

    def find(self, words: Spans | Iterable[str]) -> Ints:
        """Return the id of each word, or -1."""
        spans = words if isinstance(words, Spans) else Spans.of(map(to_bytes, words))
        ids = np.empty(len(spans.starts), np.int32)
        _intern.find(*spans.settled(), *self.searchable(), ids)
        return ids

    def searchable(self) -> tuple[Ints, Bytes, Ints]:
        """Return the hash table, bytes and offsets in which the kernel `_intern.find` searches."""
        return self._hash_table(), read_only(self._blob), read_only(self._offsets)

    def take(self, ids: Ints) -> "Vocabulary":
        """Return these words alone, renumbered in the order given."""
        chosen = self.spans.take(ids)
        offsets = offsets_of(chosen.ends - chosen.starts)
        blob = np.zeros(offsets[-1] + SLACK, np.uint8)
        _intern.gather(*chosen.settled(), blob)
        return self.from_state({"bytes": blob, "offsets": offsets})

    def _grow(self, least_words: int = 0, extra_bytes: int = 0) -> None:
        used = int(self._offsets[self._size])
        # The hash table comes in powers of two, so any other room would leave part of it idle.
        room = 1 << (max(self._size + self._size // 2, least_words, 16) - 1).bit_length()
        blob = np.zeros(max(2 * used, 12 * room) + extra_bytes + SLACK, np.uint8)
        offsets = np.zeros(room + 1, np.int64)
        blob[:used] = self._blob[:used]
        offsets[: self._size + 1] = self._offsets[: self._size + 1]
        self._blob, self._offsets = blob, offsets
        self._slots = None

    def _hash_table(self) -> Ints:
        if self._slots is None:
            slots = np.zeros((2 << (len(self._offsets) - 2).bit_length(), 2), np.int64)
            _intern.index(slots, read_only(self._blob), read_only(self._offsets[: self._size + 1]))
            self._slots = slots
        return self._slots

    def state(self) -> State:
        """Return the words' bytes and where each begins, without the spare room."""
        offsets = self._offsets[: self._size + 1]
        return {"bytes": self._blob[: offsets[-1] + SLACK], "offsets": offsets}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a vocabulary without copying its arrays. Released pickles call this by name."""
        saved = Saved(state, "bytes", "offsets")
        blob = saved.array("bytes", "uint8", None)
        offsets = saved.array("offsets", "int64", None)
        if offsets[0] or offsets[-1] + SLACK > len(blob) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError("the vocabulary's offsets do not match its words")
        vocabulary = cls()
        vocabulary._blob, vocabulary._offsets = blob, offsets
        vocabulary._size = len(offsets) - 1
        return vocabulary

    def __reduce__(self) -> tuple[Callable[[State], Self], tuple[State]]:
        """Travel to other processes without the hash table and the spare room."""
        return self.from_state, (self.state(),)
