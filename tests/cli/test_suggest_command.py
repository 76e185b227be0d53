"""The round trip: `suggest`, a spreadsheet, `suggest` again, and `fit`."""

import csv
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownwords.jobs.labelling.suggest import open_pool
from ownwords.tables.sheet import read_sheet
from ownwords.tables.write.writers import open_writer

QUICK = "--threads", 1


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def pile(topical, write_csv, tmp_path, monkeypatch):
    """Write pile.csv, whose texts look like formulas, and return the label of each row."""
    monkeypatch.chdir(tmp_path)
    texts, labels = topical(60, share=0.7, words=15)
    rows = [(f"t{i}", f"=café {text}", ("mail", "chat")[i % 2]) for i, text in enumerate(texts)]
    write_csv(tmp_path / "pile.csv", ["id", "body", "category"], rows)
    return labels


@pytest.mark.slow
def test_the_file_goes_back_into_suggest_and_fit_as_a_spreadsheet_saves_it(cli, pile, tmp_path):
    out, command = tmp_path / "out.csv", ("suggest", "pile.csv", "-o", "out.csv", *QUICK)
    assert cli(*command, "--count", 20).status == 0
    rows, source = rows_of(out), rows_of(tmp_path / "pile.csv")
    assert list(rows[0]) == ["id", "body", "category", "label", "row", "suggestion", "reason"]
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    for row in rows:
        own = source[int(row["row"]) - 1]
        assert (row["id"], row["body"], row["label"]) == (own["id"], "'" + own["body"], "")

    # Sorted, annotated, one row passed over, and saved by a German Excel.
    rows = [{"note": "seen", **row, "label": pile[int(row["row"]) - 1]} for row in rows[::-1]]
    rows[0]["label"] = ""
    save(out, rows, "cp1252", ";")
    done = cli(*command, "--count", 10)
    grown = rows_of(out)
    assert grown[:20] == rows
    assert len({row["id"] for row in grown}) == 30
    assert sum(row["suggestion"] == pile[int(row["row"]) - 1] for row in grown[20:]) >= 7

    proposed = done.next_steps["fit"]
    for fit in proposed, ["fit", "out.csv", "-o", "model"]:
        results = json.loads(cli(*fit, "--method", "tfidf", "--json").out)
        assert (results["labelled"], results["classes"]) == (19, ["art", "law", "sea"])
        assert results["unlabelled"] == (41 if fit is proposed else 11)
        assert "do not describe new texts" in results["verdict"]


@pytest.mark.slow
def test_a_workbook_grows_and_its_formatting_is_kept_in_a_copy(cli, pile, tmp_path):
    command = "suggest", "pile.csv", "-o", "out.xlsx", "--count", 5, *QUICK
    cli(*command)
    book = openpyxl.load_workbook("out.xlsx")
    for number, row in enumerate(book.active.iter_rows(min_row=2)):
        row[3].value = number % 2
    book.save("out.xlsx")
    before = (tmp_path / "out.xlsx").read_bytes()
    assert json.loads(cli(*command, "--json").out)["labelled"] == 5
    labels = [row[3] for row in openpyxl.load_workbook("out.xlsx").active.values]
    assert labels == ["label", 0, 1, 0, 1, 0, *[None] * 5]
    assert (tmp_path / "old-1-out.xlsx").read_bytes() == before


def test_the_datas_own_labels_and_reasons_are_left_as_they_are(cli, topical, write_csv, tmp_path):
    texts, labels = topical(60)
    rows = [(text, labels[i] * (i < 20), "late") for i, text in enumerate(texts)]
    data = write_csv(tmp_path / "data.csv", ["text", "topic", "reason"], rows)
    out = tmp_path / "out.csv"
    cli("suggest", data, "-o", out, "--count", 10, *QUICK)
    rows = rows_of(out)
    assert list(rows[0])[:4] == ["text", "topic", "reason", "ownwords_row"]
    assert all(int(row["ownwords_row"]) > 20 and row["reason"] == "late" for row in rows)
    save(out, [row | {"topic": labels[int(row["ownwords_row"]) - 1]} for row in rows])
    done = cli("fit", data, "--answers", out, "-o", tmp_path / "m", "--method", "tfidf", "--json")
    assert json.loads(done.out)["labelled"] == 30


