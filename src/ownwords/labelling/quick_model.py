"""The model that is retrained while labelling: `fit`'s head on the pool's vectors, alone."""

from functools import cached_property

import numpy as np

from ownwords.classify.losses import to_probabilities
from ownwords.classify.training.calibration import Calibration, calibrate, unfitted_calibration
from ownwords.classify.training.class_names import class_text, names_can_help, with_names
from ownwords.classify.training.heads.linear import LinearHead
from ownwords.classify.training.heads.logistic import ROUGH_TOLERANCE, Regression
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.self_training import fit_with_guesses
from ownwords.labelling.answers import Answers
from ownwords.labelling.pool import Pool
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.threads import SERIAL
from ownwords.selection.splitting.splits import Split, every_fold
from ownwords.tables.classes import NamedClass

_FEWEST_TO_HOLD_OUT = 10  # Separate texts.
_FEWEST_TO_GUESS = 200  # Texts in the pool's graph.
_GUESSED_PER_LABEL = 2
_LABELS_OVER_NAMES = 3  # With so many labels a class, the guesses start from them, not the names.
_UNCALIBRATED_SCALE = 2.0


class QuickLearner:
    """Fits heads on all or some of the answers, which `targets` holds in the answers' order."""

    def __init__(self, pool: Pool, answers: Answers, targets: Targets) -> None:
        self.targets = targets
        self.vectors = pool.vectors_of(answers.labels)
        self._pool = pool
        self._strength = max(len(targets.classes), 2) ** 0.5
        self._class_texts = [
            class_text(NamedClass(name, answers.classes.get(name, ""))) for name in targets.classes
        ]
        self._name_vectors = pool.encode(self._class_texts)
        self._is_named = np.arange(len(targets.classes)) < len(answers.classes)
        self._has_names = len(answers.classes) > 1 and bool(self._name_vectors.any())

    def calibrated_head(self) -> LinearHead | None:
        """Return the head whose scores are logits, or None if there is nothing to learn from."""
        head = self.head(np.arange(len(self.targets)))
        if head is None:
            return None
        scale, bias = np.float32(self._calibration.weights[0]), self._calibration.bias
        return LinearHead(scale * head.weights, scale * head.bias + bias)

    def head(self, places: Ints, guessing: bool = True) -> LinearHead | None:
        """Fit on some of the answers, on the classes' names, and on guesses for the pool."""
        rows, targets, graph = self.vectors[places], self.targets.take(places), self._pool.graph
        if targets.multi:
            if not (targets.counts.any() and (targets.counts < len(targets)).any()):
                return None
            return Regression(rows, targets).head(self._strength, ROUGH_TOLERANCE)
        if np.count_nonzero(targets.counts) < 2 and not self._has_names:
            return None

        labelled = len(targets)
        if names_can_help(targets):
            # A fold must not learn of a class from the very row that it holds out.
            is_known = (targets.counts > 0) | self._is_named
            named = np.flatnonzero(is_known & self._name_vectors.any(1))
            rows = np.concatenate([rows, self._name_vectors[named]])
            targets = with_names(targets, named)
        if guessing and self._has_names and labelled < _LABELS_OVER_NAMES * len(targets.classes):
            guesses = self._pool.guesses_from(self._class_texts)
            regression = Regression(np.concatenate([rows, graph.rows]), targets, SERIAL, guesses)
            return regression.head(self._strength, ROUGH_TOLERANCE)
        if guessing and len(graph.rows) >= max(_FEWEST_TO_GUESS, _GUESSED_PER_LABEL * labelled):
            return fit_with_guesses(rows, targets, graph, self._strength, SERIAL)
        return Regression(rows, targets).head(self._strength, ROUGH_TOLERANCE)

    def plain_probabilities(self, vectors: Floats) -> Floats:
        """Return (vectors, classes) by a head that made no guesses. There must be a head."""
        assert self._plain_head is not None
        return self.calibrated(self._plain_head.scores(vectors))

    @cached_property
    def _plain_head(self) -> LinearHead | None:
        return self.head(np.arange(len(self.targets)), guessing=False)

    def decided(self, probabilities: Floats) -> Array:
        """Mark each row's likeliest class or, with several labels a text, those above a half."""
        if self.targets.multi:
            return probabilities > 0.5
        return np.arange(probabilities.shape[1]) == probabilities.argmax(1)[:, None]

    @cached_property
    def folds(self) -> list[Split]:
        """Splits that hold out each answer once, or none if the answers are too few."""
        if len(np.unique(self.targets.groups)) < _FEWEST_TO_HOLD_OUT or not self.targets.classes:
            return []
        return every_fold(self.targets, self._pool.seed)

    @cached_property
    def held_out_probabilities(self) -> Floats | None:
        """Each answer's probabilities, by a head that has not seen it."""
        return None if self._held_out_scores is None else self.calibrated(self._held_out_scores)

    def calibrated(self, scores: Floats) -> Floats:
        """Turn a head's scores into probabilities."""
        logits = np.float32(self._calibration.weights[0]) * scores + self._calibration.bias
        return to_probabilities(logits, self.targets.multi)

    @cached_property
    def _held_out_scores(self) -> Floats | None:
        """Without guesses, which take most of the time and change the scores' scale little."""
        scores = np.zeros(self.targets.matrix.shape, np.float32)
        for fold in self.folds:
            head = self.head(fold.train, guessing=False)
            if head is None:
                return None
            scores[fold.held] = head.scores(self.vectors[fold.held])
        return scores if self.folds else None

    @cached_property
    def _calibration(self) -> Calibration:
        targets, scales = self.targets, np.array([_UNCALIBRATED_SCALE])
        if not len(targets):
            return Calibration(scales, np.zeros(len(targets.classes), np.float32))
        # The only row of a class says nothing about how sure the model may be.
        teachable = np.flatnonzero((targets.matrix @ (targets.counts > 1) > 0) | targets.multi)
        if self._held_out_scores is None or len(teachable) < _FEWEST_TO_HOLD_OUT:
            return unfitted_calibration(scales, targets.prior, targets.multi)
        scores = self._held_out_scores[None, teachable]
        return calibrate(scores, targets.take(teachable), targets.prior)
