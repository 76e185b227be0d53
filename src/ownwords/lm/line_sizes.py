"""The bytes of `bits_per_byte`. What a model gets for nothing must not count, or it dilutes."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from ownwords.runtime.arrays import Ints, offsets_of
from ownwords.text.tokenizer import Tokenizer, plainer
from ownwords.text.vocabulary import Spans


def runs_in(lines: Sequence[str]) -> tuple[Spans, Ints]:
    """Return what stands between white space, and each line's offset among those runs."""
    return Tokenizer("whitespace").cut(lines)


def sizes_of(runs: Spans, offsets: Ints) -> Ints:
    """Count each line's bytes, with one for each gap between its runs and one for its end."""
    return np.maximum(np.diff(offsets_of(runs.ends - runs.starts + 1)[offsets]), 1)


def line_sizes(lines: Sequence[str], folds: bool) -> Ints:
    """Count each line's bytes of UTF-8, its end included, as if it had single spaces.

    A model that `folds` reads no invisible character, and a styled one as a plain one.
    """
    if folds:
        lines = [
            line if line.isascii() else unicodedata.normalize("NFC", plainer(line))
            for line in lines
        ]
    return sizes_of(*runs_in(lines))
