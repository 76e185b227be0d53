"""The parts of a report that quote the user's texts: the mistakes, and the map."""

from typing import cast

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.evaluating.mistakes import Mistake, shortened, surest_mistakes
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.methods.frozen import Frozen
from ownwords.encoders.bags.bag import Bag, idf, text_frequencies
from ownwords.encoders.bags.products import multiply
from ownwords.encoders.base import encode_or_recall
from ownwords.encoders.training.content import ContentSettings, svd_start
from ownwords.runtime.arrays import Floats, Ints
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import HeldOutScores, Outcome
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import MapPoint, MapSample
from ownwords.text.documents import Documents

POINTS = 1200
_POINT_LENGTH = 120  # In characters.
_MOST_FEATURES = 20_000


def mistakes_of(study: Study, held_out: HeldOutScores, outcome: Outcome) -> list[Mistake]:
    """Return the held-out texts that an outcome got wrong with most confidence."""
    mistakes = surest_mistakes(
        lambda row: study.data.labelled.texts[held_out.rows[row]],
        held_out.targets.matrix,
        outcome.predicted,
        outcome.confidence,
        study.targets.classes,
    )
    return list(mistakes.values())


def map_sample(study: Study, assessment: Assessment) -> tuple[MapSample | None, Floats | None]:
    """Sample the labelled texts for the map, and return them with a vector for each."""
    if not assessment.splits:  # There are next to none.
        return None, None
    rows = np.sort(np.random.default_rng(study.seed).permutation(len(study.targets))[:POINTS])
    sample = study.data.labelled.take(rows)
    candidate = _best_frozen(assessment)
    indices = _first_labels(study.targets.matrix[rows]).tolist()
    points: list[MapPoint] = [
        {"class": index, "text": shortened(text, _POINT_LENGTH)}
        for index, text in zip(indices, sample.texts, strict=True)
    ]
    source = "TF-IDF" if candidate is None else candidate.name
    return {"source": source, "points": points}, _map_vectors(study, sample, candidate)


def _first_labels(labels: csr_array) -> Ints:
    """Return each row's first class, or -1 if it has none."""
    labelled = np.diff(labels.indptr) > 0
    firsts = np.full(len(labelled), -1)
    firsts[labelled] = labels.indices[labels.indptr[:-1][labelled]]
    return firsts


def _best_frozen(assessment: Assessment) -> Candidate | None:
    """Find the best candidate whose encoder has seen no label, unless it is poor.

    It is poor if it scores nearer to the majority baseline than to the winner.
    """
    entries = assessment.ranking.entries
    majority = next(entry for entry in entries if not entry.members)
    for entry in entries:
        candidate = assessment.candidates.get(entry.name)
        if candidate is None or entry.behind > majority.behind / 2:
            continue
        if not candidate.trains and issubclass(candidate.method.trainer(), Frozen):
            return candidate
    return None


def _map_vectors(study: Study, sample: Documents, candidate: Candidate | None) -> Floats:
    """Return centred vectors. They are stored, so that a resumed run need prepare no encoder."""
    key = study.key("map", None if candidate is None else candidate.identity)
    stored = study.runner.store.get(key)
    if stored is None:
        if candidate is None:
            vectors = _reduced_tfidf(study, sample)
        else:
            encoder = cast(Frozen, study.learner(candidate)).encoder
            vectors = cast(Floats, encode_or_recall(encoder, sample, study.workers))
        stored = {"vectors": vectors - vectors.mean(0)}
        study.runner.store.put(key, stored)
    return stored["vectors"]


def _reduced_tfidf(study: Study, sample: Documents) -> Floats:
    frequencies = text_frequencies(sample.counts)
    least = min(2, frequencies.max(initial=1))  # A word in one text links it to no other.
    features = np.flatnonzero(frequencies >= least)[:_MOST_FEATURES]
    matrix = Bag(features, idf(frequencies[features], len(sample)), "tfidf").encode(sample)
    if not matrix.nnz:
        return np.zeros((len(sample), 2), np.float32)
    return multiply(matrix, svd_start(matrix, ContentSettings(dim=48), study.seed, study.workers))
