"""The main job on real text that is already installed."""

import random
from dataclasses import dataclass
from pathlib import Path

from ownwords.classify.evaluating.evaluation import Evaluation
from ownwords.jobs.classify.demo_data import scipy_docstrings
from ownwords.jobs.classify.evaluate import EvaluateOptions, evaluate
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.fit import FitOptions, Fitted, fit
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.atomic import atomic_file, writing
from ownwords.tables.write.writers import open_writer

LABELS, TEST_ROWS = 200, 500
_MARK = ".ownwords-demo"
_KEYWORDS = {
    "integrate": "integrals, quadrature, differential equations",
    "interpolate": "interpolation, splines, knots",
    "io": "reading and writing files",
    "linalg": "dense matrices, decompositions, eigenvalues",
    "ndimage": "multidimensional images, morphology",
    "optimize": "minimisation, roots, constraints",
    "signal": "filters, windows, frequency response",
    "sparse": "sparse matrices, graphs",
    "spatial": "distances, points, rotations",
    "special": "Bessel, gamma and other special functions, polynomials",
    "stats": "distributions, hypothesis tests, samples",
}


@dataclass(frozen=True, kw_only=True)
class DemoOptions:
    """Where the demo's tables and model go, and how to run."""

    output: Path
    seed: int = 0
    threads: int | None = None
    command: str | None = None  # The command line, for the report.


def demo(options: DemoOptions) -> tuple[Fitted, Evaluation]:
    """Write train.csv and test.csv, fit a model on the one, and score it on the other."""
    folder = options.output
    _claim(folder)
    rows = scipy_docstrings()
    random.Random(options.seed).shuffle(rows)
    test, train = rows[:TEST_ROWS], rows[TEST_ROWS:]
    train[LABELS:] = [(text, "") for text, _ in train[LABELS:]]
    for name, part in (("train.csv", train), ("test.csv", test)):
        with open_writer(folder / name, ["text", "label"], escape_formulas=True) as writer:
            writer.write(part)

    fit_options = FitOptions(
        output=folder / "model", seed=options.seed, threads=options.threads, command=options.command
    )
    fitted = fit(LabelledFiles(str(folder / "train.csv")), fit_options)
    unseen = LabelledFiles(str(folder / "test.csv"))
    return fitted, evaluate(fitted.model, unseen, EvaluateOptions(threads=options.threads))


def write_pile(options: DemoOptions) -> tuple[Path, Path]:
    """Write the docstrings without labels, and a classes file. Return those two paths."""
    _claim(options.output)
    rows = scipy_docstrings()
    texts, classes = options.output / "texts.csv", options.output / "classes.txt"
    with open_writer(texts, ["text"], escape_formulas=True) as writer:
        writer.write([[text] for text, _ in rows])
    lines = (f"{name}: {_KEYWORDS.get(name, '')}\n" for name in sorted({name for _, name in rows}))
    with atomic_file(classes) as draft:
        draft.write_text("".join(lines), "utf-8")
    return texts, classes


def _claim(folder: Path) -> None:
    """Take a new or empty folder, or an earlier demo's."""
    with writing(folder):
        is_foreign = folder.exists() and not (folder / _MARK).exists()
        if is_foreign and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                f"{folder} is in use. Give the demo a new folder with {option('output')}."
            )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARK).touch()
