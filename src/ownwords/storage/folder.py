"""The one way to store a model: a JSON manifest and the safetensors file that it names.

See docs/reference/model-folder.md.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ownwords.runtime.errors import InputError
from ownwords.storage.atomic import parent_folders, probe_folder, real_path, writing
from ownwords.storage.damage import DamagedError, damaged, damaged_if_invalid, unreadable_model
from ownwords.storage.folder_writing import (
    create_folder,
    is_made_by_saving,
    saved_size,
    update_folder,
)
from ownwords.storage.lock import LOCK_FILE, locked
from ownwords.storage.manifest import FORMAT_VERSION, MANIFEST, Manifest, read_manifest
from ownwords.storage.saved import State
from ownwords.storage.state import join_state
from ownwords.storage.tensors import PIECE_BYTES, map_arrays

__all__ = [
    "FORMAT_VERSION",
    "INDEX",
    "MANIFEST",
    "check_target",
    "damaged_if_invalid",
    "folder_kind",
    "load_folder",
    "save_folder",
    "saved_size",
]

INDEX = "index"  # The one kind that is no model.

# Left by file managers in any folder that was looked at, and by a save that is running or killed.
_CLUTTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini", LOCK_FILE})


def check_target(path: str | Path, kind: str | None = None) -> None:
    """Refuse, before long work, a place where a model could not be saved. Creates nothing.

    Only a search index need give its `kind`.
    """
    path = Path(path)
    with writing(path):
        try:
            path.stat()
        except FileNotFoundError:
            pass
        else:
            _check_replaceable(path, kind)
        probe_folder(real_path(path))


def save_folder(
    path: str | Path, kind: str, state: State, *, made_from: Manifest | None = None
) -> None:
    """Store `state`, a tree of dicts, lists, JSON scalars and arrays, all or nothing.

    `made_from` is the folder's manifest from before `state` was derived from it. If another save
    has come between, this one would undo it, and is refused.
    """
    path = Path(path)
    check_target(path, kind)
    folder = real_path(path)
    with writing(path), parent_folders(folder):
        if not folder.exists() and create_folder(folder, kind, state):
            return
        with locked(folder):
            _check_replaceable(path, kind)
            if made_from is not None and read_manifest(folder) != made_from:
                raise InputError(f"{path} changed meanwhile, so nothing was saved. Run this again.")
            update_folder(folder, kind, state)


def folder_kind(path: str | Path) -> str | None:
    """Return what a folder holds, or None if it is not ours. A damaged or newer one is refused."""
    manifest = read_manifest(Path(path))
    return None if manifest is None else manifest["kind"]


def load_folder(path: str | Path, kind: str, *, verify: bool = True) -> State:
    """Return the saved tree, its arrays read-only and memory-mapped.

    `verify` reads the array file once to check its CRC-32. Without it, the time taken does not
    depend on the arrays' size.
    """
    path = Path(path)
    manifest = _manifest_of_kind(path, kind)
    while True:
        name = manifest["arrays"]["file"]
        try:
            with damaged_if_invalid(path):
                return _load_state(path, manifest, verify)
        except FileNotFoundError as error:
            manifest = _manifest_of_kind(path, kind)  # A save may have just finished.
            if manifest["arrays"]["file"] == name and not (path / name).exists():
                raise damaged(path, f"{name} is missing") from error
        except OSError as error:
            raise unreadable_model(path, error) from error


def _check_replaceable(path: Path, kind: str | None) -> None:
    if not path.is_dir():
        raise InputError(
            f"Cannot save to {path}: it is a file, and a model is a folder. Choose another name."
        )
    # Listed first: a save that finishes between the two steps then still counts as ours.
    names = sorted(entry.name for entry in path.iterdir())
    others = [name for name in names if name not in _CLUTTER and not is_made_by_saving(name)]
    with suppress(DamagedError):
        manifest = read_manifest(path)
        if manifest is None and others:
            raise InputError(
                f"Cannot save to {path}: it holds other files (such as {others[0]!r}) and is not "
                "an ownwords model folder. Choose a new or empty folder."
            )
        # An index is never a newer version of a model, nor the reverse, so this can only be a slip.
        if manifest is not None and (manifest["kind"] == INDEX) != (kind == INDEX):
            held = "a search index" if manifest["kind"] == INDEX else "a model"
            raise InputError(
                f"Cannot save to {path}: it holds {held}, which would be lost. Choose another "
                "folder, or delete that one."
            )


def _manifest_of_kind(path: Path, kind: str) -> Manifest:
    manifest = read_manifest(path)
    if manifest is None:
        if not path.exists():
            raise InputError(f"There is no model at {path}: it does not exist. Check the path.")
        cause = f"it has no valid {MANIFEST}" if path.is_dir() else "it is a file"
        raise InputError(
            f"{path} is not an ownwords model folder: {cause}. "
            "Give the folder that the model was saved to."
        )
    if manifest["kind"] != kind:
        raise InputError(
            f"{path} holds a model of kind {manifest['kind']!r}, not {kind!r}. "
            f"Give the folder of a saved model of that kind."
        )
    return manifest


def _load_state(path: Path, manifest: Manifest, verify: bool) -> State:
    expected = manifest["arrays"]
    name = expected["file"]
    size = (path / name).stat().st_size
    if size != expected["bytes"]:
        raise ValueError(f"{name} has {size} bytes instead of {expected['bytes']!r}")
    with (path / name).open("rb") as file:
        if verify and _crc32(file) != expected["crc32"]:
            raise ValueError(f"{name} has changed since it was saved")
        state = join_state(manifest["state"], map_arrays(file))
    if not isinstance(state, dict):
        raise ValueError(f"{MANIFEST} holds no model")
    return state


def _crc32(file: BinaryIO) -> int:
    crc = 0
    while piece := file.read(PIECE_BYTES):
        crc = zlib.crc32(piece, crc)
    return crc
