"""GloVe and word2vec text: blocks of lines, parsed side by side and gathered in order."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ownwords.runtime.arrays import Floats, Ints, read_only
from ownwords.runtime.errors import InputError
from ownwords.runtime.threads import Workers
from ownwords.text.vocabulary import SLACK, Spans, from_bytes
from ownwords.vectors.formats import _text
from ownwords.vectors.formats.layout import BLANKS, NOT_FINITE, NUMBER, Layout
from ownwords.vectors.formats.selection import Gatherer, Loaded, Selection
from ownwords.vectors.spelling import word_at

BLOCK_BYTES = 1 << 21
_LONGEST_LINE = 1 << 24
_CUT_OFF = b"\r" + bytes(SLACK)  # Follows a last line that has no line break.


@dataclass
class _Block:
    """The wanted rows of a block, up to its first bad row. Rows count from the block's start."""

    size: int  # Rows before the bad one, wanted or not.
    lines: int
    rows: Ints
    words: Spans
    vectors: Floats
    spaced: Ints  # Positions in `rows` of the words with blanks in them.
    is_cut_off: bool
    bad_line: tuple[int, bytes] | None


def read_text(
    name: str, chunks: Iterable[bytes], layout: Layout, selection: Selection, workers: Workers
) -> Loaded:
    gatherer, spaced = Gatherer(layout.dim), list[str]()
    stop = min((n for n in (selection.limit, layout.rows) if n is not None), default=1 << 62)
    row, line, is_cut_off = 0, int(layout.rows is not None), False
    blocks = _blocks(name, _as_utf8(name, chunks, layout), layout.start)
    for block in workers.map(partial(_parse, layout.dim, selection), blocks):
        count = int(np.searchsorted(block.rows, min(stop - row, block.size)))
        data, starts, ends = block.words
        words = Spans(data, starts[:count], ends[:count])
        gatherer.add(words, block.vectors[:count], row + block.rows[:count])
        spaced += [word_at(words, i) for i in block.spaced[block.spaced < count]]
        row += block.size
        is_cut_off = block.is_cut_off and not block.bad_line and row <= stop
        if stop == selection.limit and row >= stop:
            break
        if row + bool(block.bad_line) > stop:
            raise layout.too_long(name)
        if block.bad_line:
            place = line + block.bad_line[0] + 1
            raise _bad_row(name, layout, row, place, block.bad_line[1], block.is_cut_off)
        line += block.lines
    if layout.rows is not None and row < stop:
        raise layout.cut_short(name, row - is_cut_off, is_cut_off)
    if spaced:
        gatherer.notes.append(
            f"has spaces in {len(spaced):,} of its words, such as {spaced[0][:50]!r}. All that "
            f"stands before a row's last {layout.dim} numbers is read as its word."
        )
    if is_cut_off:
        gatherer.notes.append(
            f"does not end with a line break. If it was cut short, the last number of row {row:,} "
            "is incomplete."
        )
    return gatherer.finish(selection)


def _as_utf8(name: str, chunks: Iterable[bytes], layout: Layout) -> Iterator[bytes]:
    if layout.encoding:
        chunks = (text.encode() for text in codecs.iterdecode(chunks, layout.encoding))
    try:
        for chunk in chunks:
            yield chunk if layout.line_end == b"\n" else chunk.replace(layout.line_end, b"\n")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} begins as UTF-16 but is damaged or cut short. Copy it again."
        ) from error


def _blocks(name: str, chunks: Iterable[bytes], skip: int) -> Iterator[bytes]:
    """Regroup chunks into whole lines, followed by spare bytes."""
    parts: list[bytes] = []
    size = 0
    for chunk in chunks:
        chunk, skip = chunk[skip:], max(skip - len(chunk), 0)
        size += len(chunk)
        if size >= BLOCK_BYTES and (cut := chunk.rfind(b"\n") + 1):
            yield b"".join([*parts, chunk[:cut], bytes(SLACK)])
            parts, chunk, size = [], chunk[cut:], len(chunk) - cut
        elif size > _LONGEST_LINE:
            raise InputError(f"{name} has megabytes without a line break. Download it again.")
        parts.append(chunk)
    lines, line_break, rest = b"".join(parts).rpartition(b"\n")
    if line_break:
        yield b"".join([lines, line_break, bytes(SLACK)])
    if rest.strip(b" \t\r"):
        yield rest + _CUT_OFF


