"""Learn which pairs of words to join, as word2phrase does (Mikolov et al. 2013).

The score is normalised pointwise mutual information (Bouma 2009): 0 for words that meet by chance,
and 1 for words that never part. Unlike word2phrase's own, its scale is the same in any corpus.
"""

import logging
from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array, csr_array

from ownwords.runtime.arrays import Array, Ints, offsets_of, ranges_of
from ownwords.runtime.progress import task
from ownwords.storage.sparse_sums import SparseSums
from ownwords.text.corpus import Corpus
from ownwords.text.key_phrases import empty_words
from ownwords.text.languages import language_of
from ownwords.text.phrases import Phrases, neighbours

logger = logging.getLogger(__name__)
LEAST_SCORE = 0.4
LEAST_COUNT = 10
_STRETCH = 1 << 21  # Tokens that are counted at once, and pairs that are summed at once.
_MEMORY = 16 << 20  # Bytes of counts, beyond which they go to disk.
_EXAMPLES = 8


def learn_phrases(corpus: Corpus, min_count: int, known: Phrases | None = None) -> Phrases | None:
    """Return the phrases of a corpus of single words, commonest first, after any `known` ones.

    Each new one is still joined `min_count` times where phrases overlap, so it gets a vector.
    """
    kept = () if known is None else known.pairs
    is_known = set(kept).__contains__
    found = [pair for pair in scored_pairs(corpus, min_count) if not is_known(pair)]
    while found:
        uses = _uses(Phrases((*kept, *found)), corpus)[len(kept) :]
        if uses.min() >= min_count:
            found = [found[number] for number in np.argsort(-uses, kind="stable")]
            examples = ", ".join(map("_".join, found[:_EXAMPLES]))
            logger.info(f"Phrases learned: {len(found):,}. The commonest: {examples}.")
            return Phrases((*kept, *found))
        found = [pair for pair, count in zip(found, uses, strict=True) if count >= min_count]
    if known is None:
        logger.warning(
            f"No two words stand together {max(min_count, LEAST_COUNT)} times and far more often "
            "than by chance, so there are no phrases. More text may have some."
        )
    return known


def scored_pairs(corpus: Corpus, min_count: int) -> Iterator[tuple[str, str]]:
    """Yield the pairs of neighbours that are common enough, and score above `LEAST_SCORE`."""
    least = max(min_count, LEAST_COUNT)
    ids = _candidates(corpus, least)
    words = list(corpus.vocabulary.take(ids))
    shares = corpus.counts[ids] / max(len(corpus.tokens), 1)
    for firsts, seconds, counts in _pair_counts(corpus, ids):
        is_common = counts >= least
        firsts, seconds = firsts[is_common], seconds[is_common]
        together = counts[is_common] / len(corpus.tokens)
        scores = np.log(together / (shares[firsts] * shares[seconds])) / -np.log(together)
        is_phrase = (scores > LEAST_SCORE) & (firsts != seconds)
        for first, second in zip(firsts[is_phrase], seconds[is_phrase], strict=True):
            yield words[first], words[second]


def _candidates(corpus: Corpus, least: int) -> Ints:
    """Return the ids of the words that may be in a phrase: no stop words, numbers or symbols."""
    stop_words = empty_words(language_of(corpus.vocabulary, corpus.counts))
    common = np.flatnonzero(corpus.counts >= least)
    is_candidate = [
        any(map(str.isalpha, word)) and word.lower() not in stop_words
        for word in corpus.vocabulary.take(common)
    ]
    return common[np.array(is_candidate, bool)]


def _pair_counts(corpus: Corpus, ids: Ints) -> Iterator[tuple[Ints, Ints, Array]]:
    """Yield blocks of (first, second, count) for neighbours among `ids`, as places in `ids`."""
    size = len(ids)
    place_of = np.full(len(corpus.vocabulary), -1, np.int32)
    place_of[ids] = np.arange(size)
    blocks = ranges_of(offsets_of(corpus.counts[ids]), _STRETCH)
    sums = SparseSums(_MEMORY)
    with task("Finding phrases", len(corpus.tokens), "words") as progress:
        for start in range(0, len(corpus.tokens), _STRETCH):
            tokens, bounds = corpus.stretch(start, start + _STRETCH + 1)
            words = place_of.take(tokens)
            at = neighbours(words >= 0, words >= 0, bounds)
            counts = coo_array((np.ones(len(at)), (words[at], words[at + 1])), (size, size)).tocsr()
            for number, (first, last) in enumerate(blocks):
                sums.add(number, counts[first:last])
            progress.advance(min(len(tokens), _STRETCH))
    for number, (first, last) in enumerate(blocks):
        total = sums.total(number, csr_array((last - first, size))).tocoo()
        yield first + total.row, total.col, total.data


def _uses(phrases: Phrases, corpus: Corpus) -> Ints:
    """Count how often each phrase would be joined."""
    uses = np.zeros(len(phrases), np.int64)
    for matches in phrases.find(corpus):
        uses += np.bincount(matches.phrases, minlength=len(phrases))
    return uses
