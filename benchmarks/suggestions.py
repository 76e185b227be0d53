"""Are the texts that `suggest` chooses worth more than random ones? Beside small-text's margin."""

import logging
import time
import warnings
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np
from draws import Draw, split
from harness import kept, parser, print_table, read_lines, read_rows

import ownwords
from ownwords.jobs.labelling.suggest import PoolOptions, open_pool
from ownwords.labelling.answers import Answers
from ownwords.labelling.choosing import random_rows_among
from ownwords.labelling.pool import Pool
from ownwords.labelling.snapshot import Snapshot
from ownwords.selection.splitting.validation import FEWEST_RANDOM_ROWS

SETS = {
    "banking77": "Banking queries, 77 classes",
    "ag_news": "News, 4 classes",
    "20newsgroups": "Newsgroup posts, 20 classes",
    "imdb": "Film reviews, 2 classes",
}
SIDES = {"suggest": "#0b62c4", "margin": "#c25e00", "random": "#555"}
TITLES = {"suggest": "`suggest`", "margin": "small-text's margin", "random": "random"}
POOL = 12_000
ROUNDS = 0, 40, 60, 80, 100, 150, 200, 300, 400, 600, 800, 1000  # The labels after each batch.
BUDGETS = 20, 40, 60, 100, 200, 400, 1000
LARGE_POOL = 100_000


@cache
def draw_of(folder: Path, seed: int) -> Draw:
    return split(folder, seed, POOL)


def answers_of(draw: Draw, rows: list[int], reasons: list[str]) -> Answers:
    random = {row for row, reason in zip(rows, reasons, strict=False) if reason == "random"}
    return Answers(labels={row: draw.train[row][1] for row in rows}, random=random)


def by_suggest(pool: Pool, draw: Draw) -> tuple[list[int], list[str]]:
    rows: list[int] = []
    reasons: list[str] = []
    for before, after in pairwise(ROUNDS):
        batch = Snapshot.learn(pool, answers_of(draw, rows, reasons)).next(after - before)
        rows += [suggestion.row for suggestion in batch]
        reasons += [suggestion.reason for suggestion in batch]
    return rows, reasons


def by_margin(pool: Pool, draw: Draw) -> tuple[list[int], list[str]]:
    """Start at random, as small-text does, and go on by its BreakingTies, on the same vectors."""
    from sklearn.linear_model import LogisticRegression
    from small_text import BreakingTies, SklearnClassifier, SklearnDataset

    vectors, labels = pool.vectors_of(range(len(draw.train))), np.array([y for _, y in draw.train])
    texts = SklearnDataset(vectors, np.zeros(len(vectors), int), target_labels=np.array([0]))
    rows = np.arange(ROUNDS[1])
    for before, after in pairwise(ROUNDS[1:]):
        classes, y = np.unique(labels[rows], return_inverse=True)  # Only those that it has met.
        model = SklearnClassifier(LogisticRegression(C=10, max_iter=200), len(classes))
        model.fit(SklearnDataset(vectors[rows], y, target_labels=np.arange(len(classes))))
        others = np.setdiff1d(np.arange(len(vectors)), rows)
        rows = np.append(rows, BreakingTies().query(model, texts, others, rows, y, after - before))
    return rows.tolist(), ["random"] * ROUNDS[1] + ["doubtful"] * (len(rows) - ROUNDS[1])


def choices(folder: Path, seed: int) -> dict:
    """Let each side choose, and score the quick model on its first so many texts."""
    draw = draw_of(folder, seed)
    pool = open_pool([text for text, _ in draw.train], PoolOptions(seed=seed, threads=1))
    test_texts, truth = zip(*draw.test, strict=True)
    sides = {
        "suggest": by_suggest(pool, draw),
        "margin": by_margin(pool, draw),
        "random": (list(range(ROUNDS[-1])), ["random"] * ROUNDS[-1]),  # The pool is shuffled.
    }
    test_vectors = pool.encode(test_texts)

    def accuracy(rows: list[int], reasons: list[str]) -> float:
        snapshot = Snapshot.learn(pool, answers_of(draw, rows, reasons))
        best = snapshot.probabilities_at(test_vectors).argmax(1)
        return float(np.mean(np.array(snapshot.classes)[best] == truth))

    return {
        side: {
            "rows": rows,
            "reasons": reasons,
            "curve": [accuracy(rows[:budget], reasons) for budget in BUDGETS],
        }
        for side, (rows, reasons) in sides.items()
    }


