import copy
import re

import numpy as np
import pytest

from ownwords.classify.examples import Examples
from ownwords.jobs.classify.compare import CompareOptions, compare
from ownwords.report.comparison import write_report
from ownwords.report.privacy import without_examples
from ownwords.vectors.word_vectors import WordVectors

pytestmark = pytest.mark.slow

PRIVATE = re.compile("secretword|hiddenword|rareword")


@pytest.fixture(scope="module")
def comparison():
    """Real results, with mistakes, a map and missing words that all quote the texts."""
    texts = [f"the {'secretword' if i % 2 else 'hiddenword'} rareword{i}" for i in range(60)]
    labels = ["spam" if i % 2 else "ham" for i in range(60)]
    labels[0] = "spam"
    vectors = WordVectors(["the", "other"], np.eye(2))
    options = CompareOptions(method=["tfidf", "mean"], vectors=vectors, threads=1)
    return compare(Examples(texts=texts, labels=labels), options)


def test_results_are_cleared_before_their_map_is_laid_out(comparison):
    results = comparison.results
    before = copy.deepcopy(results)
    for key in ("mistakes", "map", "coverage"):
        assert PRIVATE.search(repr(results[key]))
    cleared = without_examples(results)
    assert not PRIVATE.search(repr(cleared))
    assert without_examples(cleared) == cleared
    assert results == before


def test_cleared_results_give_the_same_report_as_leaving_examples_out(comparison, tmp_path):
    results, vectors = comparison.results, comparison.map_vectors
    write_report(tmp_path / "cleared", without_examples(results), vectors)
    write_report(tmp_path / "left-out", results, vectors, examples=False)
    for name in ("report.html", "results.json"):
        written = (tmp_path / "cleared" / name).read_bytes()
        assert written == (tmp_path / "left-out" / name).read_bytes()
        assert not PRIVATE.search(written.decode())
