"""The study behind `fit` and `compare`: read once, prepare once, try all on equal terms."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from time import perf_counter

import numpy as np

from ownwords.classify.examples import Examples
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.given import GivenVectors, Offered
from ownwords.classify.training.learner import Learner
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import ranges_of
from ownwords.runtime.cluster import distributed
from ownwords.runtime.naming import option
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL, Workers, computing
from ownwords.selection import named
from ownwords.selection.runner import State, TrialRunner, in_turn
from ownwords.selection.splitting.copies import Copies
from ownwords.selection.splitting.splits import Split, check_groups, join_groups
from ownwords.selection.splitting.validation import (
    NoRows,
    Validation,
    check_label_counts,
    validation_for,
)
from ownwords.selection.store import TrialStore
from ownwords.selection.summary.verdict import data_warnings
from ownwords.selection.trials import PreparedLearner, Trial, TrialJob, TrialOrder
from ownwords.storage.digests import digest
from ownwords.text.tokenizer import Tokenizer

logger = logging.getLogger(__name__)


class Study:
    """The texts and labels, and the means to score any candidate on any split of them."""

    def __init__(
        self, examples: Examples, offered: Offered, run: Run, workers: Workers, runner: TrialRunner
    ) -> None:
        started, options = perf_counter(), offered.options
        self.vectors = offered.vectors
        self.named = offered.classes
        self.start: named.NameStart | None = None  # Set by `start_from_names`.
        self.run = run
        self.workers = workers
        self.runner = runner

        training_rows = len(examples.texts)
        if examples.valid is not None:
            check_label_counts(examples.valid.labels, offered.multi_label)
        examples = examples.followed_by_valid()
        targets = Targets.of(
            examples.labels, options.multi_label, examples.classes, examples.weights
        )
        must_guess = False
        if self.named:
            classes = named.with_named_classes(targets, self.named)
            targets = Targets.of(examples.labels, options.multi_label, classes, examples.weights)
            must_guess = named.needs_names(targets.take(np.arange(training_rows)))
        targets = targets.drawn_as(examples.random)
        if not (must_guess and named.too_few_to_score(targets)):
            targets.check()
        self.metric = options.metric_for(targets)
        self.class_weights = options.class_weights_for(targets)

        tokenizer = _tokenizer_for(options.tokenizer, offered.vectors)
        self.data = TrainingData.read(
            examples.texts,
            examples.unlabelled,
            tokenizer,
            workers,
            guessing=not targets.multi,
            must_guess=must_guess,
            names=named.class_texts(targets.classes, self.named),
        )
        if self.named and named.leans_on_names(targets, self.data):
            targets = replace(targets, start=np.zeros((0, len(targets.classes)), np.float32))

        self.copies = Copies.among(self.data, targets, workers)
        self.targets = targets.grouped(join_groups(self.copies.families, examples.groups))
        if targets.start is not None and named.too_few_to_score(self.targets):
            self.validation: Validation = NoRows(self.targets, training_rows)
        else:
            check_groups(self.targets)
            self.validation = validation_for(self.targets, training_rows, examples.times)
        self.warnings = [
            *self.copies.warnings(),
            *data_warnings(self.targets, self.copies.exact, self.validation.training_rows),
            *self.validation.warnings(),
        ]

        self.read_seconds = perf_counter() - started
        self._prepared: dict[str, PreparedLearner] = {}

    @classmethod
    @contextmanager
    def open(
        cls, examples: Examples, offered: Offered, run: Run, store: TrialStore, warn: bool = True
    ) -> Iterator["Study"]:
        """Start the threads and reach any cluster; read the texts, and `warn` of any faults."""
        # On one machine trials run one at a time, each with all threads, so their times compare.
        with (
            computing(run.threads) as workers,
            distributed(offered.options.scheduler, SERIAL) as mapper,
        ):
            study = cls(examples, offered, run, workers, TrialRunner(store, mapper))
            for warning in study.warnings if warn else ():
                logger.warning(warning)
            yield study

    @property
    def seed(self) -> int:
        """The seed of every random choice in the study."""
        return self.run.seed

    def key(self, *parts: object) -> str:
        """Name a piece of work by these parts and by all the data, to keep it in the store."""
        if self.runner.store.folder is None:
            return ""
        return digest(self._digest, *parts)

    def learner(self, candidate: Candidate) -> Learner:
        """Do a candidate's work that needs no label, the first time that it is asked for."""
        if candidate.name not in self._prepared:
            started, saved_before = perf_counter(), self.data.saved_seconds
            learner = candidate.method.load().train(self.data, candidate, self.run).model
            # Work that another candidate had already done still counts towards this one's cost.
            seconds = perf_counter() - started + self.data.saved_seconds - saved_before
            self._prepared[candidate.name] = PreparedLearner(learner, seconds)
        return self._prepared[candidate.name].learner

    def start_from_names(self, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
        """Guess the sample's classes from any names, for all splits. Return the candidates to try.

        Call it before any trial.
        """
        if self.targets.start is None:
            return candidates
        if self.data.must_guess:
            candidates = named.only_from_names(candidates)
        learners = [self.learner(one) for one in named.learning_from_names(candidates)]
        trained = self.targets.take(self.validation.training_rows)
        self.start = named.NameStart.of(self.data, learners, has_rows=trained.counts > 0)
        self.targets = replace(self.targets, start=self.start.probabilities)
        self.start.check(trained)
        for warning in self.start.warnings(trained):
            self.warnings.append(warning)
            logger.warning(warning)
        return candidates

    def trials(
        self, candidates: Sequence[Candidate], splits: Sequence[Split], measure: bool = True
    ) -> list[Trial]:
        """Return every trial of every candidate that did not fail.

        With `measure`, the first split also takes each model's size and speed.
        """
        working = {c.name: c for c in candidates if c.name not in self.runner.failed}
        keys = {}
        for number, split in enumerate(splits):
            for candidate in in_turn(list(working.values()), number):
                order = TrialOrder(
                    name=candidate.name,
                    number=number,
                    split=split,
                    seed=self.seed + number,
                    measure=measure and number == 0,
                )
                keys[order] = self.key(candidate.identity, split.train, split.held, order.seed)

        job = TrialJob(
            tokenizer=self.data.corpus.tokenizer,
            documents=self.data.labelled,
            targets=self.targets,
            workers=self.workers if self.runner.mapper is SERIAL else None,
        )

        def prepare(order: TrialOrder) -> State:
            self.learner(working[order.name])
            job.learners[order.name] = self._prepared[order.name]
            job.documents = self.data.labelled  # It may have gained a slow encoder's vectors.
            return {}

        title = "Scoring candidates" if measure else f"Scoring with {len(splits[0].train):,} labels"
        return [
            Trial(order.name, order.number, state["scores"], state["epochs"], state["costs"])
            for order, state in self.runner.run(keys, prepare, job, title)
        ]

    @cached_property
    def _digest(self) -> str:
        corpus, labels = self.data.corpus, self.targets.matrix
        tokens = [digest(corpus.ids(*texts)[0]) for texts in ranges_of(corpus.offsets, 1 << 22)]
        return digest(
            [version("ownwords"), self.seed, self.run.device],
            [tokens, corpus.offsets, corpus.vocabulary.state(), corpus.tokenizer.state()],
            # An encoder with a tokeniser of its own may see what ours folds away, such as case.
            [*self.data.labelled, *self.data.sample, *self.data.names],
            [labels.indptr, labels.indices, labels.shape, self.targets.multi, self.targets.groups],
            self.targets.given_weights,
            *([] if self.start is None else [self.start.probabilities]),
        )


def _tokenizer_for(name: str, offered: Sequence[GivenVectors]) -> Tokenizer:
    """Take merges or phrases from the vectors, and warn of those that had other tokens."""
    trained_with = {
        given.name: given.vectors.tokenizer
        for given in offered
        if given.vectors.tokenizer is not None
    }
    tokenizer = next((t for t in trained_with.values() if t.name == name), Tokenizer(name))
    for vectors, other in trained_with.items():
        if replace(other, phrases=tokenizer.phrases) != tokenizer:
            logger.warning(
                f"The vectors {vectors!r} were trained with another tokenizer, so they may miss "
                f"many words. To match them, give {option('tokenizer', other.name)}."
            )
    for given in offered:
        own = given.vectors.tokenizer or Tokenizer(name)
        if own.name == name and own.phrases != tokenizer.phrases:
            logger.warning(
                f"All the vectors read the texts alike, with the phrases of the first that were "
                f"trained here, if any. Those of {given.name!r} differ, so they may miss many "
                "words. To judge them fairly, give them alone."
            )
    return tokenizer
