"""The memory and the threads decide where n-grams lie, and never what the model is."""

import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest

from ownwords import LanguageModel
from ownwords.lm.ngram.training import kneser_ney, stores, workspace
from ownwords.lm.training.options import LanguageModelOptions
from ownwords.lm.training.reading import LanguageInputs, read_training_text
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL


@pytest.fixture
def files(monkeypatch):
    """Count the temporary files that are opened."""
    monkeypatch.setattr(stores, "open_scratch", Mock(wraps=stores.open_scratch))
    return stores.open_scratch


@pytest.mark.parametrize("prune", [None, [0, 0, 1], [1, 2]])
@pytest.mark.parametrize(("memory", "threads"), [(None, 3), (1e-9, 1), (2e-4, 2), (5e-4, 5)])
def test_the_model_is_the_same_to_the_bit(
    chain, files, monkeypatch, tmp_path, prune, memory, threads
):
    lines = [*chain(500), "", "w1 " * 700]  # One word and its n-grams fill several blocks.
    whole = LanguageModel("ngram", prune=prune, n_jobs=1).fit(lines)
    assert not files.called
    monkeypatch.setattr(workspace, "_LEAST_FACTOR", 2)
    monkeypatch.setattr(workspace, "_BEST_FACTOR", 3)
    in_parts = LanguageModel("ngram", prune=prune, memory=memory, n_jobs=threads).fit(lines)
    assert files.called == (memory is not None)
    for found, expected in zip(in_parts._trained().tree, whole._trained().tree, strict=True):
        np.testing.assert_array_equal(found, expected)

    whole.save(tmp_path / "whole.arpa")
    monkeypatch.setattr("ownwords.lm.ngram.arpa_writing._ROWS", 300)
    in_parts.save(tmp_path / "parts.arpa")
    assert (tmp_path / "parts.arpa").read_bytes() == (tmp_path / "whole.arpa").read_bytes()


def test_the_default_follows_the_machine(chain, files, monkeypatch):
    monkeypatch.setattr(kneser_ney, "usable_memory", lambda: 100_000)
    LanguageModel("ngram").fit(chain(100))
    assert files.called


def test_training_keeps_to_the_limit():
    words = np.random.default_rng(0).zipf(1.2, (10_000, 30)) % 2000
    inputs = LanguageInputs(train=[" ".join(map(str, line)) for line in words.tolist()])
    text = read_training_text(inputs, LanguageModelOptions(), kneser_ney.NGRAM, SERIAL)

    def peak(memory):
        tracemalloc.start()
        try:
            kneser_ney.NGRAM.train(text, LanguageModelOptions(memory=memory), Run.of(0, 2, "auto"))
            return tracemalloc.get_traced_memory()[1] / 1e9
        finally:
            tracemalloc.stop()

    LanguageModel("ngram", memory=1e-9).fit(["a b c d e"])  # Loading kernels takes memory too.
    assert peak(0.008) < 0.008 < peak(1) / 4


def test_more_memory_than_the_machine_has_is_not_used(chain, files, monkeypatch):
    monkeypatch.setattr(kneser_ney, "usable_memory", lambda: 1000)
    LanguageModel("ngram", memory=1e300).fit(chain(50))
    assert files.called
