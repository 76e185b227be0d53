"""What the winner keeps of its held-out rows, to know later when it is unsure."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.held_out_answers import HeldOutAnswers, row_bytes
from ownwords.classify.novelty.class_words import ENTRY_BYTES, MOST_ENTRIES, ClassWords, WordSets
from ownwords.classify.novelty.familiarity import Familiarity, Reference
from ownwords.classify.predictions import LEAST_FAMILIARITY
from ownwords.classify.training.centres import centres_of
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Floats, Ints
from ownwords.selection.held_out import Outcome, Settled
from ownwords.selection.study import Study

_MOST_HELD_OUT = 5000
_FEWEST_HELD_OUT = 300
_MOST_CELLS = 5_000_000  # Held-out rows times classes.
_MOST_REFERENCE = 20_000  # Training texts.
_QUANTILES = 500
_LEAST_SPREAD = 0.02


def with_track_record(
    model: Classifier, study: Study, settled: Settled, most_bytes: int | None = None
) -> Classifier:
    """Add the held-out answers and familiarity to a model that was refitted on all training rows.

    With `most_bytes`, fewer held-out rows and words are kept, so that they take about so many.
    """
    held_out, winner = settled.held_out, settled.outcome
    training_rows = study.validation.training_rows
    most, entries = min(_MOST_HELD_OUT, _MOST_CELLS // len(model.classes)), MOST_ENTRIES
    if most_bytes is not None:
        most = min(most, max(most_bytes // 2 // row_bytes(len(model.classes)), _FEWEST_HELD_OUT))
        entries = min(entries, most_bytes // 2 // ENTRY_BYTES)
    kept = _sample(np.arange(len(held_out.rows)), most, study.seed)
    pool = _sample(training_rows, _MOST_REFERENCE, study.seed)
    texts = _Texts(study, model, np.union1d(pool, held_out.rows[kept]), entries)

    # Each held-out text is measured against the texts that its own trial trained on.
    measures = []
    for number in np.unique(held_out.split_of[kept]):
        held = kept[held_out.split_of[kept] == number]
        reference = texts.reference(np.intersect1d(pool, held_out.splits[number].train))
        logits = settled.calibration.logits(held_out.scores(winner.members, held))
        measures.append(texts.measures(reference, held_out.rows[held], logits))
    measured = np.vstack(measures)
    familiarity = _familiarity(texts.reference(pool), measured)

    targets = held_out.targets.take(kept)
    answers = HeldOutAnswers.of(
        winner.probabilities[kept],
        targets.matrix,
        model.decision,
        is_familiar=familiarity.from_measures(measured) >= LEAST_FAMILIARITY,
        weights=targets.sample_weights,
        independence=_independence(winner, kept, targets),
        # More training rows would add nothing to the evidence of the user's validation rows.
        labelled=len(kept) if study.validation.kind == "given" else len(training_rows),
    )
    return replace(model, familiarity=familiarity, held_out=answers)


class _Texts:
    """The words and vectors of some labelled rows, found by the rows' numbers in the study."""

    def __init__(self, study: Study, model: Classifier, rows: Ints, entries: int) -> None:
        documents = study.data.labelled.take(rows)
        self._rows = rows
        self._entries = entries
        self._targets = study.targets
        self._words = WordSets.of(documents)
        # Only a slow, frozen encoder's vectors are at hand. Those of quick ones add nothing to the
        # words, and a tuned one has seen the held-out labels.
        self._vectors = {
            position: documents.precomputed[member.encoder]
            for position, member in enumerate(model.members)
            if member.encoder in documents.precomputed
        }

    def reference(self, rows: Ints) -> Reference:
        words, vectors = self._take(rows)
        labels = self._targets.matrix[rows]
        centres = {member: centres_of(own, labels) for member, own in vectors.items()}
        return Reference(ClassWords.of(words, labels, self._entries), centres)

    def measures(self, reference: Reference, rows: Ints, logits: Floats) -> Floats:
        words, vectors = self._take(rows)
        coverage = reference.words.coverage(words)
        return reference.measures(coverage, vectors, logits, self._targets.multi)

    def _take(self, rows: Ints) -> tuple[WordSets, Mapping[int, Floats]]:
        places = np.searchsorted(self._rows, rows)
        vectors = {member: own[places] for member, own in self._vectors.items()}
        return self._words.take(places), vectors


def _sample(rows: Ints, most: int, seed: int) -> Ints:
    """Return at most so many rows, in rising order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


def _familiarity(reference: Reference, measures: Floats) -> Familiarity:
    spreads = measures.std(0).clip(_LEAST_SPREAD).astype(np.float32)
    count = min(_QUANTILES, len(measures))
    middles = (2 * np.arange(count) + 1) * len(measures) // (2 * count)
    return Familiarity(
        reference=reference,
        spreads=spreads,
        typicality=np.sort((measures / spreads).sum(1))[middles].astype(np.float32),
        coverage=np.sort(measures[:, 0])[middles].astype(np.float32),
    )


def _independence(outcome: Outcome, rows: Ints, targets: Targets) -> float:
    """Return 1 over the design effect: rows of a group that err together are less evidence."""
    chosen = outcome.predicted[rows]
    surprises = (chosen * targets.matrix).sum(1) - (chosen * outcome.probabilities[rows]).sum(1)
    by_group = np.bincount(np.unique(targets.groups, return_inverse=True)[1], surprises)
    alone, together = float(surprises @ surprises), float(by_group @ by_group)
    return alone / together if together > alone * 1.001 else 1.0
