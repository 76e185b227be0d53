"""From what the user asked for to the list of candidates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, get_args

from ownwords.files.digests import digest
from ownwords.runtime.errors import InputError
from ownwords.runtime.methods import Method, find_method, methods_for
from ownwords.runtime.options import one_of, whole
from ownwords.vectors.plan import Start, TablePlan, Update

if TYPE_CHECKING:
    from ownwords.vectors.word_vectors import WordVectors


@dataclass(frozen=True, eq=False)
class Source:
    """Word vectors that the user gave."""

    name: str
    vectors: "WordVectors"
    seconds: float = 0.0  # Spent on loading them.

    @cached_property
    def digest(self) -> str:
        return digest(self.vectors.state())


def open_sources(given: Sequence[Any], options: Mapping[str, Any]) -> list[Source]:
    """Open paths or take `WordVectors`, and give each a name of its own."""
    from ownwords.vectors.word_vectors import WordVectors

    if not given and (idle := [k for k in ("dim", "member", "limit", "format") if options.get(k)]):
        raise InputError(
            f"The option {idle[0]} says how to open vectors. Give --vectors, or leave it out."
        )
    sources: list[Source] = []
    for item in given:
        started, ready = perf_counter(), isinstance(item, WordVectors)
        if not ready and not isinstance(item, str | Path):
            raise InputError(
                f"Vectors cannot be a {type(item).__name__}. Give a path or WordVectors."
            )
        vectors = item if ready else WordVectors.load(item, **options)
        name = "vectors" if ready else Path(item).name
        for suffix in (".gz", ".zip", ".txt", ".vec", ".bin"):
            name = name.removesuffix(suffix)
        if not name or any(source.name == name for source in sources):
            name = f"{name or 'vectors'} {len(sources) + 1}"
        sources.append(Source(name, vectors, perf_counter() - started))
    return sources


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    method: Method
    source: Source | None = None
    plan: TablePlan | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def cost(self) -> int:
        extra = {"in-domain": 8, "adapted": 12}.get(self.plan.start, 0) if self.plan else 0
        return self.method.cost + extra + bool(self.plan and self.plan.update != "frozen")

    @property
    def description(self) -> str:
        parts = [self.method.summary]
        if self.plan:
            parts.append(f"{self.plan.start} start, {self.plan.update} rows")
        return "; ".join([*parts, f"vectors: {self.source.name}"] if self.source else parts)

    @property
    def identity(self) -> str:
        """Differs whenever the candidate's results could."""
        vectors = self.source and self.source.digest
        return repr((self.method.name, vectors, self.plan, sorted(self.options.items())))


def listed(value: Any) -> list[Any]:
    """Return an option that may be absent, single or several as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _plans(starts: list[str], updates: list[str], have_vectors: bool) -> list[TablePlan]:
    for name, values, kind in (("start", starts, Start), ("update", updates, Update)):
        for value in values:
            one_of(name, value, get_args(kind))
    pairs = [
        (start, update)
        for start in starts or ["random", *["pretrained"] * have_vectors]
        for update in updates or ["frozen", "tuned"][start == "random" :]
    ]
    # Among other combinations the impossible one is passed over; alone, it is refused.
    possible = [pair for pair in pairs if pair != ("random", "missing")]
    plans = [TablePlan(*pair) for pair in dict.fromkeys(possible or pairs)]
    if not have_vectors and (needy := next((p for p in plans if p.needs_vectors), None)):
        raise InputError(f"The {needy.start} start needs vectors. Give some with --vectors.")
    return plans


def _variants(method: Method, sources: list[Source], plans: list[TablePlan]) -> Iterator[Candidate]:
    if method.takes == "vectors":
        if not sources:
            raise InputError(f"The method {method.name} needs vectors. Give some with --vectors.")
        for given in sources:
            yield Candidate(method.name + f" ({given.name})" * (len(sources) > 1), method, given)
    elif method.takes == "plan":
        for plan in plans:
            for source in sources if plan.needs_vectors else [None]:
                named = [source.name] if source and len(sources) > 1 else []
                name = f"{method.name} ({', '.join([plan.start, plan.update, *named])})"
                yield Candidate(name, method, source, plan)
    else:
        yield Candidate(method.name, method)


def choose_candidates(
    names: list[str],
    sources: list[Source],
    starts: list[str],
    updates: list[str],
    epochs: int | None,
    wide: bool,
) -> list[Candidate]:
    """`auto` is the methods that need only texts, plus those that the other options call for.

    With `wide`, as in a comparison, it always includes NBOW.
    """
    called_for = {
        "vectors": bool(sources),
        "plan": bool(wide or sources or starts or updates or epochs),
    }
    automatic = [m for m in methods_for("classify") if m.auto and called_for.get(m.takes, True)]
    methods = [
        m for n in names for m in (automatic if n == "auto" else [find_method("classify", n)])
    ]
    if not methods:
        raise InputError("No method was given. Name one, or use 'auto'.")
    plans = _plans(starts, updates, bool(sources))
    candidates = [c for method in dict.fromkeys(methods) for c in _variants(method, sources, plans)]
    if (starts or updates or epochs) and not any(candidate.plan for candidate in candidates):
        raise InputError(
            "None of these methods has a start, an update or epochs. Add --method nbow."
        )
    if sources and not any(candidate.source for candidate in candidates):
        raise InputError(
            "No candidate would use the vectors. Add --method mean, or --method nbow with a "
            "pretrained start."
        )
    if epochs is not None:
        options = {"epochs": whole("The number of epochs", epochs)}
        candidates = [replace(c, options=options) if c.plan else c for c in candidates]
    return candidates
