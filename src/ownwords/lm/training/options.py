"""The options of training a language model, and their checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypeVar, get_args

from ownwords.lm.ngram.model import MOST_ORDER
from ownwords.lm.training.sizes import SIZES
from ownwords.runtime.errors import InputError
from ownwords.runtime.methods import find_method
from ownwords.runtime.naming import option
from ownwords.runtime.options import (
    NETWORK_RULES,
    Rule,
    checked,
    listed,
    one_of,
    positive,
    whole,
    yes_or_no,
)
from ownwords.vectors.plan import Start, Update

Value = TypeVar("Value")
DEFAULT_ORDER = 5


def _thresholds(name: str, value: object) -> tuple[int, ...]:
    """Return the counts at which each order is pruned."""
    counts = [whole(name, count, least=0) for count in listed(value)]
    if counts != sorted(counts):
        raise InputError(
            f"{name} has the counts {' '.join(map(str, counts))}. An n-gram needs the shorter ones "
            "within it, so give counts that never fall, such as 0 0 1."
        )
    return tuple(counts)


_VOCABULARY = ("tokenizer", "max_words", "min_count", "words_from")  # Every method takes these.
_FIXED_BY_INIT = (*_VOCABULARY, "dim", "vectors", "pretrain", "start", "output_start", "tied")
_RULES: dict[str, Rule] = {
    **NETWORK_RULES,
    "size": partial(one_of, choices=SIZES),
    "softmax": partial(one_of, choices=("full", "sampled")),
    "order": partial(whole, most=MOST_ORDER),
    "prune": _thresholds,
    "memory": positive,
    "batch_size": partial(whole, most=10**5),
    "max_words": partial(whole, least=3),
    "min_count": whole,
    "dropout": partial(positive, or_zero=True),
    "start": partial(one_of, choices=get_args(Start)),
    "update": partial(one_of, choices=get_args(Update)),
    "output_start": partial(one_of, choices=get_args(Start)),
    "output_update": partial(one_of, choices=get_args(Update)),
    "tied": yes_or_no,
}


@dataclass(frozen=True, kw_only=True)
class LanguageModelOptions:
    """What shapes a model. None takes the method's default; `LanguageModel` describes each."""

    # The vocabulary.
    tokenizer: str | None = None
    max_words: int | None = None
    min_count: int | None = None
    # The n-gram model.
    order: int | None = None
    prune: int | Sequence[int] | None = None
    memory: float | None = None  # In GB.
    # The LSTM and its training.
    size: str | None = None
    dim: int | None = None
    epochs: int | None = None
    minutes: float | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    softmax: str | None = None
    # The LSTM's input and output embeddings.
    start: str | None = None
    update: str | None = None
    output_start: str | None = None
    output_update: str | None = None
    tied: bool | None = None

    def chosen(self) -> dict[str, object]:
        """Return those of the options above that are not None. A job's own are left out."""
        values = {field.name: getattr(self, field.name) for field in fields(LanguageModelOptions)}
        return {name: value for name, value in values.items() if value is not None}


Options = TypeVar("Options", bound=LanguageModelOptions)


def or_default(value: Value | None, default: Value) -> Value:
    """Return an option's value, even 0, unless it is None."""
    return default if value is None else value


def checked_options(
    options: Options, methods: Sequence[str], inputs: Mapping[str, object]
) -> Options:
    """Check each option's value, and that one of the methods takes it.

    `inputs` has the options that are texts or models, such as `pretrain`, by name. They need not
    be open yet, as it matters only whether they are None.
    """
    takes = [name for method in methods for name in find_method("lm", method).load().takes]
    values = checked(
        f"The method {' or '.join(methods)}",
        {**options.chosen(), **inputs},
        dict.fromkeys([*takes, *_VOCABULARY]),
        _RULES,
    )
    if "init" in values:
        for name in _FIXED_BY_INIT:
            if name in values:
                raise InputError(
                    f"The model to go on from settles {option(name)}. Leave that option out."
                )
    _check_pruning(values)
    return replace(options, **{name: values[name] for name in options.chosen()})


def _check_pruning(values: Mapping[str, Any]) -> None:
    thresholds, order = values.get("prune", ()), values.get("order", DEFAULT_ORDER)
    if len(thresholds) > order:
        raise InputError(
            f"{option('prune')} has {len(thresholds)} counts, and the order is {order}. Give at "
            "most one count for each order."
        )
    keeps_unseen_tokens = values.get("tokenizer") == "bpe" or "words_from" in values
    if thresholds and thresholds[0] > 0 and keeps_unseen_tokens:
        raise InputError(
            f"The first count of {option('prune')} removes rare tokens, which BPE and "
            f"{option('words_from')} are meant to keep. Start with 0, as in 0 {thresholds[-1]}."
        )