def default_fit(folder: Path, seed: int, rows: list[int], reasons: list[str]) -> dict:
    draw = draw_of(folder, seed)
    reason_of = dict(zip(rows, reasons, strict=False))
    model = ownwords.TextClassifier(n_jobs=1).fit(
        [text for text, _ in draw.train],
        [label if row in reason_of else None for row, (_, label) in enumerate(draw.train)],
        reasons=list(map(reason_of.get, range(len(draw.train)))),
    )
    return {
        "accuracy": model.score(*zip(*draw.test, strict=True)),
        "claimed": model.results_["candidates"][0]["score"],
        "winner": model.results_["winner"],
    }


def large_pool(data: Path) -> dict:
    """Time a pool of short texts: intents and comments, and first sentences of film reviews."""
    rows = [
        row
        for name in ("banking77", "clinc150", "goemotions")
        for row in read_rows(data / name / "train.csv.gz")
    ]
    reviews = read_lines(data / "imdb/unlabelled.txt.gz")
    texts = [*(text for text, _ in rows), *(review.split(". ")[0][:200] for review in reviews)]
    seconds = [time.process_time()]
    pool = open_pool(texts[:LARGE_POOL], PoolOptions(threads=1))
    Snapshot.learn(pool, Answers()).next(50)
    seconds.append(time.process_time())
    labels = {row: rows[row][1] for row in range(0, 10_000, 20)}
    Snapshot.learn(pool, Answers(labels=labels)).next(50)
    seconds.append(time.process_time())
    return dict(zip(("first", "later"), np.diff(seconds).tolist(), strict=True))


def draw_picture(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "ownwords", "font.size": 11}
    figure, panels = plt.subplots(2, 2, figsize=(8.4, 6), layout="constrained")
    for panel, (name, sides) in zip(panels.flat, curves.items(), strict=False):
        for side, colour in SIDES.items():
            label = TITLES[side].strip("`")
            panel.semilogx(BUDGETS, sides[side], "o-", color=colour, label=label, markersize=4)
        panel.set_xticks(BUDGETS, [f"{count:,}" for count in BUDGETS])
        panel.set(title=SETS.get(name, name), xlabel="Labelled texts", ylabel="Test accuracy, %")
        panel.minorticks_off()
        panel.grid(axis="y", color="#e5e5e5")
        panel.spines[["top", "right"]].set_visible(False)
    panels.flat[0].legend(frameon=False, loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", default=list(SETS))
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--labels", nargs="+", type=int, default=[100], help="to fit on")
    options.add_argument("--picture", type=Path, default=Path("docs/images/suggest-curve.svg"))
    given = options.parse_args()
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", "The number of unique classes")

    def chosen(name: str, seed: int) -> dict:
        return kept(given.work, f"suggest-{name}-{seed}", choices, given.data / name, seed)

    def fitted(name: str, seed: int, side: str, labels: int) -> dict:
        rows, reasons = (chosen(name, seed)[side][key][:labels] for key in ("rows", "reasons"))
        key = f"suggest-fit-{name}-{seed}-{side}-{labels}"
        return kept(given.work, key, default_fit, given.data / name, seed, rows, reasons)

    def line(title: str, scores: list[float]) -> list[str]:
        return [title, *(f"{100 * score:.1f}" for score in [*scores, mean(scores)])]

    seeds, names = range(given.seeds), given.sets
    curves = {
        name: {
            side: 100 * np.mean([chosen(name, seed)[side]["curve"] for seed in seeds], 0)
            for side in SIDES
        }
        for name in names
    }
    draw_picture(curves, given.picture)
    means = {side: np.mean([curves[name][side] for name in names], 0) for side in SIDES}
    least = np.min([curves[name]["suggest"] - curves[name]["random"] for name in names], 0)
    lines = [[TITLES[side], *(f"{score:.1f}" for score in means[side])] for side in SIDES]
    lines.append(["least lead over random on a set", *(f"{lead:+.1f}" for lead in least)])
    print_table(["Labels, quick model", *BUDGETS], lines)

    lines = []
    for labels in given.labels:
        rows = [("suggest", "accuracy"), ("random", "accuracy")]
        if random_rows_among(labels) >= FEWEST_RANDOM_ROWS:
            rows.append(("suggest", "claimed"))
        for side, key in rows:
            scores = [mean(fitted(n, seed, side, labels)[key] for seed in seeds) for n in names]
            claim = ", as `fit` reported" if key == "claimed" else ""
            lines.append(line(f"{labels:,} labels, {TITLES[side]}{claim}", scores))
    print_table(["Default `fit`", *names, "Mean"], lines)

    seconds = kept(given.work, "suggest-large-pool", large_pool, given.data)
    print_table(
        [f"CPU seconds, {LARGE_POOL:,} short texts", "To the first 50", "50 more, at 500 labels"],
        [["one thread", f"{seconds['first']:.1f}", f"{seconds['later']:.1f}"]],
    )


if __name__ == "__main__":
    main()
