"""The help fits a terminal, leads with examples, and every example is a valid command."""

import shlex

import pytest

from ownwords.cli.help.pages import COMMON, commands_of, page_of
from ownwords.cli.main import app

GROUPS = [word for word, command in commands_of(app).items() if command.default_command is None]
COMMANDS = [word for word in commands_of(app) if word not in GROUPS]
COMMANDS += [f"{group} {word}" for group in GROUPS for word in commands_of(app[group])]


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("name", ["", *GROUPS, *COMMANDS])
def test_help_fits_and_its_examples_parse(cli, name):
    done = cli(*name.split(), "--help")
    lines = done.out.splitlines()
    assert (done.status, done.err) == (0, "")
    assert [line for line in lines if len(line) > 80] == []
    assert lines[0].endswith(".") and lines[1:3] == ["", "Examples:"]

    page = page_of(app, name.split())
    examples = [words for line in page.examples if (words := shlex.split(line, comments=True))]
    assert " ".join(examples[0]).startswith(page.name)
    for program, *words in examples:
        assert program == "ownwords"
        app.parse_args(words, exit_on_error=False, print_error=False)
    assert [option.flags for option in page.options if not option.meaning] == []
    assert len(page.sections.get(COMMON, [])) <= 8


def test_the_first_help_lists_each_command_on_one_line_under_its_job(cli):
    out = cli("--help").out
    listed = out[out.index("Get started:") : out.index("For a command's")]
    names = [line.split()[0] for line in listed.splitlines() if line.startswith(" ")]
    assert sorted(names) == sorted(word for word in app if not word.startswith("-"))
    loop = ["topics", "label", "audit", "fit", "predict", "serve"]
    assert [name for name in names if name in loop] == loop


def test_common_options_come_first_and_each_option_stands_once(cli):
    out = cli("fit", "--help").out
    common, _, rest = out.partition("Common options:\n")[2].partition("\n\n")
    assert "  --text COLUMN..." in common and "  --precision P" in common
    assert "\n  --text " not in rest and "--depth" not in common
    assert rest.index("Neural methods:") < rest.index("\n  --depth N") < rest.index("Running:")


@pytest.mark.parametrize(
    ("line", "same_as"),
    [
        ("", "--help"),
        ("-h", "--help"),
        ("lm", "lm --help"),
        ("--help lm train", "lm train --help"),
        ("fit data.csv --wrong -h", "fit --help"),
    ],
)
def test_other_ways_to_ask_for_help(cli, line, same_as):
    assert cli(*line.split()).out == cli(*same_as.split()).out


def test_after_two_dashes_help_is_a_word_like_any_other(cli, write):
    vectors = write("v.txt", ["--help 1 0", "other 1 1"])
    assert cli("vectors", "similar", vectors, "--", "--help").out.split()[2] == "other"


def test_an_unknown_command_is_refused_and_the_version_is_shown(cli):
    refused = cli("fitt", "data.csv")
    assert (refused.status, refused.out) == (2, "") and "fit" in refused.err.replace("fitt", "")
    assert cli("--version").out[0].isdecimal()
