"""Methods that keep an encoder fixed and fit logistic regression on its vectors."""

from typing import ClassVar

from ownwords.classify.learner import Material
from ownwords.classify.member import Member
from ownwords.classify.targets import Targets
from ownwords.encoders.base import Encoder
from ownwords.encoders.content import ContentEncoder
from ownwords.encoders.content_training import ContentSettings
from ownwords.encoders.products import rows_from
from ownwords.runtime.threads import Workers
from ownwords.text.documents import Documents

_SPARE = 5


class Frozen:
    name: str
    encoder: Encoder

    def fit(self, documents: Documents, targets: Targets, seed: int, workers: Workers) -> Member:
        from ownwords.classify.logistic import fit_logistic  # Prediction needs no optimiser.

        head = fit_logistic(self.encoder.encode(documents, workers), targets, seed, workers)
        return Member(self.name, self.encoder, *head)


class Content(Frozen):
    name = "content"
    encoder_type: ClassVar[type] = ContentEncoder

    def __init__(self, material: Material, seed: int, workers: Workers) -> None:
        counts, labelled = material.counts, material.labelled
        # The encoder treats texts it was trained on a little differently from new ones, which
        # skews the head and its calibration. So labelled texts are left out where they can be.
        if counts.nnz >= _SPARE * labelled.counts.nnz:
            counts = rows_from(counts, len(labelled))
        self.encoder = ContentEncoder.learn(
            counts, labelled.ngrams, ContentSettings(), seed, workers
        )
