"""A model's answers to many texts, gathered for scoring without their full probabilities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from ownwords.classify.predictions import Predictions
from ownwords.runtime.arrays import Array, Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class AnswerSheet:
    """The fields mean what they do in `Predictions`."""

    chosen: csr_array
    given: csr_array
    label_confidence: Floats  # Of each chosen label, text by text.
    confidence: Floats  # Of each text.
    known: Array
    abstained: Array
    notes: list[str]

    @classmethod
    def of(cls, batches: Iterable[Predictions], columns: Sequence[int], width: int) -> Self:
        """Gather at least one batch. The model's classes go to `columns`, of `width` in all."""
        parts = [
            cls(
                chosen=batch.chosen,
                given=batch.given,
                label_confidence=batch.answers().confidence,
                confidence=batch.confidence,
                known=batch.known,
                abstained=batch.abstained,
                notes=batch.notes,
            )
            for batch in batches
        ]

        def stacked(matrices: list[csr_array]) -> csr_array:
            whole = vstack(matrices, "csr")
            moved = np.asarray(columns)[whole.indices]
            return csr_array((whole.data, moved, whole.indptr), (whole.shape[0], width))

        return cls(
            chosen=stacked([part.chosen for part in parts]),
            given=stacked([part.given for part in parts]),
            label_confidence=np.concatenate([part.label_confidence for part in parts]),
            confidence=np.concatenate([part.confidence for part in parts]),
            known=np.concatenate([part.known for part in parts]),
            abstained=np.concatenate([part.abstained for part in parts]),
            notes=[note for part in parts for note in part.notes],
        )
