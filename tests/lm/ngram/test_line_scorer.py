"""One line in one call gets the score that it gets in a batch."""

import mmap
import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownwords import InputError, LanguageModel
from ownwords.lm.ngram import _lookup

PIECES = ["w1", "W2", "w7", "é", "e\u0301", "你", "<unk>", "<s>", "</s>", ".", *" \t\n\xa0\0"]


def in_a_batch(model, lines):
    return model.score_lines(lines)["log10_probability"]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters", "bpe"])
def test_any_text_scores_as_in_a_batch(chain, tokenizer):
    model = LanguageModel("ngram", tokenizer=tokenizer).fit([*chain(200), "é 你 . <unk> W2"])

    @settings(max_examples=30)
    @given(st.lists(st.sampled_from(PIECES)).map("".join))
    def check(text):
        assert model.log10_probability(text) == pytest.approx(in_a_batch(model, [text])[0])

    check()


@pytest.mark.parametrize("words", [_lookup.WINDOW - 1, _lookup.WINDOW, 1000, 30_000])
def test_a_long_line_scores_as_it_does_a_token_at_a_time(ngram, chain, words):
    text = " ".join(" ".join(chain(words // 5)).split()[:words])
    model = ngram._trained()
    context, ids = model._line_start(), model.lay_out([text])[0]
    expected = sum(model._read(ids[place : place + 1], context)[0] for place in range(len(ids)))
    assert len(ids) == words + 1
    assert ngram.log10_probability(text) == pytest.approx(expected)


def test_threads_and_copies_share_a_model(ngram, chain):
    lines = chain(500, 1)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(ngram.log10_probability, lines))
    np.testing.assert_allclose(found, in_a_batch(ngram, lines))
    assert pickle.loads(pickle.dumps(ngram)).log10_probability(lines[0]) == found[0]


@pytest.mark.parametrize("count", [1, 2, 100])
def test_a_batch_scores_alike_on_any_number_of_threads(ngram, chain, monkeypatch, count):
    monkeypatch.setattr("ownwords.lm.ngram.model._LEAST_SHARE", 1)
    lines, model = chain(count, 1), copy(ngram).set_params(n_jobs=3)
    expected = list(map(ngram.log10_probability, lines))
    np.testing.assert_allclose(in_a_batch(model, lines), expected)


def test_an_arpa_file_may_lack_a_suffix(tmp_path):
    (tmp_path / "m.arpa").write_text(
        "\\data\\\nngram 1=4\nngram 2=1\nngram 3=1\n"
        "\\1-grams:\n-99 <s> -0.3\n-0.6 </s>\n-0.5 a -0.2\n-2 <unk>\n"
        "\\2-grams:\n-0.4 <s> a\n\\3-grams:\n-0.15 <s> a a\n\\end\\\n"
    )
    found = LanguageModel.load(tmp_path / "m.arpa").log10_probability("a a")
    assert found == pytest.approx(-0.4 - 0.15 - 0.2 - 0.6)


def test_a_list_is_no_line(ngram):
    with pytest.raises(InputError):
        ngram.log10_probability(["w1", "w2"])


def test_a_saved_model_is_mapped(ngram, tmp_path):
    ngram.save(tmp_path / "m")
    opened = LanguageModel.load(tmp_path / "m")
    assert opened.log10_probability("w1 w3 new") == ngram.log10_probability("w1 w3 new")
    for owner in opened._trained().tree:
        while isinstance(owner, np.ndarray):
            owner = owner.base
        assert isinstance(owner.obj, mmap.mmap)
