"""The results in plain words, and warnings about the data behind them.

Both are saved in the model, which must be the same from the command line and from Python. So they
spell no option.
"""

import numpy as np

from ownwords.classify.deciding.costs import cost_sentence
from ownwords.classify.evaluating.metrics import BY_CLOSENESS, BY_COST, METRIC_NAMES
from ownwords.classify.training.targets import Targets
from ownwords.runtime.arrays import Ints
from ownwords.runtime.wording import percent
from ownwords.selection.ranking import RankedCandidate
from ownwords.tables.cells import counted, quote_all

BASELINE = "tfidf"
_FEW_ROWS = 100
_NOTABLE_SHARE = 0.1  # Of the held-out labels, that no model could have got right.


def verdict(
    entries: list[RankedCandidate],
    metric: str,
    rows: int,
    untestable_share: float = 0.0,
    noun: str = "held-out texts",
) -> str:
    """Say what to use, how good it is, and how sure that choice is. The winner comes first.

    `rows` counts the texts that were scored.
    """
    sentences = _about_winner(entries, metric, rows, noun)
    if untestable_share < _NOTABLE_SHARE:
        return sentences
    return (
        f"{sentences} The scores are too low: {untestable_share:.0%} of the held-out labels had "
        "no other example of their class to learn from."
    )


def unmeasured_verdict(winner: RankedCandidate, remedy: str) -> str:
    """Say that there is no score, what to use all the same, and how to get one."""
    return (
        "The score cannot be measured: too few classes have both a text to learn from and another "
        f"to test on. Use {_called(winner)}, chosen by default; its confidence is only a rough "
        f"guide. For a score, {remedy}."
    )


def chosen_rows_verdict(winner: RankedCandidate, why: str) -> str:
    """Say what to use, and why its score is not to be believed."""
    return f"Use {_called(winner)}. Its accuracy is not known yet. {why}"


def names_verdict(labelled: int, remedy: str) -> str:
    """Say that a model from class names has no score, how to judge it, and how to get one."""
    source = "the names of the classes alone"
    if labelled:
        labels = counted(labelled, "label", "labels")
        source = f"the names of the classes and {labels}, which are not enough to score it on"
    return (
        f"The model was made from {source}, so its accuracy is not known and its confidence is "
        "only a rough guide. Check that each class holds what you meant. For a real score, "
        f"{remedy}."
    )


def _about_winner(entries: list[RankedCandidate], metric: str, rows: int, noun: str) -> str:
    winner, *others = entries
    majority = next(entry for entry in others if not entry.members)
    rivals = [entry for entry in others if len(entry.members) == 1]
    result = _result(winner, metric)
    if not majority.clearly_behind:
        advice = "Label more texts, and check the labels."
        if metric == "accuracy" and majority.score > 0.8:
            advice = (
                "If the rare classes matter, choose macro_f1 as the metric, and label more of them."
            )
        return (
            f"Nothing is clearly better than always answering {_constant(majority, metric)}: "
            f"{_called(winner)} reached {result}. {advice}"
        )

    choice = f"Use {_called(winner)}" if rivals else _called(winner)
    if winner.shrunk:
        choice = f"The saved model is {_called(winner)}"
    sentences = [f"{choice}: it reached {result} on {noun}."]
    if metric == BY_CLOSENESS:
        sentences.append(f"Weighted kappa is {winner.cost_figures['weighted_kappa']:.2f}.")
    elif metric != BY_COST and winner.cost_figures:
        sentences.append(cost_sentence(winner.cost_figures))
    baseline = next((rival for rival in rivals if rival.name == BASELINE), None)
    if baseline and baseline.clearly_behind:
        sentences.append(_against_baseline(baseline, metric, winner))
    level = [f'"{rival.name}"' for rival in rivals if not rival.clearly_behind]
    if level and not winner.shrunk:
        sentences.append(
            f"These labels cannot tell it apart from {' or '.join(level[:3])}. In such a tie "
            "the default blend wins, unless another is cheaper or has clearly better probabilities."
        )
    if rows < _FEW_ROWS:
        sentences.append(f"With only {rows} {noun} the figure is rough.")
    return " ".join(sentences)


