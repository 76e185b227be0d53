"""The trial runner: prepare each candidate once, then score all of them on the same splits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter

from ownwords.classify.learner import Learner, Material
from ownwords.classify.targets import Targets
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.methods import Method, find_method, methods_for
from ownwords.runtime.progress import listening, task
from ownwords.runtime.threads import Workers
from ownwords.studies.splits import Split
from ownwords.text.documents import Documents


@dataclass(frozen=True, eq=False)
class Prepared:
    """A candidate whose work without labels is done."""

    name: str
    cost: int
    learner: Learner
    seconds: float


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate, trained on one split."""

    name: str
    split: int
    scores: Floats  # (held-out rows, classes)
    fit_seconds: float


def choose_methods(names: str | Sequence[str]) -> list[Method]:
    """Resolve method names, each once; `auto` stands for all that need nothing but texts."""
    chosen: list[Method] = []
    for name in [names] if isinstance(names, str) else names:
        automatic = [method for method in methods_for("classify") if method.auto]
        chosen += automatic if name == "auto" else [find_method("classify", name)]
    if not chosen:
        raise InputError("No method was given. Name one, or use 'auto'.")
    return list(dict.fromkeys(chosen))


def prepare(method: Method, material: Material, seed: int, workers: Workers) -> Prepared:
    started = perf_counter()
    learner = method.load()(material, seed, workers)
    return Prepared(method.name, method.cost, learner, perf_counter() - started)


def run_trials(
    candidates: Sequence[Prepared],
    documents: Documents,
    targets: Targets,
    splits: Sequence[Split],
    seed: int,
    workers: Workers,
) -> Iterator[Trial]:
    """Candidates take turns within a split, so a drift in the machine's speed hits all alike."""
    with task("Scoring candidates", len(candidates) * len(splits)) as progress:
        for number, split in enumerate(splits):
            train, held = documents.take(split.train), documents.take(split.held)
            answers, turn = targets.take(split.train), number % len(candidates)
            for candidate in [*candidates[turn:], *candidates[:turn]]:
                progress.advance(0, candidate.name)
                started = perf_counter()
                with listening(None):
                    member = candidate.learner.fit(train, answers, seed + number, workers)
                seconds = perf_counter() - started
                yield Trial(candidate.name, number, member.scores(held, workers), seconds)
                progress.advance()
