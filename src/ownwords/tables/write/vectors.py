"""Write one vector per row, batch by batch: as .npy, as Parquet, or for the projector."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.storage.atomic import atomic_file, check_writable, together
from ownwords.tables.write.cells import CellConverter

Write = Callable[[Sequence[Sequence[str]], Floats], None]  # The input's rows, and their vectors.
_SEPARATORS = re.compile(r"[\t\r\n]")


def check_vector_target(target: Path) -> list[Path]:
    """Refuse, before long work, what cannot be written. Return the files that would be."""
    suffix = target.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(
            f"Cannot tell which format to write from the name {target}. End it in .npy, .parquet, "
            "or .tsv for the TensorBoard projector."
        )
    if suffix == ".parquet" and find_spec("pyarrow") is None:
        raise InputError(
            'Writing Parquet needs pyarrow. Install it with pip install ".[parquet]", or write a '
            ".npy file instead."
        )
    files = [target, target.with_suffix(".metadata.tsv")] if suffix == ".tsv" else [target]
    for file in files:
        check_writable(file)
    return files


@contextmanager
def open_vector_writer(target: Path, columns: list[str], dim: int) -> Iterator[Write]:
    """Yield a function that adds a batch. The files appear only if the block succeeds."""
    files = check_vector_target(target)
    cells = CellConverter()
    with _FORMATS[target.suffix.lower()](files, columns, dim, cells) as write:
        yield write
    cells.report()


@contextmanager
def _npy(files: list[Path], columns: list[str], dim: int, cells: CellConverter) -> Iterator[Write]:
    count = 0

    def header() -> None:  # NumPy pads it so that the number of rows can grow in place.
        file.seek(0)
        about = {"descr": "<f4", "fortran_order": False, "shape": (count, dim)}
        np.lib.format.write_array_header_1_0(file, about)

    def write(rows: Sequence[Sequence[str]], vectors: Floats) -> None:
        nonlocal count
        file.write(vectors.astype("<f4", copy=False).tobytes())
        count += len(vectors)

    with atomic_file(files[0]) as draft, draft.open("wb") as file:
        header()
        yield write
        header()


@contextmanager
def _parquet(
    files: list[Path], columns: list[str], dim: int, cells: CellConverter
) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    names = cells.unique([*map(cells.text, columns), "embedding"])
    types = [pa.string() for _ in columns] + [pa.list_(pa.float32(), dim)]
    schema = pa.schema(zip(names, types, strict=True))

    def write(rows: Sequence[Sequence[str]], vectors: Floats) -> None:
        texts = [
            pa.array(map(cells.text, column), pa.string()) for column in zip(*rows, strict=True)
        ]
        lists = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel(), pa.float32()), dim)
        writer.write_table(pa.Table.from_arrays([*texts, lists], schema=schema))

    with (
        atomic_file(files[0]) as draft,
        draft.open("wb") as file,
        pq.ParquetWriter(file, schema, use_dictionary=False) as writer,
    ):
        yield write


@contextmanager
def _projector(
    files: list[Path], columns: list[str], dim: int, cells: CellConverter
) -> Iterator[Write]:
    if dim < 2:
        raise InputError("The projector needs two dimensions or more. Write a .npy file instead.")

    def line(row: Sequence[str]) -> str:
        texts = [cells.text(cell) for cell in row]
        if any(map(_SEPARATORS.search, texts)):
            cells.note(f"Tabs and line breaks inside cells are written as spaces in {files[1]}.")
        flat = [_SEPARATORS.sub(" ", cell) for cell in texts]
        if not "".join(flat).replace("\ufeff", "").strip():
            flat[0] = "(empty)"  # The projector would skip the line and shift every later label.
        return "\t".join(flat) + "\n"

    def write(rows: Sequence[Sequence[str]], vectors: Floats) -> None:
        np.savetxt(numbers, vectors, "%.9g", "\t")
        labels.write("".join(map(line, rows)).encode())

    with (
        together(),
        atomic_file(files[0]) as numbers_draft,
        atomic_file(files[1]) as labels_draft,
        numbers_draft.open("wb") as numbers,
        labels_draft.open("wb") as labels,
    ):
        if len(columns) > 1:  # A single column must have no header.
            labels.write(line(columns).encode())
        yield write


_FORMATS: dict[str, Callable[..., AbstractContextManager[Write]]] = {
    ".npy": _npy,
    ".parquet": _parquet,
    ".tsv": _projector,
}
