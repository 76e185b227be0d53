"""What `coverage` and `evaluate` return: plain JSON data. See docs/how-to/using-vectors.md."""

from typing import Literal, TypedDict


class MissingShare(TypedDict):
    """How many distinct words (types), or running words (tokens), have no vector."""

    total: int
    missing: int
    share: float


class WordTotals(TypedDict):
    """A number of distinct words, and how often they occur."""

    types: int
    tokens: int


class MissingWord(TypedDict):
    """A word without a vector, and a guess at why."""

    word: str
    count: int
    cause: str
    like: str | None  # What the vectors have instead.


class TellingWord(MissingWord):
    """A missing word that goes with a label."""

    label: object  # As the user gave it.
    texts: int  # The labelled texts that hold the word.
    share: float  # Of those, the share with this label.
    evidence: float  # The G statistic.


class CauseCoverage(TypedDict):
    """The words that are missing for one cause."""

    cause: str
    types: int
    tokens: int
    commonest: list[MissingWord]


class ClassCoverage(TypedDict):
    """What the vectors miss in the texts of one class."""

    label: object
    texts: int
    types: MissingShare
    tokens: MissingShare
    telling: list[TellingWord]


class Coverage(TypedDict):
    """What some vectors miss in some texts. Without labels, the last two lists are empty."""

    texts: int
    types: MissingShare
    tokens: MissingShare
    built_from_parts: WordTotals  # Unlisted, but given a vector by subwords or pieces.
    no_known_word: int  # Texts.
    warning: str | None  # That the vectors seem to be for another language.
    commonest: list[MissingWord]
    causes: list[CauseCoverage]
    classes: list[ClassCoverage]
    telling: list[TellingWord]


class SimilarityScores(TypedDict):
    """How well cosines follow the ratings of the pairs whose words are both known."""

    name: str
    kind: Literal["similarity"]
    score: float | None  # Spearman's correlation; None if it is undefined.
    pearson: float | None
    items: int
    answered: int
    coverage: float
    unknown_words: list[str]


class SectionScores(TypedDict):
    """The right answers among some analogies whose words are all known."""

    name: str
    score: float | None  # correct / answered; None if nothing was answered.
    correct: int
    items: int
    answered: int
    coverage: float


class AnalogyScores(SectionScores):
    """The scores of a whole set of analogies, and of each of its sections."""

    kind: Literal["analogy"]
    sections: list[SectionScores]
    unknown_words: list[str]


SetScores = SimilarityScores | AnalogyScores
