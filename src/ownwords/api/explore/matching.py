"""`similarity`, and `duplicates` with its result."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ownwords.api.base import unwrapped
from ownwords.explore.similarity import Pair
from ownwords.jobs.explore import similarity as similarity_job
from ownwords.jobs.explore.duplicates import DuplicatesOptions, find_duplicates
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.tables.columns import as_texts
from ownwords.text.duplicates import THRESHOLD, SimilarPairs


def similarity(
    model: Any,
    X: Iterable[str],
    other: Iterable[str],
    *,
    lexical: float | None = None,
    weights_from: Iterable[str] | None = None,
    device: str = "auto",
    n_jobs: int | None = None,
) -> Floats:
    """Return how alike each text of X is to the text in the same place of `other`; 1 at most.

    Parameters
    ----------
    model
        "lexical" to compare the words' spelling, which needs no model; "auto" to download a
        transformer; or anything that `TextEmbedder` takes.
    lexical
        The lexical score's share, from 0 to 1. The rest is the cosine of the model's vectors. By
        default it is 0.2 with a transformer, and 0.8 with any other model.
    weights_from
        Count how rare words are in these texts, not in the pairs, so that several calls agree.
    device, n_jobs
        How to run, as in `TextClassifier`.
    """
    texts, others = list(as_texts(X)), list(as_texts(other, "other"))
    if len(texts) != len(others):
        raise InputError(
            f"X has {len(texts):,} texts but other has {len(others):,}. Pass one of each for "
            "every pair."
        )
    counted = None if weights_from is None else as_texts(weights_from, "weights_from")
    options = similarity_job.SimilarityOptions(lexical=lexical, threads=n_jobs, device=device)
    pairs = list(map(Pair, texts, others))
    return similarity_job.similarity(unwrapped(model), pairs, counted, options)


class Duplicates:
    """What `duplicates` found. Only `duplicates` makes one. Positions count from 0.

    Attributes
    ----------
    rows
        The positions in X of the texts that repeat another, in rising order.
    duplicate_of
        For each of those, the position of the text that it repeats, in X or else in `against`.
    similarity
        For each of those, how alike the two are. It is 1 if only case and spacing differ.
    is_unique
        For each text of X, True unless it is in `rows`. `frame[found.is_unique]` drops the repeats.
    """

    __module__ = "ownwords"  # The name under which it is pickled.

    def __init__(self, pairs: SimilarPairs, texts: int) -> None:
        self.rows, self.duplicate_of, self.similarity = pairs
        self.is_unique = np.ones(texts, bool)
        self.is_unique[self.rows] = False

    def __repr__(self) -> str:
        return f"<Duplicates: {len(self.rows):,} of {len(self.is_unique):,} texts>"


def duplicates(
    X: Iterable[str],
    *,
    against: Iterable[str] | None = None,
    threshold: float = THRESHOLD,
    n_jobs: int | None = None,
) -> Duplicates:
    """Find the texts that repeat an earlier one, exactly or nearly.

    Parameters
    ----------
    against
        Find only the texts of X that repeat one of these, such as test texts that are in the
        training data.
    threshold
        The least similarity of a repeat, from 0.3 to 1. At 1, only case and spacing may differ.
    n_jobs
        The number of threads, as in `TextClassifier`.
    """
    texts = list(as_texts(X))
    earlier = None if against is None else list(as_texts(against, "against"))
    options = DuplicatesOptions(threshold=threshold, threads=n_jobs)
    return Duplicates(find_duplicates(texts, earlier, options), len(texts))
