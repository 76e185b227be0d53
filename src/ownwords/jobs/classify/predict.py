"""Label texts: a stream of them from Python, or a table with the predictions added."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NotRequired, Self, TypedDict

import numpy as np

from ownwords.classify.deciding.costs import GivenWeights
from ownwords.classify.deciding.policy import Policy
from ownwords.classify.labels import SEPARATOR
from ownwords.classify.novelty.drift import FEWEST_TEXTS, DriftWatch
from ownwords.classify.predictions import UNFAMILIAR, UNSURE, Predictions
from ownwords.classify.predictors import Predictor
from ownwords.jobs.add_columns import Columns, TableOptions, add_columns
from ownwords.jobs.opening import open_classifier
from ownwords.runtime.batches import is_one_batch, map_batches
from ownwords.runtime.cluster import distributed
from ownwords.runtime.naming import option
from ownwords.runtime.options import whole
from ownwords.runtime.runs import check_device
from ownwords.runtime.threads import Workers, computing, thread_count


@dataclass(frozen=True, kw_only=True)
class PredictOptions:
    """What to say of each text, and how to run."""

    precision: float | None = None  # By default the model's own. 0 answers every text.
    class_weight: GivenWeights = None  # They replace any that the model was fitted with.
    familiarity: bool = False
    explain: bool = False
    threads: int | None = None
    device: str = "auto"
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class PredictTableOptions(PredictOptions, TableOptions):
    """The same for a table, with how it is read and written."""

    top_k: int = 1
    explain_weights: bool = False  # As `explain`, with one more column.


class PredictSummary(TypedDict):
    """How many rows were written and, with a precision, what became of them."""

    rows: int
    answered: NotRequired[int]
    unsure: NotRequired[int]
    unfamiliar: NotRequired[int]


def predict(
    model: Predictor, texts: Iterable[str], options: PredictOptions
) -> Iterator[Predictions]:
    """Yield the predictions batch by batch: always at least one batch, which may be empty."""
    policy, remaining = _policy(model, options), iter(texts)
    first = list(islice(remaining, FEWEST_TEXTS))
    is_small = len(first) < FEWEST_TEXTS and is_one_batch(first, model.slowness)
    if not first or (is_small and options.scheduler is None):
        # Too few for threads or a check of drift, and setting those up would take most of the time.
        thread_count(options.threads)  # Only to refuse a bad one.
        yield _predict_batch(model, policy, options, first)
        return
    work, drift = partial(_predict_batch, model, policy, options), DriftWatch(model)
    with Workers(options.threads) as local, distributed(options.scheduler, local) as mapper:
        for _, predictions in map_batches(
            work,
            chain(first, remaining),
            mapper,
            title="Predicting",
            slowness=model.slowness,
            watch=drift.add,
        ):
            yield predictions
    drift.warn()


def predict_table(path: Path, source: str, options: PredictTableOptions) -> PredictSummary:
    """Copy a table with the saved model's predictions added."""
    model = open_classifier(path)
    whole(option("top_k"), options.top_k)
    policy, drift = _policy(model, options), DriftWatch(model)
    options = replace(options, reading=replace(options.reading, fitted_text=model.columns.text))
    options = replace(options, explain=options.explain or options.explain_weights)
    layout = _Layout.of(model, options, options.top_k, options.explain_weights)
    notes, note_place = Counter[object](), layout.names().index("note")

    def count_notes(columns: Columns) -> None:
        notes.update(columns[note_place])

    with computing(options.threads) as local, distributed(options.scheduler, local) as mapper:
        rows = add_columns(
            source,
            layout.names(),
            partial(_predicted_columns, model, policy, options, layout),
            options,
            mapper,
            title="Predicting",
            slowness=model.slowness,
            watch=drift.add,
            watch_columns=None if policy.promise is None else count_notes,
        )
    drift.warn(notes[UNFAMILIAR])
    if policy.promise is None:
        return {"rows": rows}
    unsure, unfamiliar = notes[UNSURE], notes[UNFAMILIAR]
    answered = rows - unsure - unfamiliar
    return {"rows": rows, "answered": answered, "unsure": unsure, "unfamiliar": unfamiliar}


