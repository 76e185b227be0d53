"""The passages' vectors, with the encoder that puts queries and new texts among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from ownwords.encoders.bags.content import quantise
from ownwords.encoders.standalone import Embedded, Standalone
from ownwords.encoders.streams import embed_rows
from ownwords.runtime.arrays import Array, Floats, Ints, aligned_copy, padded
from ownwords.runtime.cluster import Mapper
from ownwords.storage.saved import Saved, State
from ownwords.storage.spool import Spool
from ownwords.vectors.neighbours import lengths_of, nearest, unit_vectors

if TYPE_CHECKING:
    from ownwords.vectors.graph import Graph

MOST_EXACT = 250_000  # Passages. To compare a query with so many takes a few milliseconds.
_CENTRE_PRIOR = 20  # So many zeros are averaged in, or a lone passage would be the centre itself.
_STEP_ROWS = 4096


@dataclass(frozen=True, eq=False)
class PassageVectors:
    """One row of int8 for each passage; zeros if the encoder knows none of its words."""

    encoder: Standalone
    weight: float  # Their share of a score, unless a search asks for another.
    rows: Array
    lengths: Floats  # Of each row, and 1 for zeros.
    centre: Floats  # The mean of the rows, each scaled to length 1.
    graph: "Graph | None" = None

    @classmethod
    def empty(cls, encoder: Standalone, weight: float) -> Self:
        """Return the vectors of no passage."""
        width = padded(encoder.width)
        no_rows, centre = np.zeros((0, width), np.int8), np.zeros(width, np.float32)
        return cls(encoder, weight, no_rows, np.zeros(0, np.float32), centre)

    def with_passages(self, passages: Iterable[str], mapper: Mapper, threads: int) -> Self:
        """Return these vectors followed by those of more passages."""
        steps = range(0, len(self.rows), _STEP_ROWS)
        spool = Spool.of((self.rows[i : i + _STEP_ROWS].ravel() for i in steps), np.int8)
        lengths = [self.lengths]
        total = self.centre.astype(np.float64) * (len(self.rows) + _CENTRE_PRIOR)
        for _, embedded in embed_rows(self.encoder, passages, mapper):
            units = _units(embedded)
            total += units.sum(0)
            rounded, _ = quantise(units)  # This leaves the same numbers in `units`.
            spool.append(rounded.ravel())
            lengths.append(lengths_of(units).ravel())
        rows, graph = spool.read().reshape(-1, len(total)), None
        if len(rows) > MOST_EXACT or self.graph is not None:
            from ownwords.vectors.graph import Graph

            graph = Graph.of(rows, threads, self.graph)
        centre = (total / (len(rows) + _CENTRE_PRIOR)).astype(np.float32)
        return replace(self, rows=rows, lengths=np.concatenate(lengths), centre=centre, graph=graph)

    def on(self, device: str) -> Self:
        """Return them with the encoder on that device."""
        return replace(self, encoder=self.encoder.on(device))

    def of_queries(self, queries: Sequence[str]) -> Floats:
        """Return a row of length 1 for each query, or zeros if it has no known word."""
        return _units(self.encoder.embed(queries))

    def mean_of(self, first: int, last: int) -> Floats:
        """Return the direction of passages first..last - 1 together, as one such row."""
        total = (self.rows[first:last] / self.lengths[first:last, None]).sum(0, keepdims=True)
        return unit_vectors(total)

    def nearest(self, queries: Floats, k: int) -> Ints:
        """Return each query's `k` nearest passages. With a graph, some may be -1."""
        if self.graph is None or k * 100 > len(self.rows):
            return nearest(queries, self.rows, k, lengths=self.lengths).rows
        return self.graph.nearest(queries, k)

    def state(self) -> State:
        """Return what is saved."""
        return {
            "encoder": self.encoder.state(),
            "weight": self.weight,
            "rows": self.rows,
            "lengths": self.lengths,
            "centre": self.centre,
            "graph": None if self.graph is None else self.graph.data,
        }

    @classmethod
    def from_state(cls, state: State, passage_count: int) -> Self:
        """Check a saved state."""
        saved = Saved(state, "encoder", "weight", "rows", "lengths", "centre", "graph")
        encoder = Standalone.from_state(saved.part("encoder"))
        width, graph = padded(encoder.width), None
        if not saved.is_null("graph"):
            from ownwords.vectors.graph import Graph

            graph = Graph(saved.array("graph", "uint8", None), passage_count, width)
        return cls(
            encoder=encoder,
            weight=saved.number("weight", 0, 1),
            rows=saved.array("rows", "int8", passage_count, width),
            lengths=saved.array("lengths", "float32", passage_count),
            centre=saved.array("centre", "float32", width),
            graph=graph,
        )


def _units(embedded: Embedded) -> Floats:
    units = aligned_copy(embedded.vectors)
    units *= embedded.known[:, None] / lengths_of(units)
    return units
