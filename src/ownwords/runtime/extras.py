"""Optional dependencies: say how to install one, without importing it to find out."""

from importlib.util import find_spec

from ownwords.runtime.errors import InputError

_EXTRAS = {
    "torch": ("PyTorch and transformers", ("torch", "transformers", "sentencex")),
    "cluster": ("Dask", ("distributed",)),
}


def require(extra: str, user: str, otherwise: str = "") -> None:
    name, modules = _EXTRAS[extra]
    if any(find_spec(module) is None for module in modules):
        raise InputError(
            f'{user} needs {name}. Install the extra with pip install ".[{extra}]"'
            f"{otherwise and ', or '}{otherwise}."
        )
