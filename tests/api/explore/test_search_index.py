import datetime

import numpy as np
import pandas as pd
import pytest

import ownwords
from ownwords import InputError, SearchIndex
from ownwords.explore.search.excerpts import excerpt

REVIEWS = ["The rooms were cleaned daily.", "A noisy café is next door.", "To be, or not to be."]


def keywords(texts, **options):
    return SearchIndex(texts, keywords_only=True, n_jobs=1, **options)


def ids(hits):
    return [hit["id"] for hit in hits]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("CLEANING a room", [1]),
        ("cafe", [2]),
        ("to be", [3]),
        ("the unheard", []),
        ("?!", []),
        ("", []),
        ("\ud83d", []),
    ],
)
def test_what_a_query_matches(query, found):
    assert ids(keywords(REVIEWS).search(query)) == found


def test_words_are_stemmed_in_the_texts_language():
    texts = ["Die Häuser sind alt und der Garten ist klein.", "Wir haben ein Auto mit Dach."]
    assert ids(keywords(texts).search("haus")) == [1]
    assert ids(keywords(texts, language="none").search("haus")) == []


def test_without_spaces_neighbouring_characters_count():
    index = keywords(["生活学习很好", "学生很好活习", "大学", "生日"]).add(["学生"])
    assert ids(index.search("学生"))[:2] == [5, 2]
    assert ids(index.search("日")) == [4]


def test_a_long_text_is_found_once_by_any_of_its_parts():
    chapters = [f"Here begins chapter{i}. " + "It goes on and on. " * 100 for i in range(30)]
    index = keywords(["It goes.", "".join(chapters), "On chapter29 alone, and on."])
    for word in ("chapter0", "chapter17"):
        (hit,) = index.search(word)
        assert hit["id"] == 2 and word in hit["text"] and len(hit["text"]) < 3000
    assert sorted(ids(index.search("goes begins chapter29", top_k=3))) == [1, 2, 3]


def test_learned_vectors_find_texts_that_lack_the_word(topical):
    texts, labels = topical(200, length=12, share=0.6)
    hits = SearchIndex(texts, n_jobs=1).search("sea7", top_k=30)
    assert sum("sea7" not in hit["text"].split() for hit in hits) > 10
    assert np.mean([labels[hit["row"]] == "sea" for hit in hits]) > 0.6  # By chance, a third.


@pytest.mark.parametrize("texts", [["one lonely row"], ["row"], ["", "row", "row"]])
def test_a_tiny_collection_can_be_searched(texts):
    index = SearchIndex(texts, n_jobs=1)
    assert [hit["text"] for hit in index.search("rows")] == list(filter(None, texts))
    assert index.search("unheard") == index.like(1) == []


def test_ids_and_columns_come_back_as_they_were_given(tmp_path):
    day = datetime.date(2024, 5, 6)
    frame = pd.DataFrame({"stars": [5, None, 1], "day": day, "tags": [["a"], [], []]}, [7, 8, 9])
    index = keywords(pd.Series(REVIEWS), ids=frame.index, columns=frame)
    index.add(["Late \udc80 checkout"], ids=[10], columns={"city": ["Oslo"]}).save(tmp_path / "i")
    index = ownwords.load(tmp_path / "i")
    cells = {"stars": None, "day": "2024-05-06", "tags": [], "city": None}
    assert index.search("noisy") == [
        {"id": 8, "score": 1, "text": REVIEWS[1], "row": 1, "columns": cells}
    ]
    (late,) = index.search("late")
    assert (late["text"], late["columns"]["city"]) == ("Late \udc80 checkout", "Oslo")
    assert ids(keywords(REVIEWS, ids=["007", "b", "c"]).search("room")) == ["007"]


def test_a_refused_addition_changes_nothing():
    index = keywords(REVIEWS, ids="a b c".split())  # noqa: SIM905
    with pytest.raises(InputError, match="another text with the id 'b'"):
        index.add(["A new pool.", "Other words."], ids=["d", "b"])
    with pytest.raises(InputError, match="`ids` for both"):
        index.add(["A new pool."])
    assert len(index) == 3 and index.search("pool") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: keywords([]), "no words"),
        (lambda: SearchIndex(["", "..."]), "no words"),
        (lambda: keywords("one text"), "single string"),
        (lambda: keywords(REVIEWS, ids=[1, 2]), "ids is shorter than X"),
        (lambda: keywords(REVIEWS, columns={"a": range(4)}), r"columns\['a'\] is longer"),
        (lambda: keywords(REVIEWS, columns=[1, 2, 3]), "data frame"),
        (lambda: keywords(REVIEWS, language="klingon"), "Choose from"),
        (lambda: keywords(REVIEWS, transformer="auto"), "not both"),
        (lambda: keywords(REVIEWS).search(["a list"]), "search_many"),
        (lambda: keywords(REVIEWS).search_many("a text"), "single string"),
        (lambda: keywords(REVIEWS).search("a", top_k=0), "`top_k` is 0"),
        (lambda: keywords(REVIEWS).search("a", vector_weight=2), "from 0 to 1"),
        (lambda: keywords(REVIEWS).search("a", vector_weight=0.5), "keywords only"),
        (lambda: keywords(REVIEWS).like(0), "from 1 to 3"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_an_excerpt_is_where_most_of_the_query_is():
    filler = "Nothing to see here. " * 30
    passage = f"A room. {filler}The ROOMS weren’t cleaned. {filler}"
    parts = excerpt(keywords([passage])._index.keywords.terms, "the clean room", passage)
    assert parts[1::2] == ["ROOMS", "cleaned"]
    assert "".join(parts).strip("… ") in passage and len("".join(parts)) < 350
