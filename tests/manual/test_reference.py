"""The public surface is pinned, and the reference pages say what the code does."""

import pytest

import ownwords
from tools.reference import PAGES, ROOT, surface, written


def test_the_public_surface_is_the_one_that_was_promised():
    """Add to surface.txt. Whatever is in it, users' programs rely on."""
    assert surface.lines() == (ROOT / "tests/api/surface.txt").read_text().splitlines()
    assert all(getattr(ownwords, name).__name__ == name for name in ownwords.__all__)


@pytest.mark.parametrize("name", PAGES)
def test_a_reference_page_is_current(name):
    page = (ROOT / "docs" / "reference" / name).read_text("utf-8")
    assert page == written(name), "Run python -m tools.reference."
