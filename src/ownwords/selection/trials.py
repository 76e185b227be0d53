"""One trial: train a prepared candidate on one split, score the held-out rows, and time it."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.losses import to_probabilities
from ownwords.classify.member import Member
from ownwords.classify.training.learner import Learner
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Floats
from ownwords.runtime.batches import batches
from ownwords.runtime.progress import listening
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.selection.splitting.splits import Split
from ownwords.storage.saved import State
from ownwords.text.documents import Documents
from ownwords.text.tokenizer import Tokenizer


class PreparedLearner(NamedTuple):
    """A learner whose work without labels is done, and how long that took."""

    learner: Learner
    seconds: float


@dataclass(frozen=True, eq=False, kw_only=True)
class TrialOrder:
    """A trial to run. With `measure`, the model's size and prediction speed are taken too."""

    name: str  # The candidate's.
    number: int  # The split's.
    split: Split
    seed: int
    measure: bool


@dataclass(frozen=True, eq=False)
class Trial:
    """A finished trial."""

    name: str
    split: int
    scores: Floats  # (held-out rows, classes)
    epochs: list[dict[str, float]] = field(default_factory=list)
    costs: dict[str, float] = field(default_factory=dict)


class EpochLog:
    """Scores each epoch on the held-out rows. Nothing flows back into training."""

    def __init__(self, documents: Documents, targets: Targets) -> None:
        self.documents = documents
        self.epochs: list[dict[str, float]] = []
        self._targets = targets

    def record(self, scores: Floats, loss: float, seconds: float) -> None:
        """Note the figures of one epoch's scores, as they are before calibration."""
        multi = self._targets.multi
        decision = Decision(np.full(scores.shape[1], 0.5), multi)
        tally = self._targets.tally(decision.choose(to_probabilities(scores, multi)))
        self.epochs.append(
            {
                "accuracy": float(tally.accuracy),
                "macro_f1": float(tally.macro_f1),
                "loss": loss,
                "seconds": seconds,
            }
        )


@dataclass(eq=False, kw_only=True)
class TrialJob:
    """All that trials need, so that it can be sent to another machine."""

    tokenizer: Tokenizer
    documents: Documents
    targets: Targets
    workers: Workers | None  # None on a cluster, where each trial has one thread.
    learners: dict[str, PreparedLearner] = field(default_factory=dict)

    def __call__(self, order: TrialOrder) -> State:
        """Run one trial, and return its result in a form that the store can keep."""
        with listening(None):
            return self._run(order, self.workers or SERIAL)

    def _run(self, order: TrialOrder, workers: Workers) -> State:
        prepared, split = self.learners[order.name], order.split
        documents, targets = self.documents.take(split.train), self.targets.take(split.train)
        held = self.documents.take(split.held)
        log = EpochLog(held, self.targets.take(split.held))

        started = perf_counter()
        member = prepared.learner.fit(documents, targets, order.seed, workers, log)
        costs = {"fit_seconds": perf_counter() - started, "prepare_seconds": prepared.seconds}

        scores = member.scores(held, workers)
        if not np.isfinite(scores).all():
            raise FloatingPointError("its scores are not finite")
        if order.measure:
            costs |= self._serving_costs(member, held)
        return {"scores": scores, "epochs": log.epochs, "costs": costs}

    def _serving_costs(self, member: Member, held: Documents) -> dict[str, float]:
        """Measure the member as a model of its own, from raw strings, on one thread."""
        model = Classifier(
            tokenizer=self.tokenizer,
            ngrams=held.ngrams,
            members=[member],
            bias=np.zeros_like(member.bias),
            classes=self.targets.classes,
            prior=self.targets.prior,
            decision=Decision(np.ones_like(self.targets.prior)),
        ).trimmed()
        texts = next(batches(held.texts, len, model.slowness))
        model.predict(texts[:1])  # The first call fills caches.
        started = perf_counter()
        model.predict(texts)
        speed = len(texts) / (perf_counter() - started)
        return {"texts_per_second": speed, "megabytes": _bytes_in(model.state()) / 1e6}


def _bytes_in(state: object) -> int:
    if isinstance(state, dict):
        return sum(map(_bytes_in, state.values()))
    if isinstance(state, list):
        return sum(map(_bytes_in, state))
    return state.nbytes if isinstance(state, np.ndarray | np.generic) else 0
