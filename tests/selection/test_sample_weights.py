import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from ownwords.classify.examples import Examples
from ownwords.classify.training.calibration import calibrate
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.choosing import choose_candidates
from ownwords.classify.training.data import TrainingData
from ownwords.classify.training.heads.logistic import Regression
from ownwords.classify.training.targets import Targets
from ownwords.jobs.classify.compare import CompareOptions, compare
from ownwords.jobs.classify.fit import FitOptions, fit
from ownwords.jobs.classify.offering import read_inputs
from ownwords.runtime.methods import find_method
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL
from ownwords.selection.assessment import Assessment
from ownwords.selection.splitting.splits import cross_validation
from ownwords.selection.store import TrialStore
from ownwords.selection.study import Study
from ownwords.selection.summary.results import evidence_of
from ownwords.storage.digests import digest
from ownwords.text.tokenizer import Tokenizer


def uneven(count):
    """Weights whose mean is 1, as ours are once they are scaled."""
    weights = np.random.default_rng(0).lognormal(size=count)
    return weights / weights.mean()


def fitted(method, texts, labels, weights=None, unlabelled=(), **options):
    examples = Examples(texts=texts, labels=labels, weights=weights, unlabelled=unlabelled)
    return fit(examples, FitOptions(method=method, threads=1, device="cpu", **options)).model


def assessed(examples, method):
    """Return the study, its assessment and the results, without a final model."""
    examples, offered = read_inputs(examples, FitOptions(method=method))
    with Study.open(examples, offered, Run(), TrialStore()) as study:
        folds = cross_validation(study.targets, 0)
        assessment = Assessment.of(study, choose_candidates(offered), folds)
        return study, assessment, evidence_of(study, assessment, "fit").results


def raw_scores(method, texts, labels, weights):
    """Train once, on the first texts, which are those with a label; and score all the texts."""
    data, line = TrainingData.read(texts, (), Tokenizer(), SERIAL), find_method("classify", method)
    learner = line.trainer().train(data, Candidate(method, line), Run(device="cpu")).model
    labelled = data.labelled.take(np.arange(len(labels)))
    member = learner.fit(labelled, Targets.of(labels, weights=weights), 0, SERIAL)
    return member.scores(data.labelled)


def test_tfidf_equals_scikit_learn_with_sample_and_class_weights(topical):
    texts, labels = topical(120, ("art", "law"), share=0.2, p=(0.7, 0.3))
    rows = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    weights = uneven(120)
    oracle = LinearSVC(class_weight="balanced", tol=1e-6).fit(rows, labels, weights)
    scores = raw_scores("tfidf", texts, labels, 1000 * weights)[:, 1]
    np.testing.assert_allclose(scores, oracle.decision_function(rows), atol=0.06)


def test_nbsvm_takes_its_ratios_from_weighted_naive_bayes(topical):
    texts, labels = topical(120, ("art", "law"), share=0.2)
    rows = CountVectorizer(binary=True, ngram_range=(1, 2)).fit_transform(texts).toarray()
    weights = uneven(120)
    ratios = np.diff(MultinomialNB().fit(rows, labels, weights).feature_log_prob_, axis=0)[0]
    svm = LinearSVC(class_weight="balanced", tol=1e-6, max_iter=10**5)
    svm.fit(rows * ratios, labels, weights)
    shrunk = 0.75 * abs(svm.coef_[0]).mean() + 0.25 * svm.coef_[0]
    expected = rows * ratios @ shrunk + 0.25 * svm.intercept_
    np.testing.assert_allclose(
        raw_scores("nbsvm", texts, labels, weights)[:, 1], expected, atol=0.03
    )


def test_logistic_regression_equals_scikit_learn():
    random, weights = np.random.default_rng(1), uneven(400)
    rows = random.normal(size=(400, 5))
    labels = (rows[:, :3] + [0, 0.5, 1] + random.gumbel(size=(400, 3))).argmax(1)
    targets = Targets.of(labels.tolist(), weights=weights)
    head = Regression(rows.astype("f4"), targets).solve(1, 1e-9)
    oracle = LogisticRegression(C=1 / rows.var(0).sum(), class_weight="balanced", tol=1e-8)
    expected = oracle.fit(rows, labels, weights).predict_proba(rows)
    np.testing.assert_allclose(softmax(head.scores(rows), 1), expected, atol=3e-3)


