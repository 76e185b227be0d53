"""The table of input formats, and how a file is matched with one of its lines.

To add a format, write its reader in read/ and its line in `FORMATS`; see docs/extending.md.
The command line's help imports this module, so a reader imports its library only when it runs.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.streams import Source, refuse_other_kinds
from ownwords.tables.cells import Grid
from ownwords.tables.options import ReadOptions
from ownwords.tables.read import fasttext, json_records, mail, parquet, plain_text
from ownwords.tables.read.decoding import DecodedText
from ownwords.tables.read.sheets import delimited, workbooks
from ownwords.tables.read.splits import warn_of_unused_split
from ownwords.tables.read.tools import rasa

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class InputFormat:
    """What every line of `FORMATS` says."""

    name: str  # As the user gives it.
    description: str  # As a message calls it.
    aliases: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()  # Lower case, with the dot. They are trusted without a look.


@dataclass(frozen=True, kw_only=True)
class BytesFormat(InputFormat):
    """A format whose reader takes the file's quoted name and its bytes, as a seekable file."""

    read: Callable[[str, IO[bytes], ReadOptions], Grid]
    recognise: Callable[[bytes], bool] | None = None  # Given the first bytes. Outranks a suffix.


@dataclass(frozen=True, kw_only=True)
class TextFormat(InputFormat):
    """A format whose reader takes decoded text."""

    read: Callable[[DecodedText, ReadOptions], Grid]
    recognise: Callable[[DecodedText, ReadOptions], bool] | None = None  # May use only the head.
    outranks_suffix: bool = False  # For content that hides in another format's files.


# The first line that recognises a file takes it, so a narrow format stands above a broad one.
FORMATS: tuple[BytesFormat | TextFormat, ...] = (
    BytesFormat(
        name="parquet",
        description="Parquet",
        suffixes=(".parquet",),
        recognise=parquet.is_parquet,
        read=parquet.read_parquet,
    ),
    BytesFormat(  # No suffixes: many a file named .xls holds tab-separated text.
        name="excel",
        description="a workbook",
        aliases=("xlsx", "xls", "ods"),
        recognise=workbooks.is_workbook,
        read=workbooks.read_workbook,
    ),
    BytesFormat(
        name="mail",
        description="mail",
        aliases=mail.ALIASES,
        suffixes=mail.SUFFIXES,
        recognise=mail.is_mail,
        read=mail.read_mail,
    ),
    TextFormat(
        name="json",
        description="JSON",
        suffixes=(".json",),
        recognise=json_records.is_json,
        read=json_records.read_json,
    ),
    TextFormat(
        name="jsonl",
        description="JSON Lines",
        aliases=("ndjson",),
        suffixes=(".jsonl", ".ndjson"),
        read=json_records.read_json_lines,
    ),
    TextFormat(
        name="fasttext",
        description="fastText lines",
        recognise=fasttext.is_fasttext,
        outranks_suffix=True,
        read=fasttext.read_fasttext,
    ),
    TextFormat(  # No suffixes: other YAML and Markdown are plain text.
        name="rasa",
        description="Rasa's NLU data",
        recognise=rasa.is_rasa,
        read=rasa.read_rasa,
    ),
    TextFormat(
        name="tsv",
        description="TSV",
        suffixes=(".tsv", ".tab"),
        recognise=delimited.is_tsv,
        read=delimited.read_tsv,
    ),
    TextFormat(
        name="csv",
        description="CSV",
        suffixes=(".csv",),
        recognise=delimited.is_csv,
        read=delimited.read_csv,
    ),
    TextFormat(  # What nothing else recognises.
        name="text",
        description="plain text, one document a line",
        aliases=("txt",),
        read=plain_text.read_plain_text,
    ),
)

_MARKUP_START = re.compile(r"\s*<(?:\?xml|!doctype html|html|table)\b", re.IGNORECASE)


def format_names() -> list[str]:
    """Return the names that a user may give, in alphabetical order and without aliases."""
    return sorted(entry.name for entry in FORMATS)


def format_named(name: str) -> BytesFormat | TextFormat:
    """Find a format by its name or an alias, in any letter case, with or without a dot."""
    wanted = name.lower().lstrip(".")
    for entry in FORMATS:
        if wanted == entry.name or wanted in entry.aliases:
            return entry
    raise InputError(
        f"{option('input_format')} {name!r} is not known. "
        f"Choose one of: {', '.join(format_names())}."
    )


def stated_format(source: Source, options: ReadOptions) -> str | None:
    """Name the format that is plain without decoding: by the user's word, first bytes or suffix."""
    if options.format is not None:
        return format_named(options.format).name
    for entry in FORMATS:
        if isinstance(entry, BytesFormat) and entry.recognise and entry.recognise(source.head):
            return entry.name
    refuse_other_kinds(source)
    return next((entry.name for entry in FORMATS if source.suffix in entry.suffixes), None)


def text_format(text: DecodedText, options: ReadOptions, stated: TextFormat | None) -> TextFormat:
    """Settle the format of decoded text, and say so if it was told from the content."""
    chosen = _text_format(text, options, stated)
    if chosen.name not in ("json", "jsonl"):
        warn_of_unused_split(text.name, options)
    return chosen


def _text_format(text: DecodedText, options: ReadOptions, stated: TextFormat | None) -> TextFormat:
    if stated is not None and options.format is not None:
        return stated
    candidates = [entry for entry in FORMATS if isinstance(entry, TextFormat)]
    by_name = {entry.name: entry for entry in candidates}
    if stated is not None:
        overriding = [entry for entry in candidates if entry.outranks_suffix]
        chosen = _first_to_recognise(overriding, text, options) or stated
    elif options.delimiter is not None:
        chosen = by_name["csv"]
    else:
        _refuse_markup(text)
        chosen = _first_to_recognise(candidates, text, options) or by_name["text"]
    is_obvious = chosen is stated or (chosen.name == "text" and text.suffix == ".txt")
    if not is_obvious:
        logger.info(
            f"Reading {text.name} as {chosen.description}. "
            f"If that is wrong, give {option('input_format')}."
        )
    return chosen


def _first_to_recognise(
    candidates: list[TextFormat], text: DecodedText, options: ReadOptions
) -> TextFormat | None:
    for entry in candidates:
        if entry.recognise and entry.recognise(text, options):
            return entry
    return None


def _refuse_markup(text: DecodedText) -> None:
    if text.suffix in (".xls", ".xlsx", ".xml", ".html") and _MARKUP_START.match(text.head):
        raise InputError(f"{text.name} holds HTML or XML. Save it as .xlsx, CSV or plain text.")
