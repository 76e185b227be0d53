"""How the training text writes its words: their case, and the spaces between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.lm.writing.rules import (
    ENDS_SENTENCE,
    JOINS_LEFT,
    JOINS_RIGHT,
    QUOTE,
    cut,
    usual_habits,
)
from ownwords.runtime.arrays import Bytes, Floats, Ints, check_indices
from ownwords.storage.saved import Saved, State
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Vocabulary

LINE_START = ""  # The word before a line's first. It is number 0.
NO_SPACE, SPACE = 0, 1
RARE_CAPITAL = 0.1  # The share of capitals that is assumed of a word before it has been seen.


def pair_key(first: Ints | int, second: Ints | int) -> Ints:
    """Make one number of two words' numbers. It is negative if either is."""
    return np.left_shift(first, 32, dtype=np.int64) | second


@dataclass(frozen=True, eq=False)
class Exceptions:
    """A value for each pair of words that is not written as each word alone would be."""

    keys: Ints  # Sorted.
    values: Ints

    def of(self, keys: Ints) -> list[int]:
        """Return each pair's value, or -1."""
        if not len(self.keys):
            return [-1] * len(keys)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return list(np.where(self.keys[places] == keys, self.values[places], -1).tolist())

    def state(self) -> State:
        """Return the two arrays."""
        return {"keys": self.keys, "values": self.values}

    @classmethod
    def from_state(cls, state: State, choices: int) -> Self:
        """Check and rebuild what `state` returned. Values lie below `choices`."""
        saved = Saved(state, "keys", "values")
        keys = saved.array("keys", "int64", None)
        if (np.diff(keys, prepend=-1) <= 0).any():
            raise ValueError("its pairs of words are not in order")
        return cls(keys, check_indices(saved.array("values", "int32", len(keys)), choices))


@dataclass(frozen=True, eq=False, kw_only=True)
class Writing:
    """Turns a model's lower-case tokens back into text. See `learn_writing`."""

    words: Vocabulary  # As the tokeniser gives them. The next three arrays have a value for each.
    usual_forms: Ints  # How it is written inside a sentence.
    capitals: Floats  # How often it has a capital there.
    habits: Bytes  # The bits of `rules`.
    forms: Vocabulary
    first_forms: Exceptions  # "New" before "york".
    second_forms: Exceptions  # "Square" after "times".
    spaces: Exceptions  # None in "check-".

    @classmethod
    def guessed(cls, prompt: str) -> Self:
        """Stand in for a model that saved none. Sentences get capitals if the prompt has any."""
        words = Vocabulary([LINE_START, ".", "!", "?"])
        habits = np.array([0, JOINS_LEFT, JOINS_LEFT, JOINS_LEFT], np.uint8)
        if prompt != prompt.lower():
            habits |= ENDS_SENTENCE
        none = Exceptions(np.zeros(0, np.int64), np.zeros(0, np.int32))
        return cls(
            words=words,
            usual_forms=np.arange(len(words)),
            capitals=np.full(len(words), RARE_CAPITAL),
            habits=habits,
            forms=words,
            first_forms=none,
            second_forms=none,
            spaces=none,
        )

    def capital_shares(self, words: list[str]) -> Floats:
        """Return how often each of these words has a capital inside a sentence."""
        ids = self.words.find(words)
        return np.where(ids >= 0, self.capitals[ids], RARE_CAPITAL)

    def starts_sentence(self, before: str) -> bool:
        """Tell whether any word would get a capital after this text."""
        previous = _last_word(before)
        return bool(self._habits_of(previous, self.words.find([previous])[0]) & ENDS_SENTENCE)

    def write(self, before: str, texts: list[str], keep_spaces: bool = False) -> list[str]:
        """Rewrite each of a model's texts as it would be written after the text `before`.

        A space is only ever taken away, and with `keep_spaces` not even that.
        """
        previous = _last_word(before)
        in_quotes = before.count(QUOTE) % 2 == 1
        return [self._write(previous, text, in_quotes, keep_spaces) for text in texts]

    def _write(self, previous: str, text: str, in_quotes: bool, keep_spaces: bool) -> str:
        new_words, spaced = cut(text)
        words = [previous, *new_words]
        ids = self.words.find(words)
        pairs = pair_key(ids[:-1], ids[1:])
        first_forms = [*self.first_forms.of(pairs[1:]), -1]
        second_forms = self.second_forms.of(pairs)
        spaces = self.spaces.of(pairs)

        parts = []
        before = (
            _quote_habits(in_quotes) if previous == QUOTE else self._habits_of(previous, ids[0])
        )
        for place, (word, number) in enumerate(zip(new_words, ids[1:].tolist(), strict=True)):
            if word == QUOTE:
                in_quotes = not in_quotes
                habits = _quote_habits(in_quotes)
            else:
                habits = self._habits_of(word, number)
            wants_space = not (before & JOINS_RIGHT or habits & JOINS_LEFT)
            if spaces[place] >= 0:
                wants_space = spaces[place] == SPACE
            if spaced[place] and (wants_space or keep_spaces):
                parts.append(" ")

            usual_form = self.usual_forms[number] if number >= 0 else -1
            choices = (first_forms[place], second_forms[place], usual_form)
            form = next((self.forms[choice] for choice in choices if choice >= 0), word)
            if before & ENDS_SENTENCE and form.islower():
                form = form.capitalize()
            parts.append(form)
            before = habits
        return "".join(parts)

    def _habits_of(self, word: str, number: int) -> int:
        return int(self.habits[number]) if number >= 0 else usual_habits(word)

    def state(self) -> State:
        """Return the words, their forms, and the exceptions."""
        return {
            "words": self.words.state(),
            "usual_forms": self.usual_forms,
            "capitals": self.capitals,
            "habits": self.habits,
            "forms": self.forms.state(),
            "first_forms": self.first_forms.state(),
            "second_forms": self.second_forms.state(),
            "spaces": self.spaces.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check and rebuild what `state` returned."""
        by_word = ("words", "usual_forms", "capitals", "habits")
        saved = Saved(state, *by_word, "forms", "first_forms", "second_forms", "spaces")
        words = Vocabulary.from_state(saved.part("words"))
        forms = Vocabulary.from_state(saved.part("forms"))
        capitals = saved.array("capitals", "float32", len(words))
        if not len(words) or words[0] != LINE_START or not ((capitals > 0) & (capitals <= 1)).all():
            raise ValueError("its record of how words are written is not valid")
        return cls(
            words=words,
            usual_forms=check_indices(saved.array("usual_forms", "int32", len(words)), len(forms)),
            capitals=capitals,
            habits=saved.array("habits", "uint8", len(words)),
            forms=forms,
            first_forms=Exceptions.from_state(saved.part("first_forms"), len(forms)),
            second_forms=Exceptions.from_state(saved.part("second_forms"), len(forms)),
            spaces=Exceptions.from_state(saved.part("spaces"), SPACE + 1),
        )


def _last_word(text: str) -> str:
    words = cut(Tokenizer().normalise(text[-200:]), last=1).words
    return words[0] if words else LINE_START


def _quote_habits(opens: bool) -> int:
    return JOINS_RIGHT if opens else JOINS_LEFT
