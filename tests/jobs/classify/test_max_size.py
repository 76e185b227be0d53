"""--max-size, and the light rounding of large models, as users meet them."""

import json
import pickle

import numpy as np
import pytest

from ownwords import InputError, TextClassifier, TextEncoder, WordVectors, load
from ownwords.selection.winner import refit

pytestmark = pytest.mark.slow

SMALL = 0.05
WIDE = {"words": 400, "share": 0.4, "length": 16}  # Many rare words, so that pruning costs.


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))


def saved(model, folder):
    """Return the folder's bytes, its format version, and the model that it holds."""
    model.save(folder)
    version = json.loads((folder / "ownwords.json").read_bytes())["format_version"]
    return bytes_in(folder), version, load(folder)


def vectors_for(texts, dim=64):
    """Make word vectors in which a topic's words lie near each other."""
    words, random = sorted(set(" ".join(texts).split())), np.random.default_rng(0)
    centres = {start: random.normal(size=dim) for start in ("art", "law", "sea", "fil")}
    return WordVectors(words, np.array([centres[w[:3]] + random.normal(size=dim) for w in words]))


@pytest.fixture(scope="module")
def train(topical):
    return topical(600, **WIDE)


@pytest.fixture(scope="module")
def fresh(topical):
    return topical(2000, seed=1, **WIDE)


@pytest.fixture(scope="module")
def encoder(fresh):
    return TextEncoder(n_jobs=1).fit(fresh[0][:300])


@pytest.fixture
def data(train, write_csv, tmp_path):
    return write_csv(tmp_path / "train.csv", ["text", "label"], zip(*train, strict=True))


