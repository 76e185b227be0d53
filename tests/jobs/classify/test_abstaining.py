"""--precision, familiarity, drift, --class-weight and --ordinal, as users meet them."""

import csv
import gzip
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from ownwords import InputError, TextClassifier, load

FIXTURES = Path(__file__).parents[2] / "fixtures"
HARD = {"share": 0.2, "length": 10}  # About one text in eight has no telling word.


def fitted(texts, labels, groups=None, **options):
    return TextClassifier("tfidf", n_jobs=1, **options).fit(texts, labels, groups=groups)


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def version_of(model, folder):
    model.save(folder)
    return json.loads((folder / "ownwords.json").read_bytes())["format_version"]


def precision_and_share(answers, labels):
    answered = np.array([answer is not None for answer in answers])
    return (answers == np.array(labels, object))[answered].mean(), answered.mean()


@pytest.fixture(scope="module")
def train(topical):
    return topical(900, **HARD)


@pytest.fixture(scope="module")
def fresh(topical):
    return topical(3000, seed=1, **HARD)


@pytest.fixture(scope="module")
def strange(topical):
    return topical(60, topics=("jazz", "rock"), share=0.8, length=10)[0]


@pytest.fixture(scope="module")
def plain(train):
    return fitted(*train)


@pytest.fixture(scope="module")
def careful(train):
    return fitted(*train, precision=0.95)


@pytest.mark.parametrize("weights", [None, {"law": 8}, "balanced"])
@pytest.mark.parametrize("precision", [0.9, 0.97])
def test_a_promise_holds_under_any_class_weights_with_no_refit(plain, fresh, precision, weights):
    answers = plain.predict(fresh[0], precision=precision, class_weight=weights)
    right, share = precision_and_share(answers, fresh[1])
    expected = plain.promise(precision, class_weight=weights)["answered"]
    assert plain.score(*fresh) < 0.89 and precision - 0.01 < right
    assert share > 0.3 and expected - 0.03 < share < expected + 0.15


def test_fit_only_saves_the_default(plain, careful, fresh, tmp_path):
    texts, labels = fresh[0][:300], fresh[1][:300]
    expected = plain.predict(texts, precision=0.95).tolist()
    assert (version_of(plain, tmp_path / "a"), version_of(careful, tmp_path / "b")) == (1, 2)
    for model in careful, load(tmp_path / "b"), pickle.loads(pickle.dumps(careful)):
        assert None in expected and model.predict(texts).tolist() == expected
        assert model.precision == 0.95 and model.results_["promise"] == plain.promise(0.95)
    assert careful.predict(texts, precision=0).tolist() == plain.predict(texts).tolist()
    assert careful.score(texts, labels, np.ones(300)) == plain.score(texts, labels)


def test_the_command_says_why_it_abstains(cli, careful, fresh, strange, write_csv, tmp_path):
    careful.save(tmp_path / "model")
    texts = [*fresh[0][:200], strange[0], "unheard"]
    new = write_csv(tmp_path / "new.csv", ["text"], zip(texts))
    done = cli("predict", tmp_path / "model", new, "--top-k", 2, "--familiarity")
    rows = table(done.out)
    assert "At 95% precision it answers about" in done.err and "drift" not in done.err
    assert {row["note"] for row in rows} == {"", "unsure", "unfamiliar"}
    assert [row["note"] for row in rows[-2:]] == ["unfamiliar"] * 2
    assert all(bool(row["prediction"]) != bool(row["note"]) for row in rows)
    assert [row["prediction_1"] for row in rows] == careful.predict(texts, precision=0).tolist()
    found = [float(row["familiarity"]) for row in rows]
    assert found == pytest.approx(careful.familiarity(texts), abs=1e-4)


