"""The command `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.fit_options import Choices, Data
from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    Output,
    Quiet,
    Reading,
    Seed,
    Sources,
    Threads,
    command_line,
)
from ownwords.cli.terminal import answer, reporting, say, show_table

if TYPE_CHECKING:
    from ownwords.labelling.audit import AuditFindings

_ISSUES_SHOWN = 8
_TEXT_SHOWN = 60  # Characters.


def audit(
    data: Data,
    /,
    *,
    output: Output,
    unlabelled: Sources = (),
    transformer: str | None = None,
    group: str | None = None,
    multi_label: Annotated[bool | None, Parameter(negative="--no-multi-label")] = None,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> None:
    """Find labels that look wrong, copies that disagree, outliers and overlapping classes.

    Parameters
    ----------
    output
        The folder for report.html and issues.csv.
    unlabelled
        More texts of the same kind, without labels. Repeat it for several files.
    transformer
        A transformer's hub name or folder, or auto, to help judge the labels.
    group
        A column, such as a customer, whose rows may not vouch for each other.
    multi_label
        Whether a text may have several labels, or none. By default, yes if some row has several.
    """
    from ownwords.jobs.labelling import audit as job

    options = job.AuditOptions(
        output=output,
        transformer=transformer,
        multi_label=multi_label,
        seed=seed,
        threads=threads,
        device=device,
        command=command_line(),
    )
    files = Choices(unlabelled=unlabelled, group=group).files(data, reading, labelling)
    with reporting(quiet):
        findings = job.audit(files, options)
    paths = {"report": str(output / "report.html"), "issues": str(output / "issues.csv")}
    answer({**findings.results, **paths}, json, lambda _: _show(findings, output))


def _show(findings: "AuditFindings", output: Path) -> None:
    from ownwords.classify.evaluating.mistakes import shortened
    from ownwords.report.tables import label_cell

    say(findings.results["verdict"])
    worst = [
        [
            issue["row"],
            issue["kind"],
            f"{issue['score']:.2f}",
            label_cell(issue["label"]),
            "" if issue["suggestion"] is None else label_cell(issue["suggestion"]),
            shortened(issue["text"], _TEXT_SHOWN),
        ]
        for issue in findings.issues[:_ISSUES_SHOWN]
    ]
    if worst:
        say("")
        show_table(["row", "kind", "score", "label", "suggestion", "text"], worst, "rlrlll")
        say("", f"{output / 'issues.csv'} lists every issue, worst first.")
    next_step = "Correct the labels that you agree are wrong, and then" if worst else "Next,"
    say(f"The report is {output / 'report.html'}. {next_step} run `ownwords fit`.")
