"""Autocomplete with a language model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar

from pydantic import AliasChoices, Field, SkipValidation

from ownwords.jobs.lm.complete import LmCompleteOptions, complete
from ownwords.jobs.lm.models import LmOpening
from ownwords.lm.base import Model
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.server.errors import RequestError
from ownwords.server.kinds.base import SAMPLE_TEXTS, RequestBody, Served, checked_texts
from ownwords.server.metrics import ServerMetrics
from ownwords.server.options import MAX_BODY_BYTES, ServeOptions

MAX_SUGGESTIONS = 100  # For one prompt.
_NUMBERS_A_PROMPT = 4000  # Completing one takes about as long as writing these.


@dataclass(frozen=True, eq=False)
class _Completing:
    model: Model
    metrics: ServerMetrics
    options: LmCompleteOptions

    @property
    def slowness(self) -> int:
        is_one_step = self.model.unit == "word"  # A word of pieces takes dozens.
        return self.model.slowness * (1 if is_one_step else 4)

    @property
    def numbers(self) -> int:
        return _NUMBERS_A_PROMPT

    def __call__(self, texts: list[str]) -> list[bytes]:
        found = [complete(self.model, text, self.options)["suggestions"] for text in texts]
        if without_result := found.count([]):
            self.metrics.texts("no result").inc(without_result)
        self.metrics.texts("completed").inc(len(texts) - without_result)
        return [json.dumps(words, separators=(",", ":")).encode() for words in found]


class CompleteRequest(RequestBody):
    """Return the likeliest next words or, with `partial`, finish the prompt's last word.

    The answer is a list of suggestions, likeliest first; a list of prompts gets a list of such
    lists. A suggestion has the `word`, its `probability`, and as `text` the prompt with that word.
    """

    prompt: SkipValidation[str | list[str]] = Field(
        validation_alias=AliasChoices("prompt", "inputs")
    )
    """The start of a line, or a list of them. It may also be named `inputs`."""
    partial: bool = False
    """The prompt may end inside a word, as it does while someone types."""
    top_k: int = Field(10, ge=1, le=MAX_SUGGESTIONS)
    """The most suggestions for a prompt."""

    def texts(self) -> list[str]:
        """Take one prompt or a list of them."""
        prompts = checked_texts("prompt", self.prompt)
        if sum(map(len, prompts)) * self.top_k > MAX_BODY_BYTES:
            raise RequestError(
                413,
                f"Each suggestion repeats its prompt, so the answer would be over the limit of "
                f"{MAX_BODY_BYTES:,} characters. Lower `top_k`, or send only a prompt's end.",
            )
        return prompts

    def work(self, served: Any) -> _Completing:
        """Requests with the same options share a call."""
        completing: _Completing = served.completing(self.top_k, self.partial)
        return completing

    def reply(self, served: Any, answers: list[bytes]) -> bytes:
        """A list of prompts gets a list of lists."""
        return super().reply(served, answers) if isinstance(self.prompt, list) else answers[0]


def _completing(
    model: Model, metrics: ServerMetrics, opening: LmOpening, top_k: int, is_partial: bool
) -> _Completing:
    options = LmCompleteOptions(opening=opening, top_k=top_k, partial=is_partial)
    return _Completing(model, metrics, options)


class ServedLanguageModel(Served):
    """A model that `lm train` saved, an ARPA file, or an open `LanguageModel`."""

    kind = "completion"
    noun = "a language model"
    takes = (Model,)
    routes: ClassVar[Mapping[str, type[RequestBody]]] = {"/complete": CompleteRequest}

    def __init__(self, model: Model, options: ServeOptions, metrics: ServerMetrics) -> None:
        for name in ("precision", "class_weight"):
            if getattr(options, name) is not None:
                raise InputError(f"This is a language model. Leave {option(name)} out.")
        self.model = model
        opening = LmOpening(device=options.device, threads=1)  # The server has the threads.
        self.completing = lru_cache(64)(partial(_completing, model, metrics, opening))
        for text in SAMPLE_TEXTS:  # To warm up.
            complete(model, text[:2], LmCompleteOptions(opening=opening, partial=True))

    def describe(self) -> dict[str, object]:
        """Give its method and its tokens."""
        return {
            "method": self.model.method,
            "unit": self.model.unit,
            "vocabulary": self.model.size,
            "max_suggestions": MAX_SUGGESTIONS,
        }
