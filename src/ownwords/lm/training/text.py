"""What a language model learns from: its texts as streams of tokens, and what it starts from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from ownwords.lm.base import LexiconModel
from ownwords.lm.lexicon import END, UNKNOWN, Lexicon
from ownwords.lm.perplexity import perplexity_of
from ownwords.lm.training.options import LanguageModelOptions, or_default
from ownwords.lm.training.sizes import SIZES
from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.trainer import Epoch
from ownwords.storage.spool import Spool
from ownwords.text.corpus import Corpus
from ownwords.vectors.matching import check_language
from ownwords.vectors.training.starts import starting_vectors
from ownwords.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from ownwords.lm.lstm.model import LstmModel

logger = logging.getLogger(__name__)
_WINDOW = 2  # Of the vectors' training: near words say most about what comes next.


class ValidationPerplexity(TypedDict):
    """How a trained model did on the text that training did not see."""

    perplexity: float
    tokens: int
    unknown_rate: float


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingText:
    """The data of a `LanguageTrainer`. Every stream opens with END."""

    lexicon: Lexicon
    stream: Spool
    size: int  # The stream's tokens that training sees. Any others are for validation.
    valid: Spool | None = None
    pretraining: Spool | None = None
    complete: bool = False  # Whether the lexicon holds every word that will ever be scored.
    vectors: WordVectors | None = None  # The user's.
    init: "LstmModel | None" = None  # The model to go on from.
    # The trials of a comparison share the vectors of each start and width.
    _starts: dict[tuple[str, int], WordVectors] = field(default_factory=dict, init=False)

    @property
    def held_out(self) -> tuple[Spool, range] | None:
        """The validation tokens as a span of a stream, whose first token is only context."""
        if self.valid is not None:
            return self.valid, range(len(self.valid))
        span = range(self.size - 1, len(self.stream))
        return (self.stream, span) if len(span) > 1 else None

    def validation(
        self, model: LexiconModel, epochs: Sequence[Epoch]
    ) -> ValidationPerplexity | None:
        """Describe the best epoch's validation, or else score the held-out tokens now."""
        if self.held_out is None:
            return None
        stream, span = self.held_out
        ids = stream.read(span.start + 1, span.stop)
        if model.size < len(self.lexicon):  # Pruning has removed words.
            ids = np.maximum(model.lexicon.tokens.find(self.lexicon.tokens.spans), UNKNOWN)[ids]
        by_epoch = [epoch.validation_loss for epoch in epochs if epoch.validation_loss is not None]
        if by_epoch and self.init is None:  # The model to go on from may have beaten every epoch.
            loss = min(by_epoch)
        else:
            losses, _ = model.losses(ids, apart=False)
            loss = float(losses.mean())
        return {
            "perplexity": perplexity_of(loss),
            "tokens": len(ids),
            "unknown_rate": float((ids == UNKNOWN).mean()),
        }

    def counts(self) -> Ints:
        """Count the tokens that training sees."""
        unseen = np.r_[END, self.stream.read(self.size)]
        return self.lexicon.count(self.stream) - np.bincount(unseen, minlength=len(self.lexicon))

    def embedding_dim(self, options: LanguageModelOptions) -> int:
        """Return the width of a new LSTM's embeddings: the vectors', the option, or the size's."""
        if self.vectors is not None:
            return self.vectors.dim
        return or_default(options.dim, SIZES[options.size or "small"].shape.embedding_dim)

    def vectors_for(self, start: str, dim: int, seed: int) -> WordVectors | None:
        """Return the vectors of that start, made on the first call; None for a random one."""
        if start == "random":
            return None
        if (start, dim) not in self._starts:
            self._starts[start, dim] = self._make_vectors(start, dim, seed)
        return self._starts[start, dim]

    def _make_vectors(self, start: str, dim: int, seed: int) -> WordVectors:
        """Vectors learn from the model's own tokens, so the line end and <unk> get some too."""
        lexicon = self.lexicon
        pretraining = () if self.pretraining is None else self.pretraining.pieces()
        tokens = Spool.of(chain(self.stream.pieces(self.size), pretraining), np.int32)
        counts = lexicon.count(tokens)
        if start == "in-domain":
            logger.info("First, word vectors are trained on the training and pretraining texts.")
        elif self.vectors is not None:
            words = np.arange(END + 1, len(lexicon))
            check_language(self.vectors, lexicon.tokens.take(words), counts[words])
        one_text = np.array([0, len(tokens)])
        corpus = Corpus(lexicon.tokenizer, lexicon.tokens, counts, tokens, one_text)
        vectors = starting_vectors(start, self.vectors, corpus, seed, dim, window=_WINDOW)
        assert vectors is not None
        _check_coverage(vectors, lexicon, start)
        return vectors


def _check_coverage(vectors: WordVectors, lexicon: Lexicon, start: str) -> None:
    rows, _ = vectors.lookup(lexicon.tokens)
    lengths = np.linalg.norm(rows, axis=1)
    lengths = lengths[lengths > 0]
    if not len(lengths):
        raise InputError("The vectors hold none of the model's tokens. Give others.")
    logger.info(
        f"The {start} vectors cover {len(lengths):,} of {len(lexicon):,} tokens, with a median "
        f"length of {np.median(lengths):.2f}."
    )
