"""Saving, loading and pickling, for any model that can give its state."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from ownwords.storage.folder import damaged_if_invalid, load_folder, save_folder
from ownwords.storage.saved import State


class FolderModel(ABC):
    """A model that is saved as a folder of its `folder_kind`."""

    folder_kind: ClassVar[str]

    @abstractmethod
    def state(self) -> State:
        """Return what is saved."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self:
        """Check a saved state, and rebuild the model."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to a cluster's workers as arrays, without the caches."""
        return self.from_state, (self.state(),)

    def save(self, path: str | Path) -> None:
        """Write a model folder, whole or not at all."""
        save_folder(path, self.folder_kind, self.state())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a model folder, its arrays memory-mapped."""
        state = load_folder(path, cls.folder_kind)
        with damaged_if_invalid(path):
            return cls.from_state(state)
