"""The command `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.fit_options import Choices, Data
from ownwords.cli.loop import Pile
from ownwords.cli.options import (
    INFERRED,
    MORE,
    USUAL_LABELS,
    Device,
    Json,
    Labelling,
    MultiLabel,
    Output,
    Quiet,
    Reading,
    Seed,
    Sources,
    Threads,
    command_line,
)
from ownwords.cli.steps import Step, each_again, given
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
    answers: Sources = (),
    unlabelled: Annotated[Sources, Parameter(group=MORE)] = (),
    transformer: Annotated[str | None, Parameter(group=MORE)] = None,
    group: Annotated[str | None, Parameter(group=MORE)] = None,
    multi_label: MultiLabel = None,
    labelling: Labelling = USUAL_LABELS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Find labels that look wrong.

    It also finds copies of a text with different labels, outliers, and classes that overlap. It
    changes nothing.

    Examples
    --------
    ownwords audit labelled.csv -o audit
    ownwords audit mail.csv -o audit --text body --label folder
    # The labels that `label` or `suggest` wrote
    ownwords audit tickets.csv --answers labels.csv -o audit

    Parameters
    ----------
    output
        The folder for report.html and issues.csv.
    answers
        A file that `label` or `suggest` wrote, with labels for the texts of DATA.
    unlabelled
        More texts of the same kind, without labels.
    transformer
        A transformer's hub name or folder, or auto to download a small one. It helps to judge the
        labels.
    group
        A column such as the customer. A label is then judged only by the rows of other groups.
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
    files = Choices(unlabelled=unlabelled, answers=answers, group=group).files(
        data, reading, labelling
    )
    with reporting(quiet):
        findings = job.audit(files, options)
    paths = {"report": str(output / "report.html"), "issues": str(output / "issues.csv")}
    answer({**findings.results, **paths}, json, lambda _: _show(findings, output))
    flags = {**given(labelling, reading), "multi_label": multi_label}
    pile = Pile(data=data, answers=answers, transformer=transformer, reading=flags)
    purpose = "train a model"
    if findings.issues:
        edited = " and ".join(each_again(answers or [data]))
        purpose = f"correct the labels that you agree are wrong in {edited}, and {purpose}"
    return [pile.fit(purpose, unlabelled=each_again(unlabelled), group=group)]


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
    say(f"The report is {output / 'report.html'}.")
