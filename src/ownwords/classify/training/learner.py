"""What a method of `fit` must provide."""

from abc import ABC, abstractmethod
from typing import ClassVar, Protocol, Self

from ownwords.classify.member import Member
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.given import Offered
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.from_names import NameVectors
from ownwords.runtime.arrays import Floats
from ownwords.runtime.methods import Method
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import Workers
from ownwords.runtime.trainer import Trained
from ownwords.text.documents import Documents


class Watch(Protocol):
    """Methods that train in epochs report their scores for `documents` after each."""

    documents: Documents

    def record(self, scores: Floats, loss: float, seconds: float) -> None:
        """Note one epoch. Nothing flows back into training."""


class Learner(ABC):
    """A method learns in two steps: once from the texts alone, then from each split's labels.

    The class is the method's `runtime.trainer.Trainer`, and `train` is the first step.
    """

    takes: ClassVar[tuple[str, ...]] = ()  # The options of `fit` that it has a use for.
    updates_whole_encoder: ClassVar[bool] = False  # If not, `update` is about word embeddings.
    guesses_labels: ClassVar[bool] = False  # Whether it learns from labels that it guesses.
    logit_scale: ClassVar[float] = 1.0  # Turns scores into logits, if no row can calibrate them.
    sample: Documents | None = None  # The unlabelled texts that it guesses labels for, if any.

    def __init__(
        self, data: TrainingData, candidate: Candidate, run: Run, workers: Workers
    ) -> None:
        """Subclasses do their work that needs no label here."""
        self.name = candidate.method.name

    @classmethod
    def suits_auto(cls, offered: Offered, wide: bool) -> bool:
        """Tell whether `auto` has reason to try it. `wide` is true in a comparison."""
        return True

    @classmethod
    def candidates(cls, method: Method, offered: Offered) -> list[Candidate]:
        """Return its variants for what the user offered."""
        return [Candidate(method.name, method)]

    @classmethod
    def train(cls, data: TrainingData, candidate: Candidate, run: Run, /) -> Trained[Self]:
        """Do the work that needs no label, once for all splits."""
        with Workers(run.threads) as workers:
            return Trained(cls(data, candidate, run, workers))

    def embedded(self) -> NameVectors | None:
        """Return its dense vectors of the classes' names and of `sample`, if it has some."""
        return None

    @abstractmethod
    def fit(
        self,
        documents: Documents,
        targets: Targets,
        seed: int,
        workers: Workers,
        watch: Watch | None = None,
    ) -> Member:
        """Learn from these rows alone; every choice that uses labels is made in here."""
