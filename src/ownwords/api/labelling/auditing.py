"""`audit`, and its result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ownwords.api.base import each_unwrapped
from ownwords.api.inputs import examples_of, label_options
from ownwords.jobs.labelling import audit as job
from ownwords.labelling.audit import AuditFindings
from ownwords.report.audit import COLUMNS, write_audit


class Audit:
    """What `audit` found. Only `audit` makes one. It holds the texts that it lists.

    Attributes
    ----------
    issues
        A dictionary for each line of issues.csv, worst first. `row` counts X's texts from 1.
    results
        The verdict and the counts, laid out like results.json; see docs/how-to/audit.md.
    """

    __module__ = "ownwords"  # The name under which it is pickled.

    def __init__(self, findings: AuditFindings) -> None:
        # Plain values, so that a pickle names no internal class.
        self.results, self.issues = findings.results, findings.issues
        self._conflicts = findings.conflicts

    @property
    def verdict(self) -> str:
        """The sentences that open the report."""
        return self.results["verdict"]

    def __repr__(self) -> str:
        return f"<Audit: {self.verdict}>"

    def to_frame(self) -> Any:
        """Return the issues as a pandas data frame, which needs pandas to be installed."""
        import pandas as pd

        return pd.DataFrame(self.issues, columns=COLUMNS)

    def save(self, folder: str | Path) -> None:
        """Write report.html, issues.csv and results.json."""
        write_audit(Path(folder), AuditFindings(self.results, self.issues, self._conflicts))


def audit(
    X: Iterable[str],
    y: Any,
    unlabelled: Iterable[str] | None = None,
    groups: Any = None,
    *,
    transformer: Any = None,
    multi_label: bool | None = None,
    missing_label: Any = None,
    exact_labels: bool = False,
    device: str = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Find labels that look wrong, copies that disagree, outliers and overlapping classes.

    Parameters
    ----------
    X, y, unlabelled, groups
        The texts and their labels, as in `TextClassifier.fit`.
    transformer
        A transformer's hub name or folder, or "auto", to help judge the labels.
    multi_label, missing_label, exact_labels, device, random_state, n_jobs
        How to read the labels and how to run, as in `TextClassifier`.
    """
    options = job.AuditOptions(
        transformer=each_unwrapped(transformer),
        multi_label=multi_label,
        device=device,
        seed=random_state,
        threads=n_jobs,
    )
    reading = label_options(multi_label, missing_label, exact_labels)
    return Audit(job.audit(examples_of(X, y, unlabelled, groups, reading=reading), options))
