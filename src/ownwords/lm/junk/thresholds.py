"""The limits beyond which a text is junk, as they are saved with a model."""

from dataclasses import dataclass
from typing import Self

from ownwords.lm.lexicon import Frequencies
from ownwords.storage.saved import Saved, State

MOST_FILLER = 0.4  # With a larger share of padding or of repeats, no text counts as good.
_MOST_BITS = 1e6


@dataclass(frozen=True, eq=False, kw_only=True)
class JunkThresholds:
    """The most of each of `measures` that a good text has, and what those are measured against."""

    padding: float
    repetition: float
    rarity: float
    disorder: float
    usual_gain: float  # In bits for each word: what the model saves by knowing their order.
    line_end_bits: float
    frequencies: Frequencies | None  # Those of the good text, for a model that counted no words.

    def state(self) -> State:
        """Return the numbers, and any frequencies."""
        return {
            "padding": self.padding,
            "repetition": self.repetition,
            "rarity": self.rarity,
            "disorder": self.disorder,
            "usual_gain": self.usual_gain,
            "line_end_bits": self.line_end_bits,
            "frequencies": None if self.frequencies is None else self.frequencies.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check and rebuild what `state` returned."""
        limits = ("padding", "repetition", "rarity", "disorder")
        saved = Saved(state, *limits, "usual_gain", "line_end_bits", "frequencies")
        frequencies = None
        if not saved.is_null("frequencies"):
            frequencies = Frequencies.from_state(saved.part("frequencies"))
        return cls(
            padding=saved.number("padding", 0, 1),
            repetition=saved.number("repetition", 0, 1),
            rarity=saved.number("rarity", 0, _MOST_BITS),
            disorder=saved.number("disorder", 0, _MOST_BITS),
            usual_gain=saved.number("usual_gain", 0, 64),
            line_end_bits=saved.number("line_end_bits", 0, 64),
            frequencies=frequencies,
        )
