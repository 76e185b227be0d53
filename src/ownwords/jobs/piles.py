"""An encoder for a pile of texts: the one that the user names, or else one learned from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ownwords.classify.embedding import text_encoder
from ownwords.classify.training.encoding import cache_for, encode_through, misfit_among
from ownwords.classify.training.given import GivenEncoder, name_for
from ownwords.classify.training.options import ClassifierOptions
from ownwords.encoders.standalone import Standalone
from ownwords.encoders.streams import embed_texts
from ownwords.encoders.training.content import CONTENT
from ownwords.encoders.training.options import EncoderOptions
from ownwords.jobs.auto_transformer import open_auto_transformer
from ownwords.jobs.opening import is_auto, open_embedding_model, open_transformer
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import Workers

logger = logging.getLogger(__name__)

# `content` takes a fixed number of steps, so a larger sample would only cost memory.
_MOST_TEXTS = 100_000
_MOST_CHARACTERS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class PileOptions:
    """What reads the texts, if not an encoder learned from them, and how to run."""

    encoder: object = None  # Anything with text vectors: a path, a hub name or an open model.
    transformer: object = None  # A path, a hub name, "auto" or an open model.
    seed: int | None = 0
    threads: int | None = None
    device: str = "auto"

    def run(self) -> Run:
        """Check the seed, the threads and the device."""
        return Run.of(self.seed, self.threads, self.device)


def open_given(texts: Sequence[str], options: PileOptions) -> GivenEncoder | None:
    """Open the encoder or transformer that the options name. `auto` goes by the texts' language."""
    run = options.run()
    source = options.transformer
    model: Standalone
    if options.encoder is not None:
        if source is not None:
            raise InputError(f"Give {option('encoder')} or {option('transformer')}, not both.")
        source = options.encoder
        model = text_encoder(open_embedding_model(source, threads=run.threads))
    elif source is None:
        return None
    elif is_auto(source):
        source, model = open_auto_transformer(texts, ClassifierOptions(device=run.device))
    else:
        model = open_transformer(source)
    return GivenEncoder(name_for(source, model.method, []), model.on(run.device))


def learn_encoder(texts: Sequence[str], run: Run) -> Standalone:
    """Learn `content` from the texts, or from a random sample of a huge pile."""
    rows = np.random.default_rng(run.seed).permutation(len(texts))[:_MOST_TEXTS]
    characters = np.cumsum([len(texts[row]) for row in rows.tolist()])
    rows = np.sort(rows[: np.searchsorted(characters, _MOST_CHARACTERS) + 1])
    if len(rows) < len(texts):
        logger.info(f"The encoder learns from {len(rows):,} of the texts, drawn at random.")
    return CONTENT.train([texts[row] for row in rows.tolist()], EncoderOptions(), run).model


def pile_vectors(given: GivenEncoder, texts: Sequence[str], workers: Workers) -> Floats:
    """Return one row for each text. A transformer's are kept in the user's cache."""
    if not given.model.cacheable:
        return embed_texts(given.model, texts, workers)
    if warning := misfit_among(given.model, texts):
        logger.warning(warning)
    return encode_through(cache_for(given.model, given), given.model, given.name, workers, texts)
