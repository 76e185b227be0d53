import csv
import json
import random
import re

import pytest

from ownwords import InputError, LanguageModel

GOOD = "The staff were very friendly. We stayed in Paris, and I liked it."
PLAIN_JUNK = {
    "": "empty",
    " \t": "empty",
    "a" + " " * 200 + "b": "padding",
    GOOD + "\u200b" * 200: "padding",
    "a" * 80: "repetition",
    "!" * 80: "repetition",
    "very friendly " * 8: "repetition",
    " ".join([GOOD, GOOD.upper(), GOOD]): "repetition",
    "很好" * 20: "repetition",
}
OTHER_JUNK = {
    "Das Zimmer war sehr sauber und ruhig.": "unfamiliar",
    "qwrt zxcv plkj mnbv": "unfamiliar",
    "liked staff in . very I the Paris were and stayed , it friendly we": "word order",
}
JUNK = PLAIN_JUNK | OTHER_JUNK


def reasons(model, texts, **options):
    return model.score_lines(list(texts), junk=True, **options)["junk"].tolist()


@pytest.mark.parametrize("tokenizer", ["words", "bpe", "characters", "whitespace"])
def test_white_space_does_not_dilute_bits_per_byte(reviews, tokenizer):
    model = LanguageModel("ngram", tokenizer=tokenizer).fit(reviews(50))
    lines = [GOOD, "a b", "a" + " " * 200 + "b", "a\t\u00a0\u3000b"]
    scores = model.score_lines(lines)
    good, plain, *padded = scores["bits_per_byte"]
    assert good < plain and padded == [plain, plain]
    assert good * (len(GOOD) + 1) == pytest.approx(scores["log10_probability"][0] * -3.321928)
    assert model.evaluate(lines[1:])["bytes"] == 3 * len("a b\n")
    assert reasons(model, ["", " ", "\t \u3000"]) == ["empty"] * 3


def test_invisible_characters_do_not_dilute_it_either(hotels):
    plain, padded = hotels.score_lines(["a b", "a b" + "\u200b\ufeff" * 50])["bits_per_byte"]
    assert plain == padded


def test_each_kind_of_junk_gets_its_reason(hotels):
    assert dict(zip(JUNK, reasons(hotels, JUNK), strict=True)) == JUNK
    assert [reasons(hotels, [text])[0] for text in JUNK] == list(JUNK.values())
    assert reasons(hotels, [GOOD]) == [""] and reasons(hotels, []) == []


@pytest.mark.parametrize("options", [{}, {"prune": [0, 0, 1]}])
def test_few_new_good_lines_are_lost_and_shuffled_ones_are_caught(chain, options):
    model = LanguageModel("ngram", **options).fit(chain(3000))
    good = chain(2000, seed=1)
    assert 0.01 < sum(map(bool, reasons(model, good))) / len(good) < 0.06
    draw = random.Random(0)
    long = [words for line in good if len(words := line.split()) > 10]
    found = reasons(model, [" ".join(draw.sample(words, len(words))) for words in long])
    assert found.count("word order") > 0.9 * len(found)


def test_copies_of_the_training_lines_do_not_make_the_thresholds_strict(chain):
    def lines(count, seed):  # Each has a word of its own.
        return [f"{line} x{seed}y{number}" for number, line in enumerate(chain(count, seed))]

    model = LanguageModel("ngram").fit(lines(1500, 0) * 3)
    assert sum(map(bool, reasons(model, lines(1000, 1)))) < 80


def test_junk_among_the_training_lines_does_not_excuse_junk(reviews):
    spam = [f"buy {number} now " * 9 for number in range(100)]
    model = LanguageModel("ngram").fit(reviews(600) + spam)
    assert reasons(model, [spam[0], GOOD + " I liked it." * 4, GOOD]) == ["repetition"] * 2 + [""]


def test_repeats_are_counted_at_any_period_and_place(hotels):
    draw = random.Random(0)
    words = sorted(set(re.findall(r"\w+", GOOD.lower())))
    for _ in range(50):
        loop = draw.sample(words, draw.randint(1, 8)) * 20
        text = " ".join(draw.sample(words, draw.randint(0, 3)) + loop)
        assert reasons(hotels, [text]) == ["repetition"], text


def test_a_model_without_thresholds_says_so_and_takes_good_text(hotels, reviews, tmp_path, caplog):
    hotels.save(tmp_path / "model.arpa")
    model = LanguageModel.load(tmp_path / "model.arpa")
    assert reasons(model, JUNK) == [*PLAIN_JUNK.values(), *[""] * len(OTHER_JUNK)]
    assert "no junk thresholds" in caplog.text
    assert reasons(model, JUNK, valid=reviews(200, 1)) == list(JUNK.values())
    assert reasons(model, OTHER_JUNK) == [""] * len(OTHER_JUNK)  # The model itself is unchanged.
    with pytest.raises(InputError, match=r"need 100 different lines.* has 20"):
        reasons(model, JUNK, valid=[f"line {number}" for number in range(20)] * 9)


def test_the_command_adds_the_column_and_counts_the_reasons(cli, hotels, write, tmp_path):
    hotels.save(model := tmp_path / "lm")
    texts, output = write("texts.txt", [GOOD, "a" * 80, *OTHER_JUNK]), tmp_path / "scores.csv"
    done = cli("lm", "score", model, texts, "-o", output, "--junk", "--json")
    counts = {"empty": 0, "padding": 0, "repetition": 1, "unfamiliar": 2, "word order": 1}
    assert json.loads(done.out)["junk"] == counts
    rows = csv.DictReader(output.read_text("utf-8").splitlines())
    assert [row["junk"] for row in rows] == ["", "repetition", *OTHER_JUNK.values()]
    done = cli("lm", "score", model, texts, "--valid", texts)
    assert done.status == 2 and "Add --junk" in done.err


@pytest.mark.slow
def test_an_lstm_sets_its_thresholds_on_the_lines_that_it_holds_out(chain):
    model = LanguageModel(dim=8, epochs=1, n_jobs=1).fit(chain(3000))
    assert reasons(model, ["qwrt zxcv plkj mnbv"]) == ["unfamiliar"]
    assert sum(map(bool, reasons(model, chain(500, seed=1)))) < 50
