"""Whether confidence can be taken at its word, and which way it is off."""

from typing import Literal, TypedDict

import numpy as np

from ownwords.runtime.arrays import Array, Floats

TOP = 0.95  # Confidence from here up is what people act on without checking.
_BINS = 10
_NOTABLE = 0.01  # A smaller gap is not worth a word, however many rows prove it.
_STANDARD_ERRORS = 2.0

Direction = Literal["overconfident", "underconfident", "mixed", "calibrated"]


class ConfidenceBin(TypedDict):
    """Some predictions' mean confidence, and the share of them that were right."""

    confidence: float
    accuracy: float
    rows: int


class Reliability(TypedDict):
    """How confidence compares with accuracy. "calibrated" means within sampling noise."""

    error: float  # The mean gap over the bins, whichever its sign.
    bias: float  # Mean confidence minus accuracy.
    direction: Direction
    bins: list[ConfidenceBin]  # Of equal size, the least sure first.
    top: ConfidenceBin | None  # The predictions at `TOP` or more, if there are any.


def reliability(confidence: Floats, right: Array) -> Reliability:
    """Compare the confidence of at least one prediction with whether each was right."""

    def bin_of(rows: Array) -> ConfidenceBin:
        return ConfidenceBin(
            confidence=float(confidence[rows].mean()),
            accuracy=float(right[rows].mean()),
            rows=len(rows),
        )

    order = np.argsort(confidence, kind="stable")
    bins = [bin_of(rows) for rows in np.array_split(order, _BINS) if len(rows)]
    top = np.flatnonzero(confidence >= TOP)
    whole = bin_of(order)
    return Reliability(
        error=sum(abs(_gap(part)) * part["rows"] for part in bins) / len(order),
        bias=_gap(whole),
        direction=_direction(
            whole, [bin_of(rows) for rows in np.array_split(order, 2) if len(rows)]
        ),
        bins=bins,
        top=bin_of(top) if len(top) else None,
    )


def reliability_sentence(found: Reliability) -> str:
    """Say which way confidence is off, by how much, and how the surest predictions did."""
    bias, error = f"{100 * abs(found['bias']):.1f}", f"{100 * found['error']:.1f}"
    sentence = {
        "overconfident": f"Confidence is too high, by {bias} points on average.",
        "underconfident": f"Confidence is too low, by {bias} points on average.",
        "mixed": f"Confidence is off by {error} points on average, too high for some texts and "
        "too low for others.",
        "calibrated": f"Confidence is off by {error} points on average, in no clear direction.",
    }[found["direction"]]
    if (top := found["top"]) is None:
        return sentence
    wrong = round(top["rows"] * (1 - top["accuracy"]))
    expected = top["rows"] * (1 - top["confidence"])
    return (
        f"{sentence} Of {top['rows']:,} predictions at {TOP} or more, {wrong:,} "
        f"{'was' if wrong == 1 else 'were'} wrong, against {expected:,.0f} expected."
    )


def _gap(part: ConfidenceBin) -> float:
    return part["confidence"] - part["accuracy"]


def _is_off(part: ConfidenceBin) -> bool:
    """Tell whether the gap is more than true confidence would leave by chance."""
    standard_error = (part["confidence"] * (1 - part["confidence"]) / part["rows"]) ** 0.5
    return bool(abs(_gap(part)) > max(_NOTABLE, _STANDARD_ERRORS * standard_error))


def _direction(whole: ConfidenceBin, halves: list[ConfidenceBin]) -> Direction:
    if _is_off(whole):
        return "overconfident" if _gap(whole) > 0 else "underconfident"
    opposed = _gap(halves[0]) * _gap(halves[-1]) < 0
    return "mixed" if opposed and any(map(_is_off, halves)) else "calibrated"
