import gzip
import json
import shutil
import subprocess
from collections import Counter, defaultdict
from math import log
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ownwords import InputError, LanguageModel, load
from ownwords.lm import lexicon
from ownwords.lm.ngram.training import workspace
from ownwords.storage.folder import load_folder, save_folder


def reference(lines, order, prune):
    """The definition, with dictionaries. Return p(word, context), and the n-grams kept."""
    raw = Counter()
    for line in lines:
        words = ["<s>", *line.split(), "</s>"]
        for n in range(1, order + 1):
            raw.update(tuple(words[i : i + n]) for i in range(len(words) - n + 1))
    del raw["<s>",]
    lefts, after = Counter(gram[1:] for gram in raw), defaultdict(dict)
    for gram, count in raw.items():
        is_raw = len(gram) == order or gram[0] == "<s>"
        after[gram[:-1]][gram[-1]] = count if is_raw else lefts[gram]
    kept = {gram for gram, count in raw.items() if count > prune[: len(gram)][-1]}
    kept |= {("</s>",), ("<unk>",)}

    def discounts(length):
        n = Counter(a for c, own in after.items() if len(c) == length for a in own.values())
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            if min(found := [j - (j + 1) * y * n[j + 1] / n[j] for j in (1, 2, 3)]) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    usual, size = [discounts(n) for n in range(order)], sum(len(gram) == 1 for gram in kept)

    def taken(word, context):
        """A pruned n-gram hands all its count to the order below."""
        count = after[context].get(word, 0)
        return usual[len(context)][min(count, 3)] if (*context, word) in kept else count

    def chance(word, context):
        lower = chance(word, context[1:]) if context else 1 / size
        if not (own := after.get(context)):
            return lower
        spare = sum(taken(other, context) for other in own)
        return (own.get(word, 0) - taken(word, context) + spare * lower) / sum(own.values())

    return chance, kept


def check_against_reference(train, test, order, prune=(0,), **options):
    model = LanguageModel("ngram", order=order, prune=prune, **options).fit(train)
    chance, kept = reference(train, order, prune)
    assert model._trained().parameters == len(kept)
    expected = []
    for line in test:
        words = ("<s>", *line.split(), "</s>")
        own = [chance(words[i], words[max(i - order + 1, 0) : i]) for i in range(1, len(words))]
        expected.append(-sum(map(log, own)) / len(own))
    np.testing.assert_allclose(np.log(model.score_lines(test)["perplexity"]), expected, atol=1e-5)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_it_follows_the_definition(chain, order):
    check_against_reference(chain(800), [*chain(40, 1), "", "new w1 new"], order)


@pytest.mark.parametrize(
    ("order", "prune"),
    [(5, [0, 0, 1]), (4, [0, 1, 2, 3]), (3, [1]), (1, [2]), (3, [0, 0, 10**6]), (3, [0, 10**6])],
)
def test_pruning_follows_the_definition(chain, order, prune):
    train = chain(800)
    check_against_reference(train, [*train[:20], *chain(20, 1), "", "new w1 new"], order, prune)


LINES = st.lists(st.lists(st.sampled_from("abcd"), max_size=6).map(" ".join), min_size=1)


@pytest.mark.slow
@settings(max_examples=60)
@given(
    LINES.filter(any),
    LINES,
    st.integers(1, 9),
    st.lists(st.integers(0, 2), min_size=1).map(sorted),
    st.sampled_from([None, 1e-9]),
)
def test_any_tiny_corpus_follows_the_definition(train, test, order, prune, memory):
    assume(max(Counter(" ".join(train).split()).values()) > prune[0])
    with patch.multiple(workspace, _LEAST_FACTOR=1, _BEST_FACTOR=1):  # Blocks of a few rows.
        check_against_reference(train, [*train, *test], order, prune[:order], memory=memory)


def arpa_entries(path):
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines() if "\t" in line)
    return {gram: (float(first) * (gram != "<s>"), float(*rest)) for first, gram, *rest in rows}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("lmplz"), reason="KenLM's lmplz is not on the PATH")
