"""Score one line in one call of a kernel, for programs that have a sentence at a time."""

import numpy as np
from numba import typeof

from ownwords.lm.lexicon import Lexicon
from ownwords.lm.marks import lines_in
from ownwords.lm.ngram import _lookup
from ownwords.runtime.arrays import Array
from ownwords.text.vocabulary import SLACK, to_bytes

_LONGEST = 1 << 16  # Characters. The batch path reads a longer text in parts, with less memory.
_SLACK_BYTES = bytes(SLACK)


class LineScorer:
    """Holds the kernel's arguments ready, as a sentence takes less time than finding them does."""

    def __init__(self, lexicon: Lexicon, tree: tuple[Array, ...], order: int) -> None:
        tokenizer = lexicon.tokenizer
        self._normalise = tokenizer.normalise
        self._has_whole_words = tokenizer.name != "bpe"
        self._fixed_scratch = _lookup.SCRATCH + order
        self._arguments = (
            tokenizer.mode,
            tokenizer.classes,
            *lexicon.tokens.searchable(),
            *tree,
            order,
        )
        example = b"", np.empty(0, np.int64), *self._arguments
        self._kernel = _lookup.score_line.compile(tuple(map(typeof, example)))  # type: ignore[attr-defined]

    def log10_probability(self, text: str) -> float | None:
        """Return the text's score, or None for one that has to be scored as a batch."""
        has_marks = "<" in text and lines_in(text) != [text]
        if has_marks or len(text) > _LONGEST or not self._has_whole_words:
            return None
        data = to_bytes(self._normalise(text)) + _SLACK_BYTES
        scratch = np.empty(_lookup.LINE_SCRATCH * len(data) + self._fixed_scratch, np.int64)
        return self._kernel(data, scratch, *self._arguments)
