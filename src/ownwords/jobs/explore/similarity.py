"""`similarity`: score pairs of texts, from a table into a copy of it, or from Python."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ownwords.explore.similarity import LexicalWeights, Pair, PairScorer, PairScores
from ownwords.jobs.add_columns import TableOptions, copy_with_columns
from ownwords.jobs.opening import Kind, identify, is_auto
from ownwords.jobs.piles import PileOptions, open_given
from ownwords.runtime.arrays import Floats
from ownwords.runtime.batches import map_batches
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import fraction
from ownwords.runtime.threads import Workers, computing
from ownwords.storage.overwriting import refuse_overwriting
from ownwords.tables.cells import Row, quote_all
from ownwords.tables.table import open_table, pair_columns
from ownwords.tables.text_files import check_paths, extra_texts

logger = logging.getLogger(__name__)

LEXICAL = "lexical"  # In place of a model.
_BESIDE_TRANSFORMER, _BESIDE_OTHERS = 0.2, 0.8  # The lexical score's share.
_PAIRS_COUNTED = 50_000  # Enough to tell rare words from common ones. The rest are streamed.
_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class SimilarityOptions:
    """How the score is made up, and how to run."""

    lexical: float | None = None  # Its share. None chooses by the model.
    threads: int | None = None
    device: str = "auto"


@dataclass(frozen=True, kw_only=True)
class SimilarityTableOptions(SimilarityOptions, TableOptions):
    """Also how to read and write the table."""

    weights_from: Sequence[str] = ()  # Files to count words in, in place of the table.


def similarity(
    model: object, pairs: Sequence[Pair], counted: Iterable[str] | None, options: SimilarityOptions
) -> Floats:
    """Return each pair's similarity. Words are counted in `counted`, or else in the pairs."""
    tally = _Tally()
    with computing(options.threads) as workers:
        scorer = _scorer(model, pairs[:_PAIRS_COUNTED], counted, options, workers)
        batches = map_batches(
            scorer.score,
            pairs,
            workers,
            title="Scoring",
            text_of=lambda pair: pair,
            slowness=scorer.slowness,
        )
        scores = np.concatenate([np.zeros(0), *(tally.add(scored) for _, scored in batches)])
    tally.warn(scorer)
    return scores


def similarity_table(model: str, source: str, options: SimilarityTableOptions) -> int:
    """Copy a table with the column `similarity` added, and return the number of rows."""
    check_paths([source, *options.weights_from])
    if options.output is not None:
        refuse_overwriting([options.output], [model, *options.weights_from])
    tally = _Tally()
    with computing(options.threads) as workers, open_table(source, options.reading) as table:
        texts, others = pair_columns(table, options.reading)
        table.columns_with(["similarity"], options.prefix)  # A clash shows before any download.

        def pair_of(row: Row) -> Pair:
            return Pair(texts.text_of(row), others.text_of(row))

        counted = None
        if options.weights_from:
            counted = extra_texts(options.weights_from, options.reading, texts.names)
        first = list(map(pair_of, table.peek(_PAIRS_COUNTED)))
        scorer = _scorer(model, first, counted, options, workers)
        rows = copy_with_columns(
            table,
            ["similarity"],
            lambda pairs: [tally.add(scorer.score(pairs)).round(_DECIMALS).tolist()],
            options,
            workers,
            title="Scoring",
            text_of=pair_of,
            slowness=scorer.slowness,
        )
    texts.say_read(table, rows, f", the other from {quote_all(others.names)}")
    tally.warn(scorer)
    return rows


def _scorer(
    model: object,
    first: Sequence[Pair],
    counted: Iterable[str] | None,
    options: SimilarityOptions,
    workers: Workers,
) -> PairScorer:
    """Open the model and count words, if each has a share in the score."""
    texts = [text for pair in first for text in (pair.text, pair.other)]
    share = None if options.lexical is None else fraction(option("lexical"), options.lexical)
    is_missing = isinstance(model, str) and identify(model) is Kind.MISSING
    running = PileOptions(threads=options.threads, device=options.device)
    if is_auto(model):
        given = open_given(texts, replace(running, transformer=model))
    elif is_missing and model == LEXICAL:
        given = open_given(texts, running)
    elif is_missing or model is None:
        raise InputError(
            f"There is no model {model!r}. Check the path, or give {LEXICAL!r}, which needs none, "
            "or 'auto' to download a transformer."
        )
    else:
        given = open_given(texts, replace(running, encoder=model))

    if given is None:
        if share not in (None, 1):
            raise InputError(f"{option('lexical')} needs a model to blend with. Leave it out.")
        share = 1
    elif share is None:
        share = _BESIDE_TRANSFORMER if given.model.cacheable else _BESIDE_OTHERS
    encoder = given.model if given is not None and share < 1 else None
    if encoder is not None and texts and (warning := encoder.misfit(texts[:500])):
        logger.warning(warning)

    if share == 0:
        if counted is not None:
            raise InputError(
                f"{option('weights_from')} is for the lexical score, which has no share here. "
                f"Leave it out, or raise {option('lexical')}."
            )
        return PairScorer(None, encoder, share)
    if encoder is not None:
        logger.info(
            f"The similarity is {share:.0%} lexical. For the cosine of the model's vectors alone, "
            f"give {option('lexical', 0)}."
        )
    weights = LexicalWeights.count(texts if counted is None else counted, workers)
    return PairScorer(weights, encoder, share)


class _Tally:
    """Counts the pairs that could not be read in full. Several threads may add to it."""

    def __init__(self) -> None:
        self._by_batch = [(0, 0, 0)]

    def add(self, scored: PairScores) -> Floats:
        self._by_batch.append((scored.is_empty.sum(), scored.is_unknown.sum(), scored.cut))
        return scored.similarities

    def warn(self, scorer: PairScorer) -> None:
        empty, unknown, cut = np.sum(self._by_batch, axis=0).tolist()
        if empty:
            logger.warning(f"Pairs with an empty text, whose similarity is 0: {empty:,}.")
        if unknown:
            instead = "0" if scorer.lexical is None else "the lexical one"
            logger.warning(
                f"Pairs with a text of which the model knows no word: {unknown:,}. Their "
                f"similarity is {instead}."
            )
        if cut:
            logger.warning(f"Texts longer than the model reads, whose end is left out: {cut:,}.")
