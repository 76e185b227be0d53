"""Starting, taking up a new model, and stopping."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

import ownwords
from ownwords.server import live
from ownwords.server.metrics import ServerMetrics
from ownwords.server.options import ServeOptions

# Runs a command, and says on standard error whenever a kernel is compiled or read from the cache.
WATCHING_KERNELS = """
import sys
from numba.core.dispatcher import Dispatcher
from ownwords.cli import main

def compile(self, signature, original=Dispatcher.compile):
    print("kernel", self.py_func.__name__, file=sys.stderr, flush=True)
    return original(self, signature)

Dispatcher.compile = compile
main.main()
"""


@pytest.fixture
def model(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 0.01)
    return shutil.copytree(folder, tmp_path / "model")


@pytest.fixture(scope="module")
def refitted(topical):
    texts, labels = topical(60)
    return ownwords.TextClassifier("tfidf", n_jobs=1).fit(texts, [one.upper() for one in labels])


def best(client):
    return client.post("/predict", inputs="art1 art2 art3").json[0]["label"]


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def test_a_refitted_model_takes_over_without_dropping_a_request(start, model, refitted, until):
    client, done, seen = start(model), threading.Event(), [[], []]
    sha = client.get("/info").json["model_sha"]

    def keep_asking(labels):
        while not done.is_set():
            labels.append(best(client))

    with ThreadPoolExecutor(2) as pool:
        asking = [pool.submit(keep_asking, labels) for labels in seen]
        try:
            until(lambda: all(seen))
            refitted.save(model)
            until(lambda: all(labels[-1] == "ART" for labels in seen))
        finally:
            done.set()
    assert [one.exception() for one in asking] == [None, None]
    for labels in seen:
        assert labels == ["art"] * labels.count("art") + ["ART"] * labels.count("ART")
    assert client.get("/info").json["model_sha"] != sha


def test_the_old_model_is_let_go(model, refitted):
    watched = live.LiveModel(model, ServeOptions(threads=1), ServerMetrics())
    old = weakref.ref(watched.current.served._model)
    refitted.save(model)
    watched.check()
    assert old() is not None  # The files might still be changing.
    watched.check()
    assert old() is None


def cut_arrays(model):
    next(model.glob("*.safetensors")).write_bytes(b"half")  # In place, as `cp` writes.


def spoil_manifest(model):
    (model / "ownwords.json").write_text("{")


def become_vectors(model):
    shutil.rmtree(model)
    model.write_text("cat 1 0\ndog 0 1\n")


@pytest.mark.parametrize("harm", [cut_arrays, spoil_manifest, shutil.rmtree, become_vectors])
def test_a_damaged_model_leaves_the_old_one_serving(start, model, refitted, until, caplog, harm):
    client = start(model)
    asked = {"inputs": "art1 sea2", "explain": True, "familiarity": True}
    before = client.post("/predict", **asked).json
    harm(model)
    until(lambda: "the old model goes on serving" in caplog.text)
    assert client.get("/info").json["reload_error"]
    assert client.metric("ownwords_reloads_total", result="failed") >= 1
    assert client.post("/predict", **asked).json == before

    if model.exists():
        model.rename(model.with_name("damaged"))
    refitted.save(model)
    until(lambda: client.get("/info").json["reload_error"] is None)
    assert best(client) == "ART"


@pytest.mark.skipif(os.name != "posix", reason="symbolic links")
def test_a_link_may_be_pointed_at_another_model(start, model, refitted, tmp_path, until):
    (tmp_path / "current").symlink_to(model)
    client = start(tmp_path / "current")
    assert best(client) == "art"
    refitted.save(tmp_path / "second")
    (tmp_path / "next").symlink_to(tmp_path / "second")
    (tmp_path / "next").replace(tmp_path / "current")
    until(lambda: best(client) == "ART")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize(("name", "fixture"), [("SIGTERM", None), ("SIGINT", "format-1/blend")])
def test_the_command_starts_warm_and_finishes_its_requests(
    folder, saved, client_of, until, tmp_path, name, fixture
):
    model, log = saved(fixture)[0] if fixture else folder, tmp_path / "log"
    command = [sys.executable, "-c", WATCHING_KERNELS, "serve", model, "--port", "0", "--json"]
    with log.open("w") as stderr, subprocess.Popen(command, stdout=-1, stderr=stderr) as child:
        try:
            client = client_of(json.loads(b"".join(next(child.stdout) for _ in range(3)))["url"])
            when_ready = log.read_text()
            assert "kernel" in when_ready
            for text in (
                "private art1 good",
                "",
                "Ünï 字 😀 İ ǅ",
                "x" * 5000,
                "good art1 " * 120_000,
            ):
                for asked in ({}, {"explain": True}, {"precision": 0 if fixture else 0.9}):
                    assert client.post("/predict", inputs=text, **asked).status == 200
                assert client.post("/embed", inputs=text).status == 200

            with client.connect() as connection:
                body = b'{"inputs": "art1 good"}'
                connection.request("POST", "/predict", body[:5], {"Content-Length": len(body)})
                assert client.get("/health").status == 200  # So the first has been taken in.
                child.send_signal(getattr(signal, name))
                until(lambda: not is_listening(client.url))
                with pytest.raises(subprocess.TimeoutExpired):
                    child.wait(0.8)  # Any other command would have been ended by now.
                connection.send(body[5:])
                assert json.load(connection.getresponse())[0]["score"] > 0
            assert child.wait(60) == 0
        finally:
            child.kill()
    assert log.read_text() == when_ready  # No kernel was new, and no text was logged.


def test_leaving_the_block_frees_the_port(folder):
    with ownwords.serve(folder, port=0) as server:
        assert is_listening(server.url)
    assert not is_listening(server.url)


def test_a_busy_port_is_refused_with_the_remedy(cli, client, folder):
    done = cli("serve", folder, "--port", urlsplit(client.url).port)
    assert (done.status, "Give another --port" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("format-1/blend", ["--port", 70000], "--port is 70000"),
        ("format-1/blend", ["--precision", 0.9], "Fit it again"),
        ("format-1/blend", ["--class-weight", "absent=2"], "absent"),
        ("format-1/vectors", ["--precision", 0.9], "Leave --precision out"),
        ("format-1/vectors", ["--prompt", "query: "], "--prompt is for a transformer"),
        ("format-1/lm-arpa", ["--precision", 0.9], "Leave --precision out"),
    ],
)
def test_what_cannot_be_served_is_refused_at_the_start(cli, saved, name, flags, cause):
    done = cli("serve", saved(name)[0], *flags, *([] if "--port" in flags else ["--port", 0]))
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_missing_model_is_refused(tmp_path):
    with pytest.raises(ownwords.InputError, match="does not exist"):
        ownwords.serve(tmp_path / "absent", port=0)
