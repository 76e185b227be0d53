import csv
import io
import json
import subprocess
import sys
from collections import Counter
from math import log

import numpy as np
import pytest

from ownwords import InputError, LanguageModel, load
from ownwords.lm.lines import COLUMNS

TINY = "--dim", 8, "--epochs", 1, "--threads", 1


@pytest.fixture
def saved(ngram, lstm, tmp_path):
    ngram.save(tmp_path / "ngram")
    lstm.save(tmp_path / "lstm")
    return tmp_path / "ngram", tmp_path / "lstm"


def test_the_figures_of_a_worked_example():
    model = LanguageModel("ngram", order=1, tokenizer="whitespace").fit(["a " * 10 + "bé"])
    spare = (1.5 + 0.5 + 0.5) / 4  # For each of four tokens, out of twelve counted.
    a, once, unknown = (12 / (count + spare) for count in (8.5, 0.5, 0))
    found = model.evaluate(["a bé new", "a"])
    assert (found["tokens"], found["unknown_rate"], found["bits_per_byte"]) == (6, 1 / 6, None)
    assert found["perplexity"] == pytest.approx((a**2 * once**3 * unknown) ** (1 / 6))
    assert found["known_perplexity"] == pytest.approx((a**2 * once**3) ** (1 / 5))
    bands = [
        ("unknown", 1, unknown),
        ("1 to 9", 1, once),
        ("10 to 99", 2, a),
        ("line ends", 2, once),
    ]
    assert [tuple(band.values()) for band in found["by_frequency"]] == [
        (name, count, pytest.approx(value)) for name, count, value in bands
    ]
    assert model.evaluate(["a bé"])["bits_per_byte"] == pytest.approx(log(a * once**2, 2) / 6)


def test_bpe_spells_anything_and_is_told_by_words():
    model = LanguageModel("ngram", tokenizer="bpe").fit(["the cat sat", "the mat"] * 5)
    found = model.evaluate(["the ωcat 🙂"])
    assert (found["unit"], found["unknown_rate"], found["words"]) == ("BPE token", 0, 4)
    assert found["word_perplexity"] ** 4 == pytest.approx(found["perplexity"] ** found["tokens"])
    assert {b["band"]: b["words"] for b in found["by_frequency"]} == {
        "never": 2,
        "10 to 99": 1,
        "line ends": 1,
    }
    inner = model._trained()
    assert inner.spell(inner.prompt("the ωcat 🙂")[1:]) == " the ωcat 🙂"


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


def test_a_mixture(ngram, lstm, chain, saved, cli, write, tmp_path):
    valid, both = chain(200, 1), ngram.mix(lstm, weight=0.25)
    ours, first, second = (dict(model.suggest("w1", 999)) for model in (both, ngram, lstm))
    assert ours == pytest.approx({w: 0.75 * p + 0.25 * second[w] for w, p in first.items()})
    best = ngram.mix(lstm, valid=valid)
    assert best.score(valid) > max(m.score(valid) for m in (ngram, lstm, both))
    options = "--mix", saved[1], "--valid", write("v.txt", valid)
    assert cli("lm", "convert", saved[0], "-o", tmp_path / "both", *options).status == 0
    assert load(tmp_path / "both").score(valid) == pytest.approx(best.score(valid))
    with pytest.raises(InputError, match="different vocabularies"):
        ngram.mix(LanguageModel("ngram", tokenizer="whitespace").fit(chain(50)))


def test_a_mixture_matches_tokens_by_name():
    first, second = (LanguageModel("ngram").fit([text]) for text in ("a a a b c", "c c c b a"))
    assert dict(first.mix(second, weight=1).suggest("a")) == pytest.approx(
        dict(second.suggest("a"))
    )


def test_score_keeps_every_row(cli, saved, lstm, write_csv, tmp_path):
    rows = [["1", "w1 w3 w9"], ["2", ""], ["3", "w9 new\nw1"]]
    table = write_csv(tmp_path / "t.csv", ["id", "text"], rows)
    header, *found = csv.reader(io.StringIO(cli("lm", "score", saved[1], table).out))
    assert header == ["id", "text", *COLUMNS]
    assert [row[:2] for row in found] == rows
    assert [row[5:] for row in found] == [["4", "0"], ["1", "0"], ["4", "1"]]
    expected = lstm.score_lines([row[1] for row in rows])["perplexity"]
    np.testing.assert_allclose([float(row[2]) for row in found], expected, 1e-4)


def test_gibberish_ranks_last_by_bits_per_byte(cli, chain, write, tmp_path):
    LanguageModel("ngram", max_words=6).fit(chain(300)).save(tmp_path / "m")
    done = cli("lm", "score", tmp_path / "m", write("t.txt", ["w1 w3 w2", "zx qq wv"]), "--json")
    usual, odd = json.loads(done.out)
    assert odd["perplexity"] < usual["perplexity"] and "Rank by bits_per_byte" in done.err
    assert odd["bits_per_byte"] == pytest.approx(
        8 - odd["log10_probability"] * log(10, 2) / 9, 1e-3
    )
    assert odd["bits_per_byte"] > usual["bits_per_byte"]


def test_chinese_is_completed_without_spaces():
    assert LanguageModel("ngram").fit(["我喜欢苹果"]).sample("我喜", temperature=0) == ["欢苹果"]


def test_a_comparison_takes_bpe_from_the_vectors(cli, chain, write, tmp_path):
    texts, vectors = write("t.txt", chain(60)), tmp_path / "v"
    cli("vectors", "train", texts, "-o", vectors, "--tokenizer", "bpe", *TINY)
    done = cli("lm", "compare", texts, "-o", tmp_path / "r", "--vectors", vectors, *TINY, "--json")
    assert json.loads(done.out)["version"] == "BPE"


