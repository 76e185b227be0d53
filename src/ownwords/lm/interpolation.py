"""Linear interpolation of two models over the same tokens."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import Self

import numpy as np

from ownwords.lm.base import Context, LexiconModel, Model, Scored
from ownwords.lm.marks import unmarked
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import positive
from ownwords.storage.saved import State

logger = logging.getLogger(__name__)


def mixed(first: Floats, second: Floats, weight: float) -> Floats:
    """Mix log probabilities. `weight` is the second model's share."""
    with np.errstate(divide="ignore"):
        return np.logaddexp(first + np.log1p(-weight), second + np.log(weight))


def mixed_losses(first: Floats, second: Floats, weight: float) -> Floats:
    """Return the mixture's losses, given the two models' losses on the same tokens."""
    return -mixed(-first, -second, weight)


def best_weight(first: Floats, second: Floats) -> float:
    """Given two models' losses on the same tokens, find the share that fits them best."""
    from scipy.optimize import minimize_scalar

    best = minimize_scalar(lambda weight: mixed_losses(first, second, weight).mean(), bounds=(0, 1))
    return float(np.clip(round(best.x, 3), 0.001, 0.999))


class Mixture(LexiconModel):
    """Two models' weighted mean, over the first one's lexicon. `weight` is the second's share."""

    def __init__(self, first: Model, second: Model, weight: float) -> None:
        if not isinstance(first, LexiconModel) or not isinstance(second, LexiconModel):
            raise InputError(
                "A transformer has tokens of its own, so it cannot be mixed. Mix an n-gram model "
                "with an LSTM."
            )
        tokenizer = first.lexicon.tokenizer
        second = second.splitting_at(ascii_spaces=tokenizer.ascii_spaces)
        if tokenizer != second.lexicon.tokenizer:
            raise InputError(
                "The two models cut text into tokens in different ways, so they cannot be mixed. "
                f"Train both on the same texts with the same {option('tokenizer')}."
            )
        # For each token of the first model, its number in the second.
        self._second_ids = second.lexicon.tokens.find(first.lexicon.tokens.spans)
        if first.size != second.size or (self._second_ids < 0).any():
            raise InputError(
                f"The two models have different vocabularies, of {first.size:,} and "
                f"{second.size:,} tokens, so they cannot be mixed. Train both on the same texts "
                f"with the same {option('max_words')}, {option('min_count')} and "
                f"{option('words_from')}."
            )
        self.weight = positive(option("weight"), weight, or_zero=True)
        if self.weight > 1:
            raise InputError(f"{option('weight')} is {weight}, but it is a share. Give 0 to 1.")
        super().__init__(first.lexicon)
        self.first = first
        self.second = second
        self.method = f"{first.method} + {second.method}"
        self.frequencies = first.frequencies or second.frequencies
        self.writing = first.writing or second.writing
        self.junk = first.junk or second.junk
        self.slowness = max(first.slowness, second.slowness)

    @classmethod
    def of(
        cls, first: Model, second: Model, weight: float | None, valid: Iterable[str] | None
    ) -> Self:
        """Mix with this weight, or the one that fits `valid` best, or else in equal shares."""
        if weight is not None and valid is not None:
            raise InputError(
                f"The validation texts would choose the weight. Give only one of "
                f"{option('weight')} and {option('valid')}."
            )
        mixture = cls(first, second, 0.5 if weight is None else weight)
        if valid is None:
            return mixture
        weight = mixture._fit_weight(valid)
        logger.info(f"The validation texts give the second model a weight of {weight}.")
        return cls(first, second, weight)

    def _fit_weight(self, texts: Iterable[str]) -> float:
        first_losses, second_losses = [], []
        for first, second in self._score_both(self.batches(unmarked(texts)), apart=False):
            first_losses.append(first.losses)
            second_losses.append(second.losses)
        if not first_losses:
            raise InputError("There are no validation texts to choose a weight on. Give some.")
        return best_weight(np.concatenate(first_losses), np.concatenate(second_losses))

    @property
    def parameters(self) -> int:
        """The two models' parameters together."""
        return self.first.parameters + self.second.parameters

    def on(self, device: str, threads: int) -> Self:
        """Return a view in which both models compute on that device."""
        view = super().on(device, threads)
        view.first = self.first.on(device, threads)
        view.second = self.second.on(device, threads)
        return view

    def splitting_at(self, *, ascii_spaces: bool) -> Self:
        """Return a view in which both models end words at those spaces."""
        view = super().splitting_at(ascii_spaces=ascii_spaces)
        view.first = self.first.splitting_at(ascii_spaces=ascii_spaces)
        view.second = self.second.splitting_at(ascii_spaces=ascii_spaces)
        return view

    def _score_both(
        self, batches: Iterable[Sequence[str]], apart: bool
    ) -> Iterator[tuple[Scored, Scored]]:
        for_first, for_second = tee(batches)
        return zip(
            self.first.score(for_first, apart), self.second.score(for_second, apart), strict=True
        )

    def score(self, batches: Iterable[Sequence[str]], apart: bool) -> Iterator[Scored]:
        """Score each batch with both models, and mix their probabilities token by token."""
        for first, second in self._score_both(batches, apart):
            yield replace(first, losses=mixed_losses(first.losses, second.losses, self.weight))

    def advance(
        self, ids: Sequence[int], context: tuple[Context, Context] | None = None
    ) -> tuple[Floats, tuple[Context, Context]]:
        """Read on in both models. The context is the pair of theirs."""
        first_context, second_context = (None, None) if context is None else context
        first, first_context = self.first.advance(ids, first_context)
        second, second_context = self.second.advance(self._second_ids[ids].tolist(), second_context)
        return mixed(first, second[self._second_ids], self.weight), (first_context, second_context)

    def state(self) -> State:
        """Return both models' states and the weight. `lm.model` reads them back."""
        return {
            "method": "mixture",
            "parts": [self.first.state(), self.second.state()],
            "weight": self.weight,
        }
