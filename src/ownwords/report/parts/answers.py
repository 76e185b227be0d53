"""The parts about one model's answers, which the reports of `fit` and `evaluate` share."""

from dataclasses import dataclass

from ownwords.classify.deciding.precision import PrecisionPoint
from ownwords.classify.evaluating.evaluation import AnswerFigures
from ownwords.classify.evaluating.reliability import Reliability, reliability_sentence
from ownwords.report.parts import words
from ownwords.report.parts.axes import share_axis
from ownwords.report.parts.charts import GREY, Chart, ChartPoint, ChartSeries, LineStyle
from ownwords.report.parts.confusion import confusion

_LEAST_ANSWERED = 0.05  # The precision of fewer answers is mostly noise.
_SHARES_ANSWERED = 0.25, 0.5, 0.75, 0.9, 1.0
_GUIDE = LineStyle("", GREY, "dash")


@dataclass(frozen=True)
class PrecisionPart:
    """Precision against the share of texts answered, and some points of it for a table."""

    chart: Chart
    readings: list[PrecisionPoint]
    promised: float | None


@dataclass(frozen=True)
class CalibrationPart:
    """Accuracy against confidence, and what that comes to."""

    chart: Chart
    sentence: str


def answer_parts(figures: AnswerFigures | None, promised: float | None) -> dict[str, object]:
    """Return what their templates need. Results from an old pickle lack the newer figures."""
    curve = figures.get("precision_curve") if figures else None
    reliability = figures.get("reliability") if figures else None
    return {
        "precision": _precision(curve, promised) if curve else None,
        "confusion": confusion(figures),
        "calibration": _calibration(reliability) if reliability else None,
    }


def _precision(curve: list[PrecisionPoint], promised: float | None) -> PrecisionPart:
    shown = [point for point in curve if point["answered"] >= _LEAST_ANSWERED] or curve
    points = []
    for point in shown:
        tip = [
            f"{words.percent(point['precision'])} precision",
            f"{words.percent(point['answered'])} of texts answered",
            f"at a confidence of {words.threshold(point['threshold'])} or more",
        ]
        interval = point["low"], point["precision"]
        points.append(ChartPoint(point["answered"], point["precision"], tip, interval))
    series = [ChartSeries(points)]
    shares = [1, *(point["precision"] for point in shown), shown[-1]["low"]]
    if promised:
        series.insert(0, ChartSeries([ChartPoint(0, promised), ChartPoint(1, promised)], _GUIDE))
        shares.append(promised)
    chart = Chart(share_axis("Texts answered", [0, 1]), share_axis("Precision", shares), series)
    return PrecisionPart(chart, _readings(curve), promised)


def _readings(curve: list[PrecisionPoint]) -> list[PrecisionPoint]:
    """Return the distinct points nearest to some round shares. Of equals, the last counts."""
    nearest = [
        min(reversed(curve), key=lambda point: abs(point["answered"] - share))
        for share in _SHARES_ANSWERED
    ]
    return list({point["threshold"]: point for point in nearest}.values())


def _calibration(reliability: Reliability) -> CalibrationPart:
    points = []
    for part in reliability["bins"]:
        tip = [
            f"{words.percent(part['accuracy'])} right",
            f"at a mean confidence of {words.confidence(part['confidence'])}",
            words.counted(part["rows"], "answer"),
        ]
        points.append(ChartPoint(part["confidence"], part["accuracy"], tip))
    shares = [share for point in points for share in (point.x, point.y)]
    x_axis, y_axis = share_axis("Confidence", shares), share_axis("Right", shares)
    diagonal = [ChartPoint(end, end) for end in (x_axis.start, x_axis.end)]
    series = [ChartSeries(diagonal, _GUIDE), ChartSeries(points)]
    return CalibrationPart(Chart(x_axis, y_axis, series), reliability_sentence(reliability))
