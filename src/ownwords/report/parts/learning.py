"""How scores grow: with epochs, with labels, and with the words that have a vector."""

from dataclasses import dataclass
from typing import Literal

from ownwords.report.parts import words
from ownwords.report.parts.axes import Axis, log_axis, number_axis, share_axis
from ownwords.report.parts.charts import (
    Chart,
    ChartPoint,
    ChartSeries,
    LineStyle,
    heights,
    line_styles,
)
from ownwords.report.parts.ranking import RankedRow
from ownwords.selection.summary.result_types import LabelCurves, MissingWordsStep, StudyResults

Measure = Literal["accuracy", "macro_f1", "loss"]

_MEASURES: dict[Measure, str] = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "loss": "Loss"}
_MOST_BANDS = 4


class StyledRow(RankedRow):
    """A candidate with the style of its line."""

    style: LineStyle


@dataclass(frozen=True)
class EpochCharts:
    """The candidates that train in epochs, in groups that are drawn side by side."""

    legend: list[LineStyle]
    groups: dict[str, list[StyledRow]]  # By title. A lone group has an empty one.
    slowest: float  # The longest time per epoch.
    scale: Axis  # Of the best accuracies.
    charts: dict[str, list[Chart]]  # For each measure, a chart of each group.


@dataclass(frozen=True)
class CurveChart:
    """The score against the number of labels."""

    legend: list[LineStyle]
    chart: Chart


def _arm(name: str) -> str:
    """A study names its variants after their arm, as in "frozen, dense Adam"."""
    return name.partition(",")[0]


def epochs(rows: list[RankedRow], study: StudyResults | None) -> EpochCharts | None:
    """Chart the candidates that train in epochs. A study has its arms, under each optimiser."""
    trained = {row["name"]: row for row in rows if row["epochs"]}
    if study:
        names_by_title = {"Sparse updates": study["arms"], "Dense Adam": study["dense"]}
        legend_name = {name: _arm(name) for name in study["arms"] + study["dense"]}
    else:
        names_by_title = {"": list(trained)}
        legend_name = {name: name for name in trained}
    styles = {style.name: style for style in line_styles(dict.fromkeys(legend_name.values()))}

    groups = {}
    for title, names in names_by_title.items():
        members: list[StyledRow] = [
            {**trained[name], "style": styles[legend_name[name]]}
            for name in names
            if name in trained
        ]
        if members:
            groups[title] = members
    shown = [row for members in groups.values() for row in members]
    if not shown:
        return None

    charts = {
        title: of_groups
        for measure, title in _MEASURES.items()
        if (of_groups := _by_epoch(list(groups.values()), measure))
    }
    return EpochCharts(
        legend=list(styles.values()),
        groups=groups,
        slowest=max(row["epoch_seconds"] or 0 for row in shown) or 1,
        scale=share_axis("", (row["best_accuracy"] or 0 for row in shown)),
        charts=charts,
    )


def _by_epoch(groups: list[list[StyledRow]], measure: Measure) -> list[Chart]:
    """Chart each group on the same axes, so that they can be compared. The best lies on top."""
    lines = [[_epoch_line(row, measure) for row in reversed(rows)] for rows in groups]
    values = [value for of_group in lines for value in heights(of_group)]
    if not values:
        return []
    most_epochs = max(len(row["epochs"]) for rows in groups for row in rows)
    x_axis = number_axis("Epoch", [1, most_epochs], least_step=1)
    y_axis = (number_axis if measure == "loss" else share_axis)(_MEASURES[measure], values)
    return [Chart(x_axis, y_axis, of_group) for of_group in lines]


def _epoch_line(row: StyledRow, measure: Measure) -> ChartSeries:
    show = words.rate if measure == "loss" else words.percent
    points = [
        ChartPoint(number, epoch[measure], [row["name"], f"Epoch {number}: {show(epoch[measure])}"])
        for number, epoch in enumerate(row["epochs"], 1)
        if epoch[measure] is not None  # None stands for NaN.
    ]
    return ChartSeries(points, row["style"])


def controls(rows: list[RankedRow], study: StudyResults | None) -> list[RankedRow]:
    """Return a study's controls, each below the arms that it varies."""
    if not study:
        return []
    by_name = {row["name"]: row for row in rows}
    names = [name for name in study["arms"] + study["dense"] + study["controls"] if name in by_name]
    varied_arms = dict.fromkeys(_arm(control) for control in study["controls"])
    return [by_name[name] for arm in varied_arms for name in names if _arm(name) == arm]


def label_curves(curves: LabelCurves | None, metric: str) -> CurveChart | None:
    """Chart each candidate by its number of labels. Of many, only two get a band."""
    if not curves or not curves["series"] or not curves["counts"]:
        return None
    counts, all_series = curves["counts"], curves["series"]
    legend = line_styles(series["name"] for series in all_series)
    lines = []
    for series, style in zip(all_series, legend, strict=True):
        is_winner = series is all_series[0]
        banded = len(all_series) <= _MOST_BANDS or is_winner or series["name"] == curves["baseline"]
        points = []
        readings = zip(counts, series["scores"], series["low"], series["high"], strict=False)
        for count, score, low, high in readings:
            if None in (score, low, high):  # None stands for NaN.
                continue
            reading = f"{count:,} labels: {words.percent(score)} ({words.span([low, high])})"
            interval = (low, high) if banded else None
            points.append(ChartPoint(count, score, [series["name"], reading], interval))
        lines.append(ChartSeries(points, style))
    x_axis = log_axis("Labelled texts to learn from", counts, words.count, mark_values=True)
    y_axis = share_axis(words.capital(metric), heights(lines) or [0, 1])
    return CurveChart(legend, Chart(x_axis, y_axis, lines[::-1]))


def missing_words(study: StudyResults | None, metric: str) -> dict[str, Chart]:
    """Return the score against the share without a vector, of distinct and of running words."""
    if not study or not study["missing"]:
        return {}
    return {
        "Distinct words": _by_missing_share(study["missing"], "types", "distinct", metric),
        "Running words": _by_missing_share(study["missing"], "tokens", "running", metric),
    }


def _by_missing_share(
    steps: list[MissingWordsStep], key: Literal["types", "tokens"], adjective: str, metric: str
) -> Chart:
    points = []
    for step in sorted(steps, key=lambda step: step[key]):
        tip = [
            f"{words.percent(step['score'])} ({words.span(step['interval'])})",
            f"{words.percent(step['types'])} of distinct words missing",
            f"{words.percent(step['tokens'])} of running words missing",
        ]
        points.append(ChartPoint(step[key], step["score"], tip, step["interval"]))
    lines = [ChartSeries(points)]
    x_axis = share_axis(f"Share of {adjective} words without a vector", (dot.x for dot in points))
    return Chart(x_axis, share_axis(words.capital(metric), heights(lines)), lines)
