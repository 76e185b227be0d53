import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

import ownwords
from ownwords import InputError, TextClassifier
from ownwords.storage.folder import load_folder, save_folder


@pytest.fixture(scope="module")
def model(topical):
    return TextClassifier().fit(*topical(90, share=0.15), unlabelled=topical(300, seed=1)[0])


def scores_of(model):
    return {row["name"]: row["score"] for row in model.results_["candidates"]}


@pytest.mark.slow
def test_unlabelled_texts_teach_words_that_no_label_covers(topical):
    options = {"words": 600, "share": 0.5}
    labelled, test = topical(20, **options), topical(300, seed=2, **options)
    unlabelled = iter(topical(2000, seed=1, **options)[0])
    assert TextClassifier().fit(*labelled, unlabelled=unlabelled).score(*test) > 0.9
    assert TextClassifier("tfidf").fit(*labelled).score(*test) < 0.6


@pytest.mark.parametrize("method", ["onehot", "tfidf", "nbsvm", "content"])
@pytest.mark.parametrize("tokenizer", ["words", "bpe"])
def test_each_method_learns_and_survives_saving(method, tokenizer, topical, tmp_path):
    fitted = TextClassifier(method, tokenizer=tokenizer).fit(*topical(90))
    texts, labels = topical(60, seed=1)
    fitted.save(tmp_path / "model")
    loaded = ownwords.load(tmp_path / "model")
    assert accuracy_score(labels, loaded.predict(texts)) == loaded.score(texts, labels) > 0.9
    np.testing.assert_array_equal(loaded.predict_proba(texts), fitted.predict_proba(texts))
    assert (loaded.get_params(), loaded.results_) == (fitted.get_params(), fitted.results_)