def _parse(dim: int, selection: Selection, text: bytes) -> _Block:
    data, is_cut_off = np.frombuffer(text, np.uint8), text.endswith(_CUT_OFF)
    ends = np.array([len(text) - len(_CUT_OFF)]) if is_cut_off else np.flatnonzero(data == 10)
    starts = np.append(0, ends[:-1] + 1)
    word_ends, is_spaced = np.empty_like(ends), np.empty(len(ends), bool)
    _text.split_lines(data, starts, ends, dim, word_ends, is_spaced)
    line_count, lines = len(ends), np.flatnonzero(ends > starts)
    starts, word_ends, ends, is_spaced = (a[lines] for a in (starts, word_ends, ends, is_spaced))

    # A row too short for its numbers is found before room is made for it, wanted or not.
    size = int(np.argmax(np.append(ends - word_ends < 2 * dim, True)))
    rows = selection.candidates(Spans(data, starts[:size], word_ends[:size]))
    checked = np.arange(size) if is_cut_off else rows
    vectors = np.empty((len(checked), dim), np.float32)
    good = _text.parse_rows(data, read_only(word_ends[checked]), read_only(ends[checked]), vectors)
    if good < len(checked):
        size = int(checked[good])
    spaced = np.flatnonzero(is_spaced[rows])
    for row in rows[spaced].tolist():
        if row < size and _hides_numbers(text[starts[row] : ends[row]], dim):
            size = row
    bad = (int(lines[size]), text[starts[size] : ends[size]]) if size < len(lines) else None
    words = Spans(data, starts[rows], word_ends[rows])
    return _Block(size, line_count, rows, words, vectors, spaced, is_cut_off, bad)


def _hides_numbers(line: bytes, dim: int) -> bool:
    """Whether what looks like a word with spaces is a word and surplus numbers.

    "windows 7" passes as a word only where the row's own numbers are not written that way.
    """
    fields = BLANKS.split(line)
    has_integers = any(field.lstrip(b"+-").isdigit() for field in fields[-dim:])
    return any(
        NUMBER.fullmatch(field) and (has_integers or not field.isdigit() or field == b"0")
        for field in fields[1:-dim]
    )


def _bad_row(
    name: str, layout: Layout, row: int, line: int, text: bytes, is_last: bool
) -> InputError:
    word, *fields = BLANKS.split(text)
    odd = next((field for field in fields if not _is_float32(field)), None)
    if is_last and (len(fields) < layout.dim or (len(fields) == layout.dim and odd == fields[-1])):
        if layout.rows is not None:
            return layout.cut_short(name, row, inside_row=True)
        fault, remedy = "is cut short", "Download or copy the file again"
    elif odd is None:
        fault = f"has {len(fields):,} numbers where {layout.dim:,} are expected"
        remedy = "Correct or remove that row"
        if row == 0 and layout.rows is not None:
            remedy += ", or the header; if the file has no header, set --vectors-format to glove"
    else:
        kind = "a finite 32-bit" if NUMBER.fullmatch(odd) or NOT_FINITE.fullmatch(odd) else "a"
        fault = f"holds {from_bytes(odd)[:30]!r}, which is not {kind} number"
        remedy = (
            "Write numbers with decimal points" if b"," in odd else "Correct or remove that row"
        )
    place = f"row {row + 1:,}" + (f" (line {line:,})" if line != row + 1 else "")
    rest = f", or set limit to {row} to read the rows before it" if row else ""
    return InputError(f"In {name}, {place}, {from_bytes(word)[:30]!r}, {fault}. {remedy}{rest}.")


def _is_float32(field: bytes) -> bool:
    return bool(NUMBER.fullmatch(field)) and abs(float(field)) < _text.OVERFLOW
