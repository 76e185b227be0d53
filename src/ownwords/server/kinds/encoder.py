"""Text vectors, as text-embeddings-inference and OpenAI give them."""

import logging
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar, Literal

from pydantic import SkipValidation
from pydantic_core import to_json

from ownwords.encoders.normalised import Normalised
from ownwords.encoders.standalone import Standalone
from ownwords.jobs.embed import prepare_encoder
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.server.errors import RequestError
from ownwords.server.kinds.base import SAMPLE_TEXTS, RequestBody, Served, checked_texts
from ownwords.server.metrics import ServerMetrics
from ownwords.server.numbers import json_arrays
from ownwords.server.options import ServeOptions
from ownwords.vectors.word_vectors import WordVectors

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Embedding:
    encoder: Standalone
    metrics: ServerMetrics
    base64: bool
    may_cut: bool

    @property
    def slowness(self) -> int:
        return self.encoder.slowness

    @property
    def numbers(self) -> int:
        return self.encoder.dim

    def __call__(self, texts: list[str]) -> list[bytes]:
        vectors, known, cut = self.encoder.embed(texts)
        if cut and not self.may_cut:
            raise RequestError(
                413, "A text is longer than the model reads. Shorten it, or allow `truncate`."
            )
        wordless = len(texts) - int(known.sum())
        self.metrics.texts("embedded").inc(max(len(texts) - wordless - cut, 0))
        if wordless:
            self.metrics.texts("no known word").inc(wordless)
        if cut:
            self.metrics.texts("cut short").inc(cut)
            _warn_of_cutting()
        if self.base64:
            return [b'"%b"' % b64encode(row.tobytes()) for row in vectors.astype("<f4")]
        return json_arrays(vectors)


@cache  # Once is enough.
def _warn_of_cutting() -> None:
    logger.warning(
        "A text was longer than the model reads, so its end was left out. /metrics counts these."
    )


def _embedding(
    encoder: Standalone, metrics: ServerMetrics, normalise: bool, base64: bool, may_cut: bool
) -> _Embedding:
    return _Embedding(Normalised(encoder) if normalise else encoder, metrics, base64, may_cut)


class TextVectors:
    """The vectors of an encoder, of word vectors, or of a classifier's dense members."""

    def __init__(self, model: object, options: ServeOptions, metrics: ServerMetrics) -> None:
        encoder = prepare_encoder(model, (), options)
        json_arrays(Normalised(encoder).embed(SAMPLE_TEXTS).vectors)  # To warm up.
        self.dim = encoder.dim
        self.method = encoder.method
        self._embedding = cache(partial(_embedding, encoder, metrics))

    def work(
        self, dimensions: int | None, *, normalise: bool, base64: bool, may_cut: bool
    ) -> _Embedding:
        """Return the work that gives vectors in this form."""
        if dimensions not in (None, self.dim):
            raise RequestError(
                422,
                f"This model's vectors have {self.dim} dimensions, and cannot be given with "
                "another number. Leave `dimensions` out.",
            )
        return self._embedding(normalise, base64, may_cut)


class EmbedRequest(RequestBody):
    """Return a list with one vector for each text. A text with no known word gets zeros."""

    inputs: SkipValidation[str | list[str]]
    """One text, or a list of texts."""
    normalize: bool = True
    """Scale each vector to length 1."""
    truncate: bool | None = None
    """A static embedding model reads only the start of a long text. The log says so once, and
    `/metrics` counts such texts. With false, the request gets a 413 instead."""
    truncation_direction: Literal["right", "Right"] = "right"
    """Only the end of a text is ever cut."""
    dimensions: int | None = None
    """Any number but the model's own is refused."""
    prompt_name: str | None = None
    """Refused, because the prompt is chosen when the server starts."""

    def texts(self) -> list[str]:
        """Take one text or a list."""
        return checked_texts("inputs", self.inputs)

    def work(self, served: Any) -> _Embedding:
        """A text is cut to what the model reads, unless `truncate` is false."""
        if self.prompt_name is not None:
            raise RequestError(
                422, "The prompt is chosen when the server starts. Leave `prompt_name` out."
            )
        vectors: TextVectors = served.vectors
        may_cut = self.truncate is not False
        return vectors.work(
            self.dimensions, normalise=self.normalize, base64=False, may_cut=may_cut
        )


class OpenAiEmbedRequest(RequestBody):
    """Return vectors of length 1, as OpenAI does.

    The answer has `object`, `model`, `usage` and `data`, which lists each text's `index` and
    `embedding`. In `usage`, both `prompt_tokens` and `total_tokens` count the words between spaces.
    """

    input: SkipValidation[str | list[str]]
    """One text, or a list of texts. Token ids are refused."""
    model: str | None = None
    """Any name. The answer repeats it."""
    encoding_format: Literal["float", "base64"] | None = None
    """Give each vector as numbers, which is the default, or as little-endian float32 in base64."""
    dimensions: int | None = None
    """Any number but the model's own is refused."""

    def texts(self) -> list[str]:
        """Take one text or a list, but not the ids of OpenAI's tokens."""
        shapes = (
            "a text or a list of texts, not token ids. In LangChain, set "
            "check_embedding_ctx_length=False"
        )
        return checked_texts("input", self.input, shapes)

    def work(self, served: Any) -> _Embedding:
        """Give numbers, or the base64 of little-endian float32."""
        vectors: TextVectors = served.vectors
        base64 = self.encoding_format == "base64"
        return vectors.work(self.dimensions, normalise=True, base64=base64, may_cut=True)

    def reply(self, served: Any, answers: list[bytes]) -> bytes:
        """`usage` counts the words between spaces, since models differ in their tokens."""
        data = b",".join(
            b'{"object":"embedding","index":%d,"embedding":%b}' % entry
            for entry in enumerate(answers)
        )
        words = sum(len(text.split()) for text in self.texts())
        usage = to_json({"prompt_tokens": words, "total_tokens": words})
        model = to_json(self.model or "ownwords")
        return b'{"object":"list","data":[%b],"model":%b,"usage":%b}' % (data, model, usage)


VECTOR_ROUTES: Mapping[str, type[RequestBody]] = {
    "/embed": EmbedRequest,
    "/v1/embeddings": OpenAiEmbedRequest,
}


class ServedEncoder(Served):
    """An encoder, a transformer or word vectors."""

    kind = "embedding"
    noun = "an encoder"
    takes = Standalone, WordVectors
    routes: ClassVar[Mapping[str, type[RequestBody]]] = {**VECTOR_ROUTES, "/": EmbedRequest}

    def __init__(self, model: Any, options: ServeOptions, metrics: ServerMetrics) -> None:
        for name in ("precision", "class_weight"):
            if getattr(options, name) is not None:
                raise InputError(f"This model is no classifier. Leave {option(name)} out.")
        self.vectors = TextVectors(model, options, metrics)

    def describe(self) -> dict[str, object]:
        """Give its `method`, and `dim`, the width of its vectors."""
        return {"method": self.vectors.method, "dim": self.vectors.dim}
