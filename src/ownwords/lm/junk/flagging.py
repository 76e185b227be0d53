"""Set a model's junk thresholds on good text, and flag the texts that exceed them."""

from collections.abc import Mapping, Sequence
from math import log2

import numpy as np

from ownwords.lm.base import Model
from ownwords.lm.junk.measures import WordBaseline, WordMeasures, surface_measures, word_measures
from ownwords.lm.junk.thresholds import MOST_FILLER, JunkThresholds
from ownwords.lm.lexicon import Frequencies
from ownwords.lm.lines import ScoredTexts
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.batches import map_batches
from ownwords.runtime.threads import SERIAL
from ownwords.text.line_sample import first_lines
from ownwords.text.vocabulary import Vocabulary

# A text gets the first that fits. After `empty`, they are those of the four measures.
REASONS = ("empty", "padding", "repetition", "unfamiliar", "word order")
LEAST_GOOD_LINES = 100
GOOD_CHARACTERS = 1_000_000  # So much good text is enough, as are so many lines:
_MOST_GOOD_LINES = 5000
# The share of the good lines that is flagged. Other good lines then rarely lose more than 5%.
_LOST = 0.04
# No threshold is stricter than these, however tidy the good text is. At a disorder of 0, a text
# lies halfway between a usual one and one whose order tells the model nothing.
_STRICTEST = np.array([0.1, 0.15, 0.0, 0.0])


def junk_reasons(scored: ScoredTexts, model: Model) -> Array:
    """Return why each text is junk, or "". Without thresholds, only the plainest junk is found."""
    padding, repetition = surface_measures(scored)
    has_no_words = scored.sizes == np.diff(scored.offsets)  # Each line is only its end.
    thresholds = model.junk
    if thresholds is None:
        exceeded = [has_no_words, padding > MOST_FILLER, repetition > MOST_FILLER]
    else:
        frequencies = thresholds.frequencies or model.frequencies
        assert frequencies is not None
        baseline = WordBaseline(frequencies=frequencies, line_end_bits=thresholds.line_end_bits)
        words = word_measures(scored, baseline)
        exceeded = [
            has_no_words,
            padding > thresholds.padding,
            repetition > thresholds.repetition,
            words.rarity > thresholds.rarity,
            words.disorder(thresholds.usual_gain) > thresholds.disorder,
        ]
    return np.select(exceeded, REASONS[: len(exceeded)], "")


def enough_lines(lines: Sequence[str]) -> list[str]:
    """Return as many of the first lines as setting thresholds needs."""
    return first_lines(lines[:_MOST_GOOD_LINES], GOOD_CHARACTERS)


def learn_thresholds(
    model: Model, good: Sequence[str], *, counted: Mapping[str, int] | None = None
) -> JunkThresholds | None:
    """Set thresholds on lines that the model did not learn from; None if there are too few.

    If the model's word frequencies include these lines all the same, `counted` says how often.
    A line that it lacks was counted once.
    """
    if len(good) < LEAST_GOOD_LINES:
        return None
    batches = map_batches(
        lambda texts: ScoredTexts.of(model, texts),
        good,
        SERIAL,
        title="Setting junk thresholds",
        slowness=model.slowness,
    )
    scored_batches = list(batches)
    parts = [scored for _, scored in scored_batches]
    own_frequencies = None
    frequencies = model.frequencies
    if frequencies is None:
        frequencies = own_frequencies = _count_words(parts)
        counted = {}
    baseline = WordBaseline(
        frequencies=frequencies,
        line_end_bits=log2(sum(len(part.tokens.words) for part in parts) / len(good) + 1),
        is_vocabulary=own_frequencies is None and model.unit == "word",
    )
    by_batch = []
    for texts, scored in scored_batches:
        copies = None if counted is None else np.array([counted.get(text, 1) for text in texts])
        by_batch.append(word_measures(scored, baseline, copies))
    words = WordMeasures(*np.hstack(by_batch))
    usual_gain = max(float(np.median(words.gain / words.compared)), 0)
    surface = np.hstack([surface_measures(part) for part in parts])
    measures = np.vstack([surface, words.rarity, words.disorder(usual_gain)])
    # Good text is seldom all good, and its own junk must not make the thresholds lenient.
    measures = measures[:, measures[:2].max(0) <= MOST_FILLER]
    if measures.shape[1] < LEAST_GOOD_LINES // 2:
        return None
    padding, repetition, rarity, disorder = _strictest_limits(measures).tolist()
    return JunkThresholds(
        padding=padding,
        repetition=repetition,
        rarity=rarity,
        disorder=disorder,
        usual_gain=usual_gain,
        line_end_bits=baseline.line_end_bits,
        frequencies=own_frequencies,
    )


def _strictest_limits(measures: Floats) -> Floats:
    """Let each measure flag its worst lines, as many for each, until `_LOST` of them are flagged.

    `measures` is (4, lines).
    """
    # Row n has the limits at which each measure flags n lines at most.
    candidates = np.maximum(-np.sort(-measures).T, _STRICTEST)
    limits: Floats = candidates[0]
    for stricter in candidates:
        if (stricter < measures.T).any(1).mean() > _LOST:
            break
        limits = stricter
    return limits


def _count_words(parts: Sequence[ScoredTexts]) -> Frequencies:
    words = Vocabulary()
    ids = [words.add(part.tokens.vocabulary.spans)[part.tokens.words] for part in parts]
    return Frequencies(words, np.bincount(np.concatenate(ids), minlength=len(words)))
