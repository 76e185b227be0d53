import pytest

from ownwords.classify.examples import Examples
from ownwords.jobs.classify.fit import FitOptions, fit


def results_of(texts, labels, methods=("tfidf", "onehot")):
    options = FitOptions(method=list(methods), threads=1)
    return fit(Examples(texts=texts, labels=labels), options).evidence.results


@pytest.mark.parametrize(("words", "share", "answer"), [(300, 0.3, "Yes."), (3, 0.8, "Hardly.")])
def test_labels_help_only_while_there_are_words_left_to_learn(topical, words, share, answer):
    results = results_of(*topical(300, words=words, share=share))
    found = results["more_labels"]
    assert found["sentence"].startswith(f"Would more labels help? {answer}")
    assert found["counts"] == [120, 240]
    ranked = next(row for row in results["candidates"] if row["name"] == "tfidf")
    assert found["scores"][1] == ranked["score"]


def test_a_single_candidate_or_very_few_labels_get_no_extra_trials(topical):
    assert results_of(*topical(100), methods=["tfidf"])["more_labels"] is None
    assert results_of(*topical(30))["more_labels"] is None
