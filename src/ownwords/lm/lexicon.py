"""A language model's tokens, and the step from texts to one stream of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ownwords.lm import _layout
from ownwords.runtime.arrays import Ints, offsets_of, read_only
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.storage.saved import Saved, State
from ownwords.storage.spool import Spool
from ownwords.text.bpe import learn_merges, split_words
from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import WORD_START, Tokenizer
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

UNKNOWN, END = 0, 1
SPECIALS = ("<unk>", "</s>")
BEGIN = "<s>"  # Never predicted, so it is no token.
_BYTES = tuple(f"<0x{byte:02X}>" for byte in range(256))  # BPE spells a new character with these.
# Before a script that is written without spaces.
_ADDED_SPACE = re.compile(" (?=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff])")
_STRETCH = 1 << 19  # Words that are turned into tokens at once.
_STREAM_MEMORY = 16 << 20  # Bytes, beyond which a stream goes to disk.


def read_words(texts: Iterable[str], tokenizer: Tokenizer, workers: Workers = SERIAL) -> Corpus:
    """Tokenise texts. Under BPE too, the corpus holds whole words, which a lexicon cuts up."""
    whole_words = Tokenizer() if tokenizer.name == "bpe" else tokenizer
    return Corpus.build(texts, whole_words, workers, _STREAM_MEMORY)


# Released pickles name `Frequencies` and `Lexicon` in this module, and restore their attributes by
# name. So neither the classes nor their attributes may be renamed or moved.


@dataclass(frozen=True, eq=False)
class Frequencies:
    """How often each word occurs in the training text, whether or not it became a token."""

    words: Vocabulary
    counts: Ints

    def of(self, words: Vocabulary) -> Ints:
        """Return the count of each of these words, and 0 for a new one."""
        return np.r_[self.counts, 0][self.words.find(words.spans)]

    def state(self) -> State:
        """Return the words and their counts, for saving."""
        return {"words": self.words.state(), "counts": self.counts}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check and rebuild what `state` returned."""
        saved = Saved(state, "words", "counts")
        words = Vocabulary.from_state(saved.part("words"))
        counts = saved.array("counts", "int64", len(words))
        if (counts < 0).any():
            raise ValueError("it counts a word less often than never")
        return cls(words, counts)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The tokens that a model predicts, and the tokeniser that finds them in a text."""

    tokenizer: Tokenizer
    tokens: Vocabulary  # The two specials come first.
    frequencies: Frequencies | None = None

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        tokenizer: Tokenizer,
        *,
        max_words: int | None = None,
        min_count: int = 1,
        words_from: Corpus | None = None,
    ) -> Self:
        """Keep the commonest words, then those of `words_from`: `max_words` with the specials."""
        frequencies = Frequencies(corpus.vocabulary, corpus.counts)
        if tokenizer.name == "bpe":
            return cls._learn_pieces(frequencies, tokenizer)
        commonest = _commonest(corpus, min_count)
        if not len(commonest):
            raise InputError(
                f"No word occurs {min_count} times, apart from <unk>. Add more text, or lower "
                f"{option('min_count')}."
            )
        further = () if words_from is None else _commonest(words_from, min_count)
        tokens = _joined(SPECIALS, commonest, further)
        return cls(tokenizer, tokens.take(np.arange(len(tokens))[:max_words]), frequencies)

    @classmethod
    def _learn_pieces(cls, frequencies: Frequencies, tokenizer: Tokenizer) -> Self:
        merges = tokenizer.merges
        if merges is None:
            merges = learn_merges(zip(frequencies.words, frequencies.counts.tolist(), strict=True))
        letters = sorted(set().union(*frequencies.words))
        first_letters = [WORD_START + letter for letter in letters]
        tokens = _joined(SPECIALS, _BYTES, letters, first_letters, map("".join, merges))
        return cls(Tokenizer("bpe", merges), tokens, frequencies)

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def unit(self) -> str:
        """What a token is, in the words of a result."""
        return {"bpe": "BPE token", "characters": "character"}.get(self.tokenizer.name, "word")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    def _ids_of_piece(self, piece: str) -> list[int]:
        """Return a BPE piece's own token or, if it has none, those of its bytes."""
        number = self._numbers.get(piece)
        if number is not None:
            return [number]
        plain = " " + piece[1:] if piece.startswith(WORD_START) else piece
        return [self._numbers.get(_BYTES[byte], UNKNOWN) for byte in to_bytes(plain)]

    def spellings(self, words: Vocabulary) -> tuple[Ints, Ints]:
        """Return every word's tokens end to end, and their offsets."""
        if self.tokenizer.merges is None:
            ids = self.tokens.find(words.spans)
            return np.where(ids > END, ids, UNKNOWN).astype(np.int32), np.arange(len(words) + 1)
        spelled = [
            [token for piece in pieces for token in self._ids_of_piece(piece)]
            for pieces in split_words(words, self.tokenizer.merges)
        ]
        ids = np.array([token for word in spelled for token in word], np.int32)
        return ids, offsets_of([len(word) for word in spelled])

    def _stretches(self, corpus: Corpus) -> Iterator[Ints]:
        """Yield the corpus's tokens, with END after every text, some at a time."""
        spellings = self.spellings(corpus.vocabulary)
        text_ends = corpus.offsets[1:]
        for start in range(0, len(corpus.tokens) + 1, _STRETCH):
            stop = start + _STRETCH
            words = corpus.tokens.read(start, min(stop, len(corpus.tokens)))
            first, last = np.searchsorted(text_ends, [start, stop])
            ids, _ = spell_out(words, text_ends[first:last] - start, *spellings)
            yield ids

    def stream(self, corpus: Corpus) -> Spool:
        """Return the corpus as tokens. END follows each text, and precedes the first too."""
        stream = Spool.of([np.array([END])], np.int32, _STREAM_MEMORY)
        for stretch in self._stretches(corpus):
            stream.append(stretch)
        return stream

    def count(self, stream: Spool) -> Ints:
        """Return how often each token occurs in a stream."""
        counts = np.zeros(len(self), np.int64)
        for piece in stream.pieces():
            counts += np.bincount(piece, minlength=len(self))
        return counts

    def spell(self, ids: Sequence[int]) -> str:
        """Write tokens as the text that continues a prompt."""
        tokens = [self.tokens[number] for number in ids]
        if self.tokenizer.name == "characters":
            return "".join(tokens)
        if self.tokenizer.name == "bpe":
            text = b"".join(map(_bytes_of_piece, tokens)).decode("utf-8", "replace")
        else:
            text = "".join(" " + token for token in tokens)
        return text if self.tokenizer.name == "whitespace" else _ADDED_SPACE.sub("", text)

    def state(self) -> State:
        """Return the tokeniser, the tokens and any frequencies, for saving."""
        return {
            "tokenizer": self.tokenizer.state(),
            "tokens": self.tokens.state(),
            "frequencies": None if self.frequencies is None else self.frequencies.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check and rebuild what `state` returned."""
        saved = Saved(state, "tokenizer", "tokens", "frequencies")
        tokens = Vocabulary.from_state(saved.part("tokens"))
        if (tokens[UNKNOWN], tokens[END]) != SPECIALS:
            raise ValueError("its vocabulary lacks the special tokens")
        frequencies = None
        if not saved.is_null("frequencies"):
            frequencies = Frequencies.from_state(saved.part("frequencies"))
        return cls(Tokenizer.from_state(saved.part("tokenizer")), tokens, frequencies)


def spell_out(words: Ints, line_ends: Ints, spellings: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """Return the words' tokens with END at the line ends, and each token's word, or -1.

    `line_ends` counts words, and the last two arguments are what `Lexicon.spellings` returns.
    """
    has_pieces = len(spellings) >= len(offsets)  # Every word has a token at least.
    size = len(line_ends) + (np.diff(offsets)[words].sum() if has_pieces else len(words))
    ids, owners = np.empty(size, np.int32), np.empty(size, np.int64)
    _layout.spell_out(read_only(words), read_only(line_ends), spellings, offsets, ids, owners)
    return ids, owners


def _joined(*parts: Iterable[str] | Vocabulary) -> Vocabulary:
    vocabulary = Vocabulary()
    for part in parts:
        spans = part.spans if isinstance(part, Vocabulary) else Spans.of(map(to_bytes, part))
        vocabulary.add(spans)
    return vocabulary


def _commonest(corpus: Corpus, min_count: int) -> Vocabulary:
    """Return the words that occur often enough, commonest first, without the special ones."""
    frequent = np.count_nonzero(corpus.counts >= min_count)
    order = np.argsort(-corpus.counts, kind="stable")[:frequent]
    is_special = np.isin(order, corpus.vocabulary.find([*SPECIALS, BEGIN]))
    return corpus.vocabulary.take(order[~is_special])


def _bytes_of_piece(piece: str) -> bytes:
    if piece in _BYTES:
        return bytes([_BYTES.index(piece)])
    return to_bytes(piece.replace(WORD_START, " ", 1))
