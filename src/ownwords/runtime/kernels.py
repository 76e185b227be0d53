"""The decorators for compiled code. A kernel sees only arrays and numbers, and checks nothing."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# Numba notices edits to a kernel's own file only. Its cache files are named after the function,
# so a digest of the shared primitives in that name retires code compiled from older ones.
_HERE = Path(__file__).parent
_DIGEST = zlib.crc32(b"".join((_HERE / n).read_bytes() for n in ("kernels.py", "simd.py")))
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,  # Without Numba's runtime a kernel cannot allocate, and counts no references.
    "no_cfunc_wrapper": True,  # No kernel is called from C, and the wrapper is slow to compile.
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, release the GIL, and cache on disk where there is room to."""
    function.__qualname__ += f"_{_DIGEST:08x}"
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return njit(**_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper into the kernels that call it. It belongs in their file, or in `simd`."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return njit(**options)(function)
