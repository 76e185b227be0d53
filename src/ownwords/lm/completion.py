"""Suggest the next word or finish the present one, and sample the rest of a line."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, log
from typing import Self, TypedDict

import numpy as np

from ownwords.lm.base import Context, Model
from ownwords.lm.marks import open_line
from ownwords.lm.prefixes import Starts, TokenPath, advance, likeliest, starts_of
from ownwords.lm.writing.habits import Writing
from ownwords.runtime.arrays import Floats
from ownwords.runtime.progress import task
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Vocabulary

LINE_END = "</s>"
_LONGEST = 24  # Tokens in a suggested word.
_MOST_WEIGHED = 30  # Words among which a typed capital chooses, if fewer are wanted.


class WordSuggestion(TypedDict):
    """A word as it is written; </s> is the line's end."""

    word: str
    probability: float
    text: str  # The prompt with that word, spaced as people would.


@dataclass(frozen=True, kw_only=True)
class _Prompt:
    """A prompt, cut where the completion begins."""

    text: str
    before: str  # Its last line, without `typed`.
    typed: str  # The part of a word that is to be finished, if any.
    model: Model
    writing: Writing

    @classmethod
    def of(cls, model: Model, text: str, partial: bool) -> Self:
        line = open_line(text)
        typed = model.unfinished(line) if partial else ""
        return cls(
            text=text,
            before=line[: len(line) - len(typed)],
            typed=typed,
            model=model,
            writing=model.writing or Writing.guessed(text),
        )

    def written(self, spelled: list[str]) -> list[str]:
        """Turn the model's texts into those that follow `before`, without its last spaces."""
        model, before = self.model, self.before
        has_spaces = model.unit == "character"  # As tokens, so it has read any last one.
        if has_spaces and before.endswith(" "):
            spelled = [f" {text.lstrip()}" if text else "" for text in spelled]
        if model.folds:
            spelled = self.writing.write(before, spelled, keep_spaces=has_spaces)
            if "’" in self.text:
                spelled = [text.replace("'", "’") for text in spelled]
        last = before.rstrip(" ")[-1:]
        return [text.lstrip(" ") for text in spelled] if not last or last.isspace() else spelled

    def as_typed(self, word: str) -> str:
        """Return a word that begins with `typed`. Capitals that the user typed are kept."""
        typed = self.typed
        if typed == typed.lower() or word.startswith(typed):
            return word
        rest = self.rest_of(word)
        return typed + (rest.upper() if typed.isupper() and len(typed) > 1 else rest)

    def rest_of(self, text: str) -> str:
        """Return what follows the typed letters in a written text that begins with them."""
        typed = Tokenizer().normalise(self.typed) if self.model.folds else self.typed
        return text.lstrip(" ")[len(typed) :]

    def with_word(self, written: str) -> tuple[str, str]:
        """Return the word, and the whole prompt with it."""
        if not self.typed:
            return written.strip(), self.text.rstrip(" ") + written
        word = self.as_typed(written.strip())
        return word, self.text[: -len(self.typed)] + word

    def has_telling_capital(self) -> bool:
        """Tell whether the typed word has a capital that the model cannot see or explain."""
        has_capital = self.model.writing is not None and self.typed[:1].isupper()
        is_shouted = len(self.typed) > 1 and self.typed.isupper() and self.before.isupper()
        return has_capital and not is_shouted and not self.writing.starts_sentence(self.before)


def suggest(model: Model, text: str, count: int, partial: bool = False) -> list[WordSuggestion]:
    """Return the likeliest next words, the likeliest first.

    With `partial`, they finish the word that the text ends in, and a probability is the share
    among all words that begin so.
    """
    prompt = _Prompt.of(model, text, partial)
    weighs_capital = prompt.has_telling_capital()
    # A likely piece can begin an unlikely word, so more are tried than are wanted.
    tried = max(2 * count, _MOST_WEIGHED if weighs_capital else 0)
    after_space = partial and not prompt.typed and prompt.before[-1:].isspace()
    if after_space:  # Punctuation that would have come before that space is dropped below.
        tried += 8
    found = _words(model, starts_of(model, prompt.before, prompt.typed, tried), tried)
    if prompt.typed:
        found = _real_words(model, found)
    if weighs_capital:
        found = _given_capital(prompt.writing, found)

    suggestions: dict[str, WordSuggestion] = {}
    with_one_space = text.rstrip(" ") + " "
    spelled = sorted(found, key=lambda word: -found[word])
    if prompt.typed:
        spelled = spelled[:count]
    for plain, written in zip(spelled, prompt.written(spelled), strict=True):
        if plain == LINE_END:
            word, completed = LINE_END, text
        else:
            word, completed = prompt.with_word(written)
        if not word or (partial and plain == LINE_END):
            continue
        may_follow_space = word[0].isalnum() or word[0] == '"'
        if after_space and not may_follow_space and not completed.startswith(with_one_space):
            continue
        # A model of pieces may reach one word both with a space and without.
        new = WordSuggestion(word=word, probability=0.0, text=completed)
        suggestions.setdefault(word, new)["probability"] += found[plain]
    return sorted(suggestions.values(), key=lambda suggestion: -suggestion["probability"])[:count]


