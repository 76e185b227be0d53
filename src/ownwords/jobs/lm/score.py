"""Score each line alone, and perhaps flag junk: into a copy of a table, or into arrays."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NotRequired, TypedDict

import numpy as np

from ownwords.jobs.add_columns import Columns, TableOptions, add_columns
from ownwords.jobs.lm.models import LmOpening, ModelSource, open_for_use, open_with_good_text
from ownwords.lm.base import Model
from ownwords.lm.junk.flagging import REASONS, junk_reasons
from ownwords.lm.lines import COLUMNS, ScoredTexts, line_figures
from ownwords.runtime.arrays import Array
from ownwords.runtime.batches import map_batches
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import yes_or_no
from ownwords.runtime.threads import SERIAL
from ownwords.tables.text_files import check_paths

logger = logging.getLogger(__name__)
_DECIMALS = 4


@dataclass(frozen=True, kw_only=True)
class LmScoreOptions(TableOptions):
    """How to read and write the table, and how to open the model."""

    opening: LmOpening
    junk: bool = False  # Whether to add the column of that name.


class LmScoreSummary(TypedDict):
    """What `lm score --json` prints when the table goes to a file."""

    rows: int
    unit: str
    output: str
    junk: NotRequired[dict[str, int]]  # How many texts got each reason.


def score_table(source: ModelSource, table: str, options: LmScoreOptions) -> LmScoreSummary:
    """Write each row of the table with the figures of its text."""
    check_paths([table])
    model = _open(source, options.opening, options.junk)
    with_unknown_words = 0
    reasons: Counter[str] = Counter()

    def columns_for(texts: list[str]) -> Columns:
        nonlocal with_unknown_words
        figures = _figures(model, options.junk, texts)
        with_unknown_words += int(np.count_nonzero(figures["unknown"]))
        columns = [figures[name].round(_DECIMALS).tolist() for name in COLUMNS]
        if options.junk:
            columns.append(figures["junk"].tolist())
            reasons.update(columns[-1])
        return columns

    names = (*COLUMNS, "junk") if options.junk else COLUMNS
    # The batches go one by one, as a network has threads of its own.
    rows = add_columns(
        table, names, columns_for, options, SERIAL, title="Scoring", slowness=model.slowness
    )
    summary: LmScoreSummary = {"rows": rows, "unit": model.unit, "output": str(options.output)}
    if options.junk:
        summary["junk"] = {reason: reasons[reason] for reason in REASONS}
    elif with_unknown_words:
        logger.warning(
            f"{with_unknown_words:,} of {rows:,} texts have unknown words, which can make their "
            "perplexity look good. Rank by bits_per_byte, which charges for them, or filter with "
            f"{option('junk')}."
        )
    return summary


def score_lines(
    source: ModelSource, texts: Iterable[str], opening: LmOpening, junk: bool = False
) -> dict[str, Array]:
    """Return the same columns by name, unrounded."""
    model = _open(source, opening, yes_or_no(option("junk"), junk))
    batches = map_batches(
        partial(_figures, model, junk), texts, SERIAL, title="Scoring", slowness=model.slowness
    )
    parts = [figures for _, figures in batches]
    if not parts:
        parts = [{name: np.zeros(0) for name in COLUMNS}]
        if junk:
            parts[0]["junk"] = np.zeros(0, str)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _open(source: ModelSource, opening: LmOpening, junk: bool) -> Model:
    if not junk:
        if opening.valid is not None and opening.mix is None:
            raise InputError(
                f"{option('valid')} sets the thresholds for junk. Add {option('junk')}, or leave "
                "it out."
            )
        return open_for_use(source, opening)
    model = open_with_good_text(source, opening)
    if model.junk is None:
        logger.warning(
            "This model has no junk thresholds, so only empty texts and plain padding and "
            f"repetition are flagged. To find the rest, give good text with {option('valid')}."
        )
    return model


def _figures(model: Model, junk: bool, texts: list[str]) -> dict[str, Array]:
    scored = ScoredTexts.of(model, texts)
    figures = line_figures(scored)
    if junk:
        figures["junk"] = junk_reasons(scored, model)
    return figures
