"""`evaluate`: its figures against scikit-learn's and SciPy's, and the files that it writes."""

import csv
import json
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from ownwords import InputError, TextClassifier

FORMULA = "=HYPERLINK(1) <img src=x> law1 law2 law3"


def fitted(texts, labels, **settings):
    return TextClassifier("tfidf", n_jobs=1, **settings).fit(texts, labels)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def world(topical, write_csv, tmp_path_factory):
    """A model, an older one with fewer labels, and test rows after one that has no label."""
    folder = tmp_path_factory.mktemp("evaluate")
    train = topical(400, share=0.2, length=12)
    texts, labels = topical(300, seed=1, share=0.2, length=12)
    texts, labels = [*texts, FORMULA], [*labels, "art"]
    new, old = fitted(*train), fitted(train[0][:45], train[1][:45])
    new.save(folder / "new")
    old.save(folder / "old")
    rows = [("not labelled yet", ""), *zip(texts, labels, strict=True)]
    data = write_csv(folder / "test.csv", ["text", "label"], rows)
    return SimpleNamespace(**locals())


@pytest.mark.slow
def test_the_tables_list_every_mistake_and_every_change(world, cli, tmp_path):
    against = "--against", world.folder / "old"
    done = cli("evaluate", world.folder / "new", world.data, "-o", tmp_path, *against)
    new, old = world.new.predict(world.texts), world.old.predict(world.texts)
    is_right, was_right = new == world.labels, old == world.labels
    fixed, broke = (is_right & ~was_right).sum(), (was_right & ~is_right).sum()
    assert f"better than the old model: it fixed {fixed} texts and broke {broke}." in done.out

    mistakes = rows_of(tmp_path / "mistakes.csv")
    assert sorted(int(row["row"]) - 2 for row in mistakes) == list(np.flatnonzero(~is_right))
    confidences = [float(row["confidence"]) for row in mistakes]
    assert confidences == sorted(confidences, reverse=True)
    assert "'" + FORMULA in [row["text"] for row in mistakes]
    changes = rows_of(tmp_path / "changes.csv")
    kinds = ["broke"] * broke + ["fixed"] * fixed
    assert [row["change"] for row in changes] == kinds + ["still wrong"] * (
        (new != old).sum() - len(kinds)
    )
    for row in changes:
        place = int(row["row"]) - 2
        expected = world.labels[place], old[place], new[place]
        assert (row["label"], row["old_prediction"], row["prediction"]) == expected

    found = json.loads((tmp_path / "results.json").read_bytes())["evaluation"]
    assert found == world.new.evaluate(world.texts, world.labels, against=world.old)
    assert found["against"]["p_value"] == pytest.approx(binomtest(fixed, fixed + broke).pvalue)
    assert found["against"]["old_scores"]["accuracy"] == pytest.approx(was_right.mean())


def test_a_mistakes_words_add_up_to_the_lead_of_the_answer_over_the_label(world, tmp_path):
    texts = ["law1 law2 art3", "filler1 sea1"]
    world.new.evaluate(texts, ["art", "sea"], output=tmp_path)
    [mistake] = json.loads((tmp_path / "results.json").read_bytes())["mistakes"]
    weights = mistake["words"]
    assert weights["law1"] > 0 > weights["art3"]
    model = world.new._model
    [member] = model.members
    art, law, _ = member.scores(model.read(texts[:1]))[0] - member.bias
    assert sum(weights.values()) == pytest.approx(law - art, abs=1e-4)


def test_without_examples_no_file_quotes_a_text(world, tmp_path):
    world.new.evaluate(
        world.texts, world.labels, against=world.old, output=tmp_path, examples=False
    )
    assert len(list(tmp_path.iterdir())) == 4
    assert not any("filler" in file.read_text("utf-8") for file in tmp_path.iterdir())
    world.new.evaluate(world.texts, world.labels, output=tmp_path)
    assert "filler" in (tmp_path / "mistakes.csv").read_text("utf-8")
    assert not (tmp_path / "changes.csv").exists()


def test_the_report_replaces_nothing_else(world, cli, tmp_path):
    model = world.folder / "new"
    assert "holds a model" in cli("evaluate", model, world.data, "-o", model).err
    cli("evaluate", model, world.data, "-o", tmp_path)
    table = tmp_path / "mistakes.csv"
    assert "replace its input" in cli("evaluate", model, table, "-o", tmp_path).err
    table.write_text("row,label,prediction,confidence,note,text,my remark\n")
    assert "not as ownwords wrote it" in cli("evaluate", model, world.data, "-o", tmp_path).err
    assert "my remark" in table.read_text()


