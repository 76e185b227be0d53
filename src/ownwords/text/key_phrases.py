"""The words and phrases that set each group of texts apart from the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.text.documents import Documents
from ownwords.text.languages import STOP_WORDS, stems
from ownwords.text.ngrams import Ngrams
from ownwords.text.vocabulary import Vocabulary

_CANDIDATES = 150  # Of each group.
_BACKGROUND = 0.002  # Added to a rate elsewhere, so that being rare is not enough.
_PHRASE_BONUS = 1.25  # Of two that score alike, a phrase says more than a word.
# A phrase stands in for a part of it, if it has this share of the part's score or of its texts.
_FULLER_FORM = 0.5
_FIXED, _FEWEST_USES = 0.7, 10  # A pair is fixed if it has this share of its first word's texts.

# A search may need these English words, but they name no subject.
_FILLERS = """about above after again all almost already also although always another any anyone
    anything anyway around because before both came come else etc even ever every get gets getting
    go goes going got he's here how's however i'd i'll i've just let let's like many may maybe might
    more most much must myself need now one only other ours own please quite rather re really said
    same says see she's since some someone something still tell thank thanks that's theirs there's
    they're thing things though through thus too until upon us very want wanted way we'd we're we've
    well went what's whether while whose yes yet you'll you're you've yours""".split()  # noqa: SIM905
# These say something only within a phrase, such as "long wait" or "first time".
_VAGUE = """able ago asked day days feel first gave give given happen happened happens help keep
    keeps know later long look made make mean means need needs next possible put right say take
    taken takes taking think time times today told took tried try trying two ups use used
    using""".split()  # noqa: SIM905
# These open a phrase, as in "not working", and say nothing alone.
_OPENERS = """aren't can't cannot couldn't didn't doesn't don't hasn't haven't how isn't never no
    not wasn't weren't won't wouldn't""".split()  # noqa: SIM905
# And these close one, as in "top up" or "check in".
_PARTICLES = "down in off out over up".split()  # noqa: SIM905


@dataclass(frozen=True)
class Phrase:
    """A word, or a run of words."""

    text: str
    stems: frozenset[str]  # Of its words that are not stop words.
    texts: int  # How many of the group's texts have it.
    score: float


def is_stop_word(words: Vocabulary, language: str) -> Array:
    """Mark the language's stop words."""
    return _are_among(words, STOP_WORDS.get(language, ()))


def telling_scores(rate: Floats, elsewhere: Floats) -> Floats:
    """Score words by the root of their rate, times the log of how much that exceeds elsewhere."""
    return np.sqrt(rate) * np.log1p((rate / elsewhere - 1).clip(0))


def empty_words(language: str) -> frozenset[str]:
    """Return the stop words and, in English, the fillers and negations too."""
    stop_words = STOP_WORDS.get(language, frozenset())
    return stop_words.union(_FILLERS, _OPENERS) if language == "english" else stop_words


def key_phrases(
    documents: Documents, groups: csr_array, language: str, most: int
) -> list[list[Phrase]]:
    """Return each group's phrases, best first. `groups` is (groups, texts), of ones and zeros.

    They are ranked by `telling_scores`. None is left in that only repeats the words of those
    before it.
    """
    counts, ngrams = documents.counts, documents.ngrams
    present = csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)
    totals, by_group, sizes = present.sum(0), groups @ present, groups.sum(1)
    by_group.sort_indices()
    shapes = _Shapes(ngrams, totals, language)
    found = []
    for group, size in enumerate(sizes.tolist()):
        entries = slice(by_group.indptr[group], by_group.indptr[group + 1])
        features, inside = by_group.indices[entries], by_group.data[entries]
        rate = inside / size
        if size < len(documents):
            elsewhere = (totals[features] - inside + 1) / (len(documents) - size + 1)
            scores = telling_scores(rate, elsewhere + _BACKGROUND)
        else:
            scores = rate
        scores = scores * shapes.weights[features]
        if scores[inside > 1].any():  # Otherwise, a word of a single text is better than none.
            scores[inside == 1] = 0
        best = np.argsort(-scores, kind="stable")[:_CANDIDATES]
        best = best[scores[best] > 0]
        found.append(_distinct(shapes.phrases(features[best], inside[best], scores[best]), most))
    return found


