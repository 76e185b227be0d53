"""Full disks, unwritable outputs, kills and rivals: what existed stays, and long work resumes."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

import ownwords
from ownwords.classify.training.methods.nbow import Nbow
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.training import resuming

resource = pytest.importorskip("resource", reason="needs a POSIX system")
COMMAND = [sys.executable, "-m", "ownwords"]
# Each ends in the name of its output.
WRITERS = [
    "fit d.csv --method tfidf -o model",
    "compare d.csv --method tfidf --trials 1 -o report",
    "predict m d.csv -o p.csv",
    "predict m d.csv -o p.csv.gz",
    "predict m d.csv -o p.jsonl",
    "predict m d.csv -o p.xlsx",
    "predict m d.csv -o p.parquet",
    "evaluate m d.csv -o evaluation",
    "topics d.csv -o topics",
    "suggest d.csv --label new -o labels.jsonl",
    "duplicates d.csv --unique unique.csv",
    "index d.csv --keywords-only -o index",
    "embed v d.csv -o e.npy",
    "embed v d.csv -o e.parquet",
    "embed v d.csv -o e.tsv",
    "vectors train d.csv -o vectors",
    "vectors train d.csv -o vectors.txt",
    "vectors adapt v d.csv --method context -o adapted",
    "vectors plot v -o map.html",
    "vectors convert v -o vectors.bin.gz",
    "encoder train d.csv -o encoder",
    "encoder train d.csv --method cnn-sc --epochs 1 --start random -o encoder",
    "encoder probe d.csv --vectors v --paragraphs 100 -o probe",
    "encoder senses art1 d.csv --transformer bert -o senses.html",
    "lm train d.csv --method ngram -o lm",
    "lm train d.csv --method ngram -o lm.arpa",
    "lm score n d.csv -o scores.csv",
    "lm convert n -o lm.arpa.gz",
    "lm compare d.csv --epochs 1 --dim 8 -o report",
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, prose, write_csv, tiny_bert):
    folder, (texts, labels) = tmp_path_factory.mktemp("inputs"), prose(300)
    write_csv(folder / "d.csv", ["text", "label"], zip(texts, labels, strict=True))
    ownwords.TextClassifier("tfidf").fit(texts, labels).save(folder / "m")
    ownwords.SkipGram(min_count=12).fit(texts).save(folder / "v")
    ownwords.LanguageModel("ngram").fit(texts).save(folder / "n")
    (folder / "bert").symlink_to(tiny_bert)
    return folder


@pytest.fixture(autouse=True)
def at_inputs(inputs, monkeypatch):
    monkeypatch.chdir(inputs)


def writing_to(folder, line):
    *words, name = line.split()
    return [*words, folder / name]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("line", WRITERS)
def test_an_unwritable_output_is_noticed_before_any_text_is_read(cli, tmp_path, monkeypatch, line):
    (tmp_path / "file").touch()
    monkeypatch.setattr(Tokenizer, "scan", lambda *_: pytest.fail("the work began"))
    done = cli(*writing_to(tmp_path / "file", line))
    assert done.status == 2 and done.err.count("Cannot write") == 1


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("line", [w for w in WRITERS if not re.search("probe|lm compare|cnn", w)])
def test_a_full_disk_leaves_the_old_output(cli, tmp_path, line):
    assert cli(*writing_to(tmp_path, line)).status == 0
    before = contents(tmp_path)
    with room_for(400):
        done = cli(*writing_to(tmp_path, line))
    assert done.status == 2 and "Free some space" in done.err
    assert contents(tmp_path) == before


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("room", [400, 100_000])
def test_a_full_disk_under_spilled_ngrams_leaves_nothing(cli, tmp_path, monkeypatch, room):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    line = "lm train d.csv --method ngram --memory 0.0001 -o lm"
    descriptors = psutil.Process().num_fds()
    with room_for(room):
        done = cli(*writing_to(tmp_path, line))
    assert done.status == 2 and f"Cannot write a temporary file in {tmp_path}" in done.err
    assert "TMPDIR" in done.err and not contents(tmp_path)
    assert psutil.Process().num_fds() <= descriptors  # A nameless file holds its space while open.


def test_with_room_for_the_model_but_not_its_report_both_stay(cli, tmp_path):
    fit = "fit", "d.csv", "-o", tmp_path / "m", "--method"
    assert cli(*fit, "tfidf").status == 0
    before = contents(tmp_path)
    with room_for((tmp_path / "m/report.html").stat().st_size * 3 // 4):
        assert "report.html" in cli(*fit, "onehot").err
    assert contents(tmp_path) == before
    assert cli(*fit, "onehot").status == 0 and (tmp_path / "m/report.html").exists()
    assert ownwords.load(tmp_path / "m").results_["winner"] == "onehot"


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["predict m d.csv", "methods --json", "vectors similar v art1"])
def test_a_full_standard_output_is_an_error(line):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, *line.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"Free some space" in done.stderr
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr


@pytest.mark.parametrize("line", ["predict m - -o p.csv", "embed v - -o e.npy"])
def test_a_kill_midway_leaves_the_old_output(tmp_path, line):
    command = [*COMMAND, *writing_to(tmp_path, line)]
    command[-1].write_text("old")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        while not any(path.stat().st_size > 1000 for path in tmp_path.glob(".*")):
            os.write(child.stdin.fileno(), b"art1 sea2 sea3\n" * 4000)
        child.kill()
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {
        command[-1].name: "old"
    }


@pytest.mark.slow
def test_two_fits_on_one_output_leave_one_whole_model(tmp_path):
    fit, names = [*COMMAND, "fit", "d.csv", "-o", tmp_path / "m", "--method"], ["tfidf", "onehot"]
    children = [subprocess.Popen([*fit, name], stdout=subprocess.DEVNULL) for name in names]
    assert [child.wait(120) for child in children] == [0, 0]
    model = ownwords.load(tmp_path / "m")
    assert model.results_["winner"] in names and model.predict(["sea1 sea2"])[0] == "sea"


def stop_at_call(patch, owner, name, number):
    """Return the list of calls, of which the one with this number ends in Ctrl-C."""
    calls, real = [], getattr(owner, name)

    def counted(*arguments, **named):
        calls.append(real(*arguments, **named))
        if len(calls) == number:
            raise KeyboardInterrupt
        return calls[-1]

    patch.setattr(owner, name, counted)
    return calls


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword", "glove"])
def test_resumed_vectors_equal_those_of_one_run(cli, tmp_path, monkeypatch, method):
    train = "vectors", "train", "d.csv", "--method", method, "--threads", 1, "--epochs", 4
    train = *train, "--learning-rate", 0.05, "-o"
    assert cli(*train, tmp_path / "whole").status == 0
    monkeypatch.setattr(resuming, "SAVE_EVERY", 0)
    stop_at_call(monkeypatch, resuming.EpochSaver, "save", 2)
    assert cli(*train, tmp_path / "parts").status == 130
    assert "unfinished run" in cli(*train, tmp_path / "parts", "--seed", 1).err
    other = "cbow" if method == "skipgram" else "skipgram"
    assert "unfinished run" in cli(*train[:4], other, *train[5:], tmp_path / "parts").err
    assert "Resuming after 2 epochs" in cli(*train, tmp_path / "parts").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "whole"]
    whole, parts = (ownwords.load(tmp_path / name).vectors for name in ("whole", "parts"))
    np.testing.assert_array_equal(parts, whole)


@pytest.mark.slow
def test_a_resumed_fit_repeats_no_finished_trial(cli, tmp_path, monkeypatch):
    fit = "fit", "d.csv", "--method", "nbow", "--threads", 1, "-o"
    calls = stop_at_call(monkeypatch, Nbow, "fit", 9)
    assert cli(*fit, tmp_path / "whole").status == 0 and len(calls) == 6
    assert cli(*fit, tmp_path / "parts").status == 130
    assert cli(*fit, tmp_path / "parts").status == 0 and len(calls) == 6 + 3 + 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "whole"]
    whole, parts = (ownwords.load(tmp_path / name) for name in ("whole", "parts"))
    np.testing.assert_array_equal(parts.predict_proba(["art1"]), whole.predict_proba(["art1"]))
