"""Check a user's options against one method, and fill in that method's defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import Rule, checked, positive, whole, yes_or_no
from ownwords.vectors.plan import EmbeddingPlan
from ownwords.vectors.training.options import VectorOptions
from ownwords.vectors.word_vectors import WordVectors

_RULES: dict[str, Rule] = {
    "dim": partial(whole, most=2048),
    "window": partial(whole, most=1000),
    "negatives": partial(whole, most=200),
    "epochs": whole,
    "min_count": whole,
    "sample": partial(positive, or_zero=True),
    "learning_rate": positive,
    "min_n": partial(whole, most=64),
    "max_n": partial(whole, most=64),
    "buckets": whole,
    "x_max": positive,
    "memory": positive,
    "anchor": partial(positive, or_zero=True),
    "keep": positive,
}
_GLOVE_RULES: dict[str, Rule] = {"negatives": partial(whole, least=0, most=200)}


@dataclass(frozen=True, kw_only=True)
class VectorSettings:
    """The checked values of `VectorOptions`. One that the method does not have is 0."""

    plan: EmbeddingPlan
    init: WordVectors | None
    dim: int
    window: int
    epochs: int
    min_count: int
    learning_rate: float
    negatives: int = 0
    sample: float = 0.0
    min_n: int = 0
    max_n: int = 0
    buckets: int = 0
    x_max: float = 0.0
    memory: float = 0.0
    anchor: float = 0.0
    keep: float = 0.0


def settle(options: VectorOptions, defaults: Mapping[str, float]) -> VectorSettings:
    """Return the settings of a method with these defaults. A number that it lacks is refused."""
    yes_or_no(option("phrases"), options.phrases)
    numbers = {name: getattr(options, name) for name in _RULES}
    rules = _RULES | _GLOVE_RULES if "x_max" in defaults else _RULES
    chosen = checked("This method", numbers, defaults, rules)
    for name, value in _fixed_by(options.init, with_ngrams="buckets" in defaults).items():
        if chosen.setdefault(name, value) != value:
            raise InputError(
                f"{option(name)} is {chosen[name]}, but the starting vectors have {value}. "
                "Leave it out."
            )
    settings = VectorSettings(plan=_plan_of(options), init=options.init, **{**defaults, **chosen})
    if settings.keep > 1:
        raise InputError(
            f"{option('keep')} is {settings.keep:g}, but it is a share. Give 1 or less."
        )
    if settings.min_n > settings.max_n:
        raise InputError(
            f"{option('min_n')}, {settings.min_n}, is above {option('max_n')}. Lower it, or raise "
            f"{option('max_n')}."
        )
    return settings


def _fixed_by(init: WordVectors | None, with_ngrams: bool) -> dict[str, int]:
    """Return the settings that the starting vectors leave no choice about."""
    if init is None:
        return {}
    if init.subwords is None or not with_ngrams:
        return {"dim": init.dim}
    return {
        "dim": init.dim,
        "min_n": init.subwords.min_n,
        "max_n": init.subwords.max_n,
        "buckets": init.subwords.buckets,
    }


def _plan_of(options: VectorOptions) -> EmbeddingPlan:
    update = "tuned" if options.update is None else options.update
    if update == "frozen":
        raise InputError(
            f"With {option('update', 'frozen')} nothing would be trained. Use 'tuned' or 'missing'."
        )
    if update == "missing" and options.init is None:
        raise InputError(
            f"Without starting vectors there are no missing rows. Give some with {option('init')}."
        )
    return EmbeddingPlan("random" if options.init is None else "pretrained", update)