def predict_columns(
    model: Predictor, texts: Iterable[str], top_k: int, options: PredictOptions
) -> dict[str, list[object]]:
    """Return the columns that `predict_table` would add for these texts, by name."""
    layout = _Layout.of(model, options, whole(option("top_k"), top_k))
    columns: dict[str, list[object]] = {name: [] for name in layout.names()}
    for predictions in predict(model, texts, options):
        for cells, more in zip(columns.values(), layout.cells(predictions), strict=True):
            cells.extend(more)
    return columns


@dataclass(frozen=True)
class _Layout:
    """The columns that are added for each text."""

    best_guess: bool  # Whether to name the first choice apart, as `prediction` may be empty.
    runners_up: int
    familiarity: bool
    explain: bool
    explain_weights: bool

    @classmethod
    def of(
        cls, model: Predictor, options: PredictOptions, top_k: int, explain_weights: bool = False
    ) -> Self:
        precision = model.precision if options.precision is None else options.precision
        return cls(
            best_guess=bool(precision) and top_k > 1,
            runners_up=min(top_k, len(model.classes)) - 1,
            familiarity=options.familiarity,
            explain=options.explain,
            explain_weights=explain_weights,
        )

    def names(self) -> list[str]:
        names = ["prediction", "confidence", "note"]
        if self.best_guess:
            names += ["prediction_1", "confidence_1"]
        for rank in range(2, self.runners_up + 2):
            names += [f"prediction_{rank}", f"confidence_{rank}"]
        if self.familiarity:
            names.append("familiarity")
        if self.explain:
            names.append("explanation")
        if self.explain_weights:
            names.append("explanation_weights")
        return names

    def cells(self, predictions: Predictions) -> Columns:
        classes, rows = predictions.classes, np.arange(len(predictions.known))
        columns: list[Sequence[object]] = [
            _label_cells(predictions, abstaining=True),
            predictions.given_confidence.round(4).tolist(),
            predictions.notes,
        ]
        if self.best_guess:
            columns.append(_label_cells(predictions, abstaining=False))
            columns.append(predictions.confidence.round(4).tolist())
        for ranked in predictions.runners_up(self.runners_up).T:
            confidences = predictions.probabilities[rows, ranked].round(4).tolist()
            columns.append([classes[i] if i >= 0 else None for i in ranked.tolist()])
            columns.append(
                [p if i >= 0 else None for i, p in zip(ranked, confidences, strict=True)]
            )
        if self.familiarity and predictions.familiarity is not None:
            columns.append(predictions.familiarity.round(4).tolist())
        if predictions.explanations is not None:
            columns.append(["; ".join(found.words) for found in predictions.explanations])
            if self.explain_weights:
                columns.append([str(found) for found in predictions.explanations])
        return columns


def _label_cells(predictions: Predictions, *, abstaining: bool) -> list[object]:
    if predictions.decision.multi:
        labels = predictions.given_labels if abstaining else predictions.labels
        return [SEPARATOR.join(map(str, row)) for row in labels]
    cells = np.array(predictions.classes, object)[predictions.best]
    if abstaining:
        cells[predictions.abstained] = None
    return cells.tolist()


def _policy(model: Predictor, options: PredictOptions) -> Policy:
    """Check the options, and say what any precision will cost."""
    check_device(options.device)
    policy = Policy.of(model, options.precision, options.class_weight, options.familiarity)
    policy.announce()
    return policy


def _predict_batch(
    model: Predictor, policy: Policy, options: PredictOptions, texts: list[str]
) -> Predictions:
    # The device is resolved here, on whichever machine runs the batch.
    return policy.predict(model.on(options.device), texts, options.explain)


def _predicted_columns(
    model: Predictor, policy: Policy, options: PredictOptions, layout: _Layout, texts: list[str]
) -> Columns:
    return layout.cells(_predict_batch(model, policy, options, texts))
