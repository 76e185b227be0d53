"""The public surface, as tests/api/surface.txt pins it: names, arguments and their defaults."""

import json
from collections.abc import Iterator
from typing import Any

import ownwords
from ownwords.server.live import KINDS
from tools.reference import commands, http, python


def lines() -> list[str]:
    return [*_python_lines(), *_command_lines(), *_http_lines()]


def _python_lines() -> Iterator[str]:
    for name in ownwords.__all__:
        thing = getattr(ownwords, name)
        yield _call(name, thing)
        yield from (_call(f"{name}.{key}", own) for key, own in python.members(thing).items())


def _call(name: str, thing: Any) -> str:
    parameters = python.parameters(thing)
    return name if parameters is None else f"{name}({', '.join(parameters)})"


def _command_lines() -> Iterator[str]:
    for command in commands.commands([]):
        words = [command.name]
        for option in command.options:
            words.append("/".join(option.flags) + (f"={option.default}" if option.default else ""))
        yield " ".join(words)


def _http_lines() -> Iterator[str]:
    for kind in KINDS:
        schema = http.schema_of(kind)
        yield " ".join(["http", kind.kind, "GET", *http.operations(schema, "get")])
        for path, operation in http.operations(schema, "post").items():
            words = ["http", kind.kind, "POST", path]
            for name, field in http.body_of(operation)["properties"].items():
                default = field.get("default")
                words.append(name if default is None else f"{name}={json.dumps(default)}")
            yield " ".join(words)
    for name, kind, labels, _ in http.metrics():
        yield " ".join(["metric", name, kind, *labels])
