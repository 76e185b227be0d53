"""Each page's examples run in order, on small made-up files under the names that they use."""

import gzip
import os
import re
import shlex
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ownwords
from ownwords.cli.main import app
from ownwords.lm.training.sizes import SIZES
from ownwords.nets.layers.shapes import language_shape
from ownwords.nets.training import loop
from ownwords.selection.splitting.splits import repeated_splits
from ownwords.storage.hub import files_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```")
ASSIGNMENT = re.compile(r'(?m)^(\w+)="(.*)"$')
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if BLOCK.search(page.read_text("utf-8")) and page.name != "tutorial.md"  # It has its own test.
]
OTHER_PROGRAMS = "pip", "make", "python", "dask", "torchrun", "curl", "docker"
WORDS = "bank invoice refund paris italy france man king woman turbine pipeline the was".split()  # noqa: SIM905
FASTTEXT_MODELS = "cooking.bin", "cc.en.300.bin"
COPIES = {
    "labelled.csv": "test.csv tickets.csv mail.csv reviews.csv texts.csv",
    "new.csv": "questions.csv",
    "test.txt": "candidates.txt",
    "glove.txt": "VECTORS",
    "wordsim353.tsv": "my-sets/mine.tsv",
}


@pytest.fixture(scope="module")
def given(prose):
    """The variables that the Python examples take for granted."""
    texts, labels = prose(360, sentences=3)
    labels = ["faults" if label == "law" else label for label in labels]
    texts = [f"{text} The {WORDS[i % 13]} was here {i}." for i, text in enumerate(texts)]
    return {
        **dict.fromkeys(["texts", "labelled_texts"], texts[:160]),
        **dict.fromkeys(["new_texts", "held_out", "test", "candidates"], texts[160:200]),
        "more_texts": texts[200:],
        "labels": labels[:160],
        "dates": [f"2024-{1 + i % 12:02}-15" for i in range(160)],
        "valid_texts": texts[160:200],
        "valid_labels": labels[160:200],
        "my_function": lambda some: [[len(text), text.count("1")] for text in some],
    }


@pytest.fixture(scope="module")
def files(tmp_path_factory, given, write_csv, tiny_bert):
    folder, texts, labels = tmp_path_factory.mktemp("files"), given["texts"], given["labels"]
    rows = list(zip(texts, labels, strict=True))
    write_csv(folder / "labelled.csv", ["text", "label"], rows)
    stars = [1 + sorted(set(labels)).index(label) for label in labels]
    write_csv(folder / "ratings.csv", ["text", "label"], zip(texts, stars, strict=True))
    write_csv(folder / "new.csv", ["text"], zip(texts))
    dated = [(*row, f"2024-{1 + i % 12:02}-15") for i, row in enumerate(rows)]
    write_csv(folder / "dated.csv", ["text", "label", "created"], dated)
    valid = zip(given["valid_texts"], given["valid_labels"], strict=True)
    write_csv(folder / "valid.csv", ["text", "label"], valid)
    pairs = zip(texts, texts[::-1], labels, strict=True)
    write_csv(folder / "pairs.csv", ["text", "other", "label"], pairs)
    for name, variable in (("texts", "texts"), ("more", "more_texts"), ("test", "test")):
        (folder / f"{name}.txt").write_text("\n".join(given[variable]))
    (folder / "classes.txt").write_text("billing: refund, invoice\nbank\ntravel: Paris\nother\n")
    (folder / "more.csv.gz").write_bytes(gzip.compress((folder / "new.csv").read_bytes()))
    (folder / "cooking.valid").write_text("".join(f"__label__{y} {x}\n" for x, y in rows))
    (folder / "wordsim353.tsv").write_text("man\twoman\t8\nking\tbank\t1\nparis\tfrance\t7\n")
    (folder / "questions-words.txt").write_text(": capitals\nparis france bank italy\n")
    words = sorted(set(re.findall(r"\w+", " ".join(texts).lower())) - {"art1", "here"})
    table = np.random.default_rng(0).normal(size=(len(words), 100))
    ownwords.WordVectors(words, table).save(folder / "glove.txt", "glove")
    for name in ("glove.6B.zip", "glove.840B.300d.zip"):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.write(folder / "glove.txt", "glove.100d.txt")
    (folder / "my-sets").mkdir()
    for source, names in COPIES.items():
        for name in names.split():
            shutil.copy(folder / source, folder / name)
    ownwords.TextClassifier("content").fit(texts, labels).save(folder / "model")
    ownwords.TextEncoder().fit(texts).save(folder / "mine")
    shutil.copytree(folder / "mine", folder / "encoder")
    # A folder under a hub model's name takes its place.
    for name in ("sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased"):
        shutil.copytree(tiny_bert, folder / name)
    return folder


@pytest.fixture(autouse=True)
def one_epoch(monkeypatch):
    start = loop._Training.__init__

    def briefly(self, objective, schedule, *more):
        start(self, objective, replace(schedule, epochs=min(schedule.epochs, 1)), *more)

    monkeypatch.setattr(loop._Training, "__init__", briefly)


@pytest.fixture(autouse=True)
def tiny_lstm(monkeypatch):
    shape = language_shape(24, hidden=24, layers=1)
    monkeypatch.setitem(SIZES, "small", replace(SIZES["small"], shape=shape))


@pytest.fixture(autouse=True)
def one_trial(monkeypatch):
    def first_split(targets, trials, piles, seed):
        return repeated_splits(targets, 1, piles, seed)

    monkeypatch.setattr("ownwords.selection.splitting.validation.repeated_splits", first_split)


@pytest.fixture(autouse=True)
def nothing_to_download(monkeypatch, tiny_bert):
    monkeypatch.setattr("ownwords.jobs.auto_transformer.hub_files", lambda *_: files_of(tiny_bert))


def train_fasttext(names):
    # With under ten threads, fastText leaves a part of its table uninitialised.
    model = pytest.importorskip("fasttext").train_supervised("cooking.valid", thread=10, verbose=0)
    for name in names:
        model.save_model(name)


def run_line(cli, words, page):
    if words[0] == "cd":
        for name in ("sentence-transformers", "google-bert"):
            shutil.copytree(name, Path(words[1], name))
        os.chdir(words[1])
    elif words[0] != "ownwords":
        assert words[0] in OTHER_PROGRAMS
        assert all((ROOT / word).exists() for word in words if word.endswith(".py"))
    elif words[1] in ("serve", "label", "demo"):  # Endless or slow, and other tests run them.
        app.parse_args(words[1:], exit_on_error=False)
    elif "--scheduler" in words or page.parent.name == "results":
        app.parse_args(words[1:], exit_on_error=False)  # These need a cluster, or the real data.
    else:
        done = cli(*words[1:])
        assert done.status == 0, f"{shlex.join(words)}: {done.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_run(cli, page, files, given, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "files"))
    if names := [name for name in FASTTEXT_MODELS if name in page.read_text("utf-8")]:
        train_fasttext(names)
    variables = dict(given)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), variables)
            continue
        for name, value in ASSIGNMENT.findall(code):
            code = code.replace(f"${name}", value)
        for line in ASSIGNMENT.sub("", code).replace("\\\n", " ").splitlines():
            if words := shlex.split(line, comments=True):
                run_line(cli, words, page)
