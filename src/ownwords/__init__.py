"""Text models from your own words.

The names in `__all__` are the public interface. They are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ownwords.runtime.old_modules import serve_old_modules

if TYPE_CHECKING:
    from ownwords.api.classifier import TextClassifier
    from ownwords.api.comparison import Comparison, compare
    from ownwords.api.embedder import TextEmbedder
    from ownwords.api.encoder import TextEncoder
    from ownwords.api.explore.matching import Duplicates, duplicates, similarity
    from ownwords.api.explore.searching import SearchIndex
    from ownwords.api.explore.topics import Topics, topics
    from ownwords.api.labelling.auditing import Audit, audit
    from ownwords.api.labelling.labelling_page import label
    from ownwords.api.labelling.suggesting import Suggester
    from ownwords.api.language_comparison import compare_language_models
    from ownwords.api.language_model import LanguageModel
    from ownwords.api.loading import load
    from ownwords.api.probing import probe, senses
    from ownwords.api.serving import Server, serve
    from ownwords.api.trainers import CBOW, Doc2VecC, GloVe, SkipGram, Subword
    from ownwords.api.vectors import (
        adapt_vectors,
        check_adaptation,
        evaluate_vectors,
        plot_vectors,
        vector_coverage,
    )
    from ownwords.runtime.errors import InputError
    from ownwords.vectors.word_vectors import WordVectors

__all__ = [
    "CBOW",
    "Audit",
    "Comparison",
    "Doc2VecC",
    "Duplicates",
    "GloVe",
    "InputError",
    "LanguageModel",
    "SearchIndex",
    "Server",
    "SkipGram",
    "Subword",
    "Suggester",
    "TextClassifier",
    "TextEmbedder",
    "TextEncoder",
    "Topics",
    "WordVectors",
    "adapt_vectors",
    "audit",
    "check_adaptation",
    "compare",
    "compare_language_models",
    "duplicates",
    "evaluate_vectors",
    "label",
    "load",
    "plot_vectors",
    "probe",
    "senses",
    "serve",
    "similarity",
    "topics",
    "vector_coverage",
]

_HOMES = {
    "SearchIndex": "api.explore.searching",
    "Suggester": "api.labelling.suggesting",
    **dict.fromkeys(["Audit", "audit"], "api.labelling.auditing"),
    **dict.fromkeys(["Comparison", "compare"], "api.comparison"),
    **dict.fromkeys(["CBOW", "Doc2VecC", "GloVe", "SkipGram", "Subword"], "api.trainers"),
    **dict.fromkeys(["Duplicates", "duplicates", "similarity"], "api.explore.matching"),
    **dict.fromkeys(["probe", "senses"], "api.probing"),
    **dict.fromkeys(["Topics", "topics"], "api.explore.topics"),
    **dict.fromkeys(["Server", "serve"], "api.serving"),
    **dict.fromkeys(
        [
            "adapt_vectors",
            "check_adaptation",
            "evaluate_vectors",
            "plot_vectors",
            "vector_coverage",
        ],
        "api.vectors",
    ),
    "InputError": "runtime.errors",
    "LanguageModel": "api.language_model",
    "TextClassifier": "api.classifier",
    "TextEmbedder": "api.embedder",
    "TextEncoder": "api.encoder",
    "WordVectors": "vectors.word_vectors",
    "compare_language_models": "api.language_comparison",
    "label": "api.labelling.labelling_page",
    "load": "api.loading",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("ownwords")
    if name not in _HOMES:
        raise AttributeError(f"module 'ownwords' has no attribute {name!r}")
    return getattr(import_module(f"ownwords.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


serve_old_modules()
