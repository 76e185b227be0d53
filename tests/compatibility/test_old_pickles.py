"""What a release pickled must open in every later one. Never regenerate a pickle: add a new one.

Beside each is what `behaviour` saw of the object before it was pickled.
"""

import gzip
import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ownwords

FIXTURES = Path(__file__).parents[1] / "fixtures"
ANSWERS = sorted(FIXTURES.glob("pickles-*/*.json"))
each_pickle = pytest.mark.parametrize(
    "path", ANSWERS, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def unpickled(path):
    if path.stem == "pipeline-embedder":  # Older releases cannot use its LogisticRegression.
        pytest.importorskip("sklearn", minversion="1.8")
    if path.with_suffix(".joblib").exists():
        return joblib.load(path.with_suffix(".joblib"))
    try:
        return pickle.loads(gzip.decompress(path.with_suffix(".pickle.gz").read_bytes()))
    except ModuleNotFoundError as error:
        if path.stem != "lm-causal" or error.name.startswith("ownwords"):
            raise
        pytest.skip(f"It holds the insides of transformers, and this version has no {error.name}")


def recorded(path):
    return json.loads(path.read_text("utf-8"))


def test_every_public_class_has_a_pickle():
    classes = {name for name in ownwords.__all__ if isinstance(getattr(ownwords, name), type)}
    pickled = {name for path in ANSWERS for name in recorded(path)["is"]}
    assert pickled == classes - {"Server", "Suggester"}  # Those cannot be pickled.


@each_pickle
def test_an_old_pickle_gives_the_answers_it_gave(path, behaviour, differences):
    assert not differences(behaviour(unpickled(path)), recorded(path))


@each_pickle
def test_an_old_pickle_can_be_pickled_again(path, behaviour, differences):
    again = pickle.loads(pickle.dumps(unpickled(path)))
    assert not differences(behaviour(again), recorded(path))


@pytest.mark.parametrize(
    "name", ["classifier-blend", "encoder-cnn-sc", "lm-mixture", "vectors-subword"]
)
def test_an_old_pickle_can_be_saved_as_a_folder(name, behaviour, differences, tmp_path):
    path = FIXTURES / "pickles-1" / f"{name}.json"
    unpickled(path).save(tmp_path / "model")
    expected = {k: v for k, v in recorded(path).items() if k not in ("params", "epochs_")}
    assert not differences(behaviour(ownwords.load(tmp_path / "model")), expected)


@pytest.mark.parametrize("name", ["classifier-unfitted", "classifier-mean", "pipeline-embedder"])
def test_an_old_pickle_can_be_cloned_and_fitted(name):
    texts, labels = ["art0 art1", "law0 law1", "art1 art2", "law1 law2"], ["art", "law"] * 2
    texts = [f"{text} {'the ' * count}" for count in range(5) for text in texts]
    old = unpickled(FIXTURES / "pickles-1" / f"{name}.json")
    if name == "pipeline-embedder":  # scikit-learn does not keep its own pickles cloneable.
        old = make_pipeline(old[0], LogisticRegression())
    model = clone(old).fit(texts, labels * 5)
    assert list(model.classes_) == ["art", "law"]
    np.testing.assert_allclose(model.predict_proba(texts).sum(1), 1, 1e-5)


@pytest.mark.parametrize(
    ("name", "method"), [("comparison", "save"), ("classifier-blend", "save_report")]
)
def test_an_old_pickle_still_writes_its_report(name, method, tmp_path):
    path = FIXTURES / "pickles-1" / f"{name}.json"
    getattr(unpickled(path), method)(tmp_path, examples=False)
    expected = recorded(path).get("results") or recorded(path)["results_"]
    assert recorded(tmp_path / "results.json")["winner"] == expected["winner"]
