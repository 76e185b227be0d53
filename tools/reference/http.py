"""http.md, from the OpenAPI schema that the server gives for each kind of model."""

import json
from collections.abc import Iterator
from typing import Any

from ownwords.server.app import describing_app
from ownwords.server.kinds.base import Served
from ownwords.server.live import KINDS
from ownwords.server.metrics import ServerMetrics
from tools.reference.markdown import joined, link, table

Schema = dict[str, Any]

HEAD = """# HTTP API

[`ownwords serve`](../how-to/serving.md) answers on these paths. Which ones it has depends on the
model. A running server gives the same description at `GET /openapi.json`.

A request's body is a JSON object in UTF-8, and a field that is not listed here is ignored. Labels
and vectors follow the protocol of Hugging Face's text-embeddings-inference, and `/v1/embeddings`
follows OpenAI's.
"""
EVERY_SERVER = """## Every server

If `OWNWORDS_API_KEY` is set, a request needs the header `Authorization: Bearer KEY`. Only
`/health`, `/metrics` and the page need none.

### GET /

A page on which to try the model.
"""
ERRORS = """## Errors

A refusal's body is `{"error": "the cause and the remedy", "error_type": "Validation"}`. Under
`/v1/` it has OpenAI's shape, and 422 becomes 400. No text is logged, or quoted in an error. A path
that the model lacks gets 404, and the wrong method 405.
"""
METRICS = """## Metrics

`GET /metrics` gives these, and on Linux Prometheus's usual figures for the process.
"""
_TYPES = {"integer": "whole number", "boolean": "true or false"}
_BOUNDS = {"minimum": "from", "maximum": "to", "exclusiveMaximum": "to under"}


def schema_of(kind: type[Served]) -> Schema:
    return describing_app(kind, dict, ServerMetrics()).openapi()


def operations(schema: Schema, method: str) -> dict[str, Schema]:
    return {path: own[method] for path, own in schema["paths"].items() if method in own}


def body_of(operation: Schema) -> Schema:
    return operation["requestBody"]["content"]["application/json"]["schema"]


def metrics() -> Iterator[tuple[str, str, tuple[str, ...], str]]:
    """Yield the name, type, labels and meaning of each of our own metrics."""
    # A metric that has counted nothing yet shows its labels nowhere else.
    for collector in ServerMetrics().registry._collector_to_names:
        for family in collector.describe() if hasattr(collector, "describe") else ():
            name = family.name + "_total" * (family.type == "counter")
            yield name, family.type, collector._labelnames, family.documentation


def _type(field: Schema) -> str:
    if "anyOf" in field:
        return ", or ".join(_type(one) for one in field["anyOf"] if one.get("type") != "null")
    if "enum" in field:
        return " or ".join(f"`{json.dumps(value)}`" for value in field["enum"])
    if field["type"] == "array":
        first, space, rest = _type(field["items"]).partition(" ")
        return f"list of {first}s{space}{rest}"
    bounds = (f" {word} {field[key]:,g}" for key, word in _BOUNDS.items() if key in field)
    return _TYPES.get(field["type"], field["type"]) + "".join(bounds)


def _field_rows(operation: Schema) -> Iterator[list[str]]:
    body = body_of(operation)
    for name, field in body["properties"].items():
        if "description" not in field:
            raise ValueError(f"Give {body['title']}.{name} a docstring, on the line below it.")
        default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
        default = "required" if name in body.get("required", ()) else default
        yield [f"`{name}`", _type(field), default, field["description"]]


def _kind_blocks(schema: Schema, title: str, shown: list[tuple[Schema, str]]) -> Iterator[str]:
    """Describe a kind's paths. One that is in `shown` already gets a link to where it is."""
    yield from (f"## {title}", schema["info"]["description"])
    repeated = []
    for path, operation in operations(schema, "post").items():
        if earlier := next((heading for seen, heading in shown if seen == operation), None):
            repeated.append([f"`POST {path}`", link(earlier, f"`{earlier}`")])
    if repeated:
        yield table(["Path", "Is described under"], repeated)
    for path, operation in operations(schema, "post").items():
        if not any(seen == operation for seen, _ in shown):
            shown.append((operation, f"POST {path}"))
            yield from (f"### POST {path}", operation["description"])
            yield table(["Field", "Type", "Default", "Meaning"], _field_rows(operation))


def page() -> str:
    schemas = {kind.noun.capitalize(): schema_of(kind) for kind in KINDS}
    contents = [
        [link(title), ", ".join(f"`POST {path}`" for path in operations(schema, "post"))]
        for title, schema in schemas.items()
    ]
    first = next(iter(schemas.values()))
    common = operations(first, "get")
    contents.append([link("Every server"), ", ".join(f"`GET {path}`" for path in ["/", *common])])

    blocks, shown = [HEAD, table(["Model", "Paths"], contents)], []
    for title, schema in schemas.items():
        blocks += _kind_blocks(schema, title, shown)
    blocks.append(EVERY_SERVER)
    for path, operation in common.items():
        blocks += [f"### GET {path}", operation["description"]]
    responses = shown[0][0]["responses"]
    refusals = [[status, one["description"]] for status, one in responses.items() if status > "200"]
    counted = [
        [f"`{name}`", kind, ", ".join(f"`{label}`" for label in labels), meaning]
        for name, kind, labels, meaning in metrics()
    ]
    blocks += [ERRORS, table(["Status", "Cause"], refusals)]
    return joined([*blocks, METRICS, table(["Name", "Type", "Labels", "Meaning"], counted)])
