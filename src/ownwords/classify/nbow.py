"""The neural bag of words, over any start and any rule for what moves."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array, hstack

from ownwords.classify.candidates import Candidate
from ownwords.classify.learner import Material, Watch
from ownwords.classify.member import Member
from ownwords.classify.nbow_training import NbowSettings, train_nbow
from ownwords.classify.starts import KEPT_WORDS, start_vectors
from ownwords.classify.targets import Targets
from ownwords.encoders.content import quantise
from ownwords.encoders.mean import MeanEncoder
from ownwords.encoders.nbow import NbowEncoder
from ownwords.encoders.products import multiply
from ownwords.encoders.sparse import Bag, text_frequencies
from ownwords.runtime.arrays import Array, Floats, aligned_zeros
from ownwords.runtime.threads import Workers
from ownwords.text.documents import Documents
from ownwords.text.ngrams import count_rows
from ownwords.text.vocabulary import Vocabulary
from ownwords.vectors.plan import TablePlan


class Nbow:
    name = "nbow"
    encoder_type: ClassVar[type] = NbowEncoder
    defaults = NbowSettings()

    def __init__(
        self, material: Material, candidate: Candidate, seed: int, workers: Workers
    ) -> None:
        self.plan = candidate.plan or TablePlan()
        self.settings = replace(self.defaults, **candidate.options)
        vectors = start_vectors(material, candidate, seed)
        self.start, self.words = None, Vocabulary()
        if vectors is not None:
            self.settings = replace(self.settings, dim=vectors.dim)
            self.start = MeanEncoder.from_vectors(vectors, material.corpus, limit=KEPT_WORDS)
            self.words.add(self.start.vocabulary.spans)
        vocabulary = material.corpus.vocabulary
        self.words.add(vocabulary.take(np.flatnonzero(np.bincount(material.labelled.ids))).spans)
        self.row_of = self.words.find(vocabulary.spans)
        self.found = np.zeros(len(self.words), np.bool_)
        if self.start is not None:
            self.found[: len(self.start.weights)] = self.start.weights > 0

    def _pairs(self, documents: Documents) -> Bag:
        features = np.zeros(0, np.int64)
        if self.settings.bigrams:
            common = text_frequencies(documents.counts) >= self.settings.min_count
            features = np.flatnonzero(common & (documents.ngrams.prefix >= 0))
        return Bag(features, np.ones(len(features), np.float32), "mean")

    def _inputs(self, documents: Documents, counted: Array, pairs: Bag) -> csr_array:
        """Return each text's shares of the table's rows: words first, then pairs."""
        rows = np.where(counted[self.row_of], self.row_of, -1).astype(np.int32)
        counts = count_rows(rows.take(documents.ids)[None], documents.offsets, len(counted))
        words = Bag(np.arange(len(counted)), np.ones(len(counted), np.float32), "mean").weigh(
            counts
        )
        both = hstack([words, pairs.encode(documents)], "csr") if pairs.width else words
        both.indices = both.indices.astype(np.int32, copy=False)
        return both

    def fit(
        self,
        documents: Documents,
        targets: Targets,
        seed: int,
        workers: Workers,
        watch: Watch | None = None,
    ) -> Member:
        settings, size, random = self.settings, len(self.words), np.random.default_rng(seed)
        used = np.bincount(self.row_of.take(documents.ids), minlength=size) >= settings.min_count
        used &= self.found | (not settings.only_found)
        # Missing words start at zero, and still count towards a text's length.
        pairs, given = self._pairs(documents), self.plan.start != "random"
        counted, table = (
            used | (self.found & given),
            aligned_zeros(size + pairs.width, settings.dim),
        )
        if given and self.start is not None:
            table[: len(self.start.table)] = self.start.table
        else:
            drawn = random.standard_normal((used.sum(), settings.dim), np.float32)
            table[:size][used, : settings.dim] = drawn * settings.scale
        known, rate = np.flatnonzero(used & self.found & given)[:10_000], settings.random_rate
        if len(known):
            rate = settings.given_rate * float(table[known, : settings.dim].std()) or rate
        moving = np.r_[used & self.plan.moving(self.found), np.ones(pairs.width, np.bool_)]
        held = None if watch is None else self._inputs(watch.documents, counted, pairs)

        def after_epoch(weights: Floats, bias: Floats, loss: float, seconds: float) -> None:
            if watch is not None:
                watch.record(multiply(held, table, workers) @ weights + bias, loss, seconds)

        inputs, training = self._inputs(documents, counted, pairs), (targets, settings, random)
        weights, bias = train_nbow(inputs, table, moving, rate, *training, workers, after_epoch)
        if not targets.multi:  # Calibration brings the classes' shares back in.
            bias -= np.log(targets.counts + 0.5).astype(np.float32)
        return Member(self.name, self._encoder(table, counted, pairs), weights, bias)

    def _encoder(self, table: Floats, counted: Array, pairs: Bag) -> NbowEncoder:
        kept, given = (
            np.flatnonzero(counted),
            self.start is not None and self.plan.start != "random",
        )
        words = MeanEncoder(
            self.words.take(kept),
            table[kept],
            np.ones(len(kept), np.float32),
            dim=self.settings.dim,
            parts=self.start.parts if self.start and given else None,
        )
        pair_table, scales = quantise(table[len(counted) :])
        return NbowEncoder(words, replace(pairs, weights=scales), pair_table)


class NbowBigram(Nbow):
    """With a random start this is fastText's classifier. Pairs start at zero, and always move."""

    name = "nbow-bigram"
    defaults = NbowSettings(bigrams=True)
