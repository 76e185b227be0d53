"""The decorator for a kernel whose helpers lie in other files."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ownwords.runtime.kernels import kernel

_PACKAGE = Path(__file__).parents[1]


def borrowing(*sources: str | Path) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As `kernel`, but an edit to one of these files of the package retires the cached code too."""
    digest = zlib.crc32(b"".join((_PACKAGE / source).read_bytes() for source in sources))

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        function.__qualname__ += f"_{digest:08x}"
        return kernel(function)

    return decorate
