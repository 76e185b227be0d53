"""The confusion matrix: a table for a few classes, and a picture for many."""

from collections import Counter

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from ownwords.report.page import plain_label
from ownwords.report.parts import words
from ownwords.report.parts.figures import BLUE, ORANGE, Json, axis, figure, hover
from ownwords.runtime.arrays import Array

_MOST_IN_TABLE, _MOST_IN_PICTURE, _OF_TOO_MANY = 12, 80, 60
_HEADING_COLUMNS, _NAME_COLUMNS = 72, 30


def confusion(evaluation: Json | None) -> Json | None:
    if not evaluation or not (cells := evaluation["matrix"]):
        return None
    classes = evaluation["classes"]
    chosen = _chosen(cells, len(classes))
    place = {column: i for i, column in enumerate(chosen)}
    counts = np.zeros((len(chosen), len(chosen)), np.int64)
    for true, given, rows in cells:
        if true in place and given in place:
            counts[place[true], place[given]] = rows
    totals = np.array([max(classes[column]["rows"], 1) for column in chosen])
    shares = np.minimum(counts / totals[:, None], 1)
    names = [str(classes[column]["label"]) for column in chosen]
    tested = [one for one in classes if one["rows"]]
    shown = {"names": names, "weakest": sorted(tested, key=lambda one: (one["f1"], -one["rows"]))}
    if len(chosen) <= _MOST_IN_TABLE:
        numbered = len(names) * max(map(words.width, names)) > _HEADING_COLUMNS
        table = {"counts": counts.tolist(), "shares": shares.tolist(), "numbered": numbered}
        return {**shown, **table, "figure": None}
    order = _alike_together(shares)
    square = np.ix_(order, order)
    return {**shown, "figure": _picture([names[i] for i in order], counts[square], shares[square])}


def _chosen(cells: list[list[int]], classes: int) -> list[int]:
    """Return every class, or else the ends of the commonest confusions and the largest classes."""
    if classes <= _MOST_IN_PICTURE:
        return list(range(classes))
    chosen: Counter[int] = Counter()
    for true, given, _ in sorted(cells, key=lambda cell: (cell[0] == cell[1], -cell[2])):
        if len(chosen) >= _OF_TOO_MANY:
            break
        chosen.update((true, given))
    return sorted(chosen)


def _alike_together(shares: Array) -> list[int]:
    apart = squareform(2 - (shares + shares.T), checks=False)
    return leaves_list(linkage(apart, "average")).tolist()


def _picture(names: list[str], counts: Array, shares: Array) -> Json:
    """Draw right answers in blue and mistakes in orange, faint ones darker than their share."""
    numbers = list(range(1, len(names) + 1))
    signs = np.where(np.eye(len(names), dtype=bool), 1, -1)
    hovers = [[""] * len(names) for _ in names]
    for true, given in zip(*counts.nonzero(), strict=True):
        hovers[true][given] = hover(
            words.short(names[true], 100),
            "answered rightly" if true == given else f"taken for {words.short(names[given], 100)}",
            f"{words.counted(counts[true, given], 'text')} ({shares[true, given]:.0%})",
        )
    depth = (signs * np.sqrt(shares)).round(3).tolist()
    cells = {
        "type": "heatmap",
        "x": numbers,
        "y": numbers,
        "z": [[value or None for value in row] for row in depth],
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, "#8f3a00"], [0.2, ORANGE], [0.499, "#fdf0e4"], [0.5, "#fff"], [1, BLUE]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertext": hovers,
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    small = {"tickfont": {"size": 10 if len(names) > 40 else 12}, "showgrid": False, "ticks": ""}
    labels = [
        f"{plain_label(words.short(name, _NAME_COLUMNS))}  {i}" for i, name in enumerate(names, 1)
    ]
    every = {"tick0": 0, "dtick": 5 if len(names) > 30 else 1, "tickangle": 0}
    x = axis("Answer given, by its number", side="top", **every, **small)
    y = axis("True label", autorange="reversed", tickvals=numbers, ticktext=labels, **small)
    return figure([cells], x, y, plot_bgcolor="#f7f8fa", paper_bgcolor="rgba(0,0,0,0)")
