"""What every encoder offers to the classifier that holds it."""

from collections.abc import Iterator
from typing import Any, Protocol, Self

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.threads import Workers
from ownwords.text.documents import Documents


class Encoder(Protocol):
    @property
    def width(self) -> int:
        """The number of columns that `encode` gives."""

    @property
    def features(self) -> Ints:
        """The shared n-grams that it reads, in rising order."""

    def encode(self, documents: Documents, workers: Workers) -> Any:
        """Return one row per text, dense or sparse."""

    def knows(self, documents: Documents) -> Array:
        """Mark the texts in which it knows at least one word."""

    def shares(
        self, documents: Documents, weights: Floats, contrasts: Floats
    ) -> Iterator[tuple[list[str], Floats]]:
        """Split encode(text) @ weights @ contrasts[text] among each text's words."""

    def renumbered(self, kept: Ints) -> Self:
        """Return the same encoder for when the shared n-grams are cut down to `kept`."""

    def state(self) -> dict[str, Any]: ...

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...
