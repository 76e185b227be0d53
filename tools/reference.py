"""Write the generated pages of docs/reference/ from the code, and list the public surface.

Usage: python tools/reference.py. A test fails when the pages are out of date.
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import ownwords
from ownwords.cli.main import app

DOCS = Path(__file__).parents[1] / "docs" / "reference"
MADE = "<!-- Written by tools/reference.py. Edit the docstrings instead. -->"
SHARED = "Reading files", "Running"
INTERNAL = "state", "from_state", "take", "set_fit_request", "set_score_request"
COMMANDS_HEAD = """# Commands

`ownwords COMMAND --help` gives the same in the terminal. Results go to standard output, and
progress and warnings to standard error. The exit status is 0 when done, 2 when an input, an option
or the disk was at fault, 1 when the memory ran out, 130 after Ctrl-C, 143 after SIGTERM and
129 after SIGHUP. An option marked … may be repeated.
"""
PYTHON_HEAD = """# Python API

Import these names from `ownwords`. They, and the methods and attributes named here, are the public
interface; every module beneath is internal. The estimators follow scikit-learn, so they also have
`get_params` and `set_params`. `random_state` and `n_jobs` are the commands' `--seed` and
`--threads`. The library prints nothing: it logs to the logger `ownwords`.
"""


def commands(group: Any = app, name: str = "ownwords") -> Iterator[tuple[str, Any, list[Any]]]:
    for word in (word for word in group if not word.startswith("-")):
        if (own := group[word]).default_command is None:
            yield from commands(own, f"{name} {word}")
        else:
            arguments = own.assemble_argument_collection(
                default_parameter=app.default_parameter, parse_docstring=True
            )
            yield f"{name} {word}", own, [argument for argument in arguments if argument.show]


def is_positional(argument: Any) -> bool:
    return not argument.name.startswith("-")


def flags(argument: Any) -> list[str]:
    return [*argument.parameter.name, *(n for n in argument.negatives if n in argument.names)]


def default_of(argument: Any) -> str:
    value = argument.field_info.default
    if value is argument.field_info.empty or value in (None, (), "") or isinstance(value, bool):
        return ""
    return " ".join(value) if isinstance(value, tuple) else str(value)


def choices_in(hint: Any) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [choice for part in get_args(hint) for choice in choices_in(part)]


def option_row(argument: Any) -> str:
    names = ", ".join(f"`{name}`" for name in flags(argument))
    names += " …" * (get_origin(argument.hint) in (tuple, list))
    meaning = " ".join((argument.parameter.help or "").split()).replace("|", "\\|")
    if choices := choices_in(argument.hint):
        meaning += f" One of {', '.join(choices)}."
    default = "required" if argument.required else default_of(argument)
    return f"| {names} | {meaning.replace('<', '&lt;')} | {default} |"


def table(rows: Any) -> str:
    return "\n".join(["| Argument | Meaning | Default |", "| --- | --- | --- |", *rows]) + "\n"


def command_page() -> str:
    parts, shared = [MADE, COMMANDS_HEAD], {title: {} for title in SHARED}
    for name, command, arguments in commands():
        own, common = [], []
        for argument in arguments:
            title = next((g.name for g in argument.parameter.group if g.name in SHARED), None)
            if title is None:
                own.append(option_row(argument))
            else:
                shared[title].setdefault(argument.name, option_row(argument))
                common.append(f"`{argument.name}`")
        about = inspect.getdoc(command.default_command).split("\nParameters\n")[0].strip()
        usage = " ".join([name, *(a.name for a in arguments if is_positional(a))])
        parts += [f"## {name.removeprefix('ownwords ')}\n", f"`{usage}`\n", about + "\n"]
        parts += [table(own)] if own else []
        parts += [f"Also [shared](#shared-options): {', '.join(common)}.\n"] if common else []
    parts.append("## Shared options\n")
    for title, rows in shared.items():
        parts += [f"### {title}\n", table(rows.values())]
    return "\n".join(parts)


def signature(thing: Any) -> str:
    if isinstance(thing, property) or thing is ownwords.InputError:
        return ""
    own = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in own if p.name != "self"]
    return "(...)" if thing is ownwords.Comparison else str(inspect.Signature(bare))


def members(thing: Any) -> list[tuple[str, Any]]:
    ours = [k for k in getattr(thing, "__mro__", ()) if k.__module__.startswith("ownwords")]
    names = {name for k in ours for name in vars(k) if name[0] != "_" and name not in INTERNAL}
    return [(name, getattr(thing, name)) for name in sorted(names)]


def described(thing: Any) -> str:
    """Turn a docstring's sections into lists, and its mentions of pages into links."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = re.sub(r"(?m)^(\w+)\n-+$", r"**\1**\n", text)
    text = re.sub(r"(?m)^([\w, ]+)\n {4}", r"- `\1`: ", text)
    return re.sub(r"docs/([\w/-]+\.md)", r"[\1](../\1)", text).replace("<", "&lt;")


def python_page() -> str:
    parts = [MADE, PYTHON_HEAD]
    for name in ownwords.__all__:
        thing = getattr(ownwords, name)
        parts += [f"## {name}\n", f"`{name}{signature(thing)}`\n", described(thing) + "\n"]
        for own, member in members(thing):
            parts.append(f"**`.{own}{signature(member)}`**\n{described(member)}".strip() + "\n")
    return "\n".join(parts)


def surface() -> list[str]:
    """Return a line for each public name, argument and default."""
    lines = []
    for name in ownwords.__all__:
        thing = getattr(ownwords, name)
        lines.append(name + signature(thing))
        lines += [f"{name}.{own}{signature(member)}" for own, member in members(thing)]
    for name, _, arguments in commands():
        words = (
            "/".join(flags(a)) + (f"={default_of(a)}" if default_of(a) else "") for a in arguments
        )
        lines.append(" ".join([name, *words]))
    return lines


PAGES = {"commands.md": command_page, "python.md": python_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
