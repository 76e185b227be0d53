"""A program that was written for a release keeps working. Never edit a release's list.

surface.txt can be written again, so it only shows a change. These tests refuse one that loses
something.
"""

import ast
from itertools import takewhile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TODAY = (HERE.parent / "api" / "surface.txt").read_text().splitlines()


def promises(line):
    """Yield each separate thing that a line of a surface lets a program rely on."""
    if line.startswith(("ownwords ", "http ", "metric ")):
        yield from promises_of_words(line.split())
        return
    name, _, parameters = line.removesuffix("(...)").partition("(")
    yield name
    if parameters:
        yield from promises_of_call(name, ast.parse(f"def f({parameters}: pass").body[0].args)


def promises_of_words(words):
    if words[0] == "ownwords":
        length = len(list(takewhile(lambda word: word.isalpha() and word.islower(), words)))
    else:
        length = {"metric": 3, "http": 4 if words[2] == "POST" else 3}[words[0]]
    yield (name := " ".join(words[:length]))
    for place, word in enumerate(word for word in words[length:] if word.isupper()):
        yield f"{name} takes {word} in place {place}"
    for word in words[length:]:
        spellings, _, default = word.partition("=")
        for spelling in spellings.split("/") if word.startswith("-") else [spellings]:
            yield f"{name} takes {spelling}"
            if default:
                yield f"{name} takes {spelling}={default}"


def promises_of_call(name, arguments):
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    for place, argument in enumerate(arguments.args):
        yield f"{name} takes {argument.arg} in place {place}"
    every = arguments.args + arguments.kwonlyargs
    for argument, default in zip(every, defaults + arguments.kw_defaults, strict=True):
        yield f"{name} takes {argument.arg}"
        if default is not None:
            yield f"{name} takes {argument.arg}={ast.unparse(default)}"


def lost(old, new):
    kept = {promise for line in new for promise in promises(line)}
    return [promise for line in old for promise in promises(line) if promise not in kept]


@pytest.mark.parametrize("path", sorted(HERE.glob("surface-*.txt")), ids=lambda path: path.stem)
def test_nothing_of_a_release_is_lost(path):
    assert not lost(path.read_text().splitlines(), TODAY)


@pytest.mark.parametrize(
    ("old", "new", "is_safe"),
    [
        ("A.fit(X, y)", "A.fit(X, y=None, z=1, *, w=2)", True),
        ("A.fit(X, y)", "A.fit(X, z, y)", False),
        ("A.fit(X, y=1)", "A.fit(X, *, y=1)", False),
        ("A(*, dim=100)", "A(*, dim=200)", False),
        ("A.dim", "A.width", False),
        ("ownwords lm a M --o/-o --k=1", "ownwords lm a M --k=1 --new --o/-o", True),
        ("ownwords lm a M --o/-o", "ownwords lm a M --o", False),
        ("ownwords a MODEL TEXTS", "ownwords a TEXTS MODEL", False),
        ("ownwords a --k=1", "ownwords a --k=2", False),
        ("http search POST /search query", "http search POST /find query", False),
    ],
)
def test_a_loss_is_told_from_an_addition(old, new, is_safe):
    assert (not lost([old], [new])) == is_safe
