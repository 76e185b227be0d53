"""Rank the candidates and their blends, and choose one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ownwords.classify.deciding.costs import CostFigures, cost_figures
from ownwords.runtime.progress import task
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.selection.held_out import HeldOutScores, Outcome
from ownwords.selection.paired import Bootstrap, interval, score_interval
from ownwords.selection.summary.result_types import RankingRecord

VERY_FEW_LABELS = 60
_LARGEST_BLEND = 4
_PARTNER = "content"  # Each of the user's encoders is also tried in a blend with this method.
_SAME_LOSS = 1.01  # Log losses within this factor count as equal.
_SCORES_FOR_THREADS = 200_000  # Fewer are calibrated mostly in Python, where threads only wait.


@dataclass(frozen=True)
class RankedCandidate:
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
    cost_figures: CostFigures = field(default_factory=CostFigures)
    shrunk: bool = False

    @property
    def clearly_behind(self) -> bool:
        """Whether the interval of its gap to the winner leaves out zero."""
        return self.behind_interval[0] > 0

    def record(self) -> RankingRecord:
        """Return it as the results and a saved model hold it."""
        return {
            "name": self.name,
            "members": list(self.members),
            "score": self.score,
            "interval": list(self.interval),
            "behind": self.behind,
            "behind_interval": list(self.behind_interval),
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "macro_f1": self.macro_f1,
            "micro_f1": self.micro_f1,
            "log_loss": self.log_loss,
            **self.cost_figures,
        }


@dataclass(frozen=True)
class Gap:
    """One candidate's score minus another's, with its paired 95% interval."""

    size: float
    low: float
    high: float

    @property
    def is_gain(self) -> bool:
        """Whether the first is clearly ahead."""
        return self.low > 0

    @property
    def is_loss(self) -> bool:
        """Whether the first is clearly behind."""
        return self.high < 0

    def __str__(self) -> str:
        size, low, high = (f"{100 * value:+z.1f}" for value in (self.size, self.low, self.high))
        return f"{size} points (likely {low} to {high})"


def outcomes_of(
    held_out: HeldOutScores,
    names: list[str],
    with_blends: bool = True,
    encoders: Sequence[str] = (),
    default_blend: Sequence[str] = (),
    workers: Workers = SERIAL,
) -> list[Outcome]:
    """Predict the held-out rows with each candidate, some blends, and the majority baseline.

    The blends are of the best few, of each of `encoders` with content, and `default_blend`.
    """
    blend_steps = max(min(len(names), _LARGEST_BLEND) - 1, 0) if with_blends else 0
    if len(held_out.rows) * len(held_out.prior) < _SCORES_FOR_THREADS:
        workers = SERIAL
    outcomes = []
    with task("Calibrating and blending", len(names) + blend_steps) as progress:
        for outcome in workers.map(held_out.outcome, [[name] for name in names]):
            outcomes.append(outcome)
            progress.advance()
        if with_blends:
            by_loss = sorted(outcomes, key=lambda outcome: _mean_loss(held_out, outcome))
            blends = _blends([outcome.name for outcome in by_loss], encoders, default_blend)
            for outcome in workers.map(held_out.outcome, blends):
                outcomes.append(outcome)
                progress.advance(blend_steps / len(blends))
    return [*outcomes, held_out.majority()]


def _blends(
    best_first: list[str], encoders: Sequence[str], default_blend: Sequence[str]
) -> list[list[str]]:
    """Return the distinct blends to try, each with its best member first."""
    blends = [best_first[:size] for size in range(2, min(len(best_first), _LARGEST_BLEND) + 1)]
    pairs = [[encoder, _PARTNER] for encoder in encoders]
    for wanted in [*pairs, default_blend]:
        blend = [name for name in best_first if name in wanted]
        if len(blend) > 1 and blend not in blends:
            blends.append(blend)
    return blends


def _mean_loss(held_out: HeldOutScores, outcome: Outcome) -> float:
    if not held_out.measured:
        return 0.0  # All are equal, and so keep their order.
    weights = held_out.targets.sample_weights * held_out.teachable
    return float(outcome.losses @ weights / weights.sum())


def _loss_margin(held_out: HeldOutScores, outcome: Outcome, other: Outcome) -> float:
    """Return two standard errors of the difference between two log losses."""
    differences = (outcome.losses - other.losses)[held_out.teachable]
    weights = held_out.targets.sample_weights[held_out.teachable]
    shares = weights / weights.sum()
    return float(2 * np.linalg.norm(shares * (differences - shares @ differences)))


def _default(outcomes: list[Outcome], default_blend: Sequence[str]) -> Outcome:
    """Return the default blend or, if none of its methods was tried, the largest blend."""
    for outcome in outcomes:
        if outcome.members and set(outcome.members) == set(default_blend):
            return outcome
    return max(outcomes, key=lambda outcome: len(outcome.members))


class Ranking:
    """`entries` holds the winner, then the others from best to worst.

    Of the candidates that are not clearly behind the top score, those with the lowest log loss
    remain, as it is far less noisy than a count of errors. The cheapest of them wins.

    Few labels make even the loss noisy. So each is first raised by two standard errors of its
    difference from that of the default blend: to displace that blend takes evidence. Where
    nothing could be measured, it wins outright. A shrunk model wins whatever its score.
    """

    def __init__(
        self,
        held_out: HeldOutScores,
        outcomes: list[Outcome],
        costs: Mapping[str, int],
        seed: int,
        default_blend: Sequence[str] = (),
    ) -> None:
        self.bootstrap = Bootstrap(held_out.targets, seed)
        self.outcomes = {outcome.name: outcome for outcome in outcomes}
        targets, metric = held_out.targets, held_out.metric
        self._metrics = {
            outcome.name: targets.tally(outcome.predicted).summary() for outcome in outcomes
        }
        self._scores = {name: metrics[metric] for name, metrics in self._metrics.items()}
        self._draws = {
            outcome.name: self.bootstrap.scores(outcome.predicted, metric) for outcome in outcomes
        }
        self._cost_figures = {
            outcome.name: cost_figures(
                targets.matrix,
                outcome.predicted,
                targets.classes,
                held_out.costs,
                targets.sample_weights,
            )
            for outcome in outcomes
        }
        self._losses = {outcome.name: _mean_loss(held_out, outcome) for outcome in outcomes}

        best_first = sorted(
            self.outcomes, key=lambda name: (-self._scores[name], self._losses[name])
        )
        if shrunk := [outcome.name for outcome in outcomes if outcome.shrunk]:
            winner = shrunk[0]
        elif held_out.measured:
            winner = self._winner(best_first, held_out, costs, default_blend)
        else:
            best_first, winner = list(self.outcomes), _default(outcomes, default_blend).name
        others = [name for name in best_first if name != winner]
        self.entries = [self._entry(name, winner) for name in [winner, *others]]

    def gap(self, first: str, second: str) -> Gap:
        """Return the first one's score minus the second's."""
        return self.contrast([first], [second])

    def contrast(self, added: list[str], subtracted: list[str]) -> Gap:
        """Return a sum of scores minus another, as for the difference between two gaps."""
        scores, draws = self._scores, self._draws
        size = sum(scores[name] for name in added) - sum(scores[name] for name in subtracted)
        sizes = sum(draws[name] for name in added) - sum(draws[name] for name in subtracted)
        low, high = interval(np.asarray(sizes))
        return Gap(size, low, high)

    def _winner(
        self,
        best_first: list[str],
        held_out: HeldOutScores,
        costs: Mapping[str, int],
        default_blend: Sequence[str],
    ) -> str:
        models = [name for name in best_first if self.outcomes[name].members]
        level = [name for name in models if not self.gap(models[0], name).is_gain]
        finalists = self._with_lowest_loss(level, held_out, default_blend)
        return min(
            finalists, key=lambda name: sum(costs[member] for member in self.outcomes[name].members)
        )

    def _with_lowest_loss(
        self, names: list[str], held_out: HeldOutScores, default_blend: Sequence[str]
    ) -> list[str]:
        bounds = {name: self._losses[name] for name in names}
        fewest_members = 1 if len(held_out.rows) <= VERY_FEW_LABELS else 2
        for blend in self.outcomes.values():
            if len(blend.members) >= fewest_members and set(blend.members) == set(default_blend):
                for name in names:
                    bounds[name] += _loss_margin(held_out, self.outcomes[name], blend)
        return [name for name in names if bounds[name] <= min(bounds.values()) * _SAME_LOSS]

    def _entry(self, name: str, winner: str) -> RankedCandidate:
        score, metrics, behind = self._scores[name], self._metrics[name], self.gap(winner, name)
        return RankedCandidate(
            name=name,
            members=list(self.outcomes[name].members),
            score=score,
            interval=score_interval(score, self._draws[name], self.bootstrap.groups),
            behind=behind.size,
            behind_interval=[behind.low, behind.high],
            accuracy=metrics["accuracy"],
            balanced_accuracy=metrics["balanced_accuracy"],
            macro_f1=metrics["macro_f1"],
            micro_f1=metrics["micro_f1"],
            log_loss=self._losses[name],
            cost_figures=self._cost_figures[name],
            shrunk=self.outcomes[name].shrunk,
        )
