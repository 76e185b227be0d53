"""The public surface is pinned, and the reference pages say what the code does."""

import runpy
from pathlib import Path

import pytest

import ownwords

ROOT = Path(__file__).parents[2]
REFERENCE = runpy.run_path(str(ROOT / "tools/reference.py"))


def test_the_public_surface_is_the_one_that_was_promised():
    """Add to surface.txt. Whatever is in it, users' programs rely on."""
    assert REFERENCE["surface"]() == (ROOT / "tests/api/surface.txt").read_text().splitlines()
    assert all(getattr(ownwords, name).__name__ == name for name in ownwords.__all__)


@pytest.mark.parametrize("name", REFERENCE["PAGES"])
def test_a_reference_page_is_current(name):
    page = (ROOT / "docs" / "reference" / name).read_text("utf-8")
    assert page == REFERENCE["PAGES"][name](), "Run python tools/reference.py."
