"""What the charts share: colours, axes, hover text, and the scale of bars drawn in HTML."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from ownwords.report.page import plain_label
from ownwords.report.parts.words import width

Json = dict[str, Any]

BLUE, ORANGE, GREY = "#1f62b8", "#d9640f", "#8b95a3"
COLOURS = (
    *(BLUE, ORANGE, "#13896b", "#b5478c", "#7a5fc7"),
    *("#b89400", "#3aa9d6", "#c8323c", "#6b9e1f", "#7d5a44"),
)
_HOVER_COLUMNS = 36  # Fits a phone.


def hover(heading: Any, *lines: str) -> str:
    """Return plotly's markup for a hover label, which it would not wrap by itself."""
    return "<br>".join([f"<b>{_wrapped(str(heading))}</b>", *map(_wrapped, filter(None, lines))])


def _wrapped(text: str) -> str:
    lines = [""]
    for piece in re.findall(r" ?[!-~\xa1-\u2e7f]{1,24}| ?.", " ".join(text.split())):
        if width(lines[-1] + piece) > _HOVER_COLUMNS:
            lines.append("")
        lines[-1] += piece
    return "<br>".join(plain_label(line.strip()) for line in lines)


def axis(title: str, **more: Any) -> Json:
    heading = {"text": title, "standoff": 10, "font": {"size": 13, "color": "#5b6675"}}
    return {"title": heading, "fixedrange": True, "ticklabelstandoff": 5, **more}


def share_axis(title: str, **more: Any) -> Json:
    return axis(title, tickformat=".1~%", **more)


def figure(data: list[Json], x: Json, y: Json, **layout: Any) -> Json:
    """Names go in an HTML legend, where long ones can wrap."""
    common = {"showlegend": False, "hovermode": "closest", "dragmode": False}
    return {"data": data, "layout": {"xaxis": x, "yaxis": y, **common, **layout}}


def line(x: list[Any], y: list[Any], hovers: list[str], style: Json) -> Json:
    return {
        "x": x,
        "y": y,
        "hovertext": hovers,
        "hoverinfo": "text",
        "mode": "lines+markers" if len(x) <= 25 else "lines",
        "line": {"color": style["colour"], "width": 2.25, "dash": style["dash"]},
        "marker": {"size": 6},
    }


def band(x: list[Any], low: list[float], high: list[float], colour: str) -> Json:
    red, green, blue = bytes.fromhex(colour[1:])
    return {
        "x": x + x[::-1],
        "y": high + low[::-1],
        "fill": "toself",
        "fillcolor": f"rgba({red},{green},{blue},0.12)",
        "mode": "none",
        "hoverinfo": "skip",
    }


def line_styles(names: Iterable[str]) -> list[Json]:
    """Return a legend: each name with its colour, and with dashes once the colours run out."""
    return [
        {
            "name": name,
            "colour": COLOURS[i % len(COLOURS)],
            "dash": ("solid", "dash", "dot")[i // len(COLOURS) % 3],
        }
        for i, name in enumerate(names)
    ]


@dataclass(frozen=True)
class Scale:
    """A stretch of scores between round percentages."""

    ticks: list[int]

    @classmethod
    def over(cls, scores: Iterable[float]) -> Self:
        percents = [round(100 * score, 6) for score in scores]
        for step in (1, 2, 5, 10, 20, 25):
            first = min(math.floor(min(percents) / step), 100 // step - 1)
            last = max(math.ceil(max(percents) / step), first + 1)
            if last - first <= 5:
                break
        return cls([step * i for i in range(first, last + 1)])

    def place(self, score: float) -> float:
        """Return how far along the scale a score lies, from 0 to 100."""
        along = (100 * score - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * min(max(along, 0), 1), 2)

    def below(self, score: float) -> bool:
        return round(100 * score, 6) < self.ticks[0]
