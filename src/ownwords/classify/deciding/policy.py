"""How a model answers in one job: by which class weights, and when it abstains."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Self

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.costs import GivenWeights, checked_class_weights
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.deciding.precision import Promise, checked_precision, promise_sentence
from ownwords.classify.predictions import Predictions
from ownwords.classify.predictors import Predictor
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Policy:
    """The user's wishes, checked against one model. It can be sent to another machine."""

    decision: Decision
    promise: Promise | None = None  # Without one, every text gets an answer.
    familiarity: bool = False  # Whether to measure it.

    @classmethod
    def of(
        cls,
        model: Predictor,
        precision: float | None = None,
        class_weight: GivenWeights = None,
        familiarity: bool = False,
    ) -> Self:
        """None keeps the model's own precision, or class weights. A precision of 0 is none."""
        decision = model.decision
        if class_weight is not None:
            class_weights = checked_class_weights(class_weight, model.classes)
            decision = decision.weighted(class_weights, model.prior)
        precision = model.precision if precision is None else checked_precision(precision)
        if not precision and not familiarity:
            return cls(decision)
        if not isinstance(model, Classifier) or model.held_out is None:
            raise _lacks_held_out(model, option("precision" if precision else "familiarity"))
        promise = model.held_out.promise(decision, precision) if precision else None
        return cls(decision, promise, familiarity=True)

    def announce(self) -> None:
        """Log what share of the texts will be answered, with a warning if that is none."""
        if self.promise is None:
            return
        if self.promise["threshold"] is None:
            logger.warning(f"{promise_sentence(self.promise)} Until then no text gets an answer.")
        else:
            logger.info(promise_sentence(self.promise))

    def predict(self, model: Predictor, texts: Sequence[str], explain: bool = False) -> Predictions:
        """Predict one batch."""
        if self.familiarity and isinstance(model, Classifier):
            predictions = model.predict(texts, explain, self.decision, familiarity=True)
        else:
            predictions = model.predict(texts, explain, self.decision)
        if self.promise is None:
            return predictions
        threshold = self.promise["threshold"]
        return replace(predictions, threshold=inf if threshold is None else threshold)


def too_few_labels(
    wanted: str, remedy: str = "label at least five texts of each class"
) -> InputError:
    """Return the error for an option that needs held-out texts, when none could be scored."""
    return InputError(
        f"{wanted} needs held-out texts, and there were too few labels to hold any out. Do "
        f"without it, or {remedy}, and fit again."
    )


def too_few_random_rows(wanted: str) -> InputError:
    """Return the error for an option that needs random texts, when chosen ones were scored."""
    return InputError(
        f"{wanted} rests on labelled texts that were drawn at random, and too few were: most were "
        "chosen for labelling. Label more of what `suggest` or `label` offers and fit again, or "
        "do without it."
    )


def _lacks_held_out(model: Predictor, wanted: str) -> InputError:
    if not isinstance(model, Classifier):
        return InputError(
            f"{wanted} needs held-out texts, and a fastText model has no record of any. Fit a "
            "model on its training file with `ownwords fit`, or do without it."
        )
    if model.about.get("measured") is False:
        return too_few_labels(wanted)
    if model.about.get("scored_on_chosen_rows"):
        return too_few_random_rows(wanted)
    return InputError(
        f"{wanted} needs held-out texts, and this model was saved by an older version that kept no "
        "record of them. Fit it again, or do without it."
    )
