"""A pile's distinct texts. Copies are grouped as one, so they always share a topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.runtime.arrays import Ints

_MOST_SAMPLED = 20_000
_MOST_SAMPLED_CHARACTERS = 30_000_000
_FEWEST_SAMPLED = 1000  # However long they are.


@dataclass(frozen=True)
class DistinctTexts:
    """The distinct texts that have a letter or a digit, in a random order."""

    texts: list[str]
    sampled: int  # The topics are found in so many of the first.
    of_row: Ints  # Each row's place in `texts`, or -1.
    first_rows: Ints  # The first row of each of `texts`.

    @classmethod
    def of(cls, rows: Sequence[str], seed: int) -> Self:
        """The order of `texts` follows from the seed and the texts alone, not from the rows'."""
        distinct = sorted(text for text in set(rows) if any(map(str.isalnum, text)))
        texts = [distinct[i] for i in np.random.default_rng(seed).permutation(len(distinct))]
        place_of = {text: place for place, text in enumerate(texts)}
        of_row = np.fromiter((place_of.get(text, -1) for text in rows), np.int64, len(rows))
        places, first_rows = np.unique(of_row, return_index=True)

        characters = np.cumsum([len(text) for text in texts[:_MOST_SAMPLED]])
        affordable = max(
            int(np.searchsorted(characters, _MOST_SAMPLED_CHARACTERS)), _FEWEST_SAMPLED
        )
        return cls(texts, min(affordable, len(texts)), of_row, first_rows[places >= 0])
