"""`SearchIndex`: the commands `index` and `search`, for programs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

from ownwords.explore.search.collection import Record
from ownwords.explore.search.index import Hit, Index
from ownwords.jobs.explore import search as job
from ownwords.runtime.errors import InputError
from ownwords.runtime.threads import computing
from ownwords.tables.columns import as_cells, as_texts

_END = object()


class SearchIndex:
    """Texts that can be searched by their keywords and by vectors; see docs/how-to/search.md.

    Making one learns an encoder from the texts, unless one is given. A result is a dict with `id`,
    `score`, `text` (the passage that matched), `row` (from 0) and `columns`.

    Parameters
    ----------
    X
        The texts.
    ids
        A string or a whole number for each text. By default, row numbers from 1.
    columns
        Whatever else to give back with each text: a data frame, or a dict of columns.
    encoder
        What makes the vectors: anything that `TextEmbedder` takes.
    transformer
        A transformer's hub name or folder, or "auto", whose vectors join the learned ones.
    keywords_only
        Make no vectors, which is much quicker.
    language
        The language to stem words in, such as "german", or "none". By default, told from X.
    device, random_state, n_jobs
        How to run, as in `TextClassifier`.
    """

    __module__ = "ownwords"  # The name under which it is pickled.

    def __init__(
        self,
        X: Iterable[str],
        *,
        ids: Iterable[Any] | None = None,
        columns: Any = None,
        encoder: Any = None,
        transformer: Any = None,
        keywords_only: bool = False,
        language: str | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        from ownwords.api.base import unwrapped
        from ownwords.jobs.explore.index import IndexOptions, build_index

        options = IndexOptions(
            encoder=unwrapped(encoder),
            transformer=unwrapped(transformer),
            keywords_only=keywords_only,
            language=language,
            device=device,
            seed=random_state,
            threads=n_jobs,
        )
        self._index = build_index(_records(X, ids, columns), ids is not None, options)
        self._device, self._threads = device, n_jobs

    @classmethod
    def _of(cls, index: Index) -> Self:
        made = object.__new__(cls)
        made._index, made._device, made._threads = index, "auto", None
        return made

    def _trained(self) -> Index:
        return self._index

    def __len__(self) -> int:
        return len(self._index)

    def add(
        self, X: Iterable[str], *, ids: Iterable[Any] | None = None, columns: Any = None
    ) -> Self:
        """Add texts, without learning anew. One whose id and text are there already is left out.

        Parameters
        ----------
        X, ids, columns
            As for a new index.
        """
        from ownwords.jobs.explore.index import IndexOptions, build_index

        options = IndexOptions(device=self._device, threads=self._threads)
        self._index = build_index(_records(X, ids, columns), ids is not None, options, self._index)
        return self

    def search(
        self, query: str, top_k: int = 10, *, vector_weight: float | None = None
    ) -> list[Hit]:
        """Return the best texts for a query, best first; none if it has no known word.

        Parameters
        ----------
        query
            What to look for.
        top_k
            The most results.
        vector_weight
            The vectors' share of a score, from 0 for keywords only to 1 for vectors only.
        """
        if not isinstance(query, str):
            raise InputError(
                f"The query is a {type(query).__name__}. Give a string, or call `search_many`."
            )
        options = job.SearchOptions(top_k=top_k, vector_weight=vector_weight)
        return job.search(self._index, [query], options)[0]

    def search_many(
        self, queries: Iterable[str], top_k: int = 10, *, vector_weight: float | None = None
    ) -> list[list[Hit]]:
        """Return what `search` would for each query, in much less time."""
        options = job.SearchOptions(top_k=top_k, vector_weight=vector_weight)
        with computing(self._threads) as workers:
            batches = job.search_rows(self._index, as_texts(queries, "queries"), options, workers)
            return [hits for _, found in batches for hits in found]

    def like(
        self, id: str | int, top_k: int = 10, *, vector_weight: float | None = None
    ) -> list[Hit]:
        """Return the other texts that are most like the one with this id."""
        options = job.SearchOptions(top_k=top_k, vector_weight=vector_weight)
        return job.search_like(self._index, id, options)

    def save(self, path: str | Path) -> None:
        """Write a folder, for `ownwords.load` and for the commands `search` and `serve`."""
        self._index.save(path)

    def __getstate__(self) -> dict[str, Any]:
        from ownwords.api.pickling import pack

        return {"index": pack(self._index), "device": self._device, "n_jobs": self._threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ownwords.api.pickling import unpack

        index = unpack(state["index"])
        assert isinstance(index, Index)
        self._device, self._threads = state["device"], state["n_jobs"]
        self._index = index.on(self._device)


def _records(X: object, ids: object, columns: Any) -> Iterator[Record]:
    given = {f"columns[{name!r}]": columns[name] for name in _names_of(columns)}
    names = [str(name) for name in _names_of(columns)]
    if ids is not None:
        given["ids"] = ids
    others = [as_cells(column, name) for name, column in given.items()]
    for text, *cells in zip_longest(as_texts(X), *others, fillvalue=_END):
        for name, cell in zip(given, cells, strict=True):
            if (cell is _END) != (text is _END):
                length = "shorter" if cell is _END else "longer"
                raise InputError(f"{name} is {length} than X. Give one value for each text.")
        row_id = None if ids is None else cells.pop()
        yield Record(text, row_id, dict(zip(names, cells, strict=True)))


def _names_of(columns: Any) -> list[Any]:
    if columns is None or isinstance(columns, Mapping):
        return list(columns or ())
    names = getattr(
        columns, "column_names", getattr(columns, "columns", None)
    )  # Arrow: the former.
    if names is None:
        raise InputError(
            f"`columns` is a {type(columns).__name__}. Give a data frame, or a dict of columns."
        )
    return list(names)
