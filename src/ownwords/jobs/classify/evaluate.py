"""Score a finished classifier on labelled texts, alone or against an older one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.classifier import Classifier
from ownwords.classify.evaluating.answer_sheet import AnswerSheet
from ownwords.classify.evaluating.changes import changes_between
from ownwords.classify.evaluating.evaluation import (
    Evaluation,
    columns_for,
    score_answers,
    true_labels,
)
from ownwords.classify.examples import Examples
from ownwords.classify.labels import Label
from ownwords.classify.predictors import Predictor
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.predict import PredictOptions, predict
from ownwords.jobs.opening import open_classifier
from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.threads import one_blas_thread
from ownwords.tables.cells import quote_all

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions:
    """What to compare the model with, and how to run."""

    against: Predictor | Path | None = None  # An older model.
    threads: int | None = None
    device: str = "auto"


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluated:
    """The scores, and the rows behind them. The matrices have a column for each of `classes`."""

    evaluation: Evaluation
    model: Predictor
    examples: Examples
    classes: list[Label]  # The model's, then any others of the labels or of the old model.
    truth: csr_array
    answers: AnswerSheet
    old_answers: AnswerSheet | None


def evaluate(
    model: Predictor | Path, data: Examples | LabelledFiles, options: EvaluateOptions
) -> Evaluation:
    """Return overall scores, each class's, the commonest confusions, and what changed."""
    return evaluate_rows(model, data, options).evaluation


def evaluate_rows(
    model: Predictor | Path, data: Examples | LabelledFiles, options: EvaluateOptions
) -> Evaluated:
    """Like `evaluate`, but keep each row's answers too."""
    model = _opened(model)
    old = None if options.against is None else _opened(options.against)
    if old is not None:
        _check_comparable(model, old, reads_files=isinstance(data, LabelledFiles))
    examples = data if isinstance(data, Examples) else data.as_fitted(model).read()
    if not examples.texts:
        raise InputError("No row has a label. Pass labelled texts to evaluate on.")
    if left_out := sum(1 for _ in examples.unlabelled):
        logger.warning(f"Rows left out because they have no label: {left_out:,}.")
    if examples.random is not None:
        logger.warning(
            f"Rows that were chosen for labelling: {examples.random.count(False):,}. The scores do "
            "not describe new texts; for that, keep only the rows whose reason is random."
        )

    truth, classes = true_labels(model, examples.labels)
    running = PredictOptions(threads=options.threads, device=options.device)
    answers = _answers(model, examples.texts, classes, running)
    evaluation = score_answers(model, answers, truth, classes)
    old_answers = None
    if old is not None:
        classes = columns_for(old.classes, classes)[1]
        old_answers = _answers(_only_guessing(old), examples.texts, classes, running)
        for matrix in (truth, answers.chosen, answers.given):
            matrix.resize(old_answers.chosen.shape)
        evaluation["against"] = changes_between(
            truth,
            old=old_answers.chosen,
            new=answers.chosen,
            classes=classes,
            costs=model.decision.costs,
            groups=_copies(examples.texts),
        )
    return Evaluated(
        evaluation=evaluation,
        model=model,
        examples=examples,
        classes=classes,
        truth=truth,
        answers=answers,
        old_answers=old_answers,
    )


def _opened(model: Predictor | Path) -> Predictor:
    return open_classifier(model) if isinstance(model, Path) else model


def _answers(
    model: Predictor, texts: Sequence[str], classes: list[Label], running: PredictOptions
) -> AnswerSheet:
    columns = columns_for(model.classes, classes)[0]
    with one_blas_thread():
        return AnswerSheet.of(predict(model, texts, running), columns, len(classes))


def _copies(texts: Sequence[str]) -> Ints:
    """Number the distinct texts. Both models answer a copy as they did the first."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts])


def _only_guessing(model: Predictor) -> Predictor:
    """Return an old model that never abstains, and gives no warning of a drift that is past."""
    if isinstance(model, Classifier):
        return replace(model, precision=None, familiarity=None, held_out=None)
    return model


def _check_comparable(model: Predictor, old: Predictor, reads_files: bool) -> None:
    if model.decision.multi != old.decision.multi:
        raise InputError(
            "One model gives one label a text and the other several, so their answers cannot be "
            f"compared. Give {option('against')} a model of the same kind."
        )
    if min(columns_for(old.classes, model.classes)[0]) >= len(model.classes):
        raise InputError(
            f"The old model's labels ({quote_all(old.classes, 5)}) are none of the new one's "
            f"({quote_all(model.classes, 5)}). Give {option('against')} a model for the same task."
        )
    if reads_files and old.columns.text != model.columns.text:
        logger.warning(
            "The old model was fitted on other text columns, but is given the same texts as the "
            "new one. That may put it at a disadvantage."
        )
