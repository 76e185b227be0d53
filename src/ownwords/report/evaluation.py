"""The report of `evaluate`: a page, its results, and tables of the mistakes and the changes."""

from contextlib import ExitStack
from pathlib import Path
from typing import TypedDict

from ownwords.classify.evaluating.evaluation import Evaluation
from ownwords.classify.evaluating.evaluation_sentences import changes_sentences, headlines
from ownwords.classify.evaluating.mistakes import Mistake, shortened
from ownwords.classify.labels import Label
from ownwords.report.drafts import drafted_folder
from ownwords.report.parts.answers import answer_parts
from ownwords.report.tables import check_tables_folder, draft_table
from ownwords.runtime.machine import MachineRecord, describe_machine
from ownwords.storage.atomic import writing

MISTAKES_TABLE, CHANGES_TABLE = "mistakes.csv", "changes.csv"
_COLUMNS = {
    MISTAKES_TABLE: ["row", "label", "prediction", "confidence", "note", "text"],
    CHANGES_TABLE: ["row", "change", "label", "old_prediction", "prediction", "confidence", "text"],
}
_QUOTED_CHANGES = 15  # Of each kind.


class MistakenRow(TypedDict):
    """A line of the table of mistakes. The text is None in a report without examples."""

    row: int
    label: list[Label]
    prediction: list[Label]
    confidence: float
    note: str
    text: str | None


class ChangedRow(MistakenRow):
    """A line of the table of changes."""

    change: str  # "broke", "fixed" or "still wrong".
    old_prediction: list[Label]


class EvaluationRun(MachineRecord):
    """What someone needs to repeat the run. `command` is None from Python."""

    command: str | None


class EvaluationResults(TypedDict):
    """The layout of results.json. Keys that `fit` has too mean the same there."""

    command: str
    examples: bool
    verdict: str
    multi_label: bool
    evaluation: Evaluation
    mistakes: list[Mistake]
    wrong: int  # The lines of the table of mistakes.
    changes: list[ChangedRow]  # The first few that broke, and that were fixed.
    notes: list[str]
    run: EvaluationRun


def check_evaluation_folder(folder: Path, source: str | None) -> None:
    """Refuse, before any work, a folder in which the report would replace something else."""
    check_tables_folder(folder, _COLUMNS, source)


def write_evaluation_report(
    folder: Path,
    evaluation: Evaluation,
    *,
    surest: list[Mistake],
    mistakes: list[MistakenRow],
    changes: list[ChangedRow] | None,
    examples: bool,
    command: str | None,
) -> None:
    """Write all the files as drafts, and then put them in place."""
    results: EvaluationResults = {
        "command": "evaluate",
        "examples": examples,
        "verdict": " ".join(_findings(evaluation)),
        "multi_label": evaluation["multi_label"],
        "evaluation": evaluation,
        "mistakes": surest,
        "wrong": len(mistakes),
        "changes": [*_quoted(changes or [], "broke"), *_quoted(changes or [], "fixed")],
        "notes": [],
        "run": {"command": command, **describe_machine()},
    }
    with ExitStack() as drafts:
        drafts.enter_context(drafted_folder(folder, results, "evaluation.html", _content))
        draft_table(drafts, folder / MISTAKES_TABLE, _COLUMNS[MISTAKES_TABLE], mistakes)
        if changes is not None:
            draft_table(drafts, folder / CHANGES_TABLE, _COLUMNS[CHANGES_TABLE], changes)
    if changes is None:
        with writing(folder / CHANGES_TABLE):  # It would describe an earlier run.
            (folder / CHANGES_TABLE).unlink(missing_ok=True)


def _findings(evaluation: Evaluation) -> list[str]:
    """Lead with the comparison, if one was asked for."""
    compared = changes_sentences(evaluation["against"]) if "against" in evaluation else []
    return [*compared, *headlines(evaluation)]


def _quoted(changes: list[ChangedRow], kind: str) -> list[ChangedRow]:
    rows = [row for row in changes if row["change"] == kind][:_QUOTED_CHANGES]
    return [{**row, "text": row["text"] and shortened(row["text"])} for row in rows]


def _content(results: EvaluationResults) -> dict[str, object]:
    evaluation = results["evaluation"]
    against, abstention = evaluation.get("against"), evaluation.get("abstention")
    return {
        "title": "ownwords report: evaluation",
        "against": against,
        "findings": _findings(evaluation),
        **answer_parts(evaluation, abstention["promised"] if abstention else None),
    }
