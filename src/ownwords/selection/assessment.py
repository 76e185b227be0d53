"""Run a study's candidates on some splits, and rank them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ownwords.classify.training.candidates import Candidate
from ownwords.selection.held_out import HeldOutScores, Outcome
from ownwords.selection.ranking import VERY_FEW_LABELS, Ranking, outcomes_of
from ownwords.selection.splitting.splits import Split
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import RankingRecord
from ownwords.selection.summary.unmeasured import nothing_held_out, without_scores
from ownwords.selection.trials import Trial


@dataclass(frozen=True, eq=False)
class Assessment:
    """The evidence about some candidates, all from the same splits."""

    candidates: dict[str, Candidate]  # Those that did not fail, by name.
    splits: Sequence[Split]
    trials: list[Trial]
    held_out: HeldOutScores
    ranking: Ranking

    @classmethod
    def of(
        cls,
        study: Study,
        candidates: Sequence[Candidate],
        splits: Sequence[Split],
        blends: bool = True,
    ) -> Self:
        """Run the trials, then rank the candidates and, with `blends`, their blends."""
        if splits:
            trials, targets = study.trials(candidates, splits), study.targets
            held_out = HeldOutScores(targets, splits, trials, study.metric, study.class_weights)
        else:
            trials, held_out = [], nothing_held_out(study, candidates)
        working = {c.name: c for c in candidates if c.name not in study.runner.failed}
        encoders = [name for name, c in working.items() if c.encoder]
        default_blend = _default_blend(study, list(working.values()))
        outcomes = outcomes_of(
            held_out, list(working), blends, encoders, default_blend, study.workers
        )
        costs = {name: c.cost for name, c in working.items()}
        ranking = Ranking(held_out, outcomes, costs, study.seed, default_blend)
        winner = ranking.outcomes[ranking.entries[0].name]
        if held_out.measured and not held_out.targets.multi:
            probabilities = held_out.outcome(winner.members, final=True).probabilities
            ranking.outcomes[winner.name] = replace(winner, probabilities=probabilities)
        return cls(working, splits, trials, held_out, ranking)

    def with_shrunk(self, outcome: Outcome, seed: int) -> Self:
        """Return the assessment with a shrunk model's predictions added, as its winner."""
        outcomes = [*self.ranking.outcomes.values(), outcome]
        costs = {name: candidate.cost for name, candidate in self.candidates.items()}
        return replace(self, ranking=Ranking(self.held_out, outcomes, costs, seed))

    @property
    def winner(self) -> Outcome:
        """The chosen candidate's held-out predictions, calibrated as the finished model is."""
        return self.ranking.outcomes[self.ranking.entries[0].name]

    def records(self) -> list[RankingRecord]:
        """Return the ranking as plain data, the winner first."""
        records = [entry.record() for entry in self.ranking.entries]
        return records if self.held_out.measured else list(map(without_scores, records))


def _default_blend(study: Study, candidates: list[Candidate]) -> list[str]:
    """Name the members that win unless the held-out rows show better.

    With very few labels, methods that also learn from unlabelled texts are far ahead, and the
    rows are too few to find the others' weights. So the others are left out.
    """
    members = [candidate for candidate in candidates if candidate.method.in_default_blend]
    if len(study.targets) <= VERY_FEW_LABELS and study.data.to_guess(study.data.sample):
        members = [member for member in members if member.method.trainer().guesses_labels]
    return [member.name for member in members]
