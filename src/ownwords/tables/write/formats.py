"""The table of output formats. To add one, put its writer in this folder and give it a line."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ownwords.runtime.errors import InputError
from ownwords.storage.atomic import is_stream, writing
from ownwords.tables.write import delimited, excel, json_records, parquet
from ownwords.tables.write.draft import FormatWriter, TableDraft


@dataclass(frozen=True)
class OutputFormat:
    """A format, which is chosen by the end of the output's name."""

    suffixes: tuple[str, ...]
    open: Callable[[TableDraft], FormatWriter]
    is_text: bool = False  # It writes through `TableDraft.open_text`, so its name may end in .gz.
    longest_cell: int | None = None  # In UTF-16 units.


OUTPUT_FORMATS = (
    OutputFormat((".csv",), delimited.open_csv, is_text=True),
    OutputFormat((".tsv",), delimited.open_tsv, is_text=True),
    OutputFormat((".json",), json_records.open_json, is_text=True),
    OutputFormat((".jsonl", ".ndjson"), json_records.open_json_lines, is_text=True),
    OutputFormat((".parquet",), parquet.ParquetWriter),
    OutputFormat((".xlsx",), excel.ExcelWriter, longest_cell=excel.MAX_CHARACTERS),
)


def is_compressed(target: Path) -> bool:
    """Tell whether the name asks for gzip."""
    return target.name.lower().endswith(".gz")


def output_format(target: Path) -> OutputFormat:
    """Return the format that the name asks for. A pipe or device without a suffix gets CSV."""
    name = target.name.lower()
    with writing(target):
        if not target.suffix and is_stream(target):
            name += ".csv"
    for entry in OUTPUT_FORMATS:
        plain_name = name.removesuffix(".gz") if entry.is_text else name
        if plain_name.endswith(entry.suffixes):
            return entry
    text = [suffix for entry in OUTPUT_FORMATS if entry.is_text for suffix in entry.suffixes]
    binary = [suffix for entry in OUTPUT_FORMATS if not entry.is_text for suffix in entry.suffixes]
    raise InputError(
        f"Cannot tell which format to write from the name {target}. End it in "
        f"{', '.join(text)} (each with or without .gz), {' or '.join(binary)}."
    )
