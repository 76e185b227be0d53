"""Score one line in one call of a kernel, for programs that have a sentence at a time."""

import numpy as np
from numba import typeof

from ownwords.lm.lexicon import Lexicon
from ownwords.lm.marks import lines_in
from ownwords.lm.ngram import _lookup
from ownwords.runtime.arrays import Array
from ownwords.text.vocabulary import SLACK, to_bytes

_LONGEST = 1 << 16  # Bytes. Beyond that, the overhead of a batch no longer matters.
_SLACK_BYTES = bytes(SLACK)


class LineScorer:
    """Holds the kernel's arguments ready, as a sentence takes less time than finding them does."""

    def __init__(
        self, lexicon: Lexicon, tree: tuple[Array, ...], has_suffixes: bool, order: int
    ) -> None:
        tokenizer = lexicon.tokenizer
        self._normalise = None if tokenizer.name == "whitespace" else tokenizer.normalise
        self._has_whole_words = tokenizer.name != "bpe" and tokenizer.phrases is None
        self._scratch_size = _lookup.LINE_SCRATCH * _LONGEST + _lookup.SCRATCH + order
        self._model = (
            tokenizer.mode,
            tokenizer.classes,
            *lexicon.tokens.searchable(),
            *tree,
            has_suffixes,
            order,
        )
        self._idle = [self._new_arguments()]  # A thread takes one set, and puts it back.
        example = b"", *self._idle[0]
        self._kernel = _lookup.score_line.compile(tuple(map(typeof, example)))  # type: ignore[attr-defined]

    def log10_probability(self, text: str) -> float | None:
        """Return the text's score, or None for one that has to be scored as a batch."""
        if not self._has_whole_words or ("<" in text and lines_in(text) != [text]):
            return None
        if self._normalise is not None:
            text = self._normalise(text)
        data = to_bytes(text) + _SLACK_BYTES
        if len(data) > _LONGEST:
            return None
        try:
            arguments = self._idle.pop()
        except IndexError:
            arguments = self._new_arguments()
        score = self._kernel(data, *arguments)
        self._idle.append(arguments)
        return score

    def _new_arguments(self) -> tuple[object, ...]:
        return np.empty(self._scratch_size, np.int64), *self._model
