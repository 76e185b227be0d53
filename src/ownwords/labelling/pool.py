"""A pile of texts, read and encoded once for a whole round of labelling."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ownwords.classify.training.encoding import cache_for, encode_through
from ownwords.classify.training.given import GivenEncoder
from ownwords.classify.training.unlabelled.from_names import NameVectors, start_probabilities
from ownwords.classify.training.unlabelled.neighbour_graph import NeighbourGraph
from ownwords.encoders.training.content import ContentSettings, learn_content
from ownwords.runtime.arrays import Array, Floats, Ints, runs_of
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import listening, task
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL, Workers, computing
from ownwords.text.corpus import Corpus
from ownwords.text.documents import Documents
from ownwords.text.duplicates import near_duplicates
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.neighbours import lengths_of, nearest

logger = logging.getLogger(__name__)

_MOST_ENCODED = 100_000  # Texts. The others can only be found by a search.
_MOST_LEARNED_FROM = 30_000
_TRANSFORMER_TEXTS = 2000, 12_000  # It reads at least and at most so many, if there are.
_TRANSFORMER_CHARACTERS = 1_200_000
_GRAPH_TEXTS = 4000
_NEAR_COPY = 0.8  # Lower, and short texts that differ in their key word would be joined.


class Pool:
    """The texts, in a random order, and the vectors of the first ones in that order.

    It holds no label, and threads may share it.

    Attributes
    ----------
    order
        The rows that are not blank, shuffled.
    vectors
        Those of `order`'s first rows, centred and of length 1.
    families
        A number for each row, which its copies and near copies share.
    graph
        Of the first of `vectors`, to guess labels on.
    """

    def __init__(self, texts: Sequence[str], run: Run, transformer: GivenEncoder | None) -> None:
        self.texts, self.seed = texts, run.seed
        self._transformer = None if transformer is None else _Transformer(transformer)
        with computing(run.threads) as workers:
            corpus = Corpus.build(texts, Tokenizer(), workers)
            has_tokens = np.flatnonzero(np.diff(corpus.offsets))
            if not len(has_tokens):
                raise InputError(
                    "The texts contain no words. Check that the right column was chosen."
                )
            self.order = np.random.default_rng(run.seed).permutation(has_tokens)
            with task("Finding near copies"):
                self.families = _families(corpus, workers)

            documents = _documents(texts, corpus, self.order[:_MOST_ENCODED], workers)
            counts = documents.counts[:_MOST_LEARNED_FROM]
            self._ngrams = documents.ngrams
            settings = ContentSettings.suiting(counts)
            self._content = learn_content(counts, self._ngrams, settings, run.seed, workers)

            if self._transformer is not None:
                documents = self._transformer.affordable(documents)
            parts = self._parts(documents, workers)
            self._centres = [part[part.any(1)].mean(0) for part in parts]
            self._sample = documents.take(np.arange(min(len(documents), _GRAPH_TEXTS)))
            self._sample_parts = [part[:_GRAPH_TEXTS].copy() for part in parts]
            self.vectors = self._joined(parts)
            self.graph = NeighbourGraph(self.vectors[:_GRAPH_TEXTS], workers)

        self._places = np.full(len(texts), -1)
        self._places[self.order[: len(self.vectors)]] = np.arange(len(self.vectors))
        # What has been worked out once. An entry never changes, so threads need no lock.
        self._other_vectors: dict[int, Floats] = {}
        self._guesses: dict[tuple[str, ...], Floats] = {}

    def vectors_of(self, rows: Iterable[int]) -> Floats:
        """Return the vectors of any rows. Those outside `vectors` are encoded when first needed."""
        wanted = np.fromiter(rows, np.int64)
        vectors = self.vectors[self._places[wanted]]
        outside = self._places[wanted] < 0
        others = wanted[outside].tolist()
        if new := [row for row in others if row not in self._other_vectors]:
            encoded = self.encode([self.texts[row] for row in new])
            self._other_vectors.update(zip(new, encoded, strict=True))
        if others:
            vectors[outside] = [self._other_vectors[row] for row in others]
        return vectors

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return vectors like the pool's own for any texts; zeros if no word is known."""
        with listening(None):
            return self._joined(self._parts(self._read(texts), SERIAL))

    def like(self, example: int | str, count: int) -> list[int]:
        """Return the rows nearest in meaning to a row or a text, the nearest first."""
        query = self.encode([example]) if isinstance(example, str) else self.vectors_of([example])
        if not query.any():
            return []
        rows = self.order[nearest(query, self.vectors, count + 1).rows[0]].tolist()
        return [row for row in rows if row != example][:count]

    def guesses_from(self, class_texts: Sequence[str]) -> Floats:
        """Return (the graph's rows, classes): probabilities from the classes' names alone."""
        key = tuple(class_texts)
        if key not in self._guesses:
            with listening(None):
                names = self._read(class_texts)
                parts = zip(self._parts(names, SERIAL), self._sample_parts, strict=True)
                embedded = [NameVectors(*part, pretrained=i > 0) for i, part in enumerate(parts)]
                self._guesses[key] = start_probabilities(names, self._sample, embedded)
        return self._guesses[key]

    def is_apart_from(self, rows: Iterable[int]) -> Array:
        """Mark the places in `order` that hold neither one of these rows nor a near copy."""
        return ~np.isin(self.families[self.order], self.families[np.fromiter(rows, np.int64)])

    def _read(self, texts: Sequence[str]) -> Documents:
        return Documents.read(texts, Tokenizer(), self._ngrams)

    def _parts(self, documents: Documents, workers: Workers) -> list[Floats]:
        """Return each encoder's vectors: those of `content`, and of any transformer."""
        parts = [self._content.encode(documents, workers)]
        if self._transformer is not None:
            parts.append(self._transformer.encode(workers, documents.texts))
        return parts

    def _joined(self, parts: list[Floats]) -> Floats:
        """Centre the parts in place, and let each count alike."""
        for part, centre in zip(parts, self._centres, strict=True):
            np.subtract(part, centre, out=part, where=part.any(1, keepdims=True))
            part /= lengths_of(part)
        joined = parts[0] if len(parts) == 1 else np.hstack(parts)
        joined /= lengths_of(joined)
        return joined


