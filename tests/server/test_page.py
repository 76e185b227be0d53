"""The page at /, in Chromium."""

import pytest

import ownwords

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(browser):
    """Any exception or dialog, or a request to another address, fails the test."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def visit_(client):
        page.on("request", lambda r: r.url.startswith(client.url) or faults.append(r.url))
        page.goto(client.url)
        return page

    yield visit_
    page.close()
    assert not faults


def test_the_key_is_asked_for_and_then_a_text_is_labelled(visit, start, folder, monkeypatch):
    monkeypatch.setenv("OWNWORDS_API_KEY", "sesame")
    page = visit(start(folder, precision=0.9))
    page.fill("#key", "wrong")
    page.press("#key", "Enter")
    page.get_by_text("That key is wrong.").wait_for()
    page.fill("#key", "sesame")
    page.press("#key", "Enter")
    page.fill("#text", "sea1 sea2 sea3 sea4")
    assert page.inner_text(".verdict") == "sea"
    assert "sea1" in page.inner_text(".words")
    page.fill("#text", "nothing like it")
    page.get_by_text("No answer").wait_for()
    assert "unlike" in page.inner_text("#result")


def test_a_label_stays_text_and_fits_a_phone(visit, start):
    label = "<img src=x onerror=alert(1)>" + "_long" * 20
    model = ownwords.TextClassifier("tfidf", n_jobs=1).fit(["aa", "bb"] * 5, [label, "plain"] * 5)
    page = visit(start(model))
    page.fill("#text", "aa")
    assert page.inner_text(".verdict") == label
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_texts_are_compared_by_their_vectors(visit, start):
    page = visit(start(ownwords.WordVectors(["cat", "dog"], [[1, 0], [3, 4]])))
    page.fill("#text", "cat")
    page.fill("#other", "dog")
    assert page.inner_text(".verdict") == "Cosine similarity 0.600"


def test_a_suggested_word_stays_text_and_is_taken_with_a_click(visit, start):
    markup = "<img/src=x/onerror=alert(1)>"
    model = ownwords.LanguageModel("ngram", tokenizer="whitespace").fit([f"very friendly {markup}"])
    page = visit(start(model))
    page.fill("#text", "very fri")
    page.locator("button.word", has_text="friendly").click()
    assert page.input_value("#text") == "very friendly "
    page.locator("button.word", has_text=markup).wait_for()


def test_a_search_marks_its_words_and_keeps_all_else_as_text(visit, start):
    markup = "<img src=x onerror=alert(1)>" + "_long" * 20
    texts = [f"Cold showers {markup}", "A cold pool", "Tea"]
    ids, columns = [markup, "pool", "tea"], {markup: [markup] * 3}
    page = visit(start(ownwords.SearchIndex(texts, ids=ids, columns=columns, keywords_only=True)))
    page.fill("#query", "shower")
    assert (page.inner_text("mark"), page.inner_text(".passage")) == ("showers", texts[0])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_text("More like this").click()
    page.get_by_text("A cold pool").wait_for()
    page.fill("#query", "unheard")
    page.get_by_text("No text has any of these words.").wait_for()
