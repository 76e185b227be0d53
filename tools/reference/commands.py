"""commands.md, from the commands' help."""

from collections.abc import Iterator

from ownwords.cli.help.pages import (
    COMMON,
    Option,
    Page,
    commands_by_job,
    commands_of,
    page_of,
    summary_of,
)
from ownwords.cli.main import app

SHARED = "Reading labels", "Reading files", "Opening vectors", "Running"
HEAD = """# Commands

`ownwords COMMAND --help` gives the same in the terminal. An option marked … may be repeated.

Results go to standard output. Progress, warnings and the likely next command go to standard error;
`--quiet` leaves only the warnings, and `--json` leaves out the next command.

| Exit status | When |
| --- | --- |
| 0 | the command is done, or a running `serve` or `label` was stopped by Ctrl-C or SIGTERM |
| 1 | the memory ran out |
| 2 | an input, an option or the disk was at fault |
| 130, 143, 129 | Ctrl-C, SIGTERM or SIGHUP cut the work short |
"""


def commands(words: list[str]) -> Iterator[Page]:
    """Yield the help of a command, or that of each command of a group."""
    command = page_of(app, words)
    if command.options:
        yield command
    else:
        for word in commands_of(app[words[0]] if words else app):
            yield from commands([*words, word])


def escaped(text: str) -> str:
    return text.replace("|", "\\|").replace("<", "&lt;")


def option_row(option: Option) -> str:
    *others, last = option.flags
    names = ", ".join(f"`{name}`" for name in [*others, f"{last} {option.placeholder}".rstrip()])
    if option.repeats:
        names += " …"
    meaning = escaped(option.meaning)
    return f"| {names} | {meaning} | {'required' if option.required else option.default} |"


def table(title: str, rows: list[str]) -> str:
    return "\n".join([f"| {title} | Meaning | Default |", "| --- | --- | --- |", *rows]) + "\n"


def examples(command: Page) -> str:
    return "\n".join(["```bash", *command.examples, "```\n"])  # tests/cli/test_help.py parses them.


def command_parts(command: Page) -> list[str]:
    parts = [
        f"### {command.name.removeprefix('ownwords ')}\n",
        command.summary + "\n",
        examples(command),
    ]
    parts += [escaped(paragraph) + "\n" for paragraph in command.details]
    parts.append(f"`{command.usage}`\n")
    sections = dict(command.sections)
    common = sections.pop("Arguments", []) + sections.pop(COMMON, [])
    shared = [f"`{option.flags[0]}`" for title in SHARED for option in sections.pop(title, [])]
    for title, options in {"Argument": common, **sections}.items():
        if options:
            parts.append(table(title, [option_row(option) for option in options]))
    if shared:
        parts.append(f"Also [shared](#shared-options): {', '.join(shared)}.\n")
    return parts


def page() -> str:
    jobs = commands_by_job(app)
    parts = [
        HEAD,
        examples(page_of(app, [])),
        "| Job | Command | Does |\n| --- | --- | --- |",
    ]
    for job, listed in jobs.items():
        for place, (word, command) in enumerate(listed.items()):
            anchor = next(commands([word])).name.removeprefix("ownwords ").replace(" ", "-")
            parts.append(
                f"| {'' if place else job} | [{word}](#{anchor}) | {summary_of(command)} |"
            )
    parts.append("")
    for job, listed in jobs.items():
        parts.append(f"## {job}\n")
        for word in listed:
            parts += [part for command in commands([word]) for part in command_parts(command)]
    parts.append("## Shared options\n")
    options = [option for command in commands([]) for option in command.options]
    for title in SHARED:
        rows = {option.flags[0]: option_row(option) for option in options if option.group == title}
        parts += [f"### {title}\n", table("Option", list(rows.values()))]
    return "\n".join(parts)
