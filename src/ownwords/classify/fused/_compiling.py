"""The decorator for kernels whose helpers lie in other files."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ownwords.runtime.kernels import kernel

_HERE = Path(__file__).parent
_BORROWED = (
    "text/_scan.py",
    "vectors/parts/_subwords.py",
    "encoders/bags/spelling.py",
    "classify/losses.py",
    "classify/novelty/class_words.py",
)
_SOURCES = [*sorted(_HERE.glob("_*.py")), _HERE / "layout.py"]
_SOURCES += [_HERE.parents[1] / name for name in _BORROWED]
_DIGEST = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def fused_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `kernel`, but an edit to any file that goes into it retires the cached code."""
    function.__qualname__ += f"_{_DIGEST:08x}"
    return kernel(function)
