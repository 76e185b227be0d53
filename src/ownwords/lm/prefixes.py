"""The ways in which a model's tokens can begin a word with the letters that were typed.

A model of words needs one token for that. One of pieces may need several, and its last piece
may reach beyond the typed letters: "fri" is " f" and "riend", as well as " friendly".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ownwords.lm.base import Context, Model
from ownwords.runtime.arrays import Floats, Ints
from ownwords.text.vocabulary import Spans

_LONGEST_TYPED = 200  # Bytes. Each can cost a step of the model.
_HOPELESS = 12.0  # In nats: a path this far behind the finished ones is not followed.


class TokenPath(NamedTuple):
    """Some tokens after the prompt."""

    ids: tuple[int, ...]
    log_probability: float
    context: Context  # Before the last of them is read.
    is_as_typed: bool = False  # Whether they spell the typed letters and no more.


class Starts(NamedTuple):
    """The likeliest paths that cover the typed letters, and the log probability of all such."""

    paths: list[TokenPath]
    log_total: float


def advance(model: Model, ids: Sequence[int], context: Context) -> tuple[Floats, Context]:
    """Read on, and rule out the tokens that are never offered."""
    log_probabilities, context = model.advance(ids, context)
    allowed = log_probabilities.copy()
    allowed[list(model.barred)] = -np.inf
    return allowed, context


def likeliest(log_probabilities: Floats, count: int) -> Ints:
    """Return the places of the highest finite values, the highest first. Ties keep their order."""
    lowest = np.finfo(np.float64).min
    if count < len(log_probabilities):
        lowest = max(lowest, np.partition(log_probabilities, -count)[-count])
    places = np.flatnonzero(log_probabilities >= lowest)
    return places[np.argsort(-log_probabilities[places], kind="stable")[:count]]


def starts_of(model: Model, before: str, typed: str, count: int) -> Starts:
    """Find `count` ways at most to begin the word after `before`. If none is typed, any will do."""
    log_probabilities, context = advance(model, model.prompt(before), None)
    if not typed:
        tokens = likeliest(log_probabilities, count).tolist()
        return Starts(
            [TokenPath((token,), log_probabilities[token], context) for token in tokens], 0.0
        )

    wanted = model.word_start(before, typed)
    covering: list[TokenPath] = []
    log_total = -np.inf
    # For each number of bytes, the likeliest path that spells so many of those wanted.
    under_way = {0: TokenPath((), 0.0, None)} if 0 < len(wanted) <= _LONGEST_TYPED else {}
    while under_way:
        done = min(under_way)
        path = under_way.pop(done)
        if path.log_probability < log_total - _HOPELESS:
            continue
        if path.ids:
            log_probabilities, context = advance(model, path.ids[-1:], path.context)
        log_probabilities[model.end] = -np.inf
        spellings = model.token_texts
        long_enough, shorter = _matching(spellings, wanted[done:])

        totals = path.log_probability + log_probabilities[long_enough]
        log_total = np.logaddexp(log_total, _log_sum(totals))
        for place in likeliest(totals, count).tolist():
            token = int(long_enough[place])
            is_as_typed = done + spellings.ends[token] - spellings.starts[token] == len(wanted)
            covering.append(
                TokenPath((*path.ids, token), totals[place], context, bool(is_as_typed))
            )
        if model.unit == "word":
            break
        for token, size in shorter:
            total = path.log_probability + log_probabilities[token]
            rival = under_way.get(done + size)
            if total > (-np.inf if rival is None else rival.log_probability):
                under_way[done + size] = TokenPath((*path.ids, token), total, context)
    covering.sort(key=lambda path: -path.log_probability)
    hopeful = [path for path in covering if path.log_probability > log_total - _HOPELESS]
    return Starts((covering if model.unit == "word" else hopeful)[:count], float(log_total))


def _matching(spellings: Spans, wanted: bytes) -> tuple[Ints, list[tuple[int, int]]]:
    """Return the tokens that begin with these bytes; and the shorter matches, with their sizes."""
    data, starts, ends = spellings
    tokens = np.flatnonzero(data[starts] == wanted[0])
    tokens = tokens[ends[tokens] > starts[tokens]]
    shorter: list[tuple[int, int]] = []
    for size, byte in enumerate(wanted[1:], 1):
        is_over = ends[tokens] == starts[tokens] + size
        shorter += [(token, size) for token in tokens[is_over].tolist()]
        tokens = tokens[~is_over & (data[starts[tokens] + size] == byte)]
    return tokens, shorter


def _log_sum(log_probabilities: Floats) -> float:
    highest = log_probabilities.max(initial=-np.inf)
    if highest == -np.inf:
        return -np.inf
    return float(highest + np.log(np.exp(log_probabilities - highest).sum()))
