import random
import re
from collections import Counter
from math import exp
from pathlib import Path
from unicodedata import normalize

import pytest

from ownwords import InputError, LanguageModel

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1"
FOLDING = ["words", "bpe", "characters"]


@pytest.fixture(scope="module")
def models(reviews, hotels):
    others = {"bpe": 5, "characters": 12, "whitespace": 5}
    return {"words": hotels} | {
        name: LanguageModel("ngram", tokenizer=name, order=order).fit(reviews(200))
        for name, order in others.items()
    }


@pytest.mark.parametrize("tokenizer", FOLDING)
@pytest.mark.parametrize(
    ("prompt", "rest"),
    [
        ("The staff were very fri", "endly"),
        ("THE STAFF WERE VERY FRI", "ENDLY"),
        ("We stayed in ", "New"),
        ("We stayed in New", ""),
        ("We stayed in New ", "York"),
        ("It is a ", "new"),
        ("They walked to Times ", "Square"),
        ("Our room was ", "square"),
        ("Our room was square ", "("),
        ("Our room was square (", "and"),
        ("We stayed in Paris,", " and"),
        ("We stayed in Paris, and ", "I"),
        ("It is a new hotel with a quick check-", "in"),
        ("You don'", "t"),
        ("You don’", "t"),
        ("about that new c", "afé"),
        ("Earlier\nThe st", "aff"),
    ],
)
def test_the_word_is_finished_as_people_write_it(models, tokenizer, prompt, rest):
    assert models[tokenizer].complete(prompt, partial=True)[0]["text"] == prompt + rest


@pytest.mark.parametrize("tokenizer", FOLDING)
def test_sampled_sentences_are_written_as_in_the_training_text(models, reviews, tokenizer):
    starts = ["We", "It", "They", "Our", "A", "You"]
    lines = {line[: re.search(r"[.!]", line).end()] for line in reviews(600)}
    for start in starts:
        text = start + models[tokenizer].sample(start, temperature=0, length=99)[0]
        assert text[: re.search(r"[.!]", text).end()] in lines


def test_finishing_shares_out_the_next_words_that_begin_so(ngram):
    matching = {word: p for word, p in ngram.suggest("w1", 10**4) if word.startswith("w3")}
    expected = {word: p / sum(matching.values()) for word, p in matching.items()}
    assert len(expected) > 5
    assert dict(ngram.suggest("w1 w3", 10**4, partial=True)) == pytest.approx(expected)


@pytest.mark.parametrize("gap", [" ", " " * 200])
def test_the_end_of_a_long_prompt_gives_what_the_whole_would(ngram, chain, gap):
    prompt = gap.join(" ".join(chain(20)).split())
    word, probability = next(one for one in ngram.suggest(prompt) if one[0] != "</s>")
    model = ngram._trained()
    losses = next(model.score([[f"{prompt} {word}"]], apart=True)).losses
    assert probability == pytest.approx(exp(-losses[-2]))


@pytest.mark.parametrize("prompt", ["You", "Our room was square"])
def test_two_spaces_are_completed_like_one(hotels, prompt):
    one, two = (hotels.suggest(prompt + spaces, partial=True) for spaces in (" ", "  "))
    assert one == two and not one[0][0].isalnum()  # They are "don't" and "(".


def test_a_typed_capital_favours_names(hotels):
    assert hotels.suggest("were very fri", partial=True)[0][0] == "friendly"
    assert hotels.suggest("a Fri", partial=True)[0][0] == "Friday"
    lower, capital = (dict(hotels.suggest(prompt, partial=True)) for prompt in ("a fri", "a Fri"))
    assert lower["Friday"] < 0.6 < 0.99 < capital["Friday"]


def test_a_word_that_is_not_known_gets_nothing(hotels):
    assert hotels.suggest("very zq", partial=True) == hotels.sample("very zq", partial=True) == []


def folded(text):
    return normalize("NFC", text).lower()


@pytest.mark.parametrize("tokenizer", [*FOLDING, "whitespace"])
def test_whatever_was_typed_is_kept(models, tokenizer):
    parts = [
        *"TtFf.,-'’\"($ \t\n\u00a0\u200béİßＴ好",
        "e\u0301",
        "caf",
        "The ",
        "New ",
        "<s>",
        "don",
    ]
    draw, answered = random.Random(0), 0
    for _ in range(60):
        prompt = "".join(draw.choices(parts, k=draw.randint(1, 4)))
        found = models[tokenizer].complete(prompt, 3, partial=True)
        answered += bool(found)
        assert 0 <= sum(one["probability"] for one in found) <= 1.001
        for one in found:
            assert folded(one["text"]).startswith(folded(prompt)), (prompt, one)
    assert answered > 15


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lm-arpa", "lm-ngram-bpe", "lm-lstm", "lm-mixture"])
def test_a_model_of_the_first_release_finishes_words(name):
    model = LanguageModel.load(RELEASED / name)
    word = next(word for word, _ in model.suggest("", 30) if word.isalnum() and len(word) > 2)
    found = [one for one, _ in model.suggest(word[:-1], 30, partial=True)]
    assert word in found and all(one.startswith(word[:-1]) for one in found)


def test_an_arpa_file_learns_case_and_spacing_from_good_text(cli, hotels, reviews, write, tmp_path):
    hotels.save(arpa := tmp_path / "model.arpa")
    assert (
        LanguageModel.load(arpa).sample("We stayed in New", temperature=0)[0].startswith(" york,")
    )
    good = write("good.txt", reviews(150, 1))
    assert cli("lm", "convert", arpa, "-o", tmp_path / "lm", "--valid", good).status == 0
    done = cli("lm", "complete", tmp_path / "lm", "We stayed in New y", "--partial")
    assert "We stayed in New York" in done.out


def test_suggestions_are_whole_words_also_from_characters():
    model = LanguageModel("ngram", tokenizer="characters").fit(["go home now"] * 9)
    assert model.suggest("go ")[0][0] == "home" and model.suggest("go home now")[0][0] == "</s>"
    assert model.sample("go", temperature=0) == [" home now"]


def test_samples_follow_the_model(ngram):
    chances = dict(ngram.suggest("w1", 3))
    drawn = Counter(ngram.sample("w1", 2000, length=1, random_state=0))
    for word, chance in chances.items():
        assert drawn["" if word == "</s>" else f" {word}"] / 2000 == pytest.approx(chance, abs=0.03)
    assert set(ngram.sample("w1", 50, length=1, top_p=0.5)) == {" w3", " w4"}


def test_chinese_is_completed_without_spaces():
    assert LanguageModel("ngram").fit(["我喜欢苹果"]).sample("我喜", temperature=0) == ["欢苹果"]


@pytest.mark.parametrize(
    ("options", "limit"), [({"n": 10**9}, "1,000,000"), ({"length": 10**9}, "100,000")]
)
def test_sampling_that_would_never_end_is_refused(chain, options, limit):
    with pytest.raises(InputError, match=f"from 1 to {limit}"):
        LanguageModel("ngram").fit(chain(20)).sample("w1", **options)
