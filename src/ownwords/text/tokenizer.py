"""The tokeniser's settings, and the step from a batch of texts to token ids."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from string import whitespace
from typing import Literal, Self, get_args

import numpy as np

from ownwords.runtime.arrays import Array, Bytes, Ints, offsets_of
from ownwords.runtime.errors import InputError
from ownwords.storage.saved import Saved, State
from ownwords.text import _scan
from ownwords.text.phrases import Phrases
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

TokenizerName = Literal["words", "whitespace", "characters", "bpe"]
WORD_START = "▁"  # Opens the first piece of a word under BPE.

# Characters that change how a word looks and not which word it is.
_INVISIBLE = "\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_RESTYLED = "\u0130\u2019\ufb00-\ufdff\ufe70-\ufefc\uff00-\uffef\U0001d400-\U0001d7ff"
_SIMPLER = {"\u2019": "'", "\u0130": "i"}  # The Turkish İ would keep its dot in lower case.
_COSMETIC = re.compile(f"[{_INVISIBLE}{_RESTYLED}]")
_IS_INVISIBLE = re.compile(f"[{_INVISIBLE}]").match
_SPACES = re.compile(r"\s+")
_MODES = {"whitespace": _scan.WHITESPACE, "characters": _scan.CHARACTERS}


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    if character in _SIMPLER:
        return _SIMPLER[character]
    return "" if _IS_INVISIBLE(character) else unicodedata.normalize("NFKC", character)


def plainer(text: str) -> str:
    """Drop the characters that are invisible, and replace those that are only styled."""
    return _COSMETIC.sub(_plain, text)


@cache
def _ascii_space_classes() -> Bytes:
    """Return the classes of characters, with no spaces but the six of ASCII."""
    classes = _scan.CLASSES.copy()
    classes[classes == _scan.SPACE] = _scan.SYMBOL
    classes[list(whitespace.encode())] = _scan.SPACE
    return classes


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens. A `bpe` tokeniser learns its merges from its first corpus."""

    # Released pickles set these two attributes directly, so they keep their names.
    name: str = "words"
    merges: tuple[tuple[str, str], ...] | None = None
    ascii_spaces: bool = False  # Whether only ASCII's spaces end a word, as in KenLM.
    phrases: Phrases | None = None  # `Corpus.build` joins them, where `scan` gives single words.

    def __post_init__(self) -> None:
        if self.name not in get_args(TokenizerName):
            names = ", ".join(get_args(TokenizerName))
            raise InputError(f"There is no tokenizer {self.name!r}. Choose from: {names}.")

    @property
    def mode(self) -> int:
        """How the kernel `_scan.scan` is to cut a text."""
        return _MODES.get(self.name, _scan.WORDS)

    @property
    def classes(self) -> Bytes:
        """The class of each code point, for that kernel."""
        return _ascii_space_classes() if self.ascii_spaces else _scan.CLASSES

    @property
    def gives_words(self) -> bool:
        """Whether a token is a whole word, so that tokens can be joined into phrases."""
        return self.name in ("words", "whitespace")

    def normalise(self, text: str) -> str:
        """Return the text in lower case and one Unicode form; `whitespace` changes nothing."""
        if self.name == "whitespace":
            return text
        if not text.isascii():
            text = unicodedata.normalize("NFC", plainer(text))
        if self.name == "characters":
            text = _SPACES.sub(" ", text)
        return text.lower()

    def scan(self, texts: Sequence[str]) -> tuple[Vocabulary, Ints, Ints]:
        """Return the batch's own vocabulary, its token ids, and each text's number of tokens."""
        vocabulary = Vocabulary()
        return vocabulary, *self.scan_into(vocabulary, texts)

    def scan_into(self, vocabulary: Vocabulary, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Return the token ids and each text's number of them, adding words to `vocabulary`."""
        tokens, offsets = self.cut([self.normalise(text) for text in texts])
        return vocabulary.add(tokens), np.diff(offsets)

    def cut(self, texts: Sequence[str]) -> tuple[Spans, Ints]:
        """Return the tokens just as the texts write them, and each text's offset among them."""
        data, text_starts, text_ends = Spans.of([to_bytes(text) for text in texts])
        bounds = offsets_of(text_ends - text_starts)
        starts, ends = np.empty((2, len(data)), np.int64)  # Only the pages used are ever touched.
        offsets = np.zeros(len(texts) + 1, np.int64)
        _scan.scan(data, bounds, self.mode, self.classes, starts, ends, offsets)
        return Spans(data, starts[: offsets[-1]], ends[: offsets[-1]]), offsets

    def kinds(self, vocabulary: Vocabulary) -> tuple[Array, Array]:
        """Mark the tokens that are less than a word, and those that are only punctuation."""
        skipped = WORD_START if self.name == "bpe" else ""
        first_codes = [ord(word.lstrip(skipped)[:1] or " ") for word in vocabulary]
        classes = _scan.CLASSES[np.array(first_codes, np.int64)]
        partial = (classes == _scan.UNSPACED) | (self.name == "characters")
        punctuation = np.isin(classes, (_scan.SYMBOL, _scan.SPACE))
        if self.name == "whitespace":  # Its tokens are whole words, and may open with a symbol.
            partial[:] = False
            for token in np.flatnonzero(punctuation).tolist():
                punctuation[token] = not any(map(str.isalnum, vocabulary[token]))
        return partial, punctuation

    def spell(self, tokens: str) -> str:
        """Write tokens, given with spaces between, as they stand in a text."""
        if self.phrases is not None:
            return " ".join(map(self.phrases.words_for, tokens.split(" ")))
        if self.name != "bpe":
            return tokens
        return tokens.replace(" ", "").replace(WORD_START, " ").strip()

    def state(self) -> State:
        """Return the name, merges and phrases. Each pair is one string, with a space between."""
        merges = None if self.merges is None else [" ".join(pair) for pair in self.merges]
        state: State = {"name": self.name, "merges": merges}
        if self.ascii_spaces:
            state["ascii_spaces"] = True
        if self.phrases is not None:
            state["phrases"] = self.phrases.spelled()
        return state

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a tokeniser, refusing a name that this release does not know."""
        saved = Saved(state, "name", "merges", "ascii_spaces", "phrases")
        name = saved.choice("name", get_args(TokenizerName))
        if saved.has("phrases"):
            tokenizer = cls(name, phrases=Phrases.parse(saved.items("phrases", str)))
            if not (tokenizer.gives_words and saved.is_null("merges")):
                raise ValueError(f"its {name} tokenizer cannot have phrases")
            return tokenizer
        if saved.is_null("merges"):
            return cls(name, ascii_spaces=saved.has("ascii_spaces") and saved.flag("ascii_spaces"))
        pairs = (merge.split(" ") for merge in saved.items("merges", str))
        return cls(name, tuple((left, right) for left, right in pairs))
