"""The labelling server, without a browser."""

import csv
import json
import threading

import pytest

import ownwords
from ownwords.jobs.classify import demo
from ownwords.jobs.labelling import label
from ownwords.server.runner import Server

pytestmark = pytest.mark.slow


def answer(card, *names):
    sent = {key: card[key] for key in ("row", "fingerprint", "reason")}
    return {**sent, "answer": names, "seen": [card["answer"]]}


@pytest.fixture
def connect(client_of):
    def connect_(server):
        def call(name, /, headers=(), **body):
            headers = {"Content-Type": "application/json", **dict(headers)}
            return client_of(server.url).send("POST", f"/api/{name}", json.dumps(body), headers)

        return call

    return connect_


def test_texts_come_and_answers_are_saved_while_the_model_is_busy(
    start, connect, pile, saved, monkeypatch, until
):
    released = threading.Event()

    def stuck(*_):
        released.wait()
        raise MemoryError

    monkeypatch.setattr(label, "open_pool", stuck)
    call = connect(start(pile[0]))
    state = call("sync", tab="one").json
    card = state["upcoming"][0]
    assert state["learning"]["preparing"] and card["reason"] == "random"
    call("sync", tab="one", showing=card["row"])
    assert card not in call("sync", tab="two").json["upcoming"]
    released.set()
    until(lambda: call("sync").json["learning"]["failure"] == "MemoryError.")
    assert call("sync", changes=[answer(card, "art")]).json["labelled"] == 1
    assert saved() == {card["row"]: "art"}


def test_a_wrong_label_leads_the_review_until_it_is_confirmed(start, connect, pile, until):
    texts, truth = pile
    given = [*truth[:60], *[None] * 240]
    given[7] = "art" if truth[7] != "art" else "law"
    call = connect(start(texts, given))
    until(lambda: call("review").json["doubtful"])
    card = call("review").json["cards"][0]
    assert (card["row"], card["doubt"]) == (7, [truth[7]])
    call("sync", changes=[answer(card, given[7])])
    assert 7 not in [card["row"] for card in call("review").json["cards"] if "doubt" in card]

    upcoming = call("sync").json["upcoming"]
    assert sum(card["suggested"] == [truth[card["row"]]] for card in upcoming) >= 9  # Of 12.
    found = call("search", query="SEA11 sea10").json
    holding = {row for row, text in enumerate(texts) if "sea11" in text and "sea10" in text}
    assert {card["row"] for card in found["cards"] if "is_similar" not in card} == holding
    similar = [truth[card["row"]] for card in found["cards"] if "is_similar" in card]
    assert set(similar[:5]) == {"sea"}


def test_an_answer_from_an_earlier_run_follows_its_text(start, connect, saved):
    with start(["one cat", "two dogs", "half \ud83d"]) as server:
        cards = {card["row"]: card for card in connect(server)("sync").json["upcoming"]}
    assert cards[2]["text"] == "half \ud83d"
    call = connect(start(["two dogs", "three hens"]))
    state = call("sync", changes=[answer(cards[1], "dog"), answer(cards[0], "cat")]).json
    assert saved() == {0: "dog"}
    assert "'cat' to row 1 was not saved" in state["notices"][0]["text"]


def test_other_sites_hosts_and_sessions_are_refused(start, connect, saved):
    call = connect(start(["one cat", "two dogs"]))
    changes = [answer(call("sync").json["upcoming"][0], "cat")]
    assert call("sync", {"Origin": "https://example.com"}, changes=changes).status == 403
    assert call("sync", {"Host": "example.com"}, changes=changes).status == 403
    assert call("sync", session="another", changes=changes).status == 409
    assert "two classes" in call("fit").json["error"]
    assert saved() == {}


def test_a_server_that_others_can_reach_needs_its_key(start, client_of, monkeypatch):
    monkeypatch.setattr("ownwords.server.label.app.is_loopback", lambda _: False)
    url, _, key = start(["one cat", "two dogs"]).url.partition("/#key=")
    client, headers = client_of(url), {"Content-Type": "application/json"}
    assert client.get("/").status == 200
    assert client.post("/api/sync", headers).status == 401
    assert client.post("/api/sync", headers | {"Authorization": f"Bearer {key}"}).status == 200


def test_the_labels_have_one_writer_at_a_time(start, labels):
    with start(["one cat"]), pytest.raises(ownwords.InputError, match="Another process"):
        start(["one cat"])
    assert sorted(path.name for path in labels.parent.iterdir()) == [
        "labels.csv",
        "labels.csv.session",
    ]
    start(["one cat"])


@pytest.mark.parametrize(
    ("output", "message"),
    [("data.csv", "would replace an input"), ("labels.txt", "which format"), (".", "Cannot")],
)
def test_an_unusable_output_is_refused(cli, write_csv, tmp_path, output, message):
    data = write_csv(tmp_path / "data.csv", ["text"], [["one cat"]])
    done = cli("label", data, "-o", tmp_path / output, "--port", 0)
    assert done.status == 2 and message in done.err
    assert list(tmp_path.iterdir()) == [data]


def test_the_demo_opens_the_page_on_its_own_texts(cli, connect, pile, tmp_path, monkeypatch):
    states = []
    monkeypatch.setattr(demo, "scipy_docstrings", lambda: list(zip(*pile, strict=True)))
    monkeypatch.setattr(Server, "wait", lambda server: states.append(connect(server)("sync").json))
    done = cli("demo", "--label", "--port", 0, "-o", tmp_path / "demo")
    assert done.status == 0 and "Label at http://127.0.0.1:" in done.out
    assert [one["name"] for one in states[0]["classes"]] == ["art", "law", "sea"]
    assert (states[0]["total"], states[0]["labelled"]) == (300, 0)
    with (tmp_path / "demo" / "texts.csv").open() as file:
        assert next(csv.reader(file)) == ["text"]
