"""Words as users give them, in lower case, and nearly as given."""

from collections.abc import Iterable

import numpy as np

from ownwords.runtime.errors import InputError
from ownwords.text.vocabulary import Spans, Vocabulary, from_bytes, to_bytes


def _original_bytes(word: str) -> bytes:
    """Undo `from_bytes`, which escapes the bytes of a word that is not UTF-8."""
    if not isinstance(word, str):
        raise InputError(f"Words must be strings, but one is {word!r}. Convert it with str().")
    try:
        return word.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return to_bytes(word)


def spans_of(words: Vocabulary | Iterable[str]) -> Spans:
    if isinstance(words, Vocabulary):
        return words.spans
    if isinstance(words, str):
        raise InputError(f"Several words are needed, not the string {words!r}. Put it in a list.")
    return Spans.of(map(_original_bytes, words))


def word_at(spans: Spans, index: int) -> str:
    return from_bytes(spans.data[spans.starts[index] : spans.ends[index]].tobytes())


def lower_case(vocabulary: Vocabulary) -> Spans:
    """Return the words in lower case. Only those beyond ASCII are handled one by one."""
    data, starts, ends = spans = vocabulary.spans
    plain = data.tobytes().lower()
    beyond = np.unique(np.searchsorted(ends, np.flatnonzero(data >= 0x80), "right"))
    others = spans_of(word_at(spans, index).lower() for index in beyond.tolist())
    starts, ends = starts.copy(), ends.copy()
    starts[beyond], ends[beyond] = others.starts + len(plain), others.ends + len(plain)
    return Spans(np.frombuffer(plain + others.data.tobytes(), np.uint8), starts, ends)


def near_spellings(word: str, known: Iterable[str], most: int = 3) -> list[str]:
    """Return the known words that are fewest edits away, ignoring case; earlier ones first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 1 if len(word) < 5 else 2
    matches = process.extract(
        word, list(known), scorer=OSA.distance, processor=str.lower, limit=most, score_cutoff=edits
    )
    return [match for match, _, _ in matches]
