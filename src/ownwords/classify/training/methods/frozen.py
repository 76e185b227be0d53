"""Methods that keep an encoder fixed and fit logistic regression on its vectors."""

from typing import ClassVar

import numpy as np

from ownwords.classify.member import Member
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.class_names import classes_to_name, names_can_help, with_names
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.heads.logistic import Regression, choose_strength
from ownwords.classify.training.learner import Learner, Watch
from ownwords.classify.training.targets import Targets
from ownwords.classify.training.unlabelled.from_names import NameVectors
from ownwords.classify.training.unlabelled.neighbour_graph import NeighbourGraph
from ownwords.classify.training.unlabelled.self_training import (
    fit_with_guesses,
    strength_for_guessing,
)
from ownwords.encoders.base import Encoder, encode_or_recall
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import Workers
from ownwords.text.documents import Documents


class Frozen(Learner):
    """A subclass's constructor sets `encoder`, and may then call `learn_from`."""

    guesses_labels = True
    knows_language: ClassVar[bool] = True  # Whether its encoder has read more than these texts.
    encoder: Encoder
    _graph: NeighbourGraph | None = None  # Of the sample, by `encoder`.

    def __init__(
        self, data: TrainingData, candidate: Candidate, run: Run, workers: Workers
    ) -> None:
        super().__init__(data, candidate, run, workers)
        self._names = data.names

    def learn_from(self, sample: Documents | None, workers: Workers) -> None:
        """Let these unlabelled texts teach every head, through labels guessed for them.

        Only a constructor may call this: a learner never changes once it is made.
        """
        if sample is not None:
            self.sample = sample
            self._graph = NeighbourGraph(encode_or_recall(self.encoder, sample, workers), workers)

    def embedded(self) -> NameVectors | None:
        """Return its encoder's vectors of the classes' names and of `sample`."""
        if self._graph is None:
            return None
        names = encode_or_recall(self.encoder, self._names)
        return NameVectors(names, self._graph.rows, pretrained=self.knows_language)

    def encoder_for(self, documents: Documents, seed: int, workers: Workers) -> Encoder:
        """Return the encoder for a split that trains on these texts: by default, the shared one."""
        return self.encoder

    def fit(
        self,
        documents: Documents,
        targets: Targets,
        seed: int,
        workers: Workers,
        watch: Watch | None = None,
    ) -> Member:
        """Fit the head, by self-training if there are unlabelled texts of the same kind."""
        encoder = self.encoder_for(documents, seed, workers)
        graph = self._graph_for(encoder, workers)
        rows = encode_or_recall(encoder, documents, workers)
        from_names = targets.start is not None  # Then some classes may have only the sample.
        if graph is not None and not from_names and not graph.resembles(rows):
            graph = None
        choose = choose_strength if graph is None else strength_for_guessing
        strength = choose(rows, targets, seed, workers)
        if names_can_help(targets):
            named = classes_to_name(targets, encoder.knows(self._names))
            rows = np.concatenate([rows, encode_or_recall(encoder, self._names, workers)[named]])
            targets = with_names(targets, named)
        if graph is None:
            head = Regression(rows, targets, workers).head(strength)
        else:
            head = fit_with_guesses(rows, targets, graph, strength, workers)
        return Member(self.name, encoder, head.weights, head.bias)

    def _graph_for(self, encoder: Encoder, workers: Workers) -> NeighbourGraph | None:
        if encoder is self.encoder or self.sample is None:
            return self._graph
        return NeighbourGraph(encoder.encode(self.sample, workers), workers)
