"""Open whatever was saved."""

from pathlib import Path
from typing import Any

from ownwords.encoders.standalone import Standalone
from ownwords.jobs.opening import Kind, identify, open_index, open_saved
from ownwords.lm.base import Model
from ownwords.storage.folder import damaged_if_invalid
from ownwords.vectors.word_vectors import WordVectors


def load(path: str | Path) -> Any:
    """Open anything that ownwords saves, or a fastText model. No code in it is run.

    Returns a `TextClassifier`, `TextEncoder`, `LanguageModel`, `WordVectors` or `SearchIndex`.

    Parameters
    ----------
    path
        A model folder, whose arrays are memory-mapped; a file of word vectors; an ARPA file; or a
        fastText .bin or .ftz file.
    """
    if identify(path) is Kind.INDEX:
        from ownwords.api.explore.searching import SearchIndex

        return SearchIndex._of(open_index(path))
    model = open_saved(path)
    # Each class is imported only for its own kind, and word vectors need no scikit-learn.
    if isinstance(model, WordVectors):
        return model
    if isinstance(model, Standalone):
        from ownwords.api.encoder import TextEncoder

        return TextEncoder(model.method)._adopt(model)
    if isinstance(model, Model):
        from ownwords.api.language_model import LanguageModel

        return LanguageModel(model.method)._adopt(model)
    from ownwords.api.classifier import TextClassifier

    with damaged_if_invalid(path):
        return TextClassifier._of(model)
