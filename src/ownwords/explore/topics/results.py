"""What `topics` finds, as it stands in results.json."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ownwords.runtime.arrays import Array, Ints
from ownwords.selection.summary.result_types import MapPoint


class Quote(TypedDict):
    """A text or a part of it, and its row, counted from 1."""

    row: int
    text: str


class Topic(TypedDict):
    """One topic."""

    name: str
    keywords: list[str]  # Its distinctive words and phrases, best first.
    size: int
    share: float
    weak_fits: int
    typical: list[Quote]


class TopicResults(TypedDict):
    """All but each text's own topic."""

    command: str
    texts: int
    weak_fits: int
    count_given: bool
    topics: list[Topic]  # The largest first.
    weakest: list[Quote]
    map: list[MapPoint]  # A point's `class` is its topic's place in `topics`.
    notes: list[str]
    run: dict[str, Any]


@dataclass(frozen=True)
class FoundTopics:
    """The results, and for each text its topic's place in them and whether it fits weakly."""

    results: TopicResults
    topics: Ints
    is_weak: Array

    def names(self) -> list[str]:
        """Return the name of each text's topic."""
        names = [topic["name"] for topic in self.results["topics"]]
        return [names[topic] for topic in self.topics.tolist()]


def classes_of(results: TopicResults) -> dict[str, str]:
    """Return each topic's keywords by its name, as the option `classes` takes them."""
    return {topic["name"]: ", ".join(topic["keywords"]) for topic in results["topics"]}
