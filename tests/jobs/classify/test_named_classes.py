"""`fit` from the names of the classes, with no labels or a few."""

import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import ownwords
from ownwords import InputError, TextClassifier
from ownwords.classify.training.options import ClassifierOptions
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.offering import read_inputs
from ownwords.tables.classes import as_classes

CLASSES = {"art": "art1 art2", "law": "law1, law2", "sea": "sea1"}
SECRET = "<b>Secret</b>"


@pytest.fixture(scope="module")
def pool(topical):
    return topical(240, share=0.6)


@pytest.fixture(scope="module")
def new(topical):
    return topical(150, seed=1, share=0.6)


@pytest.fixture
def files(tmp_path, pool, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pool.txt").write_text("".join(f"{SECRET} {text}\n" for text in pool[0]))
    lines = [f"{name}: {words}\n" for name, words in CLASSES.items()]
    (tmp_path / "classes.txt").write_text("".join([*lines, "<i>zebra\n"]))
    return tmp_path


def recalls(model, texts, labels):
    predicted, labels = model.predict(texts), np.array(labels)
    return [(predicted[labels == label] == label).mean() for label in CLASSES]


@pytest.mark.slow
def test_the_command_makes_a_model_and_claims_no_accuracy(cli, files, new):
    done = cli("fit", "pool.txt", "--classes", "classes.txt", "-o", "m")
    assert done.status == 0
    assert "Names that match no text: '<i>zebra'" in " ".join(done.err.split())
    page = (files / "m/report.html").read_text(encoding="utf-8")
    for shown in (" ".join(done.out.split()), page):
        assert "its accuracy is not known" in shown
        assert "For a real score, label" in shown
    assert "&lt;b&gt;Secret" in page
    assert SECRET not in page
    assert "<i>zebra" not in page

    results = json.loads((files / "m/results.json").read_text(encoding="utf-8"))
    assert (results["measured"], results["held_out"], results["labelled"]) == (False, 0, 0)
    assert all(candidate["score"] is None for candidate in results["candidates"])
    *found, lost = results["profiles"]["classes"]
    assert (lost["label"], lost["share"], lost["matches"]) == ("<i>zebra", 0, 0)
    for profile in found:
        assert profile["share"] == pytest.approx(1 / 3, abs=0.07)
        assert all(word.startswith(profile["label"]) for word in profile["words"])
        assert [profile["label"] in text for text in profile["texts"]] == [True] * 3
        assert profile["words"][0] in done.out

    model = ownwords.load(files / "m")
    assert min(recalls(model, *new)) > 0.95
    assert model.classes == {**CLASSES, "<i>zebra": ""}
    assert json.loads((files / "m/ownwords.json").read_bytes())["format_version"] == 2


@pytest.mark.slow
def test_no_examples_and_json_quote_no_text(cli, files):
    arguments = "fit", "pool.txt", "--classes", "classes.txt", "-o", "m", "--method", "prototypes"
    printed = cli(*arguments, "--json").out
    assert sum(share for _, share in json.loads(printed)["shares"]) == pytest.approx(1)
    printed += cli(*arguments, "--no-examples").out
    written = [(files / "m" / name).read_text("utf-8") for name in ("report.html", "results.json")]
    for shown in (printed, *written):
        assert "Secret" not in shown
        assert "filler" not in shown
        assert "art3" not in shown


@pytest.mark.slow
def test_python_needs_no_y_and_a_pickle_keeps_no_text(pool, new):
    model = clone(TextClassifier(classes=CLASSES)).fit(iter(pool[0]))
    assert model.classes_.tolist() == list(CLASSES)
    assert min(recalls(model, *new)) > 0.95
    assert pool[0][0].encode()[:40] not in pickle.dumps(model)
    assert not pickle.loads(pickle.dumps(model))._report[0]["profiles"]["classes"][0]["texts"]


@pytest.mark.slow
@pytest.mark.parametrize(("labelled", "rows", "measured"), [("a", 5, False), ("al", 120, True)])
def test_a_class_with_a_name_and_no_row_is_predicted(pool, new, labelled, rows, measured):
    y = [label if i < rows and label[0] in labelled else None for i, label in enumerate(pool[1])]
    model = TextClassifier(classes=CLASSES).fit(pool[0], y)
    assert model.results_["measured"] is measured
    assert min(recalls(model, *new)) > 0.9


@pytest.mark.slow
def test_a_class_whose_name_says_nothing_is_learned_from_its_rows(pool, new):
    y = [label if i < 15 and label == "sea" else None for i, label in enumerate(pool[1])]
    y = [label and 7 for label in y]
    model = TextClassifier(classes={"art": "art1", "law": "law1", 7: ""}).fit(pool[0], y)
    expected = [7 if label == "sea" else label for label in new[1]]
    assert np.mean([a == b for a, b in zip(model.predict(new[0]), expected, strict=True)]) > 0.9


@pytest.mark.slow
def test_a_transformer_joins_the_blend(pool, tiny_bert):
    model = TextClassifier(classes=CLASSES, transformer=str(tiny_bert)).fit(pool[0])
    assert "transformer" in model.results_["winner"]
    assert model._report[0]["profiles"]["texts"] == len(pool[0])


@pytest.mark.slow
def test_validation_rows_score_the_names_alone(pool, new):
    model = TextClassifier("prototypes", classes=CLASSES).fit(pool[0], valid=new)
    assert (model.results_["labelled"], model.results_["held_out"]) == (0, 150)
    assert model.results_["candidates"][0]["score"] > 0.9


@pytest.mark.slow
def test_names_take_the_spelling_of_the_labels(pool, caplog):
    y = [{"art": 1, "law": "the_law", "sea": "sea"}[label] for label in pool[1][:9]] + [None] * 231
    classes = {"1": "art1", "The law": "law1"}
    model = TextClassifier("prototypes", classes=classes).fit(pool[0], y)
    assert model.classes_.tolist() == [1, "sea", "the_law"]
    assert "does not name: 'sea'" in caplog.text


@pytest.mark.slow
def test_a_column_of_something_else_is_not_taken_for_labels(cli, files, pool, write_csv):
    channels = ["mail", "chat"] * 120
    write_csv(files / "pool.csv", ["text", "channel"], zip(pool[0], channels, strict=True))
    done = cli("fit", "pool.csv", "--classes", "classes.txt", "-o", "m", "--method", "prototypes")
    assert "it is not taken as labels" in " ".join(done.err.split())
    assert "mail" not in ownwords.load(files / "m").classes_


@pytest.mark.slow
def test_a_model_from_names_can_be_shrunk(pool, new, tmp_path):
    model = TextClassifier(classes=CLASSES, max_size=0.05).fit(pool[0])
    model.save(tmp_path / "m")
    assert sum(file.stat().st_size for file in (tmp_path / "m").iterdir()) <= 50_000
    assert min(recalls(model, *new)) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["art"]}, "needs at least two"),
        ({"classes": ["zebra", "giraffe"], "method": "prototypes"}, "No text has a word of any"),
        ({"classes": CLASSES, "method": "tfidf"}, "only from labelled rows"),
        ({"classes": CLASSES, "multi_label": True}, "exactly one class"),
        ({"classes": CLASSES, "precision": 0.9}, "label 50 texts or more"),
        ({}, "name the classes with `?classes"),
    ],
)
def test_what_names_cannot_do_is_refused(pool, options, message):
    with pytest.raises(InputError, match=message):
        TextClassifier(**options).fit(pool[0])


def test_the_error_for_no_labels_points_to_classes(cli, files, write_csv):
    write_csv(files / "blank.csv", ["text", "label"], [("one text", ""), ("another", "")])
    for data in ("pool.txt", "blank.csv"):
        done = cli("fit", data, "-o", "m")
        assert done.status != 0
        assert "name the classes with --classes" in " ".join(done.err.split())


def test_a_label_that_spells_a_named_class_is_that_class(topical, write_csv, tmp_path):
    names = {"art": "None", "law": "in|out", "sea": "['sea']", "sky": "sky"}
    texts, labels = topical(40, topics=list(names))
    rows = [*zip(texts, map(names.get, labels), strict=True), ("art1 art2", "N/A")]
    data = LabelledFiles(str(write_csv(tmp_path / "a.csv", ["text", "label"], rows)))
    named = as_classes(["none", "in|out", "['sea']"])
    examples, _ = read_inputs(data, ClassifierOptions(), named)
    assert examples.labels == [names[label] for label in labels]
    assert list(examples.unlabelled) == ["art1 art2"]
