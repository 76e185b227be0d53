"""How much of a text's wording the training texts of any one class share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.encoders.bags.bag import idf
from ownwords.runtime.arrays import Array, Floats, offsets_of
from ownwords.storage.saved import Saved, State
from ownwords.text.documents import Documents
from ownwords.text.ngrams import count_rows
from ownwords.text.vocabulary import Vocabulary

MOST_ENTRIES = 50_000
ENTRY_BYTES = 8
_MOST_COUNT = 2**16 - 1
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Saved models depend on it.


def _hashes_of(words: Vocabulary) -> Array:
    """Return the top 32 bits of a polynomial in each word's bytes, modulo 2**64."""
    data, starts, ends = words.spans
    lengths = ends - starts
    offsets = offsets_of(lengths)
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], lengths)
    powers = np.full(lengths.max(initial=0), HASH_MULTIPLIER).cumprod()
    terms = data[np.repeat(starts, lengths) + places] * powers[places]
    running = np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])
    return (np.diff(running[offsets]) >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True, eq=False)
class WordSets:
    """Which words some texts have. A word is known only by its hash."""

    hashes: Array  # uint32, one for each column.
    presence: csr_array  # (texts, words), with a 1 for each word of a text.

    @classmethod
    def of(cls, documents: Documents) -> Self:
        """Take the words from tokenised texts."""
        words, ids = documents.words_in_use()
        presence = count_rows(ids[None], documents.offsets, len(words))
        presence.data[:] = 1
        return cls(_hashes_of(words), presence)

    def take(self, rows: Array) -> Self:
        """Return these texts."""
        return type(self)(self.hashes, self.presence[rows])


@dataclass(frozen=True, eq=False)
class ClassWords:
    """Entry i says that `counts[i]` training texts of `classes[i]` have the word `hashes[i]`."""

    hashes: Array  # uint32, in rising order.
    classes: Array  # uint16
    counts: Array  # uint16
    texts: int  # How many were counted.

    @classmethod
    def of(cls, words: WordSets, labels: csr_array, most: int = MOST_ENTRIES) -> Self:
        """Count labelled texts' words, and keep the commonest. `labels` is (texts, classes)."""
        pairs = (words.presence.T @ labels).tocoo()
        hashes = words.hashes[pairs.row]
        kept = np.lexsort((pairs.col, hashes, -pairs.data))[:most]
        kept = kept[np.argsort(hashes[kept], kind="stable")]
        return cls(
            hashes=hashes[kept],
            classes=pairs.col[kept].astype(np.uint16),
            counts=pairs.data[kept].clip(max=_MOST_COUNT).astype(np.uint16),
            texts=labels.shape[0],
        )

    def coverage(self, words: WordSets) -> Floats:
        """Return the share of each text's words, by idf, that the best-fitting class has used.

        A word that the class used in one text counts half, in two texts two thirds, and so on.
        """
        known, weights, by_class = self.table
        rows = np.searchsorted(known, words.hashes)
        rows[np.append(known, 0)[rows] != words.hashes] = len(known)
        covered = (words.presence @ by_class[rows]).max(1).toarray().ravel()
        return covered / (words.presence @ weights[rows]).clip(1e-9)

    @cached_property
    def table(self) -> tuple[Array, Floats, csr_array]:
        """The distinct hashes; then, with a last row for unknown words, their idf and credits."""
        known, rows = np.unique(self.hashes, return_inverse=True)
        counts = self.counts.astype(np.float32)
        frequencies = np.bincount(rows, counts, len(known) + 1).clip(max=self.texts)
        weights = idf(frequencies.astype(np.int64), self.texts)
        credits = weights[rows] * counts / (counts + 1)
        shape = len(known) + 1, int(self.classes.max(initial=0)) + 1
        return known, weights, csr_array((credits, (rows, self.classes)), shape)

    def state(self) -> State:
        """Return what is saved."""
        return {
            "hashes": self.hashes,
            "classes": self.classes,
            "counts": self.counts,
            "texts": self.texts,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check a saved state."""
        saved = Saved(state, "hashes", "classes", "counts", "texts")
        hashes = saved.array("hashes", "uint32", None)
        return cls(
            hashes=hashes,
            classes=saved.array("classes", "uint16", len(hashes)),
            counts=saved.array("counts", "uint16", len(hashes)),
            texts=saved.whole("texts"),
        )
