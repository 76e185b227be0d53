"""`compare`: the same engine as `fit`, with repeated trials, label curves and no final model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ownwords.classify.examples import Examples
from ownwords.classify.training.choosing import choose_candidates
from ownwords.classify.training.options import ClassifierOptions
from ownwords.experiments import nbow_study
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.offering import read_inputs
from ownwords.report.comparison import write_report
from ownwords.report.folder import check_report_folder
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import listed, one_of, whole
from ownwords.runtime.runs import Run
from ownwords.selection.assessment import Assessment
from ownwords.selection.curves import check_counts, label_curves
from ownwords.selection.runner import AllFailedError
from ownwords.selection.splitting.splits import FOLDS
from ownwords.selection.store import TrialStore
from ownwords.selection.study import Study
from ownwords.selection.summary.results import Evidence, evidence_of


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ClassifierOptions):
    """What to try, how often, and where the report goes."""

    trials: int = FOLDS
    label_counts: Sequence[int] = ()
    study: str | None = None
    output: Path | None = None  # Finished trials are kept there too, so that a second run resumes.
    quote_texts: bool = True  # Whether the report may.
    command: str | None = None  # The command line, for the report.


def compare(data: Examples | LabelledFiles, options: CompareOptions) -> Evidence:
    """Score every candidate on the same splits."""
    if options.output is not None:
        check_report_folder(options.output)
    run = Run.of(options.seed, options.threads, options.device)
    trials = whole(option("trials"), options.trials, 1, 1000)
    counts = sorted({whole("A label count", count, 4) for count in options.label_counts})
    is_nbow_study = options.study is not None
    if is_nbow_study:
        _check_nbow_study(options)

    examples, offered = read_inputs(data, options)
    if is_nbow_study:
        candidates, piles = nbow_study.candidates(offered.vectors[0]), nbow_study.PILES
    else:
        candidates, piles = choose_candidates(offered, wide=True), FOLDS

    store = TrialStore(None if options.output is None else options.output / "trials")
    with Study.open(examples, offered, run, store) as study:
        splits = study.validation.repeated_splits(trials, piles, study.seed)
        check_counts(counts, splits)
        assessment = Assessment.of(study, candidates, splits, blends=not is_nbow_study)
        evidence = evidence_of(study, assessment, "compare")
        results = evidence.results
        if is_nbow_study and results["measured"]:
            results["study"] = nbow_study.conclude(study, assessment, results)
        if counts and results["measured"]:
            with suppress(AllFailedError):  # The failures are listed, and the rest still stands.
                results["curves"] = label_curves(study, assessment, counts)
        results["failed"] = study.runner.failures()
        results["run"]["command"] = options.command

    if options.output is not None:
        write_report(options.output, results, evidence.map_vectors, examples=options.quote_texts)
    return evidence


def _check_nbow_study(options: CompareOptions) -> None:
    one_of(option("study"), options.study, ["nbow"])
    choices = options.start, options.update, options.epochs, options.depth, options.size
    others = *choices, options.encoder, options.transformer
    if (
        len(listed(options.vectors)) != 1
        or listed(options.method) != ["auto"]
        or any(map(listed, others))
    ):
        barred = ", ".join(map(option, ["method", "start", "update", "epochs", "depth", "size"]))
        raise InputError(
            f"The NBOW study sets its own candidates. Give exactly one {option('vectors')}, and "
            f"no {barred} or encoder."
        )
