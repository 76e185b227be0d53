"""The fused kernel against the plain path, on models with random weights."""

import pickle
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ownwords
from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.fused.characters import entry_for
from ownwords.classify.fused.layout import GROUP, IN_CONTEXT
from ownwords.classify.fused.model import LONGEST_TEXT, can_fuse
from ownwords.classify.labels import indicator
from ownwords.classify.losses import KNOTS
from ownwords.classify.member import Member
from ownwords.classify.novelty.class_words import ClassWords, WordSets
from ownwords.classify.novelty.familiarity import Familiarity, Reference
from ownwords.encoders.bags.bag import Bag
from ownwords.encoders.bags.content import ContentEncoder
from ownwords.encoders.bags.spelling import SpellingEncoder
from ownwords.text.corpus import Corpus
from ownwords.text.documents import Documents
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer

ALL_MEMBERS = "tfidf", "spelling", "content", "onehot", "prototypes"
AWKWARD = [
    "",
    " \t\n",
    "?! ...",
    "zzzzqqq",
    "Don't pay 3.14, 1,000 or a.1 -- it's 'quoted' <br />",
    "这家酒店很好，房间很干净。ＡＢＣ１２３",
    "Café CAFE\u0301 İstanbul ΟΔΟΣ Σ ﬁne it’s so\u00adft",
    "नमस्ते दुनिया สวัสดีครับ \u1112\u1161\u11ab 한",
    "👩\u200d👩\u200d👧 🇫🇷🇩🇪 1\ufe0f\u20e3 \ud83d lone",
    "antidisestablishmentarianism antidisestablishmentarianisn abcdefghijklmno abcdefghijklmnop",
    "</s> #tag #tags \x00 \x1f \x7f",
    "again " * 300,
    "ha" * 400,
]
TRICKY = (
    "aA9 '.,_-\n\x00\x7féÉΣσİß\u0301\u00ad\u2019\u200d\ufe0f\u20e3\u1100\u1161ﬁＡ很好กั👩🇫\ud800"
)
TEXTS = st.one_of(
    st.text(st.characters(codec=None), max_size=30),
    st.lists(st.sampled_from(TRICKY), max_size=30).map("".join),
    st.text("aZ09'., !", min_size=55, max_size=140),  # Across the edges of the scanner's blocks.
    st.text(st.characters(max_codepoint=127)),
)


def random_model(texts, classes=3, methods=ALL_MEMBERS, *, tokenizer="words", order=2, dim=16):
    """Return a model that knows these texts, where each feature moves the scores its own way."""
    random, reader = np.random.default_rng(0), Tokenizer(tokenizer)
    ngrams = Ngrams.learn(Corpus.build(texts, reader), order)
    documents = Documents.read(texts, reader, ngrams)

    def normal(*shape):
        return random.normal(size=shape).astype("f4")

    def bag(scheme, share):
        features = np.flatnonzero(np.r_[True, random.random(len(ngrams) - 1) < share])
        return Bag(features, random.uniform(0.05, 0.3, len(features)).astype("f4"), scheme)

    def encoder(method):
        if method == "content":
            chosen = bag("presence", 0.7)
            return ContentEncoder(chosen, random.integers(-127, 128, (chosen.width, dim), "i1"))
        if method in ("spelling", "prototypes"):
            return SpellingEncoder.learn(documents, 10_000 if method == "spelling" else 200)
        return bag("tfidf", 1) if method == "tfidf" else bag("presence", 0.5)

    members = [
        Member(method, made, normal(made.width, classes), normal(classes))
        for method, made in zip(methods, map(encoder, methods), strict=True)
    ]
    labels = indicator([[row % classes] for row in range(len(texts))], classes)
    reference = Reference(ClassWords.of(WordSets.of(documents), labels), {})
    quantiles = np.linspace(-5, 15, 200, dtype="f4")
    return Classifier(
        tokenizer=reader,
        ngrams=ngrams,
        members=members,
        bias=normal(classes),
        classes=list(range(classes)),
        prior=random.dirichlet(np.ones(classes)),
        decision=Decision(np.ones(classes)),
        familiarity=Familiarity(reference, np.ones(3, "f4"), quantiles, quantiles),
    )


def assert_same_as_plain(model, texts, tolerance=2e-5):
    assert can_fuse(model.tokenizer, model.ngrams, model.members)
    fused, plain = model.predict(texts), model.score_plainly(texts, measure=True)
    np.testing.assert_array_equal(fused.known, plain.known)
    np.testing.assert_allclose(fused.probabilities, plain.probabilities, atol=tolerance)
    np.testing.assert_allclose(model.coverage(texts), plain.coverage, atol=tolerance)


@pytest.fixture(scope="module")
def seen(topical):
    return [*topical(60)[0], *AWKWARD[4:]]


@pytest.fixture(scope="module")
def unseen(topical):
    return [*topical(40, seed=1, words=60)[0], *AWKWARD, *(text[1:] for text in AWKWARD)]


