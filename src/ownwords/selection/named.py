"""What the names of the classes add to a study: the classes themselves, and a first guess."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.classify.labels import Label
from ownwords.classify.training.calibration import Calibration
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.class_names import class_text, names_can_help
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.learner import Learner
from ownwords.classify.training.targets import Targets, in_order
from ownwords.classify.training.unlabelled.from_names import guess_from_matches
from ownwords.classify.training.unlabelled.name_matches import NameMatches
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.progress import task
from ownwords.storage.limits import MAX_CLASSES
from ownwords.tables.cells import quote_all
from ownwords.tables.classes import NamedClass

logger = logging.getLogger(__name__)

FEWEST_TO_SCORE = 20  # With fewer labels, a score and a calibration would be mostly noise.
_SHARPNESS = 2.0  # Members that started from names have learned from more than a row or two.
_PRIOR_WEIGHT = 0.5  # The shares that names suggest are rough.


def class_texts(classes: Sequence[Label], named: Sequence[NamedClass]) -> list[str]:
    """Return the words that stand for each class, with any description that the user gave."""
    described = {one.name: one for one in named}
    return [class_text(described.get(label, NamedClass(label))) for label in classes]


def with_named_classes(targets: Targets, named: Sequence[NamedClass]) -> list[Label]:
    """Return the classes that have a row or a name. With several labels a text, in their order."""
    classes = list(dict.fromkeys([*targets.classes, *(one.name for one in named)]))
    if targets.multi:
        return classes
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"With {option('classes')} there are {len(classes):,} classes, and at most "
            f"{MAX_CLASSES:,} are possible. Check that the names are spelled as the labels are."
        )
    if len(classes) < 2:
        raise InputError(
            f"{option('classes')} names only the class {quote_all(classes)}, and a classifier "
            "needs at least two. Name the others, in a file one a line. The name `other` takes "
            "the texts that fit no class."
        )
    return in_order(classes)


def too_few_to_score(targets: Targets) -> bool:
    """Tell whether the labels are so few that only the names make a model possible."""
    groups = len(np.unique(targets.groups))
    return groups < FEWEST_TO_SCORE or int(np.count_nonzero(targets.counts)) < 2


def needs_names(targets: Targets) -> bool:
    """Tell whether some class could not be learned from the labels alone."""
    return not targets.multi and (too_few_to_score(targets) or not targets.counts.all())


def leans_on_names(targets: Targets, data: TrainingData) -> bool:
    """Tell whether a first guess from the names is needed, or at least of use."""
    has_pool = data.to_guess(data.sample) is not None
    return data.must_guess or (names_can_help(targets) and has_pool)


def learning_from_names(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates that can learn a class from its name and from unlabelled texts."""
    return [c for c in candidates if c.method.trainer().guesses_labels and not c.trains]


def only_from_names(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Leave out the candidates that would never predict a class without a row."""
    able = learning_from_names(candidates)
    if not able:
        raise InputError(
            f"{quote_all(c.name for c in candidates)} can learn only from labelled rows, and some "
            f"classes have too few. Leave out {option('method')} and {option('update')}, or label "
            "texts of every class."
        )
    if tuned := [c.name for c in candidates if c.trains]:
        logger.warning(f"Left out, as they need rows of every class: {quote_all(tuned)}.")
    return able


@dataclass(frozen=True, eq=False)
class NameStart:
    """The first guess for the texts of a study's sample."""

    probabilities: Floats  # (texts, classes)
    matches: NameMatches
    pretrained: bool  # Whether an encoder knew what the names mean.

    @classmethod
    def of(cls, data: TrainingData, learners: Sequence[Learner], has_rows: Array) -> Self:
        """Let all these learners' encoders guess together. `has_rows` marks labelled classes."""
        with task("Matching the names of the classes", 1) as progress:
            matches = NameMatches.of(data.names, data.sample)
            embedded = [found for learner in learners if (found := learner.embedded())]
            probabilities = guess_from_matches(matches, embedded)
            progress.advance()
        # A class with rows is there, even if its name says nothing of it.
        probabilities[:, has_rows & ~probabilities.any(0)] = 1 / len(has_rows)
        probabilities /= probabilities.sum(1, keepdims=True)
        return cls(probabilities, matches, any(one.pretrained for one in embedded))

    def calibration(self, unfitted: Calibration, learners: Sequence[Learner]) -> Calibration:
        """For when no row can be held out: weigh the members as they were in the first guess."""
        embedded, texts = [learner.embedded() for learner in learners], len(self.probabilities)
        weights = np.array([one.weight(texts) if one else 1.0 for one in embedded])
        weights *= _SHARPNESS / weights.mean()
        return Calibration(unfitted.weights * weights, unfitted.bias * np.float32(_PRIOR_WEIGHT))

    def check(self, targets: Targets) -> None:
        """Refuse a fit that has nothing to go on."""
        if len(targets):
            return
        if not len(self.probabilities):
            raise InputError("The texts contain no words. Check that the right column was chosen.")
        matches = self.matches
        is_placed = matches.has_words if self.pretrained else matches.texts > 0
        if not (is_placed & ~matches.catch_all).any():
            raise InputError(
                f"No text has a word of any class's name ({quote_all(targets.classes, 5)}), and "
                f"none has a label. In {option('classes')}, describe each class in words that its "
                "texts use, as in `billing: invoice, refund, charged`."
            )

    def warnings(self, targets: Targets) -> list[str]:
        """Name the classes without a row that nothing points to. The model keeps these."""
        matches = self.matches
        is_lost = (targets.counts == 0) & (matches.texts == 0) & ~matches.catch_all
        if not is_lost.any():
            return []
        if self.pretrained:
            outcome = "They rest on what the pretrained model makes of them"
        elif self.probabilities[:, is_lost].any():
            outcome = "They only get the texts that fit no other class"
        else:
            outcome = "They will hardly be predicted"
        return [
            "Names that match no text: "
            f"{quote_all(targets.classes[i] for i in np.flatnonzero(is_lost))}. {outcome}. Check "
            "the spelling, add keywords that the texts use, or label a few texts of each."
        ]
