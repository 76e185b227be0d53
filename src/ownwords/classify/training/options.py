"""The user's choices for `fit` and `compare`. They are made once, and handed down whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ownwords.classify.deciding.costs import (
    ClassWeights,
    GivenWeights,
    checked_class_weights,
    ratings_of,
)
from ownwords.classify.evaluating.metrics import BY_CLOSENESS, BY_COST, METRICS
from ownwords.classify.training.targets import Targets
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import listed, one_of, yes_or_no
from ownwords.vectors.options import WHOLE_FILE, VectorFileOptions

Value = TypeVar("Value")


@dataclass(frozen=True, kw_only=True)
class ClassifierOptions:
    """`TextClassifier` describes these. The first six may each be one value or a list."""

    method: str | Sequence[str] = "auto"
    vectors: object = None  # These three are paths, hub names or open models.
    encoder: object = None
    transformer: object = None
    start: str | Sequence[str] | None = None
    update: str | Sequence[str] | None = None
    prompt: str | None = None
    epochs: int | None = None
    depth: int | Sequence[int] | None = None
    size: str | None = None
    metric: str | None = None
    class_weight: GivenWeights = None
    ordinal: bool = False
    multi_label: bool | None = None
    tokenizer: str = "words"
    vector_file: VectorFileOptions = WHOLE_FILE
    seed: int | None = 0
    threads: int | None = None
    device: str = "auto"
    scheduler: str | None = None

    def metric_for(self, targets: Targets) -> str:
        """Return the metric to choose by: the user's, or the one that suits these labels."""
        if yes_or_no(option("ordinal"), self.ordinal):
            self._check_ordinal(targets)
            return BY_CLOSENESS
        if targets.multi and self.metric == "balanced_accuracy":
            raise InputError(
                "With several labels a text, balanced accuracy would reward predicting them all. "
                "Use macro_f1, which also counts every label alike."
            )
        if self.metric:
            return one_of(option("metric"), self.metric, METRICS)
        if targets.multi:
            return "macro_f1"
        if isinstance(self.class_weight, Mapping) and self.class_weight:
            return BY_COST
        return "balanced_accuracy" if self.class_weight == "balanced" else "accuracy"

    def _check_ordinal(self, targets: Targets) -> None:
        if targets.multi:
            raise InputError(
                f"{option('ordinal')} needs one label a text, and some rows have several. Leave it "
                "out, or give each row one rating."
            )
        if self.metric:
            raise InputError(
                f"{option('ordinal')} chooses by the mean absolute error. Leave {option('metric')} "
                "out."
            )
        ratings_of(targets.classes)

    def class_weights_for(self, targets: Targets) -> ClassWeights:
        """Return how much a mistake on each class counts, or None to let the metric decide."""
        return checked_class_weights(self.class_weight, targets.classes)

    def record(self, seed: int) -> dict[str, Any]:
        """Return the choices that shape a model, as JSON under the estimator's names."""
        class_weight: object = self.class_weight
        if isinstance(self.class_weight, Mapping):
            class_weight = [
                [np.asarray(label).item(), float(weight)]
                for label, weight in self.class_weight.items()
            ]
        record: dict[str, Any] = {
            "method": _one_or_several(listed(self.method)),
            "vectors": _one_or_several(_paths_in(self.vectors)),
            "encoder": _one_or_several(_paths_in(self.encoder)),
            "transformer": _one_or_several(_paths_in(self.transformer)),
            "start": _one_or_several(listed(self.start)),
            "update": _one_or_several(listed(self.update)),
            "epochs": None if self.epochs is None else int(self.epochs),
            "metric": self.metric,
            "class_weight": class_weight,
            "multi_label": self.multi_label,
            "tokenizer": self.tokenizer,
            "random_state": seed,
        }
        newer = {
            "prompt": self.prompt,
            "depth": _one_or_several([int(depth) for depth in listed(self.depth)]),
            "size": self.size,
            "ordinal": self.ordinal or None,
        }
        # Absent unless given, so that the model stays format 1.
        return record | {name: value for name, value in newer.items() if value is not None}


def _paths_in(models: object) -> list[str]:
    return [str(model) for model in listed(models) if isinstance(model, str | Path)]


def _one_or_several(values: list[Value]) -> Value | list[Value] | None:
    if len(values) == 1:
        return values[0]
    return values or None
