"""Compare language models that have one vocabulary, on the same texts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import chain
from math import log
from pathlib import Path
from typing import cast

from ownwords.experiments.lm.held_out import HeldOutTexts, splitting
from ownwords.experiments.lm.published import published
from ownwords.experiments.lm.ranking import TriedModel, rank_models
from ownwords.experiments.lm.results import (
    NGRAM,
    RECIPE,
    STANDARD,
    ModelComparison,
    ReferenceModel,
)
from ownwords.experiments.lm.trials import ModelTrial, ModelTrialJob, TrialLosses
from ownwords.lm.base import Model
from ownwords.lm.lexicon import Lexicon
from ownwords.lm.perplexity import Perplexity, evaluate, perplexity_of
from ownwords.lm.training.embeddings import EmbeddingSetup, grid
from ownwords.lm.training.options import LanguageModelOptions
from ownwords.lm.training.reading import LanguageInputs, read_training_text
from ownwords.lm.training.text import TrainingText
from ownwords.runtime.cluster import distributed
from ownwords.runtime.machine import describe_machine
from ownwords.runtime.methods import find_method
from ownwords.runtime.naming import option
from ownwords.runtime.runs import Run
from ownwords.runtime.threads import SERIAL, computing
from ownwords.selection.runner import TrialRunner, in_turn
from ownwords.selection.store import TrialStore
from ownwords.storage.digests import digest
from ownwords.storage.saved import State

Setups = dict[str, EmbeddingSetup | None]  # By the candidates' names. The n-gram model has none.


@dataclass(frozen=True, kw_only=True)
class ModelComparisonOptions(LanguageModelOptions):
    """The options of training that all candidates share, and which candidates to try where."""

    grid: bool = False
    trials: int = 1
    output: Path | None = None  # The report's folder.
    scheduler: str | None = None

    @property
    def trials_folder(self) -> Path | None:
        """Where finished trials are kept, so that an interrupted comparison resumes."""
        return None if self.output is None else self.output / "trials"

    @property
    def closes_vocabulary(self) -> bool:
        """Whether rare words are to become <unk>."""
        return self.max_words is not None or self.min_count is not None


def compare_models(
    inputs: LanguageInputs,
    transformers: Mapping[str, Model],
    options: ModelComparisonOptions,
    run: Run,
) -> ModelComparison:
    """Train and rank the candidates, and score the transformers as they are, for reference."""
    text, held_out = _read_texts(inputs, options, run.threads)
    setups = _candidate_setups(text, options)
    job = ModelTrialJob(
        text=text,
        held_out=held_out,
        options=options,
        run=run if options.scheduler is None else replace(run, threads=1),
    )
    keys = _plan_trials(setups, _identity(job), options, run.seed)
    store = TrialStore(options.trials_folder)
    with distributed(options.scheduler, SERIAL) as mapper:
        runner = TrialRunner(store, mapper)
        finished = runner.run(keys, job.prepare, job, "Comparing")

    models = _tried_models(setups, finished, options.grid)
    ranking = rank_models(models, text.lexicon, held_out.test, run.seed)
    if runner.failed:
        ranking["verdict"] += f" {len(runner.failed)} of {len(setups)} models failed."
    if options.closes_vocabulary or ranking["test"]["unknown_rate"] > 0:
        corpus_version = "closed"
    elif text.complete:
        corpus_version = "rare words kept"
        ranking["test"]["notes"].append(
            "The vocabulary lists the test's words, so no model pays for spelling a new one."
        )
    else:
        corpus_version = "BPE"
    references = [
        _reference(name, model, text.lexicon, held_out.test, ranking["test"]["words"], store)
        for name, model in transformers.items()
    ]
    return {
        **ranking,
        "references": references,
        "version": corpus_version,
        "training_tokens": text.size - 1,
        "pretraining_tokens": 0 if text.pretraining is None else len(text.pretraining) - 1,
        "trials": options.trials,
        "failed": runner.failures(),
        "notes": [*held_out.notes, *_notes_on_vectors(text)],
        "run": {**describe_machine(), "command": None},
    }


def _read_texts(
    inputs: LanguageInputs, options: ModelComparisonOptions, threads: int
) -> tuple[TrainingText, HeldOutTexts]:
    """Unless the options close the vocabulary, it lists every word, the held-out ones too."""
    trainer = find_method("lm", "lstm").load()
    with splitting(inputs) as (train, held_out), computing(threads) as workers:
        inputs = replace(inputs, train=train, valid=held_out.validation, test=held_out.test)
        spells_words = inputs.tokenizer(options.tokenizer).name == "bpe"
        complete = not options.closes_vocabulary and not spells_words
        if complete:
            inputs = replace(inputs, words_from=chain.from_iterable(held_out.by_side.values()))
        return read_training_text(inputs, options, trainer, workers, complete=complete), held_out


def _candidate_setups(text: TrainingText, options: ModelComparisonOptions) -> Setups:
    defaults = LanguageModelOptions()
    has_vectors = text.vectors is not None
    # With neither vectors nor pretraining texts, the recipe pretrains on the training text.
    has_pretraining = text.pretraining is not None or not has_vectors
    recipe = EmbeddingSetup.of(defaults, has_vectors=has_vectors, has_pretraining=has_pretraining)
    if options.grid:
        return {NGRAM: None, **{str(setup): setup for setup in grid(recipe.inputs.start)}}
    standard = EmbeddingSetup.of(defaults, has_vectors=False, has_pretraining=False)
    return {NGRAM: None, STANDARD: standard, RECIPE: recipe}


def _identity(job: ModelTrialJob) -> str:
    """Digest all that the trials' results depend on."""
    text = job.text
    return digest(
        version("ownwords"),
        sorted(job.options.chosen().items()),
        [text.stream.digest(), None if text.pretraining is None else text.pretraining.digest()],
        None if text.vectors is None else text.vectors.state(),
        text.lexicon.state(),
        job.held_out.by_side,
        job.run.seed,
        job.run.device,
    )


