"""Four measures of a text, one for each kind of junk. In each, higher is worse."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np

from ownwords.lm.junk import _repeats
from ownwords.lm.lexicon import Frequencies
from ownwords.lm.line_sizes import runs_in, sizes_of
from ownwords.lm.lines import ScoredTexts, spelling_bits
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.text.tokenizer import plainer
from ownwords.text.vocabulary import to_bytes

# Ordinary bytes that each text is taken to have besides its own. Without them one typo, or a "no
# no", would condemn a short text.
_PRIOR_BYTES = 16
_LEAST_COUNT = 5  # A rarer word says little about order, and a model of pieces pays much for it.


@dataclass(frozen=True, kw_only=True)
class WordBaseline:
    """What a text costs if its words are drawn in any order, as often as good text has them."""

    frequencies: Frequencies
    line_end_bits: float
    is_vocabulary: bool = False  # Whether the model's tokens were chosen from these words.


def surface_measures(scored: ScoredTexts) -> tuple[Floats, Floats]:
    """Return the share of each text that is padding, and the share of the rest that repeats.

    Padding is white space beyond one between words, and invisible characters.
    """
    plain = [line if line.isascii() else plainer(line) for line in scored.lines]
    invisible = np.maximum(_lengths(scored.lines) - _lengths(plain), 0)
    runs, offsets = runs_in(plain)
    sizes = sizes_of(runs, offsets)
    blanks = _lengths([to_bytes(line) for line in plain]) + 1 - sizes

    repeated = np.zeros(len(plain), np.int64)
    seen = np.full(_repeats.SLOTS, -1, np.int64)
    _repeats.count_repeats(
        *runs.settled(), offsets, np.empty(sizes.sum(), np.uint8), seen, repeated
    )

    padding = scored.by_text(blanks + invisible)
    size = scored.by_text(sizes) + _PRIOR_BYTES
    return padding / (padding + size), scored.by_text(repeated) / size


class WordMeasures(NamedTuple):
    """A value for each text."""

    rarity: Floats  # The baseline's bits per byte. A word that it lacks costs the model's bits.
    gain: Floats  # The bits that the model saves on the baseline, by knowing about order.
    compared: Floats  # The words and line ends over which it does.

    def disorder(self, usual_gain: float) -> Floats:
        """Return by how much the gain falls short of half of what is usual for each word.

        A long text strays less by chance, so the shortfall is divided by the root of its length.
        """
        return (usual_gain / 2 * self.compared - self.gain) / np.sqrt(self.compared)


def word_measures(
    scored: ScoredTexts, baseline: WordBaseline, copies: Ints | None = None
) -> WordMeasures:
    """Measure how rare each text's words are, and how much likelier their order makes them.

    If the baseline has counted these very texts, give how many `copies` of each. A text is then
    measured as if all its copies had been left out.
    """
    tokens = scored.tokens
    is_line_end = tokens.owners < 0
    opens_word = ~is_line_end & (np.diff(tokens.owners, prepend=-1) != 0)
    counts = _counts(scored, baseline.frequencies, opens_word, copies)
    is_known = counts > 0
    if copies is not None and baseline.is_vocabulary:  # This text's own words would be <unk>.
        tokens = replace(tokens, unknown=tokens.unknown | ~(is_known | is_line_end))

    model_bits = tokens.losses / log(2)
    total = max(int(baseline.frequencies.counts.sum()), 1)
    word_bits = np.where(opens_word, np.log2(total / np.maximum(counts, 1)), 0)
    bits = np.where(is_known, word_bits, model_bits + spelling_bits(tokens))
    is_compared = (counts >= _LEAST_COUNT) & ~tokens.unknown
    gains = np.where(is_compared, word_bits - model_bits, 0) - np.where(is_line_end, model_bits, 0)
    lines = np.diff(scored.offsets)
    return WordMeasures(
        rarity=scored.total(np.where(is_line_end, 0, bits)) / (scored.sizes + _PRIOR_BYTES),
        gain=scored.total(gains) + lines * baseline.line_end_bits,
        compared=scored.total(opens_word & is_compared) + lines,
    )


def _counts(
    scored: ScoredTexts, frequencies: Frequencies, opens_word: Array, copies: Ints | None
) -> Ints:
    """Return for each token how often good text has its word; 0 for the end of a line."""
    tokens = scored.tokens
    counts = frequencies.of(tokens.vocabulary)[tokens.words]  # For each running word.
    if copies is not None:
        places = tokens.owners[opens_word]
        texts = np.repeat(np.arange(len(scored.token_counts)), scored.token_counts)[opens_word]
        in_text = texts * len(tokens.vocabulary) + tokens.words[places]
        _, which, own = np.unique(in_text, return_inverse=True, return_counts=True)
        counts[places] -= own[which] * copies[texts]
    return np.r_[counts, 0][tokens.owners]


def _lengths(lines: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, lines), np.int64, len(lines))
