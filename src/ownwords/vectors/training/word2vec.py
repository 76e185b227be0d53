"""Negative sampling: skip-gram, CBOW and Doc2VecC. Threads share the embeddings without locks."""

from collections.abc import Iterator
from functools import partial
from math import ceil, log
from typing import NamedTuple

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints, aligned_zeros
from ownwords.runtime.progress import task
from ownwords.runtime.simd import LANES
from ownwords.runtime.trainer import Epoch
from ownwords.vectors.training import _word2vec
from ownwords.vectors.training._sampling import survivors
from ownwords.vectors.training._word2vec import AHEAD, BLOCK, DOCUMENT_SAMPLE, EXTRA_ROWS
from ownwords.vectors.training.epochs import StepResult, run_epochs
from ownwords.vectors.training.noise import Noise
from ownwords.vectors.training.preparation import CHUNK, VectorTraining
from ownwords.vectors.training.trainer import LearnedRows, VectorTrainer

START_LENGTH = 2.5  # Starting vectors are trained at about the length that word2vec's own reach.
NOISE_LAG = 16  # Centre words between two uses of a noise word: more than a usual window.
COMMON_WORDS, COMMON_SPACING = 4096, 4  # During a sweep, their outputs lie this many rows apart.


class Composition(NamedTuple):
    """Word w is the mean of the rows parts[starts[w]:starts[w + 1]]; if empty, it is row w."""

    starts: Ints
    parts: Ints


def survival_probabilities(counts: Ints, sample: float) -> Floats:
    """Return the probability that subsampling keeps a token of each word."""
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.minimum(1, np.sqrt(ratio) + ratio).astype(np.float32)