def _plan_trials(
    setups: Setups, identity: str, options: ModelComparisonOptions, seed: int
) -> dict[ModelTrial, str]:
    """Return the trials in the order in which they run, each with its key in the store."""
    # A cluster's workers cannot reach this machine's files.
    folder = options.trials_folder if options.scheduler is None else None
    keys = {}
    for number in range(options.trials):
        for name, setup in in_turn(list(setups.items()), number):
            if setup is None and number > 0:  # The n-gram model is the same every time.
                continue
            key = digest(identity, name, number)
            trial = ModelTrial(
                name=name,
                embeddings=setup,
                seed=(seed + number) % 2**32,
                checkpoint=None
                if setup is None or folder is None
                else folder / f"{key}.checkpoint",
            )
            keys[trial] = key
    return keys


def _tried_models(
    setups: Setups, finished: list[tuple[ModelTrial, State]], is_grid: bool
) -> list[TriedModel]:
    """Group the trials by candidate. One that failed has none, and is left out."""
    models = []
    for name, setup in setups.items():
        trials = [TrialLosses.from_state(state) for trial, state in finished if trial.name == name]
        if not trials:
            continue
        model = TriedModel(
            name=name,
            description="interpolated modified Kneser-Ney" if setup is None else str(setup),
            trials=trials,
            published=published(setup) if is_grid and setup is not None else None,
        )
        models.append(model)
    return models


def _reference(
    name: str, model: Model, lexicon: Lexicon, test: list[str], words: int, store: TrialStore
) -> ReferenceModel:
    """Score a transformer. Per word, it is measured by the candidates' count of the `words`."""
    key = digest(name, model.parameters, test, lexicon.state())
    figures = cast(Perplexity | None, store.get(key))
    if figures is None:
        figures = evaluate(model, test, frequencies=lexicon.frequencies)
        store.put(key, dict(figures))
    row: ReferenceModel = {"name": name, "parameters": model.parameters, **figures}
    tokens_per_word = row["tokens"] / words
    row["word_perplexity"] = perplexity_of(log(row["perplexity"]) * tokens_per_word)
    row["words"] = words
    return row


def _notes_on_vectors(text: TrainingText) -> list[str]:
    if text.pretraining is not None or text.vectors is not None:
        return []
    return [
        "The vectors saw only the models' own training text, which seldom helps. Give more "
        f"in-domain text with {option('pretrain')}."
    ]
