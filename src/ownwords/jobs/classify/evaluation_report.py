"""`evaluate` with a folder for its report. Scoring alone imports no report, so this is apart."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ownwords.classify.classifier import Classifier
from ownwords.classify.evaluating.changes import rows_alike
from ownwords.classify.evaluating.evaluation import Evaluation
from ownwords.classify.evaluating.mistakes import Mistake, labels_of_row, surest_mistakes
from ownwords.classify.examples import Examples
from ownwords.classify.explanations import explanations
from ownwords.classify.predictors import Predictor
from ownwords.jobs.classify.evaluate import Evaluated, EvaluateOptions, evaluate_rows
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.report.evaluation import (
    ChangedRow,
    MistakenRow,
    check_evaluation_folder,
    write_evaluation_report,
)
from ownwords.runtime.arrays import Array


@dataclass(frozen=True)
class ReportFolder:
    """Where the report goes, and what it may hold."""

    path: Path
    quote_texts: bool = True
    command: str | None = None  # The command line, for the report.


def evaluate_and_report(
    model: Predictor | Path,
    data: Examples | LabelledFiles,
    options: EvaluateOptions,
    folder: ReportFolder,
) -> Evaluation:
    """Score a model, and write the report with its tables of mistakes and of changes."""
    check_evaluation_folder(folder.path, data.path if isinstance(data, LabelledFiles) else None)
    found = evaluate_rows(model, data, options)
    write_evaluation_report(
        folder.path,
        found.evaluation,
        surest=_surest_mistakes(found, folder.quote_texts, options.device),
        mistakes=_mistaken_rows(found, folder.quote_texts),
        changes=_changed_rows(found, folder.quote_texts),
        examples=folder.quote_texts,
        command=folder.command,
    )
    return found.evaluation


def _surest_mistakes(found: Evaluated, quote_texts: bool, device: str) -> list[Mistake]:
    """Return the mistakes for the page, each with the words for the answer and for the label."""
    texts, answers = found.examples.texts, found.answers
    mistakes = surest_mistakes(
        texts.__getitem__, found.truth, answers.chosen, answers.confidence, found.classes
    )
    if not quote_texts:
        return [{**mistake, "text": None} for mistake in mistakes.values()]
    if mistakes and isinstance(found.model, Classifier):  # fastText's models explain nothing.
        model, rows = found.model.on(device), list(mistakes)
        contrasts = (answers.chosen[rows] - found.truth[rows]).toarray()[:, : len(model.classes)]
        documents = model.read([texts[row] for row in rows])
        explained = explanations(model.members, model.tokenizer, documents, contrasts)
        for mistake, explanation in zip(mistakes.values(), explained, strict=True):
            mistake["words"] = explanation.weights
    return list(mistakes.values())


def _mistaken_rows(found: Evaluated, quote_texts: bool) -> list[MistakenRow]:
    wrong = ~rows_alike(found.truth, found.answers.chosen)
    return [_described(found, row, quote_texts) for row in _surest_first(found, wrong)]


def _changed_rows(found: Evaluated, quote_texts: bool) -> list[ChangedRow] | None:
    """Return the rows with another answer than before: first those that broke."""
    if found.old_answers is None:
        return None
    old, new = found.old_answers.chosen, found.answers.chosen
    was_right, is_right = rows_alike(found.truth, old), rows_alike(found.truth, new)
    kinds = {
        "broke": was_right & ~is_right,
        "fixed": is_right & ~was_right,
        "still wrong": ~(was_right | is_right | rows_alike(old, new)),
    }
    return [
        {
            **_described(found, row, quote_texts),
            "change": kind,
            "old_prediction": labels_of_row(old, row, found.classes),
        }
        for kind, marked in kinds.items()
        for row in _surest_first(found, marked)
    ]


def _surest_first(found: Evaluated, marked: Array) -> list[int]:
    rows = np.flatnonzero(marked)
    return rows[np.argsort(-found.answers.confidence[rows], kind="stable")].tolist()


def _described(found: Evaluated, row: int, quote_texts: bool) -> MistakenRow:
    examples, answers = found.examples, found.answers
    return {
        "row": 1 + (row if examples.rows is None else examples.rows[row]),
        "label": labels_of_row(found.truth, row, found.classes),
        "prediction": labels_of_row(answers.chosen, row, found.classes),
        "confidence": round(float(answers.confidence[row]), 4),
        "note": answers.notes[row],
        "text": examples.texts[row] if quote_texts else None,
    }
