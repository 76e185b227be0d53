"""`audit`: hold out every labelled row once, and list what looks wrong with the labels."""

from dataclasses import dataclass, replace
from pathlib import Path

from ownwords.classify.examples import Examples
from ownwords.classify.training.choosing import choose_candidates
from ownwords.classify.training.options import ClassifierOptions
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.offering import read_inputs
from ownwords.labelling.audit import AuditFindings, audit_labels
from ownwords.report.audit import check_audit_folder, write_audit
from ownwords.runtime.runs import Run
from ownwords.selection.assessment import Assessment
from ownwords.selection.splitting.splits import every_fold
from ownwords.selection.store import TrialStore
from ownwords.selection.study import Study


@dataclass(frozen=True, kw_only=True)
class AuditOptions(ClassifierOptions):
    """What may help to judge the labels, and where the findings go."""

    output: Path | None = None  # A folder. Without one, nothing is written.
    command: str | None = None  # The command line, for the report.


def audit(data: Examples | LabelledFiles, options: AuditOptions) -> AuditFindings:
    """Find doubtful labels, conflicting copies, outliers, rare classes and overlapping ones."""
    if options.output is not None:
        check_audit_folder(options.output, None if isinstance(data, Examples) else data.path)
    run = Run.of(options.seed, options.threads, options.device)

    # By this metric, a model that finds a small class beats always answering the large one.
    examples, offered = read_inputs(data, replace(options, metric="macro_f1"))
    examples = replace(examples, random=None)  # Every row is judged, however it was picked.
    # The other methods would double the time, and find no more.
    candidates = [c for c in choose_candidates(offered) if c.method.in_default_blend or c.encoder]
    with Study.open(examples, offered, run, TrialStore(), warn=False) as study:
        assessment = Assessment.of(study, candidates, every_fold(study.targets, study.seed))
        findings = audit_labels(study, assessment, examples.rows or range(len(examples.texts)))

    findings.results["run"]["command"] = options.command
    if options.output is not None:
        write_audit(options.output, findings)
    return findings
