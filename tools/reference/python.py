"""python.md, from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import ownwords
from tools.reference.markdown import joined, link, table

# The comment keeps Ruff from giving each parameter of a signature a line of its own.
HEAD = """<!-- fmt:off -->
# Python API

Import these names from `ownwords`. They, and the methods and attributes named here, are the public
interface; every module beneath is internal. The estimators follow scikit-learn, so they also have
`get_params`, `set_params` and its metadata routing. `random_state` and `n_jobs` are the commands'
`--seed` and `--threads`. The library prints nothing: it logs to the logger `ownwords`.
"""
JOBS = {
    "Classify texts": ["TextClassifier", "load", "compare", "Comparison"],
    "Explore and label": ["topics", "Topics", "label", "Suggester", "audit", "Audit"],
    "Search and match": ["SearchIndex", "duplicates", "Duplicates", "similarity"],
    "Serve a model": ["serve", "Server"],
    "Text vectors": ["TextEmbedder", "TextEncoder", "probe", "senses"],
    "Word vectors": [
        *("WordVectors", "SkipGram", "CBOW", "Subword", "GloVe", "Doc2VecC", "adapt_vectors"),
        *("check_adaptation", "vector_coverage", "evaluate_vectors", "plot_vectors"),
    ],
    "Language models": ["LanguageModel", "compare_language_models"],
    "Errors": ["InputError"],
}
# Only the library makes these, so their constructors are not public.
RESULTS = "Audit", "Comparison", "Duplicates", "Server", "Topics"
# The methods that a user needs first. The others follow in the order of the alphabet.
_FIRST = (
    *("load", "fit", "predict", "predict_proba", "predict_frame", "transform", "search"),
    *("query", "update", "most_similar", "evaluate", "save"),
)
_INTERNAL = re.compile(r"_.*|state|from_state|take|set_\w+_request")
_SECTION = re.compile(r"(?m)^(\w+)\n-+\n")
_ENTRY = re.compile(r"(?m)^(\S.*)\n((?: {4}.*\n?)+)")
_WIDTH = 80


def parameters(thing: Any) -> list[str] | None:
    """Return the parameters as they are written, without types; None if it is not to be called."""
    if isinstance(thing, property) or thing is ownwords.InputError or thing.__name__ in RESULTS:
        return None
    written: list[str] = []
    for parameter in inspect.signature(thing).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in written:
            written.append("*")
        if parameter.name != "self":
            written.append(str(parameter.replace(annotation=parameter.empty)))
    return written


def members(thing: Any) -> dict[str, Any]:
    """Return the public methods and properties that we wrote, by name."""
    ours = [k for k in getattr(thing, "__mro__", ()) if k.__module__.startswith("ownwords")]
    names = {name for k in ours for name in vars(k) if not _INTERNAL.fullmatch(name)}
    return {name: getattr(thing, name) for name in sorted(names)}


def _signature(name: str, thing: Any) -> str:
    """Write the call on one line if it fits, and else as an indented block."""
    if (own := parameters(thing)) is None:
        return ""
    own = [parameter.replace("'", '"') for parameter in own]
    call = f"{name}({', '.join(own)})"
    if len(call) > _WIDTH:
        lines = ["   "]
        for parameter in own:
            if len(lines[-1]) + len(parameter) + 2 > _WIDTH:
                lines.append("   ")
            lines[-1] += f" {parameter},"
        call = "\n".join([f"{name}(", *lines, ")"])
    return f"```py\n{call}\n```"


def _docstring(thing: Any) -> tuple[str, dict[str, list[list[str]]]]:
    """Return the opening text, and each section's entries. Mentions of pages become links."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = re.sub(r"docs/([\w/-]+\.md)", r"[\1](../\1)", text)
    text = re.sub(r"`[^`]*`|<", lambda found: "&lt;" if found[0] == "<" else found[0], text)
    opening, *rest = _SECTION.split(text)
    sections = {}
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        if _ENTRY.sub("", body).strip():
            raise ValueError(f"Under {title}, {thing} has text that belongs to no entry.")
        sections[title] = [
            [", ".join(f"`{name}`" for name in names.split(", ")), meaning]
            for names, meaning in _ENTRY.findall(body)
        ]
    return opening, sections


def _described(thing: Any, properties: list[list[str]]) -> Iterator[str]:
    opening, sections = _docstring(thing)
    yield opening
    if "Parameters" in sections:
        yield table(["Parameter", "Meaning"], sections.pop("Parameters"))
    if attributes := sections.pop("Attributes", []) + properties:
        yield table(["Attribute", "Meaning"], attributes)
    for title, entries in sections.items():
        yield table([title, "Meaning"], entries)


def _heading(name: str) -> str:
    """Keep `Topics` and `topics` apart, since anchors have no capitals."""
    return f"{name} objects" if name in RESULTS else name


def _blocks(name: str, shown: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Describe a public name. `shown` has the methods of the classes that came before it."""
    thing = getattr(ownwords, name)
    own = members(thing)
    methods = {key: member for key, member in own.items() if not isinstance(member, property)}
    properties = [[f"`{key}`", _docstring(own[key])[0]] for key in own if key not in methods]
    yield from (f"### {_heading(name)}", _signature(name, thing), *_described(thing, properties))
    if twin := next((other for other in shown if methods and shown[other] == methods), None):
        yield f"Its methods are those of {link(twin, f'`{twin}`')}."
        return
    shown[name] = methods
    for key in sorted(methods, key=lambda key: (*_FIRST, key).index(key)):
        yield from (f"#### {name}.{key}", _signature(key, methods[key]))
        yield from _described(methods[key], [])


def _summary(name: str) -> str:
    """Return the first sentence of the docstring, without any pointer to another page."""
    first_line = _docstring(getattr(ownwords, name))[0].partition("\n")[0]
    return re.split(r"\. |; see ", first_line)[0].removesuffix(".")


def page() -> str:
    if unplaced := set(ownwords.__all__) ^ {name for names in JOBS.values() for name in names}:
        raise ValueError(f"JOBS and ownwords.__all__ differ in {sorted(unplaced)}.")
    contents = [
        [link(job) if name == names[0] else "", link(_heading(name), f"`{name}`"), _summary(name)]
        for job, names in JOBS.items()
        for name in names
    ]
    blocks, shown = [HEAD, table(["Job", "Name", "What it is for"], contents)], {}
    for job, names in JOBS.items():
        blocks.append(f"## {job}")
        for name in names:
            blocks += _blocks(name, shown)
    return joined(blocks)
