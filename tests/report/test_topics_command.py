"""From a pile of text through `topics` to a classifier, and the files on the way."""

import csv
import json

import pytest

QUICK = "--threads", 1
MARKUP = "=<img src=x onerror=alert(1)>"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def pile(topical, write_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = topical(90, words=10, share=0.6, length=12)
    rows = [(f"00{i}", f"{MARKUP} {text}") for i, text in enumerate(texts)]
    write_csv(tmp_path / "pile.csv", ["id", "text"], rows)
    return labels


@pytest.mark.slow
def test_the_command_that_it_proposes_fits_a_classifier(cli, pile, topical, write_csv, tmp_path):
    done = cli("topics", "pile.csv", "-o", "out", *QUICK)
    rows = rows_of(tmp_path / "out/topics.csv")
    assert list(rows[0]) == ["id", "text", "topic", "weak_fit"]
    assert [row["id"] for row in rows] == [f"00{i}" for i in range(90)]
    assert rows[0]["text"].startswith(f"'{MARKUP}")
    topic_of = {label: row["topic"] for label, row in zip(pile, rows, strict=True)}
    assert [row["topic"] for row in rows] == [topic_of[label] for label in pile]
    assert len(set(topic_of.values())) == 3

    assert cli(*done.next_steps["fit"], *QUICK).status == 0
    texts, labels = topical(30, seed=1, words=10, share=0.6, length=12)
    write_csv(tmp_path / "new.csv", ["text"], zip(texts))
    assert cli("predict", "model", "new.csv", "-o", "answers.csv", *QUICK).status == 0
    answers = [row["prediction"] for row in rows_of(tmp_path / "answers.csv")]
    assert answers == [topic_of[label] for label in labels]


@pytest.mark.slow
def test_the_page_shows_every_topic_and_keeps_markup_as_text(cli, pile, open_page, tmp_path):
    results = json.loads(cli("topics", "pile.csv", "-o", "out", "--json", *QUICK).out)
    page = open_page(tmp_path / results["report"], width=380)
    names = [topic["name"] for topic in results["topics"]]
    assert page.locator("#topics tbody th").all_inner_texts() == names
    assert page.locator("#topics li").first.inner_text().startswith(MARKUP)
    assert page.locator(".map circle").count() == 90
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.slow
def test_it_replaces_its_own_files_and_no_others(cli, pile, tmp_path):
    command, classes = ("topics", "pile.csv", *QUICK, "-o"), tmp_path / "out/classes.txt"
    assert cli(*command, "out").status == cli(*command, "out", "--count", 2).status == 0
    assert len(classes.read_text().splitlines()) == 2
    assert "would replace an input" in cli("topics", "out/topics.csv", "-o", "out").err
    assert "--prefix" in cli("topics", "out/topics.csv", "-o", "again").err

    classes.write_text("mine: art1\n")
    assert "has been edited" in cli(*command, "out").err
    assert classes.read_text() == "mine: art1\n"
    (tmp_path / "classes.txt").write_text("mine\n")
    assert "not part of an ownwords report" in cli(*command, ".").err


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", [], "is empty"),
        ("text\n", [], "no rows"),
        ("text\n...\n???\n", [], "contain no words"),
        ("text\nsame\nsame\n", ["--count", 2], "--count is 2, but the pile has only 1 distinct"),
    ],
)
def test_a_pile_with_nothing_to_group_gets_a_message(cli, tmp_path, content, flags, message):
    (tmp_path / "pile.csv").write_text(content)
    done = cli("topics", tmp_path / "pile.csv", "-o", tmp_path / "out", *flags)
    assert done.status != 0
    assert message in " ".join(done.err.split())
    assert not (tmp_path / "out").exists()
