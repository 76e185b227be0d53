"""The transformer `auto`: which model it stands for, and when to suggest it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ownwords.classify.training.given import Offered
from ownwords.classify.training.options import ClassifierOptions
from ownwords.classify.training.targets import Targets
from ownwords.jobs.opening import check_prompt_type
from ownwords.runtime.naming import option
from ownwords.runtime.options import listed
from ownwords.storage.hub import Fetch, hub_files
from ownwords.storage.transformer_files import unusable_if_failing

if TYPE_CHECKING:
    from ownwords.encoders.transformer.encoder import TransformerEncoder

logger = logging.getLogger(__name__)

# Where a pretrained model gains most.
_SHORT_TEXT = 300  # Characters, on average.
_FEW_LABELS = 50  # For each class, on average.


@dataclass(frozen=True)
class PinnedModel:
    """A hub model at one commit, so that what is downloaded never changes."""

    repository: str
    revision: str
    megabytes: int
    licence: str
    reads: str  # The texts that it is chosen for.
    int8: bool  # Only if benchmarks/transformer_int8.py finds that it costs no accuracy.

    def files(self) -> Fetch:
        """Return its files, each downloaded when it is first asked for."""
        return hub_files(self.repository, self.revision)


ENGLISH = PinnedModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    megabytes=91,
    licence="Apache-2.0",
    reads="to be in English",
    int8=False,
)
MULTILINGUAL = PinnedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    megabytes=480,
    licence="Apache-2.0",
    reads="to be in other languages",
    int8=True,
)


def open_auto_transformer(
    texts: Sequence[str], options: ClassifierOptions
) -> tuple[str, "TransformerEncoder"]:
    """Return the name of the model for these texts, and the model."""
    from ownwords.encoders.transformer.encoder import means_gpu
    from ownwords.encoders.transformer.files import read_transformer

    check_prompt_type(options.prompt)
    model = _choose_model(texts)
    int8 = model.int8 and not means_gpu(options.device)
    return model.repository, read_transformer(model.repository, model.files(), options.prompt, int8)


def _choose_model(texts: Sequence[str]) -> PinnedModel:
    """Choose by the texts' language, and say which before its weights are downloaded."""
    from ownwords.encoders.transformer.english import are_english
    from ownwords.encoders.transformer.settings import read_tokenizer

    with unusable_if_failing(repr(ENGLISH.repository)):
        tokenizer = read_tokenizer(ENGLISH.files(), "")
        if tokenizer is None:
            raise ValueError("it has no tokenizer.json")
    model = ENGLISH if are_english(texts, tokenizer.backend.get_vocab()) else MULTILINGUAL
    logger.info(
        f"The texts seem {model.reads}, so the transformer is {model.repository} at revision "
        f"{model.revision[:7]}: {model.megabytes} MB, downloaded once; licence {model.licence}."
    )
    return model


def suggest_transformer(offered: Offered, targets: Targets) -> None:
    """Say that a transformer would help, if the texts are short and the labels few."""
    given = offered.transformers or offered.encoders
    if given or listed(offered.options.method) != ["auto"]:
        return
    labels_a_class = targets.counts.sum() / len(targets.classes)
    if offered.mean_length <= _SHORT_TEXT and labels_a_class <= _FEW_LABELS:
        logger.info(
            "With short texts and few labels per class, a pretrained model often helps: try "
            f"{option('transformer', 'auto')}, which downloads one."
        )
