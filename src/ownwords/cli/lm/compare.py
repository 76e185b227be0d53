"""`lm compare`: rank language models that share one vocabulary."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.lm.options import DEFAULT_TRAINING, LmTrainingFlags
from ownwords.cli.lm.wording import figure
from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Scheduler,
    Seed,
    Source,
    Sources,
    Threads,
    command_line,
)
from ownwords.cli.steps import Step, each_again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.experiments.lm.results import ModelComparison


def compare(
    *texts: Source,
    output: Output,
    valid: Annotated[Sources, Parameter(group=MORE)] = (),
    test: Sources = (),
    grid: Annotated[bool, Parameter(group=MORE)] = False,
    transformer: Annotated[tuple[str, ...], Parameter(group=MORE)] = (),
    trials: Annotated[int, Parameter(group=MORE)] = 1,
    training: LmTrainingFlags = DEFAULT_TRAINING,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Compare an n-gram model and LSTMs on your texts.

    It trains an n-gram model, a standard LSTM, and an LSTM that starts from word vectors of your
    texts. All share one vocabulary. That has every rare word, those of the evaluation texts too,
    unless --max-words or --min-count limits it. A stopped run resumes.

    Examples
    --------
    ownwords lm compare texts.txt -o report
    ownwords lm compare texts.txt -o report --pretrain more.txt --test test.txt

    Parameters
    ----------
    texts
        Tables, folders, or plain text with one document a line; - for standard input.
    output
        The folder for the report.
    valid
        Texts that choose the best epoch and the winner. By default, some near the end of TEXTS.
    test
        Texts for the reported figures. By default, the end of TEXTS.
    grid
        Try all 20 ways to tie, freeze and pretrain the LSTM's embeddings.
    transformer
        Also score this causal transformer, such as gpt2, without training it.
    trials
        Train each LSTM this many times, from different seeds.
    """
    from ownwords.experiments.lm.results import NGRAM, RECIPE
    from ownwords.jobs.lm import compare as job

    options = job.LmCompareOptions(
        grid=grid,
        transformers=transformer,
        trials=trials,
        vectors=training.vectors,
        tokenizer=training.tokenizer,
        max_words=training.max_words,
        min_count=training.min_count,
        order=training.order,
        size=training.size,
        dim=training.dim,
        epochs=training.epochs,
        minutes=training.minutes,
        dropout=training.dropout,
        learning_rate=training.learning_rate,
        batch_size=training.batch_size,
        softmax=training.softmax,
        output=output,
        seed=seed,
        threads=threads,
        device=device,
        scheduler=scheduler,
        command=command_line(),
    )
    with reporting(quiet):
        results = job.compare(
            reading.files(texts),
            options,
            valid=reading.optional_files(valid),
            test=reading.optional_files(test),
            pretrain=reading.optional_files(training.pretrain),
        )
    answer(results, json, _show)
    method = "ngram" if results["winner"] == NGRAM else "lstm"
    kept: dict[str, object] = {
        "output": unused("lm"),
        "method": method,
        "tokenizer": training.tokenizer,
    }
    if results["winner"] == RECIPE:
        kept |= {"pretrain": each_again(training.pretrain), "vectors": training.vectors}
    purpose = "train a model to keep"
    return [Step(purpose, "lm train", *each_again(texts), **kept, **given(reading))]


def _show(results: "ModelComparison") -> None:
    test = results["test"]
    say(
        f"Perplexity per {test['unit']}, with one vocabulary of {test['vocabulary']:,}. The test "
        f"has {test['tokens']:,} tokens, {percent(test['unknown_rate'], 2)} unknown.",
        "",
    )
    rows = [
        [row["name"], figure(row["validation_perplexity"]), figure(row["perplexity"])]
        for row in results["candidates"]
    ]
    show_table(["model", "validation", "test"], rows, "lrr")
    for reference in results["references"]:
        say(
            "",
            f"{reference['name']} has other tokens, and is not ranked: "
            f"{figure(reference['word_perplexity'])} per word, over {reference['words']:,} words; "
            f"{percent(reference['unknown_rate'], 2)} of its tokens are unknown.",
        )
    say("", results["verdict"], *results["findings"], f"The report is {results['report']}.")