def test_an_old_model_may_have_other_classes(world, topical):
    old = fitted(*topical(60, topics=("ant", "law", "sea")))
    found = world.new.evaluate(world.texts, world.labels, against=old)
    expected = metrics.f1_score(world.labels, old.predict(world.texts), average="macro")
    assert found["against"]["old_scores"]["macro_f1"] == pytest.approx(expected)
    assert [row["label"] for row in found["classes"]] == ["art", "law", "sea"]


def test_models_that_cannot_be_compared_are_refused(world, topical):
    texts, labels = topical(30, topics=("cat", "dog"))
    for old, message in [
        (fitted(texts, labels), "a model for the same task"),
        (fitted(texts, [[label, "art"] for label in labels]), "a model of the same kind"),
        (3, "Give a fitted TextClassifier"),
    ]:
        with pytest.raises(InputError, match=message):
            world.new.evaluate(world.texts, world.labels, against=old)


@pytest.mark.slow
def test_several_labels_are_compared_one_by_one(topical, tmp_path):
    texts, firsts = topical(200, share=0.25, length=10)
    more, seconds = topical(200, seed=1, share=0.25, length=10)
    texts = [f"{one} {other}" for one, other in zip(texts, more, strict=True)]
    truth = (
        np.array(
            [
                [t in pair for t in ("art", "law", "sea")]
                for pair in zip(firsts, seconds, strict=True)
            ]
        )
        * 1
    )
    new, old = fitted(texts[:120], truth[:120]), fitted(texts[:30], truth[:30])
    found = new.evaluate(texts[120:], truth[120:], against=old, output=tmp_path)["against"]
    for key, model in (("new", new), ("old", old)):
        loss = metrics.hamming_loss(truth[120:], model.predict(texts[120:]))
        assert found[key] == pytest.approx(3 * loss)
    assert found["measure"] == "wrong_labels"
    assert any("|" in row["label"] for row in rows_of(tmp_path / "mistakes.csv"))


def test_class_weights_lead_with_the_cost(world, cli, tmp_path):
    model = fitted(*world.train, class_weight={"law": 5})
    model.save(tmp_path)
    wrong = model.predict(world.texts) != world.labels
    cost = 100 * np.mean(wrong * np.where(np.array(world.labels) == "law", 5, 1))
    assert cli("evaluate", tmp_path, world.data).out.startswith(f"Mistakes cost {cost:.1f} for")


def test_ratings_get_their_error_and_kappa(world):
    stars = {"art": 1, "law": 2, "sea": 3}
    model = fitted(world.train[0], [stars[label] for label in world.train[1]], ordinal=True)
    true, given = [stars[label] for label in world.labels], model.predict(world.texts)
    found = model.evaluate(world.texts, true)
    assert found["mean_absolute_error"] == pytest.approx(metrics.mean_absolute_error(true, given))
    kappa = metrics.cohen_kappa_score(true, given, weights="quadratic")
    assert found["weighted_kappa"] == pytest.approx(kappa)


def test_a_model_that_abstains_is_held_to_its_promise(world, cli, tmp_path):
    model = fitted(*world.train, precision=0.9)
    answers = model.predict_frame(world.texts)
    answered = (answers["note"] == "").to_numpy()
    right = int((answers["prediction"] == world.labels)[answered].sum())
    found = model.evaluate(world.texts, world.labels)["abstention"]
    assert 0.2 < found["answered"] == answered.mean() < 1
    assert found["precision"] == right / answered.sum()
    assert found["interval"] == pytest.approx(binomtest(right, answered.sum()).proportion_ci())
    assert found["unsure"] + found["unfamiliar"] == (~answered).sum()
    model.save(tmp_path)
    assert cli("evaluate", tmp_path, world.data).out.startswith("It answered")


def test_a_model_that_is_always_right_has_no_mistakes_to_show(world, tmp_path):
    world.new.evaluate(["art1 art2 art3"], ["art"], against=world.new, output=tmp_path)
    assert rows_of(tmp_path / "mistakes.csv") == rows_of(tmp_path / "changes.csv") == []
    assert "the same answer to every text" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_only_the_new_model_warns_of_drift(world, caplog):
    fresh = [" ".join(f"{word}x" for word in text.split()) for text in world.texts]
    refitted = fitted(fresh[:200], world.labels[:200])
    refitted.evaluate(fresh[200:], world.labels[200:], against=world.new)
    assert "drift" not in caplog.text
    world.new.evaluate(fresh[200:], world.labels[200:], against=world.old)
    assert caplog.text.count("Possible drift") == 1
