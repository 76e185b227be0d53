"""A model remembers the columns that it was fitted on."""

import csv
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import ownwords
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.tables.options import ReadOptions

HEADER = ["title", "body", "text", "topic", "label"]


@pytest.fixture
def table(topical, write_csv, tmp_path):
    """The topic shows in the title or in the body. `text` and `label` are decoys."""

    def make(name, seed):
        texts, topics = topical(60, seed=seed, share=0.8)
        rows = [
            [*((text, "see above") if i % 2 else ("hello", text)), f"sent {i}", topic, i % 2]
            for i, (text, topic) in enumerate(zip(texts, topics, strict=True))
        ]
        return write_csv(tmp_path / name, HEADER, rows), topics

    return make


@pytest.fixture
def model(table, cli, tmp_path):
    flags = "--text", "title", "--text", "body", "--label", "topic", "--method", "tfidf"
    done = cli("fit", table("train.csv", 0)[0], "-o", tmp_path / "m", *flags)
    assert done.status == 0, done.err
    return tmp_path / "m"


def version_of(folder):
    return json.loads((folder / "ownwords.json").read_bytes())["format_version"]


def test_predict_and_evaluate_read_the_fitted_columns(model, table, cli):
    new, topics = table("new.csv", 1)
    rows = csv.DictReader(io.StringIO(cli("predict", model, new).out))
    assert [row["prediction"] for row in rows] == topics
    assert json.loads(cli("evaluate", model, new, "--json").out)["accuracy"] == 1
    assert json.loads(cli("evaluate", model, new, "--json", "--text", "text").out)["accuracy"] < 0.6


def test_a_pickled_model_reads_them_from_a_frame(model, table):
    new, topics = table("new.csv", 1)
    copy = pickle.loads(pickle.dumps(ownwords.load(model)))
    assert copy.predict_frame(pd.read_csv(new))["prediction"].tolist() == topics


def test_a_file_without_them_is_not_read_silently(model, write_csv, cli, tmp_path):
    other = write_csv(tmp_path / "other.csv", ["id", "text"], [[1, "art1 art2"]])
    done = cli("predict", model, other, "--quiet")
    assert "'title'" in done.err and "--text" in done.err


def test_only_a_model_with_columns_needs_format_2(model, topical, write_csv, cli, tmp_path):
    plain = write_csv(tmp_path / "plain.csv", ["text", "label"], zip(*topical(30), strict=True))
    cli("fit", plain, "-o", tmp_path / "plain", "--method", "tfidf")
    assert (version_of(tmp_path / "plain"), version_of(model)) == (1, 2)


def test_one_of_them_is_read_with_a_warning(model, write_csv, cli, tmp_path):
    other = write_csv(tmp_path / "other.csv", ["text", " Body"], [["see above", "art1 art2"]])
    done = cli("predict", model, other, "--quiet")
    assert next(csv.DictReader(io.StringIO(done.out)))["prediction"] == "art"
    assert "had 'title', but" in done.err and "Reading ' Body'" in done.err


@pytest.mark.slow
def test_embed_reads_them(table, cli, tmp_path):
    new, _ = table("new.csv", 1)
    flags = (
        "--text",
        "title",
        "--text",
        "body",
        "--label",
        "topic",
        "--method",
        "nbow",
        "--epochs",
        "1",
    )
    cli("fit", new, "-o", tmp_path / "nbow", *flags)
    assert cli("embed", tmp_path / "nbow", new, "-o", tmp_path / "v.npy").status == 0
    frame = pd.read_csv(new)
    joined = frame["title"] + "\n" + frame["body"]
    expected = ownwords.TextEmbedder(tmp_path / "nbow").fit(joined).transform(joined)
    np.testing.assert_allclose(np.load(tmp_path / "v.npy"), expected, atol=1e-6)


def test_further_texts_come_from_the_same_columns(table, write_csv, tmp_path):
    more = write_csv(tmp_path / "more.csv", ["text", "body", "title"], [["x", "b", "t"]])
    reading = ReadOptions(text=("title", "body"), label=("topic",))
    examples = LabelledFiles(str(table("train.csv", 0)[0]), reading, [str(more)]).read()
    assert list(examples.unlabelled) == ["t\nb"]


def test_label_columns_and_a_mark_are_remembered(topical, write_csv, cli, tmp_path):
    texts, topics = topical(60, share=0.8)
    names = sorted(set(topics))
    rows = [
        [text, topic if i % 6 else "todo", *(int(topic == name) for name in names)]
        for i, (text, topic) in enumerate(zip(texts, topics, strict=True))
    ]
    data = write_csv(tmp_path / "data.csv", ["text", "label", *names], rows)
    for flags, scored in (["--label", ",".join(names)], 60), (["--missing-label", "todo"], 50):
        cli("fit", data, "-o", tmp_path / "m", "--method", "tfidf", *flags)
        result = json.loads(cli("evaluate", tmp_path / "m", data, "--json").out)
        assert (result["rows"], result["accuracy"]) == (scored, 1)
