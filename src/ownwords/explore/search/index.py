"""An index: its rows, their keywords and their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict

import numpy as np

from ownwords.explore.search.collection import Collection, RowId
from ownwords.explore.search.keywords import Keywords
from ownwords.explore.search.ranking import Queries, Ranked, Ranker
from ownwords.explore.search.terms import TermLists
from ownwords.explore.search.vectors import PassageVectors
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import fraction
from ownwords.storage.folder import INDEX
from ownwords.storage.folder_model import FolderModel
from ownwords.storage.saved import Saved, State

_LIKE_TERMS = 40  # A text is too long to be a query, so its most telling terms stand for it.


class Hit(TypedDict):
    """One result."""

    id: RowId
    score: float
    text: str  # The passage that matched, which for a short text is all of it.
    row: int  # From 0.
    columns: dict[str, Any]  # The row's other cells.


class SourceColumns(NamedTuple):
    """The columns that a table's texts and ids were read from, for when more are added."""

    text: tuple[str, ...] = ()
    id: str | None = None


@dataclass(frozen=True, eq=False)
class Index(FolderModel):
    """It never changes once made, so threads may share one."""

    folder_kind = INDEX

    collection: Collection
    keywords: Keywords
    vectors: PassageVectors | None
    source: SourceColumns

    def __len__(self) -> int:
        return len(self.collection)

    def on(self, device: str) -> Self:
        """Return this index with its encoder on that device."""
        return self if self.vectors is None else replace(self, vectors=self.vectors.on(device))

    def vector_weight(self, given: float | None) -> float:
        """Check the vectors' share of a score, or return the default."""
        if given is None:
            return 0.0 if self.vectors is None else self.vectors.weight
        name = option("vector_weight")
        if fraction(name, given) and self.vectors is None:
            raise InputError(f"This index has keywords only. Leave {name} out, or index anew.")
        return float(given)

    def slowness(self, k: int, vector_weight: float) -> int:
        """By this factor a batch of queries should be smaller than a usual one of texts."""
        by_size = 1 + len(self.collection.passages) // 2000 + k
        return by_size + (self.vectors.encoder.slowness if self.vectors and vector_weight else 0)

    def rank(self, queries: Sequence[str], k: int, vector_weight: float) -> Ranked:
        """Return each query's best rows, as their best passages."""
        vectors = self.vectors.of_queries(queries) if self.vectors and vector_weight else None
        read = Queries(self.keywords.terms.read(queries), vectors)
        return self._ranker.rank(read, k, vector_weight)

    def rank_like(self, row: int, k: int, vector_weight: float) -> Ranked:
        """Return the other rows that are most like this one."""
        first, last = self.collection.starts[row : row + 2].tolist()
        terms, is_stop, _ = self.keywords.terms.read([self.collection.text(row)])
        distinct, counts = np.unique(terms[~is_stop & (terms >= 0)], return_counts=True)
        arrays = self.keywords.arrays
        # A term of this passage alone would find nothing.
        is_shared = arrays.starts[distinct + 1] - arrays.starts[distinct] > 1
        weights = (1 + np.log(counts)) * arrays.idf[distinct] * is_shared
        telling = distinct[np.argsort(-weights, kind="stable")[:_LIKE_TERMS]]
        lists = TermLists(telling, np.zeros(len(telling), np.bool_), np.array([0, len(telling)]))
        vectors = self.vectors.mean_of(first, last) if self.vectors and vector_weight else None
        return self._ranker.rank(Queries(lists, vectors), k, vector_weight, barred=(first, last))

    def hits(self, ranked: Ranked) -> list[list[Hit]]:
        """Look up the rows and passages of some results."""
        collection = self.collection
        text_of, id_of, cells_of = collection.passages.joined, collection.id, collection.other_cells
        rows = collection.row_of[ranked.passages].tolist()
        scores = ranked.scores.astype(np.float64).round(6).tolist()
        return [
            [
                {
                    "id": id_of(row),
                    "score": score,
                    "text": text_of(passage, passage + 1),
                    "row": row,
                    "columns": cells_of(row),
                }
                for passage, row, score in zip(*query, strict=True)
                if passage >= 0
            ]
            for query in zip(ranked.passages.tolist(), rows, scores, strict=True)
        ]

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.keywords, self.vectors, self.collection.row_of)

    def state(self) -> State:
        """Return what is saved."""
        return {
            "collection": self.collection.state(),
            "keywords": self.keywords.state(),
            "vectors": None if self.vectors is None else self.vectors.state(),
            "text_columns": list(self.source.text),
            "id_column": self.source.id,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check a saved state, and rebuild the index."""
        saved = Saved(state, "collection", "keywords", "vectors", "text_columns", "id_column")
        collection = Collection.from_state(saved.part("collection"))
        passages, vectors = len(collection.passages), None
        if not saved.is_null("vectors"):
            vectors = PassageVectors.from_state(saved.part("vectors"), passages)
        keywords = Keywords.from_state(saved.part("keywords"), passages)
        id_column = None if saved.is_null("id_column") else saved.text("id_column")
        source = SourceColumns(tuple(saved.items("text_columns", str)), id_column)
        return cls(collection, keywords, vectors, source)