class _Transformer:
    """A pretrained encoder, which is too slow to read a large pool whole."""

    def __init__(self, given: GivenEncoder) -> None:
        self._given = given
        cache = cache_for(given.model, given)
        self.encode = partial(encode_through, cache, given.model, given.name)

    def affordable(self, documents: Documents) -> Documents:
        """Return the first texts, as many as it can read in reasonable time."""
        characters = np.cumsum([len(text) for text in documents])
        count = int(np.searchsorted(characters, _TRANSFORMER_CHARACTERS).clip(*_TRANSFORMER_TEXTS))
        if warning := self._given.model.misfit(documents[:500]):
            logger.warning(warning)
        if count >= len(documents):
            return documents
        logger.info(
            f"{self._given.name} reads {count:,} of the texts, drawn at random. The suggestions "
            "come from those."
        )
        return documents.take(np.arange(count))


def _documents(texts: Sequence[str], corpus: Corpus, rows: Ints, workers: Workers) -> Documents:
    """Return some rows of the corpus, with the counts of their n-grams."""
    ngrams = Ngrams.learn(corpus)
    ids, offsets = runs_of(*corpus.ids(0, len(corpus)), rows)
    counts = ngrams.count(corpus, workers)[rows]
    chosen = [texts[row] for row in rows.tolist()]
    return Documents(chosen, corpus.vocabulary, ids, offsets, ngrams, counts)


def _families(corpus: Corpus, workers: Workers) -> Ints:
    pairs = near_duplicates(corpus, _NEAR_COPY, workers=workers)
    links = coo_array((pairs.similarities, (pairs.rows, pairs.earlier)), (len(corpus),) * 2)
    return connected_components(links, directed=False)[1]
