"""A batch of texts in each form that an encoder may want."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Floats, Ints, runs_of
from ownwords.runtime.progress import listening
from ownwords.text.corpus import Corpus
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Documents:
    texts: Sequence[str]
    vocabulary: Vocabulary
    ids: Ints  # Text i owns ids[offsets[i]:offsets[i + 1]].
    offsets: Ints
    ngrams: Ngrams
    counts: csr_array  # (texts, n-grams)
    stored: dict[str, Floats] = field(default_factory=dict)  # Slow encoders' vectors, by key.

    @classmethod
    def read(cls, texts: Sequence[str], tokenizer: Tokenizer, ngrams: Ngrams) -> Self:
        with listening(None):
            corpus = Corpus.build(texts, tokenizer)
        tokens = corpus.ids(0, len(texts))
        return cls(texts, corpus.vocabulary, *tokens, ngrams, ngrams.count(corpus))

    def __len__(self) -> int:
        return len(self.texts)

    def words_in_use(self) -> tuple[Vocabulary, Ints]:
        """Return the words that these texts have, and the tokens as ids among them."""
        used = np.zeros(len(self.vocabulary), np.bool_)
        used[self.ids] = True
        ids = (np.cumsum(used, dtype=np.int32) - 1).take(self.ids)
        return self.vocabulary.take(np.flatnonzero(used)), ids

    def take(self, rows: Ints) -> Self:
        ids, offsets = runs_of(self.ids, self.offsets, rows)
        texts = [self.texts[row] for row in rows.tolist()]
        stored = {key: vectors[rows] for key, vectors in self.stored.items()}
        counts = self.counts[rows]
        return type(self)(texts, self.vocabulary, ids, offsets, self.ngrams, counts, stored)
