"""Print every table of docs/results/index.md. Started again, it goes on where it stopped."""

import subprocess
import sys
from pathlib import Path

from harness import parser

SCRIPTS = [
    "accuracy",
    "label_curve",
    "class_names",
    "trust",
    "validation",
    "audit",
    "duplicates",
    "similarity",
    "suggestions",
    "topics",
    "reports",
    "speed",
    "prediction",
    "model_size",
    "search",
    "serving",
    "labelling_page",
    "scale",
    "many_classes",
    "vector_training",
    "kernel_speed",
    "vector_loading",
    "nbow_speed",
]


def main() -> None:
    parser(__doc__).parse_args()
    for name in SCRIPTS:
        print(f"# {name}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, *sys.argv[1:]], check=True)


if __name__ == "__main__":
    main()
