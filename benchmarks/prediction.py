"""How fast the default classifier predicts, beside fastText, its own plain path and the limit.

The models are trained once and kept in the work folder, where they take 3 GB. All else is
measured anew in each run.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from draws import Draw, split
from harness import OWNWORDS, in_turn, parser, print_table, read_rows, run, write_rows
from peers import fasttext_line, fasttext_model
from threadpoolctl import threadpool_limits

import ownwords
from ownwords.classify.classifier import Classifier
from ownwords.jobs.add_columns import TableOptions, add_columns
from ownwords.jobs.classify.predict import PredictTableOptions, predict_table
from ownwords.runtime.batches import batches
from ownwords.runtime.threads import SERIAL
from ownwords.text import _scan
from ownwords.text.vocabulary import Spans

# A case is a set, and the labels to fit on if not all. The last three have a member or a kind of
# text that the first three lack: `prototypes`, Chinese, and several labels a text.
CASES = "imdb", "banking77", "clinc150", "banking77-500", "zh_shopping-2000", "goemotions-2000"
MOST_UNLABELLED = 10_000  # Beside few labels.
PLAIN_COMMAND = (
    "from ownwords.classify import classifier; classifier.can_fuse = lambda *_: False;"
    "from ownwords.__main__ import main; main()"
)
MOST_TEXTS = 5000  # Test texts that are timed on one thread.
JOB_CHARACTERS, JOB_TEXTS = 30_000_000, 120_000  # A long job repeats them up to either of these.
SHORT = 60  # Characters of a text that is predicted alone.
Figures = dict[str, str]


def draw_for(data: Path, case: str) -> Draw:
    name, _, labels = case.partition("-")
    if not labels:
        return split(data / name, 0, None)
    if name == "goemotions":  # `split` leaves out the rows with several labels.
        train, test = (read_rows(data / name / f"{part}.csv.gz") for part in ("train", "test"))
        return Draw(train[: int(labels)], [], test)
    draw = split(data / name, 0, int(labels))
    return draw._replace(unlabelled=draw.unlabelled[:MOST_UNLABELLED])


def models(draw: Draw, folder: Path) -> Any:
    """Fit our model into the folder, and return fastText's. Epochs do not affect its speed."""
    import fasttext

    if not folder.exists():
        labelled = write_rows(folder.with_name("labelled.csv"), ["text", "label"], draw.train)
        others = write_rows(folder.with_name("others.csv"), ["text"], zip(draw.unlabelled))
        more = ["--unlabelled", others] if draw.unlabelled else []
        run(*OWNWORDS, "fit", labelled, *more, "-o", folder, "--quiet")
    if not (file := folder.with_suffix(".bin")).exists():
        rows = [(text, label.replace("|", " __label__")) for text, label in draw.train]
        bucket = 2_000_000 if len(rows) > 5000 else 200_000  # As in `peers.fasttext`.
        peer = fasttext_model(rows, wordNgrams=2, lr=0.5, bucket=bucket, thread=10)
        peer.save_model(str(file))
    return fasttext.load_model(str(file))


def plainly(model: Classifier, texts: list[str]) -> list[Any]:
    return [model.score_plainly(batch) for batch in batches(texts, len)]


def scanner(texts: list[str]) -> Callable[[], Any]:
    """Return the limit: a job that only finds the tokens, in text that is UTF-8 and lower case."""
    data, _, ends = Spans.of(text.lower().encode() for text in texts)
    bounds, spans = np.r_[0, ends], np.zeros((2, len(data)), np.int64)
    return partial(_scan.scan, data, bounds, _scan.WORDS, _scan.CLASSES, *spans, bounds.copy())


def one_thread(folder: Path, peer: Any, texts: list[str]) -> Figures:
    model, prepared = Classifier.load(folder), list(map(fasttext_line, texts))
    ours = ownwords.load(folder).set_params(n_jobs=1)
    encoded = np.frombuffer("".join(texts).encode(), np.uint8)
    jobs = [
        lambda: ours.predict(texts),
        lambda: peer.predict([fasttext_line(text) for text in texts]),
        lambda: peer.predict(prepared),
        lambda: plainly(model, texts),
        scanner(texts),
        lambda: np.count_nonzero(encoded == ord(" ")),
    ]
    fused, raw, ready, plain, scan, read = in_turn(5, *jobs, clock=time.process_time)

    def unseen() -> float:
        """A new model has taken none of these texts' words apart yet."""
        fresh = ownwords.load(folder).set_params(n_jobs=1)
        fresh.predict([""] * 30)
        return in_turn(1, lambda: fresh.predict(texts), clock=time.process_time)[0]

    return {
        "texts a second": f"{len(texts) / fused:,.0f}",
        "times fastText, with its text preparation": f"{raw / fused:.1f}",
        "the same in a model's first job": f"{raw / median(unseen() for _ in range(3)):.1f}",
        "times fastText on prepared text": f"{ready / fused:.1f}",
        "times the plain path": f"{plain / fused:.1f}",
        "MB a second": f"{len(encoded) / fused / 1e6:,.0f}",
        "only finding the tokens, byte by byte: MB a second": f"{len(encoded) / scan / 1e6:,.0f}",
        "only counting the spaces: MB a second": f"{len(encoded) / read / 1e6:,.0f}",
    }


