"""What the benchmarks share: their arguments, timed processes, and results that survive a stop."""

import argparse
import csv
import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

OWNWORDS = [sys.executable, "-m", "ownwords"]
GLOVE = "glove/glove.6B.100d.top100k.txt.gz"  # Within the data folder.
Row = tuple[str, str]


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the data folder; see docs/results/index.md")
    made.add_argument("--work", type=Path, default=Path(".benchmarks"), help="for results so far")
    return made


def run(*command: Any) -> dict[str, Any]:
    """Run a process that may print JSON; add its seconds and peak memory (Linux and macOS)."""
    # A child's peak starts at its parent's size, so a small process in between does the timing.
    return json.loads(subprocess.check_output([sys.executable, __file__, *map(str, command)]))


def _timed(command: list[str]) -> dict[str, Any]:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return {
        **(json.loads(output) if output.startswith(b"{") else {}),
        "seconds": time.perf_counter() - started,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
    }


def in_turn(
    turns: int, *jobs: Callable[[], Any], clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Return each job's median seconds. They alternate, so that a busy spell hits all alike."""

    def seconds(job: Callable[[], Any]) -> float:
        started = clock()
        job()
        return clock() - started

    rounds = [[seconds(job) for job in jobs] for _ in range(turns)]
    return [median(column) for column in zip(*rounds, strict=True)]


def kept(work: Path, name: str, measure: Callable[..., dict[str, Any]], *arguments: Any) -> Any:
    """Measure once: a benchmark that is started again goes on where it stopped."""
    path = work / f"{name}.json"
    if not path.exists():
        print(f"measuring {name}", file=sys.stderr, flush=True)
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(*arguments)))
    return json.loads(path.read_text())


def read_rows(path: Path) -> list[Row]:
    csv.field_size_limit(2**30)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return [(row["text"], row.get("label", "")) for row in csv.DictReader(file)]


def read_lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n") for line in file]


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


if __name__ == "__main__":
    print(json.dumps(_timed(sys.argv[1:])))
