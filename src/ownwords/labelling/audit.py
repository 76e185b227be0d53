"""Audit a study's labels: run the checks on its held-out scores, and sum up what they find."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np

from ownwords.classify.evaluating.changes import rows_alike
from ownwords.classify.labels import Label
from ownwords.classify.training.methods.frozen import Frozen
from ownwords.classify.training.targets import Targets
from ownwords.encoders.base import encode_or_recall
from ownwords.labelling import checks
from ownwords.labelling.audit_results import AuditResults, ClassDoubts, Issue, Kind
from ownwords.labelling.checks import STRONG_DOUBT, Finding
from ownwords.labelling.doubts import doubts_of
from ownwords.labelling.neighbours import neighbours_labels
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.machine import describe_machine
from ownwords.runtime.progress import task
from ownwords.runtime.wording import percent
from ownwords.selection.assessment import Assessment
from ownwords.selection.study import Study
from ownwords.tables.cells import counted

_ENCODER = "content"  # The method whose vectors say which texts are near each other.
_NOUNS: dict[Kind, tuple[str, str]] = {
    "conflict": ("text with conflicting labels", "texts with conflicting labels"),
    "overlap": (
        "pair of classes that the texts hardly tell apart",
        "pairs of classes that the texts hardly tell apart",
    ),
    "rare_class": ("row of a rare class", "rows of rare classes"),
    "outlier": ("outlier", "outliers"),
}


@dataclass(frozen=True, eq=False)
class AuditFindings:
    """All that an audit's files are written from."""

    results: AuditResults
    issues: list[Issue]  # Worst first.
    conflicts: list[list[Issue]]  # Those of the kind "conflict" again, text by text.


def audit_labels(study: Study, assessment: Assessment, rows: Sequence[int]) -> AuditFindings:
    """Check the labels. The assessment held out each once; `rows` are their places, from 0."""
    targets, winner = study.targets, assessment.winner
    in_order = np.argsort(assessment.held_out.rows)
    probabilities = winner.probabilities[in_order]
    is_right = rows_alike(winner.predicted[in_order], targets.matrix)
    with task("Checking the labels"):
        vectors = _vectors(study, assessment)
        neighbours = neighbours_labels(vectors, targets, study.seed, study.workers)
        doubts = doubts_of(probabilities, neighbours, targets)
    conflicts = checks.conflicts(study.copies, targets, doubts, is_right)
    findings = [
        *checks.doubtful_labels(doubts, targets),
        *(finding for conflict in conflicts for finding in conflict),
        *checks.outliers(study.data.labelled, _words(study), study.copies.families),
        *checks.overlaps(probabilities, targets),
    ]
    findings.sort(key=lambda finding: (-finding.score, finding.row))

    def issue(finding: Finding) -> Issue:
        own = finding.label or targets.matrix[[finding.row]].indices.tolist()
        return {
            "row": rows[finding.row] + 1,
            "kind": finding.kind,
            "score": round(finding.score, 4),
            "label": _named(own, targets),
            "suggestion": None
            if finding.suggestion is None
            else _named(finding.suggestion, targets),
            "text": study.data.labelled.texts[finding.row],
        }

    found = Counter(finding.kind for finding in findings)
    counts: dict[Kind, int] = {kind: found[kind] for kind in get_args(Kind)}
    counts["conflict"] = len(conflicts)
    strong = [f.row for f in findings if f.kind == "label" and f.score >= STRONG_DOUBT]
    results: AuditResults = {
        "command": "audit",
        "verdict": _verdict(len(targets), len(strong), counts, _has_learned(assessment)),
        "labelled": len(targets),
        "multi_label": targets.multi,
        "counts": counts,
        "strong_doubts": len(strong),
        "strong_score": STRONG_DOUBT,
        "classes": _by_class(targets, strong),
        "model": winner.name,
        "notes": _notes(study, assessment),
        "run": {"command": None, **describe_machine()},
    }
    by_text = [list(map(issue, conflict)) for conflict in conflicts]
    return AuditFindings(results, list(map(issue, findings)), by_text)


def _vectors(study: Study, assessment: Assessment) -> Floats:
    """Return a vector for each text, made without labels; zeros if none could be learned."""
    if _ENCODER not in assessment.candidates:
        return np.zeros((len(study.targets), 1), np.float32)
    encoder = cast(Frozen, study.learner(assessment.candidates[_ENCODER])).encoder
    return cast(Floats, encode_or_recall(encoder, study.data.labelled, study.workers))


def _words(study: Study) -> Array:
    """Mark the tokens that are more than punctuation, or all if the texts are made of symbols."""
    corpus = study.data.corpus
    return ~corpus.tokenizer.kinds(corpus.vocabulary)[1] | study.data.symbols


def _named(columns: list[int], targets: Targets) -> Label | list[Label]:
    labels = [targets.classes[column] for column in sorted(columns)]
    return labels if targets.multi else labels[0]


def _has_learned(assessment: Assessment) -> bool:
    """Tell whether the model clearly beats always answering the commonest label."""
    majority = next(entry for entry in assessment.ranking.entries if not entry.members)
    return assessment.held_out.measured and majority.clearly_behind


def _verdict(labelled: int, strong: int, counts: dict[Kind, int], has_learned: bool) -> str:
    if strong:
        verb = "looks" if strong == 1 else "look"
        share = percent(strong / labelled)
        sentences = [f"Of {labelled:,} labelled rows, {strong:,} ({share}) {verb} mislabelled."]
    else:
        sentences = [f"Of {labelled:,} labelled rows, none looks clearly mislabelled."]
    if weaker := counts["label"] - strong:
        sentences.append(f"There is weaker doubt about {counted(weaker, 'row', 'rows')}.")
    if others := [counted(counts[kind], *nouns) for kind, nouns in _NOUNS.items() if counts[kind]]:
        sentences.append(f"Also found: {'; '.join(others)}.")
    if not has_learned:
        sentences.append(
            "No model learned these labels clearly better than by guessing, so this says little "
            "about single labels. Label more texts of each class, and audit again."
        )
    return " ".join(sentences)


def _by_class(targets: Targets, strong: list[int]) -> list[ClassDoubts]:
    doubted = targets.take(np.array(strong, np.int64)).counts
    most_first = np.argsort(-doubted, kind="stable")[: np.count_nonzero(doubted)]
    return [
        {"label": targets.classes[i], "rows": int(targets.counts[i]), "doubted": int(doubted[i])}
        for i in most_first
    ]


def _notes(study: Study, assessment: Assessment) -> list[str]:
    winner = assessment.ranking.entries[0]
    notes = [
        "Each row was judged by a model that had seen neither its label nor those of its copies, "
        "and by the labels of the nearest other texts.",
        "A doubt is not a proof: a hard or unusual text looks like a wrong label too. A mistake "
        "that was made every time looks right.",
    ]
    if copies := len(study.targets) - len(np.unique(study.copies.families)):
        notes.append(f"Rows that repeat an earlier one, exactly or nearly: {copies:,}.")
    if assessment.held_out.measured:
        agreement = percent(winner.accuracy)
        notes.append(
            f"The model, {winner.name}, agrees with the labels of {agreement} of the rows."
        )
    return notes
