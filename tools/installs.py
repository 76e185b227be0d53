"""Install ownwords as users do, outside the checkout and with no compiler, and run its jobs.

Usage: python tools/installs.py PYTHON...   The last commit is what gets installed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

URL = f"git+{Path(__file__).resolve().parents[1].as_uri()}"
JOBS = ["demo -o .", "predict model test.csv -o p.xlsx --explain"]
TEXTS = ["the matrix is singular", "a spline of degree three", "the filter has a sharp cutoff"]
# What a page or a script loads from its own server.
LINKED_FILE = re.compile(r'(?:src=|href=|from |import )"(?:\./)?([\w-]+\.(?:js|css))"')
PATIENCE_SECONDS = 600  # A first run compiles kernels.
# Without its extra, each must end in a message that names it.
EXTRAS = {
    "parquet": "predict model test.csv -o p.parquet",
    "cluster": "predict model test.csv -o p.csv --scheduler",
    "torch": "encoder train test.csv -o e --method cnn-sc --epochs 1",
}
ON_A_CLUSTER = """
import sys, distributed, ownwords.cli.main as main
with distributed.LocalCluster(
    n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
) as cluster:
    sys.exit(main.run([*sys.argv[1:], cluster.scheduler_address]))
"""


class Install:
    """A new environment in an empty folder. The only other program on its PATH is git."""

    def __init__(self, python: str, folder: Path) -> None:
        subprocess.run([python, "-m", "venv", folder / "env"], check=True)
        self.work = folder / "work"
        self.work.mkdir()
        self.programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        (self.programs / "git").symlink_to(shutil.which("git") or sys.exit("git is not installed."))
        self.variables = os.environ | {"PATH": str(self.programs)}
        for name in ("PYTHONPATH", "CC", "CXX"):
            self.variables.pop(name, None)

    def start(self, program: str, *arguments: str, **streams: Any) -> subprocess.Popen[str]:
        command = [self.programs / program, *arguments]
        return subprocess.Popen(command, cwd=self.work, env=self.variables, text=True, **streams)

    def run(self, *command: str, status: int = 0) -> str:
        """Return what a command wrote to standard error."""
        process = self.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        _, messages = process.communicate()
        if process.returncode != status:
            sys.exit(f"{' '.join(command)} ended in {process.returncode}:\n{messages}")
        return messages

    def add(self, requirement: str) -> None:
        self.run("python", "-m", "pip", "install", "--no-compile", requirement)

    @contextmanager
    def serving(self, line: str) -> Iterator[str]:
        """Yield the address of `label` or `serve`, once its page has loaded."""
        words = [*line.split(), "--port", "0", "--json"]
        with self.start("ownwords", *words, stdout=subprocess.PIPE) as process:
            try:
                url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
                load_page(url)
                yield url
            finally:
                process.terminate()
        if process.returncode and os.name != "nt":
            sys.exit(f"{line} ended in {process.returncode}.")


def fetch(url: str, body: object = None) -> str:
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_SECONDS) as reply:
        return reply.read().decode()


def load_page(url: str) -> None:
    """Fetch a page and all that it loads. A file that the wheel lacks raises an error."""
    names = [""]
    for name in names:
        names += set(LINKED_FILE.findall(fetch(f"{url}/{name}"))).difference(names)
    if not any(name.endswith(".js") for name in names):
        sys.exit(f"The page at {url} loads no script.")


def check_labelling(install: Install) -> None:
    """Wait for the page's advice, answer one text, and find the answer in the file."""
    (install.work / "texts.txt").write_text("\n".join(TEXTS))
    with install.serving("label texts.txt -o labels.csv") as url:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (state := json.loads(fetch(f"{url}/api/sync", {})))["learning"]["preparing"]:
            if time.monotonic() > deadline:
                sys.exit("label gave no advice.")
            time.sleep(1)
        if failure := state["learning"]["failure"]:
            sys.exit(f"label gave no advice: {failure}")
        change = state["upcoming"][0] | {"answer": ["maths"], "seen": [None]}
        fetch(f"{url}/api/sync", {"changes": [change]})
    if "maths" not in (install.work / "labels.csv").read_text("utf-8"):
        sys.exit("label did not save an answer.")


def check_serving(install: Install) -> None:
    with install.serving("serve model") as url:
        if "interpolate" not in (reply := fetch(f"{url}/predict", {"inputs": TEXTS[1]})):
            sys.exit(f"serve did not know a spline: {reply}")


def check_extra(install: Install, source: str, extra: str) -> None:
    words = EXTRAS[extra].split()
    address = ["tcp://127.0.0.1:0"] * (extra == "cluster")
    if f"[{extra}]" not in install.run("ownwords", *words, *address, status=2):
        sys.exit(f"Without the extra {extra}, the message does not name it.")
    install.add(f"ownwords[{extra}] @ {source}")
    program = ["python", "-c", ON_A_CLUSTER] if address else ["ownwords"]
    install.run(*program, *words)


def check(install: Install, source: str, extras: list[str]) -> None:
    install.add(source)
    for job in JOBS:
        install.run("ownwords", *job.split())
    check_labelling(install)
    check_serving(install)
    print(f"  {source}: demo, predict, label and serve run", flush=True)
    for extra in extras:
        check_extra(install, source, extra)
        print(f"    and the extra {extra}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--extras", nargs="*", choices=EXTRAS, default=list(EXTRAS))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as wheels:
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", URL]
        subprocess.run(build, cwd=wheels, check=True)
        wheel = next(Path(wheels).glob("*.whl")).as_uri()
        for python in given.pythons:
            print(python, flush=True)
            for source, extras in ((wheel, given.extras), (URL, [])):
                with tempfile.TemporaryDirectory() as folder:
                    check(Install(python, Path(folder)), source, extras)


if __name__ == "__main__":
    main()
