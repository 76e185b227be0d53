"""Write a language model as a folder, or as ARPA."""

from pathlib import Path

from ownwords.lm.base import Model
from ownwords.lm.model import KIND, state_of
from ownwords.lm.ngram.model import NgramModel
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.atomic import check_writable
from ownwords.storage.compression import COMPRESSORS
from ownwords.storage.folder import check_target, save_folder


def is_arpa_name(path: str | Path) -> bool:
    """Tell whether a name ends in .arpa, perhaps before the suffix of a compression."""
    name = Path(str(path).lower())
    if name.suffix in COMPRESSORS:
        name = Path(name.stem)
    return name.suffix == ".arpa"


def check_output(path: str | Path, method: str) -> None:
    """Refuse, before long work, a path that a model of this method could not be saved to."""
    if method == "transformer":
        raise InputError("A transformer is not saved again. Open it by its name or folder.")
    if not is_arpa_name(path):
        check_target(path)
    elif method == "ngram":
        check_writable(path)
    else:
        raise InputError(
            "Only an n-gram model can be written as ARPA. Give a folder's name, or "
            f"{option('method', 'ngram')}."
        )


def save_model(model: Model, path: str | Path) -> None:
    """Write ARPA if the name asks for it, and otherwise a model folder."""
    check_output(path, model.method)
    if isinstance(model, NgramModel) and is_arpa_name(path):
        from ownwords.lm.ngram.arpa_writing import write_arpa

        write_arpa(model, Path(path))
    else:
        save_folder(path, KIND, state_of(model))
