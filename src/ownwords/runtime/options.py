"""Checks of option values, shared by the Python classes and the command line."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from math import isfinite
from numbers import Integral, Real
from typing import Any

from ownwords.runtime.errors import InputError


def whole(name: str, value: Any, least: int = 1, most: int = 2**31 - 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")
    return int(value)


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    number = float(value) if isinstance(value, Real) else float("nan")
    if not (isfinite(number) and (number > 0 or (or_zero and number == 0))):
        raise InputError(f"{name} is {value!r}. Give a number above 0{', or 0' * or_zero}.")
    return number


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose from: {', '.join(choices)}.")
    return value


def yes_or_no(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} is {value!r}. Give True or False.")
    return value


Rule = Callable[[str, Any], Any]
NETWORK_RULES: dict[str, Rule] = {
    "dim": partial(whole, least=2, most=2048),
    "epochs": partial(whole, least=0, most=10**6),
    "minutes": positive,
    "learning_rate": positive,
}


def checked(
    method: str, given: Mapping[str, Any], takes: Collection[str], rules: Mapping[str, Rule]
) -> dict[str, Any]:
    """Return the options that are not None, each checked by its rule if it has one."""
    options = {name: value for name, value in given.items() if value is not None}
    if odd := [name for name in options if name not in takes]:
        raise InputError(
            f"{method} has no option {odd[0]}. Leave it out; it has: {', '.join(takes)}."
        )
    return {n: rules[n](n, value) if n in rules else value for n, value in options.items()}


def seed_of(value: Any) -> int:
    """Resolve a seed given in any of scikit-learn's ways."""
    import numpy as np

    if value is None:
        return int(np.random.default_rng().integers(2**31))
    if isinstance(value, np.random.RandomState):
        return int(value.randint(2**31 - 1))
    return whole("The seed", value, 0, 2**32 - 1)
