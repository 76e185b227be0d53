"""The classes that a user names, however the file was saved."""

import csv
import json
import random

import numpy as np
import pytest

from ownwords import InputError
from ownwords.tables.classes import NamedClass, as_classes

EXPECTED = [
    NamedClass("billing", "refund, invoice"),
    NamedClass("log in"),
    NamedClass("café", "open: all day"),
]
LINES = "billing: refund, invoice\nlog in\ncafé: open: all day\n"
TABLE = 'billing,"refund, invoice"\nlog in,\ncafé,open: all day\n'
FILES = {
    "lines.txt": LINES,
    "no-suffix": LINES,
    "lines.csv": LINES,
    "untidy.txt": "# A\r\n\r\n billing :refund, invoice \r\nlog in:\r\ncafe\u0301：open: all day",
    "bullets.md": "- billing: refund, invoice\n* log in\n3. café: open: all day\n",
    "nested.yaml": "---\nbilling:\n  - refund\n  - invoice\nlog in:\ncafé: open: all day\n",
    "pasted.txt": "billing\trefund, invoice\nlog in\t\ncafé\topen: all day\n",
    "headed.txt": f"name: description\n{LINES}",
    "bare.csv": TABLE,
    "table.csv": f"name,description\n{TABLE}",
    "table.txt": f"name,description\n{TABLE}",
    "any-heading.csv": f"Class name,Notes\n{TABLE}",
    "titled.csv": f"Our classes,\n,\nlabel,keywords\n{TABLE},\n",
    "wide.csv": "id;Keywords;Category\n1;refund, invoice;billing\n2;;log in\n3;open: all day;café",
    "exported.csv": f"Exported today\n\nname,description\n{TABLE}".replace("log in", "log\xa0in"),
    "object.json": json.dumps({one.name: one.description for one in EXPECTED}),
    "lists.json": '{"billing": ["refund", "invoice"], "log in": [], "café": ["open: all day"]}',
    "records.json": json.dumps([vars(one) for one in EXPECTED]),
}


def read(folder, name, content, encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return as_classes(folder / name)


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_classes(tmp_path, name):
    assert read(tmp_path, name, FILES[name]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notepads_encodings(tmp_path, encoding):
    assert read(tmp_path, "classes.txt", LINES, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.txt", "billing:refund\nC#\n#tag\n-1\n", ["billing:refund", "C#", "#tag", "-1"]),
        ("a.txt", "a:b: words\nhealth, beauty\n", ["a:b", "health, beauty"]),
        ("a.txt", '"Re: mail": replies\nname\n', ["Re: mail", "name"]),
        ("a.txt", "profile: photo, name, description\nb\n", ["profile", "b"]),
        ("a.csv", "label\nspam\nham\n", ["spam", "ham"]),
        ("a.csv", "spam\nham\n", ["spam", "ham"]),
        ("a.csv", "name,description\nRe: mail,x\nb,y\n", ["Re: mail", "b"]),
        ("a.json", '["spam", "ham"]', ["spam", "ham"]),
        ("a.json", '{"classes": ["spam", "ham"]}', ["spam", "ham"]),
    ],
)
def test_names_are_kept_whole(tmp_path, name, content, names):
    assert [one.name for one in read(tmp_path, name, content)] == names


def test_what_the_csv_module_writes_comes_back(tmp_path):
    draw = random.Random(0)

    def phrase():
        return " ".join("".join(draw.choices('abé,;:"#中', k=3)) for _ in range(2))

    for _ in range(30):
        classes = [NamedClass(f"x{i}{phrase()}", phrase()) for i in range(draw.randint(2, 5))]
        with (tmp_path / "classes.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [(one.name, one.description) for one in classes]
            csv.writer(file).writerows([("name", "description"), *rows])
        assert as_classes(tmp_path / "classes.csv") == classes


def test_lists_and_dicts_from_python():
    assert as_classes(np.array(["a", "b"])) == [NamedClass("a"), NamedClass("b")]
    given = {np.int64(0): ["bad", "awful"], 1: None}
    assert as_classes(given) == [NamedClass(0, "bad, awful"), NamedClass(1)]
    assert type(as_classes(given)[0].name) is int
    assert as_classes(EXPECTED) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "names no class"),
        ("# Only this\n", "names no class"),
        ("a\nb\na: more\n", "names the class 'a' twice"),
        ("a\n: words\n", "no name, described as 'words'"),
    ],
)
def test_faulty_files_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "classes.txt", content)


@pytest.mark.parametrize(
    ("given", "message"),
    [(3, "Give a list of names"), ([("a", "b")], "give a dict"), ([], "names no class")],
)
def test_faulty_values_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        as_classes(given)


def test_a_pile_of_texts_is_not_taken_for_classes():
    with pytest.raises(InputError, match="10,001 classes, and at most 10,000"):
        as_classes(range(10_001))
