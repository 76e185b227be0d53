"""A model inside a pickle: its saved state, as plain values and arrays that name no class."""

from collections.abc import Callable
from typing import TypedDict

from ownwords.classify.classifier import Classifier
from ownwords.classify.fasttext.model import FastTextClassifier
from ownwords.encoders.standalone import Standalone
from ownwords.explore.search.index import Index
from ownwords.lm.base import Model
from ownwords.lm.model import model_from_state, state_of
from ownwords.runtime.errors import InputError
from ownwords.storage.folder import FORMAT_VERSION, damaged_if_invalid
from ownwords.storage.manifest import format_version_of
from ownwords.storage.saved import State
from ownwords.vectors.word_vectors import WordVectors

AnyModel = Classifier | FastTextClassifier | Standalone | Model | WordVectors | Index

_KINDS: dict[str, tuple[type, Callable[[State], AnyModel]]] = {
    "classifier": (Classifier, Classifier.from_state),
    "fasttext": (FastTextClassifier, FastTextClassifier.from_state),
    "encoder": (Standalone, Standalone.from_state),
    "language-model": (Model, model_from_state),
    "vectors": (WordVectors, WordVectors.from_state),
    "index": (Index, Index.from_state),
}


class PackedModel(TypedDict):
    """What a model folder's manifest holds, with the arrays in their places."""

    format_version: int
    kind: str
    state: State


def pack(model: AnyModel) -> PackedModel:
    """Return the model in the form that is pickled."""
    kind = next(kind for kind, (cls, _) in _KINDS.items() if isinstance(model, cls))
    state = state_of(model) if isinstance(model, Model) else model.state()
    return PackedModel(format_version=format_version_of(kind, state), kind=kind, state=state)


def unpack(packed: PackedModel) -> AnyModel:
    """Rebuild a model, with the checks that a model folder gets."""
    if packed["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"This pickle holds a model of format {packed['format_version']}, and this version of "
            f"ownwords reads up to format {FORMAT_VERSION}. Upgrade ownwords."
        )
    with damaged_if_invalid("this pickle"):
        _, rebuild = _KINDS[packed["kind"]]
        return rebuild(packed["state"])
