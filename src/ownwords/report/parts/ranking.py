"""The candidates in order, and their scores against what they cost."""

from collections.abc import Callable
from typing import Literal

from ownwords.report.parts import words
from ownwords.report.parts.axes import Axis, log_axis, share_axis
from ownwords.report.parts.charts import Chart, ChartPoint, ChartSeries, LineStyle, heights
from ownwords.selection.summary.result_types import CandidateResult, ComparisonResults

Status = Literal["winner", "level", "behind"]
CostKey = Literal["training_seconds", "texts_per_second", "megabytes"]

_COLOURS = {"winner": "var(--accent)", "level": "var(--level)", "behind": "var(--behind)"}
# Each chart's name, its cost, the title of that axis, and how a cost is written.
_COST_CHARTS: tuple[tuple[str, CostKey, str, Callable[[float], str]], ...] = (
    ("Training time", "training_seconds", "Time to load, prepare and fit", words.seconds),
    ("Prediction speed", "texts_per_second", "Texts a second, fastest first", words.rate),
    ("Model size", "megabytes", "Size of the model", words.size),
)


class RankedRow(CandidateResult):
    """A candidate with its number, how it stands to the winner, and its total training time."""

    number: int
    status: Status
    training_seconds: float


def ranked_rows(results: ComparisonResults) -> list[RankedRow]:
    """Return the candidates as the page lists them."""
    rows: list[RankedRow] = []
    for number, candidate in enumerate(results["candidates"], 1):
        stages = candidate["load_seconds"], candidate["prepare_seconds"], candidate["fit_seconds"]
        rows.append(
            {
                **candidate,
                "number": number,
                "status": _status(candidate, results["winner"]),
                "training_seconds": sum(seconds or 0 for seconds in stages),
            }
        )
    return rows


def members_of_winner(results: ComparisonResults) -> list[CandidateResult]:
    """Return the single models that the winner consists of."""
    by_name = {candidate["name"]: candidate for candidate in results["candidates"]}
    return [by_name[name] for name in by_name[results["winner"]]["members"]]


def _status(candidate: CandidateResult, winner: str) -> Status:
    if candidate["name"] == winner:
        return "winner"
    return "behind" if candidate["behind_interval"][0] > 0 else "level"


def scale_of(rows: list[RankedRow]) -> Axis:
    """Span the models' intervals, and the majority's unless it would squeeze them together."""
    model_ends = [end for row in rows if row["members"] for end in row["interval"]]
    all_ends = [end for row in rows for end in row["interval"]]
    if model_ends and max(all_ends) - min(all_ends) > 2 * (max(model_ends) - min(model_ends)):
        return share_axis("", [*model_ends, max(all_ends)])
    return share_axis("", all_ends)


def cost_charts(rows: list[RankedRow], metric: str) -> dict[str, Chart]:
    """Return a chart of the score against each kind of cost that was measured."""
    models = [row for row in reversed(rows) if row["members"]]  # The winner is drawn on top.
    charts = {}
    for name, key, title, show in _COST_CHARTS:
        dots = [_numbered_dot(row, cost, metric) for row in models if (cost := row[key])]
        if not dots:
            continue
        x_axis = log_axis(title, [dot.points[0].x for dot in dots], show)
        if key == "texts_per_second":  # Cheap is on the left in all three.
            x_axis = x_axis.reversed()
        charts[name] = Chart(x_axis, share_axis(words.capital(metric), heights(dots)), dots)
    return charts


def _numbered_dot(row: RankedRow, cost: float, metric: str) -> ChartSeries:
    tip = [
        row["name"],
        f"{words.percent(row['score'])} {metric}",
        f"{words.seconds(row['training_seconds'])} to train",
        f"{words.rate(row['texts_per_second'])} texts a second",
        words.size(row["megabytes"]),
    ]
    dot = ChartPoint(cost, row["score"], tip, label=str(row["number"]))
    return ChartSeries([dot], LineStyle(row["name"], _COLOURS[row["status"]]), joined=False)
