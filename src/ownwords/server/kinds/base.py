"""What a kind of model provides: a `Served` class, and a `RequestBody` for each path."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ownwords.server.batching import TextWork
from ownwords.server.errors import RequestError
from ownwords.server.metrics import ServerMetrics
from ownwords.server.options import MAX_TEXTS, ServeOptions

# With ASCII and without, so that warming up takes each path through a tokeniser.
SAMPLE_TEXTS = ["The first text, of 2.", "Café 文本"]


class RequestBody(BaseModel):
    """The body of a POST request. Its docstring, and each field's, go into /openapi.json."""

    # Unknown fields are ignored, as the protocols have it.
    model_config = ConfigDict(strict=True, use_attribute_docstrings=True)

    @classmethod
    def parse(cls, body: bytes) -> Self:
        """Read a body, whatever its stated type. A refusal quotes nothing from it."""
        try:
            return cls.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
        example = f'such as {{"{next(iter(cls.model_fields))}": "a text"}}'
        if fault["type"] == "json_invalid":
            raise RequestError(400, f"{fault['msg']}. Send a JSON object in UTF-8, {example}.")
        if fault["type"] == "missing" or not fault["loc"]:
            raise RequestError(422, f"The texts are missing. Send a JSON object {example}.")
        raise RequestError(422, f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}.")

    @abstractmethod
    def texts(self) -> list[str]:
        """Return the texts, or refuse their shape."""

    @abstractmethod
    def work(self, served: Any) -> TextWork:
        """Return what the model is to do to each text, or refuse an option."""

    def reply(self, served: Any, answers: list[bytes]) -> bytes:
        """Join the texts' answers into the response's body."""
        return b"[%b]" % b",".join(answers)


class Served(ABC):
    """An open model that is ready to answer: its constructor has compiled whatever it needs.

    A subclass's docstring, and that of its `describe`, go into /openapi.json.
    """

    kind: ClassVar[str]  # Its key under `model_type` in /info.
    noun: ClassVar[str]  # For messages.
    takes: ClassVar[tuple[type, ...]]  # The classes of the models that it serves.
    routes: ClassVar[Mapping[str, type[RequestBody]]]

    @abstractmethod
    def __init__(self, model: Any, options: ServeOptions, metrics: ServerMetrics) -> None: ...

    @abstractmethod
    def describe(self) -> dict[str, object]:
        """Return what /info says of it."""


def checked_texts(
    field: str, value: object, shapes: str = "a text or a list of texts"
) -> list[str]:
    """Return one text or several as a list. `shapes` says what else the caller should send."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list) and len(value) > MAX_TEXTS:
        raise RequestError(
            413,
            f"`{field}` has {len(value):,} texts, over the limit of {MAX_TEXTS:,}. Send them in "
            "several requests.",
        )
    if not isinstance(value, list) or not all(isinstance(text, str) for text in value):
        raise RequestError(422, f"`{field}` must be {shapes}.")
    if not value:
        raise RequestError(400, f"`{field}` is an empty list. Send at least one text.", "Empty")
    return value
