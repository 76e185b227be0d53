import numpy as np
import pytest
from sklearn import metrics

from ownwords.classify.evaluating.metrics import Tally
from ownwords.classify.training.targets import Targets


@pytest.mark.parametrize("multi", [False, True])
def test_metrics_match_scikit_learn(multi):
    random = np.random.default_rng(0)

    def draw():
        if multi:
            return [np.flatnonzero(row).tolist() for row in random.random((200, 4)) < 0.3]
        return random.choice(4, 200, p=[0.5, 0.3, 0.15, 0.05]).tolist()

    truth, guess, weights = Targets.of(draw()), Targets.of(draw()), random.integers(3, size=200)
    tally = Tally.of(truth.matrix, guess.matrix, weights[None].astype("f4"))
    pair, by = (truth.matrix.toarray(), guess.matrix.toarray()), {"sample_weight": weights}
    assert tally.accuracy[0] == pytest.approx(metrics.accuracy_score(*pair, **by))
    assert tally.macro_f1[0] == pytest.approx(metrics.f1_score(*pair, average="macro", **by))
    assert tally.micro_f1[0] == pytest.approx(metrics.f1_score(*pair, average="micro", **by))
    recall = metrics.recall_score(*pair, average="macro", **by)
    assert tally.balanced_accuracy[0] == pytest.approx(recall)
