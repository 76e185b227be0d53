import gzip
import re
from itertools import islice

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

import ownwords
from ownwords import (
    CBOW,
    Doc2VecC,
    GloVe,
    InputError,
    SkipGram,
    Subword,
    WordVectors,
    evaluate_vectors,
)
from ownwords.storage import spool
from ownwords.tables.datasets import iter_texts

DIM = 20
TRAINERS = [SkipGram, CBOW, Subword, GloVe, Doc2VecC]


def purity(vectors):
    """The share of topic words whose nearest word is of the same topic."""
    words = [word for word in vectors if not word.startswith("filler")]
    return np.mean([vectors.most_similar(word, k=1)[0][0][:3] == word[:3] for word in words])


@pytest.mark.slow
@pytest.mark.parametrize("kind", TRAINERS)
def test_each_method_learns_topics_and_repeats_itself(kind, texts, monkeypatch, tmp_path, small):
    model = small(kind).fit(iter(texts))
    assert purity(model.vectors_) > 0.95 and model.losses_[-1] < model.losses_[0]
    monkeypatch.setattr(spool, "MEMORY_LIMIT", 1000)  # The same again, streamed from disk.
    clone(model).fit(texts).save(tmp_path / "again")
    np.testing.assert_array_equal(ownwords.load(tmp_path / "again").vectors, model.vectors_.vectors)
    assert purity(small(kind, n_jobs=3).fit(texts).vectors_) > 0.95


@pytest.mark.slow
def test_subwords_give_an_unseen_word_its_topic(texts, small):
    vectors = small(Subword).fit(texts).vectors_
    assert "sea999" not in vectors and vectors.most_similar("sea999")[0][0].startswith("sea")


@pytest.mark.slow
@pytest.mark.parametrize("kind", TRAINERS)
def test_repetitive_text_does_not_diverge(kind, texts, small):
    junk = ["- " * 2000, f"{'z' * 500} art1 {'z' * 400} law1", "= = ? " * 100] * 100
    model = small(kind, dim=100).fit([*texts, *junk])
    assert np.abs(model.vectors_.vectors).max() < 10


@pytest.mark.slow
def test_a_trainer_works_in_a_pipeline(topical, small):
    pipeline = make_pipeline(small(Doc2VecC), LogisticRegression()).fit(*topical(400))
    assert pipeline.score(*topical(100, seed=1)) > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("kind", TRAINERS)
@pytest.mark.parametrize("update", ["tuned", "missing"])
def test_init_extends_the_vocabulary_in_the_same_space(kind, update, texts, small):
    full = small(kind).fit(texts).vectors_
    kept = [word for word in full if word != "sea1"]
    start = WordVectors([*kept, "Unused"], np.r_[full.lookup(kept)[0], np.ones((1, DIM))] * 7)
    found = small(kind, init=start, update=update).fit(texts).vectors_
    assert set(found) == {*start, "sea1"} and (found["Unused"] == 7).all()
    assert (found["law1"] == start["law1"]).all() == (update == "missing")
    for word in ("sea1", "law1"):
        assert (
            list(start)[cosine_similarity(start.vectors[:-1], [found[word]]).argmax()][:3]
            == word[:3]
        )


@pytest.mark.slow
def test_a_word_built_from_subwords_counts_as_missing(texts, small):
    start = small(Subword).fit(texts).vectors_
    more = [text.replace("law1 ", "sea777 ") for text in texts]
    found = small(Subword, init=start, update="missing").fit(more).vectors_
    assert found.similarity("sea777", "law2") > start.similarity("sea777", "law2") + 0.2


@pytest.mark.slow
def test_init_keeps_the_ngrams_of_subword_vectors(texts, small):
    start = small(Subword, max_n=4).fit([*texts, "quixotic zebra " * 50]).vectors_
    found = small(Subword, init=start).fit(texts).vectors_
    np.testing.assert_array_equal(found["quixoti"], start["quixoti"])


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (SkipGram, {"learning_rate": 50}, "diverged"),
        (CBOW, {"learning_rate": 50}, "diverged"),
        (GloVe, {"learning_rate": 1e6}, "diverged"),
        (SkipGram, {"negatives": 0}, "whole number"),
        (SkipGram, {"min_count": 10**6}, "commonest occurs"),
        (SkipGram, {"window": 0}, "whole number"),
        (SkipGram, {"update": "missing"}, "no missing rows"),
        (Subword, {"min_n": 9}, "above `max_n`"),
        (CBOW, {"init": WordVectors(["a"], [[1, 2]])}, "starting vectors have 2"),
    ],
)
def test_bad_settings(kind, options, message, texts, small):
    with pytest.raises(InputError, match=message):
        small(kind, **options).fit(texts)


@pytest.mark.parametrize(("kind", "options"), [(SkipGram, {"sample": 0.1}), (GloVe, {})])
def test_texts_of_one_word_are_refused(kind, options, small):
    with pytest.raises(InputError, match="neighbours") as raised:
        small(kind, **options).fit(["a", "b"] * 10)
    assert ("subsampling" in str(raised.value)) == ("sample" in options)


@pytest.mark.slow
def test_subwords_stay_bounded_on_address_lists(real_data):
    """Enron's "name / hou / ect @ ect ," runs blow up unless the step is capped."""
    mail = islice(iter_texts(real_data / "enron_spam/all.csv.gz"), 2000)
    vectors = Subword(sample=0, epochs=1, n_jobs=1).fit(mail).vectors_
    assert np.linalg.norm(vectors.vectors, axis=1).max() < 15


@pytest.mark.slow
def test_quality_matches_gensim_on_wikipedia(real_data, gensim):
    with gzip.open(real_data / "wikipedia_en/unlabelled.txt.gz", "rt", newline="\n") as file:
        words = re.findall(r"[^\W_]+", " ".join(islice(file, 500)).lower())
    lines = [words[i : i + 1000] for i in range(0, len(words), 1000)]
    ours = CBOW(dim=DIM, n_jobs=1, tokenizer="whitespace").fit(map(" ".join, lines)).vectors_
    theirs = gensim.Word2Vec(lines, vector_size=DIM, alpha=0.05, workers=1).wv
    assert set(ours) == set(theirs.index_to_key)
    pair = ours, WordVectors(theirs.index_to_key, theirs.vectors)
    scores = [
        evaluate_vectors(vectors, real_data / "word_eval/men3000.tsv")["sets"][0]["score"]
        for vectors in pair
    ]
    assert scores[0] > scores[1] - 0.03 > 0.1
