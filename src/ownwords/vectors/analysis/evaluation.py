"""Scores on word-similarity and analogy sets, defined as gensim defines them.

Case is folded, a word stands for its first listed form, only the first `limit` words take part,
and items with any other word are skipped and counted.
"""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.threads import Workers
from ownwords.vectors.analysis.analogies import answer_analogies
from ownwords.vectors.analysis.evaluation_sets import AnalogySet, SimilaritySet
from ownwords.vectors.analysis.results import (
    AnalogyScores,
    SectionScores,
    SetScores,
    SimilarityScores,
)
from ownwords.vectors.neighbours import unit_vectors
from ownwords.vectors.word_vectors import WordVectors

logger = logging.getLogger(__name__)
_SHOWN_WORDS = 20


def score_sets(
    vectors: WordVectors, sets: Iterable[SimilaritySet | AnalogySet], limit: int, workers: Workers
) -> list[SetScores]:
    """Score the first `limit` vectors on each set, and warn of a set that gets no score."""
    embeddings = vectors.vectors[:limit]
    row_of: dict[str, int] = {}
    words = enumerate(islice(vectors, limit))
    first_forms = np.array([row_of.setdefault(word.upper(), row) for row, word in words], np.int64)
    results: list[SetScores] = []
    for one in sets:
        # (items, words in an item), with -1 for an unknown word.
        rows = np.array([[row_of.get(word.upper(), -1) for word in item] for item in one.items])
        if isinstance(one, SimilaritySet):
            results.append(_score_similarities(one, rows, embeddings))
        else:
            results.append(_score_analogies(one, rows, embeddings, first_forms, workers))
        _warn_if_unscored(results[-1])
    return results


def _score_similarities(pairs: SimilaritySet, rows: Ints, embeddings: Floats) -> SimilarityScores:
    from scipy.stats import rankdata

    known = rows.min(1) >= 0
    ratings = np.array(pairs.ratings)[known]
    first = embeddings[rows[known, 0]].astype(np.float64)
    second = embeddings[rows[known, 1]].astype(np.float64)
    cosines = np.einsum("ij,ij->i", unit_vectors(first), unit_vectors(second))
    cosines = cosines.astype(np.float32)  # Rounding must not tell equal cosines apart.
    spearman = pearson = None
    if len(ratings) > 1 and np.ptp(cosines) > 0 and np.ptp(ratings) > 0:
        spearman = float(np.corrcoef(rankdata(ratings), rankdata(cosines))[0, 1])
        pearson = float(np.corrcoef(ratings, cosines)[0, 1])
    return {
        "name": pairs.name,
        "kind": "similarity",
        "score": spearman,
        "pearson": pearson,
        "items": len(known),
        "answered": int(known.sum()),
        "coverage": float(known.mean()),
        "unknown_words": _unknown_words(pairs.items, rows),
    }


def _score_analogies(
    questions: AnalogySet, rows: Ints, embeddings: Floats, first_forms: Ints, workers: Workers
) -> AnalogyScores:
    known = rows.min(1) >= 0
    answers = answer_analogies(embeddings, first_forms, rows[known, :3], workers)
    correct = np.zeros(len(rows), np.bool_)
    correct[known] = answers == rows[known, 3]
    section_names = np.array(questions.sections)
    sections = []
    for name in dict.fromkeys(questions.sections):
        in_section = section_names == name
        sections.append(_accuracy(name, known[in_section], correct[in_section]))
    overall = _accuracy(questions.name, known, correct)
    return {
        "name": questions.name,
        "kind": "analogy",
        "score": overall["score"],
        "correct": overall["correct"],
        "sections": sections,
        "items": overall["items"],
        "answered": overall["answered"],
        "coverage": overall["coverage"],
        "unknown_words": _unknown_words(questions.items, rows),
    }


def _accuracy(name: str, known: Array, correct: Array) -> SectionScores:
    answered = int(known.sum())
    return {
        "name": name,
        "score": int(correct.sum()) / answered if answered else None,
        "correct": int(correct.sum()),
        "items": len(known),
        "answered": answered,
        "coverage": float(known.mean()),
    }


def _unknown_words(items: list[tuple[str, ...]], rows: Ints) -> list[str]:
    """Return the unknown words that most items hold."""
    counts = Counter(items[item][place] for item, place in np.argwhere(rows < 0).tolist())
    return [word for word, _ in counts.most_common(_SHOWN_WORDS)]


def _warn_if_unscored(scores: SetScores) -> None:
    if scores["score"] is None:
        reason = ", and those do not vary" if scores["answered"] > 1 else ""
        logger.warning(
            f"{scores['name']} has no score: the vectors know all the words of "
            f"{scores['answered']:,} of its {scores['items']:,} items{reason}."
        )