def test_a_file_without_labels_is_written_anew_with_a_warning(cli, pile, tmp_path):
    command = "suggest", "pile.csv", "-o", "out.csv", "--count", 5, *QUICK
    cli(*command)
    before = (tmp_path / "out.csv").read_bytes()
    assert "No row of 'out.csv' has a label" in cli(*command).err
    assert (tmp_path / "out.csv").read_bytes() == before
    save(
        tmp_path / "out.csv", [row | {"suggestion": "art"} for row in rows_of(tmp_path / "out.csv")]
    )
    assert "is empty" in cli("fit", "out.csv", "-o", "model").err
    assert "No row of 'out.csv'" in cli("fit", "pile.csv", "--answers", "out.csv", "-o", "m").err
    assert "kept as old-1-out.csv" in cli(*command).err
    assert rows_of(tmp_path / "old-1-out.csv")[0]["suggestion"] == "art"


def test_labels_that_are_saved_during_a_run_are_not_lost(cli, pile, tmp_path, monkeypatch):
    command, out = ("suggest", "pile.csv", "-o", "out.csv", *QUICK), tmp_path / "out.csv"
    cli(*command)

    def save_late(*arguments):
        save(out, [row | {"label": "art"} for row in rows_of(out)])
        return open_pool(*arguments)

    monkeypatch.setattr("ownwords.jobs.labelling.suggest.open_pool", save_late)
    assert "was saved while" in cli(*command).err
    assert {row["label"] for row in rows_of(out)} == {"art"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "pile.csv"], "would replace an input"),
        (["-o", "out.doc"], "Cannot tell which format"),
        (["-o", "out.csv", "--count", 0], "--count"),
        (["-o", "out.csv", "--label", "category"], "Every row of 'pile.csv' has a label"),
        (["-o", "renamed.csv"], "has no column 'label'"),
        (["-o", "own.csv"], "has no column 'label'"),
        (["-o", "other.csv", "--answers", "other.csv"], "has no column 'body', 'label'"),
        (["-o", "out.csv", "--label", "new", "--label", "id"], "no column 'new'"),
    ],
)
def test_a_refusal_changes_no_file(cli, pile, tmp_path, arguments, message):
    (tmp_path / "renamed.csv").write_text("body,kind,row,reason\nsome words here,art,1,random\n")
    (tmp_path / "own.csv").write_text("body,kind\nsome words here,art\n")
    (tmp_path / "other.csv").write_text("text,kind\nsome words here,art\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = cli("suggest", "pile.csv", *arguments)
    assert (done.status, message in done.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_answers_follow_their_texts_when_the_pile_has_changed(write_csv, tmp_path, caplog):
    data = write_csv(tmp_path / "data.csv", ["text"], [["new"], ["two\nlines"], ["same"], ["same"]])
    rows = [("two\r\nlines ", "a", 1, "random"), ("same", "b", 4, "rare"), ("gone", "c", 2, "rare")]
    answers = write_csv(tmp_path / "answers.csv", ["text", "label", "row", "reason"], rows)
    sheet = read_sheet(data, answers=[answers])
    assert (sheet.labels, sheet.random, sheet.texts[4]) == ({1: "a", 3: "b", 4: "c"}, {1}, "gone")
    assert "whose text is not in" in caplog.text


def test_files_that_were_joined_with_their_headers_gain_no_class(write):
    data = write("data.csv", ["text,label", "one thing,a", "text,label", "another thing,"])
    header = "text,label,row,suggestion,reason"
    answers = write("answers.csv", [header, "another thing,b,3,,rare", header, "one thing,a,1,,"])
    assert read_sheet(data, answers=[answers]).labels == {0: "a", 2: "b"}


@pytest.mark.parametrize("lines", [["alone"], ["!!", "??"], ["same", "same"]])
def test_the_smallest_piles(cli, write, tmp_path, lines):
    done = cli("suggest", write("pile.txt", lines), "-o", tmp_path / "out.csv", *QUICK)
    assert {row["text"] for row in rows_of(tmp_path / "out.csv")} == set(lines)
    assert "Texts left to suggest" in done.err


@settings(max_examples=25)
@given(
    st.lists(st.text("ab =+-@'\",;\né", min_size=1).filter(str.strip), min_size=2, max_size=6),
    st.sampled_from(["-ve", "@home", "a, b"]),
    st.sampled_from([".csv", ".tsv", ".jsonl"]),
)
def test_any_text_and_label_come_back(tmp_path_factory, texts, label, suffix):
    folder = tmp_path_factory.mktemp("sheet")
    data, out = folder / "data.jsonl", folder / f"out{suffix}"
    data.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    sheet = read_sheet(data)
    with open_writer(out, sheet.header, spreadsheet=True) as writer:
        writer.write([sheet.line(1, label, None, "random")])
    sheet = read_sheet(data, answers=[out])
    assert (sheet.texts, sheet.labels, sheet.random) == (texts, {1: label}, {1})