class _Shapes:
    """Tells which n-grams can stand as a phrase: none starts or ends in the middle of one."""

    def __init__(self, ngrams: Ngrams, totals: Floats, language: str) -> None:
        self._ngrams, self._language = ngrams, language
        words, last, prefix = ngrams.words, ngrams.last, ngrams.prefix

        def english(among: list[str]) -> Array:
            return _are_among(words, among if language == "english" else ())

        is_opener, is_particle = english(_OPENERS), english(_PARTICLES)
        is_stop = is_stop_word(words, language)
        has_letters = np.array([sum(map(str.isalpha, word)) > 1 for word in words], np.bool_)
        self._is_full = (has_letters | ngrams.partial) & ~(
            is_stop | english(_FILLERS) | is_opener | is_particle
        )

        opening = np.arange(len(ngrams))
        while (prefix[opening] >= 0).any():
            opening = np.where(prefix[opening] >= 0, prefix[opening], opening)
        first, is_single = last[opening], prefix < 0
        # "Top up" is one expression, and "bugs in" is not: most uses of "top" go on so.
        is_bound = totals >= np.where(is_stop[last], 0.5, 0.25) * totals[prefix]
        closes = is_particle[last] & ~is_single & self._is_full[last[prefix]] & is_bound
        can_stand = (self._is_full[first] | is_opener[first]) & (self._is_full[last] | closes)
        can_stand &= ngrams.wordlike & ~(is_single & ngrams.partial[last])
        # Nor does "limit to top" end there, or "in punta".
        goes_on = ~is_single & is_single[prefix] & (totals >= _FIXED * totals[prefix])
        goes_on &= (self._is_full | is_particle)[last] & ~ngrams.partial[last]
        can_stand &= is_single | ~np.isin(last, first[goes_on & (totals >= _FEWEST_USES)])
        is_telling = self._is_full & ~english(_VAGUE)
        can_stand &= is_telling[first] | is_telling[last] | (is_opener[first] & ~is_single)
        self.weights = can_stand * np.where(ngrams.unigrams, 1, _PHRASE_BONUS)

    def phrases(self, features: Ints, texts: Floats, scores: Floats) -> list[Phrase]:
        """Spell the features out."""
        columns = zip(features.tolist(), self._ngrams.names(features), texts, scores, strict=True)
        return [
            Phrase(name, self._stems_of(feature), int(count), float(score))
            for feature, name, count, score in columns
        ]

    def _stems_of(self, feature: int) -> frozenset[str]:
        words = []
        while feature >= 0:
            if self._is_full[word := int(self._ngrams.last[feature])]:
                words.append(self._ngrams.words[word])
            feature = int(self._ngrams.prefix[feature])
        return frozenset(stems(words, self._language))


def _distinct(candidates: list[Phrase], most: int) -> list[Phrase]:
    """Give each candidate in its fullest form, unless its words have all been given."""
    kept: list[Phrase] = []
    given: set[str] = set()
    for candidate in candidates:
        if not candidate.stems <= given and len(kept) < most:
            kept.append(replace(_fullest(candidate, candidates), score=candidate.score))
            given |= kept[-1].stems
    return kept


def _fullest(part: Phrase, candidates: list[Phrase]) -> Phrase:
    """Make "verify my identity" of "identity", if that is how the texts often put it."""
    form = part
    for other in candidates:
        share = max(other.score / part.score, other.texts / form.texts)
        is_often = share >= _FULLER_FORM and other.texts >= min(part.texts, 3)
        if is_often and form.stems <= other.stems and form.text in other.text:
            form = other
    return form


def _are_among(words: Vocabulary, among: Iterable[str]) -> Array:
    wanted = frozenset(among)
    return np.array([word in wanted for word in words], np.bool_)
