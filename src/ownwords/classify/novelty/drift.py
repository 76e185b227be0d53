"""Notice when the texts of a job are, on the whole, unlike those that the model learned from."""

import logging
from collections.abc import Sequence

from ownwords.classify.classifier import Classifier
from ownwords.classify.predictions import LEAST_FAMILIARITY
from ownwords.classify.predictors import Predictor

logger = logging.getLogger(__name__)

FEWEST_TEXTS = 30
_MOST_SAMPLED = 48  # And at least half as many.
_UNUSUAL = 0.1  # The median text is among this share of held-out texts, with the oddest wording.
_MANY_UNFAMILIAR = 0.1  # A share that chance does not reach, where 3% is usual.
_FEWEST_UNFAMILIAR = 10


class DriftWatch:
    """Keeps an evenly spaced sample of a stream, so that its cost does not grow with the texts."""

    def __init__(self, model: Predictor) -> None:
        self._model = model
        self._sample: list[str] = []
        self._seen = 0
        self._step = 1

    def add(self, texts: Sequence[str]) -> None:
        """Take the next batch."""
        while self._seen + len(texts) > self._step * _MOST_SAMPLED:
            self._step *= 2
            self._sample = self._sample[::2]
        self._sample += texts[-self._seen % self._step :: self._step]
        self._seen += len(texts)

    def warn(self, unfamiliar: int = 0) -> None:
        """Give one warning if the wording is unusual, or too many texts were called unfamiliar."""
        if self._is_unusual():
            logger.warning(
                "Possible drift: most of these texts are unlike the training texts, so confidence "
                "and any promised precision may not hold. Check the text column, or label some of "
                "them and fit again."
            )
        elif unfamiliar >= max(_FEWEST_UNFAMILIAR, _MANY_UNFAMILIAR * self._seen):
            logger.warning(
                f"Possible drift: {unfamiliar / self._seen:.0%} of these texts are unfamiliar, "
                f"where {LEAST_FAMILIARITY:.0%} is usual. Read some of them: they may be a new "
                "class."
            )

    def _is_unusual(self) -> bool:
        model, texts = self._model, [text for text in self._sample if text.strip()]
        if self._seen < FEWEST_TEXTS or len(texts) < len(self._sample) / 2:
            return False
        if not isinstance(model, Classifier) or model.familiarity is None:
            return False
        return model.familiarity.of_batch(model.coverage(texts)) < _UNUSUAL
