"""How good is a model from the names of its classes? On even, skewed and cluttered pools."""

import logging
import time
from pathlib import Path
from statistics import mean

import numpy as np
from draws import TEST_ROWS, split
from harness import Row, kept, parser, print_table

from ownwords import TextClassifier

SETS = "banking77", "clinc150", "ag_news", "dbpedia14", "20newsgroups", "imdb"
POOL, SMALL_POOL = 12_000, 3000
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# The other sets' labels are their names as they stand. These were written once, before any score.
WORDS = {
    "imdb": {"neg": "bad awful terrible", "pos": "good great excellent"},
    "20newsgroups": {
        "alt.atheism": "atheism",
        "comp.graphics": "computer graphics",
        "comp.os.ms-windows.misc": "Microsoft Windows",
        "comp.sys.ibm.pc.hardware": "IBM PC hardware",
        "comp.sys.mac.hardware": "Mac hardware",
        "comp.windows.x": "X window system",
        "misc.forsale": "for sale",
        "rec.autos": "cars",
        "rec.motorcycles": "motorcycles",
        "rec.sport.baseball": "baseball",
        "rec.sport.hockey": "hockey",
        "sci.crypt": "encryption",
        "sci.electronics": "electronics",
        "sci.med": "medicine",
        "sci.space": "space",
        "soc.religion.christian": "Christianity",
        "talk.politics.guns": "guns",
        "talk.politics.mideast": "Middle East",
        "talk.politics.misc": "politics",
        "talk.religion.misc": "religion",
    },
}


def names_of(name: str, rows: list[Row]) -> dict[str, str]:
    """Return each label's name. A label such as `rec.autos` is not shown to the model."""
    return {label: WORDS.get(name, {}).get(label, label) for _, label in rows}


def skewed(pool: list[Row], test: list[Row]) -> tuple[list[Row], list[Row]]:
    """Thin out the classes, in random order, to a twentieth of the largest; of two, to a fifth."""
    random = np.random.default_rng(0)
    labels = random.permutation(sorted({label for _, label in pool})).tolist()
    least = 0.05 if len(labels) > 2 else 0.2
    kept_share = dict(zip(labels, np.geomspace(1, least, len(labels)), strict=True))
    pool, test = (
        [row for row in rows if random.random() < kept_share[row[1]]] for rows in (pool, test)
    )
    return pool, test


def measure(folder: Path, kind: str, labels: int, named: bool, transformer: str | None) -> dict:
    """Fit with the first `labels` rows of the pool labelled, and score the test rows."""
    pool, _, test = split(folder, 0, POOL)
    names = names_of(folder.name, pool)
    if kind == "skewed":
        pool, test = skewed(pool, test)
    if kind in ("cluttered", "other"):  # A quarter of the classes go unnamed.
        order = np.random.default_rng(0).permutation(sorted(names)).tolist()
        unnamed = set(order[: len(order) // 4])
        names = {label: "other" if label in unnamed else name for label, name in names.items()}
    if kind != "full":
        pool = pool[:SMALL_POOL]
    classes = sorted(set(names.values()) - ({"other"} if kind == "cluttered" else set()))

    texts = [text for text, _ in pool]
    y = [names[label] if row < labels else None for row, (_, label) in enumerate(pool)]
    model = TextClassifier(classes=classes if named else None, transformer=transformer, n_jobs=1)
    started = time.process_time()
    model.fit(texts, y)
    seconds = time.process_time() - started

    truth = np.array([names[label] for _, label in test[:TEST_ROWS]])
    probabilities = model.predict_proba([text for text, _ in test[:TEST_ROWS]])
    is_right, is_named = model.classes_[probabilities.argmax(1)] == truth, truth != "other"
    return {
        "accuracy": 100 * is_right[is_named].mean(),
        "other": 100 * is_right[~is_named].mean() if kind == "other" else None,
        "confidence": 100 * probabilities.max(1).mean(),
        "seconds": seconds,
    }


# Each table's lines: a title, the kind of pool, labels, whether names are given, the transformer.
TABLES = {
    "names": [
        ("no download", "full", 0, True, None),
        ("with MiniLM", "full", 0, True, MINILM),
    ],
    "pools": [
        ("even", "even", 0, True, None),
        ("skewed", "skewed", 0, True, None),
        ("skewed, 100 labels", "skewed", 100, True, None),
        ("a quarter of the classes unnamed", "cluttered", 0, True, None),
        ("the same, with a class `other`", "other", 0, True, None),
    ],
    "labels": [
        ("names", "even", 0, True, None),
        ("names, 10 labels", "even", 10, True, None),
        ("names, 30 labels", "even", 30, True, None),
        ("names, 100 labels", "even", 100, True, None),
        ("100 labels, no names", "even", 100, False, None),
    ],
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    given = arguments.parse_args()
    logging.disable(logging.WARNING)
    for table in given.tables:
        lines = []
        for title, kind, labels, named, transformer in TABLES[table]:
            setting = kind, labels, named, transformer
            key = f"{kind}-{labels}-{named}-{bool(transformer)}-{TEST_ROWS}"
            found = [
                kept(
                    given.work / "class_names",
                    f"{name}-{key}",
                    measure,
                    given.data / name,
                    *setting,
                )
                for name in given.sets
                # Of two classes, none can go unnamed.
                if name != "imdb" or kind not in ("cluttered", "other")
            ]
            for figure, heading in {"accuracy": title, "other": "recall of `other`"}.items():
                if values := [one[figure] for one in found if one[figure] is not None]:
                    cells = [f"{value:.1f}" for value in values]
                    cells += [""] * (len(given.sets) - len(cells))
                    lines.append([heading, *cells, f"{mean(values):.1f}"])
        print_table([table, *given.sets, "mean"], lines)


if __name__ == "__main__":
    main()
