import csv
import io
import json
import shutil
import sys
from pathlib import Path

import pytest

import ownwords
from ownwords.storage import folder

FIXTURES = Path(__file__).parents[1] / "fixtures"
HEADER = ["ticket", "title", "body", "score"]
ROWS = [
    ["T-1", "Cold shower", "No hot water in the morning.", "2"],
    ["T-2", "Noise", "The lift rattled all night.\x1b[2J", "1"],
    ["T-3", "Breakfast", "Hot rolls and cold juice.", "5"],
]
COLUMNS = "--id", "ticket", "--text", "title", "--text", "body"


@pytest.fixture
def index(cli, write_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "tickets.csv", HEADER, ROWS)
    assert cli("index", "tickets.csv", "-o", "index", "--keywords-only", *COLUMNS).status == 0
    return tmp_path / "index"


def table(done):
    assert done.status == 0, done.err
    return list(csv.DictReader(io.StringIO(done.out)))


def test_a_result_has_the_passage_and_the_other_columns(cli, index):
    done = cli("search", index, "hot showers", "--top-k", 1)
    assert done.out == (
        "query,rank,id,score,text,indexed_score\n"
        '1,1,T-1,1.0,"Cold shower\nNo hot water in the morning.",2\n'
    )
    assert json.loads(cli("search", index, "lift", "--json").out)[0]["id"] == "T-2"
    assert [(r["query"], r["id"]) for r in table(cli("search", index, "--like", "T-1"))] == [
        ("T-1", "T-3")
    ]


def test_queries_are_named_by_their_ids_or_their_rows(cli, index, write, write_csv):
    done = cli("search", index, "--queries", write("q.txt", ["lift", "", "unheard", "juice"]))
    assert [(row["query"], row["id"]) for row in table(done)] == [("1", "T-2"), ("4", "T-3")]
    assert "2 of 4" in done.err
    write_csv(Path("q.csv"), ["id", "text"], [["007", "hot"]])
    done = cli("search", index, "--queries", "q.csv", "-o", "found.jsonl", "--json")
    assert json.loads(done.out)["results"] == 2
    found = map(json.loads, Path("found.jsonl").read_text().splitlines())
    assert [(row["query"], row["rank"]) for row in found] == [("007", 1), ("007", 2)]


def test_no_known_word_gives_a_header_and_a_reason(cli, index):
    done = cli("search", index, "unheard")
    assert table(done) == [] and done.out.startswith("query,") and "'unheard'" in done.err


def test_a_terminal_gets_a_list_without_control_characters(cli, index, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli("search", index, "lift").out
    assert "id T-2" in shown and "score: 1" in shown and "\x1b[2J" not in shown


def test_a_grown_file_adds_only_its_new_rows_by_the_same_columns(cli, index, write_csv):
    write_csv(Path("tickets.csv"), HEADER, [*ROWS, ["T-4", "Pool", "It was shut.", "3"]])
    for added in (1, 0):
        done = cli("index", "tickets.csv", "-o", index, "--add", "--json")
        assert (json.loads(done.out)["added"], json.loads(done.out)["texts"]) == (added, 4)
    assert table(cli("search", index, "pool"))[0]["text"] == "Pool\nIt was shut."


def test_adding_does_not_undo_what_was_saved_meanwhile(cli, index, write_csv, monkeypatch):
    locked = folder.locked

    def overtaken(path):  # At the last moment: the other save held the lock that this one wants.
        monkeypatch.setattr(folder, "locked", locked)
        ownwords.load(index).add(["A sauna"], ids=["T-9"]).save(index)
        return locked(path)

    monkeypatch.setattr(folder, "locked", overtaken)
    write_csv(Path("more.csv"), HEADER, [["T-4", "Pool", "It was shut.", "3"]])
    assert "changed meanwhile" in cli("index", "more.csv", "-o", index, "--add").err
    assert table(cli("search", index, "sauna"))


def test_an_id_may_be_a_path_and_repeats_are_pointed_out(cli, write, tmp_path):
    lines = [json.dumps({"meta": {"key": key}, "text": f"word{key}"}) for key in (5, 6, 5)]
    done = cli("index", write("a.jsonl", lines), "-o", tmp_path / "i", "--id", "meta.key")
    assert "id of an earlier one: 1" in done.err
    assert [row["id"] for row in table(cli("search", tmp_path / "i", "word5"))][:2] == ["5", "5"]


@pytest.mark.slow
def test_a_transformer_travels_in_the_index(cli, write, tmp_path):
    encoder, texts = FIXTURES / "format-1" / "encoder-bert", ["art1 art2", "law1 law2", "sea0"]
    cli("index", write("a.txt", texts), "-o", tmp_path / "i", "--transformer", encoder)
    found = table(cli("search", tmp_path / "i", "law1 law2", "--vector-weight", 1))
    assert found[0]["id"] == "2" and float(found[0]["score"]) == pytest.approx(1, abs=1e-3)

    mixture = ownwords.load(tmp_path / "i")._index.vectors.encoder
    parts = [
        ownwords.TextEmbedder(e, normalise=True).fit_transform(texts) for e in mixture.encoders
    ]
    vectors, expected = mixture.encode(texts), 0.75 * parts[0] @ parts[0].T
    assert vectors @ vectors.T == pytest.approx(expected + 0.25 * parts[1] @ parts[1].T, abs=1e-5)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("index empty.txt -o index", "is empty"),
        ("index marks.txt -o index", "no words"),
        ("index tickets.csv -o index --id nowhere", "no column 'nowhere'"),
        ("index tickets.csv -o other --add", "no search index at other"),
        ("index tickets.csv -o index --add --language german", "Leave --language out"),
        ("index marks.txt -o index --add", "--id for both"),
        ("index tickets.csv -o .", "other files"),
        ("search index", "Give one of"),
        ("search index lift --like T-1", "Give one of"),
        ("search index --like T-7", "such as 'T-1'"),
        ("search index --queries empty.txt", "is empty"),
        ("search index --queries tickets.csv -o tickets.csv", "replace an input"),
        ("search index lift -o index/ownwords.json", "part of a saved model"),
        ("duplicates tickets.csv --text body -o index/ownwords.json", "part of a saved model"),
        ("search tickets.csv lift", "no search index"),
        ("predict index tickets.csv", "'index'"),
        ("embed index tickets.csv -o out.npy", "'index'"),
    ],
)
def test_a_refusal_leaves_the_index_as_it_was(cli, index, write, command, message):
    write("empty.txt", []), write("marks.txt", ["...", "?"])
    before = {file.name: file.read_bytes() for file in index.iterdir()}
    done = cli(*command.split())
    assert (done.status, done.out) == (2, "") and message in done.err
    assert {file.name: file.read_bytes() for file in index.iterdir()} == before


def test_an_index_and_a_model_never_replace_each_other(cli, index):
    shutil.copytree(FIXTURES / "format-1" / "tfidf", "model")
    assert "it holds a model" in cli("index", "tickets.csv", "-o", "model").err
    assert "it holds a search index" in cli("fit", "tickets.csv", "-o", index).err
    with pytest.raises(ownwords.InputError, match="it holds a search index"):
        ownwords.load("model").save(index)
    assert table(cli("search", index, "shower"))
