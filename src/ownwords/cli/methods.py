"""The command `methods`."""

from typing import TypedDict

from ownwords.cli.options import Json
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, say, show_table
from ownwords.runtime.methods import METHODS, Method

_COMMANDS = {
    "classify": "fit",
    "vectors": "vectors train",
    "encoder": "encoder train",
    "lm": "lm train",
}


class MethodRow(TypedDict):
    """One method of one command, as it is listed."""

    command: str
    name: str
    summary: str
    needs: str


def methods(*, json: Json = False) -> list[Step]:
    """List the methods, and what each needs.

    Examples
    --------
    ownwords methods
    """
    answer([_auto_row(), *map(_row, METHODS)], json, _show)
    return [Step("see how to train a classifier", "fit", help=True)]


def _auto_row() -> MethodRow:
    """`auto` is described by the methods that it tries without any further option."""
    tried = ", ".join(method.name for method in METHODS if method.auto and "--" not in method.needs)
    summary = f"the default: the best of {tried} and their blends"
    return {"command": "fit", "name": "auto", "summary": summary, "needs": "labels"}


def _row(method: Method) -> MethodRow:
    return {
        "command": _COMMANDS[method.job],
        "name": method.name,
        "summary": method.summary,
        "needs": f"{method.needs}; the {method.extra} extra" if method.extra else method.needs,
    }


def _show(rows: list[MethodRow]) -> None:
    for place, command in enumerate(_COMMANDS.values()):
        if place:
            say("")
        say(f"ownwords {command} --method NAME", "")
        cells = [
            [row["name"], row["summary"], row["needs"]] for row in rows if row["command"] == command
        ]
        show_table(["name", "what it is", "needs"], cells, "lll")