@pytest.mark.parametrize("method", ["nb-tfidf", "spelling", "prototypes", "content", "mean"])
def test_each_member_of_the_default_blend_fits_the_size(method, topical, tmp_path):
    topics = ["art", "law", "sea", *(f"{start}{end}x" for start in ("art", "sea") for end in "abc")]
    texts, labels = topical(700, topics[:3] if method in ("content", "mean") else topics, words=200)
    vectors = vectors_for(texts) if method == "mean" else None
    model = TextClassifier(method, vectors=vectors, max_size=SMALL, n_jobs=1)
    model.fit(texts[:400], labels[:400], valid=(texts[400:500], labels[400:500]))
    size, version, loaded = saved(model, tmp_path / "m")
    assert 0.7 * SMALL * 1e6 < size <= SMALL * 1e6 and version == 2
    assert loaded.results_["shrunk"]["members"] == [method] and loaded.max_size == SMALL
    assert loaded.score(texts[500:], labels[500:]) > 0.9
    for twin in (loaded, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(twin.predict_proba(texts), model.predict_proba(texts))
        assert saved(twin, tmp_path / "again")[0] == size
    assert loaded.explain(texts[:1])[0]


def test_the_expected_score_and_the_promise_are_the_small_model_s(topical):
    topics = [f"t{i}x" for i in range(30)]
    texts, labels = topical(7000, topics, words=400, share=0.6, length=7)
    model = TextClassifier("onehot", max_size=SMALL, precision=0.95, n_jobs=1)
    model.fit(texts[:4000], labels[:4000], valid=(texts[4000:5000], labels[4000:5000]))
    results, texts, labels = model.results_, texts[5000:], np.array(labels[5000:], object)
    full, small = results["shrunk"]["scores"]
    answers = model.predict(texts)
    answered = np.not_equal(answers, None)
    accuracy = np.mean(model.predict(texts, precision=0) == labels)

    assert small < full - 0.05 and accuracy == pytest.approx(small, abs=0.03)
    assert results["winner"] == results["candidates"][0]["name"] == "onehot, shrunk"
    assert results["candidates"][0]["score"] == small and f"{small:.1%}" in results["verdict"]
    assert np.mean(answers[answered] == labels[answered]) > 0.93
    assert answered.mean() == pytest.approx(results["promise"]["answered"], abs=0.1)


def test_a_blend_with_several_labels_a_text_fits(topical, tmp_path):
    (first, one), (second, other) = (topical(500, seed=seed, words=100) for seed in (0, 1))
    texts = [f"{a} {b}" for a, b in zip(first, second, strict=True)]
    labels = [sorted({a, b}) for a, b in zip(one, other, strict=True)]
    model = TextClassifier(["nb-tfidf", "content"], max_size=0.06, n_jobs=1)
    model.fit(texts[:300], labels[:300], valid=(texts[300:400], labels[300:400]))
    size, _, loaded = saved(model, tmp_path / "m")
    assert size <= 60_000 and loaded.results_["winner"].endswith("shrunk")
    assert loaded.score(texts[400:], labels[400:]) > 0.8


def test_a_model_that_fits_already_is_left_as_it_is(train):
    plain, capped = (TextClassifier("tfidf", max_size=size).fit(*train) for size in (None, 50))
    np.testing.assert_array_equal(capped.predict_proba(train[0]), plain.predict_proba(train[0]))
    assert capped.results_["verdict"] == plain.results_["verdict"]
    assert "shrunk" not in capped.results_


def test_the_command_caps_the_whole_folder_and_reports_beside_it(cli, data, tmp_path):
    fit = "fit", data, "-o", tmp_path / "m", "--method", "tfidf"
    assert cli(*fit).status == 0 and bytes_in(tmp_path / "m") > SMALL * 1e6
    done = cli(*fit, "--max-size", SMALL)  # Over a model that has its report inside.
    results = json.loads((tmp_path / "m-report/results.json").read_bytes())
    said = " ".join(done.out.split())

    assert bytes_in(tmp_path / "m") <= SMALL * 1e6
    assert results["size"]["megabytes"] == pytest.approx(bytes_in(tmp_path / "m") / 1e6, abs=1e-5)
    assert results["size"]["sentence"] in said and "m-report" in "".join(done.out.split())
    assert results["verdict"] == load(tmp_path / "m").results_["verdict"]
    assert 'id="size"' in (tmp_path / "m-report/report.html").read_text("utf-8")
    assert cli("predict", tmp_path / "m", data).status == 0


def test_a_report_inside_a_capped_folder_is_refused(cli, data, tmp_path):
    model = tmp_path / "m"
    done = cli("fit", data, "-o", model, "--max-size", 1, "--report", model / "report")
    assert done.status and "outside" in done.err and not model.exists()


@pytest.mark.parametrize("size", [0, -1, 0.002, float("nan"), "2MB"])
def test_a_size_that_no_model_could_meet_is_refused_at_once(size, train):
    with pytest.raises(InputError, match="max_size"):
        TextClassifier(max_size=size).fit(*train)


def test_a_given_encoder_that_is_too_large_is_refused_at_once(encoder, train):
    with pytest.raises(InputError, match=r"cannot be pruned.*leave it out"):
        TextClassifier(encoder=encoder, max_size=SMALL).fit(*train)


def test_a_given_encoder_stays_whole_while_its_partner_shrinks(encoder, train, tmp_path):
    alone = TextClassifier("encoder", encoder=encoder, n_jobs=1)
    whole = saved(alone.fit(train[0][:30], train[1][:30]), tmp_path / "m")[0]
    model = TextClassifier("nb-tfidf", encoder=encoder, max_size=whole / 1e6 + 0.03, n_jobs=1)
    model.fit(train[0][:400], train[1][:400], valid=(train[0][400:], train[1][400:]))
    size, _, loaded = saved(model, tmp_path / "m")
    assert size <= whole + 30_000 and len(loaded.results_["shrunk"]["members"]) == 2
    np.testing.assert_array_equal(loaded.predict_proba(train[0]), model.predict_proba(train[0]))


def test_a_winner_that_cannot_be_pruned_gives_way(train, fresh, tmp_path):
    options = {"vectors": vectors_for(train[0] + fresh[0]), "update": "frozen", "epochs": 5}
    model = TextClassifier(["nbow", "onehot"], max_size=SMALL, n_jobs=1, **options)
    size, _, loaded = saved(model.fit(train[0][:150], train[1][:150]), tmp_path / "m")
    assert size <= SMALL * 1e6 and loaded.results_["shrunk"]["members"] == ["onehot"]
    assert loaded.results_["candidates"][1]["name"].startswith("nbow")
    assert loaded.results_["candidates"][0]["score"] < loaded.results_["candidates"][1]["score"]


def test_an_impossible_size_keeps_the_full_model_and_the_old_one(cli, data, train, tmp_path):
    old = saved(TextClassifier("onehot").fit(*train), tmp_path / "m")[0]
    options = "--method", "nbow", "--epochs", 2, "--max-size", SMALL
    done = cli("fit", data, "-o", tmp_path / "m", *options)
    said = " ".join(done.err.split())
    assert done.status and "the smallest would take" in said and "full-model" in said
    assert bytes_in(tmp_path / "m") == old and (tmp_path / "m-report/report.html").exists()
    assert load(tmp_path / "m-report/full-model").score(*train) > 0.9


def test_an_impossible_size_leaves_the_estimator_fitted(train):
    model = TextClassifier("nbow", epochs=2, max_size=SMALL)
    with pytest.raises(InputError, match="now holds the full model"):
        model.fit(*train)
    assert model.score(*train) > 0.9


def test_with_nothing_held_out_the_cost_is_said_to_be_unknown(tmp_path):
    texts = [" ".join(f"w{label}x{i}" for i in range(1500)) for label in range(4)]
    model = TextClassifier("tfidf", max_size=SMALL).fit(texts, list("abcd"))
    size, _, loaded = saved(model, tmp_path / "m")
    assert size <= SMALL * 1e6 and loaded.results_["shrunk"]["scores"] is None
    assert list(loaded.predict(texts)) == list("abcd")


@pytest.mark.parametrize("method", ["tfidf", "content"])
def test_a_large_model_is_rounded_lightly_and_packed(method, train, fresh, tmp_path, monkeypatch):
    valid = fresh[0][:200], fresh[1][:200]
    exact = TextClassifier(method, n_jobs=1).fit(*train, valid=valid)
    monkeypatch.setattr(refit, "_LARGE", 1)
    rounded = TextClassifier(method, n_jobs=1).fit(*train, valid=valid)
    full_size, old_version, _ = saved(exact, tmp_path / "exact")
    size, version, loaded = saved(rounded, tmp_path / "rounded")
    probabilities = loaded.predict_proba(fresh[0])

    assert (old_version, version) == (1, 2) and size < 0.7 * full_size
    np.testing.assert_array_equal(probabilities, rounded.predict_proba(fresh[0]))
    np.testing.assert_allclose(probabilities, exact.predict_proba(fresh[0]), atol=0.03)
    np.testing.assert_array_equal(loaded.knows(fresh[0]), exact.knows(fresh[0]))
