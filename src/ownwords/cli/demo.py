"""The command `demo`: the main job on real text that is already installed."""

from pathlib import Path
from typing import TYPE_CHECKING

from ownwords.cli.evaluation_results import show_evaluation
from ownwords.cli.label import PORT, show_page, steps_after_labelling
from ownwords.cli.loop import Pile
from ownwords.cli.options import Json, Output, Quiet, Seed, Threads, command_line
from ownwords.cli.results import comparison_json, show_comparison
from ownwords.cli.steps import Step, unused
from ownwords.cli.terminal import answer, reporting, say, shell_command
from ownwords.tables.options import INFER

if TYPE_CHECKING:
    from ownwords.classify.evaluating.evaluation import Evaluation
    from ownwords.jobs.classify.demo import DemoOptions
    from ownwords.selection.summary.results import ComparisonResults


def _show(folder: Path, results: "ComparisonResults", evaluation: "Evaluation") -> None:
    say("Which part of SciPy is a docstring from? Most labels were hidden.", "")
    show_comparison(results, folder / "model", quotes_texts=True, model=folder / "model")
    say("", "On docstrings that were kept out of all training:", "")
    show_evaluation(evaluation)
    train, test, model = (str(folder / name) for name in ("train.csv", "test.csv", "model"))
    say(
        "",
        "That was:",
        "  " + shell_command(["ownwords", "fit", train, "-o", model]),
        "  " + shell_command(["ownwords", "evaluate", model, test]),
    )


def _label(options: "DemoOptions", port: int, *, quiet: bool, json: bool) -> list[Step]:
    from ownwords.jobs.classify.demo import write_pile
    from ownwords.jobs.labelling.label import SessionOptions

    with reporting(quiet):
        texts, classes = write_pile(options)
    session = SessionOptions(
        output=options.output / "labels.csv",
        classes=classes,
        seed=options.seed,
        threads=options.threads,
        command=options.command,
    )
    if not (quiet or json):
        words = ["label", texts, "-o", session.output, "--classes", classes]
        say("Which part of SciPy is a docstring from? This is:")
        say("  " + shell_command(["ownwords", *map(str, words)]))
    show_page(str(texts), INFER, session, port=port, quiet=quiet, json=json)
    pile = Pile(data=str(texts), answers=[str(session.output)], classes=classes)
    return steps_after_labelling(pile, session.model_folder, {})


def demo(
    *,
    output: Output = Path("ownwords-demo"),
    label: bool = False,
    port: int = PORT,
    seed: Seed = 0,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Train and test a classifier on built-in texts.

    The texts are SciPy's docstrings, so there is nothing to download.

    Examples
    --------
    ownwords demo
    # Try the labelling page on them
    ownwords demo --label

    Parameters
    ----------
    output
        The folder for the demo's tables and model.
    label
        Open the labelling page on the docstrings, with no labels to start from.
    port
        That page's port; 0 takes any free one.
    """
    from ownwords.jobs.classify import demo as job

    options = job.DemoOptions(output=output, seed=seed, threads=threads, command=command_line())
    if label:
        return _label(options, port, quiet=quiet, json=json)
    with reporting(quiet):
        fitted, evaluation = job.demo(options)
    results, model = fitted.evidence.results, output / "model"
    printed = {
        "folder": str(output),
        "fit": comparison_json(results, model, quotes_texts=True, model=model),
        "evaluation": evaluation,
    }
    answer(printed, json, lambda _: _show(output, results, evaluation))
    return [
        Step("try the labelling page", "demo", label=True, output=output),
        Step("train on your own FILE of texts and labels", "fit", "FILE", output=unused("model")),
        Step(
            "start from a FILE of texts with no labels", "topics", "FILE", output=unused("topics")
        ),
    ]
