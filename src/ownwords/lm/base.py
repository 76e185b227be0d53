"""What every language model offers, and what those that have a lexicon share."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ownwords.lm.junk.thresholds import JunkThresholds
from ownwords.lm.lexicon import END, UNKNOWN, Frequencies, Lexicon, read_words, spell_out
from ownwords.lm.writing.habits import Writing
from ownwords.lm.writing.rules import unfinished_word
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.batches import batches
from ownwords.runtime.progress import listening
from ownwords.storage.saved import State
from ownwords.text.tokenizer import WORD_START
from ownwords.text.vocabulary import Spans, Vocabulary, from_bytes, to_bytes

# What a model remembers of the tokens that it has read. Each kind has its own type, and callers
# only hand it back. None means that nothing has been read.
Context = Any


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """Some texts' tokens, each text's last being its line end, and the words that they spell."""

    losses: Floats  # In nats, for each token.
    unknown: Array  # For each token, whether it is <unk>.
    offsets: Ints  # Text i owns the tokens from offsets[i] to offsets[i + 1].
    vocabulary: Vocabulary
    words: Ints  # The running words, as ids of `vocabulary`.
    owners: Ints  # For each token, its place in `words`; -1 for a line end.


class Model:
    """A trained language model. Using one changes nothing in it, so threads may share it."""

    method: str
    unit: str  # What a token is, such as "word".
    end: int  # The token that ends a line.
    barred: Sequence[int] = ()  # Tokens that are never suggested.
    frequencies: Frequencies | None = None
    writing: Writing | None = None  # Only a model that `folds` has a use for one.
    junk: JunkThresholds | None = None
    folds = False  # Whether it ignores letter case and spacing.
    reads_spacing = False  # Whether it pays for each white space character, and not just for a gap.
    slowness = 1  # By this factor its batches are smaller than usual.
    device = "auto"
    threads = 1

    @property
    def size(self) -> int:
        """The number of different tokens."""
        raise NotImplementedError

    @property
    def parameters(self) -> int:
        """The number of weights, or of n-grams."""
        raise NotImplementedError

    def on(self, device: str, threads: int) -> Self:
        """Return a view that computes on that device. It shares this model's weights."""
        view = copy(self)
        view.device = device
        view.threads = threads
        return view

    def batches(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Cut texts into batches of the size that suits `score`."""
        return batches(texts, len, self.slowness)

    def score(self, batches: Iterable[Sequence[str]], apart: bool) -> Iterator[Scored]:
        """Score each batch. Unless texts are `apart`, each has those before it as context."""
        raise NotImplementedError

    def prompt(self, text: str) -> list[int]:
        """Return the tokens from the start of a line to the end of `text`."""
        raise NotImplementedError

    def advance(self, ids: Sequence[int], context: Context = None) -> tuple[Floats, Context]:
        """Read on; return the log probability of every next token, and a new context."""
        raise NotImplementedError

    def spell(self, ids: Sequence[int]) -> str:
        """Write tokens as the text that continues a prompt."""
        raise NotImplementedError

    @property
    def token_texts(self) -> Spans:
        """Each token's bytes, in the form that `word_start` has."""
        raise NotImplementedError

    def unfinished(self, line: str) -> str:
        """Return the end of a line that one more letter would be part of."""
        return unfinished_word(line)

    def word_start(self, before: str, typed: str) -> bytes:
        """Return what the tokens after `before` spell first, if a word that begins so follows."""
        raise NotImplementedError

    def state(self) -> State:
        """Return what gives the probabilities, as plain values and arrays. See `state_of`."""
        raise NotImplementedError


class LexiconModel(Model):
    """A model whose tokens are those of a `Lexicon`: every kind but a transformer."""

    end = END
    barred = (UNKNOWN,)

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.unit = lexicon.unit
        self.frequencies = lexicon.frequencies
        self.folds = lexicon.tokenizer.name != "whitespace"

    @property
    def size(self) -> int:
        """The number of tokens in the lexicon, with <unk> and the line end."""
        return len(self.lexicon)

    def splitting_at(self, *, ascii_spaces: bool) -> Self:
        """Return a view that ends words at only the ASCII spaces, or at all of Unicode's."""
        tokenizer = replace(self.lexicon.tokenizer, ascii_spaces=ascii_spaces)
        view = copy(self)
        view.lexicon = replace(self.lexicon, tokenizer=tokenizer)
        return view

    def losses(self, ids: Ints, apart: bool, context: Context = None) -> tuple[Floats, Context]:
        """Return each token's loss, and a context to go on from. The last token is END."""
        raise NotImplementedError

    def lay_out(self, texts: Sequence[str]) -> tuple[Ints, Scored]:
        """Return the texts' tokens, and all about them but their losses."""
        with listening(None):
            corpus = read_words(texts, self.lexicon.tokenizer)
        words, text_offsets = corpus.ids(0, len(texts))
        spellings = self.lexicon.spellings(corpus.vocabulary)
        ids, owners = spell_out(words, text_offsets[1:], *spellings)
        return ids, Scored(
            losses=np.zeros(0),
            unknown=ids == UNKNOWN,
            offsets=np.concatenate([[0], np.flatnonzero(owners < 0) + 1]),
            vocabulary=corpus.vocabulary,
            words=words,
            owners=owners,
        )

    def score(self, batches: Iterable[Sequence[str]], apart: bool) -> Iterator[Scored]:
        """Score each batch, carrying the context from one to the next."""
        context = None
        for texts in batches:
            ids, layout = self.lay_out(texts)
            losses, context = self.losses(ids, apart, context)
            yield replace(layout, losses=losses)

    def prompt(self, text: str) -> list[int]:
        """Return the end of the line before, and then the text's tokens."""
        ids, _ = self.lay_out([text])
        return [END, *ids[:-1].tolist()]

    def spell(self, ids: Sequence[int]) -> str:
        """Write tokens with the spaces that their tokeniser implies."""
        return self.lexicon.spell(ids)

    @property
    def token_texts(self) -> Spans:
        """The tokens as the lexicon has them."""
        return self.lexicon.tokens.spans

    def unfinished(self, line: str) -> str:
        """Return the line's last word if it may go on. For `whitespace`, any word may."""
        if self.folds:
            return unfinished_word(line)
        (data, starts, ends), _ = self.lexicon.tokenizer.cut([line + "a"])
        return from_bytes(data[starts[-1] : ends[-1] - 1].tobytes())

    def word_start(self, before: str, typed: str) -> bytes:
        """Return the letters as the tokeniser would."""
        tokenizer = self.lexicon.tokenizer
        opening = WORD_START if tokenizer.name == "bpe" else ""
        return to_bytes(opening + tokenizer.normalise(typed))
