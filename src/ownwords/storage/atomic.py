"""Write a file so that it is either whole or, after any failure, exactly as it was."""

import errno
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ownwords.runtime.errors import InputError
from ownwords.storage.leftovers import cleaning_up
from ownwords.storage.lock import locked

PARTIAL_PREFIX = ".ownwords-partial-"

OUT_OF_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/\d+(/task/\d+)?/fd")
_MAX_LINKS = 40


class _Group(NamedTuple):
    """The files of one `together` block."""

    drafts: ExitStack  # Removes them at its end.
    finished: list[tuple[Path, Path]]  # Each draft, and the path that it becomes.


_group: ContextVar[_Group | None] = ContextVar("group", default=None)


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield an empty temporary file that becomes `path` if the block succeeds.

    The temporary file has the same extension and must be closed by the end of the block. A
    symbolic link is followed and kept. What cannot be replaced (a pipe, a device, `/dev/stdout`)
    receives the finished bytes in one go, so the writer may always seek.
    """
    path = Path(path)
    check_writable(path)
    deliver = _copy_when_done if is_stream(path) else _replace_when_done
    try:
        with deliver(path) as temporary:
            yield temporary
    except OSError as error:
        if error.errno in OUT_OF_ROOM:  # Other errors may come from the block's own reading.
            raise cannot_write(path, error) from error
        raise


@contextmanager
def together() -> Iterator[None]:
    """Hold back every `atomic_file` of the block until its end, so that all appear or none does.

    No error, signal or second writer leaves some of them old and some new.
    """
    with ExitStack() as drafts:
        finished: list[tuple[Path, Path]] = []
        drafts.callback(_group.reset, _group.set(_Group(drafts, finished)))
        yield
        if len(finished) > 1:
            with writing(finished[0][1]):
                drafts.enter_context(locked(finished[0][1].parent))
        with cleaning_up(partial(_move_remaining, finished)):  # If a signal falls between two.
            for draft, final in finished:
                try:
                    draft.replace(final)
                except OSError as error:
                    finished.clear()
                    raise cannot_write(final, error) from error
    for folder in {final.parent for _, final in finished}:
        sync_folder(folder)


def _move_remaining(finished: list[tuple[Path, Path]]) -> None:
    for draft, final in finished:
        if draft.exists():
            draft.replace(final)


def check_writable(path: str | Path) -> None:
    """Refuse, before long work, a file that could not be written after it. Creates nothing."""
    path = Path(path)
    with writing(path):
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            pass
        else:
            if stat.S_ISDIR(mode):
                raise InputError(f"Cannot write {path}: it is a folder. Give a file name instead.")
            if not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, "the file is read-only")
        if not is_stream(path):
            probe_folder(real_path(path).parent)


def cannot_write(path: Path, error: OSError) -> InputError:
    """Put the system's refusal into the user's terms, with the remedy that fits it."""
    cause = error.strerror or str(error)
    remedy = "Choose another place."
    if error.errno in OUT_OF_ROOM:
        remedy = "Free some space, or choose another disk."
    elif isinstance(error, PermissionError):
        remedy = "Change the permissions, or choose another place."
    elif isinstance(error, NotADirectoryError | FileExistsError):
        cause = "one of the folders in that path is a file"
    return InputError(f"Cannot write {path}: {cause[:1].lower()}{cause[1:]}. {remedy}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report any operating-system error in the block as a failure to write `path`."""
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def real_path(path: Path) -> Path:
    """Return the absolute path with every link followed, whether or not it exists."""
    return Path(os.path.realpath(path))  # Path.resolve treats link loops differently by version.


def partial_path(folder: Path, suffix: str = "") -> Path:
    """Return an unused hidden name in `folder` that marks its content as unfinished."""
    return folder / f"{PARTIAL_PREFIX}{secrets.token_hex(8)}{suffix[:16]}"


@contextmanager
def draft_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a `partial_path`. A file or folder that is still there after the block is removed."""
    path = partial_path(folder, suffix)
    with cleaning_up(partial(_discard, path)):
        yield path


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new private folder, which is removed after the block."""
    with draft_path(parent) as folder:
        folder.mkdir(0o700)
        yield folder


def _discard(draft: Path) -> None:
    # A folder's writer may still be running, and must not move it into place half emptied.
    discarded = draft.with_name(f"{draft.name}-discarded")
    if draft.is_dir():
        draft.rename(discarded)
    shutil.rmtree(discarded, ignore_errors=True)
    draft.unlink(missing_ok=True)


def probe_folder(folder: Path) -> None:
    """Raise OSError unless a file can be made in `folder`, or in its nearest existing parent."""
    existing = next((place for place in (folder, *folder.parents) if place.exists()), folder)
    with tempfile.TemporaryFile(dir=existing, prefix=PARTIAL_PREFIX, buffering=0) as probe:
        probe.write(b"\0")  # A full disk may still have room for an empty file.


@contextmanager
def parent_folders(path: Path) -> Iterator[None]:
    """Create the missing parents of `path`, and take them away again if they stay empty."""
    missing = [folder for folder in path.parents if not folder.exists()]
    with ExitStack() as stack:
        for folder in reversed(missing):
            stack.enter_context(cleaning_up(folder.rmdir))
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        yield


def sync_folder(folder: Path) -> None:
    """Make renames in `folder` outlast a power cut, on the systems that offer it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_stream(path: Path) -> bool:
    """Whether `path` can only be written to, not replaced: a pipe, a device, an open descriptor."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        return True
    # With `>> log`, /dev/stdout leads to a regular file, which is the shell's and must stay.
    for _ in range(_MAX_LINKS):
        if _DESCRIPTOR_FOLDER.fullmatch(real_path(path.parent).as_posix()):
            return True
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return False


@contextmanager
def _replace_when_done(path: Path) -> Iterator[Path]:
    final, group = real_path(path), _group.get()
    with ExitStack() as drafts:
        drafts.enter_context(parent_folders(final))
        temporary = drafts.enter_context(draft_path(final.parent, path.suffix))
        with writing(path):
            temporary.touch(exist_ok=False)
        with suppress(OSError):  # A private file stays private; a new one follows the umask.
            shutil.copymode(final, temporary)
        yield temporary
        with writing(path), temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if group is not None:
            group.drafts.push(drafts.pop_all())
            group.finished.append((temporary, final))
            return
        with writing(path):
            temporary.replace(final)
    sync_folder(final.parent)


@contextmanager
def _copy_when_done(path: Path) -> Iterator[Path]:
    with writing(path):
        stream = path.open("ab")  # Opened first, so that a pipe's reader is released on failure.
    with stream, scratch_folder(Path(tempfile.gettempdir())) as folder:
        temporary = partial_path(folder, path.suffix)
        temporary.touch()
        yield temporary
        with temporary.open("rb") as finished:
            shutil.copyfileobj(finished, stream)
