"""Train one candidate once on all the given rows, without `fit`'s folds, and score a test set."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from harness import Row

from ownwords.classify.examples import Examples
from ownwords.classify.training.choosing import choose_candidates
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.options import ClassifierOptions
from ownwords.classify.training.targets import Targets
from ownwords.jobs.classify.offering import read_inputs
from ownwords.runtime.batches import batches
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import computing
from ownwords.text.documents import Documents
from ownwords.text.tokenizer import Tokenizer


def learn(
    options: ClassifierOptions,
    train: Sequence[Row],
    test: Sequence[Row],
    unlabelled: Iterable[str] = (),
) -> dict[str, Any]:
    """The seconds run from raw strings to the trained model."""
    _, offered = read_inputs(Examples(texts=[], labels=[]), options)
    (candidate,), run = choose_candidates(offered), Run.of(options.seed, options.threads)
    started, (texts, labels) = time.perf_counter(), zip(*train, strict=True)
    with computing(run.threads) as workers:
        data = TrainingData.read(texts, unlabelled, Tokenizer(), workers)
        learner = candidate.method.load().train(data, candidate, run).model
        targets = Targets.of(labels)
        member = learner.fit(data.labelled, targets, run.seed, workers)
        seconds, (texts, labels) = time.perf_counter() - started, zip(*test, strict=True)
        ngrams = data.labelled.ngrams
        read = (Documents.read(batch, Tokenizer(), ngrams) for batch in batches(texts, len))
        scores = np.concatenate([member.scores(documents, workers) for documents in read])
    right = np.array(targets.classes)[scores.argmax(1)] == labels
    return {"seconds": seconds, "accuracy": float(right.mean()), "notes": data.notes}
