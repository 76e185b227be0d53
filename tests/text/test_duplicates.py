from itertools import combinations
from random import Random

import numpy as np
import pytest
from rapidfuzz.distance import LCSseq
from sklearn.feature_extraction.text import CountVectorizer

from ownwords.runtime.threads import Workers
from ownwords.text import duplicates, min_hash
from ownwords.text.corpus import Corpus
from ownwords.text.duplicates import MOST_MATCHES, near_duplicates, repeats
from ownwords.text.tokenizer import Tokenizer

WORDS = ["".join(letters) for letters in combinations("abcdefghijklmnopqrst", 3)]


def made_up(count, length=40, seed=0):
    random = Random(seed)
    return [" ".join(random.sample(WORDS, length)) for _ in range(count)]


def reworded(texts, dropped=0.05):
    random = Random(1)
    kept = ([word for word in text.split() if random.random() > dropped] for text in texts)
    return [" ".join(["forwarded", "message", *words]) for words in kept]


def found(texts, /, *threshold, **options):
    pairs = near_duplicates(Corpus.build(texts, Tokenizer()), *threshold, **options)
    return {(row, earlier): similarity for row, earlier, similarity in zip(*pairs, strict=True)}


@pytest.mark.parametrize("threshold", [0.5, 0.7, 0.9])
def test_it_finds_what_comparing_all_pairs_finds(threshold):
    originals = made_up(150)
    texts = [*originals, *reworded(originals[:50]), *reworded(originals[50:100], 0.3)]
    has = CountVectorizer(binary=True).fit_transform(texts).toarray()
    weighted = has * np.log((len(texts) + 1) / has.sum(0))
    shared, totals = weighted @ has.T, weighted.sum(1)
    jaccard = np.tril(shared / (totals[:, None] + totals - shared), -1)
    expected = {(row, earlier) for row, earlier in np.argwhere(jaccard >= threshold)}

    pairs = found(texts, threshold)
    assert set(pairs) <= expected
    assert len(pairs) >= 0.97 * len(expected) > 20
    assert list(pairs.values()) == pytest.approx([jaccard[pair] for pair in pairs], abs=1e-5)


def test_numbers_and_punctuation_hardly_count_but_a_telling_word_does():
    texts = [
        "Ticket #48213: my card arrived",
        "ticket INC0099120 - My card arrived!!",
        "Ticket #51877: my card never arrived",
        *(f"Ticket #{7000 + i}: {text}" for i, text in enumerate(made_up(50, 5))),
    ]
    pairs = found(texts, 0.9)
    assert list(pairs) == [(1, 0)]
    assert 0.95 < pairs[1, 0] < 1


def test_the_same_words_in_another_order_are_no_copy():
    first, *others = made_up(20)
    assert found([first, " ".join(first.split()[::-1]), first, *others]) == {(2, 0): 1}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (["", " ", ""], []),
        (["one"], []),
        (["", "a b", "", "A  b"], [(3, 1)]),
        (["4711", "4712", "4711", ":)", ":(", ":)"], [(2, 0), (5, 3)]),
    ],
)
def test_texts_without_ordinary_words(texts, expected):
    assert list(found(texts)) == expected


def test_against_matches_only_across_the_two_files():
    training = made_up(30)
    training += [training[0]] * 20
    test = [*reworded(training[:3]), *made_up(1, seed=5) * 2, *[training[4]] * 20]
    pairs = found([*training, *test], against=50)
    assert all(earlier < 50 <= row for row, earlier in pairs)
    assert {row for row, _ in pairs} == {50, 51, 52, *range(55, 75)}


def test_only_the_first_texts_are_read():
    texts = made_up(10)
    assert list(found([*texts, texts[0], texts[1], "a new word"], texts=11)) == [(10, 0)]


def test_a_huge_family_costs_a_bounded_number_of_pairs():
    pairs = near_duplicates(Corpus.build(made_up(1, 8) * 1000, Tokenizer()))
    assert set(pairs.rows) == set(range(1, 1000))
    assert np.bincount(pairs.rows).max() <= MOST_MATCHES


def test_threads_and_batches_change_nothing(monkeypatch):
    texts = made_up(100)
    texts += reworded(texts)
    expected = found(texts)
    monkeypatch.setattr(min_hash, "_WORDS_AT_ONCE", 500)
    monkeypatch.setattr(duplicates, "_PAIRS_AT_ONCE", 16)
    with Workers(2) as workers:
        assert found(texts, workers=workers) == expected


def test_a_stock_greeting_is_left_out_and_any_other_start_is_not():
    texts = made_up(30, 4)
    greeted = [f"Guten Morgen, liebes Team! {text}" for text in texts[:10]]
    pairs = found([*texts, *greeted, f"Something else entirely, {texts[20]}"])
    assert pairs == {(30 + row, row): 1 for row in range(10)}


def test_a_stock_greeting_is_left_out_before_punctuation_too():
    texts = made_up(30, 4)
    texts[0] = f"@{texts[0]}"
    pairs = found([*texts, *(f"Good morning, {text}" for text in texts[:10])])
    assert pairs[30, 0] == 1


