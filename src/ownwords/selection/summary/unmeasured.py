"""Results for labels that are too few to score a model on."""

from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np

from ownwords.classify.deciding.costs import CostFigures
from ownwords.classify.evaluating.metrics import METRICS
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.targets import Targets
from ownwords.selection.held_out import HeldOutScores
from ownwords.selection.splitting.splits import Split
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import RankingRecord
from ownwords.selection.trials import Trial

Record = TypeVar("Record", bound=RankingRecord)


def nothing_held_out(study: Study, candidates: Sequence[Candidate]) -> HeldOutScores:
    """Return held-out scores that measure nothing, so that a ranking picks its default.

    They stand on a blank row of each class, which no candidate was trained for.
    """
    classes = study.targets.classes
    blanks = Targets.of(classes, multi=False, classes=classes)
    split = Split(train=np.arange(0), held=np.arange(len(classes)))
    scores = np.zeros((len(classes), len(classes)), np.float32)
    trials = [Trial(candidate.name, 0, scores) for candidate in candidates]
    return HeldOutScores(blanks, [split], trials, study.metric, study.class_weights)


def without_scores(record: Record) -> Record:
    """Return a line of the ranking with the same keys, and None for every score."""
    blanks: dict[str, object] = {
        **dict.fromkeys(["score", "behind", "log_loss", "median", "best_accuracy", *METRICS]),
        **dict.fromkeys(CostFigures.__annotations__),
        "interval": [None, None],
        "behind_interval": [None, None],
        "trial_scores": [],
        "epochs": [],
    }
    return cast(Record, {key: blanks.get(key, value) for key, value in record.items()})
