import tempfile
from collections import Counter

import numpy as np
import pytest

from ownwords import GloVe, InputError
from ownwords.runtime.arrays import aligned_copy
from ownwords.runtime.threads import Workers
from ownwords.vectors.training import _glove, cooccurrence, glove
from ownwords.vectors.training._glove import BIAS, MOVES, CellFit

DIM = 20
TINY = 1e-6  # Gigabytes, with which every 4,096 tokens are counted apart.


def cells_of(training):
    words = list(training.words)
    return {
        tuple(sorted((words[a], words[b]))): x
        for block in cooccurrence.count_pairs(training, lambda block: block)
        for a, b, x in zip(block.first, block.second, block.counts, strict=True)
    }


def fit_of(**changes):
    numbers = {"dim": DIM, "rate": np.float32(0.05), "least_weight": np.float32(0), "seed": 0}
    return CellFit(**{**numbers, "contexts": 0, "negatives": 0, **changes})


def packed(cells):
    values = np.array(cells, "f4")
    values.view("i4")[:, :2] = [cell[:2] for cell in cells]
    return values


def test_cooccurrence_worked_example(training_for):
    found = cells_of(training_for(glove.GLOVE, ["a b c"], window=2))
    assert found == {("a", "b"): 1, ("b", "c"): 1, ("a", "c"): 0.5}


@pytest.mark.parametrize("memory", [1, TINY])
def test_counts_equal_a_plain_loop_whatever_the_budget(memory, topical, monkeypatch, training_for):
    """Some texts end where a part does, and a long run of rare words lies across another's end."""
    monkeypatch.setattr(cooccurrence, "_BLOCK_CELLS", 2000)
    rare = " ".join(f"rare{number}" for number in range(9000))
    texts = ["", *topical(32, words=100, length=256)[0], "", f"filler1 {rare} filler2", "art1"]
    counts, expected = Counter(" ".join(texts).split()), Counter()
    for text in ([word for word in text.split() if counts[word] >= 10] for text in texts):
        for i, word in enumerate(text):
            for distance, other in enumerate(text[i + 1 : i + 5], 1):
                expected[tuple(sorted((word, other)))] += (1 + (word == other)) / distance
    with Workers(3) as workers:
        training = training_for(glove.GLOVE, texts, workers, window=4, min_count=10, memory=memory)
        assert cells_of(training) == pytest.approx(expected)


def test_spilling_to_disk_gives_the_very_same_vectors(texts, small):
    roomy, spilled = (small(GloVe, epochs=2, memory=size).fit(texts) for size in (1, TINY))
    np.testing.assert_array_equal(spilled.vectors_.vectors, roomy.vectors_.vectors)


def test_a_full_disk_is_explained_and_leaves_no_file(texts, small, tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    small(GloVe, epochs=1).fit(texts[:50])  # The kernels are cached while there is still room.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, before[1]))
    try:
        with pytest.raises(InputError, match=r"temporary file.*Free some space.*TMPDIR"):
            small(GloVe, memory=TINY).fit(texts)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("contexts", "negatives"), [(4, 0), (0, 2)])
def test_the_kernel_makes_plain_updates(contexts, negatives):
    cells = [(1, 0, 2.0, 0.5), (2, 1, -1.0, 1.0), (3, 0, 0.3, 0.2)]
    noise = np.array([0, 3, 3, 0, 1, 2, 0, 0], np.int32)
    vectors = np.random.default_rng(0).normal(0, 0.3, (8, DIM))
    biases, moves = np.linspace(-1, 1, 8), np.arange(8) != 3
    table, states = aligned_copy(vectors), np.ones((8, 4), "f4")
    states[:, BIAS], states[:, MOVES] = biases, moves
    values, fit = packed(cells), fit_of(contexts=contexts, negatives=negatives)
    chosen = np.arange(3, dtype=np.int32)
    loss, seen = _glove.fit_cells(values.view("i4"), values, chosen, noise, table, states, fit)

    squares, bias_squares, losses, drawn = np.ones(8), np.ones(8), [], iter(noise)

    def step(rows, offset, weight):
        error = vectors[rows[0]] @ vectors[rows[1]] + offset
        slopes = vectors[rows[::-1]]  # Of the error, for each of the two vectors.
        rates = 0.05 * weight * moves[rows] / np.sqrt(squares[rows])
        vectors[rows] -= rates[:, None] * slopes * error / (1 + rates @ (slopes**2).sum(1))
        squares[rows] += ((0.05 * weight * error * slopes) ** 2).mean(1)
        return error

    for a, b, target, weight in cells:
        for rows in [[a, b + contexts], [b, a + contexts]] if contexts else [[a, b]]:
            error = step(rows, biases[rows].sum() - target, weight)
            losses.append(weight * error**2 / 2)
            if contexts:
                biases[rows] -= weight * error / np.sqrt(bias_squares[rows])
                bias_squares[rows] += (weight * error) ** 2
        for _ in range(negatives):
            step([a, next(drawn)], 0, weight)
    assert (loss, seen) == (pytest.approx(sum(losses), rel=1e-5), len(losses))
    np.testing.assert_allclose(table[:, :DIM], vectors, atol=1e-5)
    np.testing.assert_allclose(states[:, BIAS], biases, atol=1e-5)


def test_a_faint_cell_is_chosen_in_proportion_to_its_weight():
    values = packed([(0, 0, 0, weight) for weight in (0.03, 0.15, 0.3, 1)] * 10_000)
    chosen = np.empty(len(values), np.int32)
    count = _glove.choose_cells(values, fit_of(least_weight=np.float32(0.3)), chosen)
    assert np.bincount(chosen[:count] % 4) / 10_000 == pytest.approx([0.1, 0.5, 1, 1], abs=0.015)


def test_the_papers_loss_fits_a_small_matrix_exactly(small):
    losses = small(GloVe, negatives=0, epochs=100, min_count=1).fit(["a b c d a c"] * 20).losses_
    assert losses[-1] < 1e-5 < 0.1 < losses[0]


def test_negatives_part_topics_that_never_meet(topical, small):
    """The paper's loss has no term for a pair that never occurs, so nothing keeps them apart."""
    texts = topical(600, share=1)[0]

    def gap(negatives):
        vectors = small(GloVe, negatives=negatives).fit(texts).vectors_
        same = np.mean([vectors.similarity(f"art{n}", f"art{n + 1}") for n in range(39)])
        return same - np.mean([vectors.similarity(f"art{n}", f"law{n}") for n in range(39)])

    assert gap(1) > 0.5 > gap(0)