@pytest.mark.slow
def test_fit_says_what_the_promise_costs_or_lacks(cli, topical, write_csv, tmp_path):
    data = write_csv(tmp_path / "data.csv", ["text", "label"], zip(*topical(60), strict=True))
    options = data, "-o", tmp_path / "model", "--method", "tfidf", "--precision"
    assert "At 80% precision it answers about 9" in cli("fit", *options, 0.8).out
    assert "99.5% precision cannot be promised yet" in cli("fit", *options, 0.995).out
    done = cli("predict", tmp_path / "model", data)
    assert "Label about" in done.err and not any(row["prediction"] for row in table(done.out))


def test_familiarity_is_spread_evenly_for_texts_like_the_training_texts(plain, fresh, strange):
    quartiles = np.quantile(plain.familiarity(fresh[0]), [0.25, 0.5, 0.75])
    assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.15)
    assert (plain.familiarity(strange) < 0.03).mean() > 0.9
    frame = plain.predict_frame(strange[:1], familiarity=True)
    assert frame.notna().all(axis=None) and frame["note"].tolist() == ["unfamiliar"]
    assert plain.familiarity([]).shape == (0,)


def test_plain_prediction_measures_no_familiarity(plain, careful, fresh, monkeypatch):
    monkeypatch.delattr("ownwords.classify.novelty.familiarity.Familiarity.of")
    assert len(plain.predict(fresh[0])) == len(careful.predict_proba(fresh[0])) == 3000


def test_an_unfamiliar_stream_gets_one_warning(plain, fresh, strange, caplog):
    plain.predict(fresh[0] + strange * 10)
    plain.predict(strange[:5])
    assert "drift" not in caplog.text
    plain.predict(iter(fresh[0] + strange * 100))
    assert caplog.text.count("Possible drift") == 1


@pytest.mark.slow
def test_a_frozen_transformers_centres_are_saved_and_used(prose, tiny_bert, tmp_path):
    texts, labels = prose(60, sentences=2)
    model = TextClassifier("transformer", transformer=tiny_bert, n_jobs=1).fit(texts, labels)
    model.save(tmp_path / "model")
    loaded, new = load(tmp_path / "model"), prose(20, seed=1, sentences=2)[0]
    assert list(loaded._model.familiarity.reference.centres) == [0]
    assert loaded.familiarity(new).tolist() == model.familiarity(new).tolist()
    assert loaded.predict_frame(new, familiarity=True)["confidence"].tolist() == pytest.approx(
        model.predict_proba(new).max(1), abs=1e-4
    )


def test_copies_of_a_text_are_no_more_evidence_than_one(topical):
    texts, labels = topical(150, **HARD)
    assert fitted(texts, labels)._model.held_out.independence == 1
    assert fitted(texts * 5, labels * 5)._model.held_out.independence == pytest.approx(0.2)


def test_several_labels_are_each_held_to_the_promise(topical):
    def make(count, seed):
        first, second = (topical(count, tuple(t), seed, **HARD) for t in ("abc", "xyz"))
        second = [part[::-1] for part in second]
        texts = list(map(" ".join, zip(first[0], second[0], strict=True)))
        return texts, list(map(list, zip(first[1], second[1], strict=True)))

    def precision_of(answers):
        pairs = zip(answers, labels, strict=True)
        return np.mean([label in true for given, true in pairs for label in given or ()])

    model, (texts, labels) = fitted(*make(900, 0), precision=0.95), make(2000, 1)
    answers = model.predict(texts)
    assert precision_of(model.predict(texts, precision=0)) < 0.9 < 0.94 < precision_of(answers)
    assert {None if given is None else len(given) for given in answers} >= {None, 1, 2}


def test_numbers_stay_whole_beside_an_empty_prediction(train, fresh):
    model = fitted(train[0], [ord(label[0]) for label in train[1]], precision=0.95)
    found = model.predict_frame(fresh[0][:100])["prediction"]
    assert set(map(type, found)) == {int, type(None)}


@pytest.mark.parametrize("precision", [1, 95, -0.1, "0.9", True, float("nan")])
def test_a_precision_is_a_share(plain, precision):
    with pytest.raises(InputError, match="Give a share below 1"):
        plain.predict(["art1"], precision=precision)
    with pytest.raises(InputError, match="Give a share below 1"):
        fitted(["a", "b"], [0, 1], precision=precision)


