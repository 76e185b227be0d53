import json

import numpy as np
import pytest

import ownwords

DIM = 20


@pytest.fixture(scope="module")
def texts(topical):
    return topical(1500, share=0.6)[0]


@pytest.mark.slow
def test_commands(cli, texts, tmp_path, gensim):
    (source := tmp_path / "texts.txt").write_text("\n".join(texts))
    options = "--dim", DIM, "--sample", 0, "--json"
    done = cli("vectors", "train", source, "-o", tmp_path / "v.bin", "--method", "cbow", *options)
    assert len(json.loads(done.out)["epochs"]) == 5 and "Epoch 5 of 5: mean loss" in done.err
    theirs = gensim.KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert theirs.most_similar("law1")[0][0].startswith("law")
    options = *options, "--method", "doc2vecc"
    assert cli("encoder", "train", source, "-o", tmp_path / "e", *options).status == 0
    assert cli("embed", tmp_path / "e", source, "-o", tmp_path / "e.npy").status == 0
    assert np.load(tmp_path / "e.npy").shape == (len(texts), DIM)
    for wrong in (["--method", "glove", "--sample", 0.1], ["--dim", DIM, "--learning-rate", 50]):
        assert cli("vectors", "train", source, "-o", tmp_path / "no", *wrong).status == 2
    assert not (tmp_path / "no").exists()
    same = tmp_path / "v.bin"
    assert "replace an input" in cli("vectors", "train", source, "--init", same, "-o", same).err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SkipGram", "CBOW", "Subword", "GloVe"])
def test_the_command_and_python_train_the_same_vectors(name, cli, texts, tmp_path):
    (source := tmp_path / "texts.txt").write_text("\n".join(texts))
    flags = "--method", name.lower(), "--dim", DIM, "--epochs", 2, "--seed", 3, "--threads", 1
    done = cli("vectors", "train", source, "-o", tmp_path / "vectors", *flags, "--json")
    model = getattr(ownwords, name)(dim=DIM, epochs=2, random_state=3, n_jobs=1).fit(texts)
    saved = ownwords.load(tmp_path / "vectors")
    assert list(saved) == list(model.vectors_)
    np.testing.assert_array_equal(saved.vectors, model.vectors_.vectors)
    assert [epoch["loss"] for epoch in json.loads(done.out)["epochs"]] == model.losses_


def test_an_error_names_the_option_as_its_caller_spells_it(cli, tmp_path):
    (source := tmp_path / "texts.txt").write_text("a b\na c\n")
    assert "set --min-count to 2" in cli("vectors", "train", source, "-o", tmp_path / "no").err
    with pytest.raises(ownwords.InputError, match="set `min_count` to 2"):
        ownwords.SkipGram().fit(["a b", "a c"])
