"""The share of a text's wording that one class has used, as `ClassWords.coverage` has it."""

import numpy as np

from ownwords.classify.fused._features import number_of
from ownwords.classify.fused.layout import Scratch, Wording
from ownwords.classify.novelty.class_words import HASH_MULTIPLIER
from ownwords.runtime.arrays import Bytes
from ownwords.runtime.kernels import inline


@inline
def _hash_of(word: Bytes) -> np.uint64:
    total, power = np.uint64(0), HASH_MULTIPLIER
    for byte in word:
        total += np.uint64(byte) * power
        power *= HASH_MULTIPLIER
    return total >> np.uint64(32)


@inline
def coverage_of(wording: Wording, scratch: Scratch, words: int) -> np.float32:
    """Measure the text whose distinct words are listed in `scratch.firsts`."""
    by_class, whole = scratch.by_class[: wording.width], np.float32(0)
    for column in range(len(by_class)):
        by_class[column] = 0
    for token in scratch.firsts[:words]:
        word = scratch.text[scratch.spans[0, token] : scratch.spans[1, token]]
        row = number_of(wording.rows, _hash_of(word) + np.uint64(1))
        whole += wording.weights[row]
        for entry in range(wording.offsets[row], wording.offsets[row + np.uint64(1)]):
            by_class[wording.classes[entry]] += wording.credits[entry]
    best = np.float32(0)
    for covered in by_class:
        best = max(best, covered)
    return best / whole if best else best
