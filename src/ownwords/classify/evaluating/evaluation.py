"""Compare a classifier's predictions with the true labels."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv

from ownwords.classify.deciding.costs import CostFigures, MistakeCosts, cost_figures
from ownwords.classify.deciding.precision import PrecisionPoint, precision_curve
from ownwords.classify.evaluating.answer_sheet import AnswerSheet
from ownwords.classify.evaluating.changes import Changes
from ownwords.classify.evaluating.metrics import Tally
from ownwords.classify.evaluating.reliability import Reliability, reliability
from ownwords.classify.labels import Label, indicator, parts_of
from ownwords.classify.predictions import UNFAMILIAR, UNSURE
from ownwords.classify.predictors import Predictor
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.tables.cells import quote_all

logger = logging.getLogger(__name__)

_CONFUSIONS = 10


class ClassScores(TypedDict):
    """How well one class is found."""

    label: Label
    precision: float
    recall: float
    f1: float
    rows: int


class Confusion(TypedDict):
    """How often a label was missed, and this other one given in its place."""

    label: Label
    predicted: Label
    rows: int


class ClassFigures(TypedDict):
    """The scores of some predictions. They run from 0 to 1."""

    rows: int
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    micro_f1: float
    classes: list[ClassScores]
    confusions: list[Confusion]


class AnswerFigures(ClassFigures, CostFigures):
    """All that a report says of one model's answers. Each label that it gave is one answer."""

    matrix: list[list[int]]  # The cells that are not zero: [true index, predicted index, count].
    precision_curve: list[PrecisionPoint]
    reliability: Reliability | None  # None if no label was predicted.


class Abstention(TypedDict):
    """How a model did that answers only where it is sure."""

    promised: float  # The precision that it was fitted for.
    answered: float  # The share of the texts.
    precision: float | None  # Of the labels that it gave, if any.
    interval: list[float] | None
    unsure: int  # Texts that it left to a person, by their reason.
    unfamiliar: int


class Evaluation(AnswerFigures):
    """What `evaluate` returns. Only `abstention` leaves out the guesses that were held back."""

    calibration_error: float | None  # None if no label was predicted.
    no_known_word: int
    multi_label: bool
    abstention: NotRequired[Abstention]
    against: NotRequired[Changes]


def _spelling(label: Label) -> str:
    """A model trained on the number 1 is right about the "1" that a CSV file holds."""
    return unicodedata.normalize("NFC", str(label))


def columns_for(labels: Iterable[Label], known: Sequence[Label]) -> tuple[list[int], list[Label]]:
    """Return each distinct label's column, and the classes: the known ones, then any others."""
    classes = list(known)
    column_of: dict[Label, int] = {_spelling(label): i for i, label in enumerate(classes)}
    column_of |= {label: i for i, label in enumerate(classes)}
    columns = []
    for label in labels:
        column = column_of.get(label, column_of.get(_spelling(label), len(classes)))
        if column == len(classes):
            classes.append(label)
        columns.append(column)
    return columns, classes


def true_labels(
    model: Predictor, labels: Sequence[Label | list[Label]]
) -> tuple[csr_array, list[Label]]:
    """Return the true labels' matrix and its classes: the model's, then any it never saw."""
    rows = [parts_of(label, model.decision.multi) for label in labels]
    if not model.decision.multi and any(len(row) != 1 for row in rows):
        raise InputError(
            "The model gives one label a text, but some rows have several or none. Give each row "
            "one label, or fit a model on multi-label data."
        )
    distinct = dict.fromkeys(label for row in rows for label in row)
    places, classes = columns_for(distinct, model.classes)
    column_of = dict(zip(distinct, places, strict=True))
    if unseen := classes[len(model.classes) :]:
        if len(unseen) == len(distinct):
            raise InputError(
                f"None of these labels ({quote_all(unseen, 5)}) is one of the model's "
                f"({quote_all(model.classes, 5)}). Check the label column and its spelling."
            )
        logger.warning(f"Labels that the model never saw count as errors: {quote_all(unseen, 5)}.")
    columns = [sorted({column_of[label] for label in row}) for row in rows]
    return indicator(columns, len(classes)), classes


