"""Any standalone encoder, with its vectors scaled to length 1."""

from collections.abc import Sequence
from typing import Any, Self

from ownwords.encoders.standalone import Embedded, Standalone
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.storage.saved import Saved, State
from ownwords.vectors.neighbours import unit_vectors


class Normalised(Standalone):
    """A vector of zeros stays as it is."""

    type = "normalised"

    def __init__(self, inner: Standalone) -> None:
        self.inner = inner
        self.method = inner.method
        self.needs = inner.needs
        self.slowness = inner.slowness

    @property
    def width(self) -> int:
        """That of the inner encoder."""
        return self.inner.width

    def encode(self, texts: Sequence[str], workers: Workers = SERIAL) -> Floats:
        """Return one row of length 1 for each text."""
        return unit_vectors(self.inner.encode(texts, workers))

    def knows(self, texts: Sequence[str]) -> Array:
        """Mark the texts in which the inner encoder knows a word."""
        return self.inner.knows(texts)

    def embed(self, texts: Sequence[str]) -> Embedded:
        """Scale the inner encoder's vectors, and pass the rest of its answer on."""
        embedded = self.inner.embed(texts)
        return embedded._replace(vectors=unit_vectors(embedded.vectors))

    def misfit(self, texts: Sequence[str]) -> str | None:
        """Return the inner encoder's warning."""
        return self.inner.misfit(texts)

    def on(self, device: str) -> Self:
        """Return this encoder with the inner one on that device."""
        return self.__class__(self.inner.on(device))

    def state(self) -> State:
        """Return what is saved."""
        return {"type": self.type, "method": self.method, "inner": self.inner.state()}

    @classmethod
    def restored(cls, state: State) -> Self:
        """Rebuild the inner encoder, whatever its class."""
        saved = Saved(state, "type", "method", "inner")
        return cls(Standalone.from_state(saved.part("inner")))

    def __reduce__(self) -> tuple[Any, ...]:
        """Let the inner encoder travel in its own way, which keeps a network's device."""
        return self.__class__, (self.inner,)
