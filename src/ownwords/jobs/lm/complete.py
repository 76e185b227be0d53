"""Continue a prompt: suggest the next word, finish the last one, or sample the rest of a line."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from ownwords.jobs.lm.models import LmOpening, ModelSource, open_for_use
from ownwords.lm.base import Model
from ownwords.lm.completion import WordSuggestion, sample, suggest
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import positive, seed_of, whole, yes_or_no

_MOST_SAMPLES = 1_000_000  # They are all held in memory until the last is drawn.
_LONGEST_SAMPLE = 100_000  # Tokens. At a low temperature, a line may never end by itself.


@dataclass(frozen=True, kw_only=True)
class LmCompleteOptions:
    """Words are suggested, unless one of the options of sampling is set."""

    opening: LmOpening
    partial: bool = False  # Whether the prompt may end inside a word, which is then finished.
    top_k: int | None = None
    samples: int | None = None
    length: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = 0

    @property
    def is_sampling(self) -> bool:
        """Whether any of the options of sampling is set."""
        sampling = (self.samples, self.length, self.temperature, self.top_p)
        return any(value is not None for value in sampling)


class Completion(TypedDict):
    """What `lm complete --json` prints: the prompt, with suggestions or else with samples."""

    prompt: str
    suggestions: NotRequired[list[WordSuggestion]]
    samples: NotRequired[list[str]]


def complete(source: ModelSource, prompt: str, options: LmCompleteOptions) -> Completion:
    """Return what could follow the prompt, which is the start of a line."""
    if not isinstance(prompt, str):
        raise InputError(f"The prompt cannot be a {type(prompt).__name__}. Give one string.")
    if options.is_sampling and options.top_k is not None:
        raise InputError(
            f"{option('top_k', python='k')} counts suggestions. To narrow sampling, use "
            f"{option('top_p')}."
        )
    yes_or_no(option("partial"), options.partial)
    model = open_for_use(source, options.opening)
    if options.is_sampling:
        return {"prompt": prompt, "samples": _samples(model, prompt, options)}
    return {"prompt": prompt, "suggestions": _suggestions(model, prompt, options)}


def _suggestions(model: Model, prompt: str, options: LmCompleteOptions) -> list[WordSuggestion]:
    count = whole(option("top_k", python="k"), 10 if options.top_k is None else options.top_k)
    return suggest(model, prompt, count, options.partial)


def _samples(model: Model, prompt: str, options: LmCompleteOptions) -> list[str]:
    count = 1 if options.samples is None else options.samples
    length = 50 if options.length is None else options.length
    temperature = 1.0 if options.temperature is None else options.temperature
    top_p = 1.0 if options.top_p is None else options.top_p
    if positive(option("top_p"), top_p) > 1:
        raise InputError(f"{option('top_p')} is {top_p}, but it is a share. Give 1 or less.")
    return sample(
        model,
        prompt,
        partial=options.partial,
        count=whole(option("samples", python="n"), count, 1, _MOST_SAMPLES),
        length=whole(option("length"), length, 1, _LONGEST_SAMPLE),
        temperature=positive(option("temperature"), temperature, or_zero=True),
        top_p=top_p,
        seed=seed_of(options.seed),
    )
