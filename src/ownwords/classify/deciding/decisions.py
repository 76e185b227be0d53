"""From probabilities to labels. Metrics and class weights act here, and leave confidence true."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.deciding.costs import ClassWeights, MistakeCosts, weights_as_numbers
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.storage.saved import Saved, State


@dataclass(frozen=True, eq=False)
class Decision:
    """Pick the class that stands highest against its threshold, or all that reach theirs.

    With `ratings`, pick the median instead, which has the least expected absolute error.
    """

    thresholds: Floats
    multi: bool = False
    never_empty: bool = True  # With several labels a text, whether the best is always chosen.
    ratings: Floats | None = None  # Each class's number, if the classes are ordinal.
    class_weights: Floats | None = None  # Those that the thresholds already allow for.

    @property
    def costs(self) -> MistakeCosts:
        """What this rule takes each mistake to cost."""
        return MistakeCosts(self.class_weights, self.ratings, self.multi)

    def _thresholds_for(self, known: Array | None) -> Floats:
        """A text with no known word gets the commonest class, however rare ones are favoured."""
        if known is None or known.all():
            return self.thresholds
        return np.where(known[:, None], self.thresholds, 0.5)

    def margins(self, probabilities: Floats, known: Array | None = None) -> Floats:
        """Return how high each class stands against its threshold."""
        return probabilities / self._thresholds_for(known)

    @cached_property
    def _takes_likeliest(self) -> bool:
        return self.ratings is None and bool((self.thresholds == self.thresholds[0]).all())

    def best(self, probabilities: Floats, known: Array | None = None) -> Ints:
        """Return each text's best class."""
        if self._takes_likeliest:
            return probabilities.argmax(1)
        if self.ratings is None:
            return self.margins(probabilities, known).argmax(1)
        return self.ranking(probabilities, 1, known)[:, 0]

    def ranking(self, probabilities: Floats, k: int, known: Array | None = None) -> Ints:
        """Return each text's best `k` classes, best first."""
        margins = self.margins(probabilities, known)
        if self.ratings is not None:
            margins[np.arange(len(margins)), _medians(margins, self.ratings)] = np.inf
        if k == 1:
            return margins.argmax(1)[:, None]
        return np.argsort(-margins, 1, "stable")[:, :k]

    def choose(self, probabilities: Floats, known: Array | None = None) -> csr_array:
        """Return (texts, classes), with a 1 for each chosen label."""
        if self.multi:
            return csr_array(self.marks(probabilities, known), dtype=np.float32)
        best = self.best(probabilities, known)
        entries = np.ones(len(best), np.float32), best, np.arange(len(best) + 1)
        return csr_array(entries, probabilities.shape)

    def marks(self, probabilities: Floats, known: Array | None = None) -> Array:
        """As `choose` with several labels a text, but dense, which is quicker for a few texts."""
        chosen = probabilities >= self._thresholds_for(known)
        if self.never_empty:
            chosen[np.arange(len(chosen)), self.best(probabilities, known)] = True
        return chosen

    def weighted(self, class_weights: ClassWeights, prior: Floats) -> Self:
        """Return the rule for when missing each class costs `class_weights` times as much.

        They take the place of any that this rule had. None changes nothing.
        """
        weights = weights_as_numbers(class_weights, prior, self.multi)
        if weights is None:
            return self
        if isinstance(class_weights, str):  # Balanced: each class stands against its own share.
            return replace(self, thresholds=prior, class_weights=weights)
        divisors = weights if self.class_weights is None else weights / self.class_weights
        if self.multi:
            divisors = divisors * (1 - self.thresholds) + self.thresholds
        return replace(self, thresholds=self.thresholds / divisors, class_weights=weights)

    def state(self) -> State:
        """Return what is saved. The class weights are among the model's settings."""
        state: State = {
            "bars": self.thresholds,
            "multi": self.multi,
            "never_empty": self.never_empty,
        }
        if self.ratings is not None:
            state["ratings"] = self.ratings
        return state

    @classmethod
    def from_state(cls, state: State, classes: int) -> Self:
        """Check a saved rule for this many classes."""
        saved = Saved(state, "bars", "multi", "never_empty", "ratings")
        thresholds = saved.array("bars", "float64", classes)
        if not (np.isfinite(thresholds) & (thresholds > 0)).all():
            raise ValueError("its thresholds are not all above 0")
        ratings = saved.array("ratings", "float64", classes) if "ratings" in state else None
        if ratings is not None and not np.isfinite(ratings).all():
            raise ValueError("its ratings are not all numbers")
        return cls(thresholds, saved.flag("multi"), saved.flag("never_empty"), ratings)


def _medians(masses: Floats, ratings: Floats) -> Ints:
    """Return the class at which each row's masses, from the lowest rating up, reach half."""
    order = np.argsort(ratings)
    running = masses[:, order].cumsum(1)
    return order[(running >= running[:, -1:] / 2).argmax(1)]
