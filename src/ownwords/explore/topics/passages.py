"""The part of a text that best shows its topic."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ownwords.classify.evaluating.mistakes import shortened

LENGTH = 240  # Characters.
_SEARCHED = 20_000  # Of a longer text, only the start.
_SENTENCE_START = re.compile(r"(?<=[.!?])\s+|(?<=[\n。！？])")


class Passage(NamedTuple):
    """A quotation on one line, and how many different keywords it has."""

    text: str
    keywords: int


def best_passage(text: str, keywords: Sequence[str]) -> Passage:
    """Quote from the last sentence after which most keywords follow. A short text stays whole."""
    starts = [0]
    if len(text) > LENGTH:
        starts += [gap.end() for gap in _SENTENCE_START.finditer(text, 0, _SEARCHED)]

    def keywords_from(start: int) -> int:
        passage = text[start : start + LENGTH].lower()
        return sum(keyword in passage for keyword in keywords)

    start = max(reversed(starts), key=keywords_from)
    if not keywords_from(start):
        start = 0
    quoted = shortened(text[start:], LENGTH)
    return Passage(f"…{quoted}" if start else quoted, keywords_from(start))
