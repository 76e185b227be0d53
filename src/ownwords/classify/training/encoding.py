"""Have a slow encoder read texts: once each, within a budget, and saying how long it will take."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter

import numpy as np

from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.data import SAMPLE_TEXTS, TrainingData
from ownwords.classify.training.given import GivenEncoder
from ownwords.encoders.standalone import Standalone
from ownwords.encoders.transformer.cache import FeatureCache
from ownwords.runtime.arrays import Floats
from ownwords.runtime.batches import batches
from ownwords.runtime.progress import duration, task
from ownwords.runtime.threads import Workers
from ownwords.text.documents import Documents

logger = logging.getLogger(__name__)

_BUDGET = 1_200_000  # The characters of unlabelled text that a transformer reads.
_CHECKED_TEXTS = 500  # About this many show whether an encoder can read the others.
_ESTIMATE_AFTER_SECONDS = 2


def affordable(sample: Documents, encoder: Standalone) -> Documents:
    """Return as many of the texts as this encoder can read in reasonable time."""
    if not encoder.cacheable:
        return sample
    characters = np.cumsum([len(text) for text in sample.texts])
    return sample.take(np.flatnonzero(characters <= _BUDGET))


def say_cap(candidate: Candidate, data: TrainingData, read: Documents) -> None:
    """Say how many of the unlabelled texts a transformer reads, if a cap leaves some out."""
    given, unlabelled = candidate.encoder, len(data.corpus) - len(data.labelled)
    is_capped = unlabelled > SAMPLE_TEXTS or len(read) < len(data.sample)
    if given is not None and given.model.cacheable and is_capped:
        logger.info(
            f"{given.name} reads {len(read):,} of the {unlabelled:,} unlabelled texts. The cap is "
            f"{SAMPLE_TEXTS:,} texts or {_BUDGET:,} characters."
        )


def misfit_among(encoder: Standalone, texts: Sequence[str]) -> str | None:
    """Return a warning if the encoder seems unable to read an even sample of the texts."""
    return encoder.misfit(texts[:: max(len(texts) // _CHECKED_TEXTS, 1)])


def warn_of_misfit(encoder: Standalone, data: TrainingData) -> bool:
    """Tell whether the encoder seems unable to read the labelled texts, and warn if so."""
    warning = misfit_among(encoder, data.labelled.texts or data.sample.texts)
    data.warn(warning)
    return warning is not None


def encoding_with(
    encoder: Standalone, candidate: Candidate, workers: Workers
) -> Callable[[Sequence[str]], Floats]:
    """Return a function from texts to vectors. A transformer's are kept in the user's cache."""
    name = candidate.method.name if candidate.encoder is None else candidate.encoder.name
    return partial(encode_through, cache_for(encoder, candidate.encoder), encoder, name, workers)


def encode_through(
    cache: FeatureCache | None,
    encoder: Standalone,
    name: str,
    workers: Workers,
    texts: Sequence[str],
) -> Floats:
    """Encode each distinct text that the cache lacks. Progress is shown under the `name`."""
    vector_of: dict[str, Floats] = {} if cache is None else cache.get(texts)
    missing = [text for text in dict.fromkeys(texts) if text not in vector_of]
    for batch, vectors in _encoded_batches(encoder, name, missing, workers):
        vector_of.update(zip(batch, vectors, strict=True))
        if cache is not None:
            cache.put(batch, vectors)
    return np.array([vector_of[text] for text in texts], np.float32).reshape(-1, encoder.width)


def cache_for(encoder: Standalone, given: GivenEncoder | None) -> FeatureCache | None:
    """Return where the vectors of an encoder that the user gave are kept, if they may be."""
    if given is not None and given.cached and encoder.cacheable:
        return FeatureCache(given.digest, encoder.width)
    return None


def _encoded_batches(
    encoder: Standalone, name: str, texts: list[str], workers: Workers
) -> Iterator[tuple[list[str], Floats]]:
    """Yield each batch with its vectors. If that is slow, say once how long all will take."""
    characters = sum(map(len, texts))
    all_batches = list(batches(texts, len, encoder.slowness))
    # The threads take a batch each, or else share the only one.
    encode = encoder.encode if len(all_batches) > 1 else partial(encoder.encode, workers=workers)
    started = perf_counter()
    announced = False
    with task(f"Encoding with {name}", characters) as progress:
        for index, vectors in enumerate(workers.map(encode, all_batches)):
            batch = all_batches[index]
            yield batch, vectors
            progress.advance(sum(map(len, batch)))
            seconds = perf_counter() - started
            all_threads_seen = index + 1 >= workers.count
            if not announced and all_threads_seen and seconds > _ESTIMATE_AFTER_SECONDS:
                announced = True
                estimate = duration(seconds * characters / progress.done)
                logger.info(f"{name} will take about {estimate} to read {len(texts):,} texts.")
