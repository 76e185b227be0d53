"""Precision against the share of texts answered, and the threshold that keeps a promise."""

from dataclasses import dataclass
from math import ceil, log
from numbers import Real
from typing import Self, TypedDict

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.wording import percent

_POINTS = 100
_Z_CURVE = 1.96
_Z_PROMISE = 0.84  # Standard errors by which held-out precision must clear the promise: 80% sure.
_RISK = 0.2  # The same, as the chance of promising too much.
_LEAST_SHARE = 0.05  # The advice on more labels looks at no fewer of the answers than this.
_MOST_GROWTH = 20  # Times the labels. Advice to label more than this would be a guess.


class PrecisionPoint(TypedDict):
    """The answers with at least this confidence."""

    threshold: float
    answered: float  # The share of the texts that get one.
    precision: float
    low: float  # The lower end of its 95% interval.


class Promise(TypedDict):
    """What held-out texts say about answering at some precision."""

    precision: float
    threshold: float | None  # The least confidence to answer at. None if no threshold will do.
    answered: float  # The share of the held-out texts that it answers.
    right: float | None  # The share of those answers that were right.
    more_labels: int | None  # Without a threshold, about how many would prove one; None if unknown.


def checked_precision(value: object) -> float:
    """Return a precision to promise. 0 stands for answering every text."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(
        f"{option('precision')} is {value!r}. Give a share below 1, such as 0.95, or 0 to answer "
        "every text."
    )


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What each distinct confidence would give as a threshold, from the highest down."""

    confidence: Floats
    answered: Floats  # The share of the texts with an answer.
    precision: Floats
    evidence: Floats  # How many independent answers the precision is worth.

    @classmethod
    def of(
        cls,
        confidence: Floats,
        right: Array,
        weights: Floats | None = None,
        texts: tuple[Ints, int] | None = None,
    ) -> Self:
        """Count answers from the surest down.

        By default each answer is a text. Otherwise `texts` has each answer's text, and the number
        of texts. `weights` has one number for each text.
        """
        text_of, count = texts or (np.arange(len(confidence)), len(confidence))
        weights = np.ones(count) if weights is None else weights.astype(np.float64)
        order = np.argsort(-confidence, kind="stable")
        ranked, text_of = confidence[order], text_of[order]
        weight = weights[text_of]
        is_first = np.zeros(len(order), np.bool_)
        is_first[np.unique(text_of, return_index=True)[1]] = True
        ends = np.flatnonzero(np.diff(ranked, append=-np.inf))  # A threshold cannot part a tie.
        total = np.cumsum(weight)[ends]
        return cls(
            confidence=ranked[ends],
            answered=np.cumsum(weight * is_first)[ends] / weights.sum(),
            precision=(np.cumsum(weight * right[order])[ends] / total).clip(max=1),
            evidence=total**2 / np.cumsum(weight**2)[ends],  # Kish's effective size.
        )

    def lower_bound(self, z: float) -> Floats:
        """Return Wilson's bound on each precision, `z` standard errors down."""
        share, rows = self.precision, self.evidence
        spread = z * np.sqrt(share * (1 - share) / rows + (z / rows) ** 2 / 4)
        return (share + z**2 / rows / 2 - spread) / (1 + z**2 / rows)

    def promise(self, precision: float, labels: int) -> Promise:
        """Find the lowest threshold that is clearly precise enough. The model had `labels` rows."""
        is_enough = self.evidence >= _fewest_answers(precision)
        passing = np.flatnonzero(is_enough & (self.lower_bound(_Z_PROMISE) >= precision))
        if not len(passing):
            more = self._more_labels(precision, labels)
            return Promise(
                precision=precision, threshold=None, answered=0.0, right=None, more_labels=more
            )
        last = passing[-1]
        return Promise(
            precision=precision,
            threshold=float(self.confidence[last]),
            answered=float(self.answered[last]),
            right=float(self.precision[last]),
            more_labels=None,
        )

    def _more_labels(self, precision: float, labels: int) -> int | None:
        """Estimate the labels at which today's best precision would clear the bound."""
        hopeful = (self.precision > precision) & (self.answered >= _LEAST_SHARE)
        if not hopeful.any():
            return None
        margins = self.precision[hopeful] - precision
        needed = _Z_PROMISE**2 * precision * (1 - precision) / margins**2
        needed = np.maximum(needed, _fewest_answers(precision))
        growth = float((needed / self.evidence[hopeful]).min())
        if growth > _MOST_GROWTH:
            return None
        return 10 * ceil(max(labels * (growth - 1), 1) / 10)


def _fewest_answers(precision: float) -> float:
    """Count the right answers in a row that luck would seldom give at this precision.

    Wilson's bound is too kind to a short run without a mistake: it takes 14 as proof of 95%.
    """
    return log(_RISK) / log(precision) if precision else 0.0


def precision_curve(
    confidence: Floats,
    right: Array,
    weights: Floats | None = None,
    *,
    texts: tuple[Ints, int] | None = None,
) -> list[PrecisionPoint]:
    """Return up to 100 thresholds, the highest first. For the arguments see `Thresholds.of`."""
    found = Thresholds.of(confidence, right, weights, texts)
    low = found.lower_bound(_Z_CURVE)
    steps = np.arange(1, _POINTS + 1) / _POINTS
    points = np.unique(np.ceil(steps * len(low)).astype(int)) - 1
    return [
        PrecisionPoint(
            threshold=float(found.confidence[i]),
            answered=float(found.answered[i]),
            precision=float(found.precision[i]),
            low=float(low[i]),
        )
        for i in points[points >= 0]
    ]


def promise_sentence(promise: Promise) -> str:
    """Say what share will be answered, or what the promise lacks."""
    wanted = f"{100 * promise['precision']:g}% precision"
    if promise["threshold"] is not None:
        return (
            f"At {wanted} it answers about {percent(promise['answered'], 0)} of texts like the "
            "labelled ones."
        )
    if promise["more_labels"] is not None:
        return (
            f"{wanted} cannot be promised yet: too few held-out texts show it. Label about "
            f"{promise['more_labels']:,} more, or ask for less."
        )
    return (
        f"{wanted} cannot be promised: even the surest held-out answers were not clearly that "
        "good. Label more texts, check the labels, or ask for less."
    )
