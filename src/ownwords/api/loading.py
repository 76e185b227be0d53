"""Open whatever was saved."""

from pathlib import Path
from typing import Any

from ownwords.files.folder import damaged_if_invalid, folder_kind


def load(path: str | Path) -> Any:
    """Open a saved classifier, saved word vectors, or a supervised fastText model.

    Arrays are memory-mapped, and no code is run.
    """
    if folder_kind(path) == "vectors":
        from ownwords.vectors.word_vectors import WordVectors

        return WordVectors.load(path)
    from ownwords.api.classifier import TextClassifier
    from ownwords.classify.predictors import open_predictor

    model = open_predictor(path)
    with damaged_if_invalid(path):
        return TextClassifier._of(model)
