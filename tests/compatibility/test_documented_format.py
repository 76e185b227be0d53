"""model-folder.md and the fixtures have the same keys, of the same types and format versions."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from ownwords.storage import manifest
from ownwords.storage.folder import load_folder

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/reference/model-folder.md").read_text("utf-8")
MANIFESTS = {
    path.parent: json.loads(path.read_bytes())
    for path in sorted(ROOT.glob("tests/fixtures/format-*/*/ownwords.json"))
}
LINK = re.compile(r"\[[^\]]+\]\(#([\w-]+)\)")
ARRAY = re.compile(r"`(\w+)\[(.+)\]`")
PLAIN = {
    "string": (str,),
    "boolean": (bool,),
    "whole number": (int,),
    "number": (int, float),
    "label": (str, int, float, bool),
    "null": (type(None),),
    "object": (dict,),
}


class Key(NamedTuple):
    types: str
    optional: bool
    since: int


def sections():
    """Return each section's text by its anchor."""
    parts = re.split(r"(?m)^#+ (.*)\n", PAGE)
    anchors = (re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in parts[1::2])
    return dict(zip(anchors, parts[2::2], strict=True))


def keys_in(section):
    rows = re.findall(r"(?m)^\| (`.+?`) \| (optional )?([^|]+) \| (\d) \|", section)
    return {
        name: Key(types, bool(optional), int(since))
        for names, optional, types, since in rows
        for name in re.findall(r"`(\w+)`", names)
    }


SECTIONS = sections()
TABLES = {anchor: keys for anchor, text in SECTIONS.items() if (keys := keys_in(text))}


def tables_under(anchor):
    """A section has a table of keys, or one that links to the sections that may apply."""
    if anchor in TABLES:
        return [anchor]
    rows = "\n".join(re.findall(r"(?m)^\|.*", SECTIONS[anchor]))
    return [table for target in LINK.findall(rows) for table in tables_under(target)]


def described(value, types, where):
    """Return the (table, key) of everything within a value, which must be of one of the types."""
    for option in types.split(" or "):
        if option.startswith("list of "):
            if isinstance(value, list):
                inner = option.removeprefix("list of ")
                return {key for item in value for key in described(item, inner, f"{where}[]")}
        elif link := LINK.fullmatch(option):
            if isinstance(value, dict):
                return described_object(value, link[1], where)
        elif is_of_type(value, option):
            return set()
    raise AssertionError(f"{where} is {value!r:.60}, and the page says {types}.")


def is_of_type(value, option):
    if array := ARRAY.fullmatch(option):
        layout = array[1], array[2].count(",") + 1
        return isinstance(value, np.ndarray) and (value.dtype.name, value.ndim) == layout
    if option == "named arrays":
        return isinstance(value, dict) and all(type(v) is np.ndarray for v in value.values())
    return type(value) in PLAIN[option]


def described_object(value, anchor, where):
    for table in tables_under(anchor):
        keys = TABLES[table]
        if {name for name in keys if not keys[name].optional} <= value.keys() <= keys.keys():
            inner = (described(value[name], keys[name].types, f"{where}.{name}") for name in value)
            return {(table, name) for name in value}.union(*inner)
    raise AssertionError(f"No table under #{anchor} has the keys of {where}: {sorted(value)}.")


def keys_of(folder):
    kind = MANIFESTS[folder]["kind"]
    return described_object(load_folder(folder, kind), kind, folder.name)


def test_the_page_and_the_fixtures_have_the_same_keys_since_the_same_versions():
    versions = defaultdict(set)
    for folder, content in MANIFESTS.items():
        for key in keys_of(folder):
            versions[key].add(content["format_version"])
    stated = {(table, name): key.since for table in TABLES for name, key in TABLES[table].items()}
    assert {key: min(found) for key, found in versions.items()} == stated


@pytest.mark.parametrize(
    "change", [{"novelty": 1}, {"counts": "many"}, {"vectors": np.zeros(3, np.float32)}], ids=str
)
def test_an_unknown_key_or_type_would_be_noticed(change):
    state = load_folder(ROOT / "tests/fixtures/format-1/vectors", "vectors")
    with pytest.raises(AssertionError, match=next(iter(change))):
        described_object(state | change, "vectors", "state")


def test_the_sample_manifest_is_a_real_one():
    sample = json.loads(re.search(r"(?s)```json\n(.*?)```", PAGE)[1])
    assert sample in MANIFESTS.values()
    assert all(f"`{key}`" in SECTIONS["the-manifest"] for key in [*sample, *sample["arrays"]])


def test_each_fixture_lies_under_the_version_that_it_would_be_given_today():
    for folder, content in MANIFESTS.items():
        version = manifest.format_version_of(content["kind"], content["state"])
        assert (version, f"format-{version}") == (content["format_version"], folder.parent.name)


def test_whatever_raises_the_format_version_has_a_fixture_and_is_on_the_page(monkeypatch):
    rules = manifest._RULES
    singles = [rule._replace(values=(value,)) for rule in rules for value in rule.values]
    for rule in [*singles, *(rule for rule in rules if not rule.values)]:
        monkeypatch.setattr(manifest, "_RULES", [rule])
        versions = (manifest.format_version_of(m["kind"], m["state"]) for m in MANIFESTS.values())
        assert rule.version in versions, f"No fixture has {rule}."
        assert all(f"`{name}`" in SECTIONS["format-versions"] for name in (rule.key, *rule.values))
