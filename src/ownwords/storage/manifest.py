"""The JSON file that says what a model folder holds, and names its file of arrays."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from ownwords.runtime.errors import InputError
from ownwords.storage.damage import damaged, damaged_if_invalid, unreadable_model

FORMAT_VERSION = 2  # The newest that this release reads.
MANIFEST = "ownwords.json"
ARRAY_FILE = re.compile(r"ownwords-[0-9a-f]{16}\.safetensors")


class _Rule(NamedTuple):
    """A state needs `version` if one of its dictionaries has `key`, and meets the other fields."""

    version: int
    key: str
    under: str | None = None  # The dictionary's own key or, for the whole state, the model's kind.
    of_type: str | None = None  # Its `type`, which an encoder has.
    values: tuple[str, ...] = ()  # If there are any, only these values are new.

    def applies(self, name: object, part: dict[object, object]) -> bool:
        return (
            self.key in part
            and self.under in (None, name)
            and self.of_type in (None, part.get("type"))
            and (not self.values or part[self.key] in self.values)
        )


# What an older release must not ignore. Such a key is saved only when it is in use.
_RULES = [
    _Rule(2, "keywords", under="index"),
    _Rule(2, "columns", under="classifier"),
    _Rule(2, "precision", under="classifier"),
    _Rule(2, "packed", under="classifier"),
    _Rule(2, "ratings", under="decision"),
    _Rule(2, "steps", under="members"),
    _Rule(2, "method", under="members", values=("prototypes",)),
    _Rule(2, "prompt", under="reading"),
    _Rule(2, "prompt", under="settings"),
    _Rule(2, "depth", under="settings"),
    _Rule(2, "size", under="settings"),
    _Rule(2, "precision", under="settings"),
    _Rule(2, "ordinal", under="settings"),
    _Rule(2, "max_size", under="settings"),
    _Rule(2, "classes", under="settings"),
    _Rule(2, "writing", under="language-model"),
    _Rule(2, "junk", under="language-model"),
    _Rule(2, "ascii_spaces", under="tokenizer"),
    _Rule(2, "phrases", under="tokenizer"),
    _Rule(2, "pooling", under="shape", values=("shortcut",)),
    _Rule(2, "method", of_type="words", values=("deep-cnn", "elmo", "infersent", "skip-thoughts")),
    _Rule(2, "graph", of_type="transformer"),
    _Rule(2, "int8", of_type="transformer"),
]


class ArrayFile(TypedDict):
    """The name, size and checksum of the safetensors file."""

    file: str
    bytes: int
    crc32: int


class Manifest(TypedDict):
    """The content of `MANIFEST`, whose `state` is a tree as `state.split_state` gives it."""

    format: str
    format_version: int
    kind: str
    library_version: str
    arrays: ArrayFile
    state: object


def format_version_of(kind: str, state: object) -> int:
    """Return the oldest version that holds this state, so that old releases open what they can."""
    parts = _parts(state, kind)
    needed = (rule.version for name, part in parts for rule in _RULES if rule.applies(name, part))
    return max(needed, default=1)


def _parts(node: object, name: object) -> Iterator[tuple[object, dict[object, object]]]:
    """Yield every dictionary of a tree, after the key under which it stands."""
    if isinstance(node, dict):
        yield name, node
        for key, value in node.items():
            yield from _parts(value, key)
    elif isinstance(node, list | tuple):
        for item in node:
            yield from _parts(item, name)


def encode_manifest(kind: str, arrays: ArrayFile, tree: object) -> bytes:
    """Return the file's bytes, which are the same whenever the arguments are."""
    manifest = Manifest(
        format="ownwords",
        format_version=format_version_of(kind, tree),
        kind=kind,
        library_version=_library_version(),
        arrays=arrays,
        state=tree,
    )
    return json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest | None:
    """Return None if the folder is not ours. A damaged or newer one is refused.

    The version, the kind and the array file's name are checked here, and the rest on loading.
    """
    try:
        manifest = _parse(folder)
    except OSError as error:
        raise unreadable_model(folder, error) from error
    if manifest is None:
        return None
    version = manifest.get("format_version")
    if type(version) is not int or version < 1:
        raise damaged(folder, f"{MANIFEST} has no valid format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} was saved in a newer format (version {version}); this ownwords reads up to "
            f"version {FORMAT_VERSION}. Upgrade ownwords, or use another folder."
        )
    with damaged_if_invalid(folder):
        if not isinstance(manifest["kind"], str):
            raise ValueError(f"{MANIFEST} does not say what the folder holds")
        name = manifest["arrays"]["file"]
        if not ARRAY_FILE.fullmatch(name):
            raise ValueError(f"{MANIFEST} names {name!r}, which is not one of the folder's files")
    return manifest


def _parse(folder: Path) -> Manifest | None:
    if not folder.is_dir():
        return None
    file = folder / MANIFEST
    is_present = file.is_file()
    if is_present:
        with suppress(ValueError, RecursionError):
            content = json.loads(file.read_bytes())
            if isinstance(content, dict) and content.get("format") == "ownwords":
                return cast(Manifest, content)
    if any(ARRAY_FILE.fullmatch(entry.name) for entry in folder.iterdir()):
        raise damaged(folder, f"{MANIFEST} is {'unreadable' if is_present else 'missing'}")
    return None


@cache
def _library_version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("ownwords")
    except PackageNotFoundError:  # Run from a source tree that is not installed.
        return "unknown"
