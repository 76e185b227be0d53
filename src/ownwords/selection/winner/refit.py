"""Train a ranked candidate on all labels, and put the finished model together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.member import Member
from ownwords.classify.training.calibration import Calibration, unfitted_calibration
from ownwords.classify.training.decision_tuning import untuned_decision
from ownwords.classify.training.rounding import Rounder, roundable_bytes, rounder_for
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import Settled
from ownwords.selection.study import Study
from ownwords.selection.winner.track_record import with_track_record
from ownwords.text.documents import Documents

_LARGE = 10_000_000  # Bytes of weights. A larger model is rounded lightly, and packed.
_WORTH_ROUNDING = 0.1  # A member with less than this share of them is left exact, to save time.


@dataclass(frozen=True, eq=False)
class Refit:
    """The members as their learners gave them, and what the held-out scores say of their blend."""

    study: Study
    names: Sequence[str]
    documents: Documents  # Those that the members were trained on.
    members: Sequence[Member]
    calibration: Calibration
    decision: Decision
    settled: Settled | None  # None if nothing could be held out.

    @classmethod
    def of(cls, study: Study, assessment: Assessment, names: Sequence[str]) -> Self:
        """Train these candidates. The user's validation rows are never trained on."""
        learners = [study.learner(assessment.candidates[name]) for name in names]
        settled = None
        if assessment.held_out.measured:
            outcome = assessment.winner
            if outcome.members != tuple(names):
                outcome = assessment.held_out.outcome(names, final=True)
            settled = Settled.of(assessment.held_out, outcome)
            calibration, decision = settled.calibration, settled.decision
        else:
            scales = np.array([learner.logit_scale for learner in learners])
            calibration = unfitted_calibration(scales, study.targets.prior, study.targets.multi)
            if study.start is not None:
                calibration = study.start.calibration(calibration, learners)
            decision = untuned_decision(study.targets, study.metric, study.class_weights)
        rows, documents, targets = (
            study.validation.training_rows,
            study.data.labelled,
            study.targets,
        )
        if len(rows) < len(targets):
            documents, targets = documents.take(rows), targets.take(rows)
        members = [one.fit(documents, targets, study.seed, study.workers) for one in learners]
        return cls(study, names, documents, members, calibration, decision, settled)

    @cached_property
    def rounders(self) -> list[Rounder]:
        """One for each member."""
        data = self.study.data
        typical = data.sample if data.must_guess and len(data.sample) else self.documents
        return [
            rounder_for(member, weight, typical, self.study.data)
            for member, weight in zip(self.members, self.calibration.weights, strict=True)
        ]

    def model(self) -> Classifier:
        """Return the model for when no size was asked for."""
        sizes = list(map(roundable_bytes, self.members))
        if sum(sizes) <= _LARGE:
            return self.assemble(self.members).trimmed()
        rounded = [
            rounder.lightly() if size >= _WORTH_ROUNDING * sum(sizes) else rounder.member
            for rounder, size in zip(self.rounders, sizes, strict=True)
        ]
        return replace(self.assemble(rounded).trimmed(), packed=True)

    def settled_as(self, settled: Settled) -> Self:
        """Return the refit under the calibration and decision rule of other held-out scores."""
        return replace(
            self, calibration=settled.calibration, decision=settled.decision, settled=settled
        )

    def scaled(self, members: Sequence[Member]) -> list[Member]:
        """Multiply each member, or what stands in for it, by its weight in the blend."""
        pairs = zip(members, self.calibration.weights, strict=True)
        return [member.scaled(weight) for member, weight in pairs]

    def assemble(self, members: Sequence[Member], record_bytes: int | None = None) -> Classifier:
        """Return a model of these members, with all n-grams and any track record."""
        study = self.study
        model = Classifier(
            tokenizer=study.data.corpus.tokenizer,
            ngrams=study.data.labelled.ngrams,
            members=self.scaled(members),
            bias=self.calibration.bias,
            classes=study.targets.classes,
            prior=study.targets.prior,
            decision=self.decision,
            knot_shifts=self.calibration.knot_shifts,
            symbols=study.data.symbols,
        )
        # Chosen texts are no ground for a promise, nor a measure of what is familiar.
        if self.settled is None or study.validation.scores_chosen_rows:
            return model
        return with_track_record(model, study, self.settled, record_bytes)
