"""What a model makes of each named class: its share of the texts, its words, and typical texts.

Without labels, this is all that a user can judge the model by.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ownwords.classify.evaluating.mistakes import shortened
from ownwords.classify.losses import to_probabilities
from ownwords.encoders.bags.spelling import words_of
from ownwords.runtime.arrays import Array
from ownwords.selection.assessment import Assessment
from ownwords.selection.summary.result_types import ClassProfile, ClassProfiles
from ownwords.selection.winner.refit import Refit
from ownwords.text.documents import Documents
from ownwords.text.key_phrases import telling_scores
from ownwords.vectors.matching import is_word

_WORDS, _TYPICAL, _MISFITS = 8, 3, 8
_MISFIT_SHARE = 0.1  # The words of the misfits are those of so many of the texts.
_TEXT_LENGTH = 240


def class_profiles(refit: Refit, assessment: Assessment) -> ClassProfiles | None:
    """Describe the model's answers on the unlabelled sample, if names gave it its start."""
    study, start = refit.study, refit.study.start
    if start is None or not len(study.data.sample):
        return None
    texts = _encoded_sample(refit, assessment)
    scores = np.stack([member.scores(texts, study.workers) for member in refit.members])
    logits = refit.calibration.logits(scores)
    probabilities = to_probabilities(logits, multi=False)
    chosen = refit.decision.choose(probabilities).indices
    fit = (logits - logits.mean(1, keepdims=True))[np.arange(len(texts)), chosen]
    best_first = np.argsort(-fit, kind="stable")

    words = _TellingWords(texts)
    descriptions = {named.name: named.description for named in study.named}
    profiles: list[ClassProfile] = [
        {
            "label": label,
            "description": descriptions.get(label, ""),
            "share": float((chosen == column).mean()),
            "matches": float(start.matches.texts[column] / len(start.probabilities)),
            "words": words.of(chosen == column),
            "texts": _quoted(texts, best_first[chosen[best_first] == column][:_TYPICAL]),
        }
        for column, label in enumerate(study.targets.classes)
    ]
    return {
        "texts": len(texts),
        "classes": sorted(profiles, key=lambda profile: -profile["share"]),
        "misfit_words": words.of(fit <= np.quantile(fit, _MISFIT_SHARE)),
        "misfits": _quoted(texts, best_first[::-1][:_MISFITS]),
    }


def _encoded_sample(refit: Refit, assessment: Assessment) -> Documents:
    """Return the unlabelled texts that every slow member has already read, with its vectors."""
    study = refit.study
    learners = [study.learner(assessment.candidates[name]) for name in refit.names]
    samples = [study.data.sample, *(one.sample for one in learners if one.sample is not None)]
    texts = study.data.sample.take(np.arange(min(map(len, samples))))
    precomputed = {
        encoder: vectors[: len(texts)]
        for sample in samples
        for encoder, vectors in sample.precomputed.items()
    }
    return replace(texts, precomputed=precomputed)


class _TellingWords:
    """Finds the words that set some of the texts apart from the others."""

    def __init__(self, texts: Documents) -> None:
        self._words, presence = words_of(texts)
        self._by_word = csr_array(presence.T)
        self._totals = self._by_word.sum(1)
        self._is_word = is_word(self._words)

    def of(self, is_inside: Array) -> list[str]:
        """Return the most telling words of the marked texts."""
        counts = self._by_word @ is_inside.astype(np.float32)
        inside = counts / max(np.count_nonzero(is_inside), 1)
        outside = (self._totals - counts + 1) / (np.count_nonzero(~is_inside) + 1)
        scores = telling_scores(inside, outside)
        scores *= self._is_word & (counts > 1)
        best = np.argsort(-scores, kind="stable")[:_WORDS]
        return list(self._words.take(best[scores[best] > 0]))


def _quoted(texts: Documents, rows: Array) -> list[str]:
    return [shortened(texts[row], _TEXT_LENGTH) for row in rows.tolist()]
