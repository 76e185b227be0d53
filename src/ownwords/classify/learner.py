"""What a classification method is given, and what it must provide."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar, Protocol, Self

from scipy.sparse import csr_array

from ownwords.classify.member import Member
from ownwords.classify.targets import Targets
from ownwords.runtime.errors import InputError
from ownwords.runtime.threads import Workers
from ownwords.text.corpus import Corpus
from ownwords.text.documents import Documents
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Material:
    """All the texts, read once, the labelled ones first. It holds no label."""

    corpus: Corpus
    counts: csr_array
    labelled: Documents

    @classmethod
    def read(
        cls, texts: Sequence[str], unlabelled: Iterable[str], tokenizer: Tokenizer, workers: Workers
    ) -> Self:
        corpus = Corpus.build(chain(texts, unlabelled), tokenizer, workers)
        if not corpus.offsets[len(texts)]:
            raise InputError(
                "The labelled texts contain no words. Check that the right column was chosen."
            )
        ngrams = Ngrams.learn(corpus)
        counts = ngrams.count(corpus, workers)
        own = counts if len(corpus) == len(texts) else counts[: len(texts)]
        ids, offsets = corpus.ids(0, len(texts))
        return cls(corpus, counts, Documents(texts, corpus.vocabulary, ids, offsets, ngrams, own))


class Learner(Protocol):
    """A method. Its constructor does the work that needs no label, once for all splits."""

    encoder_type: ClassVar[type]  # Rebuilds its encoder from a saved model.

    def __init__(self, material: Material, seed: int, workers: Workers) -> None: ...

    def fit(self, documents: Documents, targets: Targets, seed: int, workers: Workers) -> Member:
        """Learn from these rows alone; every choice that uses labels is made in here."""
