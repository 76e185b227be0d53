"""The texts as points, coloured by class."""

from collections import Counter
from colorsys import hls_to_rgb
from typing import Any

import numpy as np

from ownwords.report.page import plain_label
from ownwords.report.parts import words
from ownwords.report.parts.figures import COLOURS, Json, figure, hover

_UNLABELLED, _PALE = "no label", "#c9cfd8"
_NEAR, _LEAST_IN_GROUP, _NAME_COLUMNS = 0.08, 3, 26


def text_map(drawn: Json | None, classes: list[Any]) -> Json | None:
    if not drawn:
        return None
    points = sorted(drawn["points"], key=lambda point: point["class"] >= 0)  # Grey lies beneath.
    sizes = Counter(point["class"] for point in points)
    present = sorted(column for column in sizes if column >= 0)
    legend = {
        column: {"class": column, "name": str(classes[column]), "colour": _colour(i, len(present))}
        for i, column in enumerate(present)
    }
    if -1 in sizes:
        legend[-1] = {"class": -1, "name": _UNLABELLED, "colour": _PALE}
    entries = [legend[point["class"]] for point in points]
    dots = {
        "x": [point["x"] for point in points],
        "y": [point["y"] for point in points],
        "customdata": [point["class"] for point in points],
        "mode": "markers",
        "marker": {"color": [entry["colour"] for entry in entries], "size": 7, "opacity": 0.8},
        "hoverinfo": "text",
        "hovertext": [
            hover(words.short(entry["name"], 100), point["text"])
            for entry, point in zip(entries, points, strict=True)
        ],
    }
    many = len(present) > len(COLOURS)
    return {
        "figure": figure([dots], {"visible": False}, {"visible": False}),
        "legend": [{**entry, "points": sizes[column]} for column, entry in legend.items()],
        "many": many,
        "signs": _signs(points, legend) if many else [],
    }


def _colour(i: int, among: int) -> str:
    if among <= len(COLOURS):
        return COLOURS[i]
    levels = hls_to_rgb((0.6 + 0.381966 * i) % 1, (0.42, 0.58, 0.32)[i % 3], 0.62)
    return "#" + bytes(round(255 * level) for level in levels).hex()


def _signs(points: list[Json], legend: dict[int, Json]) -> list[Json]:
    """Return a name for the densest spot of each class, those with most points there first."""
    places = np.array([complex(point["x"], point["y"]) for point in points])
    columns = np.array([point["class"] for point in points])
    signs = []
    for column in legend.keys() - {-1}:
        own = places[columns == column]
        near = abs(own[:, None] - own) < _NEAR
        if len(group := own[near[near.sum(1).argmax()]]) >= _LEAST_IN_GROUP:
            name = words.short(legend[column]["name"], _NAME_COLUMNS)
            spot = {"x": round(group.real.mean(), 3), "y": round(group.imag.max(), 3)}
            sign = {"class": column, "text": plain_label(name), "columns": words.width(name)}
            signs.append({**sign, **spot, "points": len(group)})
    return sorted(signs, key=lambda sign: (-sign["points"], sign["class"]))
