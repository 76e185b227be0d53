"""A run's state, saved all or nothing as a model folder, and removed once the run is done."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ownwords.files.atomic import is_stream, real_path
from ownwords.files.folder import check_target, folder_kind, load_folder, save_folder
from ownwords.runtime.errors import InputError

logger = logging.getLogger(__name__)
_KIND = "checkpoint"
_used: set[Path] = set()  # Those that a current run has read or written.


def checkpoint_beside(output: Path) -> Path | None:
    """Return None, with a warning, if there is no place for one."""
    if is_stream(output):
        return None
    folder = real_path(output).with_name(f"{real_path(output).name}.checkpoint")
    try:
        check_target(folder)
    except InputError as error:
        logger.warning(f"If this run is stopped, it cannot be resumed. {error}")
        return None
    return folder


@contextmanager
def resuming(folder: Path | None) -> Iterator[Path | None]:
    """Remove the checkpoint once the block has saved its result, unless it is another run's."""
    if folder is not None:
        _used.discard(folder)
    yield folder
    if folder is not None and folder in _used:
        _used.discard(folder)
        shutil.rmtree(folder, ignore_errors=True)


def read_checkpoint(folder: Path | None, key: str) -> dict[str, Any] | None:
    if folder is None or folder_kind(folder) is None:
        return None
    state = load_folder(folder, _KIND)
    if state.get("key") != key:
        raise InputError(
            f"{folder} holds an unfinished run with other texts, options or number of processes. "
            "Repeat that run's command to finish it, or delete the folder to start afresh."
        )
    _used.add(folder)
    return state


def write_checkpoint(folder: Path, key: str, state: dict[str, Any]) -> None:
    if folder_kind(folder) not in (None, _KIND):
        raise InputError(f"{folder} holds a model, and is needed for a checkpoint. Move it.")
    save_folder(folder, _KIND, {**state, "key": key})
    _used.add(folder)
