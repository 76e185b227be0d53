import pickle
from math import exp

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, PreTrainedTokenizerFast

from ownwords import InputError, LanguageModel
from ownwords.lm.model import KIND, model_from_state
from ownwords.storage.folder import save_folder

pytestmark = pytest.mark.slow
LINES = ["The café, at last.", "", "a <|endoftext|> b", "Longer than the window, by a good deal."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("causal")
    symbols = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    inner = Tokenizer(models.BPE({symbol: i for i, symbol in enumerate(symbols)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=inner, eos_token=symbols[0]).save_pretrained(path)
    torch.manual_seed(0)
    sizes = {"n_positions": 16, "n_embd": 16, "n_layer": 1, "n_head": 2, "initializer_range": 0.5}
    config = GPT2Config(vocab_size=len(symbols), bos_token_id=0, eos_token_id=0, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(path)
    return path


@torch.no_grad()
def one_by_one(folder, lines, window, stride):
    network = AutoModelForCausalLM.from_pretrained(folder).eval()
    text = "".join(line + "\n" for line in lines)
    ids = [0, *AutoTokenizer.from_pretrained(folder)(text, split_special_tokens=True).input_ids]
    losses, start = [], 0
    for place in range(1, len(ids)):
        start += stride * (place - start > window)
        logits = network(torch.tensor([ids[start:place]])).logits[0, -1]
        losses.append(-logits.log_softmax(0)[ids[place]].item())
    return losses


@pytest.mark.parametrize(("window", "stride"), [(16, 8), (16, 16), (5, 1), (7, 3)])
def test_every_token_is_scored_once(folder, window, stride):
    model = LanguageModel.load(folder, window=window, stride=stride)
    expected = one_by_one(folder, LINES, window, stride)
    for slowness in (32, 1 << 20):  # One batch, and one for each line.
        model._trained().slowness = slowness
        found = model.evaluate(LINES)
        assert found["tokens"] == found["bytes"] == len(expected)
        assert found["perplexity"] == pytest.approx(exp(np.mean(expected)), rel=1e-4)
        assert found["bits_per_byte"] == pytest.approx(np.mean(expected) / np.log(2), rel=1e-4)
    alone = [exp(np.mean(one_by_one(folder, [line], window, stride))) for line in LINES]
    np.testing.assert_allclose(model.score_lines(LINES)["perplexity"], alone, 1e-4)


def test_a_word_is_finished_from_its_bytes(folder):
    found = LanguageModel.load(folder).complete("The ca", 3, partial=True)
    assert len(found) == 3
    assert all(
        one["word"].startswith("ca") and one["text"] == "The " + one["word"] for one in found
    )


def test_every_space_counts_in_an_evaluation_since_each_is_paid_for(folder):
    assert LanguageModel.load(folder).evaluate(["a    b"])["bytes"] == 7


def test_what_cannot_be_done_is_refused(folder, tiny_bert, ngram, tmp_path):
    with pytest.raises(InputError, match="left to right"):
        LanguageModel.load(tiny_bert)
    with pytest.raises(InputError, match="from 2 to 16"):
        LanguageModel.load(folder, window=17)
    with pytest.raises(InputError, match="cannot be mixed"):
        ngram.mix(LanguageModel.load(folder))
    with pytest.raises(InputError, match="not saved"):
        LanguageModel.load(folder).save(tmp_path / "m")


def test_its_state_rebuilds_it_but_no_folder_may_hold_one(folder, tmp_path):
    model = LanguageModel.load(folder, window=7, stride=3)
    state = model._trained().state()
    again = LanguageModel()._adopt(model_from_state(pickle.loads(pickle.dumps(state))))
    assert again.evaluate(LINES) == model.evaluate(LINES)
    assert again.suggest("The") == model.suggest("The")
    save_folder(tmp_path / "m", KIND, state)
    with pytest.raises(InputError, match="the method 'transformer'"):
        LanguageModel.load(tmp_path / "m")


def test_a_comparison_shows_it_and_does_not_rank_it(folder, chain, cli, write, tmp_path):
    options = "--dim", 4, "--epochs", 1, "--transformer", folder, "--threads", 1
    out = cli("lm", "compare", write("t.txt", chain(60)), "-o", tmp_path / "r", *options).out
    assert "is not ranked" in out and out.count(str(folder)) == 1


def test_gpt2_by_name(from_hub):
    from_hub("distilbert/distilgpt2")
    model = LanguageModel.load("distilgpt2")
    good, bad = model.score_lines(["The cat sat on the mat.", "Mat the on sat cat the."])[
        "perplexity"
    ]
    assert good < bad / 2
    assert model.suggest("the President of the United", 2)[0][0] == "States"
    assert model.sample("the President of the United", length=1, temperature=0) == [" States"]
    assert model.evaluate(["Don't pay $3.50, ever."])["words"] == 8


def test_sentence_marks_are_the_ends_of_lines(folder):
    model = LanguageModel.load(folder)
    assert model.evaluate([f"<s> {line} </s>" for line in LINES]) == model.evaluate(LINES)
    assert model.suggest("<s> The") == model.suggest("The")
