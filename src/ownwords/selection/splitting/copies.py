"""Families of labelled rows that are copies or near copies of each other.

A model that has seen one of a family knows the others, so no split may part them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Ints
from ownwords.runtime.threads import Workers
from ownwords.text.corpus import Corpus
from ownwords.text.duplicates import SimilarPairs, duplicate_of, first_of_each, near_duplicates
from ownwords.text.tokenizer import Tokenizer

SAME_TEXT = 0.95  # From this similarity up, two texts differ in no word that could change a label.
_LARGEST_SHARE = 0.2  # Of its class. A larger family is a pattern that new texts will have too.
_ALWAYS_ALLOWED = 25  # Rows in a family, however small the class.
_WORTH_A_WARNING = 0.01  # The share of rows that are near copies; fewer cannot move a score.


@dataclass(frozen=True, eq=False)
class Copies:
    """`exact` and `families` point each row at the first of its kind, which may be itself."""

    exact: Ints  # The same tokens.
    families: Ints  # Exact and near copies together.
    pairs: SimilarPairs  # All that are similar, whether or not they are in one family.
    cut_rows: int  # In families that were too large to keep whole.

    @classmethod
    def among(cls, data: TrainingData, targets: Targets, workers: Workers) -> Self:
        """Join the most similar rows first, and stop where a family would grow too large.

        Texts that differ in a word and in their label, as "card arrived" and "card not arrived"
        do, flatter no score, so they stay apart. That also ends most chains of short texts.
        """
        corpus = data.corpus
        if corpus.tokenizer != Tokenizer():
            corpus = Corpus.build(data.labelled.texts, Tokenizer(), workers)
        pairs = near_duplicates(corpus, texts=len(targets), workers=workers)
        exact, labels = duplicate_of(data.labelled), label_sets(targets)
        agree = labels[pairs.rows] == labels[pairs.earlier]
        links = pairs.take(agree | (pairs.similarities >= SAME_TEXT))
        largest = (_LARGEST_SHARE * np.bincount(labels)[labels]).clip(_ALWAYS_ALLOWED)

        sets = DisjointSet(range(len(targets)))
        for row in np.flatnonzero(exact != np.arange(len(exact))).tolist():
            sets.merge(row, int(exact[row]))
        links = links.take(np.argsort(-links.similarities, kind="stable"))
        for row, earlier in zip(links.rows.tolist(), links.earlier.tolist(), strict=True):
            if sets.subset_size(row) + sets.subset_size(earlier) <= largest[row]:
                sets.merge(row, earlier)
        families = first_of_each(sets[row] for row in range(len(targets)))

        ends = np.stack([families[links.rows], families[links.earlier]])
        cut_rows = np.count_nonzero(np.isin(families, ends[:, ends[0] != ends[1]]))
        return cls(exact, families, pairs, int(cut_rows))

    def warnings(self) -> list[str]:
        """Say how many rows are near copies. Exact ones have a warning of their own."""
        warnings = []
        near = len(np.unique(self.exact)) - len(np.unique(self.families))
        if near > _WORTH_A_WARNING * len(self.families):
            warnings.append(
                f"Labelled texts that nearly repeat an earlier one: {near:,}. Near copies stay on "
                "one side of every split, so the scores are those of new texts."
            )
        if self.cut_rows:
            warnings.append(
                f"Labelled texts in families of near copies too large to keep on one side: "
                f"{self.cut_rows:,}. The scores are too high unless new texts follow the same "
                "templates."
            )
        return warnings


def label_sets(targets: Targets) -> Ints:
    """Point each row at the first row with the same labels."""
    matrix = targets.matrix.sorted_indices()
    return first_of_each(row.tobytes() for row in np.split(matrix.indices, matrix.indptr[1:-1]))