@pytest.mark.parametrize("threshold", [0.4, 0.7])
def test_the_share_in_order_is_that_of_the_longest_common_subsequence(threshold):
    random, texts = Random(2), []
    for pair in range(200):  # Both texts have the same words, so only their order can differ.
        words = WORDS[5 * pair : 5 * pair + 5]
        for _ in range(2):
            more = random.choices(words, k=random.randrange(12))
            texts.append(random.sample(words + more, 5 + len(more)))
    shares = {
        (row, row - 1): LCSseq.similarity(*both) / min(map(len, both))
        for row in range(1, 400, 2)
        for both in [texts[row - 1 : row + 1]]
    }
    expected = {pair: share for pair, share in shares.items() if share >= threshold}
    assert 20 < len(expected) < 200
    assert found([" ".join(words) for words in texts], threshold) == pytest.approx(expected)


def repeated(texts, /, *threshold, **options):
    pairs = repeats(Corpus.build(texts, Tokenizer()), *threshold, **options)
    return {row: (earlier, similarity) for row, earlier, similarity in zip(*pairs, strict=True)}


@pytest.mark.parametrize(
    ("length", "edit", "is_repeat"),
    [
        (12, lambda words: words[:5] + words[6:], True),
        (12, lambda words: ["greetings", *words[:5], *words[6:]], True),
        (12, lambda words: [*words[:5], "spain", *words[6:]], False),
        (12, lambda words: [*words[:-1], "spain"], False),
        (12, lambda words: [*words[1:6], words[0], *words[6:]], True),
        (5, lambda words: [*words[1:], words[0]], False),
        (40, lambda words: [*words[:5], "spain", *words[6:]], True),
        (12, lambda words: words * 2, False),
    ],
)
def test_a_repeat_may_lose_words_but_only_a_long_one_may_be_reworded(length, edit, is_repeat):
    texts = made_up(200, length)
    texts.append(" ".join(edit(texts[0].split())))
    assert list(repeated(texts)) == ([200] if is_repeat else [])


def test_only_the_same_tokens_score_one_and_they_are_found_among_many_near_copies():
    texts = [f"Ticket {number}: my card arrived" for number in range(1000, 1300)]
    texts += ["ticket 1007:  My card arrived", "", "", *made_up(3000, 3)]
    assert repeated(texts[:303], 1) == {300: (7, 1)}
    near = repeated(texts)
    assert near.pop(300) == (7, 1)
    assert set(range(1, 300)) <= set(near)
    assert all(similarity < 1 for row, (_, similarity) in near.items() if row < 300)
    assert 302 not in near


def test_short_copies_that_match_only_their_original_are_found_in_a_large_family():
    original, *others = made_up(2000, 12)
    words = original.split()
    copies = [" ".join(words[:i] + words[i + 1 :]) for i in range(1, 11)]
    pairs = repeated([original, *others, *copies])
    assert {row: earlier for row, (earlier, _) in pairs.items()} == dict.fromkeys(
        range(2000, 2010), 0
    )


def test_repeats_against_another_file_ignore_those_within_either():
    training, (new,) = made_up(30), made_up(1, seed=5)
    (near,) = reworded([training[3]])
    pairs = repeated([training[0], *training, new, near, training[0], new, near], against=31)
    assert {row: earlier for row, (earlier, _) in pairs.items()} == {32: 4, 33: 0, 35: 4}
    assert pairs[32] == pairs[35]
    assert pairs[32][1] < pairs[33][1] == 1


@pytest.mark.parametrize(
    "greeting",
    ["hello", "hi there", "Dear Kim,", "Good morning team!", "dear customer service team"],
)
def test_a_salutation_is_left_out_though_only_one_text_has_it(greeting):
    texts = made_up(30, 4)
    assert found([*texts, f"{greeting} {texts[0]}"])[30, 0] > 0.99


def test_what_only_starts_like_a_salutation_is_kept():
    texts = ["good news all round", "news all round", "hi, stop, please", "hi, go, please"]
    texts += ["hello kim, yes", "hello sam, yes", "hello", "hi", *made_up(30, 4)]
    assert found(texts, 0.8) == {}


def test_a_quantity_tells_short_repeats_apart_and_a_serial_number_does_not():
    texts = ["set a timer for 15 minutes", "set a timer for 35 minutes"]
    texts += ["order 48213 has not arrived", "order 51877 has not arrived", *made_up(30, 4)]
    assert list(repeated(texts)) == [3]


def test_a_stock_opening_is_kept_where_no_word_follows_it():
    sequels = made_up(30, 4)
    texts = ["Great!!!", "Terrible!!!", "Hello!", "!!!", "Great!!"]
    texts += [f"{'Great' if i % 2 else 'Terrible'}! {text}" for i, text in enumerate(sequels)]
    assert {row: earlier for row, (earlier, _) in repeated(texts).items()} == {4: 0}
