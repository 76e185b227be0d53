"""Print the tables of docs/results/. Started again, it goes on where it stopped.

The published experiments with neural networks take hours each, and have commands of their own.
"""

import subprocess
import sys
from pathlib import Path

from harness import parser

# These measure quality, so they may share the machine with other work.
SCORES = [
    "class_names",
    "trust",
    "validation",
    "audit",
    "similarity",
    "topics",
    "suggestions",
    "accuracy",
    "short_texts",
    "label_curve",
    "model_size",
    "junk",
    "transformer_int8",
]
# These need the machine to themselves.
TIMES = [
    "duplicates",
    "reports",
    "speed",
    "prediction",
    "search",
    "serving",
    "labelling_page",
    "scale",
    "many_classes",
    "vector_training",
    "kernel_speed",
    "vector_loading",
    "nbow_speed",
    "autocomplete",
    "ngram_models",
    "transformer_speed",
]


def tables_of(name: str, data: Path, work: Path) -> str | None:
    """Return what a script prints, from its one finished run; None if it fails."""
    path = work / "tables" / f"{name}.md"
    if not path.exists():
        script = Path(__file__).with_name(f"{name}.py")
        command = [sys.executable, script, data, "--work", work]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if done.returncode:
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(done.stdout)
    return path.read_text("utf-8")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=SCORES + TIMES, metavar="SCRIPT")
    given = options.parse_args()
    failed = []
    for name in given.only or SCORES + TIMES:
        print(f"# {name}\n", flush=True)
        if (tables := tables_of(name, given.data, given.work)) is None:
            failed.append(name)
        else:
            print(tables, flush=True)
    if failed:
        sys.exit(f"These scripts failed: {', '.join(failed)}. The next run tries them again.")


if __name__ == "__main__":
    main()
