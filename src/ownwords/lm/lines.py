"""A figure for each line, to rank or filter text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import log
from typing import Self

import numpy as np

from ownwords.lm.base import Model, Scored
from ownwords.lm.line_sizes import line_sizes
from ownwords.lm.marks import has_marks, lines_in
from ownwords.lm.perplexity import HIGHEST_LOSS
from ownwords.runtime.arrays import Array, Floats, Ints, offsets_of

COLUMNS = ("perplexity", "bits_per_byte", "log10_probability", "tokens", "unknown")


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredTexts:
    """Texts that were each scored alone. One of several marked sentences has several lines."""

    lines: Sequence[str]
    offsets: Ints  # Text i owns the lines from offsets[i] to offsets[i + 1].
    tokens: Scored
    folds: bool  # Whether the model ignores letter case and spacing.

    @classmethod
    def of(cls, model: Model, texts: Sequence[str]) -> Self:
        """Score the texts, of which there is at least one."""
        lines, offsets = texts, np.arange(len(texts) + 1)
        if has_marks(texts):
            lines_of_text = [lines_in(text) for text in texts]
            lines = list(chain.from_iterable(lines_of_text))
            offsets = offsets_of([len(some) for some in lines_of_text])
        return cls(
            lines=lines,
            offsets=offsets,
            tokens=next(model.score([lines], apart=True)),
            folds=model.folds,
        )

    @property
    def token_counts(self) -> Ints:
        """How many tokens each text has."""
        return np.diff(self.tokens.offsets[self.offsets])

    @property
    def sizes(self) -> Floats:
        """How many bytes each text counts as."""
        return self.by_text(line_sizes(self.lines, self.folds))

    def by_text(self, by_line: Array) -> Floats:
        """Add up a value of each line, for each text."""
        return np.add.reduceat(by_line, self.offsets[:-1], dtype=np.float64)

    def total(self, by_token: Array) -> Floats:
        """Add up a value of each token, for each text. Every text has a token: its end."""
        return np.add.reduceat(by_token, self.tokens.offsets[self.offsets[:-1]], dtype=np.float64)


def line_figures(scored: ScoredTexts) -> dict[str, Array]:
    """Return an array for each of `COLUMNS`."""
    tokens = scored.token_counts
    losses = scored.total(scored.tokens.losses)
    bits = losses / log(2) + scored.total(spelling_bits(scored.tokens))
    return {
        "perplexity": np.exp(np.minimum(losses / tokens, HIGHEST_LOSS)),
        "bits_per_byte": bits / scored.sizes,
        "log10_probability": losses / -log(10),
        "tokens": tokens,
        "unknown": scored.total(scored.tokens.unknown).astype(np.int64),
    }


def spelling_bits(scored: Scored) -> Ints:
    """Charge each unknown token eight bits for every byte of its word, and for the word's end.

    <unk> can be a likely token, so without this charge nonsense would score well.
    """
    charged = np.flatnonzero(scored.unknown & (scored.owners >= 0))  # A line end's owner is -1.
    words = scored.vocabulary.spans.take(scored.words[scored.owners[charged]])
    bits = np.zeros(len(scored.owners), np.int64)
    bits[charged] = 8 * (words.ends - words.starts + 1)
    return bits