def _result(entry: RankedCandidate, metric: str) -> str:
    """State a score with its interval. Where candidates are ranked by cost, that comes first."""
    low, high = entry.interval
    digits = 1 if high - low < 0.02 else 0  # Whole points would hide a narrow interval.
    score = f"{percent(entry.score)} {METRIC_NAMES[metric]}"
    likely = f"likely {percent(low, digits)} to {percent(high, digits)}"
    if metric in (BY_COST, BY_CLOSENESS):
        return f"{_cost(entry)} ({score}, {likely})"
    return f"{score} ({likely})"


def _cost(entry: RankedCandidate) -> str:
    figures, parts = entry.cost_figures, []
    if "cost" in figures:
        parts.append(f"a cost of {100 * figures['cost']:.1f} for every 100 texts")
    if "mean_absolute_error" in figures:
        parts.append(f"a mean absolute error of {figures['mean_absolute_error']:.3f}")
    return " and ".join(parts)


def _constant(majority: RankedCandidate, metric: str) -> str:
    if metric in (BY_COST, BY_CLOSENESS):
        return f"the same label, which has {_cost(majority)}"
    return f"the commonest label, which scores {percent(majority.score)}"


def _against_baseline(baseline: RankedCandidate, metric: str, winner: RankedCandidate) -> str:
    if metric in (BY_COST, BY_CLOSENESS):
        return f"TF-IDF is clearly worse, with {_cost(baseline)}."
    low, high = (100 * end for end in baseline.behind_interval)
    lead = f"{100 * baseline.behind:z.1f} points (likely {low:z.1f} to {high:z.1f})"
    subject = "Its score" if winner.cost_figures else "That"
    return f"{subject} is {lead} ahead of TF-IDF."


def _called(entry: RankedCandidate) -> str:
    members = entry.members
    name = members[0]
    if len(members) > 1:
        name = f"the blend of {', '.join(members[:-1])} and {members[-1]}"
    return f"a shrunk form of {name}" if entry.shrunk else name


def data_warnings(targets: Targets, duplicates: Ints, training_rows: Ints) -> list[str]:
    """Warn of what could distort the scores. `duplicates` points each row at its first copy."""
    return _about_copies(targets, duplicates) + _about_rare_classes(targets, training_rows)


def _about_copies(targets: Targets, duplicates: Ints) -> list[str]:
    copies = np.flatnonzero(duplicates != np.arange(len(duplicates)))
    if not len(copies):
        return []
    warnings = [
        f"Labelled texts that repeat an earlier one: {len(copies):,}. Copies stay on one side "
        "of every split."
    ]
    differing = abs(targets.matrix[copies] - targets.matrix[duplicates[copies]]).sum(1) > 0
    if conflicts := len(np.unique(duplicates[copies[differing]])):
        warnings.append(f"Texts that appear with conflicting labels: {conflicts:,}.")
    return warnings


def _about_rare_classes(targets: Targets, training_rows: Ints) -> list[str]:
    if targets.start is not None:  # Their names make up for it.
        return []
    groups = targets.take(training_rows).separate_counts
    warnings = []
    if tiny := [targets.classes[i] for i in np.flatnonzero((groups > 0) & (groups < 3))]:
        warnings.append(
            f"Classes with only one or two separate examples: {quote_all(tiny, 5)}. They are "
            "learned, but the scores say little about them; label a few more of each."
        )
    if absent := [targets.classes[i] for i in np.flatnonzero(targets.counts == 0)]:
        warnings.append(
            f"Labels that no row has, and that cannot be learned: {quote_all(absent, 5)}."
        )
    return warnings
