"""The main job: score the candidates on the same folds, and refit the best on all labels."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.policy import too_few_labels, too_few_random_rows
from ownwords.classify.deciding.precision import checked_precision
from ownwords.classify.examples import Examples
from ownwords.classify.training.candidates import Candidate
from ownwords.classify.training.choosing import choose_candidates
from ownwords.classify.training.given import Offered
from ownwords.classify.training.options import ClassifierOptions
from ownwords.jobs.auto_transformer import suggest_transformer
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.offering import read_inputs
from ownwords.report.comparison import drafted_report, write_report
from ownwords.report.folder import check_report_folder, remove_report
from ownwords.runtime.errors import InputError, NoLabelsError
from ownwords.runtime.naming import option
from ownwords.runtime.runs import Run
from ownwords.selection.assessment import Assessment
from ownwords.selection.store import TrialStore
from ownwords.selection.study import Study
from ownwords.selection.summary.about import described
from ownwords.selection.summary.class_profiles import class_profiles
from ownwords.selection.summary.results import Evidence, evidence_of, with_size
from ownwords.selection.winner.refit import Refit
from ownwords.selection.winner.shrinking import (
    CannotShrinkError,
    checked_size,
    refuse_large_encoders,
    shrink,
)
from ownwords.storage.atomic import real_path
from ownwords.storage.checkpoints import CheckpointFolder, checkpoint_path, resuming
from ownwords.storage.folder import MANIFEST, check_target
from ownwords.tables.classes import NamedClass, as_classes

_FULL_MODEL = "full-model"  # In the report's folder, if the model cannot be made small enough.


@dataclass(frozen=True, kw_only=True)
class FitOptions(ClassifierOptions):
    """What to try, and where the result goes."""

    classes: object = None  # Their names, as `as_classes` takes them. Then no label is needed.
    precision: float | None = None  # What the model promises by default, by abstaining.
    max_size: float | None = None  # Of the saved model, in megabytes.
    output: Path | None = None  # The model's folder. Without one, nothing is written.
    report: Path | None = None  # By default, as `report_folder` says.
    quote_texts: bool = True  # Whether the report may.
    checkpoint: str | Path | None = None  # By default, beside the model's folder.
    command: str | None = None  # The command line, for the report.


@dataclass(frozen=True)
class Fitted:
    """The finished model, and the evidence that chose it."""

    model: Classifier
    evidence: Evidence


class OverSizeError(InputError):
    """The size could not be met, which only showed after training. `fitted` is the full model."""

    fitted: Fitted


def fit(data: Examples | LabelledFiles, options: FitOptions) -> Fitted:
    """Find the representation that serves these labels best, and train it on all of them."""
    if options.output is not None:
        check_target(options.output)
        check_report_folder(report_folder(options.output, options))
    run = Run.of(options.seed, options.threads, options.device)
    precision = None if options.precision is None else checked_precision(options.precision)
    max_size = None if options.max_size is None else checked_size(options.max_size)
    named = [] if options.classes is None else as_classes(options.classes)

    examples, offered = _read(data, options, named)
    candidates = choose_candidates(offered)
    if max_size is not None:
        refuse_large_encoders(candidates, max_size)
    limits = {"precision": precision, "max_size": max_size}
    settings = offered.options.record(run.seed)
    settings |= {name: value for name, value in limits.items() if value}
    if named:
        settings["classes"] = [[one.name, one.description] for one in offered.classes]

    with resuming(checkpoint_path(options.checkpoint, options.output)) as checkpoint:
        with Study.open(examples, offered, run, _trial_store(checkpoint, candidates)) as study:
            splits = study.validation.splits(study.seed)
            if precision and not splits:
                raise too_few_labels(option("precision"), study.validation.remedy)
            if precision and study.validation.scores_chosen_rows:
                raise too_few_random_rows(option("precision"))
            assessment = Assessment.of(study, study.start_from_names(candidates), splits)
            if precision and not assessment.held_out.measured:
                raise too_few_labels(option("precision"), study.validation.remedy)
            refit = Refit.of(study, assessment, assessment.winner.members)
            evidence = evidence_of(study, assessment, "fit")
            if profiles := class_profiles(refit, assessment):
                evidence.results["profiles"] = profiles

            describe = partial(described, study, examples, evidence, settings)
            model = describe(refit.model(), assessment)
            if max_size is not None:
                try:
                    model, assessment, size = shrink(model, refit, assessment, max_size, describe)
                except CannotShrinkError as error:
                    raise _kept_whole(_fitted(model, evidence, options), error, options) from None
                evidence = with_size(evidence, size, study, assessment)

        fitted = _fitted(model, evidence, options)
        if options.output is not None:
            _save(fitted, options.output, report_folder(options.output, options), options)
    suggest_transformer(offered, study.targets)
    return fitted


def _read(
    data: Examples | LabelledFiles, options: FitOptions, named: list[NamedClass]
) -> tuple[Examples, Offered]:
    """Read the inputs. Whoever has no labels yet is told how to start without."""
    try:
        if isinstance(data, Examples) and not data.texts and not named:
            raise NoLabelsError(
                "No row has a label. Label at least two texts, of different classes."
            )
        return read_inputs(data, options, named)
    except NoLabelsError as error:
        if named:
            raise
        raise InputError(
            f"{error} To start without labels, name the classes with {option('classes')}."
        ) from None


def report_folder(output: Path, options: FitOptions) -> Path:
    """Return where the report goes: by default into the model's folder, unless that has a cap."""
    if options.max_size is None:
        return options.report or output
    if options.report is None:
        named = output if output.name not in ("", "..") else real_path(output)
        return named.parent / f"{named.name}-report"
    if real_path(options.report).is_relative_to(real_path(output)):
        raise InputError(
            f"The report would take the model's folder past {option('max_size')}. Give "
            f"{option('report')} a folder outside it, or leave it out."
        )
    return options.report


