"""Encoders that read raw texts themselves, and so can be saved and used without a classifier."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ownwords.encoders.base import Encoder
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.extras import require
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.storage.folder_model import FolderModel
from ownwords.storage.saved import Saved, State
from ownwords.text.documents import Documents

# The class of each saved type. It is imported only when one is opened.
_CLASSES = {
    "content": "bags.standalone_content:StandaloneContent",
    "word-mean": "bags.word_mean:WordMean",
    "piece-mean": "bags.piece_mean:PieceMean",
    "side-by-side": "side_by_side:SideBySide",
    "normalised": "normalised:Normalised",
    "mixture": "mixture:EncoderMixture",
    "words": "word_network:WordEncoder",
    "transformer": "transformer.encoder:TransformerEncoder",
}

# One Chinese or Japanese character, or a run of anything but those, spaces and punctuation.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s!-&(-/:-@\[-`{-~\u2e80-\u9fff\uff01-\uff20]+")
_MOST_WORDS_TRIED = 16


class Embedded(NamedTuple):
    """The vectors of one batch of texts, and how well the encoder could read them."""

    vectors: Floats
    known: Array  # False for a text with no known word.
    cut: int = 0  # How many texts were longer than the encoder reads.


class Standalone(Encoder, FolderModel):
    """An encoder with a tokeniser of its own, so that any sequence of texts will do as input.

    Its rows are dense and have no padding. A subclass has a line in `_CLASSES`, saves its `type`
    and `method` in its `state`, and reads that state in `restored`.
    """

    folder_kind = "encoder"
    type: ClassVar[str]  # Names its class in a saved state.
    method: str  # What trained it.
    contextual = False  # Whether it has `in_context`.

    @property
    def dim(self) -> int:
        """Its width, under the name that `WordVectors` has for the same thing."""
        return self.width

    @abstractmethod
    def encode(self, texts: Sequence[str], workers: Workers = SERIAL) -> Floats:
        """Return one dense row for each text."""

    @abstractmethod
    def knows(self, texts: Sequence[str]) -> Array:
        """Mark the texts in which it knows at least one word."""

    def embed(self, texts: Sequence[str]) -> Embedded:
        """Answer `encode` and `knows` at once. A subclass does so from one reading of the texts."""
        return Embedded(self.encode(texts), self.knows(texts))

    def in_context(self, uses: Sequence[tuple[str, int, int]], threads: int) -> Floats:
        """For each text and span of characters, return the vector that the span has there."""
        raise NotImplementedError

    def in_pytorch(self, purpose: str) -> "Standalone":
        """Return a `tunable` encoder as a `NeuralEncoder`. A refusal opens with the `purpose`."""
        raise NotImplementedError

    def shares(
        self, documents: Documents, weights: Floats, contrasts: Floats
    ) -> Iterator[tuple[list[str], Floats]]:
        """A word's share is what the text loses without it. Only the likeliest words are tried."""
        for text, contrast in zip(documents.texts, contrasts, strict=True):
            direction = weights @ contrast
            words = list(dict.fromkeys(word.lower() for word in _WORD.findall(text)))
            if len(words) > _MOST_WORDS_TRIED:
                likeliest = np.argsort(-self.encode(words) @ direction)[:_MOST_WORDS_TRIED]
                words = [words[i] for i in likeliest]
            variants = [_without(text, word) for word in words]
            scores = self.encode([text, *variants]) @ direction
            yield words, scores[0] - scores[1:]

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild an encoder of whichever class the state names."""
        header = Saved({"type": state["type"], "method": state["method"]}, "type", "method")
        saved_type = header.choice("type", _CLASSES)
        if saved_type == "words":
            require("torch", f"This {header.text('method')} model")
        module, name = _CLASSES[saved_type].split(":")
        return getattr(import_module(f"ownwords.encoders.{module}"), name).restored(state)

    @classmethod
    @abstractmethod
    def restored(cls, state: State) -> Self:
        """Check the whole saved state of this very class, and rebuild the encoder."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Name no subclass, whose module may need a PyTorch that the receiver lacks."""
        return Standalone.from_state, (self.state(),)


def _without(text: str, word: str) -> str:
    """Leave an unknown token in its place, or all later words would shift under a CNN's stride."""
    return _WORD.sub(lambda match: "\ufffd" if match[0].lower() == word else match[0], text)
