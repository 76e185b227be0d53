"""commands.md, from the commands' help."""

import inspect
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from ownwords.cli.main import app

SHARED = "Reading files", "Running"
HEAD = """# Commands

`ownwords COMMAND --help` gives the same in the terminal. Results go to standard output, and
progress and warnings to standard error. The exit status is 0 when done, 2 when an input, an option
or the disk was at fault, 1 when the memory ran out, 130 after Ctrl-C, 143 after SIGTERM and
129 after SIGHUP. An option marked … may be repeated.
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


def page() -> str:
    parts, shared = [HEAD], {title: {} for title in SHARED}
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
