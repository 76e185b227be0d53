"""The NBOW study: learned, frozen and fine-tuned embeddings, and the controls that it lacked."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.given import GivenVectors
from ownwords.runtime.methods import find_method
from ownwords.selection.assessment import Assessment
from ownwords.selection.ranking import Ranking
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import (
    ComparisonResults,
    MissingWordsStep,
    StudyResults,
)
from ownwords.vectors.plan import EmbeddingPlan
from ownwords.vectors.word_vectors import WordVectors

PILES = 10  # Each trial trains on 90% of the rows.
ARMS = {
    "learned": EmbeddingPlan("random", "tuned"),
    "frozen": EmbeddingPlan("pretrained", "frozen"),
    "tuned": EmbeddingPlan("pretrained", "tuned"),
}
DENSE = {arm: f"{arm}, dense Adam" for arm in ARMS}

CONVERGED = "frozen, head converged"
FILLED = "frozen, missing words filled in, head converged"
MISSING = "only missing rows trained"
PRUNED = "learned, missing words deleted"
RESCALED = "learned, dense Adam, at the vectors' scale"
_CONTROLS = (CONVERGED, FILLED, MISSING, PRUNED, RESCALED)

_EPOCHS = 10
# The study names no settings. These are those of the PyTorch notebook that it resembles.
_NOTEBOOK = {"dense": True, "batch": 512, "head_rate": 1e-3, "min_count": 5, "scale": 1.0}
_PLAIN_MEAN = {"weighting": "mean", "unit": False}
_HIDDEN_SHARES = (0.25, 0.5, 0.75, 0.9, 0.97)


def candidates(offered: GivenVectors) -> list[Candidate]:
    """Return the three arms with sparse updates, the same under dense Adam, and the controls."""
    nbow, mean = find_method("classify", "nbow"), find_method("classify", "mean")
    scale = round(float(offered.vectors.vectors[:10_000].std()), 3)

    def arm(name: str, plan: EmbeddingPlan, settings: Mapping[str, object]) -> Candidate:
        reads_vectors = plan.needs_vectors or "only_found" in settings
        return Candidate(
            name,
            nbow,
            vectors=offered if reads_vectors else None,
            plan=plan,
            overrides={"dim": offered.vectors.dim, "epochs": _EPOCHS, **settings},
        )

    adapted = EmbeddingPlan("adapted", "frozen")
    return [
        *(arm(name, plan, {}) for name, plan in ARMS.items()),
        *(arm(DENSE[name], plan, _NOTEBOOK) for name, plan in ARMS.items()),
        Candidate(CONVERGED, mean, vectors=offered, overrides=_PLAIN_MEAN),
        Candidate(FILLED, mean, vectors=offered, plan=adapted, overrides=_PLAIN_MEAN),
        arm(MISSING, EmbeddingPlan("pretrained", "missing"), {}),
        arm(PRUNED, ARMS["learned"], {"only_found": True}),
        arm(RESCALED, ARMS["learned"], {**_NOTEBOOK, "scale": scale}),
    ]


def conclude(study: Study, assessment: Assessment, results: ComparisonResults) -> StudyResults:
    """Measure what missing words cost and state the findings, as far as candidates succeeded."""
    succeeded = assessment.candidates
    needed = {*ARMS, *DENSE.values(), CONVERGED, FILLED, PRUNED}
    return {
        "name": "nbow",
        "arms": [name for name in ARMS if name in succeeded],
        "dense": [name for name in DENSE.values() if name in succeeded],
        "controls": [name for name in _CONTROLS if name in succeeded],
        "missing": _missing_curve(study, assessment) if CONVERGED in succeeded else [],
        "findings": _findings(assessment.ranking, results) if needed <= set(succeeded) else [],
    }


def _missing_curve(study: Study, assessment: Assessment) -> list[MissingWordsStep]:
    """Hide ever more of the known words at random, under the converged frozen model."""
    labelled, converged = study.data.labelled, assessment.candidates[CONVERGED]
    assert converged.vectors is not None
    counts = np.bincount(labelled.ids)
    words = labelled.vocabulary.take(np.flatnonzero(counts))
    counts = counts[counts > 0]
    embeddings, known = converged.vectors.vectors.lookup(words)
    order = np.random.default_rng(study.seed).permutation(np.flatnonzero(known))

    visible = {CONVERGED: order}  # The words that keep their vectors, by the candidate's name.
    thinned = []
    for share in _HIDDEN_SHARES:
        name, rows = f"{share:.0%} hidden", order[int(share * len(order)) :]
        if len(rows):
            visible[name] = rows
            vectors = GivenVectors(name, WordVectors(words.take(rows), embeddings[rows]))
            thinned.append(replace(converged, name=name, vectors=vectors))

    entries = {entry.name: entry for entry in assessment.ranking.entries}
    if thinned:
        ranking = Assessment.of(study, thinned, assessment.splits, blends=False).ranking
        entries |= {entry.name: entry for entry in ranking.entries}
    return [
        {
            "types": 1 - len(rows) / len(counts),
            "tokens": float(1 - counts[rows].sum() / counts.sum()),
            "score": entries[name].score,
            "interval": entries[name].interval,
        }
        for name, rows in visible.items()
        if name in entries
    ]


def _cause(ranking: Ranking) -> str:
    """Say whether under-training or missing words cost the frozen model more."""
    frozen = DENSE["frozen"]
    if not any(ranking.gap(arm, frozen).is_gain for arm in ("learned", DENSE["learned"])):
        return "The frozen model is not clearly behind the learned one."

    # Two pairs of candidates measure what the missing words cost. The larger gap counts.
    with_words, without_words = FILLED, CONVERGED
    if ranking.gap("learned", PRUNED).size > ranking.gap(FILLED, CONVERGED).size:
        with_words, without_words = "learned", PRUNED
    # What under-training costs, minus what the missing words cost.
    lead = ranking.contrast([CONVERGED, without_words], [frozen, with_words])
    if lead.is_gain:
        cause = "The frozen model is held back more by under-training than by missing words."
    elif lead.is_loss:
        cause = "The frozen model is held back more by missing words than by under-training."
    else:
        cause = "These labels cannot say whether under-training or missing words cost it more."
    rest = ranking.gap("learned", FILLED)
    if rest.is_gain:
        cause += f" With both put right, fixed vectors still leave the learned model {rest} ahead."
    return cause


def _findings(ranking: Ranking, results: ComparisonResults) -> list[str]:
    seconds = {row["name"]: row["epoch_seconds"] or 0.0 for row in results["candidates"]}
    dense_frozen, dense_learned = DENSE["frozen"], DENSE["learned"]
    dense_saving = 1 - seconds[dense_frozen] / seconds[dense_learned]
    sparse_saving = 1 - seconds["frozen"] / seconds["learned"]
    gap = ranking.gap
    return [
        _cause(ranking),
        f"Under dense Adam, learned against frozen: {gap(dense_learned, dense_frozen)}. Merely "
        f"training the frozen model's head to convergence: {gap(CONVERGED, dense_frozen)}.",
        f"Filling in the missing words: {gap(FILLED, CONVERGED)}. Keeping them in the learned "
        f"model, against deleting them: {gap('learned', PRUNED)}.",
        f"With sparse updates, fine-tuned against learned: {gap('tuned', 'learned')}.",
        f"A learned epoch takes {seconds[dense_learned]:.2g} s under dense Adam, of which freezing "
        f"saves {dense_saving:.0%}. With sparse updates it takes {seconds['learned']:.2g} s, and "
        f"freezing saves {sparse_saving:.0%}.",
    ]