def confusion_counts(truth: csr_array, predicted: csr_array) -> csr_array:
    """Count (missed label, label given in its place) pairs."""
    hits = truth * predicted
    return csr_array((truth - hits).T @ (predicted - hits))


def class_figures(
    truth: csr_array, predicted: csr_array, classes: Sequence[Label], weights: Floats | None = None
) -> ClassFigures:
    """Return the overall scores, each class's, and the commonest confusions.

    Rows count by their `weights` in the scores, and once each in the numbers of rows.
    """
    tally = Tally.of(truth, predicted, weights)
    by_class = zip(classes, tally.precision, tally.recall, tally.f1, truth.sum(0), strict=True)
    confused = confusion_counts(truth, predicted).tocoo()
    commonest = np.lexsort((confused.col, confused.row, -confused.data))[:_CONFUSIONS]
    return ClassFigures(
        rows=truth.shape[0],
        accuracy=float(tally.accuracy),
        balanced_accuracy=float(tally.balanced_accuracy),
        macro_f1=float(tally.macro_f1),
        micro_f1=float(tally.micro_f1),
        classes=[
            ClassScores(
                label=label,
                precision=float(precision),
                recall=float(recall),
                f1=float(f1),
                rows=int(rows),
            )
            for label, precision, recall, f1, rows in by_class
        ],
        confusions=[
            Confusion(
                label=classes[confused.row[i]],
                predicted=classes[confused.col[i]],
                rows=int(confused.data[i]),
            )
            for i in commonest
        ],
    )


def answer_figures(
    truth: csr_array,
    predicted: csr_array,
    confidence: Floats,
    classes: Sequence[Label],
    costs: MistakeCosts,
    weights: Floats | None = None,
) -> AnswerFigures:
    """Describe some predictions. `confidence` has a number for each of `predicted.nonzero()`."""
    texts, columns = predicted.nonzero()
    right = truth[texts, columns] if len(texts) else np.zeros(0)
    hits = Tally.of(truth, predicted).hits.tolist()
    diagonal = [[index, index, int(count)] for index, count in enumerate(hits) if count]
    confused = confusion_counts(truth, predicted).tocoo()
    cells = np.column_stack([confused.row, confused.col, confused.data.astype(int)])
    confidence, right = confidence.astype(np.float64), right.astype(np.float64)
    return {
        **class_figures(truth, predicted, classes, weights),
        **cost_figures(truth, predicted, classes, costs, weights),
        "matrix": diagonal + cells[confused.data > 0].tolist(),
        "precision_curve": precision_curve(
            confidence, right, weights, texts=(texts, truth.shape[0])
        ),
        "reliability": reliability(confidence, right) if len(right) else None,
    }


def score_answers(
    model: Predictor, answers: AnswerSheet, truth: csr_array, classes: Sequence[Label]
) -> Evaluation:
    """Score a model's answers against what `true_labels` returned."""
    figures = answer_figures(
        truth, answers.chosen, answers.label_confidence, classes, model.decision.costs
    )
    evaluation: Evaluation = {
        **figures,
        "calibration_error": figures["reliability"]["error"] if figures["reliability"] else None,
        "no_known_word": int((~answers.known).sum()),
        "multi_label": model.decision.multi,
    }
    if model.precision:
        evaluation["abstention"] = _abstention(model.precision, answers, truth)
    return evaluation


def _abstention(promised: float, answers: AnswerSheet, truth: csr_array) -> Abstention:
    given, right = answers.given.nnz, int((answers.given * truth).count_nonzero())
    return Abstention(
        promised=promised,
        answered=float(np.mean(~answers.abstained)),
        precision=right / given if given else None,
        interval=_exact_interval(right, given) if given else None,
        unsure=answers.notes.count(UNSURE),
        unfamiliar=answers.notes.count(UNFAMILIAR),
    )


def _exact_interval(right: int, given: int) -> list[float]:
    """Return Clopper and Pearson's 95% interval for a share."""
    wrong = given - right
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return [float(low), float(high)]
