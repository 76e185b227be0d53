"""What a release saved must open in every later one. Never regenerate a fixture: add a new one."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ownwords
from ownwords.storage.folder import folder_kind, load_folder, save_folder
from ownwords.storage.saved import Saved

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*/*.json"))
each_fixture = pytest.mark.parametrize(
    "path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}"
)

# Records and other libraries' settings, whose keys are not ours to list.
FREE_FORM = {"about", "config", "heads"}
# Any value can be a name.
NAMES = ".classes.", ".collection.columns."
# Without an upper limit, a huge number makes another valid model, and cannot be refused.
UNBOUNDED = {"counts", "length", "max_tokens", "unlisted_weight"}
# Early folders lack these entries, which means the same as holding these values.
IMPLIED = {"layers": 1, "symbols": False}


def answers(model, inputs):
    if isinstance(model, ownwords.WordVectors):
        return model.lookup(inputs)[0]
    if isinstance(model, ownwords.TextEncoder):
        return model.transform(inputs)
    if isinstance(model, ownwords.LanguageModel):
        return np.log(model.score_lines(inputs)["perplexity"])
    if isinstance(model, ownwords.SearchIndex):
        return [[(hit["row"], hit["score"]) for hit in model.search(text, 2)] for text in inputs]
    model.explain(inputs)
    return model.predict_proba(inputs)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """These tests save thousands of folders, none of which must outlast a power cut."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def test_every_kind_of_folder_has_a_fixture_in_each_format():
    def kinds(version):
        own = (path for path in FIXTURES if path.parent.name == f"format-{version}")
        return {folder_kind(path.with_suffix("")) for path in own}

    assert kinds(1) == {"classifier", "vectors", "encoder", "language-model"}
    assert kinds(2) == kinds(1) | {"index"}


@each_fixture
def test_a_saved_folder_gives_the_answers_it_gave(path):
    expected, model = json.loads(path.read_text("utf-8")), ownwords.load(path.with_suffix(""))
    np.testing.assert_allclose(answers(model, expected["inputs"]), expected["outputs"], atol=1e-5)
    if "junk" in expected:
        assert model.score_lines(expected["inputs"], junk=True)["junk"].tolist() == expected["junk"]
        for prompt, text in expected["completions"].items():
            assert model.complete(prompt, partial=True)[0]["text"] == text
    if "familiarity" in expected:
        found = model.familiarity(expected["inputs"])
        np.testing.assert_allclose(found, expected["familiarity"], atol=1e-5)


@pytest.mark.slow
def test_every_key_that_loading_accepts_is_in_a_fixture(monkeypatch):
    """So a new key needs a fixture, and then a row in model-folder.md."""
    accepted, seen, start = set(), set(), Saved.__init__

    def noting(self, state, *keys):
        accepted.update((keys, key) for key in keys)
        seen.update((keys, key) for key in state)
        start(self, state, *keys)

    monkeypatch.setattr(Saved, "__init__", noting)
    for path in FIXTURES:
        ownwords.load(path.with_suffix(""))
    assert seen and not accepted - seen


@each_fixture
def test_threads_share_a_freshly_loaded_model(path):
    expected, model = json.loads(path.read_text("utf-8")), ownwords.load(path.with_suffix(""))
    orders = [np.roll(range(len(expected["inputs"])), turn) for turn in range(12)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda o: answers(model, [expected["inputs"][i] for i in o]), orders)
        for order, rows in zip(orders, found, strict=True):
            np.testing.assert_allclose(rows, np.array(expected["outputs"])[order], atol=1e-5)


def entries(tree, where=""):
    """Yield each entry's container, key and place. Free-form records are not entered."""
    for key, value in list(tree.items() if isinstance(tree, dict) else enumerate(tree)):
        yield tree, key, f"{where}.{key}"
        if isinstance(value, dict | list) and key not in FREE_FORM:
            yield from entries(value, f"{where}.{key}")


def spoilings(key, value):
    """Return values of the wrong type, shape or range, and then huge ones, which may be valid."""
    if isinstance(value, np.ndarray):
        shorter = value.ravel()[:-1] if value.ndim == 0 else value[:-1]
        wrong = [shorter, value[None], np.ones_like(value, np.int16)] if value.size else [7]
        if key in ("bars", "prior"):
            wrong += [-value, value * np.nan]
        if value.dtype.kind == "i" and value.itemsize >= 4 and value.size:
            return [*wrong, np.full_like(value, -(2**31))], [np.full_like(value, 2**31 - 1)]
        return wrong, []
    if isinstance(value, bool):
        return ["x", "", -1], []
    if isinstance(value, int | float):
        return ["x", -1, value + 0.5 if isinstance(value, int) else np.nan], [2**40]
    return [7, "x" * len(value) if isinstance(value, list) and value else "x"], []


@cache
def layouts(path):
    """Return each top-level object's key, with its text. The arrays in it are only names."""
    state = json.loads((path.with_suffix("") / "ownwords.json").read_bytes())["state"]
    objects = (key for key in state if isinstance(state[key], dict) and "$array" not in state[key])
    return {(key, json.dumps(state[key])) for key in objects}