@pytest.mark.slow
def test_threads_do_not_change_a_saved_byte(topical, tmp_path):
    for threads in (1, 3):
        TextClassifier(n_jobs=threads).fit(*topical(120, share=0.1)).save(tmp_path / str(threads))
    one, three = ({p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in "13")
    assert one == three


@pytest.mark.slow
def test_random_labels_are_not_reported_as_learned(topical):
    texts, labels = topical(100)[0] * 2, topical(100, seed=5)[1] * 2  # Duplicates would leak.
    fitted = TextClassifier().fit(texts, labels)
    assert max(scores_of(fitted).values()) < 0.5
    assert fitted.results_["verdict"].startswith("Nothing is clearly better")
    assert fitted.predict_proba(topical(50, seed=9)[0]).max(1).mean() < 0.5


def test_groups_stay_on_one_side(topical):
    texts, authors = topical(200, [f"author{c}" for c in "abcdefghijklmnopqrst"])
    labels = [author[-1] in "acdfhimnps" for author in authors]
    assert scores_of(TextClassifier("tfidf").fit(texts, labels))["tfidf"] > 0.85
    assert scores_of(TextClassifier("tfidf").fit(texts, labels, groups=authors))["tfidf"] < 0.65


@pytest.mark.slow
def test_confidence_is_calibrated(topical):
    def mixed(count, seed):  # Words of a second topic make the evidence a matter of degree.
        texts, labels = topical(count, share=0.15, seed=seed)
        others = topical(count, share=0.15, seed=seed + 10, length=10)[0]
        return [f"{own} {other}" for own, other in zip(texts, others, strict=True)], labels

    fitted, (texts, labels) = TextClassifier().fit(*mixed(600, 0)), mixed(3000, 1)
    confidence, right = fitted.predict_proba(texts).max(1), fitted.predict(texts) == labels
    for chosen in (confidence < 0.7, confidence >= 0.7):
        assert confidence[chosen].mean() == pytest.approx(right[chosen].mean(), abs=0.07)


def test_a_text_without_known_words_gets_the_class_shares(topical):
    fitted = TextClassifier("tfidf").fit(
        ["yes!", "no?"] * 3 + ["no no"] * 94, [1, 0] * 3 + [0] * 94
    )
    texts = ["", "unheard of", "!", "yes"]
    assert fitted.knows(texts).tolist() == [False, False, False, True]
    np.testing.assert_allclose(fitted.predict_proba(texts)[:3], [[0.97, 0.03]] * 3, atol=0.01)


@pytest.mark.slow
def test_explanations_name_the_topic_words(model):
    text = "filler1 sea3 , filler2 sea7 sea11 filler9 sea2 art1"
    assert model.predict([text])[0] == "sea"
    words, nothing = model.explain([text, "zzz"])
    assert words[0].startswith("sea") and "art1" not in words and nothing == []


@pytest.mark.parametrize(
    "names",
    [
        ("01", "1", "NA"),
        (3, 10, -2),
        (True, False),
        (0.5, 2.0),
        ("a|b", "c"),
        (1, "1"),
        (2**63 + 1, 2),
    ],
)
def test_labels_come_back_as_given(names, topical, tmp_path):
    topics = ("art", "law", "sea")[: len(names)]
    texts, labels = topical(60, topics)
    given = [names[topics.index(label)] for label in labels]
    TextClassifier("tfidf").fit(texts, given).save(tmp_path / "m")
    found = ownwords.load(tmp_path / "m").predict(texts).tolist()
    assert [(type(label), label) for label in found] == [(type(label), label) for label in given]


@pytest.mark.parametrize("wrap", [tuple, np.array, pd.Series, pl.Series, iter])
def test_containers(wrap, topical):
    texts, labels = topical(40)
    fitted = TextClassifier("onehot").fit(wrap(texts), wrap(labels))
    assert fitted.predict(wrap(texts)).tolist() == labels


def test_missing_labels_count_as_unlabelled(topical):
    texts, labels = topical(40)
    results = TextClassifier("onehot").fit(texts, [*labels[:37], None, "", np.nan]).results_
    assert (results["labelled"], results["unlabelled"]) == (37, 3)


@pytest.mark.parametrize("labels", ["ab", "aab", "abcde", "aaaaaaaaaabbbbbbbbbc"])
def test_tiny_tables_and_classes_of_one(labels):
    texts = [f"{label}word {label}term number{i}" for i, label in enumerate(labels)]
    fitted = TextClassifier().fit(texts, list(labels))
    assert fitted.predict(texts).tolist() == list(labels)
    json.dumps(fitted.results_, allow_nan=False)


def test_metric_and_class_weights_find_more_of_a_rare_class(topical):
    options = {"topics": ("art", "law"), "p": (0.96, 0.04), "share": 0.03}
    train, (texts, labels) = topical(1500, **options), topical(3000, seed=1, **options)

    def fitted(**settings):
        model = TextClassifier("tfidf", **settings).fit(*train)
        recall = recall_score(labels, model.predict(texts), pos_label="law")
        return recall, model.predict_proba(texts)[:, 1].mean()

    plain = fitted()
    for settings in [{"metric": "balanced_accuracy"}, {"class_weight": {"law": 20}}]:
        recall, share = fitted(**settings)
        assert recall > plain[0] + 0.1
        assert share == pytest.approx(0.04, abs=0.015)


@pytest.mark.slow
def test_multi_label_as_lists_strings_or_a_matrix(topical):
    (left, first), (right, second) = topical(300), topical(300, seed=1)
    texts = [f"{a} {b}" for a, b in zip(left, right, strict=True)]
    sets = [sorted({a, b}) for a, b in zip(first, second, strict=True)]
    lists = TextClassifier().fit(texts[:200], sets[:200])
    found = [sorted(labels) for labels in lists.predict(texts[200:])]
    assert np.mean([a == b for a, b in zip(found, sets[200:], strict=True)]) > 0.9

    lists = TextClassifier("tfidf").fit(texts[:200], sets[:200])
    found = lists.predict(texts[200:])
    joined = TextClassifier("tfidf", multi_label=True).fit(texts[:200], map("|".join, sets[:200]))
    np.testing.assert_array_equal(joined.predict_proba(texts), lists.predict_proba(texts))
    binarizer = MultiLabelBinarizer()
    matrix = TextClassifier("tfidf").fit(texts[:200], binarizer.fit_transform(sets[:200]))
    np.testing.assert_array_equal(matrix.predict(texts[200:]), binarizer.transform(found))


def test_a_class_weight_of_one_changes_nothing(topical):
    texts, labels = topical(300, p=(0.8, 0.15, 0.05), share=0.04)
    for y, metric in ((labels, "macro_f1"), ([[label] for label in labels], None)):
        plain, weighted = (
            TextClassifier("tfidf", metric=metric, class_weight=weights).fit(texts[:200], y[:200])
            for weights in (None, {"sea": 1})
        )
        assert weighted.predict(texts).tolist() == plain.predict(texts).tolist()


def test_unknown_texts_never_get_a_favoured_rare_class(topical):
    model = TextClassifier("onehot", class_weight={"art": 100}).fit(
        *topical(100, p=(0.1, 0.7, 0.2))
    )
    assert model.predict(["", "zzz"]).tolist() == ["law", "law"]


def test_symbols_are_words_where_texts_have_no_others():
    texts = [face + "." * i for i in range(10) for face in (":)", ":(")]
    assert TextClassifier("onehot").fit(texts, [1, 0] * 10).predict([":(", ":)"]).tolist() == [0, 1]


@pytest.mark.slow
def test_unrelated_unlabelled_texts_do_not_hide_the_labelled_words(topical):
    unrelated = topical(1500, ("zoo", "gym"), seed=1)[0]
    model = TextClassifier("content").fit(*topical(90), unlabelled=unrelated)
    assert model.score(*topical(100, seed=2)) > 0.9


@pytest.mark.slow
def test_a_small_corpus_is_scored_as_new_texts_would_be(topical):
    model = TextClassifier("content").fit(*topical(200, share=0.15))
    expected = model.score(*topical(1000, share=0.15, seed=1))
    assert scores_of(model)["content"] == pytest.approx(expected, abs=0.1)


def test_a_used_up_iterator_is_warned_of(topical, caplog):
    TextClassifier("onehot").fit(*topical(20), unlabelled=iter([]))
    assert "one fit only" in caplog.text


def test_an_empty_list_is_not_told_to_be_a_list(topical, caplog):
    TextClassifier("onehot").fit(*topical(20), unlabelled=[])
    assert "`unlabelled` is empty" in caplog.text and "use a list" not in caplog.text


def test_a_frame_of_labels_keeps_its_names_and_order(topical):
    texts, labels = topical(60)
    frame = pd.get_dummies(labels)[["sea", "art", "law"]]
    model = TextClassifier("onehot").fit(texts, frame)
    assert model.classes_.tolist() == ["sea", "art", "law"]
    np.testing.assert_array_equal(model.predict(texts), frame)


@pytest.mark.slow
def test_scikit_learn_tools(topical):
    texts, labels = topical(90, ("art", "law"))
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), TextClassifier(n_jobs=1))
    grid = {"textclassifier__method": ["onehot", "content"]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(texts, labels)
    assert search.best_score_ > 0.9 and search.predict(texts).tolist() == labels
    assert cross_val_score(TextClassifier("tfidf"), texts, labels, scoring="roc_auc").min() > 0.9
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(texts)


def test_batches_threads_and_copies_agree(model, topical):
    texts = topical(9000, seed=3, length=4)[0]
    whole = model.predict_proba(texts)
    with ThreadPoolExecutor(4) as pool:
        singly = np.concatenate(list(pool.map(model.predict_proba, ([t] for t in texts[::300]))))
    np.testing.assert_allclose(singly, whole[::300], atol=1e-5)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(texts), whole)
    assert model.predict([]).shape == (0,) and model.predict_proba([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({}, "one string", ["a"], "string"),
        ({}, ["a", "b"], ["a"], "2 texts but y has 1"),
        ({}, ["a", "b"], ["x", "x"], "same label, 'x'"),
        ({}, [], [], "No row has a label"),
        ({}, ["", " "], [0, 1], "no words"),
        ({}, ["same", "Same"], [0, 1], "same text"),
        ({}, ["a"] * 200, range(200), "look like IDs"),
        ({"method": "tfdif"}, ["a", "b"], [0, 1], "Did you mean 'tfidf'"),
        ({"metric": "auc"}, ["a", "b"], [0, 1], "macro_f1"),
        ({"class_weight": {2: 1}}, ["a", "b"], [0, 1], "not a label"),
        ({"class_weight": {1: -1}}, ["a", "b"], [0, 1], "above 0"),
        ({"n_jobs": 0}, ["a", "b"], [0, 1], "1 or more"),
        ({"multi_label": False}, ["a", "b"], [[0, 1], [1]], "turned off"),
    ],
)
def test_bad_input(settings, texts, labels, message):
    with pytest.raises(InputError, match=message):
        TextClassifier(**settings).fit(texts, labels)


@pytest.mark.parametrize(
    "path",
    [
        ("ngrams", "last"),
        ("ngrams", "prefix"),
        ("ngrams", "words", "offsets"),
        ("members", 0, "encoder", "bag", "features"),
        ("members", 0, "encoder", "table"),
        ("members", 0, "weights"),
    ],
)
def test_an_inconsistent_model_is_refused(path, topical, tmp_path):
    TextClassifier("content").fit(*topical(20)).save(tmp_path / "good")
    node = state = load_folder(tmp_path / "good", "classifier")
    for key in path[:-1]:
        node = node[key]
    array = node[path[-1]]
    node[path[-1]] = array + 10**6 if array.ndim == 1 else array[1:]
    save_folder(tmp_path / "bad", "classifier", state)
    with pytest.raises(InputError, match="damaged"):
        ownwords.load(tmp_path / "bad")
