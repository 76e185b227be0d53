"""The time, memory and size of the default classifier on imdb, beside scikit-learn and fastText."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from draws import split
from harness import OWNWORDS, kept, parser, print_table, run, write_rows
from peers import fasttext_line, fasttext_model

import ownwords

VECTORISE = (
    "import csv, sys; from sklearn.feature_extraction.text import TfidfVectorizer as V;"
    "csv.field_size_limit(2**30);"
    "files = (open(p, encoding='utf-8', newline='') for p in sys.argv[1:]);"
    "V(ngram_range=(1, 2)).fit_transform([r['text'] for f in files for r in csv.DictReader(f)])"
)


def in_turn(turns: int, *jobs: Callable[[], Any]) -> list[float]:
    """Return each job's median seconds. They alternate, so that a busy spell hits all alike."""

    def seconds(job: Callable[[], Any]) -> float:
        started = time.perf_counter()
        job()
        return time.perf_counter() - started

    rounds = [[seconds(job) for job in jobs] for _ in range(turns)]
    return [median(column) for column in zip(*rounds, strict=True)]


def fitting(data: Path, work: Path) -> dict[str, Any]:
    draw = split(data / "imdb", 0)
    labelled = write_rows(work / "labelled.csv", ["text", "label"], draw.train)
    others = write_rows(work / "unlabelled.csv", ["text"], zip(draw.unlabelled))
    fit = *OWNWORDS, "fit", labelled, "-o", work / "few", "--quiet", "--json"
    run(*fit)  # Compiles the kernels.
    ours, peer = (
        run(*fit, "--unlabelled", others),
        run(sys.executable, "-c", VECTORISE, labelled, others),
    )
    return {key: [ours[key], peer[key]] for key in ("seconds", "megabytes")}


def predicting(data: Path, work: Path) -> dict[str, Any]:
    draw, folder, file = split(data / "imdb", 0, None), work / "whole", work / "fasttext.bin"
    ownwords.TextClassifier().fit(*zip(*draw.train, strict=True), draw.unlabelled).save(folder)
    ours, texts = ownwords.load(folder).set_params(n_jobs=1), [text for text, _ in draw.test]
    peer = fasttext_model(draw.train, epoch=25, wordNgrams=2, lr=0.5, thread=2)
    peer.save_model(str(file))
    sizes = sum(path.stat().st_size for path in folder.iterdir()), file.stat().st_size
    file.unlink()
    seconds = in_turn(
        5, lambda: ours.predict(texts), lambda: peer.predict([fasttext_line(t) for t in texts])
    )
    return {"rate": [len(texts) / s for s in seconds], "size": [size / 1e6 for size in sizes]}


def starting(work: Path) -> dict[str, Any]:
    one = write_rows(work / "one.csv", ["text"], [["A dull film, and far too long."]])
    seconds = in_turn(
        9,
        lambda: run(*OWNWORDS, "--help"),
        lambda: run(*OWNWORDS, "predict", work / "whole", one, "--quiet"),
        lambda: run(sys.executable, "-c", "import sklearn.linear_model"),
    )
    return {"help": seconds[::2], "predict": seconds[1:]}


def main() -> None:
    given = parser(__doc__).parse_args()
    work = given.work / "speed"
    fit = kept(work, "fit", fitting, given.data, work)
    predict = kept(work, "predict", predicting, given.data, work)
    start = kept(work, "start", starting, work)
    rows = {
        "fit, 500 labels: seconds": fit["seconds"],
        "fit, 500 labels: peak MB": fit["megabytes"],
        "predict: texts a second": predict["rate"],
        "saved model: MB": predict["size"],
        "--help: seconds": start["help"],
        "one prediction, cold: seconds": start["predict"],
    }
    figures = ([name, f"{a:,.2f}", f"{b:,.2f}", f"{a / b:.2f}"] for name, (a, b) in rows.items())
    print_table(["", "ownwords", "Peer", "Ratio"], figures)


if __name__ == "__main__":
    main()
