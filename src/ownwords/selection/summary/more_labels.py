"""Whether more labels would help, judged by what the last doubling of them gave.

Training the winner again would add half to the time of `fit`. TF-IDF stands in for it, at a few
percent. `compare` draws the real curves.
"""

import numpy as np

from ownwords.classify.evaluating.metrics import METRIC_NAMES
from ownwords.runtime.wording import percent
from ownwords.selection.assessment import Assessment
from ownwords.selection.held_out import HeldOutScores
from ownwords.selection.paired import interval
from ownwords.selection.ranking import Gap
from ownwords.selection.runner import AllFailedError
from ownwords.selection.splitting.splits import Split
from ownwords.selection.study import Study
from ownwords.selection.summary.result_types import MoreLabels
from ownwords.selection.summary.verdict import BASELINE

_LEAST_ROWS = 20  # In half of a trial's labels.
_MOST_SCORES = 1_000_000  # Held-out rows times classes. With more, calibrating is not quick.
_WORTHWHILE = 0.01


def more_labels(study: Study, assessment: Assessment) -> MoreLabels | None:
    """Score the baseline with half of each trial's labels, if that adds little to the run."""
    held_out, ranking = assessment.held_out, assessment.ranking
    labels = round(np.mean([len(split.train) for split in assessment.splits]))
    is_quick = (
        len(assessment.candidates) > 1 and np.prod(held_out.targets.matrix.shape) <= _MOST_SCORES
    )
    if not is_quick or BASELINE not in assessment.candidates or labels // 2 < _LEAST_ROWS:
        return None
    random = np.random.default_rng(study.seed)
    halves = [
        Split(np.sort(random.permutation(split.train)[: len(split.train) // 2]), split.held)
        for split in assessment.splits
    ]
    try:
        trials = study.trials([assessment.candidates[BASELINE]], halves, measure=False)
    except AllFailedError:
        return None
    with_half = HeldOutScores(study.targets, halves, trials, study.metric, study.class_weights)
    if not with_half.measured:
        return None

    predictions = with_half.outcome([BASELINE]).predicted, ranking.outcomes[BASELINE].predicted
    before, after = (held_out.targets.tally(one).summary()[study.metric] for one in predictions)
    draws = [ranking.bootstrap.scores(one, study.metric) for one in predictions]
    gain = Gap(after - before, *interval(draws[1] - draws[0]))
    return {
        "candidate": BASELINE,
        "counts": [labels // 2, labels],
        "scores": [before, after],
        "gain_interval": [gain.low, gain.high],
        "sentence": (
            f"Would more labels help? {_answer(gain)} Going from {labels // 2:,} labels to "
            f"{labels:,} took TF-IDF's {METRIC_NAMES[study.metric]} from {percent(before)} to "
            f"{percent(after)}: {gain}."
        ),
    }


def _answer(gain: Gap) -> str:
    if gain.is_gain:
        return "Yes." if gain.size >= _WORTHWHILE else "A little."
    return "Hardly." if gain.high < _WORTHWHILE else "It is not clear."