@pytest.mark.parametrize("multi", [False, True])
def test_calibration_equals_weighted_platt_scaling(multi):
    random = np.random.default_rng(0)
    margins = random.normal(size=(8000, 1))
    positive = random.random(8000) < expit(margins[:, 0])
    weights = np.where(positive, 4, 1) * uneven(8000) ** 0.3
    labels = [[int(label)] if multi else int(label) for label in positive]
    targets, scores = Targets.of(labels, weights=weights), (margins * [[[-1, 1]]]).astype("f4")
    logits = calibrate(scores, targets, targets.prior).logits(scores)
    found = expit(logits) if multi else softmax(logits, 1)
    expected = LogisticRegression().fit(margins, positive, weights).predict_proba(margins)
    assert abs(found - expected).mean() < 0.015


def test_held_out_scores_equal_scikit_learns_weighted_metrics(topical):
    (texts, labels), weights = topical(90, share=0.08), uneven(90)
    _, assessment, results = assessed(
        Examples(texts=texts, labels=labels, weights=weights), "tfidf"
    )
    held_out, outcome = assessment.held_out, assessment.ranking.outcomes["tfidf"]
    truth, predicted = held_out.targets.matrix.indices, outcome.predicted.indices
    weighted = {"sample_weight": weights[held_out.rows]}
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **weighted),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro", **weighted),
    }
    winner = results["candidates"][0]
    assert results["weighted"]
    assert expected["accuracy"] != metrics.accuracy_score(truth, predicted)
    for figures in (winner, results["evaluation"]):
        assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert winner["log_loss"] == pytest.approx(np.average(outcome.losses, None, *weighted.values()))
    assert [row["rows"] for row in results["evaluation"]["classes"]] == np.bincount(truth).tolist()


def test_equal_weights_give_exactly_the_unweighted_model(topical):
    texts, labels = topical(30)
    models = [fitted("nb-tfidf", texts, labels, w) for w in (None, [1] * 30, [0.3] * 30)]
    assert len({digest(model.state()) for model in models}) == 1


def test_a_weight_of_zero_is_a_text_without_a_label(topical):
    texts, labels = topical(40)
    weights = uneven(30).tolist()
    ignored = fitted("tfidf", texts, labels[:30] + ["wrong"] * 10, weights + [0] * 10)
    absent = fitted("tfidf", texts[:30], labels[:30], weights, unlabelled=texts[30:])
    assert digest(ignored.state()) == digest(absent.state())


@pytest.mark.slow
@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("method", ["onehot", "nb-tfidf", "spelling", "content", "nbow", "cnn"])
def test_heavy_rows_outvote_more_light_ones(method, multi, topical):
    if method == "cnn":
        pytest.importorskip("torch")
    texts, truth = topical(60, ("art", "law"), share=0.8, length=6, words=4)
    other = {"art": "law", "law": "art"}
    labels = [[label] if multi else label for label in truth[:20] + [other[t] for t in truth[20:]]]
    new, expected = topical(40, ("art", "law"), seed=1, share=0.8, length=6, words=4)
    scores = raw_scores(method, texts + new, labels, [1000] * 20 + [1] * 40)[60:]
    assert metrics.roc_auc_score(expected, scores[:, 1] - scores[:, 0]) > 0.95


def test_class_weights_multiply_sample_weights():
    texts, labels = [f"same text{i}" for i in range(60)], ["a", "b"] * 30
    for class_weight, expected in [(None, "b"), ({"a": 2}, "b"), ({"a": 8}, "a")]:
        model = fitted("tfidf", texts, labels, [1, 4] * 30, class_weight=class_weight)
        predictions = model.predict(["same"])
        assert predictions.probabilities[0, 1] == pytest.approx(0.8, abs=0.06)
        assert model.classes[predictions.chosen.indices[0]] == expected


def test_trials_are_not_reused_for_other_weights(topical, tmp_path):
    texts, labels = topical(30)
    for weights in (None, uneven(30)):
        options = CompareOptions(method="tfidf", trials=1, output=tmp_path)
        notes = compare(Examples(texts=texts, labels=labels, weights=weights), options).results[
            "notes"
        ]
        assert not any("earlier run" in note for note in notes)
