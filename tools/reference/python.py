"""python.md, from the docstrings of the public names."""

import inspect
import re
from typing import Any

import ownwords

INTERNAL = "state", "from_state", "take", "set_fit_request", "set_score_request"
HEAD = """# Python API

Import these names from `ownwords`. They, and the methods and attributes named here, are the public
interface; every module beneath is internal. The estimators follow scikit-learn, so they also have
`get_params` and `set_params`. `random_state` and `n_jobs` are the commands' `--seed` and
`--threads`. The library prints nothing: it logs to the logger `ownwords`.
"""


def signature(thing: Any) -> str:
    if isinstance(thing, property) or thing is ownwords.InputError:
        return ""
    own = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in own if p.name != "self"]
    return "(...)" if thing is ownwords.Comparison else str(inspect.Signature(bare))


def members(thing: Any) -> list[tuple[str, Any]]:
    ours = [k for k in getattr(thing, "__mro__", ()) if k.__module__.startswith("ownwords")]
    names = {name for k in ours for name in vars(k) if name[0] != "_" and name not in INTERNAL}
    return [(name, getattr(thing, name)) for name in sorted(names)]


def described(thing: Any) -> str:
    """Turn a docstring's sections into lists, and its mentions of pages into links."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = re.sub(r"(?m)^(\w+)\n-+$", r"**\1**\n", text)
    text = re.sub(r"(?m)^([\w, ]+)\n {4}", r"- `\1`: ", text)
    return re.sub(r"docs/([\w/-]+\.md)", r"[\1](../\1)", text).replace("<", "&lt;")


def page() -> str:
    parts = [HEAD]
    for name in ownwords.__all__:
        thing = getattr(ownwords, name)
        parts += [f"## {name}\n", f"`{name}{signature(thing)}`\n", described(thing) + "\n"]
        for own, member in members(thing):
            parts.append(f"**`.{own}{signature(member)}`**\n{described(member)}".strip() + "\n")
    return "\n".join(parts)
