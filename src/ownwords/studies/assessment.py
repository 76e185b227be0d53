"""Run a study's candidates on some splits, and rank them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ownwords.classify.candidates import Candidate
from ownwords.studies.judging import Judge
from ownwords.studies.ranking import Ranking, outcomes_of
from ownwords.studies.splits import Split
from ownwords.studies.study import Study
from ownwords.studies.trials import Trial


@dataclass(frozen=True, eq=False)
class Assessment:
    candidates: dict[str, Candidate]  # Those that did not fail.
    splits: Sequence[Split]
    trials: list[Trial]
    judge: Judge
    ranking: Ranking

    @classmethod
    def of(
        cls,
        study: Study,
        candidates: Sequence[Candidate],
        splits: Sequence[Split],
        blends: bool = True,
    ) -> Self:
        trials = study.trials(candidates, splits)
        working = {c.name: c for c in candidates if c.name not in study.failed}
        judge, costs = study.judge(splits, trials), {name: c.cost for name, c in working.items()}
        encoders = [name for name, candidate in working.items() if candidate.encoder]
        staples = [name for name, candidate in working.items() if candidate.method.staple]
        outcomes = outcomes_of(judge, list(working), blends, encoders, staples)
        ranking = Ranking(judge, outcomes, costs, study.seed, staples)
        return cls(working, splits, trials, judge, ranking)