@pytest.mark.parametrize("prune", ["0", "0 0 1", "1 1 2 3"])
def test_lmplz_writes_the_same_entries(real_data, cli, write, tmp_path, prune):
    text = gzip.decompress((real_data / "ptb/ptb.valid.txt.gz").read_bytes()).decode()
    train = write("train.txt", text.replace("<unk>", "unknown").splitlines())
    ours, theirs, pruning = tmp_path / "a.arpa", tmp_path / "b.arpa", ["--prune", *prune.split()]
    cli("lm", "train", train, "-o", ours, "--method=ngram", "--tokenizer=whitespace", *pruning)
    files = "-T", tmp_path, "--text", train, "--arpa", theirs
    subprocess.run(["lmplz", "-o", "5", "-S", "100M", *files, *pruning], check=True)
    found, expected = arpa_entries(ours), arpa_entries(theirs)
    assert found.keys() == expected.keys()
    # For the discounts, lmplz counts one n-gram of each order by its raw count.
    np.testing.assert_allclose([found[gram] for gram in expected], [*expected.values()], atol=2e-3)


def test_validation_reads_pruned_words_as_unknown(chain, cli, write, tmp_path):
    train, valid, model = write("t.txt", chain(300)), write("v.txt", chain(300, 1)), tmp_path / "m"
    options = "--method", "ngram", "--valid", valid, "--prune", 2, 3, "--json"
    validation = json.loads(cli("lm", "train", train, "-o", model, *options).out)["validation"]
    evaluated = json.loads(cli("lm", "evaluate", model, valid, "--json").out)
    assert validation == pytest.approx({name: evaluated[name] for name in validation})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prune": [0, 2, 1]}, "counts that never fall"),
        ({"prune": [0, 0, 1], "order": 2}, "3 counts, and the order is 2"),
        ({"prune": -1}, "prune"),
        ({"prune": 1, "tokenizer": "bpe"}, "Start with 0"),
        ({"prune": 2}, "removes every word"),
        ({"memory": 0}, "above 0"),
    ],
)
def test_senseless_limits_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        LanguageModel("ngram", **options).fit(["a b a", "c"])


@pytest.mark.parametrize("prompt", ["", "w1", "w1 w3 w9", "w9 w9 w9 w9", "new new", "w1 new"])
def test_the_next_words_add_up_to_one_and_match_the_scores(ngram, prompt):
    model = ngram._trained()
    chances = model.advance(model.prompt(prompt))[0]
    assert np.exp(chances).sum() == pytest.approx(1, abs=1e-5)
    tokens = list(model.lexicon.tokens)[2:]
    scored = next(model.score([[f"{prompt} {token}" for token in tokens]], True))
    np.testing.assert_allclose(-scored.losses[scored.offsets[1:] - 2], chances[2:], atol=1e-5)


def test_line_ends_survive_the_stream_s_stretches(chain, monkeypatch):
    lines = ["", "", *chain(30), "", "w1", ""]
    expected = LanguageModel("ngram").fit(lines).score_lines(lines)["perplexity"]
    for size in (1, 2, 7):
        monkeypatch.setattr(lexicon, "_STRETCH", size)
        found = LanguageModel("ngram").fit(lines).score_lines(lines)["perplexity"]
        np.testing.assert_array_equal(found, expected)


def test_marks_are_no_words_and_unk_is_one(caplog):
    model = LanguageModel("ngram", tokenizer="whitespace").fit(["<s> a <unk> b </s>", "A <unk> c"])
    assert list(model._trained().lexicon.tokens) == ["<unk>", "</s>", "a", "b", "A", "c"]
    assert (
        model.score_lines(["A <unk> c"])["perplexity"]
        == model.score_lines(["A other c"])["perplexity"]
    )
    LanguageModel("ngram").fit(["a <unk> b"])
    assert "`tokenizer='whitespace'`" in caplog.text


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [("bounds", 5, 10**8), ("bounds", 0, -1), ("bounds", -1, 10**8), ("words", -1, 10**6)],
)
def test_a_broken_tree_is_refused(ngram, tmp_path, name, place, value):
    ngram.save(tmp_path / "m")
    state = load_folder(tmp_path / "m", "language-model")
    state[name] = state[name].copy()
    state[name][place] = value
    save_folder(tmp_path / "m", "language-model", state)
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "m")


@pytest.mark.slow
def test_the_published_figure(real_data, cli, tmp_path):
    train, test = (real_data / f"ptb/ptb.{side}.txt.gz" for side in ("train", "test"))
    cli("lm", "train", train, "-o", tmp_path / "m", "--method=ngram", "--tokenizer=whitespace")
    found = json.loads(cli("lm", "evaluate", tmp_path / "m", test, "--json").out)
    assert (found["tokens"], found["unit"], found["vocabulary"]) == (82_430, "word", 10_000)
    assert found["perplexity"] == pytest.approx(141.2, abs=0.1)
