"""Gather everything that a report shows, in the layout of `result_types`."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from ownwords.classify.evaluating.evaluation import AnswerFigures, answer_figures
from ownwords.runtime.arrays import Floats
from ownwords.runtime.machine import describe_machine
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import HeldOutScores, Outcome
from ownwords.selection.ranking import RankedCandidate
from ownwords.selection.splitting.validation import about_chosen_rows
from ownwords.selection.study import Study
from ownwords.selection.summary.answers import answers_of
from ownwords.selection.summary.more_labels import more_labels
from ownwords.selection.summary.result_types import (
    CandidateResult,
    ComparisonResults,
    Costs,
    EpochScores,
    NamedCoverage,
    SizeResult,
)
from ownwords.selection.summary.samples import map_sample, mistakes_of
from ownwords.selection.summary.unmeasured import without_scores
from ownwords.selection.summary.verdict import (
    chosen_rows_verdict,
    names_verdict,
    unmeasured_verdict,
    verdict,
)
from ownwords.vectors.analysis.coverage import coverage

__all__ = ["ComparisonResults", "Evidence", "evidence_of", "verdict_of", "with_size"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a report is written from."""

    results: ComparisonResults
    map_vectors: Floats | None  # One row for each point of the results' map.


def evidence_of(study: Study, assessment: Assessment, command: str) -> Evidence:
    """Describe an assessment. The job adds any label curves, named study and command line."""
    targets, held_out, entries = study.targets, assessment.held_out, assessment.ranking.entries
    winner = assessment.ranking.outcomes[entries[0].name]
    validation = study.validation
    noun = "texts chosen for labelling" if validation.scores_chosen_rows else validation.noun
    sample, map_vectors = map_sample(study, assessment)
    coverages = _coverages(study)
    language_warnings = [entry["warning"] for entry in coverages if entry["warning"]]
    results: ComparisonResults = {
        "ownwords_report": 1,
        "command": command,
        "winner": winner.name,
        "verdict": verdict_of(study, assessment),
        "answers": answers_of(assessment),
        "measured": held_out.measured,
        "metric": study.metric,
        "multi_label": targets.multi,
        "weighted": targets.is_weighted,
        "labelled": len(validation.training_rows),
        "unlabelled": len(study.data.corpus) - len(targets),
        "held_out": len(np.unique(held_out.rows)) if assessment.splits else 0,
        "validation": {"kind": validation.kind, "noun": noun, "note": validation.note},
        "trials": len(assessment.splits),
        "classes": targets.classes,
        "class_counts": targets.take(validation.training_rows).counts.tolist(),
        "candidates": [_candidate(assessment, entry) for entry in entries],
        "failed": study.runner.failures(),
        "warnings": [*study.warnings, *language_warnings],
        "notes": _notes(study, assessment),
        "curves": None,
        "coverage": coverages,
        "evaluation": _evaluation(held_out, winner),
        "mistakes": mistakes_of(study, held_out, winner) if held_out.measured else [],
        "map": sample,
        "study": None,
        "run": {"command": None, "read_seconds": study.read_seconds, **describe_machine()},
    }
    if validation.scores_chosen_rows:
        results["validation"]["chosen"] = True
    if not held_out.measured:
        results["candidates"] = list(map(without_scores, results["candidates"]))
        results["answers"], results["evaluation"] = [], None
        results["notes"] = list(study.data.notes)
    if command == "fit":  # `compare` has label curves for this.
        is_telling = held_out.measured and not validation.scores_chosen_rows
        results["more_labels"] = more_labels(study, assessment) if is_telling else None
    return Evidence(results, map_vectors)


def verdict_of(study: Study, assessment: Assessment) -> str:
    """Say in plain words what to use, and how good it is."""
    entries, held_out = assessment.ranking.entries, assessment.held_out
    if not assessment.splits:
        return names_verdict(len(study.validation.training_rows), study.validation.remedy)
    if not held_out.measured:
        return unmeasured_verdict(entries[0], study.validation.remedy)
    if study.validation.scores_chosen_rows:
        return chosen_rows_verdict(entries[0], about_chosen_rows(study.validation, study.targets))
    rows, noun = len(np.unique(held_out.rows)), study.validation.noun
    return verdict(entries, study.metric, rows, held_out.untestable_share, noun=noun)


def with_size(
    evidence: Evidence, size: SizeResult, study: Study, assessment: Assessment
) -> Evidence:
    """Add how a size was met. If the assessment has gained a shrunk winner, describe that one."""
    results, winner, held_out = evidence.results.copy(), assessment.winner, assessment.held_out
    results["size"] = size
    if winner.shrunk:
        results["winner"] = winner.name
        results["verdict"] = verdict_of(study, assessment)
        results["candidates"] = [_candidate(assessment, e) for e in assessment.ranking.entries]
        results["candidates"][0]["megabytes"] = size["megabytes"]
        results["candidates"][0]["description"] += ", pruned and rounded"
        results["evaluation"] = _evaluation(held_out, winner)
        results["mistakes"] = mistakes_of(study, held_out, winner)
    return replace(evidence, results=results)


