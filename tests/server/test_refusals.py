"""Bad requests, limits and guards."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from huggingface_hub import InferenceClient
from hypothesis import given, settings
from hypothesis import strategies as st

import ownwords
from ownwords.classify.deciding.policy import Policy
from ownwords.server import batching

FIELDS = "inputs input top_k precision explain parameters normalize truncate dimensions model"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("top_k"), inner),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "Invalid JSON"),
        (b'{"inputs": "private', 400, "Invalid JSON"),
        (b"inputs=private", 400, "Invalid JSON"),
        (b'{"inputs": "private caf\xe9"}', 400, "UTF-8"),
        (b'{"inputs": "private \\ud83d"}', 400, "Invalid JSON"),
        (b"[" * 100_000, 400, "Invalid JSON"),
        (b'{"inputs": []}', 400, "empty"),
        (b'"private"', 422, '{"inputs": "a text"}'),
        (b'{"text": "private"}', 422, '{"inputs": "a text"}'),
        (b'{"inputs": null}', 422, "must be a text"),
        (b'{"inputs": ["private", "b"]}', 422, "pair"),
        (b'{"inputs": [["private", "b"]]}', 422, "pair"),
        (b'{"inputs": "a", "top_k": 0}', 422, "`top_k`"),
        (b'{"inputs": "a", "top_k": "private"}', 422, "`top_k`"),
        (b'{"inputs": "a", "precision": 95}', 422, "`precision`"),
        (b'{"inputs": "a", "raw_scores": true}', 422, "probabilities"),
    ],
)
def test_a_bad_body_gets_its_cause_and_is_not_quoted(client, caplog, body, status, cause):
    with caplog.at_level(logging.DEBUG):
        refusal = client.send("POST", "/predict", body)
    assert refusal.status == status
    assert set(refusal.json) == {"error", "error_type"}
    assert cause in refusal.json["error"]
    assert "private" not in refusal.text + caplog.text


@pytest.mark.slow
@settings(max_examples=80)
@given(
    path=st.sampled_from(["/", "/predict", "/embed", "/v1/embeddings"]),
    fields=st.dictionaries(st.sampled_from(FIELDS.split()), VALUES, max_size=2),
)
def test_no_json_is_the_servers_fault(client, path, fields):
    answer = client.post(path, **{"inputs": "art1", "input": "art1", **fields})
    assert answer.status in (200, 400, 422)
    assert answer.json is not None


def test_a_byte_order_mark_and_unknown_fields_are_accepted(client):
    body = '{"inputs": "art1", "truncate": true}'.encode("utf-8-sig")
    assert client.send("POST", "/predict", body).json == client.post("/predict", inputs="art1").json


def test_a_wrong_method_is_told_the_right_one(client):
    refusal = client.get("/predict")
    assert (refusal.status, refusal.headers["Allow"]) == (405, "POST")
    assert "POST to /predict" in refusal.json["error"]


def test_the_stated_batch_size_is_the_limit(client):
    limit = client.get("/info").json["max_client_batch_size"]
    assert len(client.post("/predict", inputs=[["art1"]] * limit).json) == limit
    assert client.post("/predict", inputs=[["art1"]] * (limit + 1)).status == 413
    assert client.post("/v1/embeddings", input=["art1"] * (limit + 1)).status == 413


def test_the_stated_body_size_is_the_limit(client):
    limit = client.get("/info").json["max_body_bytes"]
    body = b'{"inputs": "art1"}'.ljust(limit)
    assert client.send("POST", "/predict", body).status == 200
    assert client.send("POST", "/predict", iter([body])).status == 200  # In chunks.
    assert client.send("POST", "/predict", iter([body, b" "])).status == 413
    assert client.send("POST", "/predict", body * 5, {"Connection": "close"}).status == 413
    # The refusal does not wait for the body, which here never comes.
    assert client.send("POST", "/predict", None, {"Content-Length": limit + 1}).status == 413


@pytest.mark.parametrize("limit", ["MAX_WAITING_REQUESTS", "MAX_WAITING_SIZE"])
def test_a_full_queue_refuses_at_once_and_recovers(client, monkeypatch, until, limit):
    released, predict = threading.Event(), Policy.predict
    monkeypatch.setattr(Policy, "predict", lambda *given: released.wait(60) and predict(*given))
    monkeypatch.setattr(batching, limit, 1)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.post, "/predict", inputs="art1", explain=True)
        until(lambda: client.metric("ownwords_waiting_requests") == 1)
        refusal, health = client.post("/predict", inputs="art1"), client.get("/health")
        released.set()
    assert (refusal.status, refusal.json["error_type"]) == (429, "Overloaded")
    assert refusal.headers["Retry-After"] == "1"
    assert health.status == held.result().status == 200
    assert client.post("/predict", inputs="art1").status == 200


def test_a_text_that_breaks_the_model_fails_alone_and_is_not_logged(
    client, monkeypatch, caplog, until
):
    released, predict, calls = threading.Event(), Policy.predict, []

    def fragile(policy, model, texts, explain):
        released.wait(60)
        calls.append(texts)
        if "private" in texts:
            raise KeyError(texts)
        return predict(policy, model, texts, explain)

    monkeypatch.setattr(Policy, "predict", fragile)
    with ThreadPoolExecutor(3) as pool:
        sent = []
        for text in ("art1", "private", "sea1"):
            sent.append(pool.submit(client.post, "/predict", inputs=text, explain=True))
            until(lambda: client.metric("ownwords_waiting_requests") == len(sent))
        released.set()
    assert ["private", "sea1"] in calls  # They waited together, so they shared a call.
    assert [one.result().status for one in sent] == [200, 500, 200]
    assert "KeyError" in caplog.text
    assert "private" not in caplog.text + sent[1].result().text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "example.com"}, 403),
        ({"Host": "localhost.example.com"}, 403),
        ({"Host": "127.0.0.1.example.com"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://example.com", "Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "https://example.com", "Sec-Fetch-Site": "same-origin"}, 200),  # By a proxy.
    ],
    ids=str,
)
def test_only_this_machine_and_our_own_page_may_call(client, headers, status):
    assert client.url.startswith("http://127.0.0.1:")
    assert client.post("/predict", headers, inputs="art1").status == status


def test_a_key_guards_all_but_health_metrics_and_the_page(start, folder, monkeypatch):
    monkeypatch.setenv("OWNWORDS_API_KEY", "sesame\n")
    client = start(folder)
    assert [client.get(path).status for path in ("/health", "/metrics", "/")] == [200] * 3
    assert [client.get(path).status for path in ("/info", "/openapi.json")] == [401] * 2
    for given_key in ("", "Bearer", "Bearer sesam", "Basic sesame", "Bearer sésame"):
        assert client.post("/", {"Authorization": given_key}, inputs="art1").status == 401

    hub = InferenceClient(client.url, token="sesame")
    assert hub.text_classification("art1 art2")[0].label == "art"
    with openai.OpenAI(base_url=f"{client.url}/v1", api_key="sesame") as right:
        assert right.embeddings.create(model="any", input="art1").data
        with pytest.raises(openai.AuthenticationError):
            right.with_options(api_key="wrong").embeddings.create(model="any", input="art1")


def test_an_empty_key_is_refused(folder, monkeypatch):
    monkeypatch.setenv("OWNWORDS_API_KEY", "")
    with pytest.raises(ownwords.InputError, match="OWNWORDS_API_KEY is empty"):
        ownwords.serve(folder, port=0)


def test_metrics_count_requests_and_name_no_unknown_path(start, folder):
    client = start(folder)
    client.post("/predict", inputs=[["art1"], ["art2"], ["zzz"]])
    client.post("/predict")
    client.get("/private")
    assert client.metric("ownwords_requests_total", path="/predict", status="200") == 1
    assert client.metric("ownwords_requests_total", path="/predict", status="422") == 1
    assert client.metric("ownwords_requests_total", path="other", status="404") == 1
    assert client.metric("ownwords_request_seconds_count", path="/predict") == 2
    assert client.metric("ownwords_texts_total", outcome="answered") == 2
    assert "private" not in client.get("/metrics").text


def test_the_schema_describes_each_body_in_place(client):
    paths = client.get("/openapi.json").json["paths"]
    for path, field in [("/predict", "inputs"), ("/embed", "inputs"), ("/v1/embeddings", "input")]:
        schema = paths[path]["post"]["requestBody"]["content"]["application/json"]["schema"]
        assert schema["required"] == [field]
        assert "$ref" not in json.dumps(schema)
