"""What a finished model keeps of the study that chose it."""

from dataclasses import replace
from functools import partial
from typing import Any

from ownwords.classify.classifier import Classifier
from ownwords.classify.examples import Examples
from ownwords.selection.assessment import Assessment
from ownwords.selection.study import Study
from ownwords.selection.summary.results import Evidence, verdict_of

_USUAL_PRECISIONS = (0.9, 0.95, 0.99)  # The results say what each of these would cost.


def described(
    study: Study,
    examples: Examples,
    evidence: Evidence,
    settings: dict[str, Any],
    model: Classifier,
    assessment: Assessment,
) -> Classifier:
    """Add the summary, and what share of the texts the model would answer at each precision."""
    about = _summary(study, assessment, evidence)
    about |= {"settings": settings, "label_matrix": examples.classes is not None}
    if study.validation.scores_chosen_rows:
        about["scored_on_chosen_rows"] = True
    precision = settings.get("precision")
    if model.held_out is not None:
        promise_of = partial(model.held_out.promise, model.decision)
        about["promises"] = list(map(promise_of, _USUAL_PRECISIONS))
        if precision is not None:
            about["promise"] = promise_of(precision)
    return replace(model, about=about, columns=examples.columns, precision=precision)


def _summary(study: Study, assessment: Assessment, evidence: Evidence) -> dict[str, Any]:
    """Return what a model keeps of the results: nothing that quotes a text or varies by run."""
    results = evidence.results
    return {
        "winner": assessment.winner.name,
        "verdict": verdict_of(study, assessment),
        "measured": results["measured"],
        "metric": results["metric"],
        "weighted": results["weighted"],
        "labelled": results["labelled"],
        "unlabelled": results["unlabelled"],
        "held_out": results["held_out"],
        "trials": results["trials"],
        "warnings": study.warnings,
        "candidates": assessment.records(),
    }
