"""`index`: make texts searchable, or add more of them to an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from ownwords.classify.training.given import GivenEncoder
from ownwords.encoders.mixture import EncoderMixture
from ownwords.explore.search.collection import Collection, Record
from ownwords.explore.search.index import Index, SourceColumns
from ownwords.explore.search.keywords import Keywords
from ownwords.explore.search.vectors import PassageVectors
from ownwords.jobs.opening import open_index
from ownwords.jobs.piles import PileOptions, learn_encoder, open_given
from ownwords.runtime.cluster import distributed
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import one_of, yes_or_no
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import computing
from ownwords.storage.folder import INDEX, check_target, save_folder
from ownwords.storage.manifest import read_manifest
from ownwords.storage.overwriting import refuse_replacing
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.table import Table, TextColumns, id_column, open_table, text_columns
from ownwords.tables.text_files import check_paths
from ownwords.text.languages import LANGUAGES

# The vectors' share of a score, as chosen on the development tasks of benchmarks/search_tasks.py.
_WEIGHT, _TRANSFORMER_WEIGHT, _MIXTURE_WEIGHT = 0.45, 0.7, 0.8
_CONTENT_SHARE = 0.25  # Of a cosine, beside a transformer, which does not know the texts' jargon.


@dataclass(frozen=True, kw_only=True)
class IndexOptions(PileOptions):
    """Also how words are stemmed, and whether and where the passages are embedded."""

    language: str | None = None
    keywords_only: bool = False
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class IndexTableOptions(IndexOptions):
    """Also how to read the table, and where the index is."""

    output: Path
    add: bool = False
    reading: ReadOptions = INFER


class IndexSummary(TypedDict):
    """What `--json` prints."""

    output: str
    added: int
    texts: int
    passages: int
    language: str
    encoder: str | None  # Its method.
    dim: int | None
    exact: bool


def build_index(
    records: Iterable[Record], has_ids: bool, options: IndexOptions, earlier: Index | None = None
) -> Index:
    """Return an index of the records, after those of an `earlier` one, which stays as it is."""
    _check(options, adding=earlier is not None)
    run = options.run()
    with computing(run.threads) as workers, distributed(options.scheduler, workers) as mapper:
        if earlier is None:
            collection = Collection.of(records, has_ids)
            passages, first = collection.passages, 0
            given = open_given(passages, options)
            keywords = Keywords.of(passages, options.language, workers)
            vectors = None if options.keywords_only else _no_vectors(passages, given, options, run)
        else:
            collection = Collection.of(records, has_ids, earlier.collection)
            if len(collection) == len(earlier):
                return earlier
            passages, first = collection.passages, len(earlier.collection.passages)
            keywords = Keywords.of(passages.starting_at(first), None, workers, earlier.keywords)
            vectors = earlier.on(run.device).vectors
        if vectors is not None:
            vectors = vectors.with_passages(passages.starting_at(first), mapper, workers.count)
    return Index(
        collection, keywords, vectors, SourceColumns() if earlier is None else earlier.source
    )


def index_table(texts: str, options: IndexTableOptions) -> IndexSummary:
    """Index a table's rows, or add them to the index that the output holds, and save it."""
    output, reading, earlier = options.output, options.reading, None
    check_paths([texts])
    check_target(output, INDEX)
    refuse_replacing(output, options.encoder, options.transformer)
    manifest = read_manifest(output) if options.add else None
    if options.add:
        earlier = open_index(output)
        reading = replace(reading, fitted_text=earlier.source.text)

    with open_table(texts, reading) as table:
        id_place = id_column(table, reading, None if earlier is None else earlier.source.id)
        if earlier is not None and earlier.collection.ids is None and reading.id is None:
            id_place = None
        text = text_columns(table, reading)
        index = build_index(_records(table, text, id_place), id_place is not None, options, earlier)
    if earlier is None:
        id_name = None if id_place is None else table.columns[id_place]
        index = replace(index, source=SourceColumns(text.names, id_name))
    if index is not earlier:
        save_folder(output, INDEX, index.state(), made_from=manifest)

    vectors = index.vectors
    return IndexSummary(
        output=str(output),
        added=len(index) - len(earlier or ()),
        texts=len(index),
        passages=len(index.collection.passages),
        language=index.keywords.terms.language,
        encoder=None if vectors is None else vectors.encoder.method,
        dim=None if vectors is None else vectors.encoder.dim,
        exact=vectors is None or vectors.graph is None,
    )


def _no_vectors(
    passages: Sequence[str], given: GivenEncoder | None, options: IndexOptions, run: Run
) -> PassageVectors:
    """Settle the encoder, and how much its vectors count."""
    if given is None:
        return PassageVectors.empty(learn_encoder(passages, run), _WEIGHT)
    if options.transformer is None:
        weight = _TRANSFORMER_WEIGHT if given.model.cacheable else _WEIGHT
        return PassageVectors.empty(given.model, weight)
    parts = [(given.model, 1 - _CONTENT_SHARE), (learn_encoder(passages, run), _CONTENT_SHARE)]
    return PassageVectors.empty(EncoderMixture(parts), _MIXTURE_WEIGHT)


def _records(table: Table, text: TextColumns, id_place: int | None) -> Iterator[Record]:
    others: dict[str, int] = {}
    for place, name in enumerate(table.columns):
        if place != id_place and place not in text.places:
            others[f"{name}_{place + 1}" if name in others else name] = place
    count = 0
    for row in table.rows:
        count += 1
        cells = {name: row[place] for name, place in others.items()}
        yield Record(text.text_of(row), None if id_place is None else row[id_place], cells)
    text.say_read(
        table, count, "" if id_place is None else f", ids from {table.columns[id_place]!r}"
    )


def _check(options: IndexOptions, adding: bool) -> None:
    if options.language is not None:
        one_of(option("language"), options.language, LANGUAGES)
    keywords_only = yes_or_no(option("keywords_only"), options.keywords_only)
    for name in ("encoder", "transformer", "language", "keywords_only"):
        value = getattr(options, name)
        if value is None or value is False:
            continue
        if adding:
            raise InputError(
                f"An index keeps the encoder and the language that it was made with. Leave "
                f"{option(name)} out, or make a new index."
            )
        if keywords_only and name in ("encoder", "transformer"):
            raise InputError(f"Give {option('keywords_only')} or {option(name)}, not both.")
