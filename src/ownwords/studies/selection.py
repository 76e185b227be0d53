"""The main job: score the candidates on the same folds, and refit the best on all labels."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from ownwords.classify.candidates import choose_candidates, listed
from ownwords.classify.model import Classifier
from ownwords.files.checkpoints import read_checkpoint, write_checkpoint
from ownwords.studies.assessment import Assessment
from ownwords.studies.findings import Findings, findings_of
from ownwords.studies.settings import Examples, Settings
from ownwords.studies.splits import cross_validation
from ownwords.studies.store import Store
from ownwords.studies.study import Study

# What a saved model keeps of the results: nothing that quotes a text or varies between runs.
_SAVED = ("winner", "verdict", "metric", "labelled", "unlabelled", "held_out", "trials")


def fit_best(
    examples: Examples, settings: Settings, checkpoint: Path | None = None
) -> tuple[Classifier, Findings]:
    """With a candidate that trains in epochs, finished trials are kept in `checkpoint`."""
    asked = settings.open(examples.texts)
    candidates = choose_candidates(listed(settings.method), asked)
    store = Store()
    if checkpoint is not None and any(candidate.trains for candidate in candidates):
        read_checkpoint(checkpoint, "fit")
        store = Store(checkpoint / "trials", partial(write_checkpoint, checkpoint, "fit", {}))
    with Study.open(examples, settings, asked.sources, store) as study:
        targets, documents = study.targets, study.material.labelled
        assessed = Assessment.of(study, candidates, cross_validation(targets, study.seed))
        names = assessed.ranking.standings[0].members
        calibration, decision = assessed.judge.settle(names)
        learners = [study.learner(assessed.candidates[name]) for name in names]
        members = [
            learner.fit(documents, targets, study.seed, study.workers).scaled(weight)
            for learner, weight in zip(learners, calibration.weights, strict=True)
        ]
        findings = findings_of(study, assessed, "fit")
    about = {key: findings.results[key] for key in _SAVED}
    about["warnings"] = study.warnings
    about["candidates"] = [asdict(standing) for standing in assessed.ranking.standings]
    model = Classifier(
        study.material.corpus.tokenizer,
        documents.ngrams,
        members,
        calibration.bias,
        targets.classes,
        targets.prior,
        decision,
        {**about, "settings": settings.record()},
        calibration.bends,
        study.material.symbols,
    )
    return model.trimmed(), findings
