"""`compare`, and its result."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ownwords.api.base import each_unwrapped
from ownwords.api.inputs import examples_of, label_options
from ownwords.jobs.classify import compare as job
from ownwords.report.comparison import write_report
from ownwords.runtime.options import listed
from ownwords.selection.summary.results import Evidence


class Comparison:
    """What `compare` found. `results` is laid out like results.json; see docs/reference/report.md.

    Only `compare` makes one. It holds the texts that its report quotes, and so does its pickle.
    """

    __module__ = "ownwords"  # The name under which it is pickled.

    def __init__(self, evidence: Evidence) -> None:
        self.results, self._map_vectors = evidence.results, evidence.map_vectors

    @property
    def winner(self) -> str:
        """The name of the candidate to use."""
        return str(self.results["winner"])

    @property
    def verdict(self) -> str:
        """The sentences that open the report."""
        return str(self.results["verdict"])

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    def to_records(self) -> list[dict[str, Any]]:
        """Return one flat dictionary for each candidate, the winner first."""
        records = []
        for row in self.results["candidates"]:
            record = {key: value for key, value in row.items() if not isinstance(value, list)}
            record["low"], record["high"] = row["interval"]
            record["behind_low"], record["behind_high"] = row["behind_interval"]
            records.append(record)
        return records

    def to_frame(self) -> Any:
        """Return the records as a pandas data frame, which needs pandas to be installed."""
        import pandas as pd

        return pd.DataFrame(self.to_records())

    def save(self, folder: str | Path, *, examples: bool = True) -> None:
        """Write report.html and results.json. With `examples` they quote some of the texts."""
        write_report(Path(folder), self.results, self._map_vectors, examples=examples)


def compare(
    X: Iterable[str],
    y: Any,
    unlabelled: Iterable[str] | None = None,
    groups: Any = None,
    *,
    times: Any = None,
    valid: tuple[Iterable[str], Any] | None = None,
    method: str | Sequence[str] = "auto",
    vectors: Any = None,
    encoder: Any = None,
    transformer: Any = None,
    prompt: str | None = None,
    start: str | Sequence[str] | None = None,
    update: str | Sequence[str] | None = None,
    trials: int = 5,
    label_counts: Iterable[int] = (),
    study: str | None = None,
    output: str | Path | None = None,
    examples: bool = True,
    epochs: int | None = None,
    depth: int | Sequence[int] | None = None,
    size: str | None = None,
    metric: str | None = None,
    class_weight: str | Mapping[Any, float] | None = None,
    ordinal: bool = False,
    multi_label: bool | None = None,
    missing_label: Any = None,
    exact_labels: bool = False,
    tokenizer: str = "words",
    device: str = "auto",
    scheduler: str | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Score representations on the same splits.

    Parameters
    ----------
    X, y, unlabelled, groups, times, valid
        The texts, their labels, and which to validate on, as in `TextClassifier.fit`.
    method, vectors, encoder, transformer, prompt, start, update, epochs, depth, size
        What to try, as in `TextClassifier`. Here "auto" includes NBOW.
    metric, class_weight, ordinal, multi_label, tokenizer, device, random_state, n_jobs
        How to judge and how to run, likewise.
    missing_label, exact_labels
        How to read the labels, likewise.
    trials
        How many splits every candidate is trained and scored on.
    label_counts
        Also train on this many labels only, for label curves.
    study
        "nbow" runs the NBOW study on the one set of `vectors`.
    output
        A folder for the report. Finished trials are kept there, so a stopped comparison resumes.
    examples
        Whether the report may quote some of the texts.
    scheduler
        The address of a Dask scheduler to run the trials on.
    """
    options = job.CompareOptions(
        method=method,
        vectors=each_unwrapped(vectors),
        encoder=each_unwrapped(encoder),
        transformer=each_unwrapped(transformer),
        prompt=prompt,
        start=start,
        update=update,
        trials=trials,
        label_counts=list(label_counts)
        if isinstance(label_counts, Iterable)
        else listed(label_counts),
        study=study,
        output=None if output is None else Path(output),
        quote_texts=examples,
        epochs=epochs,
        depth=depth,
        size=size,
        metric=metric,
        class_weight=class_weight,
        ordinal=ordinal,
        multi_label=multi_label,
        tokenizer=tokenizer,
        device=device,
        scheduler=scheduler,
        seed=random_state,
        threads=n_jobs,
    )
    reading = label_options(multi_label, missing_label, exact_labels)
    data = examples_of(X, y, unlabelled, groups, reading=reading, times=times, valid=valid)
    return Comparison(job.compare(data, options))
