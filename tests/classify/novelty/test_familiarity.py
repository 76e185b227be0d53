import numpy as np
import pytest

from ownwords.classify.labels import indicator
from ownwords.classify.novelty.class_words import ClassWords, WordSets
from ownwords.classify.novelty.drift import DriftWatch
from ownwords.classify.training.centres import centres_of
from ownwords.classify.training.data import TrainingData
from ownwords.runtime.threads import SERIAL
from ownwords.text.tokenizer import Tokenizer


def words_of(texts):
    return WordSets.of(TrainingData.read(texts, (), Tokenizer(), SERIAL).labelled)


def test_coverage_by_a_worked_example():
    known = ClassWords.of(words_of(["a b", "a a", "c"]), indicator([[0], [0], [1]], 2))
    a, b, unknown = 1 + np.log(4 / np.array([3, 2, 1]))  # The idf of words in 2, 1 and 0 texts.
    expected = [(2 / 3 * a + b / 2) / (a + b), 1 / 4, 2 / 3 * a / (a + unknown), 0, 0]
    found = known.coverage(words_of(["b a b", "b c", "a z", "z", ""]))
    assert found == pytest.approx(expected)


def test_a_words_hash_is_that_of_its_definition():
    words = ["a", "café", "x" * 300, "很"]
    sums = [
        sum(byte * 0x9E3779B97F4A7C15 ** (i + 1) for i, byte in enumerate(word.encode()))
        for word in words
    ]
    assert sorted(words_of(words).hashes.tolist()) == sorted(total % 2**64 >> 32 for total in sums)


def test_no_centre_is_the_vector_of_one_text():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(101, 64)).astype("f4")
    centres = centres_of(vectors, indicator([[0]] * 50 + [[1]] * 50 + [[2]], 3)).astype("f4")
    lengths = np.linalg.norm(vectors, axis=1)[:, None] * np.linalg.norm(centres, axis=1)
    assert 5 < len(centres) < 30 and (vectors @ centres.T / lengths).max() < 0.85


def test_the_sample_for_drift_is_evenly_spaced_however_the_stream_is_cut():
    texts, watch = [str(number) for number in range(5000)], DriftWatch(None)
    for start, stop in [(0, 7), (7, 200), (200, 201), (201, 4297), (4297, 5000)]:
        watch.add(texts[start:stop])
    assert watch._sample == texts[::128]