def _trial_store(checkpoint: CheckpointFolder | None, candidates: list[Candidate]) -> TrialStore:
    """Keep finished trials if a candidate trains in epochs. The others are quick to repeat."""
    if checkpoint is None or not any(candidate.trains for candidate in candidates):
        return TrialStore()
    checkpoint.read("fit")  # Refuses the checkpoint of another job.
    return TrialStore(checkpoint.folder / "trials", claim=partial(checkpoint.write, "fit", {}))


def _fitted(model: Classifier, evidence: Evidence, options: FitOptions) -> Fitted:
    """Complete the results with the command line and the finished model's promises."""
    evidence.results["run"]["command"] = options.command
    if "promises" in model.about:
        evidence.results["promises"] = model.about["promises"]
    if "promise" in model.about:
        evidence.results["promise"] = model.about["promise"]
    return Fitted(model, evidence)


def _kept_whole(fitted: Fitted, cause: CannotShrinkError, options: FitOptions) -> OverSizeError:
    """Keep a model that cannot be shrunk, beside its report, and return the error that says so."""
    kept = "The estimator now holds the full model."
    if options.output is not None:
        folder = report_folder(options.output, options)
        _save(fitted, folder / _FULL_MODEL, folder, options)
        kept = f"The full model is kept in {folder / _FULL_MODEL}."
    error = OverSizeError(f"{cause} {kept}")
    error.fitted = fitted
    return error


def _save(fitted: Fitted, output: Path, folder: Path, options: FitOptions) -> None:
    """Save the model and its report. An older model stays until the new report has found room."""
    evidence = fitted.evidence
    if not (output / MANIFEST).exists():
        fitted.model.save(output)
        write_report(folder, evidence.results, evidence.map_vectors, examples=options.quote_texts)
        return
    with drafted_report(
        folder, evidence.results, evidence.map_vectors, examples=options.quote_texts
    ):
        fitted.model.save(output)
        remove_report(output)  # It describes the older model.
