"""word2vec's binary form: a word, a space, its floats and perhaps a line break."""

from collections.abc import Iterable

import numpy as np

from ownwords.runtime.errors import InputError
from ownwords.text.vocabulary import SLACK, Spans
from ownwords.vectors.formats.layout import Layout
from ownwords.vectors.formats.records import find_records, payloads
from ownwords.vectors.formats.selection import Gatherer, Loaded, Selection
from ownwords.vectors.spelling import word_at

_LONGEST_WORD = 1 << 20


def read_binary(name: str, chunks: Iterable[bytes], layout: Layout, selection: Selection) -> Loaded:
    gatherer, width, promised = Gatherer(layout.dim), 4 * layout.dim, layout.rows or 0
    stop = min(promised, selection.limit or promised)
    row, rest, skip = 0, b"", layout.start
    for chunk in chunks:
        text, skip = b"".join([rest, chunk[skip:], bytes(SLACK)]), max(skip - len(chunk), 0)
        data = np.frombuffer(text, np.uint8)
        bounds, ends = find_records(data[:-SLACK], 0, b" ", width, stop - row)
        starts, rest = bounds[:-1] + (data[bounds[:-1]] == ord("\n")), text[bounds[-1] : -SLACK]
        rows = selection.candidates(Spans(data, starts, ends))
        words = Spans(data, starts[rows], ends[rows])
        vectors = payloads(data, words.ends, width).view("<f4").astype(np.float32, copy=False)
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            bad = int(np.argmin(finite))
            raise InputError(
                f"In {name}, row {row + rows[bad] + 1:,}, {word_at(words, bad)[:30]!r}, holds a "
                "value that is not a finite number. Download or train the vectors again."
            )
        gatherer.add(words, vectors, row + rows)
        row += len(ends)
        if row == selection.limit:
            break
        if row == promised and (rest := rest.strip()):
            raise layout.too_long(name)
        if len(rest) > width + _LONGEST_WORD:
            raise InputError(f"In {name}, row {row + 1:,} has no end. Download the file again.")
    if row < stop:
        raise layout.cut_short(name, row, inside_row=bool(rest.strip()))
    return gatherer.finish(selection)
