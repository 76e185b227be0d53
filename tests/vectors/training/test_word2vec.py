import numpy as np
import pytest
from numba import njit
from scipy.special import expit
from scipy.stats import chisquare

from ownwords.runtime.arrays import aligned_copy
from ownwords.runtime.simd import uniform
from ownwords.vectors.training import _sampling, _word2vec, word2vec
from ownwords.vectors.training.noise import Noise

DIM = 20
draw = njit(lambda counter: uniform(counter))


class FixedNoise:
    def __init__(self, words):
        self.words = np.ravel(words).astype("i4")

    def draw(self, count, seed):
        return np.resize(self.words, count)


def windows(texts, window):
    """Yield each token's position in the corpus, its word, and its neighbours, for a seed of 0."""
    position = 0
    for number, text in enumerate(texts):
        first_radius = int(window * draw(2**32 + number))
        for i, word in enumerate(text):
            radius = (first_radius + i) % window + 1
            yield position, word, text[max(i - radius, 0) : i] + text[i + 1 : i + 1 + radius]
            position += 1


def noise_at(position, noise, negatives, lag):
    """Place n of a centre's blocks holds the word that place n - 1 held `lag` centres ago."""
    blocks = negatives // 6 + 1
    places = np.arange(1, negatives + 1)
    return noise[(position + (5 - places % 6) * lag) * blocks + places // 6]


@pytest.mark.parametrize(("negatives", "window"), [(2, 1), (3, 2), (5, 5), (8, 3), (17, 7)])
@pytest.mark.parametrize("method", ["skipgram", "subword", "cbow"])
def test_kernel_makes_word2vecs_plain_updates(method, negatives, window, training_for):
    """At a tiny rate the order of updates does not matter, so they equal the summed gradient."""
    rate, random = 2e-5, np.random.default_rng(0)
    texts = ["a b c a d", "e", "b b f", " ".join(random.choice(list("abcdef"), 26))]
    training = training_for(word2vec.CBOW, texts, window=window, negatives=negatives, sample=0)
    inputs, outputs = random.uniform(-0.45, 0.45, (2, 9, DIM)).astype("f4").astype("f8")
    parts, composition = [[w] for w in range(6)], None
    if method == "subword":
        parts = [[w, 6, 6 + w % 3] for w in range(6)]
        composition = word2vec.Composition(np.arange(0, 19, 3), np.ravel(parts).astype("i4"))
    mode = _word2vec.CBOW if method == "cbow" else _word2vec.SKIPGRAM
    trainer = word2vec.NegativeSampling(
        training, mode, aligned_copy(inputs), composition=composition
    )
    trainer.outputs = aligned_copy(outputs)
    noise, moving = random.integers(6, size=700), np.arange(6) != 2
    _, loss, seen = trainer.step(0, (rate, rate), 0, moving, FixedNoise(noise))

    to_inputs, to_outputs, losses = 0 * inputs, 0 * outputs, []
    texts = [training.words.find(text.split()).tolist() for text in texts]
    lag = trainer.tokens if method == "subword" else word2vec.NOISE_LAG
    for position, centre, near in windows(texts, window):
        others = noise_at(position, noise, negatives, lag)
        targets = [centre, *others[others != centre]]
        for context in [near] if method == "cbow" and near else [[word] for word in near]:
            hidden = np.mean([inputs[parts[word]].mean(0) for word in context], axis=0)
            errors = (np.arange(len(targets)) == 0) - expit(outputs[targets] @ hidden)
            np.add.at(to_outputs, targets, np.outer(errors, hidden))
            rows = [row for word in context if moving[word] for row in {*parts[word]}]
            np.add.at(to_inputs, rows, errors @ outputs[targets])
            losses.append(-np.log(1 - abs(errors)).sum())
    assert (loss, seen) == (pytest.approx(sum(losses), rel=3e-3), len(losses))
    for trained, start, expected in [
        (trainer.embeddings, inputs, to_inputs),
        (trainer.outputs, outputs, to_outputs),
    ]:
        tolerance = 0.04 + 0.005 * abs(expected).max()  # Rounding, and the order of updates.
        np.testing.assert_allclose((trained[:, :DIM] - start) / rate, expected, atol=tolerance)


def test_doc2vecc_follows_its_true_gradient_on_average(training_for):
    random, rate, text = np.random.default_rng(0), 1e-5, [0, 1, 2, 3]
    training = training_for(word2vec.DOC2VECC, ["a b c d"] * 1000, window=1, negatives=1, keep=1.0)
    inputs, outputs = random.normal(0, 0.1, (2, 4, DIM))
    trainer = word2vec.NegativeSampling(training, _word2vec.DOC2VECC, aligned_copy(inputs))
    trainer.outputs[:, :DIM] = outputs
    trainer.step(0, (rate, rate), 0, np.ones(4, bool), FixedNoise([0]))
    expected = 0 * inputs
    for centre in text:
        shares = (1 / 4 + (abs(np.array(text) - centre) == 1)) / (2 + (0 < centre < 3))
        targets = [centre, 0] if centre else [centre]
        errors = (np.arange(len(targets)) == 0) - expit(outputs[targets] @ (shares @ inputs))
        expected += np.outer(shares, errors @ outputs[targets])
    np.testing.assert_allclose(
        (trainer.embeddings[:, :DIM] - inputs) / rate / 1000, expected, atol=0.003
    )


def test_first_loss_and_number_of_pairs(training_for):
    text = " ".join(f"w{i}" for i in range(40_000))  # One line, longer than a kernel call.
    training = training_for(word2vec.SKIPGRAM, [text], epochs=1, sample=0, learning_rate=1e-9)
    (epoch,) = word2vec.SKIPGRAM.learn(training).epochs
    assert epoch.loss == pytest.approx(6 * np.log(2), rel=1e-3)
    assert epoch.examples / 40_000 == pytest.approx(6, rel=0.01)  # Radii 1 to 5, on both sides.


def test_moving_common_outputs_apart_changes_no_result(training_for, monkeypatch):
    """Checkpoints hold the outputs between sweeps, when each must be in its word's own row."""
    texts = [" ".join(f"w{n}" for n in np.random.default_rng(0).zipf(1.3, 3000) % 50)]

    def outputs():
        training = training_for(word2vec.SKIPGRAM, texts, epochs=2)
        embeddings = training.random_embeddings(len(training.words), 0.5)
        trainer = word2vec.NegativeSampling(training, _word2vec.SKIPGRAM, embeddings)
        trainer.noise_weights[:] = np.arange(len(embeddings)) == 1  # The same draws in any order.
        trainer.run()
        return trainer.outputs

    moved = outputs()
    monkeypatch.setattr(word2vec, "COMMON_WORDS", 0)
    assert moved.any(axis=1).all()
    np.testing.assert_array_equal(moved, outputs())


def test_subsampling():
    chances = word2vec.survival_probabilities(np.array([10_000, 2618, 987_382]), 1e-3)
    assert chances[:2] == pytest.approx([0.41623, 1], abs=1e-5)
    ids, rows, ends = np.zeros(10**5, "i4"), np.zeros(10**5, "i4"), np.zeros(2, "i8")
    kept = _sampling.survivors(ids, np.array([0, 10**5]), ids[:1], chances, 7, rows, ends)
    assert kept == ends[1] == pytest.approx(41_623, rel=0.01)


@pytest.mark.parametrize("shares", [1, 3])
def test_noise_follows_its_weights(shares):
    weights = np.arange(1, 200) ** -0.75
    noise = Noise(weights, shares, np.random.default_rng(0))
    drawn = np.concatenate([noise.draw(500, seed * 7919) for seed in range(3000)])
    counts = np.bincount(drawn, minlength=199)
    assert chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 0.001
