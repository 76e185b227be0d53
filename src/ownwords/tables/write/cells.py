"""How values are spelled in formats that lack their type, and the warnings about it."""

import base64
import datetime
import json
import logging
import math
import re
from collections.abc import Sequence

import numpy as np

logger = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")


class CellConverter:
    """Converts the values of one output, and collects what the user should hear about."""

    def __init__(self) -> None:
        self.notes: dict[str, None] = {}

    def note(self, message: str) -> None:
        """Keep a warning, to be given once when the output is complete."""
        self.notes[message] = None

    def report(self) -> None:
        """Give the warnings that were noted, in the order in which they first came up."""
        for message in self.notes:
            logger.warning("%s", message)

    def text(self, value: object) -> str:
        """Return a cell for a flat format, always encodable as UTF-8."""
        if not isinstance(value, str):
            return self.text(self._spell(native(value)))
        if value.isascii() or not _SURROGATE.search(value):
            return value
        self.note(
            "Some text holds half of a character (a lone surrogate), which this format cannot "
            "store; it was written as an escape such as \\ud83d. JSON output keeps it as it is."
        )
        return value.encode("utf-8", "backslashreplace").decode()

    def json(self, value: object) -> str:
        """Return strict JSON text, always encodable as UTF-8."""
        text = json.dumps(self._json_value(value), ensure_ascii=False)
        return text.encode("utf-8", "backslashreplace").decode()  # Which is JSON's escape too.

    def unique(self, columns: Sequence[str]) -> list[str]:
        """Number repeated column names, for formats that find a column by its name."""
        original = set(columns)
        names: dict[str, None] = {}
        for column in columns:
            name = column
            number = 1
            while name in names or (number > 1 and name in original):
                number += 1
                name = f"{column}_{number}"
            if name != column:
                self.note(f"The column name {column!r} is repeated; a repeat is named {name!r}.")
            names[name] = None
        return list(names)

    def _spell(self, value: object) -> str:
        if value is None:
            return ""
        if isinstance(value, bool | list | tuple | dict):
            return self.json(value)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, bytes):
            self.note("Binary values were written as Base64 text.")
            return base64.b64encode(value).decode()
        return str(value)

    def _json_value(self, value: object) -> object:
        value = native(value)
        if isinstance(value, float) and not math.isfinite(value):
            self.note('JSON has no NaN or infinity; they were written as null and "inf" or "-inf".')
            return None if math.isnan(value) else str(value)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self._json_value(item) for item in value]
        if isinstance(value, dict):
            return {
                key if isinstance(key, str) else self.text(key): self._json_value(item)
                for key, item in value.items()
            }
        return self._spell(value)


def utf16_length(text: str) -> int:
    """Return a text's length as Excel counts it, where an emoji is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def native(value: object) -> object:
    """Turn NumPy's values into Python's, without giving a float32 digits it never had."""
    if isinstance(value, np.floating):
        return float(str(value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
