import numpy as np
import pytest

import ownwords
from ownwords.jobs import piles
from ownwords.jobs.piles import PileOptions, learn_encoder, open_given, pile_vectors
from ownwords.runtime.threads import SERIAL


def test_a_huge_pile_is_learned_from_a_sample_of_all_of_it(monkeypatch):
    monkeypatch.setattr(piles, "_MOST_TEXTS", 20)
    words = [f"word{i}" for i in range(100)]
    known = learn_encoder(words, PileOptions(threads=1).run()).knows(words)
    assert known.sum() == 20
    assert known[:50].any()
    assert known[50:].any()


def test_a_named_encoder_is_used_as_it_is(tmp_path):
    ownwords.WordVectors(["sea", "law"], np.eye(2)).save(tmp_path / "mine.txt", "glove")
    given = open_given(["art"], PileOptions(encoder=tmp_path / "mine.txt"))
    assert given.name == "mine"
    assert pile_vectors(given, ["sea", "sea law"], SERIAL).tolist() == [[1, 0], [0.5, 0.5]]


def test_an_encoder_and_a_transformer_are_refused_together():
    with pytest.raises(ownwords.InputError, match="not both"):
        open_given(["art"], PileOptions(encoder="one", transformer="other"))
