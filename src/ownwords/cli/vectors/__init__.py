"""The `vectors` commands."""

from collections.abc import Callable

from cyclopts import App

from ownwords.cli.steps import Step
from ownwords.cli.vectors import (
    adapt,
    analogy,
    cache,
    convert,
    coverage,
    evaluate,
    plot,
    similar,
    train,
)

COMMANDS: list[Callable[..., list[Step]]] = [
    train.train,
    similar.similar,
    analogy.analogy,
    evaluate.evaluate,
    coverage.coverage,
    adapt.adapt,
    plot.plot,
    convert.convert,
    cache.cache,
]

_HELP = """Train, inspect and convert word vectors.

Examples
--------
ownwords vectors train texts.txt -o vectors
ownwords vectors similar vectors invoice
ownwords vectors plot vectors -o map.html
"""

app = App(name="vectors", help=_HELP)
for command in COMMANDS:
    app.command(command)