class NegativeSampling:
    """Trains `embeddings` in place, in one of three modes."""

    def __init__(
        self,
        training: VectorTraining,
        mode: int,
        embeddings: Floats,
        *,
        noise_power: float = 0.75,
        composition: Composition | None = None,
    ) -> None:
        settings = training.settings
        self.training = training
        self.mode = mode
        self.embeddings = embeddings
        self.outputs = aligned_zeros(len(training.words), embeddings.shape[1])
        self.composition = composition or Composition(np.zeros(0, np.int64), np.zeros(0, np.int32))
        self.output_rows = np.arange(len(training.words), dtype=np.int32)  # Each word's.
        self.noise_weights = training.counts**noise_power
        self.signs = _word2vec.sign_patterns(2 * settings.window)
        self.tokens = len(training.corpus.tokens)
        # A word without a row has -1 in `row_of`, which picks the 0 at the end.
        by_row = np.append(survival_probabilities(training.counts, settings.sample), np.float32(0))
        self.survival = by_row[training.row_of]
        # Long windows and vectors make a token dearer, and a call must stay short.
        cost = settings.dim * settings.window * (settings.negatives + 1)
        self.chunk = max(256, min(CHUNK, 10**9 // cost))

    def run(self) -> list[Epoch]:
        """Train for all the epochs, the learning rate falling evenly to almost nothing."""
        training, settings = self.training, self.training.settings
        rate = settings.learning_rate
        if training.listed.any():
            # Starting vectors come without output vectors. Against blank ones they would drift
            # away from the words that the texts lack, so a first pass holds them still.
            with task("Fitting to the starting vectors", self.tokens, "words") as progress:
                for step in self.sweep(rate, rate, ~training.listed):
                    progress.advance(step.work)
        rates = np.linspace(rate, rate * 1e-4, settings.epochs + 1)
        moving = training.moving
        return run_epochs(
            training,
            lambda epoch: self.sweep(rates[epoch], rates[epoch + 1], moving),
            work=self.tokens,
            unit="words",
            arrays=[self.embeddings, self.outputs],
            worst_loss=2 * (settings.negatives + 1) * log(2),  # Twice that of knowing nothing.
        )

    def sweep(self, first_rate: float, last_rate: float, moving: Array) -> Iterator[StepResult]:
        """Pass over the corpus once, its chunks in random order, the rate falling evenly."""
        random, workers = self.training.random, self.training.workers
        starts = random.permutation(np.arange(0, self.tokens, self.chunk))
        done = np.r_[0, np.cumsum(np.minimum(self.chunk, self.tokens - starts))] / self.tokens
        rates = (first_rate + (last_rate - first_rate) * done).tolist()
        seeds = random.integers(2**61, size=len(starts)).tolist()
        # A share must have many words and many turns, or its noise would be lopsided.
        shares = max(1, min(workers.count, len(self.outputs) // 1000, len(starts) // 16))
        self._swap_common_outputs()
        noise = Noise(self.noise_weights, shares, random)
        yield from workers.map(
            lambda i: self.step(int(starts[i]), (rates[i], rates[i + 1]), seeds[i], moving, noise),
            range(len(starts)),
        )
        self._swap_common_outputs()

    def _swap_common_outputs(self) -> None:
        """Move the commonest words' outputs in among those of rarer words, or back again.

        A core that reads one row fetches the start of the next as well. Were that a common word's,
        it would keep taking the row away from another core that is writing to it.
        """
        count = min(COMMON_WORDS, len(self.outputs) // (COMMON_SPACING + 1))
        here = np.arange(count)
        there = len(self.outputs) - COMMON_SPACING * (count - here)
        for array in (self.outputs, self.output_rows, self.noise_weights):
            array[here], array[there] = array[there], array[here]

    def step(
        self, start: int, rates: tuple[float, float], seed: int, moving: Array, noise: Noise
    ) -> StepResult:
        """Train on the chunk that begins at token `start`, from the first rate to the second."""
        training, settings = self.training, self.training.settings
        window, negatives = settings.window, settings.negatives
        ids, bounds = training.corpus.stretch(start, start + self.chunk)
        words = np.empty(len(ids), np.int32)
        ends = np.zeros(len(bounds), np.int64)
        count = survivors(ids, bounds, training.row_of, self.survival, seed, words, ends)
        if not count:
            return StepResult(work=len(ids), loss=0.0, examples=0)
        blocks_each = negatives // BLOCK + 1
        # Subword vectors lose quality if a noise word serves twice. At this lag none does.
        lag = count if len(self.composition.parts) else NOISE_LAG
        drawn = noise.draw((count + (BLOCK - 1) * lag) * blocks_each, seed + (2 << 32))
        blocks = np.zeros((count * blocks_each + AHEAD, BLOCK + 1), np.int32)
        centres = self.output_rows.take(words[:count])
        _word2vec.fill_blocks(centres, drawn, negatives, lag, blocks)
        ring_rows = (1 << (2 * window).bit_length()) + EXTRA_ROWS
        simd_vectors = ceil(settings.dim / LANES)  # In one row.
        if self.mode == _word2vec.SKIPGRAM:
            starts, parts = self.composition
            squares = np.zeros(ring_rows, np.float32)
            train = partial(_word2vec.train_pairs, starts=starts, parts=parts, squares=squares)
        else:
            sample = np.zeros(DOCUMENT_SAMPLE, np.int32)
            train = partial(_word2vec.train_means, keep=float(settings.keep), sample=sample)
        loss, examples = train(
            words=words[:count],
            ends=ends,
            blocks=blocks,
            window=window,
            columns=(0,) * simd_vectors,
            rates=rates,
            seed=seed + (1 << 32),
            embeddings=self.embeddings,
            outputs=self.outputs,
            moving=moving,
            signs=self.signs,
            # The rest is room for the kernel to work in.
            ring=aligned_zeros(ring_rows, simd_vectors * LANES),
            before=aligned_zeros(ring_rows, simd_vectors * LANES),
            context=np.zeros(2 * window + 1, np.int64),
            scores=aligned_zeros(1, (2 * window + blocks_each) * BLOCK + max(8, LANES)),
        )
        return StepResult(work=len(ids), loss=loss, examples=examples)


def _learn(mode: int, training: VectorTraining) -> LearnedRows:
    embeddings = training.random_embeddings(len(training.words), 0.5)
    start = training.scaled_starting_rows(START_LENGTH)
    embeddings[start.has_vector, : training.settings.dim] = start.vectors
    epochs = NegativeSampling(training, mode, embeddings).run()
    embeddings /= start.scale
    return LearnedRows(embeddings, epochs)


DEFAULTS = {
    "dim": 100,
    "window": 5,
    "negatives": 5,
    "epochs": 5,
    "min_count": 5,
    "sample": 1e-3,
    "learning_rate": 0.05,
}
SKIPGRAM = VectorTrainer(
    "skipgram", partial(_learn, _word2vec.SKIPGRAM), {**DEFAULTS, "learning_rate": 0.04}
)
CBOW = VectorTrainer("cbow", partial(_learn, _word2vec.CBOW), DEFAULTS)
DOC2VECC = VectorTrainer(
    "doc2vecc",
    partial(_learn, _word2vec.DOC2VECC),
    {**DEFAULTS, "window": 10, "epochs": 20, "sample": 0.0, "keep": 0.1},
)