def test_train_evaluate_and_complete(cli, chain, write, tmp_path):
    texts, model = write("t.txt", chain(1500)), tmp_path / "m"
    done = cli("lm", "train", texts, "-o", model, "--max-words", 30, *TINY)
    assert "serve for validation" in done.err and "a vocabulary of 30" in done.out
    assert not (tmp_path / "m.checkpoint").exists()
    out = cli("lm", "evaluate", model, texts).out
    assert "per word, over" in out and "are unknown" in out and "times seen in training" in out
    assert len(json.loads(cli("lm", "complete", model, "w1", "--json").out)["suggestions"]) == 10
    sampled = [cli("lm", "complete", model, "w1\x1b", "--samples", 3).out for _ in range(2)]
    assert sampled[0] == sampled[1] and sampled[0].count("w1\\x1b") == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train T -o M --tied --output-update frozen", "Tied tables are one table"),
        ("train T -o M --tied --pretrain T --output-start random", "input's start cannot be"),
        ("train T -o M --start pretrained", "needs vectors"),
        ("train T -o M --update missing", "no missing rows"),
        ("train T -o M --pretrain T --start random", "would use the pretraining texts"),
        ("train T -o M --order 3", "has no option order"),
        ("train T -o M --method ngram --size small", "has no option size"),
        ("train T -o M --method ngram --order 0", "from 1 to 20"),
        ("train T -o M --tokenizer bpe --max-words 9", "no option max_words"),
        ("train T -o M --min-count 9999", "No word occurs"),
        ("train T -o M --batch-size 9999", "cannot fill"),
        ("train T -o M --init N", "no LSTM"),
        ("train T -o M --init L --dim 4", "settles dim"),
        ("train T -o A", "Only an n-gram model"),
        ("train E -o M", "no words"),
        ("train T -o M --valid E", "no words"),
        ("evaluate N E", "no words"),
        ("evaluate T T", "is no language model"),
        ("evaluate M T", "does not exist"),
        ("evaluate N T --window 9", "no transformer"),
        ("evaluate N T --tokenizer bpe", "tokenizer of its own"),
        ("evaluate N T --weight 0.5", "Add --mix"),
        ("evaluate N T --mix L --weight 2", "a share"),
        ("complete N w1 --top-p 2", "a share"),
        ("complete N w1 --samples 2 --top-k 2", "use --top-p"),
        ("train T -o M --pretrain E", "add no words"),
        ("convert N -o L --mix L", "would replace an input"),
        ("convert L -o A", "Only an n-gram model"),
        ("compare E -o M", "too few lines"),
    ],
)
def test_refusals(cli, saved, chain, write, tmp_path, command, message):
    names = {"T": write("t.txt", chain(30)), "E": write("e.txt", [" "]), "N": saved[0]}
    names |= {"L": saved[1], "M": tmp_path / "m", "A": tmp_path / "m.arpa"}
    done = cli("lm", *(names.get(part, part) for part in command.split()))
    assert done.status == 2 and message in done.err
    assert not names["M"].exists() and not names["A"].exists()


def test_the_n_gram_model_needs_no_pytorch(write, tmp_path):
    texts, model = write("t.txt", ["a b", "b c", "a c", "c"]), tmp_path / "m.arpa"
    code = f"""
import sys
from ownwords.cli.main import run
assert not run(["lm", "train", {str(texts)!r}, "-o", {str(model)!r}, "--method", "ngram"])
assert not run(["lm", "evaluate", {str(model)!r}, {str(texts)!r}])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_comparison_agrees_with_single_runs_and_resumes(cli, chain, write, tmp_path):
    train, valid, test = (write(f"{s}.txt", chain(n, s)) for s, n in enumerate((200, 30, 30)))
    command = "lm", "compare", train, "--valid", valid, "--test", test, "-o", tmp_path / "r", *TINY
    rare = json.loads(cli(*command, "--json").out)
    assert rare["version"] == "rare words kept" and rare["test"]["unknown_rate"] == 0
    closed = cli(*(command := (*command, "--max-words", 20)), "--json")
    found = json.loads(closed.out)
    assert "Resuming" not in closed.err and found["test"]["vocabulary"] == 20
    rows = {row["name"]: row for row in found["candidates"]}
    assert set(rows) == {"n-gram", "standard LSTM", "recipe LSTM", "mixture"}
    for name, options in {"n-gram": ("--method", "ngram"), "standard LSTM": TINY}.items():
        more = "--valid", valid, "--max-words", 20
        cli("lm", "train", train, "-o", tmp_path / "m", *more, *options)
        alone = json.loads(cli("lm", "evaluate", tmp_path / "m", test, "--json").out)
        assert rows[name]["perplexity"] == pytest.approx(alone["perplexity"], rel=1e-4)
    again = cli(*command, "--json")
    assert "3 of 3 trials" in again.err and json.loads(again.out)["verdict"] == found["verdict"]


def test_a_comparison_keeps_its_own_test_lines_out_of_training(cli, write, tmp_path):
    lines = [*["a b c d"] * 90, *["v v v v"] * 5, *["t t t t"] * 5]
    done = cli("lm", "compare", write("t.txt", lines), "-o", tmp_path / "r", *TINY, "--json")
    found = json.loads(done.out)
    assert (found["training_tokens"], found["test"]["tokens"]) == (450, 25)
    assert found["candidates"][0]["by_frequency"][0]["band"] == "never"
