"""What holds of words and punctuation before any text has been seen."""

import unicodedata
from typing import NamedTuple

from ownwords.runtime.arrays import Ints
from ownwords.text import _scan
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Spans, from_bytes

# What a token does to its neighbours, as bits.
JOINS_LEFT, JOINS_RIGHT, ENDS_SENTENCE = 1, 2, 4
QUOTE = '"'  # It opens and closes by turns, so it has no fixed side.
_CLOSING, _OPENING, _JOINING = ".,;:!?%…'", "$£¥¿¡#@", "/_、。"


class SpacedWords(NamedTuple):
    """A text's words and punctuation marks, and whether white space precedes each."""

    words: list[str]
    spaced: list[bool]


def is_word(token: str) -> bool:
    """Tell whether a token is a word or number in a script that has spaces."""
    return _scan.CLASSES[ord(token[0])] in (_scan.LETTER, _scan.DIGIT)


def usual_habits(token: str) -> int:
    """Return the bits that a token has in most languages."""
    first = token[0]
    category = unicodedata.category(first)
    if _scan.CLASSES[ord(first)] == _scan.UNSPACED or first in _JOINING:
        return JOINS_LEFT | JOINS_RIGHT
    if first in _CLOSING or category in ("Pe", "Pf"):
        return JOINS_LEFT
    return JOINS_RIGHT if first in _OPENING or category in ("Ps", "Pi") else 0


def find_words(texts: list[str]) -> tuple[Spans, Ints]:
    """Find the tokens of `words` in texts that keep their case. Return them with the offsets."""
    return Tokenizer().cut([text.replace("’", "'") for text in texts])


def cut(text: str, last: int | None = None) -> SpacedWords:
    """Cut one text up. With `last`, only so many words from its end are returned."""
    (data, starts, ends), _ = find_words([text])
    blob = data.tobytes()
    first = 0 if last is None else max(len(starts) - last, 0)
    previous_end = int(ends[first - 1]) if first else 0
    words, spaced = [], []
    for start, end in zip(starts[first:].tolist(), ends[first:].tolist(), strict=True):
        words.append(from_bytes(blob[start:end]))
        spaced.append(start > previous_end)
        previous_end = end
    return SpacedWords(words, spaced)


def unfinished_word(line: str) -> str:
    """Return the end of a line that one more letter would be part of: "don'", but not "end."."""
    word = cut(line + "a", last=1).words[0]
    return line[len(line) + 1 - len(word) :]
