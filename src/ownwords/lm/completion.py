"""Suggest the next word, and sample the rest of a line."""

from math import exp
from typing import Any

import numpy as np

from ownwords.lm.model import Model
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.options import positive, seed_of, whole

LINE_END = "</s>"
_LONGEST = 24  # Tokens in a suggested word.


def _start(model: Model, prompt: str) -> tuple[Floats, Any]:
    if not isinstance(prompt, str):
        raise InputError(f"The prompt cannot be a {type(prompt).__name__}. Give one string.")
    return model.advance(model.prompt(prompt))


def _allowed(model: Model, chances: Floats) -> Floats:
    chances = chances.copy()
    chances[list(model.barred)] = -np.inf
    return chances


def _finished(model: Model, token: int, state: Any) -> tuple[str, float]:
    """Follow the likeliest pieces to the end of a word; return it and their log probability."""
    ids, total = [token], 0.0
    while model.unit != "word" and len(ids) < _LONGEST:
        chances, state = model.advance(ids[-1:], state)
        best, word = int(_allowed(model, chances).argmax()), model.spell(ids).strip()
        goes_on = not word or (word[-1].isalnum() and model.spell([best])[:1].isalnum())
        if best == model.end or not goes_on:
            break
        ids, total = [*ids, best], total + chances[best]
    return model.spell(ids).strip(), total


def suggest(model: Model, prompt: str, count: int) -> list[tuple[str, float]]:
    count = whole("top_k", count)
    chances, state = _start(model, prompt)
    chances, found = _allowed(model, chances), dict[str, float]()
    # A likely piece can begin an unlikely word, so more are tried than are wanted.
    for token in np.argsort(-chances, kind="stable")[: 2 * count].tolist():
        word, rest = (LINE_END, 0.0) if token == model.end else _finished(model, token, state)
        if word and np.isfinite(chances[token]):
            found[word] = found.get(word, 0) + exp(chances[token] + rest)
    return sorted(found.items(), key=lambda pair: -pair[1])[:count]


def _draw(chances: Floats, temperature: float, top_p: float, random: np.random.Generator) -> int:
    if not temperature:
        return int(chances.argmax())
    shares = np.exp((chances - chances.max()) / temperature)
    order = np.argsort(-shares, kind="stable")
    totals = np.cumsum(shares[order])
    reach = totals[np.searchsorted(totals, top_p * totals[-1])]
    return int(order[np.searchsorted(totals, random.random() * reach)])


def sample(
    model: Model,
    prompt: str,
    seed: Any,
    count: int = 1,
    length: int = 50,
    temperature: float = 1.0,
    top_p: float = 1.0,
) -> list[str]:
    """Each sample stops at the end of the line, or after `length` tokens."""
    count, length = whole("The number of samples", count), whole("length", length)
    temperature = positive("temperature", temperature, or_zero=True)
    if positive("top_p", top_p) > 1:
        raise InputError(f"top_p is {top_p}, but it is a share. Give 1 or less.")
    start, random, samples = _start(model, prompt), np.random.default_rng(seed_of(seed)), []
    for _ in range(count):
        (chances, state), ids = start, list[int]()
        while len(ids) < length:
            if (token := _draw(_allowed(model, chances), temperature, top_p, random)) == model.end:
                break
            ids.append(token)
            chances, state = model.advance([token], state)
        samples.append(model.spell(ids))
    return samples
