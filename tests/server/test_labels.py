"""/predict says what the command `predict` and the Python class say."""

import csv
import inspect
import io
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import InferenceClient

import ownwords

ODD_TEXTS = ["", "zzz", 'Café 文本 \x00 "art1"\n\\', "art1 law1", "filler1 filler2"]


def batch(texts):
    return [[text] for text in texts]


def scores_of(answers, classes):
    by_label = [{entry["label"]: entry["score"] for entry in entries} for entries in answers]
    return np.array([[scores[str(label)] for label in classes] for scores in by_label])


def test_a_batch_has_every_probability_best_first(client, fitted, topical):
    texts = topical(30, seed=1)[0] + ODD_TEXTS
    answers = client.post("/predict", inputs=batch(texts)).json
    assert scores_of(answers, fitted.classes_) == pytest.approx(fitted.predict_proba(texts), 1e-5)
    assert [entries[0]["label"] for entries in answers] == list(fitted.predict(texts))
    for entries in answers:
        scores = [entry["score"] for entry in entries]
        assert scores == sorted(scores, reverse=True)


def test_one_text_has_a_flat_list_and_a_batch_of_one_has_not(client):
    alone = client.post("/predict", inputs="sea1 sea2").json
    assert [list(entry) for entry in alone] == [["label", "score"]] * 3
    assert client.post("/predict", inputs=["sea1 sea2"]).json == alone
    assert client.post("/predict", inputs=[["sea1 sea2"]]).json == [alone]
    assert client.post("/predict", inputs="sea1 sea2", top_k=2).json == alone[:2]
    assert client.post("/predict", inputs="sea1 sea2", top_k=10**30).json == alone


@pytest.mark.parametrize("options", [{}, {"top_k": 2, "function_to_apply": "softmax"}], ids=str)
def test_the_hubs_client_classifies(client, options):
    classify = InferenceClient(client.url, token="unused").text_classification
    if not options.keys() <= inspect.signature(classify).parameters.keys():
        pytest.skip("this release of the client has no such options")
    found = classify("law1 law2 law3", **options)
    expected = client.post("/predict", inputs="law1 law2 law3").json[: options.get("top_k")]
    assert [{"label": one.label, "score": one.score} for one in found] == expected
    assert found[0].label == "law"


def test_abstaining_and_explaining_are_as_on_the_command_line(
    client, cli, folder, topical, write_csv, tmp_path
):
    texts = [*topical(60, seed=2, share=0.2, length=12)[0], "zzz yyy", "art1 qq ww ee rr tt yy"]
    table = write_csv(tmp_path / "texts.csv", ["text"], zip(texts))
    done = cli("predict", folder, table, "--precision", 0.9, "--familiarity", "--explain")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert {row["note"] for row in rows} == {"", "unsure", "unfamiliar"}

    unsure_before = client.metric("ownwords_texts_total", outcome="unsure")
    asked = {"precision": 0.9, "familiarity": True, "explain": True}
    answers = client.post("/predict", inputs=batch(texts), **asked).json
    for row, (first, *_) in zip(rows, answers, strict=True):
        assert row["prediction"] == ("" if first["abstained"] else first["label"])
        assert row["note"] == first.get("note", "")
        assert float(row["familiarity"]) == pytest.approx(first["familiarity"], abs=0.006)
    unsure = client.metric("ownwords_texts_total", outcome="unsure") - unsure_before
    assert unsure == sum(row["note"] == "unsure" for row in rows)

    first = client.post("/predict", inputs="art1 art2 art3 sea1", explain=True).json[0]
    weights = {entry["word"]: entry["weight"] for entry in first["explanation"]}
    assert weights["art1"] > 0 > weights["sea1"]


def test_a_model_keeps_its_own_promise_unless_a_request_waives_it(start, saved):
    path, kept = saved("format-2/ordinal-precision")
    client = start(path)
    firsts = [one[0] for one in client.post("/predict", inputs=batch(kept["inputs"])).json]
    assert [None if e["abstained"] else int(e["label"]) for e in firsts] == kept["answers"]
    waived = client.post("/predict", inputs="unseen", precision=0).json[0]
    assert "abstained" not in waived
    assert waived["note"] == "no known word"


