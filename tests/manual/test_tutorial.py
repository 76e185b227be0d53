"""The tutorial and its notebook run as written, and their story comes true."""

import csv
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from difflib import get_close_matches
from pathlib import Path
from urllib.request import urlopen

import pytest

import ownwords
from ownwords.cli.main import app

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?ms)^```(\w+)\n(.*?)^```")
COMMAND = re.compile(r"(?ms)^[^\n]*<<END\n.*?^END$|^[^\n]+")


class Terminal:
    """Runs the tutorial's commands. Those of ownwords run in this process, which is quicker."""

    def __init__(self, cli, servers):
        self.cli, self.servers, self.url = cli, servers, None

    def run(self, command):
        words = shlex.split(command)
        if words[0] in ("python3", "pip", "mkdir", "jupyter"):  # The test has done the setting up.
            return ""
        if words[0] == "ownwords":
            return self.run_ownwords(words[1:])
        if words[0] == "curl":
            address = words[1].replace("localhost:8000", self.url)
            with urlopen(address, words[3].encode()) as response:
                return response.read().decode()
        if words[0] == "python":
            command = shlex.join([sys.executable, *words[1:]])
        return subprocess.check_output(command, shell=True, text=True)

    def run_ownwords(self, arguments):
        if arguments[0] == "label":  # It would wait for a person. tests/server drives the page.
            app.parse_args(arguments, exit_on_error=False)
            return ""
        if arguments[0] == "serve":
            self.url = self.servers.enter_context(ownwords.serve(arguments[1], port=0)).url
            return ""
        done = self.cli(*arguments)
        assert done.status == 0, done.err
        return done.out + done.err


def without_figures(text):
    """Return the lines, with every number as 0, since processors round differently."""
    lines = (" ".join(re.sub(r"\d[\d.,]*", "0", line).split()) for line in text.splitlines())
    return [line for line in lines if line]


def assert_shown(shown, printed):
    """A page may leave lines out, and cut one short with an ellipsis."""
    lines = without_figures(printed)
    for line in without_figures(shown):
        start = line.removesuffix("…")
        starts = [whole[: len(start)] for whole in lines]
        assert not start or get_close_matches(start, starts, 1, 0.7), f"{line!r} in:\n{printed}"


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


@pytest.mark.skipif(sys.platform == "win32", reason="its commands are for a POSIX shell")
def test_the_tutorial(cli, examples, tmp_path, monkeypatch):
    (tmp_path / "ownwords-tutorial").mkdir()
    monkeypatch.chdir(tmp_path / "ownwords-tutorial")
    with ExitStack() as servers:
        terminal, printed = Terminal(cli, servers), ""
        for language, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
            if language == "sh":
                printed = "\n".join(map(terminal.run, COMMAND.findall(block)))
            elif block.startswith("id,text\n"):
                assert Path("tickets.csv").read_text("utf-8").startswith(block)
            else:
                assert_shown(block, printed)

    tickets = runpy.run_path(str(examples / "tickets.py"))
    with Path("routed.csv").open(encoding="utf-8-sig", newline="") as file:
        routed = list(zip(csv.DictReader(file), tickets["second_week"](), strict=True))
    notes = [row["note"] for row, ticket in routed if ticket.label == "gift cards"]
    assert notes.count("unfamiliar") > 0.75 * len(notes)
    answered = [row["prediction"] == ticket.label for row, ticket in routed if row["prediction"]]
    assert sum(answered) > 0.93 * len(answered)
    assert "drift" not in cli("predict", "model", "new.csv", "-o", "again.csv").err
    compared = cli("evaluate", "model", "checked.csv", "--against", "model-1", "--json")
    assert json.loads(compared.out)["against"]["outcome"] == "better"


def test_the_notebook(examples):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(examples / "tutorial.ipynb", as_version=4)
    check = "assert result['against']['outcome'] == 'better' and 'gift cards' in refitted.classes_"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": examples}}).execute()
    assert notebook.cells[-1].execution_count > 1
