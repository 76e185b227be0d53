"""What a release saved must open in every later one. Never regenerate a fixture: add a new one."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ownwords
from ownwords.files.folder import folder_kind, load_folder, save_folder

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*/*.json"))
each_fixture = pytest.mark.parametrize(
    "path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def answers(model, inputs):
    if isinstance(model, ownwords.WordVectors):
        return model.lookup(inputs)[0]
    if isinstance(model, ownwords.TextEncoder):
        return model.transform(inputs)
    if isinstance(model, ownwords.LanguageModel):
        return np.log(model.score_lines(inputs)["perplexity"])
    model.explain(inputs)
    return model.predict_proba(inputs)


def test_every_kind_of_folder_has_a_fixture():
    kinds = {folder_kind(path.with_suffix("")) for path in FIXTURES}
    assert kinds == {"classifier", "vectors", "encoder", "language-model"}


@each_fixture
def test_a_saved_folder_gives_the_answers_it_gave(path):
    expected, model = json.loads(path.read_text("utf-8")), ownwords.load(path.with_suffix(""))
    np.testing.assert_allclose(answers(model, expected["inputs"]), expected["outputs"], atol=1e-5)


@each_fixture
def test_threads_share_a_freshly_loaded_model(path):
    expected, model = json.loads(path.read_text("utf-8")), ownwords.load(path.with_suffix(""))
    orders = [np.roll(range(len(expected["inputs"])), turn) for turn in range(12)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda o: answers(model, [expected["inputs"][i] for i in o]), orders)
        for order, rows in zip(orders, found, strict=True):
            np.testing.assert_allclose(rows, np.array(expected["outputs"])[order], atol=1e-5)


def damage(tree, where=""):
    """Spoil one entry of the tree at a time, and yield its place."""
    for key, value in list(tree.items() if isinstance(tree, dict) else enumerate(tree)):
        here, spoiled = f"{where}.{key}", []
        if isinstance(value, np.ndarray) and value.size:
            spoiled = [value[:-1], np.ones_like(value, np.int16)]
            if value.dtype.kind == "i" and value.itemsize >= 4:
                spoiled += [np.full_like(value, wild) for wild in (2**31 - 1, -(2**31))]
        elif isinstance(value, dict | list) and key != "about":
            yield from damage(value, here)
        elif isinstance(key, str) and "config" not in where:
            spoiled = [-1, 2**40, "x"] if isinstance(value, int | float) else [7]
        for tree[key] in spoiled:
            yield f"{here} = {tree[key]!r:.40}"
        tree[key] = value


@each_fixture
def test_an_inconsistent_folder_is_refused_or_harmless(path, tmp_path):
    """The checksum is right here, so only the checks in front of the kernels stand in the way."""
    inputs, folder = json.loads(path.read_text("utf-8"))["inputs"], path.with_suffix("")
    state, faults, refused = load_folder(folder, kind := folder_kind(folder)), [], 0
    for number, place in enumerate(damage(state)):
        save_folder(tmp_path / str(number), kind, state)
        try:
            answers(ownwords.load(tmp_path / str(number)), inputs)
        except ownwords.InputError:
            refused += 1
        except Exception as error:
            faults.append(f"{place}: {error!r:.100}")
    assert refused and not faults, "\n".join(faults)