def test_models_without_held_out_texts_say_what_to_do():
    with pytest.raises(InputError, match=r"`precision` needs .* older version"):
        load(FIXTURES / "format-1" / "tfidf").predict(["good"], precision=0.9)
    with pytest.raises(InputError, match=r"`familiarity` needs .* too few labels"):
        fitted(["a", "b"], [0, 1]).familiarity(["a"])
    with pytest.raises(InputError, match=r"`precision` needs .* too few labels"):
        fitted(["a", "b"], [0, 1], precision=0.9)


def test_a_fasttext_model_takes_class_weights_but_promises_nothing():
    pickled = (FIXTURES / "pickles-1" / "classifier-fasttext.pickle.gz").read_bytes()
    model, text = pickle.loads(gzip.decompress(pickled)), "art1 art2"
    least_likely = model.classes_[model.predict_proba([text]).argmin()]
    assert model.predict([text], class_weight={least_likely: 1e12}) == [least_likely]
    with pytest.raises(InputError, match="a fastText model has no record"):
        model.predict([text], precision=0.9)


def test_class_weights_lead_the_results_and_can_be_changed_later(plain, train, fresh, tmp_path):
    weighted, texts = fitted(*train, class_weight={"law": 8}), fresh[0]
    winner, majority = weighted.results_["candidates"]
    assert weighted.results_["verdict"].startswith(
        f"tfidf: it reached a cost of {100 * winner['cost']:.1f} for every 100 texts"
    )
    assert majority["cost"] == pytest.approx(1 - train[1].count("law") / 900)  # Always "law".
    assert version_of(weighted, tmp_path) == 1
    later = plain.predict(texts, class_weight={"law": 8}).tolist()
    assert later == weighted.predict(texts).tolist() != plain.predict(texts).tolist()
    assert load(tmp_path).predict(texts, class_weight={}).tolist() == plain.predict(texts).tolist()


@pytest.mark.slow
def test_ordinal_ratings_err_by_less(cli, write_csv, tmp_path):
    def make(count, seed):
        random = np.random.default_rng(seed)
        stars = random.choice([1, 2, 3, 4, 10], count)
        is_good = random.random((count, 6)) < np.minimum(stars, 5)[:, None] / 6
        words = np.char.add(
            np.where(is_good, "good", "bad"), random.choice(list("abcde"), (count, 6))
        )
        return list(map(" ".join, words)), stars

    (texts, stars), (new, true) = make(400, 0), make(2000, 1)
    data = write_csv(tmp_path / "data.csv", ["text", "label"], zip(texts, stars, strict=True))
    done = cli("fit", data, "-o", tmp_path / "model", "--method", "tfidf", "--ordinal")
    assert "reached a mean absolute error of" in done.out and "Weighted kappa" in done.out
    model = load(tmp_path / "model")
    error = abs(model.predict(new).astype(int) - true).mean()
    assert error < 0.95 * abs(fitted(texts, stars).predict(new) - true).mean()
    assert model.results_["candidates"][0]["mean_absolute_error"] == pytest.approx(error, abs=0.3)
    assert model.ordinal and version_of(model, tmp_path / "again") == 2


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["low", "high"], {}, "numbers or start with one"),
        ([[1, 2], [1]], {}, "one label a text"),
        ([1, 2], {"metric": "macro_f1"}, "Leave `metric` out"),
    ],
)
def test_ordinal_is_refused_where_it_has_no_meaning(labels, options, message):
    with pytest.raises(InputError, match=message):
        fitted(["a", "b"], labels, ordinal=True, **options)


def test_a_saved_model_abstains_as_it_did():
    folder = FIXTURES / "format-2" / "ordinal-precision"
    model, expected = load(folder), json.loads(folder.with_suffix(".json").read_bytes())
    assert model.predict(expected["inputs"]).tolist() == expected["answers"]
    assert model.familiarity(expected["inputs"]) == pytest.approx(expected["familiarity"], abs=1e-5)
