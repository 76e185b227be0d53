"""Direct answers about what the user offered: whether it helps, and whether to freeze it."""

from dataclasses import dataclass, replace

from ownwords.classify.training.candidates import Candidate
from ownwords.selection.assessment import Assessment

_UNCLEAR = "It makes no clear difference."


@dataclass(frozen=True)
class _Question:
    """It is answered by the gap between two candidates, with yes if the first is ahead."""

    text: str
    if_behind: str
    if_level: str


_VECTORS = _Question("Do the given vectors help?", "Not on their own.", _UNCLEAR)
_ENCODER = _Question("Does the given encoder help?", "Not on its own.", _UNCLEAR)
_FREEZING = _Question("Should they be frozen?", "No.", f"{_UNCLEAR} Frozen is cheaper.")


def answers_of(assessment: Assessment) -> list[str]:
    """Answer each question for which there are candidates on both sides, by the best of each."""
    best_first = sorted(assessment.ranking.entries, key=lambda entry: -entry.score)
    singles = [assessment.candidates[entry.name] for entry in best_first if len(entry.members) == 1]
    with_vectors = [candidate for candidate in singles if _starts_from_vectors(candidate)]
    with_encoder = [candidate for candidate in singles if candidate.encoder]
    with_neither = [
        candidate for candidate in singles if not (candidate.vectors or candidate.encoder)
    ]
    frozen, tuned = _frozen_and_tuned(with_vectors)

    answers = []
    for question, first, second in (
        (_VECTORS, with_vectors, with_neither),
        (_ENCODER, with_encoder, with_neither),
        (_FREEZING, frozen, tuned),
    ):
        if first and second:
            answers.append(_answer(assessment, question, first[0].name, second[0].name))
    return answers


def _starts_from_vectors(candidate: Candidate) -> bool:
    starts_at_random = candidate.plan is not None and candidate.plan.start == "random"
    return candidate.vectors is not None and not starts_at_random


def _frozen_and_tuned(candidates: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
    """Find the first tuned NBOW model, and those that differ from it only in being frozen."""
    nbow = [candidate for candidate in candidates if candidate.method.name == "nbow"]
    for tuned in nbow:
        if tuned.plan is not None and tuned.plan.update == "tuned":
            plan = replace(tuned.plan, update="frozen")
            twins = [twin for twin in nbow if twin.vectors is tuned.vectors and twin.plan == plan]
            return twins, [tuned]
    return [], []


def _answer(assessment: Assessment, question: _Question, first: str, second: str) -> str:
    gap = assessment.ranking.gap(first, second)
    if gap.is_gain:
        reply = "Yes."
    elif gap.is_loss:
        reply = question.if_behind
    else:
        reply = question.if_level
    return f"{question.text} {reply} {first} against {second}: {gap}."
