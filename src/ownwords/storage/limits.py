"""How large a file's parts may be. Real data stays far below; see docs/limits.md."""

from ownwords.runtime.errors import InputError

MAX_CELL = 100_000_000  # Characters in a cell of a CSV or TSV.
MAX_LINE = 1_000_000_000  # Some corpora are one line.
MAX_SHEET_CELLS = 50_000_000  # In the rectangle around a sheet's values, which is held whole.
MAX_NESTING = 100
MAX_CLASSES = 10_000
MAX_EXPANSION = 200  # How many times its own size a file may unpack to.
ALWAYS_UNPACKED = 250_000_000  # Bytes that any file may unpack to, however small it is.


def check_expansion(name: str, packed: int, unpacked: int, remedy: str = "unpack it first") -> None:
    """Refuse a file that unpacks to far more bytes than real data would."""
    if unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than {MAX_EXPANSION} times its size, which real data seldom "
            f"does. If it is what you meant to read, {remedy}."
        )
