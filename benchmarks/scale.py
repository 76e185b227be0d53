"""Time and peak memory at the usual size and at ten times that, with the same vocabulary."""

import shutil
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from harness import OWNWORDS, kept, parser, print_table, read_rows, run, write_rows
from vector_training import prepare

TEXTS, TIMES = 100_000, (1, 10)


def commands(data: Path, work: Path, times: int) -> dict[str, list[Any]]:
    """Write the inputs, `times` over, and return the commands that read them."""
    wiki, words, texts = work / "wiki.txt", work / f"wiki {times}.txt", work / f"texts {times}.csv"
    rows = [row for row in read_rows(data / "goemotions/train.csv.gz") if "|" not in row[1]]
    labelled, model = write_rows(work / "labelled.csv", ["text", "label"], rows[:500]), work / "m"
    if not texts.exists():
        prepare(data, wiki)
        words.write_bytes(wiki.read_bytes() * times)
        write_rows(texts, ["text"], islice(cycle(row[:1] for row in rows), TEXTS * times))
    fit = ["fit", labelled, "--unlabelled", texts]
    if not model.exists():
        run(*OWNWORDS, *fit, "-o", model, "--quiet")
    rare, out = ["--min-count", 5 * times], work / "out"
    brief = "--minutes", 0.25, "--max-words", 10_000
    return {
        "vectors train": ["vectors", "train", words, "--epochs", 1, *rare, "-o", out / "vectors"],
        "lm train": ["lm", "train", words, *brief, "-o", out / "lm"],
        "predict": ["predict", model, texts, "-o", out / "predictions.csv"],
        "embed": ["embed", model, texts, "-o", out / "vectors.npy"],
        "fit": [*fit, "-o", out / "model"],
    }


def main() -> None:
    given = parser(__doc__).parse_args()
    work, rows = given.work / "scale", {}
    for times in TIMES:
        for name, command in commands(given.data, work, times).items():
            (work / "out").mkdir(exist_ok=True)
            found = kept(work, f"{name} {times}", run, *OWNWORDS, *command, "--quiet")
            rows.setdefault(name, []).extend(
                [f"{found['seconds']:.1f}", f"{found['megabytes']:,.0f}"]
            )
            shutil.rmtree(work / "out")
    header = ["", "Seconds", "Peak MB", "Seconds, ten times the text", "Peak MB"]
    print_table(header, ([name, *row] for name, row in rows.items()))


if __name__ == "__main__":
    main()
