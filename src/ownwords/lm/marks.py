"""Sentence marks. In a text, <s> and </s> are the ends of lines, and never words."""

import logging
import re
from collections.abc import Iterable, Iterator
from string import whitespace

logger = logging.getLogger(__name__)
_MARK = re.compile(r"</?[sS]>")
_MARK_AS_WORD = re.compile(r"(?<!\S)(?:</?[sS]>)+(?!\S)", re.ASCII)


def _split_at_marks(text: str) -> list[str]:
    """Return what stands before, between and after the marks.

    Within a line that has no mark at either end, one that touches a word is HTML, and is kept.
    """
    if not _MARK.search(text):
        return [text]
    line = text.strip(whitespace)
    is_wrapped = line.startswith(("<s>", "<S>")) or line.endswith(("</s>", "</S>"))
    return (_MARK if is_wrapped else _MARK_AS_WORD).split(text)


def has_marks(texts: Iterable[str]) -> bool:
    """Tell quickly whether any of the texts may have a mark."""
    return any(_MARK.search(text) for text in texts if "<" in text)


def lines_in(text: str) -> list[str]:
    """Return a text's lines without their marks. Marks alone make one empty line."""
    parts = _split_at_marks(text)
    if len(parts) == 1:
        return parts
    lines = [part.strip(whitespace) for part in parts]
    return [line for line in lines if line] or [""]


def unmarked(texts: Iterable[str]) -> Iterator[str]:
    """Yield the lines of all the texts. A mark on a line of its own adds none."""
    marked = 0
    for text in texts:
        lines = lines_in(text)
        if lines != [text]:
            marked += 1
            if _MARK.fullmatch(text.strip(whitespace)):
                continue
        yield from lines
    if marked:
        logger.info(f"<s> and </s> are read as the ends of lines, in {marked:,} of the texts.")


def open_line(prompt: str) -> str:
    """Return the line that a prompt leaves unfinished: all that follows its last mark."""
    *earlier, last = _split_at_marks(prompt)
    return last.lstrip(whitespace) if earlier else last
