"""Bring the winner within a size, and measure what that costs.

The model is pruned and rounded until it fits. Then each split's model is trained again and shrunk
just as coarsely. Their held-out scores give the cost, and the small model's own calibration,
decision rule, promises and familiarity, and its line in the ranking.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf, sqrt
from typing import NamedTuple

from ownwords.classify.classifier import Classifier
from ownwords.classify.evaluating.metrics import METRIC_NAMES
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.rounding import Coarseness, can_prune, rounder_for
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import positive
from ownwords.runtime.progress import listening, task
from ownwords.runtime.wording import percent
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import HeldOutScores, Settled
from ownwords.selection.ranking import Gap
from ownwords.selection.summary.result_types import SizeCost, SizeResult
from ownwords.selection.trials import Trial
from ownwords.selection.winner.refit import Refit
from ownwords.storage.folder import saved_size

Finish = Callable[[Classifier, Assessment], Classifier]  # Adds what else is saved with a model.

_MEGABYTE = 1_000_000
_LEAST_MEGABYTES = 0.05  # The settings and held-out answers take about half of this.
_RECORD_SHARE = 0.2  # Of the size, for the track record before it is packed.
_RESERVE = 1500  # Bytes, for the record of the cost and the small model's line in the ranking.
_FULL_ENOUGH = 0.99

_FINEST, _HARMLESS, _COARSEST = 1e-5, 5e-5, 100.0  # Values of `Coarseness.noise`.
_WIDTHS = (16, 32, 64, 128, 256)
_MOST_HALVINGS = 12


class CannotShrinkError(InputError):
    """Even with almost no features left, no candidate is small enough."""


class Shrunk(NamedTuple):
    """A model that is small enough. If it had to be pruned, it is the assessment's winner."""

    model: Classifier
    assessment: Assessment
    size: SizeResult


def checked_size(megabytes: object) -> float:
    """Refuse a size that no model could meet."""
    size = positive(option("max_size"), megabytes)
    if size < _LEAST_MEGABYTES:
        raise InputError(
            f"{option('max_size')} is {size:g}, and counts megabytes. A model's settings and "
            f"held-out answers would leave no room for its weights. "
            f"Give {_LEAST_MEGABYTES} or more."
        )
    return size


def refuse_large_encoders(candidates: Sequence[Candidate], megabytes: float) -> None:
    """Refuse, before it reads any text, a given encoder that is larger than the model may be."""
    for candidate in candidates:
        given = candidate.encoder
        if given is None or not candidate.method.trainer().updates_whole_encoder:
            continue
        size = saved_size("encoder", {"encoder": given.model.state(), "packed": True})
        if size > megabytes * _MEGABYTE:
            remedy = "leave it out"
            if "transformer" in candidate.method.trainer().takes:
                remedy += f", or keep only its word vectors with {option('method', 'distilled')}"
            raise InputError(
                f"{given.name} takes {_megabytes(size)} and cannot be pruned, so no model that "
                f"uses it fits {option('max_size', f'{megabytes:g}')}. Allow more, or {remedy}."
            )


def shrink(
    full: Classifier, winner: Refit, assessment: Assessment, megabytes: float, finish: Finish
) -> Shrunk:
    """Bring the winner's finished model within so many megabytes, if it is not already."""
    limit = int(min(megabytes, 1e9) * _MEGABYTE)
    model, full_size = full, full.saved_size()
    size = full_size
    if full_size > limit:
        model, assessment = _best_within(limit, winner, assessment, finish)
        size = model.saved_size()
    cost = model.about.get("shrunk")
    result: SizeResult = {
        "max_size": megabytes,
        "megabytes": size / _MEGABYTE,
        "full_megabytes": full_size / _MEGABYTE,
        "cost": cost,
        "sentence": _sentence(size, full_size, cost, winner),
    }
    return Shrunk(model, assessment, result)


def _best_within(
    limit: int, winner: Refit, assessment: Assessment, finish: Finish
) -> tuple[Classifier, Assessment]:
    least = inf
    for names in _blends_to_try(assessment):
        is_winner = names == tuple(winner.names)
        refit = winner if is_winner else Refit.of(winner.study, assessment, names)
        search, room = _Search(refit, assessment, limit, finish), limit - _RESERVE
        while search.smallest <= room:
            model, with_shrunk = search.finished(search.finest_within(room))
            excess = model.saved_size() - limit
            if excess <= 0:
                return model, with_shrunk
            room -= excess + _RESERVE  # Its own track record packed worse than the full model's.
        least = min(least, search.smallest + limit - room)
    remedy = "Allow more."
    if not any(can_prune(c.method.name) for c in assessment.candidates.values()):
        remedy = f"Allow more, or add a method that can be pruned: {option('method', 'auto')}."
    raise CannotShrinkError(
        f"No candidate fits {option('max_size', f'{limit / _MEGABYTE:g}')}: the smallest would "
        f"take {_megabytes(least)}. {remedy}"
    )


def _blends_to_try(assessment: Assessment) -> list[tuple[str, ...]]:
    """Return the winner, then those of its members that can be pruned, then the best such one."""
    prunable = [
        entry.name
        for entry in assessment.ranking.entries
        if len(entry.members) == 1 and can_prune(assessment.candidates[entry.name].method.name)
    ]
    winner = assessment.winner.members
    blends = winner, tuple(name for name in winner if name in prunable), tuple(prunable[:1])
    return [blend for blend in dict.fromkeys(blends) if blend]


