"""Write a file with the compression that its name asks for."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any


class GzipWriter(gzip.GzipFile):
    """Writes no name or time in the header, so the same data gives the same bytes."""

    def __init__(self, file: IO[bytes], level: int) -> None:
        super().__init__("", "wb", level, file, mtime=0)

    def close(self) -> None:
        """Finish the file. If that fails, as on a full disk, give up what was not written."""
        try:
            super().close()
        except OSError:
            # Python 3.12 added this buffer. Left open, it writes again when it is collected, and
            # prints a traceback.
            if (buffer := getattr(self, "_buffer", None)) is not None:
                buffer.raw.close()
            raise


COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": partial(GzipWriter, level=4),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}


@contextmanager
def compressing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for writing, through the compressor for its suffix if there is one."""
    compressor = COMPRESSORS.get(path.suffix.lower(), nullcontext)
    with path.open("wb") as file, compressor(file) as stream:
        yield stream
