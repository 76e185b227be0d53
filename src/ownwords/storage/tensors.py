"""The safetensors layout, written in pieces and read as views of one memory map.

The safetensors library copies every array on both trips, and the layout is small: the header's
length in 8 bytes, a JSON header, then the arrays back to back, little-endian and in C order.
"""

import json
import math
import mmap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO, TypedDict

import numpy as np

from ownwords.runtime.memory import release_pages

ALIGNMENT = 64
PIECE_BYTES = 1 << 20

DTYPES: dict[str, np.dtype] = {
    "BOOL": np.dtype(bool),
    **{f"U{8 * size}": np.dtype(f"<u{size}") for size in (1, 2, 4, 8)},
    **{f"I{8 * size}": np.dtype(f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
}
_CODES = {dtype: code for code, dtype in DTYPES.items()}


class _Entry(TypedDict):
    """One array, as the header describes it."""

    dtype: str
    shape: Sequence[int]
    data_offsets: list[int]


def code_of(array: np.ndarray) -> str | None:
    """Return the format's name for an array's type, if it has one."""
    return _CODES.get(array.dtype.newbyteorder("<"))


def file_size(arrays: Mapping[str, np.ndarray]) -> int:
    """Return the number of bytes that `serialise` would yield."""
    return len(next(serialise(arrays))) + sum(array.nbytes for array in arrays.values())


def serialise(arrays: Mapping[str, np.ndarray]) -> Iterator[bytes]:
    """Yield the file's bytes a small piece at a time."""
    ordered = {name: arrays[name] for name in sorted(arrays, key=lambda name: _rank(arrays[name]))}
    yield _header(ordered)
    for array in ordered.values():
        pieces: Any = np.nditer(
            array,
            flags=["external_loop", "buffered", "zerosize_ok"],
            op_dtypes=[array.dtype.newbyteorder("<")],
            order="C",
            buffersize=PIECE_BYTES // array.itemsize,
        )
        for piece in pieces:
            yield piece.tobytes()
            release_pages(array)


def _rank(array: np.ndarray) -> tuple[bool, int, int]:
    """Put whole cache lines first, then wide types before narrow ones.

    The format allows no gaps, so alignment has to come from the order.
    """
    return array.nbytes % ALIGNMENT != 0, -array.itemsize, -array.nbytes


def _header(arrays: Mapping[str, np.ndarray]) -> bytes:
    entries = {}
    offset = 0
    for name, array in arrays.items():
        code = code_of(array)
        if code is None:
            raise TypeError(
                f"Array {name!r} holds {array.dtype}; only numbers and bools are saved."
            )
        span = [offset, offset + array.nbytes]
        entries[name] = _Entry(dtype=code, shape=array.shape, data_offsets=span)
        offset += array.nbytes
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-(8 + len(header)) % ALIGNMENT)
    return len(header).to_bytes(8, "little") + header


def map_arrays(file: BinaryIO) -> dict[str, np.ndarray]:
    """Return read-only views that outlive `file`. A header that does not fit raises ValueError."""
    content = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    if start > len(content):
        raise ValueError("the list of arrays runs past the end of its file")
    entries = json.loads(content[8:start].tobytes())
    entries.pop("__metadata__", None)
    return {name: _view(content[start:], name, entry) for name, entry in entries.items()}


def _view(data: np.ndarray, name: str, entry: _Entry) -> np.ndarray:
    dtype = DTYPES[entry["dtype"]]
    shape = entry["shape"]
    begin, end = entry["data_offsets"]
    if not all(type(number) is int and number >= 0 for number in (*shape, begin, end)):
        raise ValueError(f"array {name!r} has an impossible shape or position")
    if end > len(data) or end - begin != math.prod(shape) * dtype.itemsize:
        raise ValueError(f"array {name!r} does not fit the place given for it")
    array = data[begin:end].view(dtype).reshape(shape)
    if not array.flags.aligned:
        raise ValueError(f"array {name!r} is not aligned for its type")
    return array
