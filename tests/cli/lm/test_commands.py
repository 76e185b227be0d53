import csv
import io
import json
import subprocess
import sys
from math import log

import numpy as np
import pytest

from ownwords import InputError, LanguageModel, load
from ownwords.lm.lines import COLUMNS
from ownwords.storage.folder import load_folder

pytestmark = pytest.mark.slow
TINY = "--dim", 8, "--epochs", 1, "--threads", 1


@pytest.fixture
def saved(ngram, lstm, tmp_path):
    ngram.save(tmp_path / "ngram")
    lstm.save(tmp_path / "lstm")
    return tmp_path / "ngram", tmp_path / "lstm"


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
        ("train T -o M --order 3", "has no option --order"),
        ("train T -o M --method ngram --size small", "has no option --size"),
        ("train T -o M --method ngram --order 0", "from 1 to 20"),
        ("train T -o M --tokenizer bpe --max-words 9", "no option --max-words"),
        ("train T -o M --min-count 9999", "No word occurs"),
        ("train T -o M --batch-size 9999", "cannot fill"),
        ("train T -o M --init N", "no LSTM"),
        ("train T -o M --init L --dim 4", "settles --dim"),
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


@pytest.mark.parametrize("options", [{"method": "ngram", "order": 3}, {"dim": 8, "epochs": 1}])
def test_the_command_and_python_make_the_same_model(cli, chain, write, tmp_path, options):
    texts, valid, path = chain(60), chain(9, 1), tmp_path / "command"
    flags = [f"--{name}={value}" for name, value in {**options, "seed": 3, "threads": 1}.items()]
    cli("lm", "train", write("t.txt", texts), "--valid", write("v.txt", valid), "-o", path, *flags)
    model = LanguageModel(**options, random_state=3, n_jobs=1).fit(texts, valid=valid)
    model.save(tmp_path / "python")
    np.testing.assert_equal(
        load_folder(path, "language-model"), load_folder(tmp_path / "python", "language-model")
    )
    evaluated = cli("lm", "evaluate", path, tmp_path / "v.txt", "--threads", 1, "--json")
    assert json.loads(evaluated.out) == model.evaluate(valid)
    sampled = cli("lm", "complete", path, "w1", "--samples", 2, "--threads", 1, "--json")
    assert json.loads(sampled.out)["samples"] == model.sample("w1", 2, random_state=0)


def test_an_error_names_the_option_as_its_caller_does(cli, ngram, saved, write, tmp_path):
    done = cli("lm", "train", write("t.txt", ["a b"]), "-o", tmp_path / "m", "--max-words", 1)
    assert "--max-words is 1" in done.err
    with pytest.raises(InputError, match="`max_words` is 1"):
        LanguageModel(max_words=1).fit(["a b"])
    assert "--top-k is 0" in cli("lm", "complete", saved[0], "--top-k", 0).err
    with pytest.raises(InputError, match="`k` is 0"):
        ngram.suggest(k=0)


def test_using_a_model_imports_no_training_code(saved):
    code = f"""
import sys
from ownwords import LanguageModel
LanguageModel.load({str(saved[0])!r}).mix(LanguageModel.load({str(saved[1])!r})).evaluate(["w1"])
ours = [name for name in sys.modules if name.startswith("ownwords.")]
assert not [name for name in ours if "training" in name], ours
"""
    subprocess.run([sys.executable, "-c", code], check=True)
