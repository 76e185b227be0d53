"""Bytes to text. UTF-8 and a declared encoding stream; anything else goes to chardet, whole."""

import codecs
import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.streams import CHUNK_BYTES, Source
from ownwords.tables.cells import quote

logger = logging.getLogger(__name__)

OnGuess = Callable[[str], None]

_ASCII = bytes(range(128))
# Bytes decoded at once. A decoder asks for too much memory and hands back the end of it. With
# large steps the holes that this leaves make the process grow, by 10 MB for 100 MB of text.
_STEP = 1 << 14
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark it starts with.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def decode(
    source: Source, encoding: str | None, on_guess: OnGuess = logger.warning
) -> Iterator[str]:
    """Yield a source's text in pieces, without its byte-order mark."""
    errors = "strict"
    if encoding:
        encoding, errors = _parse_encoding(encoding)
    marked = (name for mark, name in _BYTE_ORDER_MARKS if source.head.startswith(mark))
    encoding = next(marked, encoding)
    if encoding:
        pieces = _decode_as(source.name, source.chunks(), encoding, errors)
    else:
        pieces = _decode_undeclared(source, on_guess)
    yield next(pieces, "").lstrip("\ufeff")
    yield from pieces


def _decode_undeclared(source: Source, on_guess: OnGuess) -> Iterator[str]:
    """ASCII reads alike in every candidate, so the choice waits for the first other byte."""
    chunks = source.chunks()
    # UTF-16 and binary data can be valid UTF-8, but text has hardly any NULs.
    may_be_utf8 = source.head.count(0) * 100 <= len(source.head)
    line = 1
    for chunk in chunks:
        if not (may_be_utf8 and chunk.isascii()):
            break
        line += chunk.count(b"\n")
        yield chunk.decode("ascii")
    else:
        return
    following = next(chunks, b"")
    rest: Iterable[bytes] = chain([chunk + following], chunks)
    encoding = "utf-8"
    if not (may_be_utf8 and _is_utf8(chunk + following, is_whole=not following)):
        content = b"".join(rest)
        encoding = _guess_encoding(source.name, content, on_guess)
        starts = range(0, len(content), CHUNK_BYTES)
        rest = (content[start : start + CHUNK_BYTES] for start in starts)
    yield from _decode_as(source.name, rest, encoding, "strict", line)


def _is_utf8(sample: bytes, is_whole: bool) -> bool:
    """Damaged UTF-8 counts: it must be refused by line, not garbled as another encoding."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=is_whole)
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    return faults * 2 <= non_ascii


def _guess_encoding(name: str, content: bytes, on_guess: OnGuess) -> str:
    import chardet

    # chardet weighs only its first 16 KB, so it starts just before the first byte beyond ASCII.
    start = max(len(content) - len(content.lstrip(_ASCII)) - 256, 0) // 4 * 4  # Whole UTF-32 units.
    encoding = chardet.detect(
        content[start:],
        max_bytes=len(content),
        # With Mac and DOS among the candidates, a few Windows accents pass for those.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} holds binary data, not text. Give a table or a plain text file; if it is "
            f"text after all, name its encoding with {option('encoding')}."
        )
    on_guess(
        f"Guessing that {name} is in {encoding}, which gives {_example(content, encoding)}. "
        f"If that looks wrong, name the encoding with {option('encoding')}."
    )
    return encoding


def _example(content: bytes, encoding: str) -> str:
    """Quote the text around the first character that a wrong guess would garble."""
    for start in range(0, len(content), CHUNK_BYTES):
        for line in content[start : start + CHUNK_BYTES].decode(encoding, "ignore").split("\n"):
            if not line.isascii():
                first = next(place for place, letter in enumerate(line) if not letter.isascii())
                return quote(line[max(first - 20, 0) : first + 30].rstrip())
    return quote(content[:200].decode(encoding, "ignore"))


def _decode_as(
    name: str, chunks: Iterable[bytes], encoding: str, errors: str, line: int = 1
) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    try:
        for chunk in chain(chunks, [b""]):
            parts = []
            for start in range(0, max(len(chunk), 1), _STEP):
                parts.append(decoder.decode(chunk[start : start + _STEP], final=not chunk))
                line += parts[-1].count("\n")
            yield "".join(parts)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        lenient = option("encoding", f"{encoding}:replace")
        raise InputError(
            f"Line {line} of {name} is not valid {encoding}: the file is damaged, mixes encodings "
            f"or has another one. Save it as UTF-8, name its encoding with {option('encoding')}, "
            f"or give {lenient} to read each bad byte as U+FFFD."
        ) from error


def _parse_encoding(spelling: str) -> tuple[str, str]:
    """Return the codec's name, and what to do with bad bytes."""
    encoding = spelling.removesuffix(":replace")
    try:
        "a".encode(encoding)  # Unlike a look-up, this refuses codecs such as hex.
    except (LookupError, ValueError):
        raise InputError(
            f"{option('encoding')} {spelling!r} is not a known encoding. Common ones are utf-8, "
            "utf-16, cp1252, latin-1, gb18030 and shift_jis."
        ) from None
    errors = "replace" if spelling.endswith(":replace") else "strict"
    return codecs.lookup(encoding).name, errors
