"""The main job: score the candidates on the same folds, and refit the best on all labels."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ownwords.classify.learner import Material
from ownwords.classify.metrics import METRICS
from ownwords.classify.model import Classifier
from ownwords.classify.targets import Targets
from ownwords.files.cells import quote_all
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.options import one_of, positive, seed_of
from ownwords.runtime.threads import computing
from ownwords.studies.judging import Judge
from ownwords.studies.ranking import outcomes_of, rank
from ownwords.studies.splits import cross_validation, duplicate_of, join_groups
from ownwords.studies.trials import choose_methods, prepare, run_trials
from ownwords.studies.verdict import data_warnings, verdict
from ownwords.text.tokenizer import Tokenizer

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FitSettings:
    method: str | Sequence[str] = "auto"
    metric: str | None = None
    class_weight: str | Mapping[Any, float] | None = None
    multi_label: bool | None = None
    tokenizer: str = "words"
    seed: int = 0
    threads: int | None = None
    classes: Sequence[Any] | None = None  # By default, the labels that occur.

    def record(self) -> dict[str, Any]:
        """Return the choices that shape a model, as JSON under the estimator's names."""
        weights: Any = self.class_weight
        if isinstance(weights, Mapping):
            weights = [[np.asarray(k).item(), float(weight)] for k, weight in weights.items()]
        return {
            "method": self.method if isinstance(self.method, str) else list(self.method),
            "metric": self.metric,
            "class_weight": weights,
            "multi_label": self.multi_label,
            "tokenizer": self.tokenizer,
            "random_state": self.seed,
        }


def gains_of(class_weight: str | Mapping[Any, float] | None, targets: Targets) -> Floats | None:
    """Return how much a mistake on each class counts, or None to let the metric decide."""
    if class_weight is None:
        return None
    if not isinstance(class_weight, Mapping):
        one_of("The class weight", class_weight, ["balanced"])
        return (1 - targets.prior if targets.multi else 1) / targets.prior
    column_of = {key: i for i, label in enumerate(targets.classes) for key in (str(label), label)}
    gains = np.ones(len(targets.classes))
    for label, weight in class_weight.items():
        if label not in column_of:
            raise InputError(
                f"There is a class weight for {label!r}, which is not a label. The labels are: "
                f"{quote_all(targets.classes)}."
            )
        gains[column_of[label]] = positive(f"The class weight of {label!r}", weight)
    return gains


def fit_best(
    texts: Sequence[str],
    labels: Sequence[Any],
    unlabelled: Iterable[str],
    groups: Sequence[Any] | None,
    settings: FitSettings,
) -> Classifier:
    methods, seed = choose_methods(settings.method), seed_of(settings.seed)
    targets = Targets.of(labels, settings.multi_label, settings.classes)
    targets.check()
    default_metric = "macro_f1" if targets.multi else "accuracy"
    if settings.class_weight == "balanced" and not targets.multi:
        default_metric = "balanced_accuracy"
    metric = one_of("The metric", settings.metric or default_metric, METRICS)
    gains = gains_of(settings.class_weight, targets)
    with computing(settings.threads) as workers:
        material = Material.read(texts, unlabelled, Tokenizer(settings.tokenizer), workers)
        documents, duplicates = material.labelled, duplicate_of(material.labelled)
        targets = targets.grouped(join_groups(duplicates, groups))
        splits = cross_validation(targets, seed)
        for warning in (warnings := data_warnings(targets, duplicates)):
            logger.warning(warning)
        candidates = {m.name: prepare(m, material, seed, workers) for m in methods}
        trials = run_trials(list(candidates.values()), documents, targets, splits, seed, workers)
        judge = Judge(targets, splits, list(trials), metric, gains)
        costs = {name: candidate.cost for name, candidate in candidates.items()}
        standings = rank(judge, outcomes_of(judge, list(candidates)), costs, seed)
        calibration, decision = judge.settle(standings[0].members)
        members = [
            candidates[name].learner.fit(documents, targets, seed, workers).scaled(weight)
            for name, weight in zip(standings[0].members, calibration.weights, strict=True)
        ]
    about = {
        "winner": standings[0].name,
        "verdict": verdict(standings, metric, len(targets)),
        "metric": metric,
        "candidates": [asdict(standing) for standing in standings],
        "labelled": len(targets),
        "unlabelled": len(material.corpus) - len(targets),
        "held_out": len(judge.rows),
        "folds": len(splits),
        "warnings": warnings,
        "settings": settings.record(),
    }
    return Classifier(
        material.corpus.tokenizer,
        documents.ngrams,
        members,
        calibration.bias,
        targets.classes,
        targets.prior,
        decision,
        about,
    ).trimmed()