@pytest.mark.parametrize(
    ("classes", "dim"), [(2, 256), (3, 16), (5, 32), (8, 80), (17, 16), (64, 128), (150, 256)]
)
def test_any_number_of_classes_and_any_width(seen, unseen, classes, dim):
    assert_same_as_plain(random_model(seen, classes, dim=dim), unseen)


@pytest.mark.parametrize("method", ALL_MEMBERS)
@pytest.mark.parametrize("symbols", [False, True])
def test_each_member_alone(seen, unseen, method, symbols):
    model = replace(random_model(seen, methods=[method]).trimmed(), symbols=symbols)
    assert_same_as_plain(model, unseen)
    assert 0 < model.predict(unseen).known.sum() < len(unseen)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@pytest.mark.parametrize("order", [1, 3])
def test_each_tokeniser_and_length_of_ngram(seen, unseen, tokenizer, order):
    assert_same_as_plain(random_model(seen, tokenizer=tokenizer, order=order), unseen)


@pytest.mark.parametrize("multi", [False, True])
def test_calibration_for_one_label_or_several(seen, unseen, multi):
    model = random_model(seen, 11)
    shifts = np.random.default_rng(1).normal(size=len(KNOTS)).astype("f4") / 2
    bias = np.r_[-20, model.bias[1:]].astype("f4")  # One logit lies beyond the knots.
    decision = Decision(np.full(11, 0.5), multi)
    assert_same_as_plain(replace(model, knot_shifts=shifts, bias=bias, decision=decision), unseen)


def test_a_tiny_probability_keeps_its_size(seen):
    model = replace(random_model(seen), bias=np.array([0, -200, 0], "f4"))
    fused, plain = model.predict(seen).probabilities, model.score_plainly(seen).probabilities
    np.testing.assert_allclose(fused, plain, rtol=1e-3)


@pytest.mark.slow
@settings(max_examples=120)
@given(st.lists(TEXTS, min_size=1, max_size=8), st.sampled_from(["words"] * 4 + ["whitespace"]))
@example(["a" * 63 + "'b", "1" * 63 + ".5", "a" * 64, " " * 63 + "!", "a" * 62 + "'b"], "words")
def test_any_text_is_cut_into_the_same_tokens(texts, tokenizer):
    """The model knows just the plain path's tokens and pairs, so any other cut moves a score."""
    model = random_model(["word", *texts], 2, ["tfidf", "spelling"], tokenizer=tokenizer)
    assert_same_as_plain(model, texts)


def test_no_character_that_composes_with_the_one_before_is_read_alone():
    pairs = (unicodedata.decomposition(chr(code)).split() for code in range(sys.maxunicode + 1))
    seconds = {chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and pair[0][0] != "<"}
    hangul = map(chr, [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)])  # They compose by rule.
    assert len(seconds) > 60 and set(map(entry_for, [*seconds, *hangul])) == {IN_CONTEXT}


@pytest.mark.slow
def test_long_texts_up_to_the_kernels_limit_and_past_it(seen):
    passage = " ".join(seen[:60])
    sizes = 20_000, LONGEST_TEXT, LONGEST_TEXT + 1, 10
    texts = [(passage * 200)[:size] for size in sizes] + ["!" * 70_000, "x" * 70_000]
    model = random_model(seen)
    for text in texts:
        assert_same_as_plain(model, [text, seen[0]], tolerance=1e-3)


def test_a_text_gets_the_same_bits_whatever_is_asked_and_whatever_came_before(seen, unseen):
    model = random_model(seen, 20)
    alone = [replace(model).predict([text]).probabilities[0] for text in unseen[30:]]
    together = model.predict(unseen).probabilities
    assert np.array_equal(together[30:], alone)
    assert np.array_equal(model.predict(unseen[::-1]).probabilities[::-1], together)
    assert np.array_equal(model.predict(unseen, True, familiarity=True).probabilities, together)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.predict, [unseen] * 40):
            assert np.array_equal(found.probabilities, together)


def test_familiarity_is_that_of_the_plain_path(seen, unseen):
    model = random_model(seen)
    _, known, logits, coverage = model.score_plainly(unseen, measure=True)
    expected = known * model.familiarity.of(coverage, {}, logits, multi=False)
    assert len(set(expected)) > 20
    assert model.predict(unseen, familiarity=True).familiarity == pytest.approx(expected)


def test_texts_of_one_group_do_not_run_together(seen, unseen):
    halves = [half for text in seen for half in (text[: len(text) // 2], text[len(text) // 2 :])]
    texts = [*halves, *unseen] * 4 + [""] * (GROUP + 1) + ["again", "again"]
    assert sum(map(len, texts)) > 2 * GROUP
    assert_same_as_plain(random_model(seen, order=3), texts)


def test_no_texts_give_no_rows(seen):
    assert random_model(seen).predict([], familiarity=True).probabilities.shape == (0, 3)


@pytest.mark.slow
def test_a_fitted_model_is_fused_and_still_is_once_pickled(topical):
    texts, labels = topical(150, length=8)
    model = pickle.loads(pickle.dumps(ownwords.TextClassifier(n_jobs=1).fit(texts, labels)))
    assert_same_as_plain(model._trained(), [*topical(50, seed=1)[0], *AWKWARD])
