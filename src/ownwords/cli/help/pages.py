"""What the help of a command holds, for the terminal and the manual alike.

A command's docstring has a one-line summary, perhaps a paragraph, `Examples` as shell lines with
comments above them, and `Parameters`. An option is common, and comes first, if an example uses it
or it has no group.
"""

import inspect
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from cyclopts import App, Argument

COMMON = "Common options"

_SECTION = re.compile(r"(?m)^(\w+)\n-{3,}\n")
_FLAG = re.compile(r"(?<!\S)--?[a-z][a-z-]*")
# What an option's value is called, where its type does not tell. Other strings are NAME.
_PLACEHOLDERS = {
    "ADDRESS": "--host --scheduler",
    "CHAR": "--delimiter --quote",
    "COLUMN": "--group --id --label --other --text --time --weight",
    "FILE": "--against --answers --classes --member --pretrain --queries --test --unlabelled "
    "--valid --weights-from --words-from",
    "GB": "--memory",
    "ID": "--like",
    "LABEL": "--missing-label",
    "LABEL=N": "--class-weight",
    "MB": "--max-size",
    "N,N": "--dims --label-counts",
    "P": "--precision",
    "PATH": "--encoder --init --language-model --mix --vectors",
    "TEXT": "--prefix --prompt",
    "WORD": "--minus",
}


@dataclass(frozen=True, kw_only=True)
class Option:
    """One option, or one positional argument."""

    flags: list[str]  # Or an argument's name, in capitals.
    placeholder: str  # Stands for its value. It is empty if it takes none.
    meaning: str
    default: str  # Empty unless it is a value that could be typed.
    required: bool
    repeats: bool
    group: str  # Where it is listed when it is not common.

    @property
    def is_positional(self) -> bool:
        """Whether it is given by its place, without a flag."""
        return not self.flags[0].startswith("-")


@dataclass(frozen=True, kw_only=True)
class Page:
    """The help of one command."""

    name: str  # As it is typed, from `ownwords` on.
    summary: str
    details: list[str]  # Paragraphs.
    examples: list[str]  # Lines for a shell.
    options: list[Option]  # In the order of the command's parameters.
    sections: dict[str, list[Option]]  # The same by heading, in the order to show them.

    @property
    def usage(self) -> str:
        """The command with its arguments and the options that it cannot do without."""
        words = [self.name]
        for option in self.options:
            if option.is_positional and option.repeats:
                words.append(f"{option.flags[0]}...")
            elif option.is_positional:
                words.append(option.flags[0] if option.required else f"[{option.flags[0]}]")
            elif option.required:
                words += [min(option.flags, key=len), option.placeholder]
        return " ".join([*words, "[OPTIONS]"])


def commands_of(group: App) -> dict[str, App]:
    """Return a group's commands by name, in the order in which they were added."""
    return {word: group[word] for word in group if not word.startswith("-")}


def commands_by_job(group: App) -> dict[str, dict[str, App]]:
    """Return the same under their headings."""
    jobs: dict[str, dict[str, App]] = {}
    for word, command in commands_of(group).items():
        groups: Any = command.group
        jobs.setdefault(groups[0].name if groups else "Commands", {})[word] = command
    return jobs


def summary_of(command: App) -> str:
    """Return the first line of a command's or a group's help."""
    return command.help.strip().partition("\n")[0]


def page_of(root: App, words: list[str]) -> Page:
    """Return the help of the command or group that these words name."""
    command = root
    for word in words:
        command = command[word]
    head, *titled = _SECTION.split(inspect.cleandoc(command.help))
    parts = dict(zip(titled[::2], titled[1::2], strict=True))
    summary, *details = (" ".join(paragraph.split()) for paragraph in head.strip().split("\n\n"))
    examples = parts.get("Examples", "").strip().splitlines()
    arguments: list[Argument] = []
    if command.default_command is not None:
        collection = command.assemble_argument_collection(
            default_parameter=root.default_parameter, parse_docstring=True
        )
        arguments = [argument for argument in collection if argument.show]
    options = [_option(argument) for argument in arguments]
    ranks = {group.name: group.sort_key for one in arguments for group in _groups_of(one)}
    return Page(
        name=" ".join(["ownwords", *words]),
        summary=summary,
        details=details,
        examples=examples,
        options=options,
        sections=_sections(options, examples, sorted(ranks, key=ranks.__getitem__)),
    )


def _sections(
    options: list[Option], examples: list[str], groups: list[str]
) -> dict[str, list[Option]]:
    used = {flag for line in examples for flag in _FLAG.findall(line.partition("#")[0])}
    sections: dict[str, list[Option]] = {title: [] for title in ["Arguments", COMMON, *groups]}
    for option in options:
        if option.is_positional:
            sections["Arguments"].append(option)
        else:
            sections[COMMON if used.intersection(option.flags) else option.group].append(option)
    return {title: listed for title, listed in sections.items() if listed}


def _groups_of(argument: Argument) -> list[Any]:
    """Return the groups that we named. Ours have a rank, and the parser's defaults have none."""
    groups: Any = argument.parameter.group
    return [group for group in groups if isinstance(group.sort_key, int)]


def _option(argument: Argument) -> Option:
    names: Any = argument.parameter.name
    negatives = [name for name in argument.negatives if name in argument.names]
    default = argument.field_info.default
    if default is argument.field_info.empty or default in (None, ()) or isinstance(default, bool):
        default = ""
    meaning = " ".join((argument.parameter.help or "").split())
    choices = [leaf for leaf in _leaves(argument.hint) if isinstance(leaf, str)]
    if not set(choices) <= set(re.findall(r"[\w-]+", meaning)):
        meaning += f" One of {', '.join(choices)}."
    return Option(
        flags=list(dict.fromkeys([*names, *negatives])),  # Cyclopts 4.0 lists some twice.
        placeholder=_placeholder(argument),
        meaning=meaning,
        default=" ".join(default) if isinstance(default, tuple) else str(default),
        required=argument.required,
        repeats=get_origin(argument.hint) in (tuple, list),
        group=next((group.name for group in _groups_of(argument)), COMMON),
    )


def _leaves(hint: Any) -> list[Any]:
    """Return the plain types in an annotation, and the values of any `Literal`."""
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [leaf for part in get_args(hint) for leaf in _leaves(part)] or [hint]


def _placeholder(argument: Argument) -> str:
    kinds = {getattr(leaf, "__name__", "") for leaf in _leaves(argument.hint)}
    if "bool" in kinds or not argument.name.startswith("-"):
        return ""
    if "Path" in kinds:
        return "FILE" if argument.name == "--classes" else "PATH"
    is_number = bool(kinds & {"int", "float"})
    for placeholder, flags in _PLACEHOLDERS.items():
        if argument.name in flags.split() and not (is_number and placeholder == "COLUMN"):
            return placeholder
    return "N" if is_number else "NAME"
