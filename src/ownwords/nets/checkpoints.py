"""A run's state, saved all or nothing as a model folder."""

import shutil
from pathlib import Path
from typing import Any

from ownwords.files.folder import folder_kind, load_folder, save_folder
from ownwords.runtime.errors import InputError

_KIND = "checkpoint"


def checkpoint_beside(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f"{output.name}.checkpoint")


def read_checkpoint(folder: Path | None, key: str) -> dict[str, Any] | None:
    if folder is None or folder_kind(folder) is None:
        return None
    state = load_folder(folder, _KIND)
    if state.get("key") != key:
        raise InputError(
            f"{folder} holds an unfinished run with other texts, options or number of processes. "
            "Repeat that run's command to finish it, or delete the folder to start afresh."
        )
    return state


def write_checkpoint(folder: Path, key: str, state: dict[str, Any]) -> None:
    save_folder(folder, _KIND, {**state, "key": key})


def remove_checkpoint(folder: Path) -> None:
    """Call once the finished model is saved."""
    if folder_kind(folder) == _KIND:
        shutil.rmtree(folder, ignore_errors=True)
