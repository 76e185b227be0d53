import re
from collections import Counter

import pytest

from ownwords.jobs.classify import demo_data
from ownwords.jobs.classify.demo_data import prose, scipy_docstrings
from ownwords.runtime.errors import InputError

DOCSTRING = r"""
    frobnicate(x, out=None)

    Smooth a *noisy* curve with `scipy.signal.butter`, as usual [1]_.

    The gain is :math:`\alpha^2`. It keeps the ``shape``
    of its input.

    .. versionadded:: 1.2

    Parameters
    ----------
    x : array_like
        The curve to smooth.

    Notes
    -----
    Ends are mirrored. Use ``x = 2`` otherwise. Let :math:`y` vary. The rule is

    .. math::

        y = x

    %(after_notes)s

    References
    ----------
    .. [1] A book about curves.

    Examples
    --------
    Here is how to call it.

    >>> frobnicate([1, 2])
    """


def test_only_plain_sentences_are_kept():
    assert prose(DOCSTRING) == (
        "Smooth a noisy curve with butter, as usual. It keeps the shape of its input. "
        "Ends are mirrored."
    )


@pytest.mark.slow
def test_installed_scipy_gives_a_clean_table():
    texts, labels = zip(*scipy_docstrings(), strict=True)
    counts = Counter(labels)
    assert len(set(texts)) == len(texts) > 1500
    assert {"stats", "signal", "optimize", "sparse"} <= set(counts)
    assert min(counts.values()) >= 50
    assert not any(label.startswith("_") for label in counts)
    assert not re.search(r"(?i)scipy|>>>|`|:math:|\.\. \w+::|----|\n", " ".join(texts))


def test_installation_without_sources_is_explained(monkeypatch):
    monkeypatch.setattr(demo_data, "_source_files", list)
    with pytest.raises(InputError, match="reinstall scipy"):
        scipy_docstrings()
