"""Rank the candidates and their blends, and choose one."""

from collections.abc import Mapping
from dataclasses import dataclass

from ownwords.classify.metrics import Tally
from ownwords.runtime.progress import task
from ownwords.studies.judging import Judge, Outcome
from ownwords.studies.paired import Bootstrap, interval

_LARGEST_BLEND = 4
_SAME_LOSS = 1.01  # Log losses within this factor count as equal.


@dataclass(frozen=True)
class Standing:
    """One line of the results. Scores run from 0 to 1; intervals are 95%."""

    name: str
    members: list[str]
    score: float  # By the chosen metric.
    interval: list[float]
    behind: float  # The winner's score minus this one.
    behind_interval: list[float]
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    micro_f1: float
    log_loss: float

    @property
    def clearly_behind(self) -> bool:
        return self.behind_interval[0] > 0


def outcomes_of(judge: Judge, names: list[str], blends: bool = True) -> list[Outcome]:
    """Judge each candidate, then blends of the best two, three and four, then the majority."""
    sizes = range(2, min(len(names), _LARGEST_BLEND) + 1 if blends else 0)
    outcomes: list[Outcome] = []
    with task("Calibrating and blending", len(names) + len(sizes)) as progress:
        for name in names:
            outcomes.append(judge.outcome([name]))
            progress.advance()
        best = [outcome.name for outcome in sorted(outcomes, key=lambda o: _loss(judge, o))]
        for size in sizes:
            outcomes.append(judge.outcome(best[:size]))
            progress.advance()
    return [*outcomes, judge.majority()]


def _loss(judge: Judge, outcome: Outcome) -> float:
    return float(outcome.losses @ judge.teachable / max(judge.teachable.sum(), 1))


def rank(
    judge: Judge, outcomes: list[Outcome], costs: Mapping[str, int], seed: int
) -> list[Standing]:
    """Return the winner, then the others from best to worst.

    Of the candidates that are not clearly behind the top score, those with the lowest log loss
    remain, as it is far less noisy than a count of errors. The cheapest of them wins.
    """
    bootstrap, metric = Bootstrap(judge.targets, seed), judge.metric
    figures = {o: Tally.of(judge.targets.matrix, o.predicted).summary() for o in outcomes}
    draws = {outcome: bootstrap.scores(outcome.predicted, metric) for outcome in outcomes}
    ordered = sorted(outcomes, key=lambda o: (-figures[o][metric], _loss(judge, o)))
    models = [outcome for outcome in ordered if outcome.members]
    level = [o for o in models if interval(draws[models[0]] - draws[o])[0] <= 0]
    lowest = min(_loss(judge, outcome) for outcome in level)
    level = [outcome for outcome in level if _loss(judge, outcome) <= lowest * _SAME_LOSS]
    winner = min(level, key=lambda outcome: sum(costs[name] for name in outcome.members))
    return [
        Standing(
            outcome.name,
            list(outcome.members),
            figures[outcome][metric],
            interval(draws[outcome]),
            figures[winner][metric] - figures[outcome][metric],
            interval(draws[winner] - draws[outcome]),
            **figures[outcome],
            log_loss=_loss(judge, outcome),
        )
        for outcome in sorted(ordered, key=lambda outcome: outcome is not winner)
    ]
