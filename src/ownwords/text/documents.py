"""A batch of texts in each form that an encoder may want."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Ints, offsets_of
from ownwords.text.ngrams import Ngrams
from ownwords.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Documents:
    texts: Sequence[str]
    vocabulary: Vocabulary
    ids: Ints  # Text i owns ids[offsets[i]:offsets[i + 1]].
    offsets: Ints
    ngrams: Ngrams
    counts: csr_array  # (texts, n-grams)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> Self:
        sizes = self.offsets[rows + 1] - self.offsets[rows]
        offsets = offsets_of(sizes)
        ids = self.ids[np.repeat(self.offsets[rows] - offsets[:-1], sizes) + np.arange(offsets[-1])]
        texts = [self.texts[row] for row in rows.tolist()]
        return type(self)(texts, self.vocabulary, ids, offsets, self.ngrams, self.counts[rows])
