"""Read a job's texts once, into a lexicon and streams of its tokens."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Self

import numpy as np

from ownwords.lm.lexicon import END, UNKNOWN, Lexicon, read_words
from ownwords.lm.marks import unmarked
from ownwords.lm.training.leaks import LeakFilter
from ownwords.lm.training.options import LanguageModelOptions, or_default
from ownwords.lm.training.text import TrainingText
from ownwords.lm.training.trainer import LanguageTrainer
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import listed
from ownwords.runtime.threads import Workers
from ownwords.storage.spool import Spool
from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.matching import tokenizer_for
from ownwords.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from ownwords.lm.lstm.model import LstmModel

logger = logging.getLogger(__name__)
# Without validation texts, this share of the tokens is held out, within these limits.
_HELD_SHARE, _LEAST_HELD, _MOST_HELD = 0.05, 500, 100_000
_TEXTS_SEARCHED = 200  # For a sign that they are tokenised already.


@dataclass(frozen=True, kw_only=True)
class LanguageInputs:
    """A job's texts, each of which is read once, and its open models."""

    train: Iterable[str]
    valid: Iterable[str] | None = None
    test: Iterable[str] | None = None  # Only kept out of pretraining.
    words_from: Iterable[str] | None = None
    pretrain: Iterable[str] | None = None
    vectors: WordVectors | None = None
    init: "LstmModel | None" = None

    def unmarked(self) -> Self:
        """Return the same inputs, with sentence marks read as the ends of lines."""
        return replace(
            self,
            train=unmarked(self.train),
            valid=None if self.valid is None else unmarked(self.valid),
            test=None if self.test is None else unmarked(self.test),
            words_from=None if self.words_from is None else unmarked(self.words_from),
            pretrain=None if self.pretrain is None else unmarked(self.pretrain),
        )

    def tokenizer(self, name: str | None) -> Tokenizer:
        """Return the tokeniser of the model to go on from, of the vectors, or of that name.

        A language model predicts single words, so it leaves the vectors' phrases out.
        """
        if self.init is not None:
            return self.init.lexicon.tokenizer
        if self.vectors is not None:
            return replace(tokenizer_for(self.vectors, name), phrases=None)
        return Tokenizer(name or "words")


def read_training_text(
    inputs: LanguageInputs,
    options: LanguageModelOptions,
    trainer: LanguageTrainer,
    workers: Workers,
    *,
    complete: bool = False,
) -> TrainingText:
    """Read all the texts. With `complete`, the vocabulary is not cut, so no word is unknown."""
    tokenizer = inputs.tokenizer(options.tokenizer)
    if tokenizer.name == "bpe":
        _refuse_word_limits(inputs, options)

    leaks = LeakFilter()
    train = inputs.train if inputs.pretrain is None else leaks.noting_training(inputs.train)
    if tokenizer.name == "words":
        train = _warning_if_tokenised(train)
    corpus = read_words(train, tokenizer, workers)
    valid = None
    if inputs.valid is not None:
        valid = read_words(leaks.noting_evaluation(inputs.valid), tokenizer)
    if inputs.test is not None:
        deque(leaks.noting_evaluation(inputs.test), maxlen=0)
    if not len(corpus.tokens):
        raise InputError("The texts contain no words. Check that the right column was chosen.")
    if corpus.counts.max() <= min(listed(options.prune), default=0):
        raise InputError(
            f"The first count of {option('prune')} removes every word. Lower it, or add more text."
        )

    if inputs.init is None:
        default_max_words = None if complete else trainer.max_words
        lexicon = _learn_lexicon(corpus, tokenizer, inputs.words_from, options, default_max_words)
    else:
        lexicon = inputs.init.lexicon
    if valid is not None and not len(valid.tokens):
        raise InputError("The validation texts contain no words. Check the file and column.")
    stream = _training_stream(lexicon, corpus)

    size = len(stream)
    if trainer.validates and valid is None:
        size = _hold_out_end(stream, leaks)
    pretraining = None
    if inputs.pretrain is not None:
        texts = leaks.without_evaluation(inputs.pretrain)
        pretraining = _pretraining_stream(texts, lexicon, workers, complete)
    return TrainingText(
        lexicon=lexicon,
        stream=stream,
        size=size,
        valid=None if valid is None else lexicon.stream(valid),
        pretraining=pretraining,
        complete=complete,
        vectors=inputs.vectors,
        init=inputs.init,
    )


