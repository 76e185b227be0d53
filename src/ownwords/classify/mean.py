"""Given word vectors, frozen: a text is their weighted mean, and the head is fitted in full."""

from typing import ClassVar

from ownwords.classify.candidates import Candidate
from ownwords.classify.frozen import Frozen
from ownwords.classify.learner import Material
from ownwords.classify.starts import KEPT_WORDS, start_vectors
from ownwords.encoders.mean import MeanEncoder
from ownwords.runtime.threads import Workers


class Mean(Frozen):
    name = "mean"
    encoder_type: ClassVar[type] = MeanEncoder

    def __init__(
        self, material: Material, candidate: Candidate, seed: int, workers: Workers
    ) -> None:
        vectors = start_vectors(material, candidate, seed)
        assert vectors is not None
        options = {"weighting": "idf", "unit": True, "limit": KEPT_WORDS, **candidate.options}
        self.encoder = MeanEncoder.from_vectors(vectors, material.corpus, **options)
        self.learn_from(material.to_guess(material.sample), workers)
