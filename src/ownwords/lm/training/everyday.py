"""Learn what completing and junk filtering need, from a sample of the lines that training reads.

Nothing here changes the model's probabilities, and the cost does not grow with the text.
"""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

import numpy as np

from ownwords.lm.base import LexiconModel
from ownwords.lm.junk.flagging import (
    GOOD_CHARACTERS,
    LEAST_GOOD_LINES,
    enough_lines,
    learn_thresholds,
)
from ownwords.lm.junk.thresholds import JunkThresholds
from ownwords.lm.lexicon import END, read_words
from ownwords.lm.training.options import LanguageModelOptions
from ownwords.lm.training.reading import LanguageInputs
from ownwords.lm.training.text import TrainingText
from ownwords.lm.training.trainer import LanguageTrainer
from ownwords.lm.writing.learning import WRITING_CHARACTERS, learn_writing
from ownwords.runtime.progress import listening
from ownwords.runtime.runs import Run
from ownwords.text.line_sample import LineSample, first_lines, shortened

_STAND_IN_CHARACTERS = 1_500_000
_LAST_LINES = 5000
_HELD_SHARE = 0.2  # Of the sample, at most, for a model that learns from every line.


class EverydayLearner:
    """Watches the texts go by, and then gives the model its `writing` and its `junk`."""

    def __init__(self, trainer: LanguageTrainer) -> None:
        self._trainer = trainer
        self._training = LineSample(WRITING_CHARACTERS)
        self._valid = LineSample(2 * GOOD_CHARACTERS)
        self._last_lines: deque[str] = deque(maxlen=_LAST_LINES)

    def watching(self, inputs: LanguageInputs) -> LanguageInputs:
        """Return the same inputs, which are sampled as they are read."""
        train = self._training.noting(inputs.train)
        if inputs.valid is not None:
            return replace(inputs, train=train, valid=self._valid.noting(inputs.valid))
        return replace(inputs, train=self._noting_last(train) if self._trainer.validates else train)

    def _noting_last(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._last_lines.append(shortened(line))
            yield line

    def equip(
        self, model: LexiconModel, text: TrainingText, options: LanguageModelOptions, run: Run
    ) -> LexiconModel:
        """Return the trained model with what the samples teach."""
        lines = self._training.lines()
        equipped = copy(model)
        equipped.writing = learn_writing(lines) if model.folds else None
        equipped.junk = learn_thresholds(model, enough_lines(self._valid.lines()))
        if equipped.junk is None and self._trainer.validates:
            held_out = enough_lines(self._held_out_end(text))
            counted = self._training.copies if text.init is None else None
            equipped.junk = learn_thresholds(model, held_out, counted=counted)
        elif equipped.junk is None:
            equipped.junk = self._by_stand_in(model, lines, options, run)
        return equipped

    def _held_out_end(self, text: TrainingText) -> list[str]:
        """Return the whole lines that were set aside for validation, from the last one back."""
        count = int(np.count_nonzero(text.stream.read(text.size - 1) == END)) - 1
        return [line for line in list(reversed(self._last_lines))[:count] if line.strip()]

    def _by_stand_in(
        self, model: LexiconModel, lines: list[str], options: LanguageModelOptions, run: Run
    ) -> JunkThresholds | None:
        """The model has seen every line, so a smaller one is trained without some of them.

        It knows less about word order, which makes that threshold a little lenient.
        """
        if len(lines) < 3 * LEAST_GOOD_LINES:
            return None
        held_out = enough_lines(lines[: max(int(_HELD_SHARE * len(lines)), LEAST_GOOD_LINES)])
        others = first_lines(lines[len(held_out) :], _STAND_IN_CHARACTERS)
        lexicon = model.lexicon
        with listening(None), _without_remarks():
            stream = lexicon.stream(read_words(others, lexicon.tokenizer))
            text = TrainingText(lexicon=lexicon, stream=stream, size=len(stream))
            shape = LanguageModelOptions(
                order=options.order, prune=options.prune, memory=options.memory
            )
            stand_in = self._trainer.train(text, shape, run)
            return learn_thresholds(stand_in.model, held_out, counted=self._training.copies)


@contextmanager
def _without_remarks() -> Iterator[None]:
    """What the trainer has to say of the stand-in's text is not true of the user's."""
    logger = logging.getLogger("ownwords.lm.ngram")
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(logging.NOTSET)
