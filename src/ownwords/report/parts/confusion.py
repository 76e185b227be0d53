"""The weak classes, and the confusion matrix: a table for a few classes, a picture for many."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from ownwords.classify.evaluating.evaluation import AnswerFigures, ClassScores
from ownwords.classify.labels import Label
from ownwords.report.parts import words
from ownwords.runtime.arrays import Array

_MOST_IN_TABLE = 12
_MOST_IN_PICTURE = 80
_SHOWN_OF_TOO_MANY = 60
_HEADING_COLUMNS = 72  # A table whose names need more is headed by numbers.
_NAME_COLUMNS = 30
_RIVALS = 2  # For each class.


class WeakClass(ClassScores):
    """A class's scores, and the answers most often given in its place, with their counts."""

    taken_for: list[tuple[Label, int]]


@dataclass(frozen=True)
class PictureCell:
    """A cell that is not zero. Its `depth` of colour runs from 0 to 1."""

    row: int
    column: int
    depth: float
    tip: list[str]


@dataclass(frozen=True)
class ConfusionPicture:
    """A large matrix, in an order that puts the classes that get mixed up side by side."""

    names: list[str]
    cells: list[PictureCell]


@dataclass(frozen=True)
class ConfusionMatrix:
    """The classes that are shown. Rows are true labels, and columns are answers."""

    names: list[str]
    counts: list[list[int]]
    shares: list[list[float]]  # Of the true label's texts.
    numbered: bool  # Whether a table's columns are headed by numbers, and not by names.
    picture: ConfusionPicture | None  # If there are too many classes for a table.
    weakest: list[WeakClass]  # Every tested class, lowest F1 first.


def confusion(evaluation: AnswerFigures | None) -> ConfusionMatrix | None:
    """Lay out a model's answers against the labels, if it gave any."""
    if not evaluation or not evaluation["matrix"]:
        return None
    cells, classes = evaluation["matrix"], evaluation["classes"]
    shown = _classes_to_show(cells, len(classes))
    position = {index: number for number, index in enumerate(shown)}
    counts = np.zeros((len(shown), len(shown)), np.int64)
    for true, predicted, rows in cells:
        if true in position and predicted in position:
            counts[position[true], position[predicted]] = rows
    totals = np.array([max(classes[index]["rows"], 1) for index in shown])
    shares = np.minimum(counts / totals[:, None], 1)
    names = [str(classes[index]["label"]) for index in shown]
    return ConfusionMatrix(
        names=names,
        counts=counts.tolist(),
        shares=shares.tolist(),
        numbered=len(names) * max(map(words.width, names)) > _HEADING_COLUMNS,
        picture=_picture(names, counts, shares) if len(shown) > _MOST_IN_TABLE else None,
        weakest=_weakest(classes, cells),
    )


def _weakest(classes: list[ClassScores], cells: list[list[int]]) -> list[WeakClass]:
    rivals = defaultdict(list)
    for true, predicted, rows in sorted(cells, key=_confusions_first):
        if true != predicted:
            rivals[true].append((classes[predicted]["label"], rows))
    tested: list[WeakClass] = [
        {**scores, "taken_for": rivals[index][:_RIVALS]}
        for index, scores in enumerate(classes)
        if scores["rows"]
    ]
    return sorted(tested, key=lambda scores: (scores["f1"], -scores["rows"]))


def _confusions_first(cell: list[int]) -> tuple[bool, int]:
    true, predicted, rows = cell
    return true == predicted, -rows


def _classes_to_show(cells: list[list[int]], classes: int) -> list[int]:
    """Return every class, or else the ends of the commonest confusions and the largest classes."""
    if classes <= _MOST_IN_PICTURE:
        return list(range(classes))
    shown: set[int] = set()
    for true, predicted, _ in sorted(cells, key=_confusions_first):
        if len(shown) >= _SHOWN_OF_TOO_MANY:
            break
        shown.update((true, predicted))
    return sorted(shown)


def _alike_together(shares: Array) -> list[int]:
    """Order the classes so that those that get mixed up lie side by side."""
    distances = squareform(2 - (shares + shares.T), checks=False)
    return leaves_list(linkage(distances, "average")).tolist()


def _picture(names: list[str], counts: Array, shares: Array) -> ConfusionPicture:
    order = _alike_together(shares)
    names = [names[index] for index in order]
    counts, shares = counts[np.ix_(order, order)], shares[np.ix_(order, order)]
    cells = []
    for row, column in np.argwhere(counts).tolist():
        share = float(shares[row, column])
        tip = [
            words.short(names[row], 100),
            "answered rightly" if row == column else f"taken for {words.short(names[column], 100)}",
            f"{words.counted(counts[row, column], 'text')} ({words.whole_percent(share)})",
        ]
        # Faint cells are drawn darker than their share, or they would not be seen.
        cells.append(PictureCell(row, column, round(0.15 + 0.85 * share**0.5, 2), tip))
    return ConfusionPicture([words.short(name, _NAME_COLUMNS) for name in names], cells)
