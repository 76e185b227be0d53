"""What the jobs on language models share: opening a model to use it, and vectors to train one."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ownwords.jobs.opening import open_language_model, open_starting_vectors
from ownwords.lm.base import Model
from ownwords.lm.interpolation import Mixture
from ownwords.lm.junk.flagging import LEAST_GOOD_LINES, enough_lines, learn_thresholds
from ownwords.lm.marks import unmarked
from ownwords.lm.writing.learning import WRITING_CHARACTERS, learn_writing
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.runs import check_device
from ownwords.runtime.threads import thread_count
from ownwords.tables.text_files import check_paths, paths_of
from ownwords.text.line_sample import LineSample
from ownwords.vectors.word_vectors import WordVectors

ModelSource = Model | str | Path  # Open already, or a folder, an ARPA file or a hub name.


@dataclass(frozen=True, kw_only=True)
class LmOpening:
    """How to open a language model, what to mix it with, and where it computes."""

    mix: ModelSource | None = None
    weight: float | None = None  # The share of `mix`.
    valid: Iterable[str] | None = None  # Good texts. They choose that share, and junk thresholds.
    tokenizer: str | None = None  # For an ARPA file.
    window: int | None = None  # For a transformer, as is the stride.
    stride: int | None = None
    device: str = "auto"
    threads: int | None = None


def open_for_use(source: ModelSource, opening: LmOpening) -> Model:
    """Return the model, or its mixture with another, as a view on the chosen device."""
    if opening.mix is None and (opening.weight is not None or opening.valid is not None):
        raise InputError(
            f"{option('weight')} and {option('valid')} are for a mixture. Add {option('mix')}, or "
            "leave them out."
        )
    check_paths(paths_of(opening.valid))
    model = _open_one(source, opening)
    if opening.mix is None:
        return model
    return Mixture.of(model, _open_one(opening.mix, opening), opening.weight, opening.valid)


def open_with_good_text(source: ModelSource, opening: LmOpening) -> Model:
    """Do the same, and set junk thresholds on any validation texts, also without a mixture.

    A model that does not know how words are written learns that from them too.
    """
    if opening.valid is None:
        return open_for_use(source, opening)
    check_paths(paths_of(opening.valid))
    sample = LineSample(WRITING_CHARACTERS)
    valid = sample.noting(unmarked(opening.valid))
    choose_weight = opening.mix is not None and opening.weight is None
    model = open_for_use(source, replace(opening, valid=valid if choose_weight else None))
    deque(valid, maxlen=0)
    lines = sample.lines()
    thresholds = learn_thresholds(model, enough_lines(lines))
    if thresholds is not None:
        model.junk = thresholds  # The model is a view, which nobody else has.
    elif not choose_weight:
        raise InputError(
            f"Junk thresholds need {LEAST_GOOD_LINES} different lines of good text, and "
            f"{option('valid')} has {len(lines):,}. Give more, with little padding or "
            "repetition."
        )
    if model.folds and model.writing is None:
        model.writing = learn_writing(lines)
    return model


def _open_one(source: ModelSource, opening: LmOpening) -> Model:
    model = open_language_model(source, opening.tokenizer, opening.window, opening.stride)
    return model.on(check_device(opening.device), thread_count(opening.threads))


def open_lstm_vectors(
    source: WordVectors | str | Path | None, dim: int | None, threads: int
) -> WordVectors | None:
    """Open any vectors that an LSTM is to start from. They set the width of its embeddings."""
    if source is None:
        return None
    vectors = open_starting_vectors(source, dim, threads)
    if dim not in (None, vectors.dim):
        raise InputError(f"The vectors have {vectors.dim} dimensions. Leave {option('dim')} out.")
    return vectors
