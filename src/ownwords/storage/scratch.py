"""Temporary files, and what is said when there is no room for them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ownwords.runtime.errors import InputError

_ON_DISK = "/var/tmp"  # Many systems keep /tmp in memory, and never this folder.


def _folder() -> str:
    is_default = tempfile.gettempdir() == "/tmp" and not os.environ.get("TMPDIR")
    return _ON_DISK if is_default and os.access(_ON_DISK, os.W_OK) else tempfile.gettempdir()


def open_scratch() -> IO[bytes]:
    """Open a nameless file on disk. The system removes it, even if the process is killed."""
    return tempfile.TemporaryFile(dir=_folder())


@contextmanager
def scratch_space() -> Iterator[None]:
    """Report a failure to write a temporary file in the block."""
    try:
        yield
    except OSError as error:
        place = "" if tempfile.tempdir is None else f" in {_folder()}"  # None: no folder is usable.
        raise InputError(
            f"Cannot write a temporary file{place}: {error.strerror or error}. Free some space, or "
            "name another folder in the environment variable TMPDIR."
        ) from error


def discard(file: IO[bytes]) -> None:
    """Close a temporary file. On a full disk that fails once more, and no longer matters."""
    with suppress(OSError):
        file.close()


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    """Give a nameless temporary file, which vanishes after the block."""
    with scratch_space():
        file = open_scratch()
    try:
        yield file
    finally:
        discard(file)