def spoiled_already(path):
    """Most fixtures have the same kind of tokeniser, say. It is enough to spoil the first's."""
    earlier = set().union(*map(layouts, FIXTURES[: FIXTURES.index(path)]))
    return [f".{key}." for key, _ in layouts(path) & earlier]


def damage(state, spared):
    """Spoil one entry at a time. Yield its place, and whether the model might still be valid."""
    for tree, key, place in entries(state):
        if place.startswith((*NAMES, *spared)):
            continue
        value = tree[key]
        for huge, spoiled in enumerate(spoilings(key, value)):
            for tree[key] in spoiled:
                yield f"{place} = {described(tree[key])}", huge and key in UNBOUNDED
        tree[key] = value


def described(value):
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)} starting {value.ravel()[:1]}"
    return repr(value)


def every_answer(model, inputs):
    inputs = [*inputs, "unheard", ":)"]
    if isinstance(model, ownwords.WordVectors):
        matrix, found = model.lookup(inputs)
        texts = ownwords.TextEmbedder(model).fit().transform([*inputs, " ".join(inputs)])
        return {"lookup": matrix.tolist(), "found": found.tolist(), "texts": texts.tolist()}
    if isinstance(model, ownwords.TextEncoder):
        return {"transform": model.transform(inputs).tolist()}
    if isinstance(model, ownwords.LanguageModel):
        columns = model.score_lines(inputs, junk=True)
        scores = {name: column.tolist() for name, column in columns.items()}
        words = model.complete(inputs[0], 2, partial=True)
        return {**scores, "evaluate": model.evaluate(inputs), "complete": words}
    if isinstance(model, ownwords.SearchIndex):
        first = model.search(inputs[0])[0]
        return {"search": model.search_many(inputs), "like": model.like(first["id"])}
    found = {n: getattr(model, n)(inputs).tolist() for n in ("predict", "predict_proba", "knows")}
    return {**found, "explain": model.explain(inputs)}


@pytest.mark.slow
@each_fixture
def test_an_inconsistent_folder_is_refused_or_harmless(path, tmp_path, differences):
    """The checksum is right here, so only the checks in front of the kernels stand in the way."""
    inputs, folder = json.loads(path.read_text("utf-8"))["inputs"], path.with_suffix("")
    expected = every_answer(ownwords.load(folder), inputs)
    state, faults, refused = load_folder(folder, kind := folder_kind(folder)), [], 0
    for number, (place, may_differ) in enumerate(damage(state, spoiled_already(path))):
        save_folder(tmp_path / str(number), kind, state)
        try:
            found = every_answer(ownwords.load(tmp_path / str(number)), inputs)
        except ownwords.InputError:
            refused += 1
        except Exception as error:
            faults.append(f"{place}: {error!r:.100}")
        else:
            if not may_differ and (changes := differences(found, expected)):
                faults.append(f"{place}: {changes[0]}")
    assert refused and not faults, "\n".join(faults)


@each_fixture
def test_an_entry_from_a_later_release_is_refused(path, tmp_path):
    """To ignore it would be to give other answers than the model that was saved."""
    ownwords.load(folder := path.with_suffix(""))  # Skips the test if it needs a missing extra.
    state = load_folder(folder, kind := folder_kind(folder))
    inner = [(place, tree[key]) for tree, key, place in entries(state) if key not in FREE_FORM]
    faults = []
    for number, (place, tree) in enumerate([("", state), *inner]):
        if not isinstance(tree, dict):
            continue
        tree["novelty"] = np.ones(1, np.float32) if place.endswith(".weights") else 1
        save_folder(tmp_path / str(number), kind, state)
        del tree["novelty"]
        try:
            ownwords.load(tmp_path / str(number))
        except ownwords.InputError as error:
            message = str(error).replace(str(tmp_path), "")
            if "novelty" not in message or "upgrade" not in message.lower():
                faults.append(f"{place}.novelty: {message:.100}")
        else:
            faults.append(f"{place}.novelty is ignored")
    assert not faults, "\n".join(faults)


def flattened(folder):
    flat = {}
    for tree, key, place in entries(load_folder(folder, folder_kind(folder))):
        value = tree[key]
        if key == "config":  # transformers adds its version and its latest defaults.
            flat[place] = value["model_type"]
        elif key == "heads":
            flat[place] = {name: array.tolist() for name, array in value.items()}
        elif isinstance(value, np.ndarray):
            flat[place] = value.dtype, value.shape, value.tobytes()
        elif isinstance(value, dict | list) and key not in FREE_FORM:
            flat[place] = type(value)
        elif key not in IMPLIED or value != IMPLIED[key]:
            flat[place] = type(value), value
    return flat


@each_fixture
def test_a_loaded_model_is_saved_as_it_was(path, tmp_path):
    ownwords.load(folder := path.with_suffix("")).save(tmp_path / "again")
    before, after = flattened(folder), flattened(tmp_path / "again")
    assert folder_kind(tmp_path / "again") == folder_kind(folder)
    assert not [place for place in before | after if before.get(place) != after.get(place)]