def test_the_servers_options_are_the_requests_defaults(start, client, folder):
    weighted = start(folder, precision=0.8, class_weight={"law": 1e6})
    assert client.post("/predict", inputs="art1 sea1 filler1").json[0]["label"] != "law"
    first = weighted.post("/predict", inputs="art1 sea1 filler1").json[0]
    assert (first["label"], first["abstained"]) == ("law", True)
    assert weighted.get("/info").json["model_type"]["classifier"]["promise"]["precision"] == 0.8


def test_several_labels_a_text_are_marked_as_chosen(start, unpickled):
    model = unpickled("classifier-multi-label")
    texts = ["good café", "bad bad day", "fine tea", "good bad"]
    answers = start(model).post("/predict", inputs=batch(texts)).json
    chosen = [{entry["label"] for entry in entries if entry["chosen"]} for entries in answers]
    assert chosen == [set(map(str, labels)) for labels in model.predict(texts)]
    assert scores_of(answers, model.classes_) == pytest.approx(model.predict_proba(texts), 1e-5)


def test_labels_stay_text_whatever_is_in_them(start):
    labels = ['say "no"\n', "back\\slash},", "文\u2028%b"]
    model = ownwords.TextClassifier("tfidf", n_jobs=1).fit(["aa", "bb", "cc"] * 4, labels * 4)
    answers = start(model).post("/predict", inputs=batch(["aa", "bb", "cc"])).json
    assert [entries[0]["label"] for entries in answers] == list(model.predict(["aa", "bb", "cc"]))


def test_a_fasttext_model_predicts_and_says_what_it_cannot_do(start, unpickled):
    model = unpickled("classifier-fasttext-quantised")
    client = start(model)
    answers = client.post("/predict", inputs=batch(ODD_TEXTS), explain=True).json
    expected = model.predict_proba(ODD_TEXTS)
    assert scores_of(answers, model.classes_) == pytest.approx(expected, 1e-5)
    refusal = client.post("/predict", inputs="a", precision=0.9)
    assert (refusal.status, "fastText" in refusal.json["error"]) == (422, True)
    assert "no text vectors" in client.post("/embed", inputs="a").json["error"]


def test_a_fasttext_file_gives_fasttexts_own_answers(start, topical, write, tmp_path):
    texts, labels = topical(200)
    lines = write("train.txt", (f"__label__{y} {x}" for x, y in zip(texts, labels, strict=True)))
    fasttext = pytest.importorskip("fasttext")
    # With under ten threads, fastText leaves a part of its table uninitialised.
    model = fasttext.train_supervised(str(lines), dim=10, lr=1, thread=10, verbose=0)
    model.save_model(str(tmp_path / "model.bin"))
    answers = start(tmp_path / "model.bin").post("/predict", inputs=batch(texts[:9])).json
    names, scores = model.predict(texts[:9])
    assert [[f"__label__{entries[0]['label']}"] for entries in answers] == names
    assert [one[0]["score"] for one in answers] == pytest.approx(np.ravel(scores), abs=1e-3)


def test_requests_at_the_same_time_each_get_their_own_answer(client, fitted, topical):
    texts = topical(96, seed=3)[0]
    texts[::8] = [text * 400 for text in texts[::8]]  # These go to a thread.

    def ask(place):
        return client.post("/predict", inputs=texts[place], explain=place % 3 == 0).json

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, range(len(texts))))
    expected = fitted.predict_proba(texts)
    assert scores_of(answers, fitted.classes_) == pytest.approx(expected, abs=1e-5)


def test_the_manuals_requests_get_answers_of_the_shape_that_it_shows(client):
    page = (Path(__file__).parents[2] / "docs/how-to/serving.md").read_text("utf-8")
    examples = re.findall(r"(?m)^(curl .*)\n```\n\n```json\n(.*)$", page)
    assert len(examples) == page.count("\ncurl ") > 0
    for command, shown in examples:
        _, address, _, body = shlex.split(command)
        answer = client.send("POST", address.removeprefix("localhost:8000"), body).json
        assert len(answer) == len(json.loads(shown))
        assert answer[0].keys() >= json.loads(shown)[0].keys()
