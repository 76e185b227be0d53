"""Train a language model on texts, and save it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from ownwords.jobs.lm.models import open_lstm_vectors
from ownwords.jobs.opening import open_lstm
from ownwords.lm.base import LexiconModel
from ownwords.lm.saving import check_output, is_arpa_name, save_model
from ownwords.lm.training.embeddings import EmbeddingSetup
from ownwords.lm.training.everyday import EverydayLearner
from ownwords.lm.training.options import LanguageModelOptions, checked_options
from ownwords.lm.training.reading import LanguageInputs, read_training_text
from ownwords.lm.training.text import ValidationPerplexity
from ownwords.lm.training.trainer import LanguageTrainer
from ownwords.runtime.methods import find_method
from ownwords.runtime.runs import Run, torchrun_rank
from ownwords.runtime.threads import computing
from ownwords.storage.checkpoints import checkpoint_path, resuming
from ownwords.storage.overwriting import refuse_overwriting, refuse_replacing
from ownwords.tables.text_files import check_inputs, paths_of
from ownwords.vectors.word_vectors import WordVectors


@dataclass(frozen=True, kw_only=True)
class LmTrainOptions(LanguageModelOptions):
    """What shapes the model, and also what it starts from, where it goes and how training runs."""

    method: str = "lstm"
    vectors: WordVectors | str | Path | None = None
    init: object = None  # An LSTM to go on from: open already, or its folder.
    output: Path | None = None
    checkpoint: str | Path | None = None  # By default, a folder beside the output.
    seed: int | None = 0
    threads: int | None = None
    device: str = "auto"
    together: bool = False  # Whether torchrun's processes share the work. Only the first saves.


class LmTrainSummary(TypedDict):
    """What `lm train --json` prints."""

    method: str
    tokens: int
    unit: str
    vocabulary: int
    parameters: int
    tables: str | None  # How a new LSTM's embeddings were set up.
    validation: ValidationPerplexity | None
    output: str | None
    epochs: list[dict[str, float | None]]


@dataclass(frozen=True)
class TrainedLanguageModel:
    """The model, and the figures of its training."""

    model: LexiconModel
    summary: LmTrainSummary


def train(
    texts: Iterable[str],
    options: LmTrainOptions,
    *,
    valid: Iterable[str] | None = None,
    pretrain: Iterable[str] | None = None,
    words_from: Iterable[str] | None = None,
) -> TrainedLanguageModel:
    """Learn to predict the texts' tokens. An LSTM resumes from its checkpoint, if there is one."""
    trainer: LanguageTrainer = find_method("lm", options.method).load()
    check_inputs(texts, valid, words_from, pretrain)
    if options.output is not None:
        check_output(options.output, options.method)
        refuse_overwriting([options.output], paths_of(texts, valid, words_from, pretrain))
        refuse_replacing(options.output, options.vectors)
    checkpoint_folder = checkpoint_path(options.checkpoint, options.output)
    run = Run.of(options.seed, options.threads, options.device, together=options.together)
    sources = {
        "vectors": options.vectors,
        "init": options.init,
        "pretrain": pretrain,
        "words_from": words_from,
    }
    options = checked_options(options, [options.method], sources)
    embeddings = _checked_embeddings(trainer, options, has_pretraining=pretrain is not None)

    inputs = LanguageInputs(
        train=texts,
        valid=valid,
        words_from=words_from,
        pretrain=pretrain,
        vectors=open_lstm_vectors(options.vectors, options.dim, run.threads),
        init=None if options.init is None else open_lstm(options.init),
    )
    inputs = inputs.unmarked()
    learner = None
    if options.output is None or not is_arpa_name(options.output):  # ARPA has no room for more.
        learner = EverydayLearner(trainer)
        inputs = learner.watching(inputs)
    with computing(run.threads) as workers:
        text = read_training_text(inputs, options, trainer, workers)

    with resuming(checkpoint_folder) as checkpoint:
        trained = trainer.train(text, options, replace(run, checkpoint=checkpoint))
        model = trained.model.on(run.device, run.threads)
        validation = text.validation(model, trained.epochs)
        if learner is not None:
            model = learner.equip(model, text, options, run)
        is_follower = options.together and torchrun_rank()[0] > 0
        if options.output is not None and not is_follower:
            save_model(model, options.output)

    summary: LmTrainSummary = {
        "method": options.method,
        "tokens": text.size - 1,
        "unit": model.unit,
        "vocabulary": model.size,
        "parameters": model.parameters,
        "tables": None if embeddings is None else str(embeddings),
        "validation": validation,
        "output": None if options.output is None else str(options.output),
        "epochs": [epoch.record() for epoch in trained.epochs],
    }
    return TrainedLanguageModel(model, summary)


def _checked_embeddings(
    trainer: LanguageTrainer, options: LmTrainOptions, has_pretraining: bool
) -> EmbeddingSetup | None:
    """Return the setup of any new embeddings. A senseless one is refused before text is read."""
    if "tied" not in trainer.takes or options.init is not None:
        return None
    has_vectors = options.vectors is not None
    setup = EmbeddingSetup.of(options, has_vectors=has_vectors, has_pretraining=has_pretraining)
    setup.check_sources(has_vectors=has_vectors, has_pretraining=has_pretraining)
    return setup
