"""The generated pages of docs/reference/, and the list of the public surface.

`python -m tools.reference` rewrites them from the code. A test fails when one is out of date.
"""

from pathlib import Path

from tools.reference import commands, http, python, surface

ROOT = Path(__file__).parents[2]
PAGES = {"commands.md": commands.page, "python.md": python.page, "http.md": http.page}
_MADE = "<!-- Written by `python -m tools.reference`. Edit the source's docstrings instead. -->\n"


def written(name: str) -> str:
    """Return what a page should hold."""
    return _MADE + PAGES[name]()


def write_all() -> None:
    for name in PAGES:
        (ROOT / "docs" / "reference" / name).write_text(written(name), encoding="utf-8")
    lines = "".join(f"{line}\n" for line in surface.lines())
    (ROOT / "tests" / "api" / "surface.txt").write_text(lines, encoding="utf-8")
