import json

import pytest

import ownwords
from ownwords import TextClassifier

TEXTS = ["refund my money", "parcel never came", "cannot log in today", "thanks a lot"]
LABELS = ["billing", "delivery", "account", "praise"]
DEFAULT_BLEND = {"nb-tfidf", "spelling", "prototypes", "content"}


def check_unmeasured(results):
    assert results["measured"] is False
    assert "cannot be measured" in results["verdict"]
    for candidate in results["candidates"]:
        assert candidate["score"] is candidate["log_loss"] is candidate["accuracy"] is None


@pytest.mark.slow
def test_one_example_a_class_saves_the_default_blend_and_shows_no_score(cli, write_csv, tmp_path):
    write_csv(tmp_path / "few.csv", ["text", "label"], zip(TEXTS, LABELS, strict=True))
    done = cli("fit", tmp_path / "few.csv", "-o", tmp_path / "m")
    page = (tmp_path / "m/report.html").read_text(encoding="utf-8")
    for shown in (" ".join(done.out.split()), page):
        assert "The score cannot be measured" in shown
        assert "commonest label" not in shown
    assert "0.000" not in done.out
    assert 'id="ranking"' not in page
    check_unmeasured(json.loads((tmp_path / "m/results.json").read_text(encoding="utf-8")))
    model = ownwords.load(tmp_path / "m")
    check_unmeasured(model.results_)
    assert set(model.results_["candidates"][0]["members"]) == DEFAULT_BLEND
    assert model.predict(["refund", "my parcel", "log in", "thanks"]).tolist() == LABELS


@pytest.mark.slow
def test_one_common_class_neither_gives_a_score_nor_swamps_the_rest():
    texts = TEXTS + [f"cheap pills offer {number}" for number in range(12)]
    model = TextClassifier().fit(texts, LABELS + ["spam"] * 12)
    check_unmeasured(model.results_)
    assert model.predict([*TEXTS, "cheap pills"]).tolist() == [*LABELS, "spam"]


def test_several_labels_with_one_example_each():
    labels = [["billing", "urgent"], ["delivery"], ["account"], ["praise"]]
    model = TextClassifier("nb-tfidf").fit(TEXTS, labels)
    check_unmeasured(model.results_)
    assert list(map(sorted, model.predict(TEXTS))) == labels


def test_classes_that_each_lie_in_one_group(topical):
    texts, labels = topical(30)
    check_unmeasured(TextClassifier("tfidf").fit(texts, labels, groups=labels).results_)


def test_compare_has_no_scores_and_no_curves(tmp_path):
    texts, labels = [*TEXTS, "refund it", "new plan", "close it"], [*LABELS, "billing", "x", "y"]
    comparison = ownwords.compare(texts, labels, method=["onehot", "tfidf"], label_counts=[4])
    check_unmeasured(comparison.results)
    assert comparison.winner == "onehot + tfidf"
    assert comparison.results["curves"] is None
    assert comparison.to_records()[0]["low"] is None
    comparison.save(tmp_path, examples=False)
    assert "cannot be measured" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_score_that_single_examples_drag_down_says_so(topical):
    texts, labels = topical(16, ("art", "law"))
    results = TextClassifier("tfidf").fit(texts + TEXTS, labels + LABELS).results_
    assert results["measured"] is True
    assert "too low: 20% of the held-out labels" in results["verdict"]
