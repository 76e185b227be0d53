"""Read a saved state key by key, refusing what is unknown, missing or of the wrong type.

A class spells out its keys in `state()` and again in `from_state()`, so that renaming an attribute
cannot change the format. Kernels check nothing, which makes these checks the only ones.
"""

from collections.abc import Collection
from math import inf, isfinite
from typing import Any, TypeVar

import numpy as np

from ownwords.runtime.arrays import Array, check_array

State = dict[str, Any]  # JSON values and arrays, nested; see docs/reference/model-folder.md.
Value = TypeVar("Value")


class UnknownEntryError(ValueError):
    """A key, or a name of a method or scheme, that a later release may have written."""


class Saved:
    """One dictionary of a saved state, which may hold only the given keys.

    Use it inside `folder.damaged_if_invalid`, which words its errors for the user.
    """

    def __init__(self, state: object, *keys: str) -> None:
        if not isinstance(state, dict):
            raise TypeError(f"a {type(state).__name__} stands where named entries belong")
        for key in state:
            if key not in keys:
                raise UnknownEntryError(f"the entry {key!r}")
        self._state: State = state

    def has(self, key: str) -> bool:
        """Tell whether an optional entry is there, and is not null."""
        return self._state.get(key) is not None

    def is_null(self, key: str) -> bool:
        """Tell whether an entry that must be there is null."""
        return self._state[key] is None

    def flag(self, key: str) -> bool:
        """Return true or false."""
        return self._typed(key, bool)

    def whole(self, key: str, least: int = 0, most: int = 2**31 - 1) -> int:
        """Return a whole number within the limits."""
        value = self._state[key]
        if type(value) is not int or not least <= value <= most:
            raise ValueError(f"its {key} is not a whole number from {least} to {most}")
        return value

    def number(self, key: str, least: float = -inf, most: float = inf) -> float:
        """Return a finite number within the limits."""
        value = self._state[key]
        if type(value) not in (int, float) or not (isfinite(value) and least <= value <= most):
            raise ValueError(f"its {key} is not a number from {least} to {most}")
        return float(value)

    def text(self, key: str) -> str:
        """Return any string."""
        return self._typed(key, str)

    def choice(self, key: str, choices: Collection[str]) -> str:
        """Return one of the names that this release knows."""
        value = self.text(key)
        if value not in choices:
            raise UnknownEntryError(f"the {key} {value!r}")
        return value

    def array(self, key: str, dtype: str, *shape: int | None) -> Array:
        """Return an array of this type and shape; None matches any length."""
        return check_array(self._typed(key, np.ndarray), dtype, *shape)

    def part(self, key: str) -> State:
        """Return a dictionary, for another class's `from_state` or as a free-form record."""
        return self._typed(key, dict)

    def items(self, key: str, kind: type[Value]) -> list[Value]:
        """Return a list whose items are all of one type."""
        values = self._typed(key, list)
        if not all(isinstance(value, kind) for value in values):
            raise TypeError(f"its {key} holds something other than a {kind.__name__}")
        return values

    def _typed(self, key: str, kind: type[Value]) -> Value:
        value = self._state[key]
        if not isinstance(value, kind):
            raise TypeError(f"its {key} is a {type(value).__name__}, not a {kind.__name__}")
        return value
