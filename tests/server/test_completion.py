import pytest

import ownwords


@pytest.fixture
def served(start, saved):
    path, kept = saved("format-2/lm-everyday-ngram")
    return start(path), ownwords.load(path), list(kept["completions"])


def test_the_server_completes_as_python_does(served):
    client, model, prompts = served
    expected = [model.complete(prompt, 3, partial=True) for prompt in prompts]
    assert client.post("/complete", prompt=prompts, partial=True, top_k=3).json == expected
    assert client.post("/complete", prompt="").json == model.complete("")
    assert client.post("/complete", prompt="zq", partial=True).json == []
    assert client.get("/info").json["model_type"]["completion"]["method"] == "ngram"


def test_a_bad_request_is_refused_with_its_cause(served):
    client, _, _ = served
    for body, cause in [
        ({}, "prompt"),
        ({"prompt": 1}, "prompt"),
        ({"prompt": "", "top_k": 0}, "top_k"),
    ]:
        reply = client.post("/complete", **body)
        assert (reply.status, cause in reply.json["error"]) == (422, True)


def test_an_arpa_file_is_served(served, start, tmp_path):
    _, model, _ = served
    model.save(tmp_path / "model.arpa.gz")
    reply = start(tmp_path / "model.arpa.gz").post("/complete", prompt="Very fri", partial=True)
    assert reply.json[0]["text"] == "Very friendly"
