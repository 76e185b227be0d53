"""Print help in the terminal."""

import shutil
from collections.abc import Sequence
from textwrap import wrap

from cyclopts import App

from ownwords.cli.help.pages import Option, Page, commands_by_job, commands_of, page_of, summary_of
from ownwords.cli.terminal import heading, say

_WIDEST = 100
_NAMES_WIDTH = 22  # A longer name has a line to itself.


def help_wanted(root: App, arguments: Sequence[str]) -> list[str] | None:
    """Return the words that name the command whose help was asked for, or None to run it."""
    before_dashes = arguments[: arguments.index("--")] if "--" in arguments else arguments
    others = [word for word in before_dashes if word not in ("--help", "-h")]
    command, words = root, []
    for word in others:
        if word not in commands_of(command):
            break
        command = command[word]
        words.append(word)
    is_bare_group = command.default_command is None and len(words) == len(arguments)
    return words if is_bare_group or len(others) < len(before_dashes) else None


def show_help(root: App, words: list[str]) -> None:
    """Print the summary and the examples, and then the options or the group's commands."""
    page = page_of(root, words)
    say(page.summary, "")
    heading("Examples")
    say(*(f"  {line}".rstrip() for line in page.examples), "")
    for paragraph in page.details:
        say(*_wrapped(paragraph), "")
    if page.options:
        _show_options(page)
        return
    group = root[words[0]] if words else root
    for title, commands in commands_by_job(group).items():
        heading(title)
        say(*(f"  {word:<12}{summary_of(command)}" for word, command in commands.items()), "")
    say(f"For a command's examples and options: {page.name} COMMAND --help")
    if not words:
        say("For the version: ownwords --version")


def _show_options(page: Page) -> None:
    heading("Usage")
    say(f"  {page.usage}")
    if any(option.repeats and not option.is_positional for option in page.options):
        say("  An option marked ... may be repeated.")
    for title, options in page.sections.items():
        say("")
        heading(title)
        say(*(line for option in options for line in _option_lines(option)))


def _option_lines(option: Option) -> list[str]:
    name = f"{', '.join(option.flags)} {option.placeholder}".rstrip()
    if option.repeats:
        name += "..."
    meaning = f"{option.meaning} Default: {option.default}." if option.default else option.meaning
    indent = " " * (_NAMES_WIDTH + 4)
    lines = _wrapped(meaning, indent)
    if len(name) > _NAMES_WIDTH:
        return [f"  {name}", *lines]
    return [f"  {name:<{_NAMES_WIDTH}}  {lines[0].lstrip()}", *lines[1:]]


def _wrapped(text: str, indent: str = "") -> list[str]:
    width = max(60, min(shutil.get_terminal_size().columns, _WIDEST))
    return wrap(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
