import csv
import io
import math
from collections import Counter

import numpy as np
import pytest

import ownwords
from ownwords.runtime import batches

PAIRS = [
    ("the cat sleeps", "The cat  sleeps"),
    ("the cat sleeps", "the cats slept"),
    ("the dog barks", "the kitten sleeps"),
    ("größere katzen", "kleine katze"),
    ("banana bandana", "bananas"),
]
TEXTS, OTHERS = map(list, zip(*PAIRS, strict=True))


@pytest.fixture(scope="module")
def vectors():
    words = ["the", "cat", "kitten", "dog", "sleeps", "barks"]
    return ownwords.WordVectors(words, np.random.default_rng(0).normal(size=(6, 8)))


def by_the_manual(pairs):
    texts = [set(text.lower().split()) for pair in pairs for text in pair]

    def ngrams(word):
        word = f"<{word}>"
        return [word[i : i + n] for i in range(len(word)) for n in (2, 3, 4) if i + n <= len(word)]

    def idf(count):
        return math.log((1 + len(texts)) / (1 + min(count, len(texts)))) + 1

    def vector(text):
        total = Counter()
        for word in text:
            rarities = [idf(ngram_counts[ngram]) for ngram in ngrams(word)]
            values = np.array(rarities) * 0.93 ** np.arange(len(rarities))
            values *= idf(word_counts[word]) * np.mean(rarities) / np.linalg.norm(values)
            for ngram, value in zip(ngrams(word), values, strict=True):
                total[ngram] += value
        return total

    word_counts = Counter(word for text in texts for word in text)
    ngram_counts = Counter(ngram for text in texts for word in text for ngram in ngrams(word))
    vectors = list(map(vector, texts))
    return [
        sum(a[key] * b[key] for key in a) / math.hypot(*a.values()) / math.hypot(*b.values())
        for a, b in zip(vectors[::2], vectors[1::2], strict=True)
    ]


def test_the_lexical_score_is_the_documented_one_however_the_pairs_are_batched(monkeypatch):
    expected = pytest.approx(by_the_manual(PAIRS), abs=1e-5)
    assert ownwords.similarity("lexical", TEXTS, OTHERS) == expected
    monkeypatch.setattr(batches, "_TEXTS", 2)
    assert ownwords.similarity("lexical", OTHERS, TEXTS, n_jobs=2) == expected


def test_weights_from_makes_a_pair_score_the_same_in_any_company():
    together = ownwords.similarity("lexical", TEXTS, OTHERS, weights_from=TEXTS)
    alone = ownwords.similarity("lexical", TEXTS[2:3], OTHERS[2:3], weights_from=TEXTS)
    assert alone == pytest.approx(together[2:3])
    assert alone != pytest.approx(ownwords.similarity("lexical", TEXTS[2:3], OTHERS[2:3]))


def test_a_model_is_blended_with_the_lexical_score_where_it_knows_the_words(vectors, caplog):
    first, second = (ownwords.TextEmbedder(vectors).fit_transform(x[:3]) for x in (TEXTS, OTHERS))
    cosines = [
        a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(first, second, strict=True)
    ]
    alone = ownwords.similarity(vectors, TEXTS, OTHERS, lexical=0)
    assert alone == pytest.approx([*cosines, 0, 0], abs=1e-5)
    assert "knows no word: 2. Their similarity is 0" in caplog.text

    lexical = np.array(by_the_manual(PAIRS))
    blended = [*(0.8 * lexical + 0.2 * alone)[:3], *lexical[3:]]
    assert ownwords.similarity(vectors, TEXTS, OTHERS) == pytest.approx(blended, abs=1e-5)


def test_texts_without_words(caplog):
    scores = ownwords.similarity("lexical", ["", ":)", "hello!", None], ["", ":)", "hello", "x"])
    assert scores == pytest.approx([0, 1, 1, 0], abs=1e-4)
    assert "empty text, whose similarity is 0: 2" in caplog.text
    assert ownwords.similarity("lexical", [""], [" "]).tolist() == [0]
    assert ownwords.similarity("lexical", [], []).shape == (0,)
    with pytest.raises(ownwords.InputError, match="X has 1 texts but other has 0"):
        ownwords.similarity("lexical", ["a"], [])


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        (["text", "other", "id"], []),
        (["question 1", "question 2"], []),
        (["question 1", "question 2"], ["--text", "2"]),
        (["a", "b", "id"], ["--text", "a", "--other", "b"]),
    ],
)
def test_the_command_adds_a_column(cli, tmp_path, write_csv, header, flags):
    rows = [[*pair, "007"][: len(header)] for pair in PAIRS]
    done = cli("similarity", "lexical", write_csv(tmp_path / "pairs.csv", header, rows), *flags)
    written = list(csv.reader(io.StringIO(done.out)))
    assert [row[:-1] for row in written] == [header, *rows]
    assert written[0][-1] == "similarity"
    assert [float(row[-1]) for row in written[1:]] == pytest.approx(by_the_manual(PAIRS), abs=1e-5)


@pytest.mark.parametrize(
    ("header", "arguments", "message"),
    [
        (["text"], ["lexical"], "has only one column"),
        (["s1", "s2", "text"], ["lexical"], "Give --text and --other one each of"),
        (["text", "other"], ["lexical", "--text", "other"], "Both texts would come from"),
        (["text", "other"], ["lexical", "--other", "b"], "has no column 'b'"),
        (["text", "other", "similarity"], ["lexical"], "--prefix"),
        (["text", "other"], ["lexicon"], "There is no model 'lexicon'"),
        (["text", "other"], ["lexical", "--lexical", "0.5"], "needs a model"),
        (["text", "other"], ["lexical", "--lexical", "80"], "from 0 to 1"),
    ],
)
def test_a_mistake_gets_a_message(cli, tmp_path, write_csv, header, arguments, message):
    pairs = write_csv(tmp_path / "pairs.csv", header, [["some words here"] * len(header)])
    done = cli("similarity", arguments[0], pairs, *arguments[1:])
    assert (done.status, done.out) == (2, "")
    assert message in done.err
