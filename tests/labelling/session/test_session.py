"""The store of answers, checked by reading its file with other readers."""

import csv
import errno
import json
import os
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownwords.labelling.session import labels_file
from ownwords.labelling.session.entries import SKIPPED
from ownwords.labelling.session.session import AnswerChange, Session
from ownwords.labelling.session.source import SourceTable
from ownwords.runtime.errors import InputError
from ownwords.tables.datasets import read_labelled
from ownwords.tables.options import ReadOptions
from ownwords.tables.sheet import read_sheet

TEXTS = ["my card is late", "=1+1 café", 'two\r\nlines, "quoted"', "refund me", "refund me"]


@pytest.fixture(autouse=True, scope="module")
def no_waiting():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labels_file, "_SETTLING_SECONDS", 0)
        yield


@pytest.fixture
def data(tmp_path, write_csv):
    return write_csv(tmp_path / "data.csv", ["id", "text"], enumerate(TEXTS, 101))


@pytest.fixture
def labels(tmp_path):
    return tmp_path / "labels.csv"


def opened(data, labels, classes=None, multi=None, reading=ReadOptions()):  # noqa: B008
    return Session(SourceTable(read_sheet(data, reading), data), labels, classes, multi)


def say(session, row, *names, reason="random"):
    change = AnswerChange(row=row, answer=names, reason=reason, seen=(session.answer_at(row),))
    assert session.record([change]) == []


def cells(path, *columns):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def answers(session):
    return {row: entry.answer for row, entry in session.entries.items()}


def test_answers_are_an_ordinary_table_and_the_data_is_untouched(data, labels):
    before, session = data.read_bytes(), opened(data, labels)
    say(session, 3, "refund", reason="typical")
    say(session, 1, "maths")
    session.record([AnswerChange(row=0, answer=SKIPPED, reason="random")])
    assert cells(labels, "id", "text", "label", "row", "reason") == [
        ("104", "refund me", "refund", "4", "typical"),
        ("102", "'=1+1 café", "maths", "2", "random"),
        ("101", "my card is late", "", "1", "random"),
    ]
    read = read_labelled(labels)
    assert (read.labels, read.random) == (["refund", "maths"], [False, True])
    assert read_labelled(data, answers=[labels]).rows == [1, 3]
    assert data.read_bytes() == before


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "csv.gz", "xlsx", "parquet"])
@pytest.mark.parametrize("multi", [False, True])
def test_every_format_resumes(data, tmp_path, suffix, multi):
    labels = tmp_path / f"labels.{suffix}"
    opened(data, labels, {"N/A": "", "-ve": "", "Home, garden": "", "1": ""}, multi)
    session = opened(data, labels)  # From a table with no rows.
    wanted = {4: ("N/A",), 1: ("-ve",), 2: ("Home, garden",), 3: ("1",)}
    if multi:
        wanted |= {0: (), 3: ("1", "Home, garden")}
    for row, names in wanted.items():
        say(session, row, *names)
    resumed = opened(data, labels)
    assert (list(answers(resumed).items()), resumed.multi) == (list(wanted.items()), multi)


@settings(max_examples=25)
@given(
    st.lists(st.text(max_size=12).map("w{}".format), min_size=1, max_size=5),
    st.lists(st.text("ab1 ,;|/'[]-.=#N", min_size=1, max_size=4), min_size=2, max_size=3),
    st.booleans(),
)
def test_any_texts_and_accepted_names_come_back(texts, typed, multi):
    with tempfile.TemporaryDirectory() as folder:
        data, labels = Path(folder, "data.jsonl"), Path(folder, "labels.csv")
        data.write_text("\n".join(json.dumps({"text": text}) for text in texts))
        session = opened(data, labels, {"plain": ""}, multi)
        for name in typed:
            try:
                session.add_class(name)
            except InputError:
                continue
        names = list(session.notes.classes)[::-1]
        for row in range(len(texts)):
            say(session, row, *(names[row:] if multi else [names[row % len(names)]]))
        assert answers(opened(data, labels)) == answers(session)


@pytest.mark.parametrize("name", ["N/A", "a|b", "['a', 'b']", "=cmd", " ", "Refund", "refund."])
def test_a_name_that_fit_would_misread_is_refused(data, labels, name):
    with pytest.raises(InputError):
        opened(data, labels, {"refund": ""}).add_class(name)


def test_an_answer_sent_twice_is_one_and_never_replaces_another_unseen(data, labels):
    session = opened(data, labels)
    first, second = (AnswerChange(row=0, answer=(name,)) for name in ("card", "late"))
    assert session.record([first, first, second]) == [second]
    assert cells(labels, "label") == [("card",)]
    session.record([AnswerChange(row=0, answer=None, seen=(("card",),))])
    assert cells(labels, "label") == []


def test_a_full_disk_leaves_the_file_and_the_session_as_they_were(data, labels, monkeypatch):
    session = opened(data, labels)
    say(session, 0, "card")
    before = {path: path.read_bytes() for path in labels.parent.iterdir()}

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for change in (lambda: say(session, 1, "x"), lambda: session.edit_class("card", "y", "")):
            with pytest.raises(InputError, match="Free some space"):
                change()
    assert {path: path.read_bytes() for path in labels.parent.iterdir()} == before
    assert (answers(session), list(session.notes.classes)) == ({0: ("card",)}, ["card"])
    say(session, 1, "x")
    assert cells(labels, "label") == [("card",), ("x",)]


