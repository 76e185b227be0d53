"""The mistakes that a report quotes: those that the model was surest of."""

from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.labels import Label
from ownwords.runtime.arrays import Floats

MISTAKES = 15
QUOTED_LENGTH = 400  # In characters.


class Mistake(TypedDict):
    """A text that a model got wrong. The text is None in results without examples."""

    text: str | None
    labels: list[Label]
    predicted: list[Label]
    confidence: float
    # What each word adds to the answer's lead over the label. Only `evaluate` has it.
    words: NotRequired[dict[str, float]]


def shortened(text: str, length: int = QUOTED_LENGTH) -> str:
    """Put a text on one line of at most `length` characters, reading only its start."""
    start = text[: 4 * length]
    line = " ".join(start.split())
    if len(line) <= length and len(start) == len(text):
        return line
    return line[:length] + "…"


def labels_of_row(matrix: csr_array, row: int, classes: Sequence[Label]) -> list[Label]:
    """Name the labels in one row of a 0/1 matrix."""
    columns = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return [classes[column] for column in columns]


def surest_mistakes(
    text_of: Callable[[int], str],
    truth: csr_array,
    predicted: csr_array,
    confidence: Floats,
    classes: Sequence[Label],
) -> dict[int, Mistake]:
    """Return, by row, distinct texts that got only wrong labels: the most confident first."""
    none_right = (truth * predicted).sum(1) == 0
    answered = np.diff(predicted.indptr) > 0
    wrong = np.flatnonzero(none_right & answered)
    mistakes: dict[int, Mistake] = {}
    for row in wrong[np.argsort(-confidence[wrong], kind="stable")].tolist():
        if len(mistakes) == MISTAKES:
            break
        text = shortened(text_of(row))
        if all(text != other["text"] for other in mistakes.values()):
            mistakes[row] = {
                "text": text,
                "labels": labels_of_row(truth, row, classes),
                "predicted": labels_of_row(predicted, row, classes),
                "confidence": float(confidence[row]),
            }
    return mistakes