def _refuse_word_limits(inputs: LanguageInputs, options: LanguageModelOptions) -> None:
    limits = {
        "max_words": options.max_words,
        "min_count": options.min_count,
        "words_from": inputs.words_from,
    }
    for name, value in limits.items():
        if value is not None:
            raise InputError(
                f"BPE can spell every word, so it has no option {option(name)}. Leave it out."
            )


def _warning_if_tokenised(texts: Iterable[str]) -> Iterator[str]:
    remaining = iter(texts)
    for text in islice(remaining, _TEXTS_SEARCHED):
        yield text
        if " <unk> " in text:
            logger.warning(
                "The texts hold <unk>, so they seem to be tokenised already. To take them as they "
                f"are, give {option('tokenizer', 'whitespace')}."
            )
            break
    yield from remaining


def _learn_lexicon(
    corpus: Corpus,
    tokenizer: Tokenizer,
    words_from: Iterable[str] | None,
    options: LanguageModelOptions,
    default_max_words: int | None,
) -> Lexicon:
    lexicon = Lexicon.learn(
        corpus,
        tokenizer,
        max_words=default_max_words if options.max_words is None else options.max_words,
        min_count=or_default(options.min_count, 1),
        words_from=None if words_from is None else read_words(words_from, tokenizer),
    )
    if options.max_words is None and len(lexicon) == default_max_words:
        logger.warning(
            f"The model keeps the commonest {len(lexicon):,} words, and reads any others as <unk>. "
            f"Change that with {option('max_words')}, or use {option('tokenizer', 'bpe')}. An "
            f"n-gram model to mix it with needs {option('max_words', len(lexicon))} too."
        )
    return lexicon


def _training_stream(lexicon: Lexicon, corpus: Corpus) -> Spool:
    stream = lexicon.stream(corpus)
    tokens = len(stream) - 1
    unknown_rate = lexicon.count(stream)[UNKNOWN] / tokens
    logger.info(
        f"{tokens:,} tokens in {len(corpus):,} lines, with a vocabulary of {len(lexicon):,}; "
        f"{unknown_rate:.2%} are <unk>."
    )
    return stream


def _hold_out_end(stream: Spool, leaks: LeakFilter) -> int:
    """Set the end aside for validation, if the text is long enough. Return the tokens before it."""
    wanted = int(min(_HELD_SHARE * len(stream), _MOST_HELD))
    if wanted < _LEAST_HELD:
        return len(stream)
    # The cut comes after a line's end, if there is one in the first half of what is wanted.
    earliest = len(stream) - wanted
    line_ends = np.flatnonzero(stream.read(earliest, len(stream) - wanted // 2) == END)
    size = earliest + 1 + (int(line_ends[0]) if len(line_ends) else 0)
    held_out = stream.read(size)
    logger.info(f"The last {len(held_out):,} tokens serve for validation, unless you give some.")
    leaks.note_held_out(int(np.count_nonzero(held_out == END)))
    return size


def _pretraining_stream(
    texts: Iterable[str], lexicon: Lexicon, workers: Workers, complete: bool
) -> Spool:
    corpus = read_words(texts, lexicon.tokenizer, workers)
    if not len(corpus.tokens):
        raise InputError("The pretraining texts add no words. Check the file and column.")
    if lexicon.tokenizer.name != "bpe" and not complete:
        outside = lexicon.tokens.find(corpus.vocabulary.spans) < 0
        share = corpus.counts[outside].sum() / len(corpus.tokens)
        if share > 0.001:
            logger.info(
                f"{share:.1%} of the pretraining words are outside the vocabulary. To let the "
                f"model predict them, give those texts to {option('words_from')} too."
            )
    return lexicon.stream(corpus)