def one_text(folder: Path, peer: Any, texts: list[str]) -> Figures:
    ours, texts = ownwords.load(folder), [text[:SHORT] for text in texts[:1000]]
    prepared = list(map(fasttext_line, texts))
    seconds = in_turn(
        5,
        lambda: [ours.predict([text]) for text in texts],
        lambda: [peer.predict([fasttext_line(text)]) for text in texts],
        lambda: [peer.predict([line]) for line in prepared],
        clock=time.process_time,
    )
    names = "ownwords", "fastText, with its text preparation", "fastText on prepared text"
    return {
        f"one short text, {name}: µs": f"{total / len(texts) * 1e6:.1f}"
        for name, total in zip(names, seconds, strict=True)
    }


def long_job(folder: Path, work: Path, texts: list[str]) -> Figures:
    """The command's job runs in this process, so that starting Python is not counted."""
    count = min(JOB_CHARACTERS * len(texts) // sum(map(len, texts)), JOB_TEXTS)
    texts = list(islice(cycle(texts), count))
    source = str(write_rows(work / "texts.csv", ["id", "text"], enumerate(texts)))
    output, ours = work / "predictions.csv", ownwords.load(folder)

    def command(threads: int) -> None:
        predict_table(folder, source, PredictTableOptions(output=output, threads=threads))

    def answers(batch: list[str]) -> list[list[Any]]:
        return [["label"] * len(batch), [0.9876] * len(batch), [""] * len(batch)]

    def copy() -> None:
        names = "prediction", "confidence", "note"
        add_columns(source, names, answers, TableOptions(output=output), SERIAL, title="Copying")

    whole, copying = in_turn(3, partial(command, 1), copy, clock=time.process_time)
    one, two, command_one, command_two = in_turn(
        3,
        lambda: ours.set_params(n_jobs=1).predict(texts),
        lambda: ours.set_params(n_jobs=2).predict(texts),
        partial(command, 1),
        partial(command, 2),
    )
    return {
        "CSV to CSV, one thread: rows a second": f"{count / whole:,.0f}",
        "of that time, reading and writing": f"{copying / whole:.0%}",
        "two threads against one, CSV to CSV": f"{command_one / command_two:.2f}",
        "two threads against one, from Python": f"{one / two:.2f}",
    }


def cold(folder: Path, work: Path, text: str) -> Figures:
    one = write_rows(work / "one.csv", ["text"], [[text]])
    commands = {"fused": OWNWORDS, "plain": [sys.executable, "-c", PLAIN_COMMAND]}
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    for _ in range(3):
        for name, command in commands.items():
            runs[name].append(run(*command, "predict", folder, one, "--quiet"))

    def both(key: str, form: str) -> str:
        return " / ".join(format(median(r[key] for r in own), form) for own in runs.values())

    return {
        "one text from a new process, fused / plain: seconds": both("cpu_seconds", ".2f"),
        "its peak MB": both("megabytes", ".0f"),
    }


def agreement(folder: Path, rows: list[tuple[str, str]]) -> Figures:
    model, texts = Classifier.load(folder), [text for text, _ in rows]
    same, gap = 0, 0.0
    for batch in batches(texts, len):
        fused, plain = model.predict(batch), model.score_plainly(batch)
        differing = fused.chosen != model.decision.choose(plain.probabilities, plain.known)
        same += np.count_nonzero(differing.sum(1) == 0)
        gap = max(gap, np.abs(fused.probabilities - plain.probabilities).max())
    return {
        "test texts labelled as by the plain path": f"{same:,} of {len(texts):,}",
        "largest gap in a probability": f"{gap:.6f}",
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    arguments.add_argument("--quick", action="store_true", help="no long jobs or new processes")
    given = arguments.parse_args()
    threadpool_limits(1)  # BLAS's idle threads spin, and would count as either side's CPU time.
    work = given.work / "prediction"
    work.mkdir(parents=True, exist_ok=True)
    columns = []
    for case in given.cases:
        draw, folder = draw_for(given.data, case), work / case
        peer, texts = models(draw, folder), [text for text, _ in draw.test[:MOST_TEXTS]]
        figures = agreement(folder, draw.test) | one_thread(folder, peer, texts)
        figures |= one_text(folder, peer, texts)
        if case in CASES[:3] and not given.quick:
            figures |= long_job(folder, work, texts) | cold(folder, work, texts[0])
        columns.append(figures)
    names = dict.fromkeys(name for figures in columns for name in figures)
    print_table(["", *given.cases], ([name, *(c.get(name, "") for c in columns)] for name in names))


if __name__ == "__main__":
    main()
