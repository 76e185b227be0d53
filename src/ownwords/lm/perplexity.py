"""Perplexity, with all that is needed to tell what it may be compared with."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from math import exp, log
from typing import TypedDict

import numpy as np

from ownwords.lm.base import Model, Scored
from ownwords.lm.lexicon import Frequencies
from ownwords.lm.line_sizes import line_sizes
from ownwords.lm.marks import unmarked
from ownwords.runtime.arrays import Array
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task
from ownwords.text.vocabulary import Vocabulary, to_bytes

HIGHEST_LOSS = 700  # In nats. The exponential of much more would overflow.
# Words are grouped by how often they occur. Each band has a name, and its lowest count.
_BANDS = {"never": 0, "1 to 9": 1, "10 to 99": 10, "100 to 999": 100, "1,000 or more": 1000}


class FrequencyBand(TypedDict):
    """The perplexity per word among words of similar frequency."""

    band: str
    words: int
    perplexity: float


class Perplexity(TypedDict):
    """What `lm evaluate --json` prints; docs/reference/language-models.md has each figure."""

    perplexity: float
    unit: str
    tokens: int
    lines: int
    vocabulary: int
    unknown_rate: float
    known_perplexity: float
    words: int
    word_perplexity: float
    bytes: int
    bits_per_byte: float | None
    counted_in: str
    by_frequency: list[FrequencyBand]
    notes: list[str]


def perplexity_of(loss: float, count: float = 1) -> float:
    """Turn a loss in nats, added up over `count` tokens, into a finite perplexity."""
    return exp(min(loss / count, HIGHEST_LOSS))


def bytes_in(lines: Sequence[str], model: Model) -> int:
    """Count the bytes of UTF-8 that the model pays for, with one for each line's end."""
    if model.reads_spacing:
        return sum(len(to_bytes(line)) + 1 for line in lines)
    return int(line_sizes(lines, model.folds).sum())


class PerplexityTotals:
    """Adds up losses by distinct word, so its memory follows the vocabulary."""

    def __init__(self) -> None:
        self.words = Vocabulary()
        self.by_word: Array = np.zeros((3, 0))  # Occurrences, loss, and unknown tokens.
        self.tokens = 0
        self.lines = 0
        self.bytes = 0
        self.loss = 0.0
        self.end_loss = 0.0
        self.unknown_loss = 0.0

    def add(self, scored: Scored, byte_count: int) -> None:
        """Take in one scored batch, whose texts have so many bytes."""
        ids = self.words.add(scored.vocabulary.spans)[scored.words]
        in_word = scored.owners >= 0  # The other tokens are line ends.
        word_of_token = ids[scored.owners[in_word]]
        distinct = len(self.words)
        self.by_word = np.pad(self.by_word, ((0, 0), (0, distinct - self.by_word.shape[1])))
        occurrences, losses, unknown = self.by_word
        occurrences += np.bincount(ids, minlength=distinct)
        losses += np.bincount(word_of_token, scored.losses[in_word], distinct)
        unknown += np.bincount(word_of_token, scored.unknown[in_word], distinct)
        self.tokens += len(in_word)
        self.lines += len(scored.offsets) - 1
        self.bytes += byte_count
        self.loss += float(scored.losses.sum())
        self.end_loss += float(scored.losses[~in_word].sum())
        self.unknown_loss += float(scored.losses[scored.unknown].sum())

    def result(self, model: Model, frequencies: Frequencies | None = None) -> Perplexity:
        """Return the figures. Words are banded by `frequencies`, or else by the model's own."""
        words, _, unknown = self.by_word.sum(1).tolist()
        if not words:
            raise InputError("The texts contain no words. Check that the right column was chosen.")
        if frequencies is None:
            frequencies = model.frequencies
        return {
            "perplexity": perplexity_of(self.loss, self.tokens),
            "unit": model.unit,
            "tokens": self.tokens,
            "lines": self.lines,
            "vocabulary": model.size,
            "unknown_rate": unknown / self.tokens,
            "known_perplexity": perplexity_of(self.loss - self.unknown_loss, self.tokens - unknown),
            "words": int(words) + self.lines,
            "word_perplexity": perplexity_of(self.loss, words + self.lines),
            "bytes": self.bytes,
            "bits_per_byte": None if unknown else self.loss / log(2) / self.bytes,
            "counted_in": "these texts" if frequencies is None else "training",
            "by_frequency": self._bands(frequencies),
            "notes": _notes(model, has_unknown=unknown > 0),
        }

    def _bands(self, frequencies: Frequencies | None) -> list[FrequencyBand]:
        occurrences, losses, unknown = self.by_word
        counts = occurrences if frequencies is None else frequencies.of(self.words)
        names = ["unknown", *_BANDS]
        band_of_word = np.where(unknown, 0, np.searchsorted(list(_BANDS.values()), counts, "right"))
        band_words = np.bincount(band_of_word, occurrences, len(names))
        band_losses = np.bincount(band_of_word, losses, len(names))
        totals = list(zip(names, band_words, band_losses, strict=True))
        return [
            {"band": name, "words": int(words), "perplexity": perplexity_of(loss, words)}
            for name, words, loss in [*totals, ("line ends", self.lines, self.end_loss)]
            if words
        ]


def _notes(model: Model, has_unknown: bool) -> list[str]:
    if has_unknown:
        return [
            "An unknown word costs only the chance of <unk>, not its spelling. So compare this "
            "perplexity only with models of the same vocabulary; bits per byte are left out."
        ]
    if model.folds:
        return [
            "The tokenizer ignores letter case and spacing, so these bits per byte are lower than "
            "those of a model that must predict them."
        ]
    return []


def evaluate(
    model: Model, texts: Iterable[str], apart: bool = False, frequencies: Frequencies | None = None
) -> Perplexity:
    """Measure a model on texts, read as one stream or, if `apart`, each alone."""
    totals = PerplexityTotals()
    byte_counts: deque[int] = deque()  # Of the batches that the model has yet to answer.

    def measured_batches() -> Iterator[Sequence[str]]:
        for batch in model.batches(unmarked(texts)):
            byte_counts.append(bytes_in(batch, model))
            yield batch

    with task("Scoring", unit="tokens") as progress:
        for scored in model.score(measured_batches(), apart):
            totals.add(scored, byte_counts.popleft())
            progress.advance(len(scored.losses))
    return totals.result(model, frequencies)
