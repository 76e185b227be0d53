"""Install ownwords as users do, into clean environments outside the checkout, and run its jobs.

Usage: python tools/installs.py PYTHON...   The last commit is what gets installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

URL = f"git+{Path(__file__).resolve().parents[1].as_uri()}"
MAIN_JOB = [
    "demo -o .",
    "predict model test.csv -o p.xlsx --explain",
    "vectors train train.csv -o v",
]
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


def run(*command: Any, cwd: Path, status: int = 0) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{' '.join(map(str, command))} ended in {done.returncode}:\n{done.stderr}")
    return done.stderr


def check(python: str, source: str, extras: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (work := Path(folder, "work")).mkdir()
        run(python, "-m", "venv", Path(folder, "env"), cwd=work)
        programs = Path(folder, "env", "Scripts" if os.name == "nt" else "bin")
        install = programs / "python", "-m", "pip", "install", "--no-compile"
        run(*install, source, cwd=work)
        for job in MAIN_JOB:
            run(programs / "ownwords", *job.split(), cwd=work)
        print(f"{python}, {source}: the main job runs", flush=True)
        for extra in extras:
            job = [programs / "ownwords", *EXTRAS[extra].split()]
            address = ["tcp://127.0.0.1:0"] * (extra == "cluster")
            if f"[{extra}]" not in run(*job, *address, cwd=work, status=2):
                sys.exit(f"Without the extra {extra}, the message does not name it.")
            run(*install, f"ownwords[{extra}] @ {source}", cwd=work)
            if address:
                job[:1] = programs / "python", "-c", ON_A_CLUSTER
            run(*job, cwd=work)
            print(f"  and the extra {extra}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--extras", nargs="*", choices=EXTRAS, default=list(EXTRAS))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", URL, cwd=Path(folder))
        for python in given.pythons:
            check(python, next(Path(folder).glob("*.whl")).as_uri(), given.extras)
            check(python, URL, [])


if __name__ == "__main__":
    main()
