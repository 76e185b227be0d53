import pytest

from ownwords import TextClassifier
from ownwords.api.base import unwrapped
from ownwords.classify.training.targets import Targets
from ownwords.selection import ranking
from ownwords.selection.splitting.splits import cross_validation
from ownwords.storage.digests import digest


@pytest.mark.parametrize(("classes", "folds"), [(100, 5), (1000, 2)])
def test_very_many_classes_need_fewer_folds(classes, folds):
    assert len(cross_validation(Targets.of(list(range(classes)) * 10), 0)) == folds


@pytest.mark.slow
def test_blocks_of_classes_give_the_same_model_at_any_thread_count(topical, monkeypatch):
    monkeypatch.setattr(ranking, "_SCORES_FOR_THREADS", 0)
    texts, labels = topical(400, [f"topic{i}x" for i in range(70)], words=3, length=8, share=0.6)
    models = [TextClassifier(["nbsvm", "nb-tfidf"], n_jobs=n).fit(texts, labels) for n in (1, 3)]
    assert digest(unwrapped(models[0]).state()) == digest(unwrapped(models[1]).state())
    assert models[0].results_["candidates"][0]["score"] > 0.9
