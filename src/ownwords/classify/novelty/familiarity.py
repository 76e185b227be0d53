"""How like the training texts a new text is, without keeping any of them.

Several measures are added up, each divided by its spread among held-out texts: the top logit, the
log odds of the top probability, the words shared with one class, and for each frozen transformer
or network the cosine to the nearest centre of a few training texts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.classify.losses import to_probabilities
from ownwords.classify.novelty.class_words import ClassWords
from ownwords.runtime.arrays import Array, Floats
from ownwords.storage.saved import Saved, State
from ownwords.vectors.neighbours import unit_vectors

_MEASURES = 3  # Besides one for each set of centres.
_SUREST = 1e-6  # No probability counts as nearer to 0 or 1 than this.


@dataclass(frozen=True, eq=False)
class Reference:
    """What is kept of some training texts."""

    words: ClassWords
    centres: Mapping[int, Array]  # int8 directions, by the position of the member that they suit.

    def measures(
        self, coverage: Floats, vectors: Mapping[int, Floats], logits: Floats, multi: bool
    ) -> Floats:
        """Return (texts, measures), the words' coverage first. Higher is more typical."""
        top = to_probabilities(logits.astype(np.float64), multi).max(1).clip(_SUREST, 1 - _SUREST)
        columns = [coverage, logits.max(1), np.log(top / (1 - top))]
        for member, centres in self.centres.items():
            cosines = unit_vectors(vectors[member]) @ unit_vectors(centres.astype(np.float32)).T
            columns.append(cosines.max(1))
        return np.column_stack(columns)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """The reference, and how held-out texts measured against references that lacked them."""

    reference: Reference
    spreads: Floats  # Of each measure.
    typicality: Floats  # Quantiles of the measures' sum, in rising order.
    coverage: Floats  # Likewise, of the words' coverage alone.

    def of(
        self, coverage: Floats, vectors: Mapping[int, Floats], logits: Floats, multi: bool
    ) -> Floats:
        """Return, for each text, the share of held-out texts that are less typical."""
        return self.from_measures(self.reference.measures(coverage, vectors, logits, multi))

    def from_measures(self, measures: Floats) -> Floats:
        """The same, from what `Reference.measures` gave."""
        typicality = (measures / self.spreads).sum(1)
        return np.searchsorted(self.typicality, typicality) / len(self.typicality)

    def of_batch(self, coverage: Floats) -> float:
        """Return the share of held-out texts whose wording is no more usual than the median's.

        It is about a half for texts like the training texts, and needs no text vectors.
        """
        return float((self.coverage <= np.median(coverage)).mean())

    def state(self) -> State:
        """Return what is saved."""
        centres = self.reference.centres
        return {
            "words": self.reference.words.state(),
            "centres": [{"member": member, "rows": rows} for member, rows in centres.items()],
            "spreads": self.spreads,
            "typicality": self.typicality,
            "coverage": self.coverage,
        }

    @classmethod
    def from_state(cls, state: State, widths: Sequence[int]) -> Self:
        """Check a saved state, for members whose vectors are this wide."""
        saved = Saved(state, "words", "centres", "spreads", "typicality", "coverage")
        centres = {}
        for item in saved.items("centres", dict):
            part = Saved(item, "member", "rows")
            member = part.whole("member", 0, len(widths) - 1)
            centres[member] = part.array("rows", "int8", None, widths[member])
        spreads = saved.array("spreads", "float32", _MEASURES + len(centres))
        typicality = saved.array("typicality", "float32", None)
        if not (spreads > 0).all() or not all(map(len, [typicality, *centres.values()])):
            raise ValueError("its record of the training texts is empty")
        return cls(
            reference=Reference(ClassWords.from_state(saved.part("words")), centres),
            spreads=spreads,
            typicality=typicality,
            coverage=saved.array("coverage", "float32", len(typicality)),
        )
