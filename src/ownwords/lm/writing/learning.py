"""Learn from some lines how their words are written. Each choice goes to the majority."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.lm.writing.habits import (
    LINE_START,
    RARE_CAPITAL,
    Exceptions,
    Writing,
    pair_key,
)
from ownwords.lm.writing.rules import (
    ENDS_SENTENCE,
    JOINS_LEFT,
    JOINS_RIGHT,
    QUOTE,
    find_words,
    is_word,
    usual_habits,
)
from ownwords.runtime.arrays import Array, Bytes, Ints
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

WRITING_CHARACTERS = 6_000_000  # A sample of this size at most is enough to learn from.
_LEAST_PAIRS = 2  # A pair must be written in its own way this often to be an exception.


@dataclass(frozen=True, kw_only=True)
class _Written:
    """Lines as running tokens. A word is a token in lower case, and a form is one as written."""

    words: Vocabulary
    forms: Vocabulary
    word_of_form: Ints
    plain_forms: Ints  # For each word, the form that is the word itself.
    is_capital: Array  # For each form.
    # For each running token:
    form: Ints
    word: Ints
    previous: Ints  # The word before, or 0 at the start of a line.
    joined: Array  # Whether it touches that word.

    @classmethod
    def of(cls, lines: list[str]) -> Self:
        tokens, offsets = find_words(lines)
        forms, words = Vocabulary(), Vocabulary([LINE_START])
        form = forms.add(tokens)
        fold = Tokenizer().normalise
        # An invisible character folds to nothing, which would be the start of a line.
        word_of_form = words.add(Spans.of(to_bytes(fold(text) or text) for text in forms))
        plain_forms = forms.add(words.spans)
        word_of_form = np.resize(word_of_form, len(forms))
        word_of_form[plain_forms] = np.arange(len(words))
        word = word_of_form[form]
        previous = np.roll(word, 1)
        previous[offsets[:-1][np.diff(offsets) > 0]] = 0
        return cls(
            words=words,
            forms=forms,
            word_of_form=word_of_form,
            plain_forms=plain_forms,
            is_capital=np.array([text[:1].isupper() for text in forms]),
            form=form,
            word=word,
            previous=previous,
            joined=(tokens.starts == np.roll(tokens.ends, 1)) & (previous != 0),
        )

    def count(self, words: Ints, where: Array) -> Ints:
        """Count each word among some of the running tokens."""
        return np.bincount(words[where], minlength=len(self.words))

    def mostly(self, words: Ints, holds: Array, where: Array, otherwise: Array | bool) -> Array:
        """Tell for each word whether something holds of most of those tokens."""
        lead = 2 * self.count(words, where & holds) - self.count(words, where)
        return np.where(lead == 0, otherwise, lead > 0)


def learn_writing(lines: list[str]) -> Writing:
    """Find each word's usual form and spacing, and the pairs of words that depart from them."""
    text = _Written.of(lines)
    habits = _habits(text)
    in_sentence = habits[text.previous] & ENDS_SENTENCE == 0
    usual_forms = _usual_forms(text, in_sentence)
    capitals = text.count(text.word, in_sentence & text.is_capital[text.form])
    capital_shares = (capitals + RARE_CAPITAL) / (text.count(text.word, in_sentence) + 1)

    pairs = pair_key(text.previous, text.word)
    is_pair = text.previous != 0
    is_unusual = text.form != usual_forms[text.word]
    would_join = (habits[text.previous] & JOINS_RIGHT | habits[text.word] & JOINS_LEFT) > 0
    quote = text.words.find([QUOTE])[0]
    unquoted = is_pair & (text.previous != quote) & (text.word != quote)
    return Writing(
        words=text.words,
        usual_forms=usual_forms,
        capitals=capital_shares.astype(np.float32),
        habits=habits,
        forms=text.forms,
        first_forms=_exceptions(
            pairs[1:], text.form[:-1], is_unusual[:-1], is_pair[1:] & in_sentence[:-1]
        ),
        second_forms=_exceptions(pairs, text.form, is_unusual, is_pair & in_sentence),
        spaces=_exceptions(pairs, ~text.joined, text.joined != would_join, unquoted),
    )


def _habits(text: _Written) -> Bytes:
    """Return the bits of `rules` for each word. Only punctuation and the like has any."""
    words = list(text.words)
    is_mark = np.array([word == LINE_START or not is_word(word) for word in words])
    usual = np.zeros(len(words), np.uint8)
    for number in np.flatnonzero(is_mark)[1:].tolist():
        usual[number] = usual_habits(words[number])

    after_word = ~is_mark[text.previous]
    before_word = ~is_mark[text.word] & (text.previous != 0)
    left = text.mostly(text.word, text.joined, after_word, usual & JOINS_LEFT > 0)
    right = text.mostly(text.previous, text.joined, before_word, usual & JOINS_RIGHT > 0)
    # A sentence ends where words that are otherwise in lower case get a capital.
    has_capital = text.is_capital[text.form]
    is_lower = np.array([word.islower() for word in words])
    is_lower &= ~text.mostly(text.word, has_capital, after_word, otherwise=True)
    ends = text.mostly(text.previous, has_capital, is_lower[text.word], otherwise=False)
    bits = left * JOINS_LEFT | right * JOINS_RIGHT | ends * ENDS_SENTENCE
    return np.where(is_mark, bits, 0).astype(np.uint8)


def _usual_forms(text: _Written, in_sentence: Array) -> Ints:
    """Return each word's commonest form inside a sentence. A tie goes to the plain one."""
    votes = 2 * np.bincount(text.form[in_sentence], minlength=len(text.forms))
    votes[text.plain_forms] += 1
    by_word = np.lexsort((-votes, text.word_of_form))
    firsts = np.searchsorted(text.word_of_form[by_word], np.arange(len(text.words)))
    return by_word[firsts].astype(np.int32)


def _exceptions(pairs: Ints, values: Array, is_unusual: Array, where: Array) -> Exceptions:
    """Find the pairs that have one unusual value more often than all others together."""
    unusual = where & is_unusual
    keys, key_numbers = np.unique(pairs[unusual], return_inverse=True)
    choices, counts = np.unique(pair_key(key_numbers, values[unusual]), return_counts=True)
    keys = keys[choices >> 32]
    every = np.sort(pairs[where])
    totals = np.searchsorted(every, keys, "right") - np.searchsorted(every, keys)
    wins = (counts >= _LEAST_PAIRS) & (2 * counts > totals)
    return Exceptions(keys[wins], (choices[wins] & 0xFFFFFFFF).astype(np.int32))
