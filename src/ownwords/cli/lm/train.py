"""`lm train`: learn a language model from texts."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.lm.options import (
    DEFAULT_EMBEDDINGS,
    DEFAULT_NGRAMS,
    DEFAULT_TRAINING,
    LmEmbeddingFlags,
    LmNgramFlags,
    LmTrainingFlags,
)
from ownwords.cli.lm.wording import describe_perplexity
from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Seed,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say
from ownwords.runtime.runs import torchrun_rank

if TYPE_CHECKING:
    from ownwords.jobs.lm.train import LmTrainSummary


def train(
    *texts: Source,
    output: Output,
    method: str = "lstm",
    valid: Annotated[Sources, Parameter(group=MORE)] = (),
    words_from: Annotated[Sources, Parameter(group=MORE)] = (),
    init: Annotated[str | None, Parameter(group=MORE)] = None,
    training: LmTrainingFlags = DEFAULT_TRAINING,
    ngrams: LmNgramFlags = DEFAULT_NGRAMS,
    embeddings: LmEmbeddingFlags = DEFAULT_EMBEDDINGS,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Learn to predict the next word of your texts.

    An LSTM's training resumes if it was stopped.

    Examples
    --------
    # An n-gram model takes seconds
    ownwords lm train texts.txt -o lm --method ngram
    # An LSTM predicts better, and needs PyTorch
    ownwords lm train texts.txt -o lm --minutes 20

    Parameters
    ----------
    texts
        Tables, folders, or plain text with one document a line; - for standard input.
    output
        The folder to save the model in; or, for an n-gram model, a .arpa or .arpa.gz file.
    method
        lstm or ngram.
    valid
        Texts that choose the best epoch. Without them, an LSTM sets the end of TEXTS aside.
    words_from
        Fill the vocabulary up with these texts' words, without training on them.
    init
        Go on training this saved LSTM, with its vocabulary and shape.
    """
    from ownwords.jobs.lm import train as job

    options = job.LmTrainOptions(
        method=method,
        init=init,
        vectors=training.vectors,
        tokenizer=training.tokenizer,
        max_words=training.max_words,
        min_count=training.min_count,
        order=training.order,
        prune=ngrams.prune or None,
        memory=ngrams.memory,
        size=training.size,
        dim=training.dim,
        epochs=training.epochs,
        minutes=training.minutes,
        dropout=training.dropout,
        learning_rate=training.learning_rate,
        batch_size=training.batch_size,
        softmax=training.softmax,
        start=embeddings.start,
        update=embeddings.update,
        output_start=embeddings.output_start,
        output_update=embeddings.output_update,
        tied=embeddings.tied,
        output=output,
        seed=seed,
        threads=threads,
        device=device,
        together=True,
    )
    is_follower = torchrun_rank()[0] > 0  # Under torchrun, only the first process reports.
    with reporting(quiet or is_follower):
        trained = job.train(
            reading.files(texts),
            options,
            valid=reading.optional_files(valid),
            pretrain=reading.optional_files(training.pretrain),
            words_from=reading.optional_files(words_from),
        )
    if is_follower:
        return []
    answer(trained.summary, json, _show)
    steps = [Step("see which words it expects", "lm complete", output)]
    if texts:
        scoring = {"output": unused("scores.csv"), **given(reading)}
        steps.append(Step("score each line", "lm score", output, again(texts[0]), **scoring))
    steps.append(Step("try autocomplete in a browser", "serve", output))
    return steps


def _show(summary: "LmTrainSummary") -> None:
    noun = "n-grams" if summary["method"] == "ngram" else "parameters"
    embeddings = "" if summary["tables"] is None else f" ({summary['tables']})"
    say(
        f"Saved an {summary['method']} model{embeddings} in {summary['output']}: "
        f"{summary['parameters']:,} {noun}, and a vocabulary of {summary['vocabulary']:,}."
    )
    if summary["validation"] is not None:
        say(f"Validation perplexity: {describe_perplexity(summary['validation'], summary['unit'])}")