class _Search:
    """Finds how coarse one refitted candidate must be, by packing it."""

    def __init__(self, refit: Refit, assessment: Assessment, limit: int, finish: Finish) -> None:
        self._refit = refit
        self._assessment = assessment
        self._finish = finish
        self._record_bytes = int(limit * _RECORD_SHARE)
        self._full = finish(refit.assemble(refit.members, self._record_bytes), assessment)
        self.smallest = self._size(Coarseness(_COARSEST, _WIDTHS[0]))

    def finest_within(self, room: int) -> Coarseness:
        """Widen the text vectors while that costs no accuracy, then spend the rest on the noise."""
        width = _WIDTHS[0]
        with task("Shrinking the model", _MOST_HALVINGS) as progress:
            for wider in _WIDTHS[1:]:
                if self._size(Coarseness(_HARMLESS, wider)) > room:
                    break
                width = wider
            too_fine, fits = _FINEST, _COARSEST
            for _ in range(_MOST_HALVINGS):
                noise = sqrt(too_fine * fits)
                size = self._size(Coarseness(noise, width))
                too_fine, fits = (noise, fits) if size > room else (too_fine, noise)
                if _FULL_ENOUGH * room <= size <= room:
                    break
                progress.advance()
        return Coarseness(fits, width)

    def finished(self, coarseness: Coarseness) -> tuple[Classifier, Assessment]:
        """Return the small model, calibrated on the held-out scores of models as small."""
        refit, before = self._refit, self._assessment
        members, after = [rounder.shrunk(coarseness) for rounder in refit.rounders], before
        if refit.settled is not None:
            held_out = _held_out_scores(refit, before, coarseness)
            outcome = replace(held_out.outcome(refit.names, final=True), shrunk=True)
            refit = refit.settled_as(Settled.of(held_out, outcome))
            after = before.with_shrunk(outcome, refit.study.seed)
        model = self._finish(refit.assemble(members, self._record_bytes).trimmed(), after)
        about = {**model.about, "shrunk": _cost(refit.names, before, after)}
        return replace(model, about=about, packed=True), after

    def _size(self, coarseness: Coarseness) -> int:
        members = self._refit.scaled([one.shrunk(coarseness) for one in self._refit.rounders])
        return replace(self._full, members=members, packed=True).trimmed().saved_size()


def _held_out_scores(refit: Refit, assessment: Assessment, coarseness: Coarseness) -> HeldOutScores:
    """Repeat the members' trials, shrinking each model before it is scored."""
    study, splits, candidates = refit.study, assessment.splits, assessment.candidates
    weights = dict(zip(refit.names, refit.calibration.weights, strict=True))
    # A member that loses no feature would score as it did, and may be slow to train.
    pruned = [name for name in refit.names if can_prune(candidates[name].method.name)]
    trials = [trial for trial in assessment.trials if trial.name in weights.keys() - pruned]
    with task("Scoring the smaller model", len(splits)) as progress:
        for number, split in enumerate(splits):
            documents, held = (study.data.labelled.take(rows) for rows in (split.train, split.held))
            targets = study.targets.take(split.train)
            for name in pruned:
                learner = study.learner(candidates[name])
                with listening(None):
                    member = learner.fit(documents, targets, study.seed + number, study.workers)
                small = rounder_for(member, weights[name], documents, study.data).shrunk(coarseness)
                trials.append(Trial(name, number, small.scores(held, study.workers)))
            progress.advance()
    return HeldOutScores(study.targets, splits, trials, study.metric, study.class_weights)


def _cost(names: Sequence[str], before: Assessment, after: Assessment) -> SizeCost:
    """Compare the small model's held-out answers with the full winner's."""
    if not after.winner.shrunk:
        return {"members": list(names), "scores": None, "gap_interval": None, "agreement": None}
    gap = after.ranking.gap(after.winner.name, before.winner.name)
    differs = (before.winner.predicted != after.winner.predicted).sum(1) > 0
    return {
        "members": list(names),
        "scores": [one.ranking.entries[0].score for one in (before, after)],
        "gap_interval": [gap.low, gap.high],
        "agreement": 1 - float(differs.mean()),
    }


def _sentence(size: int, full_size: int, cost: SizeCost | None, winner: Refit) -> str:
    if cost is None:
        return f"The model takes {_megabytes(size)}, so nothing had to be pruned."
    sentence = f"The model was shrunk from {_megabytes(full_size)} to {_megabytes(size)}."
    if cost["members"] != list(winner.names):
        sentence = (
            f"The winner takes {_megabytes(full_size)} and cannot be pruned far enough, so the "
            f"saved model is {' + '.join(cost['members'])}, in {_megabytes(size)}."
        )
    if cost["scores"] is None or cost["gap_interval"] is None or cost["agreement"] is None:
        return f"{sentence} With no held-out texts, what that cost could not be measured."
    (before, after), study = cost["scores"], winner.study
    return (
        f"{sentence} On the {study.validation.noun}, that took {METRIC_NAMES[study.metric]} from "
        f"{percent(before)} to {percent(after)}: {Gap(after - before, *cost['gap_interval'])}. "
        f"{percent(cost['agreement'])} of the answers stayed the same."
    )


def _megabytes(size: float) -> str:
    megabytes = size / _MEGABYTE
    return f"{megabytes:,.0f} MB" if megabytes >= 100 else f"{megabytes:.3g} MB"
