"""Group a word's uses into senses, by an encoder's vectors for it in context."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

import numpy as np

from ownwords.encoders.standalone import Standalone
from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task
from ownwords.runtime.runs import Run
from ownwords.text.sentences import sentences_of
from ownwords.vectors.neighbours import lengths_of, nearest, unit_vectors

logger = logging.getLogger(__name__)

_MOST_SENSES = 8
_EXAMPLES = 5
_LEAST_SILHOUETTE = 0.1
_NEAR_TIE = 0.9  # The share of the best silhouette that counts as level with it.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"  # Scripts that put no space between words.


class Use(NamedTuple):
    """A sentence in which the word stands at `sentence[start:stop]`."""

    sentence: str
    start: int
    stop: int


class UseRecord(TypedDict):
    """A `Use`, as the result gives it."""

    sentence: str
    start: int
    stop: int


class GroupedUse(UseRecord):
    """A use, and the index of its sense."""

    sense: int


class Sense(TypedDict):
    """A group of uses: how many, and the most typical."""

    uses: int
    examples: list[UseRecord]


class SensesResult(TypedDict):
    """A word's senses, the commonest first. With only one, two of the figures are None."""

    word: str
    found: int  # The distinct uses in the texts, of which `uses` is a sample.
    senses: list[Sense]
    silhouette: float | None
    cosine_within: float
    cosine_between: float | None
    uses: list[GroupedUse]


@dataclass(frozen=True, eq=False)
class _Grouping:
    groups: Ints
    silhouette: float | None


def find_senses(
    word: str,
    texts: Iterable[str],
    encoder: Standalone,
    run: Run,
    *,
    count: int | None,
    most_uses: int,
) -> tuple[SensesResult, Floats]:
    """Return the result, and a vector for each of its uses. `count` fixes the number of senses."""
    uses, total = _sample(_uses(word, texts), most_uses, run.seed)
    if len(uses) <= (count or 1):
        raise InputError(
            f"Sentences that use {word!r}: {len(uses)}. That is too few to group; check the "
            "spelling, or give more text."
        )
    if warning := encoder.misfit([use.sentence for use in uses]):
        logger.warning(warning)
    vectors = encoder.in_context(uses, run.threads)
    units = unit_vectors(vectors)
    centred = units - units.mean(0)
    centred /= lengths_of(centred)

    grouping = _group(centred, count, run.seed)
    groups = grouping.groups
    senses = [
        _sense(np.flatnonzero(groups == group), uses, units) for group in range(groups.max() + 1)
    ]
    cosines = units @ units.T
    same_sense = groups[:, None] == groups
    result: SensesResult = {
        "word": word,
        "found": total,
        "senses": senses,
        "silhouette": grouping.silhouette,
        "cosine_within": float(cosines[same_sense & ~np.eye(len(uses), dtype=bool)].mean()),
        "cosine_between": float(cosines[~same_sense].mean()) if len(senses) > 1 else None,
        "uses": [
            {**_record(use), "sense": int(group)} for use, group in zip(uses, groups, strict=True)
        ],
    }
    return result, centred


def split_at_word(use: UseRecord, around: int | None = None) -> list[str]:
    """Return what stands before the word, the word, and what follows, cut to `around` a side."""
    sentence, start, stop = use["sentence"], use["start"], use["stop"]
    before, after = sentence[:start], sentence[stop:]
    if around is not None and len(before) > around:
        before = "…" + before[-around:]
    if around is not None and len(after) > around:
        after = after[:around] + "…"
    return [before, sentence[start:stop], after]


def _record(use: Use) -> UseRecord:
    return {"sentence": use.sentence, "start": use.start, "stop": use.stop}


def _pattern(word: str) -> re.Pattern[str]:
    """Match in any case and, where words are spaced, never as a part of a longer word."""
    if re.search(f"[{_UNSPACED}]", word):
        return re.compile(re.escape(word), re.IGNORECASE)
    letter = rf"[^\W{_UNSPACED}]"
    return re.compile(rf"(?<!{letter}){re.escape(word)}(?!{letter})", re.IGNORECASE)


def _uses(word: str, texts: Iterable[str]) -> Iterator[Use]:
    """Yield the first use in each sentence."""
    pattern = _pattern(word)
    first_word = word.split()[0].lower()
    with task("Finding uses", unit="texts") as progress:
        for text in texts:
            if first_word in text.lower():  # Far quicker than finding the sentences.
                for sentence in sentences_of(text):
                    if match := pattern.search(sentence):
                        yield Use(sentence, match.start(), match.end())
            progress.advance()


def _sample(uses: Iterable[Use], most: int, seed: int) -> tuple[list[Use], int]:
    """Return a uniform sample of the distinct uses, and their number, by reservoir sampling."""
    random = np.random.default_rng(seed)
    seen: set[int] = set()
    sample: list[Use] = []
    for use in uses:
        if hash(use) in seen:
            continue
        seen.add(hash(use))
        if len(sample) < most:
            sample.append(use)
            continue
        slot = random.integers(len(seen))
        if slot < most:
            sample[slot] = use
    return sample, len(seen)


def _group(vectors: Floats, wanted: int | None, seed: int) -> _Grouping:
    """Return k-means' groups, the largest first, with the number chosen by the silhouette.

    Two big senses alone score well even where there are more, so a near tie goes to more senses.
    """
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    one_sense = _Grouping(np.zeros(len(vectors), np.int64), None)
    distinct = len(np.unique(vectors, axis=0))
    if wanted == 1:
        return one_sense
    if wanted is not None and wanted >= distinct:
        raise InputError(f"Only {distinct} of the uses differ. Ask for fewer senses than that.")
    counts = range(2, min(_MOST_SENSES, distinct // 3) + 1) if wanted is None else [wanted]
    tried = []
    for count in counts:
        groups = KMeans(count, n_init=10, random_state=seed).fit_predict(vectors)
        tried.append((groups, float(silhouette_score(vectors, groups, metric="cosine"))))
    best = max((silhouette for _, silhouette in tried), default=-1)
    if wanted is None and best < _LEAST_SILHOUETTE:
        return one_sense
    least = min(_NEAR_TIE * best, best)  # The best may be negative.
    level = [(groups, silhouette) for groups, silhouette in tried if silhouette >= least]
    groups, silhouette = level[-1]
    rank_by_size = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))
    return _Grouping(rank_by_size[groups], silhouette)


def _sense(members: Ints, uses: list[Use], units: Floats) -> Sense:
    """Describe a group by the uses that lie nearest to its centre."""
    centre = units[members].mean(0, keepdims=True)
    typical = members[nearest(unit_vectors(centre), units[members], _EXAMPLES).rows[0]]
    return {"uses": len(members), "examples": [_record(uses[i]) for i in typical]}
