"""Write word vectors as our own folder, or in the formats that other tools read."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from ownwords.runtime.arrays import Floats, read_only
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.progress import task
from ownwords.runtime.threads import Workers
from ownwords.storage.atomic import atomic_file, check_writable, together
from ownwords.storage.compression import compressing
from ownwords.storage.folder import check_target as check_folder
from ownwords.storage.folder import save_folder
from ownwords.text.vocabulary import Spans, from_bytes
from ownwords.vectors.data import KIND, VectorData
from ownwords.vectors.formats import _text

logger = logging.getLogger(__name__)
FORMATS = ("native", "glove", "word2vec-text", "word2vec-binary", "projector")

_FORMAT_OF_SUFFIX = {
    ".txt": "glove",
    ".vec": "word2vec-text",
    ".bin": "word2vec-binary",
    ".tsv": "projector",
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_BATCH_NUMBERS = 1 << 18
_SEPARATORS = re.compile(rb"\s|\A\Z")
_PROJECTOR_SEPARATORS = re.compile(rb"[\t\r\n]")
_PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_PROJECTOR_CONFIG = b"""embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def format_for(output: Path, format: str | None) -> str:
    """Return `format`, or the one that the name implies, once `output` is known to take it."""
    if str(output) == "-":
        raise InputError("Vectors are not written to -. Give a file's or a folder's name.")
    is_compressed = output.suffix.lower() in _COMPRESSED_SUFFIXES
    plain_name = Path(output.stem) if is_compressed else output
    format = format or _FORMAT_OF_SUFFIX.get(plain_name.suffix.lower())
    if format is None and is_compressed:
        raise InputError(f"Cannot tell the format from the name {output}. Give {option('format')}.")
    format = format or "native"
    check_target(output, format)
    return format


def check_target(path: str | Path, format: str = "native") -> None:
    """Refuse, before long work, a format or a place that `save` would refuse after it."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    if format == "native":
        check_folder(path)
    elif Path(path).suffix.lower() == ".zip":
        raise InputError(f"Cannot write {path}: zip archives are only read. End the name in .gz.")
    elif format == "projector":
        for file in _projector_files(Path(path)):
            check_writable(file)
    else:
        check_writable(path)


def save(data: VectorData, path: Path, format: str) -> None:
    """Write the vectors, warning of whatever the format cannot hold."""
    check_target(path, format)
    word = data.first_not_finite()
    if word is not None:
        raise InputError(
            f"Cannot save to {path}: the vector of {word!r} holds a value that is not a finite "
            "number. Correct it, or train the vectors again."
        )
    if format == "native":
        save_folder(path, KIND, data.state())
        return
    if not len(data):
        raise InputError(f"Cannot save to {path}: there are no words. Select at least one.")
    if format == "projector":
        _save_projector(data, path)
    else:
        header = b"" if format == "glove" else b"%d %d\n" % data.vectors.shape
        words = _writable_words(data, format, partial(_SEPARATORS.sub, b"_"))
        encode = _binary_rows if format == "word2vec-binary" else partial(_text_rows, b" ")
        _write(path, chain([header], _encoded_rows(encode, words, data.vectors)))
    if data.subwords or data.pieces:
        logger.warning(
            f"The {format} format holds only the listed words, so {path} cannot give vectors for "
            "others. The native format can."
        )
    if data.tokenizer is not None and data.tokenizer.phrases is not None:
        example = data.tokenizer.phrases.spelled()[0]
        logger.warning(
            f"The {format} format holds phrases as words, such as "
            f"{data.tokenizer.phrases.token_for(example)!r}, but no rule to join them. So whatever "
            f"reads {path} will take {example!r} for two words. The native format keeps the rule."
        )


def _projector_files(path: Path) -> list[Path]:
    if path.suffix.lower() == ".tsv":
        return [path, path.with_suffix(".metadata.tsv")]
    return [path / name for name in _PROJECTOR_FILES]


def _save_projector(data: VectorData, path: Path) -> None:
    if data.dim < 2:
        raise InputError("The projector needs two dimensions or more. Choose another format.")
    words = _writable_words(data, "projector", _projector_label)
    no_words = [b""] * len(words)
    files = _projector_files(path)
    with together():
        _write(files[0], _encoded_rows(partial(_text_rows, b"\t"), no_words, data.vectors))
        _write(files[1], [b"\n".join(words), b"\n"])
        if len(files) > 2:  # Only a folder has the configuration.
            _write(files[2], [_PROJECTOR_CONFIG])


def _projector_label(word: bytes) -> bytes:
    """A blank line would be skipped and shift every later label, and the file must be UTF-8."""
    text = _PROJECTOR_SEPARATORS.sub(b"_", word).decode(errors="backslashreplace")
    return text.encode() if text.replace("\ufeff", "").strip() else b"_"


def _writable_words(
    data: VectorData, format: str, writable: Callable[[bytes], bytes]
) -> list[bytes]:
    """Return the words as bytes. Any that the format cannot hold is renamed, and stays distinct."""
    buffer, starts, ends = data.vocabulary.spans
    blob = buffer.tobytes()
    words = [blob[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    renamed = [row for row, word in enumerate(words) if writable(word) != word]
    taken = set(words) if renamed else set()
    for row in renamed:
        word = writable(words[row])
        while word in taken:
            word += b"_"
        words[row] = word
        taken.add(word)
    if renamed:
        logger.warning(
            f"The {format} format cannot hold {len(renamed):,} of the words as they are: "
            f"{data.vocabulary[renamed[0]]!r} is written as {from_bytes(words[renamed[0]])!r}."
        )
    try:
        b" ".join(words).decode()
    except UnicodeDecodeError:
        logger.warning(
            "Some words are not UTF-8, and keep their bytes. To read them with gensim, pass it "
            "unicode_errors='surrogateescape'."
        )
    return words


def _encoded_rows(
    encode: Callable[[list[bytes], Floats], bytes], words: list[bytes], matrix: Floats
) -> Iterator[bytes]:
    step = max(_BATCH_NUMBERS // matrix.shape[1], 1)
    parts = [slice(start, start + step) for start in range(0, len(words), step)]
    with Workers() as workers, task("Writing vectors", len(words), "words") as progress:
        for encoded in workers.map(lambda part: encode(words[part], matrix[part]), parts):
            yield encoded
            progress.advance(min(step, len(words) - progress.done))


def _text_rows(gap: bytes, words: list[bytes], rows: Floats) -> bytes:
    spans = Spans.of(words)
    out = np.empty(len(spans.data) + len(rows) + rows.size * _text.NUMBER_BYTES, np.uint8)
    size = _text.print_rows(*spans.settled(), read_only(rows), ord(gap), out)
    return out[:size].tobytes()


def _binary_rows(words: list[bytes], rows: Floats) -> bytes:
    pairs = zip(words, rows.astype("<f4", copy=False), strict=True)
    return b"".join(b"%b %b\n" % (word, row.tobytes()) for word, row in pairs)


def _write(path: Path, parts: Iterable[bytes]) -> None:
    with atomic_file(path) as draft, compressing(draft) as out:
        out.writelines(parts)
