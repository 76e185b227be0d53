"""Open whatever was saved."""

from pathlib import Path
from typing import Any

from ownwords.files.folder import damaged_if_invalid


def load(path: str | Path) -> Any:
    """Open a saved model. Its arrays are memory-mapped, and no code in the folder is run."""
    from ownwords.api.classifier import TextClassifier
    from ownwords.classify.model import Classifier

    model = Classifier.load(path)
    with damaged_if_invalid(path):
        return TextClassifier._of(model)
