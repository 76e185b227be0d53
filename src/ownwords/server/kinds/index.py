"""Search in an index."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar

from pydantic import AliasChoices, Field, SkipValidation

from ownwords.explore.search.excerpts import excerpt
from ownwords.explore.search.index import Hit, Index
from ownwords.jobs.explore.search import SearchOptions, checked_options, search, search_like
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import called_from, option
from ownwords.server.errors import RequestError
from ownwords.server.kinds.base import SAMPLE_TEXTS, RequestBody, Served, checked_texts
from ownwords.server.metrics import ServerMetrics
from ownwords.server.options import ServeOptions

MAX_RESULTS = 10_000  # For all the queries of one request.
_NUMBERS_A_RESULT = 100  # A passage takes about as long to write.


@dataclass(frozen=True, eq=False)
class _Searching:
    index: Index
    metrics: ServerMetrics
    options: SearchOptions
    by_id: bool  # Whether its texts are ids, to find others like them.
    with_excerpts: bool

    @property
    def slowness(self) -> int:
        return self.index.slowness(*checked_options(self.index, self.options))

    @property
    def numbers(self) -> int:
        return self.options.top_k * _NUMBERS_A_RESULT

    def __call__(self, texts: list[str]) -> list[bytes]:
        if self.by_id:
            found = [search_like(self.index, wanted, self.options) for wanted in texts]
        else:
            found = search(self.index, texts, self.options)
        if without_result := found.count([]):
            self.metrics.texts("no result").inc(without_result)
        self.metrics.texts("searched").inc(len(texts) - without_result)
        return [self._json(text, hits) for text, hits in zip(texts, found, strict=True)]

    def _json(self, text: str, hits: list[Hit]) -> bytes:
        entries: list[dict[str, Any]] = [{"rank": rank, **hit} for rank, hit in enumerate(hits, 1)]
        if self.with_excerpts:
            terms, query = self.index.keywords.terms, "" if self.by_id else text
            for entry in entries:
                entry["excerpt"] = excerpt(terms, query, entry["text"])
        return json.dumps(entries, separators=(",", ":")).encode()


class SearchRequest(RequestBody):
    """Return the best texts for a query, or those most like the one with an id.

    The answer is a list of hits, best first; a list of queries gets a list of such lists. A hit has
    its `rank` from 1, the text's `id`, its `row` from 0, the `score`, the passage that matched as
    `text`, and the row's other `columns`.
    """

    query: SkipValidation[str | list[str] | None] = Field(
        None, validation_alias=AliasChoices("query", "inputs")
    )
    """One query, or a list of them. It may also be named `inputs`."""
    like: str | int | None = None
    """The id of a text in the index, in place of a query."""
    top_k: int = Field(
        10,
        ge=1,
        description=f"The most hits for a query. A request may ask for {MAX_RESULTS:,} in all.",
    )
    vector_weight: float | None = Field(None, ge=0, le=1)
    """The vectors' share of a score: 0 is keywords only. By default, the index's own."""
    excerpts: bool = False
    """Give each hit an `excerpt`: a list of pieces of text, of which every second one is a word
    that matched."""

    def texts(self) -> list[str]:
        """Take one query, a list of them, or one id."""
        if (self.query is None) == (self.like is None):
            raise RequestError(422, 'Send `query` or `like`, as in {"query": "some words"}.')
        texts = checked_texts("query", self.query) if self.like is None else [str(self.like)]
        if len(texts) * self.top_k > MAX_RESULTS:
            raise RequestError(
                413,
                f"That is over the limit of {MAX_RESULTS:,} results in one request. Lower `top_k`, "
                "or send fewer queries at a time.",
            )
        return texts

    def work(self, served: Any) -> _Searching:
        """Refuse a weight for vectors that the index lacks."""
        options = SearchOptions(top_k=self.top_k, vector_weight=self.vector_weight)
        with called_from("python"):  # A request spells its fields as Python does.
            checked_options(served.index, options)
        return served.searching(options, self.like is not None, self.excerpts)

    def reply(self, served: Any, answers: list[bytes]) -> bytes:
        """A list of queries gets a list of lists."""
        return super().reply(served, answers) if isinstance(self.query, list) else answers[0]


class ServedIndex(Served):
    """An index that `index` saved."""

    kind = "search"
    noun = "a search index"
    takes = (Index,)
    routes: ClassVar[Mapping[str, type[RequestBody]]] = {"/search": SearchRequest}

    def __init__(self, model: Index, options: ServeOptions, metrics: ServerMetrics) -> None:
        for name in ("precision", "class_weight", "tokenizer"):
            if getattr(options, name) is not None:
                raise InputError(f"This is a search index. Leave {option(name)} out.")
        self.index = index = model.on(options.device)
        self.searching = lru_cache(64)(partial(_Searching, index, metrics))
        search(index, SAMPLE_TEXTS, SearchOptions())  # To warm up.
        search_like(index, index.collection.id(0), SearchOptions())
        excerpt(index.keywords.terms, *SAMPLE_TEXTS)

    def describe(self) -> dict[str, object]:
        """Give its numbers of `texts` and `passages`, and its `columns` and `language`.

        `method` is the encoder's, `vector_weight` is the default, `exact` is false where a graph
        finds the nearest vectors, and `max_results` is the limit for one request.
        """
        index, vectors = self.index, self.index.vectors
        return {
            "texts": len(index),
            "passages": len(index.collection.passages),
            "columns": index.collection.columns,
            "language": index.keywords.terms.language,
            "method": None if vectors is None else vectors.encoder.method,
            "vector_weight": index.vector_weight(None),
            "exact": vectors is None or vectors.graph is None,
            "max_results": MAX_RESULTS,
        }
