"""What rounding and `--max-size` cost, beside fastText's quantised model of the same size."""

import tempfile
import time
from math import inf
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from draws import Draw, split
from harness import Row, kept, parser, print_table
from peers import fasttext_accuracy, fasttext_line, fasttext_model

import ownwords

SETS = "imdb", "banking77"
SIZES = 2, 0.5
PRECISION = 0.95
LONG_GRID = [{"dim": 4, "epoch": 25}, {"dim": 16, "epoch": 25}]
SHORT_GRID = [
    {"dim": 32, "epoch": 100},
    {"dim": 64, "epoch": 100},
    {"dim": 64, "epoch": 50, "minn": 3, "maxn": 5},
]


def ours(draw: Draw, folder: Path, max_size: float | None = None) -> dict[str, Any]:
    """Fit and save on one thread, and score the model that is loaded from the folder."""
    started = time.process_time()
    model = ownwords.TextClassifier(max_size=max_size, n_jobs=1)
    model.fit(*zip(*draw.train, strict=True), draw.unlabelled).save(folder)
    seconds = time.process_time() - started
    loaded, (texts, labels) = ownwords.load(folder), zip(*draw.test, strict=True)
    answers = loaded.predict(texts, precision=PRECISION)
    is_answered = np.not_equal(answers, None)
    return {
        "megabytes": sum(file.stat().st_size for file in folder.iterdir()) / 1e6,
        "accuracy": loaded.score(texts, labels),
        "expected": loaded.results_["candidates"][0]["score"],
        "answered": is_answered.mean(),
        "right": np.mean(answers[is_answered] == np.array(labels, object)[is_answered]),
        "cpu_seconds": seconds,
    }


def not_rounded(draw: Draw, folder: Path) -> dict[str, Any]:
    with mock.patch("ownwords.selection.winner.refit._LARGE", inf):
        return ours(draw, folder)


def quantised(rows: list[Row], megabytes: float, point: dict[str, int]) -> tuple[Any, float]:
    """Train fastText, keep as many rows as fit, retrain, and quantise. Return its size too."""
    dim = point["dim"]
    options = {"lr": 0.5, "thread": 10}  # See `peers.fasttext` for the threads.
    is_small = sum(len(text) for text, _ in rows) < 5e6
    buckets = 200_000 if is_small else 2_000_000
    model = fasttext_model(rows, wordNgrams=2, bucket=buckets, **point, **options)
    longest_first = np.argsort(-np.linalg.norm(model.get_input_matrix(), axis=1))
    names = np.full(len(longest_first), 8)  # The bytes that say which pair, or word, a row is.
    names[: len(model.words)] = [len(word.encode()) + 10 for word in model.words]
    fixed = 1024 * (dim + 2) + len(model.labels) * (4 * dim + 50)  # Code books, and the head.
    sizes = fixed + np.cumsum(names[longest_first] + dim // 2 + 1)
    cutoff = int(np.searchsorted(sizes, megabytes * 1e6))
    with tempfile.TemporaryDirectory() as folder:
        train, saved = Path(folder, "train"), Path(folder, "model.ftz")
        lines = (f"__label__{label} {fasttext_line(text)}\n" for text, label in rows)
        train.write_text("".join(lines), encoding="utf-8")
        model.quantize(
            str(train), cutoff=cutoff, retrain=True, qnorm=True, epoch=point["epoch"], **options
        )
        model.save_model(str(saved))
        return model, saved.stat().st_size / 1e6


def fasttext(draw: Draw, megabytes: float) -> dict[str, Any]:
    """Pick the settings on a fifth of the training rows."""
    is_short = np.mean([len(text) for text, _ in draw.train]) < 200
    grid, cut = SHORT_GRID if is_short else LONG_GRID, len(draw.train) // 5
    scores = [
        fasttext_accuracy(quantised(draw.train[cut:], megabytes, point)[0], draw.train[:cut])
        for point in grid
    ]
    best = grid[int(np.argmax(scores))]
    model, size = quantised(draw.train, megabytes, best)
    return {"megabytes": size, "accuracy": fasttext_accuracy(model, draw.test), "settings": best}


def cells(found: dict[str, Any]) -> list[str]:
    row = [f"{found['megabytes']:.2f}", f"{100 * found['accuracy']:.2f}"]
    if "expected" not in found:
        return [*row, "", "", "", ""]
    shares = [f"{100 * found[key]:.1f}" for key in ("expected", "answered", "right")]
    return [*row, *shares, f"{found['cpu_seconds']:.0f}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", default=SETS)
    arguments.add_argument("--sizes", nargs="+", type=float, default=SIZES)
    given = arguments.parse_args()
    work, rows = given.work / "model_size", []
    for name in given.sets:
        draw, folder = split(given.data / name, 0, None), work / "model"
        found = {
            "not rounded": kept(work, f"{name} not rounded", not_rounded, draw, folder),
            "default": kept(work, f"{name} default", ours, draw, folder),
        }
        for size in given.sizes:
            found[f"`--max-size {size:g}`"] = kept(
                work, f"{name} {size:g}", ours, draw, folder, size
            )
        size = given.sizes[0]
        found["fastText, quantised"] = kept(work, f"{name} fastText {size:g}", fasttext, draw, size)
        rows += [[name, model, *cells(figures)] for model, figures in found.items()]
    header = ["Set", "Model", "MB", "Test accuracy", "Expected", f"Answered at {PRECISION}"]
    print_table([*header, "Right", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
