import csv
import datetime
import io
import json
import pickle

import pytest

import ownwords

LONG = "The parcel arrived two weeks late and the box had clearly been opened by somebody before"
ROWS = [
    ["a", LONG],
    ["b", "Where is my refund?"],
    ["c", LONG.replace("clearly ", "")],
    ["d", ""],
    ["e", "where is  my REFUND?"],
    ["f", ""],
    ["g", "=Please close the account"],
]


def read(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def table(tmp_path, write_csv, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_csv(tmp_path / "mail.csv", ["id", "text"], ROWS)


def test_the_repeats_are_printed_with_rows_counted_from_one(cli, table):
    done = cli("duplicates", table)
    header, near, exact = read(done.out)
    assert header == ["row", "duplicate_of", "similarity", "text"]
    assert [*near[:2], near[3]] == ["3", "1", ROWS[2][1]]
    assert 0.7 < float(near[2]) < 1
    assert exact == ["5", "2", "1.0", ROWS[4][1]]
    assert "2 of 7 (1 exactly)" in done.err
    assert "Empty texts, which do not count as repeats: 2" in done.err
    assert read(cli("duplicates", table, "--threshold", 1).out) == [header, exact]


def test_unique_has_every_other_row_as_it_was(cli, table, tmp_path):
    done = cli("duplicates", table, "-o", "repeats.csv", "--unique", "clean.csv", "--json")
    expected = [["id", "text"], *(row for row in ROWS if row[0] not in "ce")]
    assert read((tmp_path / "clean.csv").read_text()) == expected
    files = {"output": "repeats.csv", "unique": "clean.csv"}
    assert json.loads(done.out) == {"rows": 7, "duplicates": 2, "exact": 1, **files}
    assert read(cli("duplicates", table, "--unique", "-").out) == expected
    assert "least alike" in cli("duplicates", table, "-o", "repeats.csv").out


def test_unique_keeps_the_types_of_cells(cli, tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    rows = [{"text": "the same", "day": datetime.date(2024, 1, day), "n": day} for day in (1, 2)]
    source, clean = tmp_path / "in.parquet", tmp_path / "out.parquet"
    parquet.write_table(arrow.Table.from_pylist(rows), source)
    cli("duplicates", source, "--unique", clean)
    assert parquet.read_table(clean).to_pylist() == rows[:1]


def test_against_names_rows_of_the_other_file(cli, table, tmp_path):
    (tmp_path / "train.txt").write_text(f"Something else altogether\n{LONG}\n")
    rows = read(cli("duplicates", table, "--against", "train.txt").out)
    assert [row[:2] for row in rows[1:]] == [["1", "2"], ["3", "2"]]


def test_one_row_has_no_repeats(cli, tmp_path, write_csv):
    one = write_csv(tmp_path / "one.csv", ["text"], [["alone"]])
    assert read(cli("duplicates", one).out) == [["row", "duplicate_of", "similarity", "text"]]
    assert json.loads(cli("duplicates", one, "--json").out) == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--threshold", "70"], "--threshold is 70.0. Give a number from 0.3 to 1."),
        (["--threshold", "nan"], "--threshold is nan."),
        (["--unique", "mail.csv"], "would replace an input"),
        (["-o", "x.csv", "--unique", "./x.csv"], "Give each its own"),
        (["-o", "x.csv", "--unique", "x.doc"], "Cannot tell which format"),
        (["-o", "x.csv", "--against", "absent.csv"], "absent.csv"),
        (["-o", "x.csv", "--against", "empty.csv"], "is empty"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(cli, table, tmp_path, flags, message):
    (tmp_path / "empty.csv").touch()
    done = cli("duplicates", "mail.csv", *flags)
    assert done.status == 2
    assert message in done.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.csv", "mail.csv"]


def test_python_counts_from_zero():
    texts = [text for _, text in ROWS]
    found = pickle.loads(pickle.dumps(ownwords.duplicates(iter(texts))))
    assert (found.rows.tolist(), found.duplicate_of.tolist()) == ([2, 4], [0, 1])
    assert found.is_unique.tolist() == [True, True, False, True, False, True, True]
    assert ownwords.duplicates([LONG], against=texts).duplicate_of.tolist() == [0]
    assert (
        len(ownwords.duplicates(texts, against=[]).rows) == len(ownwords.duplicates([]).rows) == 0
    )
    with pytest.raises(ownwords.InputError, match="`threshold` is 0"):
        ownwords.duplicates(texts, threshold=0)
