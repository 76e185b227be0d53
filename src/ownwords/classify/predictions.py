"""What a classifier says about a batch of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.explanations import Explanation
from ownwords.classify.labels import Label
from ownwords.runtime.arrays import Array, Floats, Ints

NO_KNOWN_WORD, UNFAMILIAR, UNSURE = "no known word", "unfamiliar", "unsure"
LEAST_FAMILIARITY = 0.03  # So this share of texts like the training texts is called unfamiliar.


class ChosenLabels(NamedTuple):
    """One entry for each chosen label."""

    texts: Ints
    columns: Ints
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Predictions:
    """The probabilities of a batch, with the rule that turns them into labels on demand."""

    classes: Sequence[Label]
    decision: Decision
    probabilities: Floats  # (texts, classes)
    known: Array  # False for a text with no known word.
    explanations: list[Explanation] | None = None  # If they were asked for.
    familiarity: Floats | None = None  # From 0 to 1, if it was measured.
    # The least confidence at which to answer, which may be infinite. None never abstains.
    threshold: float | None = None

    @cached_property
    def best(self) -> Ints:
        """The column of each text's best guess, whether or not the model abstains."""
        return self.decision.best(self.probabilities, self.known)

    @cached_property
    def chosen(self) -> csr_array:
        """(texts, classes), with a 1 for each best guess, whether or not the model abstains."""
        return self.decision.choose(self.probabilities, self.known)

    def answers(self) -> ChosenLabels:
        """List the chosen labels, text by text."""
        chosen = self.chosen
        texts = np.repeat(np.arange(len(self.known)), np.diff(chosen.indptr))
        return ChosenLabels(texts, chosen.indices, self.probabilities[texts, chosen.indices])

    @property
    def unfamiliar(self) -> Array:
        """Mark the texts that are unlike the training texts, if familiarity was measured."""
        if self.familiarity is None:
            return np.zeros(len(self.known), np.bool_)
        return self.familiarity < LEAST_FAMILIARITY

    @cached_property
    def given(self) -> csr_array:
        """The chosen labels, without those on which the model abstains."""
        if self.threshold is None:
            return self.chosen
        texts, _, confidence = self.answers()
        given = self.chosen.copy()
        given.data *= (confidence >= self.threshold) & (self.known & ~self.unfamiliar)[texts]
        given.eliminate_zeros()
        return given

    @property
    def abstained(self) -> Array:
        """Mark the texts that are left to a person. "No label fits" can be a sure answer."""
        if self.threshold is None:
            return np.zeros(len(self.known), np.bool_)
        if not self.decision.multi:
            return ~((self.confidence >= self.threshold) & self.known & ~self.unfamiliar)
        surely_none = (np.diff(self.chosen.indptr) == 0) & (self.confidence >= self.threshold)
        has_answer = (np.diff(self.given.indptr) > 0) | surely_none
        return ~(has_answer & self.known & ~self.unfamiliar)

    @property
    def notes(self) -> list[str]:
        """For each text, why its prediction is missing or not to be trusted; or else nothing."""
        # A model that abstains gives only two reasons, so that a program can route by them.
        wordless = NO_KNOWN_WORD if self.threshold is None else UNFAMILIAR
        notes = np.full(len(self.known), "", object)
        if self.threshold is not None:
            notes[self.abstained] = UNSURE
        if self.familiarity is not None:
            notes[self.unfamiliar] = UNFAMILIAR
        notes[~self.known] = wordless
        return notes.tolist()

    def ranking(self, k: int) -> Ints:
        """Return the columns of each text's best `k` classes, best first."""
        return self.decision.ranking(self.probabilities, k, self.known)

    def contrasts(self) -> Floats:
        """Return what to explain: 1 for each chosen label, and -1 for a single label's rival."""
        contrasts = self.chosen.toarray()
        if not self.decision.multi and len(self.classes) > 1:
            contrasts[np.arange(len(contrasts)), self.ranking(2)[:, 1]] = -1
        return contrasts

    def runners_up(self, k: int) -> Ints:
        """Return each text's best `k` classes that were not chosen; -1 where none is left."""
        if not k:
            return np.zeros((len(self.known), 0), np.int64)
        margins = self.decision.margins(self.probabilities, self.known)
        remaining = np.where(self.chosen.toarray() > 0, -1, margins)
        ranked = np.argsort(-remaining, 1, "stable")[:, :k]
        was_chosen = np.take_along_axis(remaining, ranked, 1) < 0
        return np.where(was_chosen, -1, ranked)

    @cached_property
    def labels(self) -> list[list[Label]]:
        """Each text's chosen labels, the likeliest first."""
        if not self.decision.multi:
            return [[self.classes[column]] for column in self.best.tolist()]
        return self._named(*self.decision.marks(self.probabilities, self.known).nonzero())

    @property
    def given_labels(self) -> list[list[Label]]:
        """The same without those on which the model abstains."""
        return self.labels if self.threshold is None else self.labels_in(self.given)

    def labels_in(self, matrix: csr_array) -> list[list[Label]]:
        """Name the labels in `chosen` or `given`, each text's likeliest first."""
        rows = np.repeat(np.arange(len(self.probabilities)), np.diff(matrix.indptr))
        return self._named(rows, matrix.indices)

    def _named(self, rows: Ints, columns: Ints) -> list[list[Label]]:
        order = (-self.probabilities[rows, columns]).argsort(kind="stable")
        labels: list[list[Label]] = [[] for _ in range(len(self.known))]
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            labels[row].append(self.classes[column])
        return labels

    @property
    def confidence(self) -> Floats:
        """The probability of each text's chosen label; see `confidence_in`."""
        if not self.decision.multi:
            return self.probabilities[np.arange(len(self.known)), self.best]
        return confidence_in(self.chosen, self.probabilities)

    @property
    def given_confidence(self) -> Floats:
        """The same for the labels that are given. Where the model abstains, its best guess's."""
        if self.threshold is None or not self.decision.multi:
            return self.confidence
        of_given = confidence_in(self.given, self.probabilities)
        return np.where(self.abstained, self.confidence, of_given)


def confidence_in(chosen: csr_array, probabilities: Floats) -> Floats:
    """Return the probability of each text's label.

    Of several labels, the least sure counts. With none, it is the probability that the likeliest
    label is absent.
    """
    least_sure = np.where(chosen.toarray() > 0, probabilities, np.inf).min(1)
    has_label = np.isfinite(least_sure)
    return np.where(has_label, least_sure, 1 - probabilities.max(1))
