"""Finished pieces of a comparison, kept so that an interrupted one resumes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ownwords.runtime.errors import InputError
from ownwords.storage.folder import load_folder, save_folder
from ownwords.storage.saved import State

_KIND = "trial"


@dataclass(frozen=True)
class TrialStore:
    """Each piece is a model folder named by all that it depends on. None of them holds text."""

    folder: Path | None = None
    claim: Callable[[], bool] | None = None  # Asked before each write whether there is a place.

    def get(self, key: str) -> State | None:
        """Return the piece that was kept under this key, if any."""
        if self.folder is not None:
            with suppress(InputError):  # A missing or damaged piece is simply made again.
                # Copied, as every open memory map would use up a file descriptor.
                state = load_folder(self.folder / key, _KIND)
                return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in state.items()}
        return None

    def put(self, key: str, state: State) -> None:
        """Keep a piece, if there is a folder to keep it in."""
        if self.folder is not None and (self.claim is None or self.claim()):
            save_folder(self.folder / key, _KIND, state)
