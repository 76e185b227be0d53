"""What a release saved must open in every later one. Never regenerate a fixture: add a new one."""

import json
from pathlib import Path

import numpy as np
import pytest

import ownwords

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*/*.json"))


def test_there_are_fixtures():
    assert len(FIXTURES) >= 8


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_folder_gives_the_answers_it_gave(path):
    expected, model = json.loads(path.read_text("utf-8")), ownwords.load(path.with_suffix(""))
    if isinstance(model, ownwords.WordVectors):
        found = model.lookup(expected["inputs"])[0]
    elif isinstance(model, ownwords.TextEncoder):
        found = model.transform(expected["inputs"])
    elif isinstance(model, ownwords.LanguageModel):
        found = np.log(model.score_lines(expected["inputs"])["perplexity"])
    else:
        found = model.predict_proba(expected["inputs"])
    np.testing.assert_allclose(found, expected["outputs"], atol=1e-5)


def test_the_public_names():
    assert sorted(ownwords.__all__) == sorted(
        [
            "CBOW",
            "Comparison",
            "Doc2VecC",
            "GloVe",
            "InputError",
            "LanguageModel",
            "SkipGram",
            "Subword",
            "TextClassifier",
            "TextEmbedder",
            "TextEncoder",
            "WordVectors",
            "compare",
            "load",
            "probe",
            "senses",
        ]
    )
    assert all(getattr(ownwords, name).__name__ == name for name in ownwords.__all__)
