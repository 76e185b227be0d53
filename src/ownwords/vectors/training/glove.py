"""GloVe (Pennington et al. 2014); from starting vectors, Mittens (Dingwall and Potts 2018).

With no negatives, the loss is the paper's: a word has two vectors and two learned biases, and only
pairs that occur are fitted. In a small corpus most pairs never occur, and that loss cannot tell
them from those that do. So by default a word has one vector, its bias is fixed by its count, and
its product with random words is pulled towards 0, which is well below that of a counted pair.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.storage.spool import Spool
from ownwords.vectors.training import _glove
from ownwords.vectors.training._glove import BIAS, MOVES, VECTOR_SQUARES, CellFit
from ownwords.vectors.training.cooccurrence import PairBlock, count_pairs, memory_budget
from ownwords.vectors.training.epochs import StepResult, run_epochs
from ownwords.vectors.training.noise import Noise
from ownwords.vectors.training.preparation import CHUNK, StartingRows, VectorTraining
from ownwords.vectors.training.trainer import LearnedRows, VectorTrainer

_SIDE_LENGTH = 2.5  # About that of a trained vector. The released GloVe's, sums of two, have 5.
_LEAST_WEIGHT = 0.3  # Sampling the fainter pairs leaves about a third of them in an epoch.
_MEAN_PRODUCT = 2.0  # What the fixed biases leave for the vectors of a counted pair to explain.
_NOISE_POWER = 0.75
_REACH = 0.5  # Of the random start, as in the reference program.
_BUDGET_PER_BYTE = (
    16  # Of cells in memory. They are read in long stretches, as quickly from a file.
)


class ShuffledCells(NamedTuple):
    """The pairs to fit."""

    numbers: Spool  # Four of 32 bits for each pair: the two words, ln X and the weight f(X).
    association: float  # The weighted mean of ln X, less the logarithms of the two words' counts.


def shuffled_cells(training: VectorTraining) -> ShuffledCells:
    """Count the pairs. Each block's are shuffled among themselves, so that its rows stay cached."""
    settings = training.settings
    seed = int(training.random.integers(2**62))
    log_counts = np.log(training.counts, dtype=np.float32)

    def cells_of(block: PairBlock) -> tuple[Ints, float, float]:
        logs = np.log(block.counts, dtype=np.float32)
        weights = np.exp(0.75 * np.minimum(logs - np.float32(np.log(settings.x_max)), 0))
        associations = logs - log_counts.take(block.first) - log_counts.take(block.second)
        columns = block.first, block.second, logs.view(np.int32), weights.view(np.int32)
        order = np.random.default_rng([seed, block.number]).permutation(len(logs))
        cells = np.stack(columns, axis=1, dtype=np.int32).take(order, 0)
        return cells.ravel(), float(weights @ associations), float(weights.sum())

    numbers = Spool(np.int32, limit=memory_budget(training) // _BUDGET_PER_BYTE)
    summed_association = summed_weight = 0.0
    for cells, association, weight in count_pairs(training, cells_of):
        numbers.append(cells)
        summed_association += association
        summed_weight += weight
    return ShuffledCells(numbers, summed_association / (summed_weight or 1))


def _sides(training: VectorTraining) -> int:
    return 1 if training.settings.negatives else 2


def initial_parameters(
    training: VectorTraining, start: StartingRows, association: float
) -> tuple[Floats, Floats]:
    """Return the vectors, (sides, words, padded dim), and what goes with each, (sides, words, 4).

    A word's finished vector is the sum of its sides, of which there is one or two.
    """
    size, dim = len(training.words), training.settings.dim
    sides = _sides(training)
    vectors = training.random_embeddings(sides * size, _REACH).reshape(sides, size, -1)
    vectors[:, start.has_vector, :dim] += start.vectors / sides
    states = np.ones((sides, size, 4), np.float32)
    states[..., MOVES] = training.moving
    if training.settings.negatives:
        states[..., BIAS] = np.log(training.counts) + (association - _MEAN_PRODUCT) / 2
    else:
        states[..., BIAS] = 0
    return vectors, states


def fit_pairs(
    pairs: Ints, noise: Noise, vectors: Floats, states: Floats, fit: CellFit
) -> StepResult:
    """Take a step on each of some pairs, of which the faint ones are sampled."""
    values, chosen = pairs.view(np.float32), np.empty(len(pairs), np.int32)
    chosen = chosen[: _glove.choose_cells(values, fit, chosen)]
    vectors, states = vectors.reshape(-1, vectors.shape[-1]), states.reshape(-1, 4)
    drawn = noise.draw(len(chosen) * fit.negatives, fit.seed + len(pairs))
    loss, examples = _glove.fit_cells(pairs, values, chosen, drawn, vectors, states, fit)
    return StepResult(work=len(pairs), loss=loss, examples=examples)


def _pull_towards(start: StartingRows, vectors: Floats, states: Floats, strength: float) -> None:
    """Take one AdaGrad step on strength / 2 * |vector - start|². `strength` includes the rate."""
    rows, dim = start.has_vector, start.vectors.shape[1]
    drift = vectors[:, rows, :dim].sum(0) - start.vectors
    shares = strength * states[:, rows, MOVES] / np.sqrt(states[:, rows, VECTOR_SQUARES])
    vectors[:, rows, :dim] -= np.minimum(shares, 1 / len(vectors))[..., None] * drift


def _learn(training: VectorTraining) -> LearnedRows:
    settings, random = training.settings, training.random
    cells, association = shuffled_cells(training)
    pairs = len(cells) // 4
    start = training.scaled_starting_rows(_SIDE_LENGTH * _sides(training))
    vectors, states = initial_parameters(training, start, association)
    noise = Noise(training.counts**_NOISE_POWER, shares=1, random=random)

    def step(job: tuple[int, float, int]) -> StepResult:
        first, done, seed = job
        fit = CellFit(
            dim=settings.dim,
            rate=np.float32(settings.learning_rate * (1 - done / settings.epochs)),
            least_weight=np.float32(_LEAST_WEIGHT),
            contexts=(len(vectors) - 1) * len(training.words),
            negatives=settings.negatives,
            seed=seed,
        )
        part = cells.read(4 * first, 4 * min(first + CHUNK, pairs)).reshape(-1, 4)
        return fit_pairs(part, noise, vectors, states, fit)

    def steps_of(epoch: int) -> Iterator[StepResult]:
        firsts = random.permutation(range(0, pairs, CHUNK)).tolist()
        epochs_done = np.linspace(epoch, epoch + 1, len(firsts), endpoint=False).tolist()
        seeds = random.integers(2**62, size=len(firsts)).tolist()
        yield from training.workers.map(step, zip(firsts, epochs_done, seeds, strict=True))
        _pull_towards(start, vectors, states, settings.learning_rate * settings.anchor)

    epochs = run_epochs(
        training, steps_of, work=pairs, unit="pairs", arrays=[vectors, states], worst_loss=200
    )
    return LearnedRows(vectors.sum(0) / start.scale, epochs)


GLOVE = VectorTrainer(
    "glove",
    _learn,
    {
        "dim": 100,
        "window": 10,
        "negatives": 1,
        "epochs": 10,
        "min_count": 5,
        "learning_rate": 0.15,
        "x_max": 10.0,
        "memory": 1.0,
        "anchor": 0.1,
    },
)