def _candidate(assessment: Assessment, entry: RankedCandidate) -> CandidateResult:
    if len(entry.members) == 1:
        description = assessment.candidates[entry.members[0]].description
        costs = _costs(assessment, entry.members[0])
    else:
        description = _description(entry, assessment.held_out)
        costs = _added_up([_costs(assessment, name) for name in entry.members])
    scores = _trial_scores(assessment, entry.name)
    return {
        **entry.record(),
        "description": description,
        "trial_scores": scores,
        "median": median(scores) if scores else 0.0,
        **costs,
    }


def _description(entry: RankedCandidate, held_out: HeldOutScores) -> str:
    """Describe a blend, or the baseline that has no members."""
    if entry.members:
        return f"a blend of {', '.join(entry.members[:-1])} and {entry.members[-1]}"
    return f"always the {'commonest' if held_out.targets.costs is None else 'cheapest'} label"


def _trial_scores(assessment: Assessment, name: str) -> list[float]:
    held_out, predicted = assessment.held_out, assessment.ranking.outcomes[name].predicted
    in_trial = held_out.split_of == np.arange(len(assessment.splits))[:, None]  # (trials, rows)
    tally = held_out.targets.tally(predicted, in_trial.astype(np.float32))
    return getattr(tally, held_out.metric).tolist()


def _costs(assessment: Assessment, name: str) -> Costs:
    """Return a single candidate's costs, as medians over its trials."""
    candidate = assessment.candidates[name]
    loaded = candidate.vectors or candidate.encoder
    trials = [trial for trial in assessment.trials if trial.name == name]

    def median_cost(key: str) -> float:
        measured = [trial.costs[key] for trial in trials if key in trial.costs]
        return median(measured) if measured else 0.0

    histories = [trial.epochs for trial in trials if trial.epochs]
    seconds = [float(np.mean([epoch["seconds"] for epoch in history])) for history in histories]
    peaks = [max(epoch["accuracy"] for epoch in history) for history in histories]
    return {
        "load_seconds": loaded.seconds if loaded else 0.0,
        "prepare_seconds": median_cost("prepare_seconds"),
        "fit_seconds": median_cost("fit_seconds"),
        "megabytes": median_cost("megabytes"),
        "texts_per_second": median_cost("texts_per_second"),
        "epochs": [_median_epoch(epochs) for epochs in zip(*histories, strict=False)],
        "epoch_seconds": median(seconds) if histories else None,
        "best_accuracy": median(peaks) if histories else None,
    }


def _median_epoch(epochs: tuple[dict[str, float], ...]) -> EpochScores:
    """Sum up the same epoch of every trial."""
    return {
        "accuracy": median(epoch["accuracy"] for epoch in epochs),
        "macro_f1": median(epoch["macro_f1"] for epoch in epochs),
        "loss": median(epoch["loss"] for epoch in epochs),
        "seconds": median(epoch["seconds"] for epoch in epochs),
    }


def _added_up(members: list[Costs]) -> Costs:
    """Return the costs of a blend or, with no members, of the majority baseline."""
    speeds = [costs["texts_per_second"] for costs in members]
    seconds_a_text = sum(1 / speed for speed in speeds if speed)
    return {
        "load_seconds": sum(costs["load_seconds"] for costs in members),
        "prepare_seconds": sum(costs["prepare_seconds"] for costs in members),
        "fit_seconds": sum(costs["fit_seconds"] for costs in members),
        "megabytes": sum(costs["megabytes"] for costs in members),
        "texts_per_second": 1 / seconds_a_text if seconds_a_text else None,
        "epochs": [],
        "epoch_seconds": None,
        "best_accuracy": None,
    }


def _evaluation(held_out: HeldOutScores, winner: Outcome) -> AnswerFigures:
    targets = held_out.targets
    return answer_figures(
        targets.matrix,
        winner.predicted,
        winner.probabilities[winner.predicted.nonzero()],
        targets.classes,
        held_out.costs,
        targets.sample_weights,
    )


def _coverages(study: Study) -> list[NamedCoverage]:
    texts, targets = study.data.labelled, study.targets
    if not len(texts):
        return []
    coverages: list[NamedCoverage] = []
    for offered in study.vectors:
        missed = coverage(
            offered.vectors,
            texts.vocabulary,
            texts.ids,
            texts.offsets,
            labels=targets.matrix,
            classes=targets.classes,
        )
        coverages.append({"name": offered.name, **missed})
    return coverages


def _notes(study: Study, assessment: Assessment) -> list[str]:
    notes = [
        f"{study.validation.note} Intervals come from resampling the held-out rows.",
        "Work that uses no label (the vocabulary, in-domain vectors) may have seen the held-out "
        "texts, but never their labels.",
    ]
    if study.targets.is_weighted:
        notes.append("Each row counts by its weight in training and in scores, but not in counts.")
    if len(assessment.candidates) > 1:
        notes.append(
            "The winner was picked on these same texts, so its score is a little optimistic."
        )
    if any(trial.epochs for trial in assessment.trials):
        notes.append(
            "Scores by epoch are the network's own, before calibration and tuned thresholds, so "
            "they can differ from those in the ranking."
        )
    if any(len(entry.members) > 1 for entry in assessment.ranking.entries):
        notes.append("A blend's costs are its members' added up, which overstates them a little.")
    if study.runner.resumed:
        notes.append("Some trials were kept from an earlier run, and their times are that run's.")
    return notes + study.data.notes
