"""Write an n-gram model as ARPA text."""

import json
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ownwords.lm.lexicon import BEGIN, END
from ownwords.lm.ngram import _arpa
from ownwords.lm.ngram.arpa_text import BLANKS, NEVER, TOKENIZER_MARK
from ownwords.lm.ngram.model import NgramModel
from ownwords.runtime.arrays import Bytes, Floats, Ints, read_only
from ownwords.runtime.progress import task
from ownwords.runtime.threads import Workers
from ownwords.storage.atomic import atomic_file
from ownwords.storage.compression import compressing
from ownwords.text.vocabulary import Spans, Vocabulary
from ownwords.vectors.formats import _text

_ROWS = 1 << 16  # N-grams that are written at once.


class _Names(NamedTuple):
    """The tokens as they are written, and then <s>."""

    data: Bytes
    starts: Ints


def write_arpa(model: NgramModel, path: Path) -> None:
    """Write the file. A first comment keeps the tokeniser, unless it splits as KenLM does."""
    tokenizer = model.lexicon.tokenizer
    sizes = np.diff(model.firsts).tolist()
    sizes[0] += 1  # For <s>.
    names = _names_of(model.lexicon.tokens)
    with (
        atomic_file(path) as draft,
        compressing(draft) as file,
        Workers(model.threads) as workers,
        task("Writing ARPA", model.parameters, "n-grams") as progress,
    ):
        if not tokenizer.ascii_spaces:
            file.write(TOKENIZER_MARK + json.dumps(tokenizer.state()).encode() + b"\n")
        file.write(b"\\data\\\n")
        for order, size in enumerate(sizes, 1):
            file.write(b"ngram %d=%d\n" % (order, size))
        for order in range(1, model.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            if order == 1:
                file.write(_line_of_begin(model, names).data)
            first, last = model.firsts[order - 1], model.firsts[order]
            blocks = [range(start, min(start + _ROWS, last)) for start in range(first, last, _ROWS)]
            printed = workers.map(partial(_block_of_lines, model, names, order), blocks)
            for block, lines in zip(blocks, printed, strict=True):
                file.write(lines.data)
                model.release_pages()
                progress.advance(len(block))
        file.write(b"\n\\end\\\n")


def _names_of(tokens: Vocabulary) -> _Names:
    blob, starts, ends = tokens.spans
    text = blob[: ends[-1]].tobytes() + BEGIN.encode()
    starts = np.r_[starts, ends[-1], len(text)]
    for blank, name in BLANKS.items():
        places = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(blank))
        starts += (len(name) - 1) * np.searchsorted(places, starts)
        text = text.replace(blank.encode(), name.encode())
    return _Names(np.frombuffer(text + bytes(_arpa.OVERRUN), np.uint8), starts)


def _line_of_begin(model: NgramModel, names: _Names) -> Bytes:
    """<s> is never predicted, and its back-off weight is kept as that of END."""
    grams = np.array([[model.size]], np.int32)
    return _lines(np.array([NEVER]), grams, model.backoffs[END : END + 1], names, len(BEGIN))


def _block_of_lines(model: NgramModel, names: _Names, order: int, block: range) -> Bytes:
    grams = np.empty((len(block), order), np.int32)
    numbers = np.arange(block.start, block.stop, dtype=np.int32)
    letters = _arpa.tokens_of(model.words, model.bounds, names.starts, numbers, grams)
    backoffs = model.backoffs[block.start : block.stop]
    if order > 1:
        grams[grams[:, 0] == END, 0] = model.size  # <s>, which is shorter than </s>.
    elif len(backoffs):
        backoffs = np.where(grams[:, 0] == END, 0, backoffs)
    log_probabilities = model.log_probabilities[block.start : block.stop]
    return _lines(log_probabilities, grams, backoffs, names, letters)


def _lines(
    log_probabilities: Floats, grams: Ints, backoffs: Floats, names: _Names, letters: int
) -> Bytes:
    """Join the fields. The n-grams' names have at most `letters` bytes in all."""
    numbers = _printed(log_probabilities), _printed(backoffs)
    out = np.empty(letters + grams.size + sum(map(len, numbers)) + _arpa.OVERRUN, np.uint8)
    return out[: _arpa.join(numbers[0], grams, numbers[1], names.data, names.starts, out)]


def _printed(values: Floats) -> Bytes:
    """Print a number a line, as the writer of vectors prints rows whose words are empty."""
    out = np.empty(len(values) * _text.NUMBER_BYTES + _arpa.OVERRUN, np.uint8)
    zeros = np.zeros(len(values), np.int64)
    data, starts, ends = Spans(out[:0], zeros, zeros).settled()
    rows = read_only(values[:, None], np.float32)
    return out[: _text.print_rows(data, starts, ends, rows, 0, out)]
