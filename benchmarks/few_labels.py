"""Accuracy with 500 labels: the default `fit` beside scikit-learn's TF-IDF and linear SVM.

Each set gives 500 labelled rows, its other training texts without labels, and 2,000 test rows.
"""

import sys
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from harness import OWNWORDS, Row, kept, parser, print_table, read_lines, read_rows, run, write_rows

SETS = "imdb 20newsgroups enron_spam banking77 ag_news tripadvisor_hotels zh_shopping".split()  # noqa: SIM905
LABELS, TEST_ROWS = 500, 2000
VECTORISE = (
    "import csv, sys; from sklearn.feature_extraction.text import TfidfVectorizer as V;"
    "csv.field_size_limit(2**30);"
    "files = (open(p, encoding='utf-8', newline='') for p in sys.argv[1:]);"
    "V(ngram_range=(1, 2)).fit_transform([r['text'] for f in files for r in csv.DictReader(f)])"
)


def permuted(rows: list[Row], seed: int) -> list[Row]:
    return [rows[i] for i in np.random.default_rng(seed).permutation(len(rows))]


def split(folder: Path, seed: int) -> tuple[list[Row], list[str], list[Row]]:
    """Return labelled rows, unlabelled texts and test rows. Only the first two follow the seed."""
    if (folder / "train.csv.gz").exists():
        pool = read_rows(folder / "train.csv.gz")
        test = permuted(read_rows(folder / "test.csv.gz"), 0)[:TEST_ROWS]
    else:  # No official split: drop repeats and the hotel reviews' crawl stubs, then cut.
        source = next(p for p in (folder / "all.csv.gz", folder / "test.csv.gz") if p.exists())
        first_label: dict[str, str] = {}
        for text, label in read_rows(source):
            first_label.setdefault(text, label)
        rows = permuted([row for row in first_label.items() if "showReview(" not in row[0]], 0)
        test, pool = rows[:TEST_ROWS], rows[TEST_ROWS:]
    pool, extra, barred = permuted(pool, 100 + seed), folder / "unlabelled.txt.gz", dict(test)
    others = [text for text, _ in pool[LABELS:]] + (read_lines(extra) if extra.exists() else [])
    return pool[:LABELS], [text for text in others if text not in barred], test


def tfidf_accuracy(train: list[Row], test: list[Row]) -> float:
    """Use words, or characters for text without spaces; pick n-gram length and C by CV."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    text = "".join(text for text, _ in train)
    analyzer = "word" if text.count(" ") > len(text) / 20 else "char"
    model = make_pipeline(TfidfVectorizer(analyzer=analyzer, sublinear_tf=True), LinearSVC())
    grid = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)], "linearsvc__C": [1, 10]}
    search = GridSearchCV(model, grid, cv=KFold(3)).fit(*zip(*train, strict=True))
    return search.score(*zip(*test, strict=True))


def measure(folder: Path, seed: int, work: Path) -> dict[str, Any]:
    train, unlabelled, test = split(folder, seed)
    labelled = write_rows(work / "labelled.csv", ["text", "label"], train)
    others = write_rows(work / "unlabelled.csv", ["text"], zip(unlabelled))
    held = write_rows(work / "test.csv", ["text", "label"], test)
    model, quiet = work / "model", ("--quiet", "--json")
    fitted = run(*OWNWORDS, "fit", labelled, "--unlabelled", others, "-o", model, *quiet)
    result = {"fit": fitted, "test": run(*OWNWORDS, "evaluate", model, held, *quiet)}
    if seed == 0:
        result["vectorise"] = run(sys.executable, "-c", VECTORISE, labelled, others)
    return {**result, "tfidf": tfidf_accuracy(train, test)}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--sets", nargs="+", default=SETS)
    given = options.parse_args()
    work, scores, costs = given.work / "few_labels", {}, []
    for name in given.sets:
        folder, seeds = given.data / name, range(given.seeds)
        runs = [kept(work, f"{name} {seed}", measure, folder, seed, work) for seed in seeds]
        scores[name] = [
            mean(r["tfidf"] for r in runs),
            mean(r["test"]["accuracy"] for r in runs),
            runs[0]["test"]["accuracy"],
            mean(r["fit"]["candidates"][0]["score"] for r in runs),
            mean(r["test"]["calibration_error"] for r in runs),
        ]
        fit, peer = runs[0]["fit"], runs[0]["vectorise"]
        sizes = (
            fit["labelled"] + fit["unlabelled"],
            fit["seconds"],
            fit["megabytes"],
            peer["seconds"],
        )
        costs.append([name, *(f"{size:,.0f}" for size in sizes)])
    scores["**mean**"] = np.mean(list(scores.values()), axis=0)
    header = [
        "set",
        "TF-IDF + SVM",
        "`fit`",
        "`fit`, seed 0",
        "`fit` expected",
        "calibration error",
    ]
    print_table(header, ([name, *(f"{100 * v:.1f}" for v in row)] for name, row in scores.items()))
    print_table(["set", "texts", "`fit`, seconds", "peak MB", "vectorising alone, seconds"], costs)


if __name__ == "__main__":
    main()
