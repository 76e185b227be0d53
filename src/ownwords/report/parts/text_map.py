"""The texts as points, coloured by class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ownwords.report.parts import words
from ownwords.report.parts.charts import COLOURS
from ownwords.selection.summary.result_types import MapPoint

_NO_LABEL = -1
_PALE = "var(--pale)"
_REACH = 47  # How far from the middle a dot may lie, in percent of the map.
_NEAR = 4  # The radius of a class's densest spot, likewise.
_LEAST_IN_SPOT = 3
_NAME_COLUMNS = 26


@dataclass(frozen=True)
class MapDot:
    """A text at its place, in percent from the map's top left corner."""

    across: float
    down: float
    text: str


@dataclass(frozen=True)
class MapClass:
    """One entry of the map's legend, with its dots."""

    index: int
    name: str
    colour: str
    dots: list[MapDot]


@dataclass(frozen=True)
class MapSign:
    """A class's name, to stand above the spot where `crowd` of its dots lie together."""

    index: int
    name: str
    across: float
    down: float
    crowd: int


@dataclass(frozen=True)
class MapChart:
    """A map. One of `many` classes has signs, since its colours cannot be told apart."""

    legend: list[MapClass]
    many: bool
    signs: list[MapSign]


def text_map(
    points: list[MapPoint], classes: Sequence[object], short_names: Sequence[str] = ()
) -> MapChart:
    """Draw points that have their places, from -1 to 1. Any `short_names` always get signs."""
    dots = defaultdict(list)
    for point in points:
        across, down = round(50 + _REACH * point["x"], 1), round(50 - _REACH * point["y"], 1)
        dots[point["class"]].append(MapDot(across, down, point["text"] or ""))
    present = sorted(dots.keys() - {_NO_LABEL})
    legend = [
        MapClass(index, str(classes[index]), _colour(number, len(present)), dots[index])
        for number, index in enumerate(present)
    ]
    many = len(present) > len(COLOURS)
    signs = _signs(legend, short_names or classes) if many or short_names else []
    if _NO_LABEL in dots:
        legend.append(MapClass(_NO_LABEL, "no label", _PALE, dots[_NO_LABEL]))
    return MapChart(legend, many, signs)


def _colour(number: int, among: int) -> str:
    if among <= len(COLOURS):
        return COLOURS[number]
    hue = (216 + 137.5 * number) % 360  # Steps of the golden angle keep the hues apart.
    return f"hsl({hue:.0f} 60% {(48, 62, 40)[number % 3]}%)"


def _signs(legend: list[MapClass], names: Sequence[object]) -> list[MapSign]:
    """Return a name for the densest spot of each class, those with most dots there first."""
    signs = []
    for entry in legend:
        places = np.array([complex(dot.across, dot.down) for dot in entry.dots])
        near = abs(places[:, None] - places) < _NEAR
        spot = places[near[near.sum(1).argmax()]]
        if len(spot) >= _LEAST_IN_SPOT:
            name = words.short(names[entry.index], _NAME_COLUMNS)
            across, down = round(spot.real.mean(), 1), spot.imag.min()
            signs.append(MapSign(entry.index, name, across, down, len(spot)))
    return sorted(signs, key=lambda sign: (-sign.crowd, sign.index))
