"""The accuracy of `fit` beside its peers: with 500 labels, with fewer, and with all."""

import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from draws import LABELS, SETS, SHORT, Budget, Draw, PerClass, split
from harness import kept, parser, print_table
from peers import MINILM, peers

from ownwords import TextClassifier

OURS: dict[str, dict[str, Any]] = {
    "`fit`": {},
    "+ distilled": {"method": ["auto", "distilled"], "transformer": MINILM},
    "+ MiniLM": {"transformer": MINILM},
    "distilled": {"method": "distilled", "transformer": MINILM},
}
SINGLE = ["tfidf", "nb-tfidf", "content"]
WITH_SETFIT = ["banking77", "ag_news", "goemotions"]
DISTILLED = [*WITH_SETFIT, "imdb", "20newsgroups"]
FEWEST = [
    *(("banking77", 5), ("banking77", 10), ("clinc150", 5), ("clinc150", 10)),
    *(("imdb", 10), ("ag_news", 10)),
]
WHOLE = ["imdb", "20newsgroups", "banking77"]


def remember_vectors() -> None:
    """Every draw has the same test rows, which the transformer need read only once."""
    from ownwords.encoders.transformer.cache import FeatureCache
    from ownwords.encoders.transformer.encoder import TransformerEncoder

    embed = TransformerEncoder.encode

    def remembered(self: TransformerEncoder, texts: Sequence[str], *more: Any, **named: Any) -> Any:
        cache = FeatureCache("benchmark-minilm", self.width)
        found = cache.get(texts)
        if new := [text for text in texts if text not in found]:
            cache.put(new, vectors := embed(self, new, *more, **named))
            found |= zip(new, vectors, strict=True)
        return np.array([found[text] for text in texts], np.float32).reshape(-1, self.width)

    TransformerEncoder.encode = remembered


def ours(options: dict[str, Any], draw: Draw) -> dict[str, Any]:
    model = TextClassifier(**options).fit(*zip(*draw.train, strict=True), draw.unlabelled)
    found, winner = model.evaluate(*zip(*draw.test, strict=True)), model.results_["candidates"][0]
    expected = {"winner": winner["name"], "expected": winner["score"], "range": winner["interval"]}
    return {**expected, **{key: found[key] for key in ("accuracy", "calibration_error")}}


class Results:
    """Measures a side on a set when it is first asked for."""

    def __init__(self, data: Path, work: Path, seeds: int = 3) -> None:
        self.data, self.work, self.seeds = data, work / "accuracy", seeds
        options = {**OURS, **{name: {"method": name} for name in SINGLE}}
        self.ours = {name: partial(ours, own) for name, own in options.items()}
        self.peers = peers(data, self.work)
        remember_vectors()

    def _measure(self, side: str, name: str, labels: Budget, seed: int) -> dict[str, Any]:
        draw = split(self.data / name, seed, labels)
        with warnings.catch_warnings(action="ignore"):  # The peers warn of rare classes.
            return (
                self.ours[side](draw) if side in self.ours else {"accuracy": self.peers[side](draw)}
            )

    def runs(self, side: str, name: str, labels: Budget = LABELS) -> list[dict[str, Any]]:
        seeds = range(1 if labels is None or side == "SetFit" else self.seeds)
        keys = [(side, name, labels, seed) for seed in seeds]
        return [kept(self.work, " ".join(map(str, key)), self._measure, *key) for key in keys]

    def accuracy(self, side: str, name: str, labels: Budget = LABELS) -> float:
        return mean(run["accuracy"] for run in self.runs(side, name, labels))


def print_percents(header: Sequence[str], rows: dict[str, Iterable[float]], total: bool) -> None:
    rows = {name: list(row) for name, row in rows.items()}
    if total:
        rows["mean"] = np.mean(list(rows.values()), axis=0)
    print_table(["Set", *header], ([n, *(f"{100 * v:.1f}" for v in r)] for n, r in rows.items()))


def print_honesty(results: Results, side: str, sets: Sequence[str]) -> None:
    rows = []
    for name in sets:
        runs = results.runs(side, name)
        keys = "expected", "accuracy", "calibration_error"
        inside = sum(r["range"][0] <= r["accuracy"] <= r["range"][1] for r in runs)
        figures = (f"{100 * mean(r[key] for r in runs):.1f}" for key in keys)
        rows.append([name, *figures, f"{inside} of {len(runs)}"])
    print_table(["Set", "Expected", "Test", "Calibration error", "Test in the stated range"], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seeds", type=int, default=3)
    given = options.parse_args()
    results = Results(given.data, given.work, given.seeds)
    tables = [
        (LABELS, SETS, ["fastText", "GloVe", "TF-IDF", "MiniLM", "`fit`", "+ MiniLM"]),
        (LABELS, SHORT, ["TF-IDF", "MiniLM", "`fit`", "+ MiniLM"]),
        (LABELS, WITH_SETFIT, ["TF-IDF", "MiniLM", "SetFit", "`fit`", "+ MiniLM"]),
        (
            LABELS,
            DISTILLED,
            ["model2vec", "distilled", "MiniLM", "`fit`", "+ distilled", "+ MiniLM"],
        ),
        (100, SETS, ["TF-IDF", "nb-tfidf", "content", "`fit`"]),
        (None, WHOLE, ["fastText", "TF-IDF", "tfidf", "nb-tfidf", "content", "`fit`"]),
    ]
    for labels, sets, sides in tables:
        print(f"With {labels or 'all'} labels:\n")
        rows = {name: [results.accuracy(side, name, labels) for side in sides] for name in sets}
        print_percents(sides, rows, labels is not None)
    print("With a few labels of each class:\n")
    sides = ["`fit`", "+ MiniLM"]
    rows = {
        f"{name}, {count} a class": [
            results.accuracy(side, name, PerClass(count)) for side in sides
        ]
        for name, count in FEWEST
    }
    print_percents(sides, rows, total=False)
    print("What `fit` expected:\n")
    print_honesty(results, "`fit`", list(dict.fromkeys(SETS + SHORT)))


if __name__ == "__main__":
    main()
