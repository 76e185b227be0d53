"""The files of `audit`: its page, its results, and the table of issues."""

from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from ownwords.classify.evaluating.mistakes import shortened
from ownwords.labelling.audit import AuditFindings
from ownwords.labelling.audit_results import Issue, Kind
from ownwords.report.drafts import drafted_folder
from ownwords.report.page import spelled_out
from ownwords.report.tables import check_tables_folder, draft_table

ISSUES_TABLE = "issues.csv"
COLUMNS = list(Issue.__annotations__)
_MOST_SHOWN = 100  # Of each kind. The table has them all.
_COPIES_SHOWN = 8  # Of one text.


def check_audit_folder(folder: Path, source: str | None = None) -> None:
    """Refuse, before any work, a folder in which the files would replace something else."""
    check_tables_folder(folder, {ISSUES_TABLE: COLUMNS}, source)


def write_audit(folder: Path, findings: AuditFindings) -> None:
    """Write all three files as drafts, and then put them in place."""
    check_audit_folder(folder)
    by_kind = {
        kind: _quoted([issue for issue in findings.issues if issue["kind"] == kind], _MOST_SHOWN)
        for kind in get_args(Kind)
    }
    content = {
        "title": "ownwords report: audit",
        "issues": by_kind,
        "conflicts": [_quoted(rows, _COPIES_SHOWN) for rows in findings.conflicts[:_MOST_SHOWN]],
    }
    with ExitStack() as drafts:
        page = drafted_folder(folder, findings.results, "audit.html", lambda _: content)
        drafts.enter_context(page)
        draft_table(drafts, folder / ISSUES_TABLE, COLUMNS, findings.issues)


def _quoted(issues: list[Issue], most: int) -> list[Issue]:
    return spelled_out([{**issue, "text": shortened(issue["text"])} for issue in issues[:most]])
