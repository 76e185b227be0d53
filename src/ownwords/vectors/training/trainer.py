"""From texts and options to finished word vectors, for every method."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import Workers, computing
from ownwords.runtime.trainer import Epoch, Trained
from ownwords.storage.digests import digest
from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Vocabulary
from ownwords.vectors.matching import tokenizer_for
from ownwords.vectors.parts.subwords import Subwords
from ownwords.vectors.training.collocations import learn_phrases
from ownwords.vectors.training.options import VectorOptions
from ownwords.vectors.training.preparation import VectorTraining, prepare_training
from ownwords.vectors.training.resuming import EpochSaver
from ownwords.vectors.training.settings import VectorSettings, settle
from ownwords.vectors.word_vectors import WordVectors

logger = logging.getLogger(__name__)
IDS_IN_MEMORY = 1 << 22  # Bytes. Training reads long stretches, which is as quick from a file.


@dataclass(frozen=True)
class LearnedRows:
    """What a method returns."""

    embeddings: Floats  # One row for each word in training; it may be padded.
    epochs: list[Epoch]
    subwords: Subwords | None = None


@dataclass(frozen=True)
class VectorTrainer:
    """A method of word vectors, as a `runtime.trainer.Trainer`."""

    name: str
    learn: Callable[[VectorTraining], LearnedRows]
    defaults: Mapping[str, float]  # Also says which of the numeric options the method has.

    @property
    def takes(self) -> tuple[str, ...]:
        """The fields of `VectorOptions` that may be set."""
        return (*self.defaults, "phrases", "tokenizer", "init", "update")

    def train(self, texts: Iterable[str], options: VectorOptions, run: Run) -> Trained[WordVectors]:
        """Read `texts` once and train. The tokeniser is by default that of `init`, or `words`."""
        settings = settle(options, self.defaults)
        with computing(run.threads) as workers:
            corpus = _read(texts, options, settings.min_count, workers)
            saver = None
            if run.checkpoint is not None:
                saver = EpochSaver(run.checkpoint, self._checkpoint_key(corpus, settings, run.seed))
            return self._train(prepare_training(corpus, settings, run.seed, workers, saver))

    def train_on_corpus(
        self, corpus: Corpus, options: VectorOptions, seed: int, workers: Workers
    ) -> Trained[WordVectors]:
        """Train on texts that are tokenised already, as one step of some other work."""
        return self._train(prepare_training(corpus, settle(options, self.defaults), seed, workers))

    def _train(self, training: VectorTraining) -> Trained[WordVectors]:
        learned = self.learn(training)
        return Trained(_finished_vectors(training, learned), learned.epochs)

    def _checkpoint_key(self, corpus: Corpus, settings: VectorSettings, seed: int) -> str:
        texts = corpus.tokens.digest(), corpus.offsets, corpus.vocabulary.state()
        numbers = {name: getattr(settings, name) for name in self.defaults}
        init = None if settings.init is None else settings.init.state()
        return digest(texts, (self.name, numbers, seed, settings.plan.update, init))


def _read(texts: Iterable[str], options: VectorOptions, min_count: int, workers: Workers) -> Corpus:
    """Tokenise the texts, joining the phrases of `init` and any that are to be learned."""
    if options.init is None:
        tokenizer = Tokenizer(options.tokenizer or "words")
    else:
        tokenizer = tokenizer_for(options.init, options.tokenizer)
    if options.phrases and not tokenizer.gives_words:
        raise InputError(
            f"Phrases are made of whole words, which the {tokenizer.name} tokenizer does not give. "
            f"Leave out {option('phrases')}, or use {option('tokenizer', 'words')}."
        )
    corpus = Corpus.build(texts, replace(tokenizer, phrases=None), workers, IDS_IN_MEMORY)
    phrases = tokenizer.phrases
    if options.phrases and len(corpus.tokens):
        phrases = learn_phrases(corpus, min_count, known=phrases)
    return corpus if phrases is None else corpus.joined(phrases)


def _finished_vectors(training: VectorTraining, learned: LearnedRows) -> WordVectors:
    """Return the words in training, followed by the starting words that the texts do not hold."""
    init = training.settings.init
    words, counts = training.words, training.counts
    embeddings = learned.embeddings[:, : training.settings.dim]
    if init is not None:
        start = training.starting_rows()
        frozen = ~training.moving
        embeddings[frozen] = start.vectors[frozen[start.has_vector]]  # Scaling had rounded them.
        words = Vocabulary()
        words.add(training.words.spans)
        untrained = words.add(init.vocabulary.spans) >= len(training.words)
        embeddings = np.concatenate([embeddings, init.vectors[untrained]])
        counts = np.pad(counts, (0, int(untrained.sum())))
        if init.pieces is not None or (init.subwords is not None and learned.subwords is None):
            logger.warning(
                "The starting vectors could build unlisted words from parts, and these cannot. To "
                "keep that, use `vectors adapt`, or the subword method for fastText's vectors."
            )
    return WordVectors(
        words,
        embeddings,
        counts=counts,
        subwords=learned.subwords,
        tokenizer=training.corpus.tokenizer,
    )
