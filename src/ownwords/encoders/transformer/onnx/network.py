"""From texts' tokens to their vectors: windows, the graph, the pooling and the dense layers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from ownwords.encoders.transformer.families import Architecture, architecture_of
from ownwords.encoders.transformer.parts import TransformerParts
from ownwords.nets.layers.framing import Framing
from ownwords.nets.layers.windows import cut_into_windows
from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.lazy import Lazy
from ownwords.runtime.threads import Workers
from ownwords.storage.saved import Saved
from ownwords.vectors.neighbours import unit_vectors

_CHUNK_TOKENS = 512  # Read at once.
_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: values.clip(0),
    "GELU": lambda values: values * ndtr(values),
}


class _Layers(Protocol):
    batches: bool  # Whether windows may be read together.

    def states(self, ids: Ints) -> Floats: ...


class OnnxNetwork:
    """Only windows of the same length are read together, so nothing is spent on padding."""

    def __init__(self, parts: TransformerParts) -> None:
        """Check the weights, or the graph. `can_run` says which models it takes."""
        self._framing = parts.framing
        self._weights = parts.weights
        self._layers: Lazy[_Layers]
        shapes: dict[str, tuple[int, ...]] = {}
        if parts.graph is None:
            architecture = architecture_of(parts.config)
            assert architecture is not None
            if parts.framing.length > architecture.longest:
                raise ValueError("its window is longer than it has positions for")
            width = architecture.width
            shapes = {f"model.{name}": shape for name, shape in architecture.shapes().items()}
            self._layers = Lazy(partial(_built_layers, architecture, parts))
        else:
            from ownwords.encoders.transformer.onnx.exported import ExportedLayers

            exported = ExportedLayers(parts.graph, parts.config)
            width = exported.width
            self._layers = Lazy(lambda: exported)
        shapes |= _dense_shapes(parts.framing, width)
        saved = Saved(parts.weights, *shapes)
        for name, shape in shapes.items():
            saved.array(name, "float32", *shape)
        self.dim = parts.framing.widths(width)[-1]

    @staticmethod
    def can_run(parts: TransformerParts) -> bool:
        """Tell whether the model has a graph, or is of a family for which one can be built."""
        return parts.graph is not None or architecture_of(parts.config) is not None

    def vectors(self, texts: Sequence[Ints], workers: Workers) -> Floats:
        """Return (texts, dim). A text without tokens gives zeros."""
        parts, sizes, owners, shares = cut_into_windows(texts, self._framing.room)
        chunks = list(_of_equal_length(sizes, _CHUNK_TOKENS if self._layers().batches else 0))
        sums = np.zeros((len(texts), self.dim), np.float32)
        found = workers.map(self._windows, [[parts[i] for i in chunk] for chunk in chunks])
        for chunk, vectors in zip(chunks, found, strict=True):
            np.add.at(sums, owners[chunk], vectors * shares[chunk, None])
        return unit_vectors(sums) if self._framing.unit else sums

    def _windows(self, parts: list[Ints]) -> Floats:
        framing = self._framing
        ids = np.stack([framing.around(part) for part in parts])
        states = self._layers().states(ids)
        pooled = []
        for mode in framing.pooling:
            (weights,) = framing.token_weights(mode, np.array([ids.shape[1]]))
            if mode == "max":
                pooled.append(states[:, weights > 0].max(1))
            else:
                pooled.append(np.einsum("wtd,t->wd", states, weights))
        vectors = np.hstack(pooled)
        for name, layer in zip(framing.dense_names(), framing.dense, strict=True):
            # Unlike BLAS, einsum adds up a row in the same order whatever rows are beside it.
            vectors = np.einsum("wd,od->wo", vectors, self._weights[f"{name}.weight"])
            if layer["bias"]:
                vectors += self._weights[f"{name}.bias"]
            vectors = _ACTIVATIONS[layer["activation"]](vectors)
        return vectors


def _built_layers(architecture: Architecture, parts: TransformerParts) -> _Layers:
    from ownwords.encoders.transformer.onnx.built import BuiltLayers

    weights = {name.removeprefix("model."): array for name, array in parts.weights.items()}
    return BuiltLayers(architecture, weights, parts.int8)


def _dense_shapes(framing: Framing, hidden: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    widths = framing.widths(hidden)[:-1]
    for name, layer, width in zip(framing.dense_names(), framing.dense, widths, strict=True):
        shapes[f"{name}.weight"] = layer["out"], width
        if layer["bias"]:
            shapes[f"{name}.bias"] = (layer["out"],)
    return shapes


def _of_equal_length(sizes: Ints, room: int) -> Iterator[Ints]:
    """Group the windows of each size, about `room` tokens at a time and at least one window."""
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        yield from np.array_split(rows, -(-len(rows) // max(room // size, 1)))
