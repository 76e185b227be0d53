"""What `predict` and `evaluate` need of a model: one of ours, or one of fastText's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self

from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.examples import FittedColumns
from ownwords.classify.labels import Label
from ownwords.classify.predictions import Predictions
from ownwords.runtime.arrays import Floats


class Predictor(Protocol):
    """Threads may share one, and it can be pickled for other machines."""

    @property
    def classes(self) -> Sequence[Label]:
        """The labels, in the order of the probabilities' columns."""

    @property
    def decision(self) -> Decision:
        """The rule from probabilities to labels."""

    @property
    def prior(self) -> Floats:
        """Each class's share of the training texts."""

    @property
    def precision(self) -> float | None:
        """What it promises unless told otherwise, by abstaining."""

    @property
    def about(self) -> dict[str, Any]:
        """How it was made, as free-form JSON."""

    @property
    def columns(self) -> FittedColumns:
        """The columns that it was fitted on, if it remembers any."""

    @property
    def slowness(self) -> int:
        """By this factor its batches should be smaller than usual."""

    def on(self, device: str) -> Self:
        """Return this model with its networks, if it has any, on that device."""

    def predict(
        self, texts: Sequence[str], explain: bool = False, decision: Decision | None = None
    ) -> Predictions:
        """Predict one batch, by default with its own decision rule. It never abstains."""

    def save(self, path: str | Path) -> None:
        """Write a model folder, or say why it cannot."""
