"""The layout of the results of `fit` and `compare`. docs/reference/report.md describes each key."""

from typing import NotRequired, TypedDict

from ownwords.classify.deciding.costs import CostFigures
from ownwords.classify.deciding.precision import Promise
from ownwords.classify.evaluating.evaluation import AnswerFigures
from ownwords.classify.evaluating.mistakes import Mistake
from ownwords.classify.labels import Label
from ownwords.runtime.machine import MachineRecord
from ownwords.selection.runner import FailedCandidate
from ownwords.vectors.analysis.results import Coverage


class EpochScores(TypedDict):
    """One epoch's figures, as medians over the trials."""

    accuracy: float
    macro_f1: float
    loss: float
    seconds: float


class Costs(TypedDict):
    """What a candidate costs to train and to use. The last three need training in epochs."""

    load_seconds: float
    prepare_seconds: float
    fit_seconds: float
    megabytes: float
    texts_per_second: float | None
    epochs: list[EpochScores]
    epoch_seconds: float | None
    best_accuracy: float | None


class RankingRecord(CostFigures):
    """The scores of a model, a blend of models, or the majority baseline."""

    name: str
    members: list[str]
    score: float
    interval: list[float]
    behind: float
    behind_interval: list[float]
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    micro_f1: float
    log_loss: float


class CandidateResult(RankingRecord, Costs):
    """One line of the ranking, with its costs."""

    description: str
    trial_scores: list[float]
    median: float


class CurveSeries(TypedDict):
    """One candidate's score and its interval, at each count of labels."""

    name: str
    scores: list[float]
    low: list[float]
    high: list[float]


class LabelCurves(TypedDict):
    """How the candidates do with fewer labels."""

    counts: list[int]
    series: list[CurveSeries]
    baseline: str
    baseline_needs: list[int | None]  # The labels that it needs to match the winner at each count.
    sentence: str


class MoreLabels(TypedDict):
    """How one quick candidate did with half of each trial's labels, and with all of them."""

    candidate: str
    counts: list[int]
    scores: list[float]
    gain_interval: list[float]
    sentence: str


class SizeCost(TypedDict):
    """What shrinking cost on the held-out rows. Where there were none, the figures are None."""

    members: list[str]  # Of the saved model.
    scores: list[float] | None  # The full winner's, then the saved model's.
    gap_interval: list[float] | None
    agreement: float | None  # The share of rows for which both give the same answer.


class SizeResult(TypedDict):
    """How a model was brought within a size."""

    max_size: float
    megabytes: float
    full_megabytes: float
    cost: SizeCost | None  # None if the full model was small enough.
    sentence: str


# `class` indexes the classes, with -1 for no label. The report adds `x` and `y`.
MapPoint = TypedDict(
    "MapPoint",
    {"class": int, "text": str | None, "x": NotRequired[float], "y": NotRequired[float]},
)


class MapSample(TypedDict):
    """The texts on the map, and the name of the representation that places them."""

    source: str
    points: list[MapPoint]


class ClassProfile(TypedDict):
    """What a model makes of one class, among unlabelled texts."""

    label: Label
    description: str
    share: float  # Of the texts: those that it is predicted for.
    matches: float  # Likewise: those with a word of its name or description.
    words: list[str]
    texts: list[str]  # The most typical first.


class ClassProfiles(TypedDict):
    """Every class, the largest first, and the texts that fit their class least."""

    texts: int  # How many were predicted.
    classes: list[ClassProfile]
    misfit_words: list[str]
    misfits: list[str]


class MissingWordsStep(TypedDict):
    """The score when these shares of the distinct and the running words have no vector."""

    types: float
    tokens: float
    score: float
    interval: list[float]


class StudyResults(TypedDict):
    """A named study: its candidates' names by their role, and what it found."""

    name: str
    arms: list[str]
    dense: list[str]
    controls: list[str]
    missing: list[MissingWordsStep]
    findings: list[str]


class NamedCoverage(Coverage):
    """What one set of vectors misses in the labelled texts."""

    name: str


class ValidationRecord(TypedDict):
    """How rows were held out: their kind, such as "folds"; what to call them; and in a sentence."""

    kind: str
    noun: str
    note: str
    chosen: NotRequired[bool]  # True if the scored rows were chosen for labelling.


class ComparisonRun(MachineRecord):
    """What someone needs to repeat the run. `command` is None from Python."""

    command: str | None
    read_seconds: float


class ComparisonResults(TypedDict):
    """Everything that the report shows, as plain JSON data."""

    ownwords_report: int
    command: str
    winner: str
    verdict: str
    answers: list[str]
    measured: bool  # If not, every score in `candidates` is None; see `unmeasured`.
    metric: str
    multi_label: bool
    weighted: bool
    labelled: int
    unlabelled: int
    held_out: int
    trials: int
    classes: list[Label]
    class_counts: list[int]
    candidates: list[CandidateResult]
    failed: list[FailedCandidate]
    warnings: list[str]
    notes: list[str]
    curves: LabelCurves | None
    coverage: list[NamedCoverage]
    evaluation: AnswerFigures | None
    mistakes: list[Mistake]
    map: MapSample | None
    study: StudyResults | None
    run: ComparisonRun
    validation: NotRequired[ValidationRecord]  # Results from an old pickle lack the keys from here.
    more_labels: NotRequired[MoreLabels | None]  # Only `fit` has this key and the next three.
    promise: NotRequired[Promise]  # At the precision that the model was fitted for.
    promises: NotRequired[list[Promise]]  # At some usual precisions.
    size: NotRequired[SizeResult]  # If it was given a largest size.
    profiles: NotRequired[ClassProfiles]  # If it started from the names of the classes.
    examples: NotRequired[bool]  # Whether texts are quoted. If it is absent, they are.
