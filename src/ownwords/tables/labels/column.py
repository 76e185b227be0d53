"""A column of labels on its way through the readers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ownwords.tables.options import LabelOptions


@dataclass(frozen=True)
class LabelColumn:
    """One cell a row: None, a label, a list of labels, or something yet to be read as those."""

    name: str  # As a message calls it.
    cells: list[Any]
    options: LabelOptions

    def with_cells(self, cells: list[Any]) -> Self:
        """Return the same column with other cells."""
        return replace(self, cells=cells)

    def rewritten(self, meanings: Mapping[str, object]) -> Self:
        """Replace each of these strings, where it is a whole cell."""
        return self.with_cells(
            [meanings.get(cell, cell) if isinstance(cell, str) else cell for cell in self.cells]
        )

    @cached_property
    def known(self) -> frozenset[str]:
        """A model's classes as text."""
        return frozenset(map(str, self.options.classes))

    @cached_property
    def literal(self) -> frozenset[str]:
        """Those, and the named classes. A cell that spells one is never read as anything else."""
        return self.known.union(self.options.named)

    @cached_property
    def has_lists(self) -> bool:
        """Whether some cell is a list or a dictionary."""
        return any(isinstance(cell, list | dict) for cell in self.cells)

    @cached_property
    def strings(self) -> Counter[str]:
        """The cells that are strings, and how many rows have each."""
        return Counter(cell for cell in self.cells if isinstance(cell, str))

    @cached_property
    def counts(self) -> Counter[Any]:
        """The labels, in lists or alone, and how often each occurs. The lists must be flat."""
        return Counter(label for cell in self.cells for label in labels_in(cell))


def labels_in(cell: Any) -> list[Any]:
    """Return a cell's labels as a list."""
    if cell is None:
        return []
    return cell if isinstance(cell, list) else [cell]
