"""`topics`, and its result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ownwords.api.base import unwrapped
from ownwords.explore.topics.results import FoundTopics, classes_of
from ownwords.jobs.explore import topics as job
from ownwords.report.topics import ADDED_COLUMNS, write_topics
from ownwords.tables.columns import as_texts


class Topics:
    """What `topics` found. Only `topics` makes one. It holds the texts.

    Attributes
    ----------
    labels
        The name of each text's topic.
    weak_fits
        An array that is True where another topic suits a text nearly as well.
    results
        Each topic's name, keywords, size and typical texts, laid out like results.json; see
        docs/how-to/no-labels.md.
    """

    __module__ = "ownwords"  # The name under which it is pickled.

    def __init__(self, texts: list[str], found: FoundTopics) -> None:
        # Plain values, so that a pickle names no internal class.
        self.labels, self.weak_fits, self.results = found.names(), found.is_weak, found.results
        self._texts, self._topics = texts, found.topics

    @property
    def classes(self) -> dict[str, str]:
        """Each topic's keywords by its name, largest first, for `TextClassifier(classes=...)`."""
        return classes_of(self.results)

    def __repr__(self) -> str:
        return f"<Topics: {len(self.results['topics'])} among {len(self.labels):,} texts>"

    def to_frame(self) -> Any:
        """Return each text, its topic and whether it fits weakly. It needs pandas installed."""
        import pandas as pd

        return pd.DataFrame({"text": self._texts, "topic": self.labels, "weak_fit": self.weak_fits})

    def save(self, folder: str | Path) -> None:
        """Write report.html, topics.csv, classes.txt and results.json."""
        found = FoundTopics(self.results, self._topics, np.asarray(self.weak_fits))
        rows = ([text] for text in self._texts)
        write_topics(Path(folder), found, ["text", *ADDED_COLUMNS], rows)


def topics(
    X: Iterable[str],
    count: int | None = None,
    *,
    transformer: Any = None,
    device: str = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Topics:
    """Group a pile of texts into topics, and name them.

    Parameters
    ----------
    X
        The texts.
    count
        How many topics to find. By default, the texts decide, up to 40.
    transformer
        A transformer's hub name or folder, or "auto", to help read the texts.
    device, random_state, n_jobs
        How to run, as in `TextClassifier`.
    """
    options = job.TopicOptions(
        count=count,
        transformer=unwrapped(transformer),
        device=device,
        seed=random_state,
        threads=n_jobs,
    )
    texts = list(as_texts(X))
    return Topics(texts, job.find_topics(texts, options))
