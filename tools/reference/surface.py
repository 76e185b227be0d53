"""The public surface, as tests/api/surface.txt pins it."""

import ownwords
from tools.reference.commands import commands, default_of, flags
from tools.reference.python import members, signature


def lines() -> list[str]:
    """Return a line for each public name, argument and default."""
    found = []
    for name in ownwords.__all__:
        thing = getattr(ownwords, name)
        found.append(name + signature(thing))
        found += [f"{name}.{own}{signature(member)}" for own, member in members(thing)]
    for name, _, arguments in commands():
        words = (
            "/".join(flags(a)) + (f"={default_of(a)}" if default_of(a) else "") for a in arguments
        )
        found.append(" ".join([name, *words]))
    return found
