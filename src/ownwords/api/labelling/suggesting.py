"""`Suggester`: the loop of `suggest`, for programs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from ownwords.api.base import unwrapped
from ownwords.jobs.labelling import suggest as job
from ownwords.labelling.answers import Answers
from ownwords.labelling.snapshot import Snapshot
from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.options import whole, yes_or_no
from ownwords.runtime.threads import one_blas_thread
from ownwords.tables.columns import as_label_cells, as_texts
from ownwords.tables.labels.reading import read_labels
from ownwords.tables.options import LabelOptions


class Suggester:
    """Choose the texts most worth labelling: call `query` and `update` in turn.

    Making one learns an encoder from the texts, which takes some seconds.

    Parameters
    ----------
    X
        The texts.
    classes
        Class names: a list, a dict from each name to its description, or a file's path.
    transformer
        A transformer's hub name or folder, or "auto", to help read the texts.
    multi_label
        Whether a text may have several labels, or none.
    device, random_state, n_jobs
        How to run, as in `TextClassifier`.
    """

    __module__ = "ownwords"

    def __init__(
        self,
        X: Iterable[str],
        *,
        classes: Any = None,
        transformer: Any = None,
        multi_label: bool = False,
        device: str = "auto",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        multi = yes_or_no("multi_label", multi_label)
        self._answers = Answers(classes=job.described_classes(classes), multi=multi)
        options = job.PoolOptions(
            transformer=unwrapped(transformer),
            device=device,
            seed=random_state,
            threads=n_jobs,
        )
        self._pool = job.open_pool(list(as_texts(X)), options)
        self._reasons: dict[int, str] = {}
        self._queried: list[int] | None = None
        self._snapshot: Snapshot | None = None

    @property
    def y(self) -> list[Any]:
        """The label of each text of X, or None. `TextClassifier.fit` takes it as it is."""
        return list(map(self._answers.labels.get, range(len(self._pool.texts))))

    @property
    def reasons(self) -> list[str | None]:
        """For each text of X, why it was queried: typical, doubtful, rare or random; or None."""
        return list(map(self._reasons.get, range(len(self._pool.texts))))

    @property
    def classes_(self) -> list[Any]:
        """The named classes, and then the others in the order of their first use."""
        return self._answers.all_classes()

    def query(self, num_samples: int = 10) -> Ints:
        """Return the indices in X of the texts to label next; fewer if the texts run out."""
        with one_blas_thread():
            suggestions = self._learned().next(whole("num_samples", num_samples))
        self._reasons.update((row, reason) for row, reason, _ in suggestions)
        self._queried = [suggestion.row for suggestion in suggestions]
        return np.array(self._queried, np.int64)

    def update(self, y: Any, indices: Iterable[int] | None = None) -> None:
        """Learn from labels for the last query's texts.

        Parameters
        ----------
        y
            A label for each, or a list of labels. None skips a text, or takes its label back.
        indices
            Other texts of X that the labels are for: to start from labels that you have, or to
            correct some.
        """
        rows = self._queried if indices is None else self._checked(indices)
        if rows is None:
            raise InputError("No query waits for labels. Call `query` first, or give `indices`.")
        cells, multi = as_label_cells(y), self._answers.multi
        if len(cells) != len(rows):
            raise InputError(
                f"y has {len(cells):,} items for {len(rows):,} texts. Pass one for each, with None "
                "for a text to skip."
            )
        if not multi and any(isinstance(cell, list) and len(cell) > 1 for cell in cells):
            raise InputError("A text has several labels. Give Suggester multi_label=True.")
        reading = LabelOptions(multi=multi, exact=True, keeps_strings=True)
        given = dict(zip(rows, read_labels("y", cells, reading), strict=True))
        labels = {**self._answers.labels, **given}
        self._answers = replace(
            self._answers,
            labels={row: label for row, label in labels.items() if label is not None},
            skipped={*self._answers.skipped, *(row for row in rows if given[row] is None)},
            random={row for row, reason in self._reasons.items() if reason == "random"},
        )
        self._snapshot = None
        if indices is None:
            self._queried = None

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Return (texts, `classes_`) by the quick model; even shares while it knows nothing."""
        return self._learned().probabilities_of(list(as_texts(X)))

    def estimate(self) -> dict[str, Any] | None:
        """Return the quick model's accuracy on the random rows, or None if under 10 are labelled.

        The keys are `accuracy`; `low` and `high`, its 95% range; `rows`, the random ones;
        `labelled`; and `levelled_off`, whether more labels have stopped helping.
        """
        with one_blas_thread():
            estimate = self._learned().estimate()
        return None if estimate is None else estimate._asdict()

    def _learned(self) -> Snapshot:
        if self._snapshot is None:
            with one_blas_thread():
                self._snapshot = Snapshot.learn(self._pool, self._answers)
        return self._snapshot

    def _checked(self, indices: Iterable[int]) -> list[int]:
        last = len(self._pool.texts) - 1
        return [whole("An item of `indices`", index, 0, last) for index in indices]

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A Suggester cannot be pickled. Keep its `y` and `reasons`, or use `ownwords suggest`, "
            "whose file of labels holds the work so far."
        )

    def __repr__(self) -> str:
        return f"<Suggester: {len(self._answers.labels):,} of {len(self._pool.texts):,} labelled>"
