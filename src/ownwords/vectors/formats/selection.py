"""Which rows of a file are wanted, and the gathering of those rows as the file streams by."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.text.vocabulary import Spans, Vocabulary
from ownwords.vectors.spelling import lower_case, spans_of, word_at
from ownwords.vectors.word_vectors import WordVectors


@dataclass(frozen=True, eq=False)
class Selection:
    """Of the first `limit` rows, those that looking `words` up would use. None means all."""

    limit: int | None = None
    words: Vocabulary | None = None

    @classmethod
    def of(cls, limit: int | None, words: Vocabulary | Iterable[str] | None) -> Self:
        if limit is not None and (not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"limit is {limit!r}. Give 1 or more, or leave it out for all rows.")
        wanted = None
        if words is not None:
            wanted = Vocabulary()
            wanted.add(spans_of(words))
        return cls(None if limit is None else int(limit), wanted)

    @property
    def is_everything(self) -> bool:
        return self.limit is None and self.words is None

    def candidates(self, spans: Spans) -> Ints:
        """Return the positions of the wanted words, and of cased forms that may stand in."""
        if self.words is None:
            return np.arange(len(spans.starts))
        distinct = Vocabulary()
        ids = distinct.add(spans)
        exact, cased = self.words.find(distinct.spans), self.words.find(lower_case(distinct))
        return np.flatnonzero(((exact >= 0) | (cased >= 0))[ids])

    def apply(self, vectors: WordVectors) -> WordVectors:
        if self.limit is not None and self.limit < len(vectors):
            vectors = vectors.take(slice(self.limit))
        if self.words is not None:
            rows = np.unique(vectors.find(self.words))
            vectors = vectors.take(rows[rows >= 0])
        return vectors


class Loaded(NamedTuple):
    """Vectors, what the user should know about their file, and the rows dropped as repeats."""

    vectors: WordVectors
    notes: list[str]
    repeats: Ints


@dataclass
class Gatherer:
    """Collects batches of rows. Memory follows the rows that arrive, never a header's promise."""

    dim: int
    notes: list[str] = field(default_factory=list)
    _vocabulary: Vocabulary = field(default_factory=Vocabulary)
    _numbers: bytearray = field(default_factory=bytearray)  # Grows in place where arrays cannot.
    _repeats: list[int] = field(default_factory=list)
    _first_repeat: str = ""

    def add(self, words: Spans, vectors: Floats, rows: Ints) -> None:
        """Keep the first vector of each word. `rows` are their places in the file, from 0."""
        known = len(self._vocabulary)
        ids = self._vocabulary.add(words)
        if len(self._vocabulary) - known < len(ids):
            is_new = ids > np.maximum.accumulate(np.append(known - 1, ids))[:-1]
            if not self._repeats:
                self._first_repeat = word_at(words, int(np.argmin(is_new)))
            self._repeats += rows[~is_new].tolist()
            vectors = vectors[is_new]
        self._numbers += vectors.reshape(-1).view(np.uint8).data

    def finish(self, selection: Selection) -> Loaded:
        if self._repeats:
            self.notes.append(
                f"repeats a word in {len(self._repeats):,} of its rows ({self._first_repeat!r} in "
                f"row {self._repeats[0] + 1:,} is the first). Each word keeps its first vector."
            )
        try:
            self._vocabulary.spans.data.tobytes().decode()
        except UnicodeDecodeError:
            self.notes.append(
                "has words that are not UTF-8. Their bytes are kept, so text will not match them. "
                "If the whole file is in another encoding, convert it to UTF-8."
            )
        matrix = np.frombuffer(self._numbers, np.float32).reshape(-1, self.dim)
        vectors = Selection(None, selection.words).apply(WordVectors(self._vocabulary, matrix))
        return Loaded(vectors, self.notes, np.array(self._repeats, np.int64))
