"""Suit the decision rule to a metric and to class weights, on held-out rows."""

from dataclasses import replace

import numpy as np

from ownwords.classify.deciding.costs import ClassWeights, ratings_of
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.evaluating.metrics import BY_CLOSENESS
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Floats

# How far to favour rare classes, as powers of their shares. Of equal scores, the first wins.
_POWERS = {"balanced_accuracy": [1.0], "macro_f1": [0.5, 0.25, 0.75, 0.0, 1.0]}
_THRESHOLDS = np.linspace(0.05, 0.7, 27)
_HALF_TRUST_ROWS = 30  # With this many examples, a label's own best threshold counts half.


def tune_decision(
    probabilities: Floats, targets: Targets, prior: Floats, metric: str, class_weights: ClassWeights
) -> Decision:
    """Suit the rule to `metric` on held-out rows, then apply the user's class weights."""
    if metric == BY_CLOSENESS:
        decision = Decision(np.ones(len(prior)), ratings=ratings_of(targets.classes))
    elif isinstance(class_weights, str):  # Balanced weights set every threshold by themselves.
        decision = Decision(prior, targets.multi, never_empty=_all_have_labels(targets))
    elif targets.multi:
        decision = _multi_label_rule(probabilities, targets, metric)
    else:
        decision = _single_label_rule(probabilities, targets, prior, metric)
    return decision.weighted(class_weights, prior)


def untuned_decision(targets: Targets, metric: str, class_weights: ClassWeights) -> Decision:
    """Return the rule that suits `metric` and the class weights when no row can be held out."""
    no_rows = targets.take(np.arange(0))
    no_probabilities = np.zeros(no_rows.matrix.shape)
    decision = tune_decision(no_probabilities, no_rows, targets.prior, metric, class_weights)
    return replace(decision, never_empty=_all_have_labels(targets))


def _all_have_labels(targets: Targets) -> bool:
    return bool(np.diff(targets.matrix.indptr).all())


def _single_label_rule(
    probabilities: Floats, targets: Targets, prior: Floats, metric: str
) -> Decision:
    """Divide the probabilities by the best power of the classes' shares."""

    def score(rule: Decision) -> float:
        tally = targets.tally(rule.choose(probabilities))
        return float(getattr(tally, metric))

    rules = [Decision(prior**power) for power in _POWERS.get(metric, [0.0])]
    return rules[0] if len(rules) == 1 else max(rules, key=score)


def _multi_label_rule(probabilities: Floats, targets: Targets, metric: str) -> Decision:
    """Find the best threshold for all labels. For macro-F1, move each towards its own best."""
    never_empty = _all_have_labels(targets)
    # Of equally good thresholds, the one nearest a half wins.
    thresholds = _THRESHOLDS[np.argsort(abs(_THRESHOLDS - 0.5), kind="stable")]
    rules = [
        Decision(np.full(len(targets.classes), threshold), multi=True, never_empty=never_empty)
        for threshold in thresholds
    ]
    tallies = [targets.tally(rule.choose(probabilities)) for rule in rules]
    best_shared = rules[int(np.argmax([getattr(tally, metric) for tally in tallies]))]
    if metric != "macro_f1":
        return best_shared
    best_by_label = thresholds[np.argmax([tally.f1 for tally in tallies], axis=0)]
    trust = targets.counts / (targets.counts + _HALF_TRUST_ROWS)
    blended = trust * best_by_label + (1 - trust) * best_shared.thresholds
    return Decision(blended, multi=True, never_empty=never_empty)