def test_a_spreadsheets_edits_are_taken_up(data, labels):
    session = opened(data, labels)
    for row in range(3):
        say(session, row, "card")
    labels.write_bytes(
        "note;Text;label;row;reason\r\n"
        "ask Ops;=1+1 café;maths;2;random\r\n"
        ";my card is late;card;1;random\r\n"
        ";a text of my own;other;;\r\n".encode("cp1252")
    )
    say(session, 4, "refund")
    assert cells(labels, "note", "label", "row", "id") == [
        ("ask Ops", "maths", "2", "102"),
        ("", "card", "1", "101"),
        ("", "other", "", ""),
        ("", "refund", "5", "105"),
    ]
    assert "1 answer changed, 1 answer added, 1 answer removed" in session.notices[-1].text
    session.restore()
    assert cells(labels, "label", "row")[-1] == ("card", "3")


def test_an_edited_workbook_is_taken_up(data, tmp_path):
    labels = tmp_path / "labels.xlsx"
    session = opened(data, labels)
    say(session, 1, "card")
    book = openpyxl.load_workbook(labels)
    book.active["C2"] = "maths"
    book.save(labels)
    session.look_for_edits()
    assert answers(session) == {1: ("maths",)}


def test_a_file_that_cannot_be_read_is_never_overwritten(data, labels):
    session = opened(data, labels)
    labels.write_text("text,label\nsomething else,x\n")
    for attempt in (lambda: say(session, 0, "card"), lambda: opened(data, labels)):
        with pytest.raises(InputError, match="no column 'row', 'reason'"):
            attempt()
    assert labels.read_text() == "text,label\nsomething else,x\n"


def test_a_file_that_has_gone_is_written_again(data, labels):
    session = opened(data, labels)
    say(session, 0, "card")
    labels.unlink()
    session.keep_on_disk()
    assert cells(labels, "label") == [("card",)]


def test_answers_follow_their_texts_when_the_data_changes(data, labels, write_csv):
    session = opened(data, labels)
    for row, name in ((0, "card"), (1, "maths"), (3, "refund"), (4, "again")):
        say(session, row, name)
    write_csv(data, ["text"], zip(["refund me", "refund me", "new", "my card is late"]))
    session.look_for_edits()
    assert "has changed" in session.notices[0].text
    assert "still count: 1." in opened(data, labels).notices[0].text
    rows = [("card", "4"), ("maths", ""), ("refund", "1"), ("again", "2")]
    assert cells(labels, "label", "row") == rows

    write_csv(data, ["text"], [["something else"]])
    with pytest.raises(InputError, match="has none of the texts"):
        opened(data, labels)
    assert cells(labels, "label", "row") == rows


def test_the_datas_own_labels_are_included_and_keep_their_type(tmp_path):
    data, labels = tmp_path / "data.json", tmp_path / "labels.json"
    rows = [{"text": text, "label": n} for text, n in zip("abc", (5, None, 1), strict=True)]
    data.write_text(json.dumps(rows))
    session = opened(data, labels)
    say(session, 1, "7")
    say(session, 2, "5")
    opened(data, labels)
    saved = [(row["row"], row["label"], row["reason"]) for row in json.loads(labels.read_text())]
    assert saved == [(1, 5, ""), (3, 5, ""), (2, 7, "random")]


def test_classes_that_are_columns_stay_columns(tmp_path, write_csv, labels):
    data = write_csv(tmp_path / "data.csv", ["text", "a", "b"], [["x", 1, 1], ["y", "", ""]])
    reading = ReadOptions(label=("a", "b"))
    session = opened(data, labels, reading=reading)
    say(session, 1, "b")
    assert cells(labels, "a", "b") == [("1", "1"), ("0", "1")]
    assert answers(opened(data, labels, reading=reading)) == {0: ("a", "b"), 1: ("b",)}
    with pytest.raises(InputError, match="column of 0 and 1"):
        session.add_class("c")


def test_renaming_and_merging_outlast_a_restart_with_the_same_classes_file(data, labels):
    classes = {"card": "plastic", "late": "slow", "spare": ""}
    session = opened(data, labels, classes, multi=True)
    say(session, 0, "card", "late")
    session.edit_class("card", "cards", "plastic")
    session.merge_class("late", "cards")
    session.remove_class("spare")
    say(session, 1, "late")  # From a tab that has not heard of it.
    assert cells(labels, "label") == [("cards",), ("cards",)]
    assert opened(data, labels, classes).notes.classes == {"cards": "plastic, slow"}
    assert list(opened(data, labels, classes | {"new": ""}).notes.classes) == ["cards", "new"]
    with pytest.raises(InputError, match="has 2 texts"):
        session.remove_class("cards")


def test_several_labels_are_not_cut_down_to_one(data, labels):
    say(opened(data, labels, multi=True), 0, "a", "b")
    with pytest.raises(InputError, match="several labels"):
        opened(data, labels, multi=False)
    assert cells(labels, "label") == [("a|b",)]


def test_damaged_notes_are_named(data, labels):
    say(opened(data, labels), 0, "a")
    (notes := labels.with_name("labels.csv.session")).write_text('{"classes": 3}')
    with pytest.raises(InputError, match=r"labels\.csv\.session is damaged"):
        opened(data, labels)
    notes.unlink()
    assert answers(opened(data, labels)) == {0: ("a",)}


def test_a_text_that_a_workbook_cannot_hold_is_refused_before_any_answer(write, tmp_path):
    data = write("texts.txt", ["short", "😀 " * 11_000])
    with pytest.raises(InputError, match=r"Row 2 of .* a \.csv file"):
        opened(data, tmp_path / "labels.xlsx")
    assert opened(data, tmp_path / "labels.csv").entries == {}
