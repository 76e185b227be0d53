"""Turn a slow encoder into word vectors whose weighted mean imitates it.

Each word starts as the teacher reads it alone, as in model2vec. Ridge regression then moves the
rows so that the mean over each of the user's texts comes close to the teacher's vector for it.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from ownwords.encoders.bags.content import quantise
from ownwords.encoders.bags.mean import MeanEncoder
from ownwords.encoders.bags.weighting import WordWeights
from ownwords.runtime.arrays import Floats, aligned_copy
from ownwords.text.corpus import Corpus
from ownwords.text.documents import Documents
from ownwords.text.vocabulary import Vocabulary
from ownwords.vectors.neighbours import lengths_of, unit_vectors

WORDS = 30_000
DIM = 256
_PENALTY = 0.3  # In units of a text's squared weights.
_STEPS = 25  # Of conjugate gradients.
_WORDS_AS_TEXTS = 50  # In choosing the axes, all the words count as this many texts.


def distil(
    teacher: Callable[[Sequence[str]], Floats],
    corpus: Corpus,
    lessons: Documents,
    spare: Iterable[str] = (),
) -> MeanEncoder:
    """The teacher reads the `lessons`, which may be none. `corpus` gives words and weights."""
    words = _words(corpus, spare)
    weights = WordWeights.count("idf", [corpus]).of(words)
    shares = _weighted_shares(words, weights, corpus)

    # Centre the words' and the texts' vectors, and keep the axes along which they vary most.
    rows = teacher([corpus.tokenizer.spell(word) for word in words])
    rows -= shares @ rows
    targets = teacher(lessons.texts)
    targets -= targets.sum(0) / max(len(targets), 1)
    scatter = targets.T @ targets + _WORDS_AS_TEXTS * (rows.T * shares) @ rows
    axes = np.linalg.eigh(scatter)[1][:, -DIM:]
    rows = rows @ axes
    targets = targets @ axes

    bags = _bags(lessons, words, weights)
    if bags.data.any():
        bags = csr_array(diags_array(1 / lengths_of(bags @ rows)[:, 0]) @ bags)
        penalty = np.float32(_PENALTY * (bags.data**2).sum() / len(lessons))
        rows += _ridge(bags, unit_vectors(targets) - bags @ rows, penalty)

    embeddings, scales = quantise(aligned_copy(rows))
    return MeanEncoder(words, embeddings, weights * scales, unit=True)


def _words(corpus: Corpus, spare: Iterable[str]) -> Vocabulary:
    """Return the corpus's commonest words, and `spare` ones while there is room."""
    words = corpus.vocabulary.take(np.argsort(-corpus.counts, kind="stable")[:WORDS])
    words.add(Vocabulary(dict.fromkeys(spare)).spans)
    return words.take(np.arange(min(len(words), WORDS)))


def _weighted_shares(words: Vocabulary, weights: Floats, corpus: Corpus) -> Floats:
    """Return how much each word would count in the mean of the whole corpus."""
    ids = words.find(corpus.vocabulary.spans)
    amounts = np.bincount(ids[ids >= 0], corpus.counts[ids >= 0], len(words)) * weights
    return (amounts / amounts.sum()).astype(np.float32)


def _bags(texts: Documents, words: Vocabulary, weights: Floats) -> csr_array:
    """Return (texts, words): each word's weight times its count. Other words weigh nothing."""
    tokens = words.find(texts.vocabulary.spans)[texts.ids]
    entries = np.where(tokens >= 0, weights[tokens], 0), tokens.clip(0), texts.offsets
    bags = csr_array(entries, shape=(len(texts), len(words)), copy=True)
    bags.sum_duplicates()
    return bags


def _ridge(matrix: csr_array, targets: Floats, penalty: np.float32) -> Floats:
    """Solve for all columns at once, by conjugate gradients with a diagonal preconditioner."""
    transposed = csr_array(matrix.T)
    diagonal = (transposed * transposed).sum(1)[:, None] + penalty
    residual = transposed @ targets
    solution = np.zeros_like(residual)
    direction = np.zeros_like(residual)
    previous_size = np.float32(1)
    for _ in range(_STEPS):
        preconditioned = residual / diagonal
        size = np.einsum("ij,ij->j", residual, preconditioned).clip(1e-30)
        direction = preconditioned + size / previous_size * direction
        previous_size = size
        image = transposed @ (matrix @ direction) + penalty * direction
        step = size / np.einsum("ij,ij->j", direction, image).clip(1e-30)
        solution += step * direction
        residual -= step * image
    return solution
