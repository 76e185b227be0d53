"""Label curves: how each candidate does with fewer labels, and what the winner saves."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from ownwords.classify.losses import to_probabilities
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.wording import percent
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import HeldOutScores
from ownwords.selection.paired import interval
from ownwords.selection.splitting.splits import Split, deal
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import CurveSeries, LabelCurves
from ownwords.selection.summary.verdict import BASELINE
from ownwords.selection.trials import Trial

_INNER_FOLDS = 3


def check_counts(counts: Sequence[int], splits: Sequence[Split]) -> None:
    """Refuse, of counts in rising order, one that a trial has too few labels for."""
    most = min(len(split.train) for split in splits)
    if counts and counts[-1] > most:
        raise InputError(
            f"A label count of {counts[-1]:,} is more than the {most:,} labelled rows that a trial "
            f"trains on. Give counts up to {most:,}; the curve ends with all of them anyway."
        )


def label_curves(study: Study, assessment: Assessment, counts: list[int]) -> LabelCurves | None:
    """Score the winner and each single candidate at each count, and last with all the labels.

    Return None if the winner fails with fewer labels.
    """
    ranking = assessment.ranking
    winner = ranking.entries[0]
    members_of = {winner.name: winner.members} | {name: [name] for name in assessment.candidates}
    all_labels = min(len(split.train) for split in assessment.splits)
    fewer = [count for count in counts if count < all_labels]
    counts = [*fewer, all_labels]

    by_count = [_predictions(study, assessment, count, members_of) for count in fewer]
    by_count.append({name: ranking.outcomes[name].predicted for name in members_of})
    series = [
        _series(name, [predictions[name] for predictions in by_count], assessment)
        for name in members_of
        if all(name in predictions for predictions in by_count)
    ]
    scores = {line["name"]: line["scores"] for line in series}
    if winner.name not in scores:
        return None

    baseline = BASELINE
    if baseline not in scores:
        singles = [candidate for name, candidate in assessment.candidates.items() if name in scores]
        baseline = min(singles, key=lambda candidate: candidate.cost).name
    needs = [labels_to_match(counts, scores[baseline], score) for score in scores[winner.name]]
    return {
        "counts": counts,
        "series": series,
        "baseline": baseline,
        "baseline_needs": needs,
        "sentence": _summary(winner.name, baseline, counts, scores[winner.name], needs),
    }


def labels_to_match(counts: Sequence[int], scores: Sequence[float], goal: float) -> int | None:
    """Return where a curve first reaches `goal`, interpolating over the logarithm of the count."""
    for i, score in enumerate(scores):
        if score >= goal:
            if i == 0:
                return counts[0]
            share = (goal - scores[i - 1]) / (score - scores[i - 1])
            labels = counts[i - 1] * (counts[i] / counts[i - 1]) ** share
            return int(float(f"{labels:.2g}"))  # Two significant digits.
    return None


def _inner_splits(targets: Targets, rows: Ints, seed: int) -> list[Split]:
    piles = deal(targets.take(rows), _INNER_FOLDS, seed)
    folds = [Split(rows[piles != pile], rows[piles == pile]) for pile in np.unique(piles)]
    return folds if len(folds) > 1 else [Split(rows, rows)]  # All one group: nothing to hold out.


def _predictions(
    study: Study, assessment: Assessment, count: int, members_of: dict[str, list[str]]
) -> dict[str, csr_array]:
    """Predict every held-out row from `count` labels. Even calibration sees no other label."""
    inner_of: dict[Split, list[Split]] = {}  # Each smaller split, and the folds that calibrate it.
    for number, split in enumerate(assessment.splits):
        seed = study.seed + number
        rows = np.sort(np.random.default_rng(seed).permutation(split.train)[:count])
        inner_of[Split(rows, split.held)] = _inner_splits(study.targets, rows, seed)
    splits = [split for outer, inner in inner_of.items() for split in (outer, *inner)]
    trials = study.trials(list(assessment.candidates.values()), splits, measure=False)
    scores = {(trial.name, splits[trial.split]): trial.scores for trial in trials}

    working = [name for name in assessment.candidates if name not in study.runner.failed]
    predicted: dict[str, list[csr_array]] = {
        name: [] for name, members in members_of.items() if set(members) <= set(working)
    }
    for outer, inner in inner_of.items():
        inner_trials = [
            Trial(name, number, scores[name, split])
            for number, split in enumerate(inner)
            for name in working
        ]
        prior = study.targets.take(outer.train).prior
        held_out = HeldOutScores(
            study.targets, inner, inner_trials, study.metric, study.class_weights, prior
        )
        for name, parts in predicted.items():
            members = members_of[name]
            calibration, decision = held_out.settle(members)
            logits = calibration.logits(np.stack([scores[member, outer] for member in members]))
            parts.append(decision.choose(to_probabilities(logits, study.targets.multi)))
    return {name: vstack(parts, "csr") for name, parts in predicted.items()}


def _series(name: str, by_count: list[csr_array], assessment: Assessment) -> CurveSeries:
    targets, metric = assessment.held_out.targets, assessment.held_out.metric
    series: CurveSeries = {"name": name, "scores": [], "low": [], "high": []}
    for predicted in by_count:
        low, high = interval(assessment.ranking.bootstrap.scores(predicted, metric))
        series["scores"].append(targets.tally(predicted).summary()[metric])
        series["low"].append(low)
        series["high"].append(high)
    return series


def _summary(
    winner: str, baseline: str, counts: list[int], scores: list[float], needs: list[int | None]
) -> str:
    if len(counts) < 2:
        return f"With {counts[0]:,} labels {winner} scores {percent(scores[0])}."
    sentences = []
    if winner != baseline:
        for count, score, needed in zip(counts[:-1], scores, needs, strict=False):
            if needed is None:
                amount = f"more than {counts[-1]:,}"
            elif needed <= count:
                amount = "no more"
            else:
                amount = f"about {needed:,}"
            sentences.append(
                f"With {count:,} labels the winner scores {percent(score)}; {baseline} needs "
                f"{amount} for that."
            )
    gain = 100 * (scores[-1] - scores[-2])
    sentences.append(
        f"Going from {counts[-2]:,} labels to {counts[-1]:,} changed the winner's score by "
        f"{gain:+z.1f} points."
    )
    return " ".join(sentences)
