"""What the generated pages share."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def link(heading: str, text: str | None = None) -> str:
    """Link to a heading on the same page."""
    anchor = re.sub(r"[^\w -]", "", heading).strip().lower().replace(" ", "-")
    return f"[{text or heading}](#{anchor})"


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"