def sample(
    model: Model,
    text: str,
    *,
    partial: bool = False,
    count: int,
    length: int,
    temperature: float,
    top_p: float,
    seed: int,
) -> list[str]:
    """Return texts that could follow the prompt, once its last spaces are dropped.

    Each stops at the line's end, or after `length` tokens. With `partial`, each begins with the
    rest of the prompt's last word, and there are none if no word begins so.
    """
    prompt = _Prompt.of(model, text, partial)
    paths: list[TokenPath] = []
    if prompt.typed:
        paths = starts_of(model, prompt.before, prompt.typed, model.size).paths
        if not paths:
            return []
        first = np.array([path.log_probability for path in paths])
    else:
        after_prompt = advance(model, model.prompt(prompt.before), None)
    random = np.random.default_rng(seed)
    samples = []
    with task("Sampling", count, "lines") as progress:
        for _ in range(count):
            ids: list[int] = []
            if paths:
                path = paths[_draw(first, temperature, top_p, random)]
                ids += path.ids
                log_probabilities, context = advance(model, ids[-1:], path.context)
            else:
                log_probabilities, context = after_prompt
            while len(ids) < length:
                token = _draw(log_probabilities, temperature, top_p, random)
                if token == model.end:
                    break
                ids.append(token)
                log_probabilities, context = advance(model, [token], context)
            samples.append(model.spell(ids))
            progress.advance()
    written = prompt.written(samples)
    return [prompt.rest_of(text) for text in written] if prompt.typed else written


def _words(model: Model, starts: Starts, count: int) -> dict[str, float]:
    """Finish each start. Return the words, as the model spells them, with their probabilities."""
    probabilities: dict[str, float] = {}
    for start in starts.paths:
        for path in _ways_on(model, start, count):
            if path.ids == (model.end,):
                word, rest = LINE_END, 0.0
            else:
                word, rest = _finish_word(model, path)
            probability = exp(path.log_probability + rest - starts.log_total)
            probabilities[word] = probabilities.get(word, 0) + probability
    return probabilities


def _ways_on(model: Model, start: TokenPath, count: int) -> Iterator[TokenPath]:
    """If pieces spell just what was typed, the word may stop there, or go on in many ways."""
    if not start.is_as_typed or model.unit == "word":
        yield start
        return
    log_probabilities, context = advance(model, start.ids[-1:], start.context)
    word = model.spell(start.ids).strip()
    stopping = 1.0
    for token in likeliest(log_probabilities, count).tolist():
        if token != model.end and _goes_on(word, model.spell([token])):
            stopping -= exp(log_probabilities[token])
            total = start.log_probability + log_probabilities[token]
            yield TokenPath((*start.ids, token), total, context)
    if stopping > 0:
        yield start._replace(log_probability=start.log_probability + log(stopping))


def _finish_word(model: Model, path: TokenPath) -> tuple[str, float]:
    """Follow the likeliest pieces to the end of a word; return it and their log probability."""
    ids = list(path.ids)
    context: Context = path.context
    total = 0.0
    while model.unit != "word" and not path.is_as_typed and len(ids) < _LONGEST:
        log_probabilities, context = advance(model, ids[-1:], context)
        best = int(log_probabilities.argmax())
        if best == model.end or not _goes_on(model.spell(ids).strip(), model.spell([best])):
            break
        ids.append(best)
        total += log_probabilities[best]
    return model.spell(ids).rstrip(), total


def _goes_on(word: str, piece: str) -> bool:
    """Tell whether a piece belongs to the word before it."""
    if not word:
        return True
    return bool(piece) and word != "'" and _is_in_words(word[-1]) and _is_in_words(piece[0])


def _is_in_words(character: str) -> bool:
    return character.isalnum() or character in "'’" or unicodedata.category(character)[0] == "M"


def _real_words(model: Model, found: dict[str, float]) -> dict[str, float]:
    """Pieces can spell anything, so keep the words that the training text has, if it is known."""
    if model.unit != "BPE token" or model.frequencies is None:
        return found
    known: Vocabulary = model.frequencies.words
    is_real = known.find([word.strip() for word in found]) >= 0
    return {word: found[word] for word, real in zip(found, is_real, strict=True) if real}


def _given_capital(writing: Writing, found: dict[str, float]) -> dict[str, float]:
    """Share the words' probability out again, knowing that this one has a capital."""
    weights = writing.capital_shares([word.strip() for word in found]) * list(found.values())
    if not weights.any():
        return found
    return dict(zip(found, (weights * sum(found.values()) / weights.sum()).tolist(), strict=True))


def _draw(
    log_probabilities: Floats, temperature: float, top_p: float, random: np.random.Generator
) -> int:
    """Draw among the likeliest tokens that together have `top_p` of the probability."""
    if temperature == 0:
        return int(log_probabilities.argmax())
    weights = np.exp((log_probabilities - log_probabilities.max()) / temperature)
    order = np.argsort(-weights, kind="stable")
    totals = np.cumsum(weights[order])
    nucleus_total = totals[np.searchsorted(totals, top_p * totals[-1])]
    return int(order[np.searchsorted(totals, random.random() * nucleus_total)])
