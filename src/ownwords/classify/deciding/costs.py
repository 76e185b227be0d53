"""What a mistake costs: the weight of the class that was missed, and how far off a rating is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, TypedDict

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.labels import Label
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import one_of, positive
from ownwords.tables.cells import quote_all

GivenWeights = str | Mapping[Any, float] | None  # As the user states them.
ClassWeights = Floats | Literal["balanced"] | None  # Checked, with one weight for each class.

_HEAVIEST = 1e12  # Of class weights. Sums of far larger ones overflow in float32.
_LEADING_NUMBER = re.compile(r"\s*([+-]?\d+(?:\.\d+)?)(?![\d,.]\d|\d)")


class CostFigures(TypedDict, total=False):
    """The scores that only a model with class weights, or an ordinal one, has."""

    cost: float  # Of the mistakes, for the average text.
    mean_absolute_error: float
    weighted_kappa: float  # Cohen's, with quadratic weights.


@dataclass(frozen=True, eq=False)
class MistakeCosts:
    """A mistake costs 1, times the missed class's weight, times the gap between two ratings."""

    class_weights: Floats | None = None
    ratings: Floats | None = None  # Each class's number, if the classes are ordinal.
    multi: bool = False  # If so, each missed label costs its weight, and each wrong one 1.

    def of_rows(self, truth: csr_array, predicted: csr_array) -> Floats:
        """Return what each row's mistakes cost."""
        if self.ratings is not None:
            return self.weight_of_rows(truth) * abs((truth - predicted) @ self.ratings)
        hits = truth * predicted
        missed = self.weight_of_rows(truth - hits)
        return missed + (predicted - hits).sum(1) if self.multi else missed

    def weight_of_rows(self, labels: csr_array) -> Floats:
        """Add up the class weights of each row's labels. A class past the last counts 1."""
        weights = np.ones(labels.shape[1])
        if self.class_weights is not None:
            weights[: len(self.class_weights)] = self.class_weights
        return labels @ weights

    @property
    def widest_gap(self) -> float:
        """The gap between the lowest rating and the highest, or 1 without ratings."""
        return 1.0 if self.ratings is None else float(np.ptp(self.ratings))


def cost_figures(
    truth: csr_array,
    predicted: csr_array,
    classes: Sequence[Label],
    costs: MistakeCosts,
    weights: Floats | None = None,
) -> CostFigures:
    """Score predictions by their cost. `classes` may go on past those that `costs` knows."""
    figures = CostFigures()
    if costs.ratings is not None:
        ratings = np.r_[costs.ratings, [rating_of(new) for new in classes[len(costs.ratings) :]]]
        costs = MistakeCosts(costs.class_weights, ratings)
        true, given = truth @ ratings, predicted @ ratings
        figures["mean_absolute_error"] = float(np.average(abs(true - given), weights=weights))
        figures["weighted_kappa"] = _quadratic_kappa(true, given, weights)
    if costs.class_weights is not None:
        figures["cost"] = float(np.average(costs.of_rows(truth, predicted), weights=weights))
    return figures


def cost_sentence(figures: CostFigures) -> str:
    """Put the figures into words. Without any, return an empty string."""
    sentences = []
    if "cost" in figures:
        sentences.append(f"Mistakes cost {100 * figures['cost']:.1f} for every 100 texts.")
    if "mean_absolute_error" in figures:
        sentences.append(
            f"The mean absolute error is {figures['mean_absolute_error']:.3f}, and weighted kappa "
            f"{figures['weighted_kappa']:.3f}."
        )
    return " ".join(sentences)


def _quadratic_kappa(true: Floats, given: Floats, weights: Floats | None) -> float:
    def mean(values: Floats) -> float:
        return float(np.average(values, weights=weights))

    # The mean squared gap if the same predictions had been dealt to the rows at random.
    by_chance = mean((true - mean(given)) ** 2) + mean((given - mean(given)) ** 2)
    return 1 - mean((true - given) ** 2) / by_chance if by_chance > 0 else 1.0


def rating_of(label: Label) -> float:
    """Return the number that a label is, or starts with, as in "4 stars"."""
    if not isinstance(label, str) and isfinite(label):
        return float(label)
    if match := _LEADING_NUMBER.match(str(label)):
        return float(match[1])
    raise InputError(
        f"{option('ordinal')} needs labels that are numbers or start with one, and {label!r} does "
        "not. Number the labels in their order, as in '1 low', '2 medium' and '3 high'."
    )


def ratings_of(classes: Sequence[Label]) -> Floats:
    """Return each class's number. No two may share one."""
    label_of: dict[float, Label] = {}
    for label in classes:
        other = label_of.setdefault(rating_of(label), label)
        if other is not label:
            raise InputError(
                f"The labels {other!r} and {label!r} stand for the same number. With "
                f"{option('ordinal')}, merge them or give each a number of its own."
            )
    return np.array(list(label_of))


def checked_class_weights(given: GivenWeights, classes: Sequence[Label]) -> ClassWeights:
    """Return a weight for each class, 1 where none is given; or "balanced", or None."""
    if given is None:
        return None
    if not isinstance(given, Mapping):
        one_of(option("class_weight"), given, ["balanced"])
        return "balanced"
    # The command line can only spell a label as text, even if it is a number.
    column_of: dict[object, int] = {str(label): i for i, label in enumerate(classes)}
    column_of |= {label: i for i, label in enumerate(classes)}
    weights = np.ones(len(classes))
    for label, weight in given.items():
        if label not in column_of:
            raise InputError(
                f"There is a class weight for {label!r}, which is not a label. The labels "
                f"are: {quote_all(classes)}."
            )
        name = f"The class weight of {label!r}"
        if not 1 / _HEAVIEST <= positive(name, weight) <= _HEAVIEST:
            raise InputError(f"{name} is {weight!r}. Give {1 / _HEAVIEST:g} to {_HEAVIEST:g}.")
        weights[column_of[label]] = weight
    return weights


def weights_as_numbers(weights: ClassWeights, prior: Floats, multi: bool) -> Floats | None:
    """Spell "balanced" out: the weights under which all classes matter equally."""
    if not isinstance(weights, str):
        return weights
    return (1 - prior) / prior if multi else 1 / (len(prior) * prior)
