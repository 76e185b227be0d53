"""The results of `fit` and `compare`, laid out for a person."""

from pathlib import Path
from typing import TYPE_CHECKING

from ownwords.cli.terminal import answer, say, show_table
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.classify.deciding.costs import CostFigures
    from ownwords.selection.summary.result_types import ClassProfiles
    from ownwords.selection.summary.results import ComparisonResults

_QUOTING = ("map", "mistakes", "coverage", "profiles")
_SUGGESTED = 0.95  # The precision that `fit` mentions unasked.
_NEARLY_ALL = 0.95  # A model that would answer this share has little to gain by abstaining.
_MOST_PROFILES, _WORDS_SHOWN, _TEXT_SHOWN = 25, 4, 48
_BESIDE_MACRO_F1 = (
    "accuracy",
    "balanced_accuracy",
    "micro_f1",
)  # Others have accuracy beside them.


def comparison_json(
    results: "ComparisonResults", report: Path, quotes_texts: bool, model: Path | None = None
) -> dict[str, object]:
    """Return what `--json` prints: the results without the parts that quote texts."""
    printed = {key: value for key, value in results.items() if key not in _QUOTING}
    if profiles := results.get("profiles"):
        printed["shares"] = [[one["label"], one["share"]] for one in profiles["classes"]]
    printed |= {"report": str(report / "report.html"), "examples": quotes_texts}
    if model is not None:
        printed["model"] = str(model)
    return printed


def show_comparison(
    results: "ComparisonResults", report: Path, quotes_texts: bool, model: Path | None = None
) -> None:
    """Print the ranking, the verdict, and where the model and the report went."""
    counts = (
        f"{results['labelled']:,} labelled texts in {len(results['classes']):,} classes, and "
        f"{results['unlabelled']:,} unlabelled."
    )
    if not results["labelled"]:
        classes = len(results["classes"])
        counts = f"{results['unlabelled']:,} texts without labels, and {classes:,} named classes."
    if results["measured"]:
        scores = "Weighted scores" if results["weighted"] else "Scores"
        say(f"{counts} {scores} on {results['held_out']:,} {results['validation']['noun']}:", "")
        _show_ranking(results)
    else:
        say(counts)
    if not results["measured"] and (profiles := results.get("profiles")):
        _show_profiles(profiles, quotes_texts)
    say("", results["verdict"])
    if results["measured"] and len(results["candidates"]) > 2:
        say("The winner was picked on these same texts, so its score is a little optimistic.")
    say(*(results["study"]["findings"] if results["study"] else results["answers"]))
    if results["curves"]:
        say(results["curves"]["sentence"])
    if size := results.get("size"):
        say(size["sentence"])
    say(*_promise_lines(results))
    if more_labels := results.get("more_labels"):
        say(more_labels["sentence"])
    if model is not None and results["validation"]["kind"] == "none":
        say(f"The model is saved in {model}.")
    elif model is not None and results["validation"]["kind"] == "given":
        say(f"Fitted on the training labels, not the validation ones, and saved in {model}.")
    elif model is not None:
        say(f"Refitted on all labels and saved in {model}.")
    last_line = f"The report is {report / 'report.html'}."
    if quotes_texts:
        last_line += " It quotes some of your texts; --no-examples leaves them out."
    say(last_line)


def answer_comparison(
    results: "ComparisonResults",
    as_json: bool,
    *,
    report: Path,
    quotes_texts: bool,
    model: Path | None = None,
) -> None:
    """Print the results of `fit` or `compare`, for a program or for a person."""
    printed = comparison_json(results, report, quotes_texts, model)
    answer(printed, as_json, lambda _: show_comparison(results, report, quotes_texts, model))


def _promise_lines(results: "ComparisonResults") -> list[str]:
    """Say what the precision that was asked for costs, or else point to one that is of use."""
    from ownwords.classify.deciding.precision import promise_sentence

    if promise := results.get("promise"):
        if promise["threshold"] is None:
            return [f"{promise_sentence(promise)} Until then `predict` answers no text."]
        return [promise_sentence(promise)]
    return [
        f"{promise_sentence(promise)} For that, give `predict` --precision {_SUGGESTED}."
        for promise in results.get("promises", [])
        if promise["precision"] == _SUGGESTED and 0 < promise["answered"] < _NEARLY_ALL
    ]


def _percent(share: float) -> str:
    return percent(share).removesuffix("%")


def _show_ranking(results: "ComparisonResults") -> None:
    from ownwords.classify.evaluating.metrics import METRIC_NAMES

    ranked = sorted(results["candidates"], key=lambda candidate: -candidate["score"])
    second = "macro_f1" if results["metric"] in _BESIDE_MACRO_F1 else "accuracy"
    rows = [
        [
            "*" if candidate["name"] == results["winner"] else "",
            candidate["name"],
            *_cost_cells(candidate).values(),
            _percent(candidate["score"]),
            " to ".join(map(_percent, candidate["interval"])),
            _percent(candidate["accuracy"] if second == "accuracy" else candidate["macro_f1"]),
            f"{candidate['log_loss']:.3f}",
        ]
        for candidate in ranked
    ]
    header = ["", "candidate", *_cost_cells(ranked[0]), METRIC_NAMES[results["metric"]]]
    header += ["95% interval", METRIC_NAMES[second], "log loss"]
    show_table(header, rows, "ll".ljust(len(header), "r"))


def _show_profiles(profiles: "ClassProfiles", quotes_texts: bool) -> None:
    """Show the largest classes, each with its share, some words and its most typical text."""
    from ownwords.classify.evaluating.mistakes import shortened

    columns = 4 if quotes_texts else 2
    rows = [
        [
            str(profile["label"]),
            percent(profile["share"]),
            " ".join(profile["words"][:_WORDS_SHOWN]),
            shortened("".join(profile["texts"][:1]), _TEXT_SHOWN),
        ][:columns]
        for profile in profiles["classes"][:_MOST_PROFILES]
    ]
    say("")
    show_table(["class", "share", "words", "a typical text"][:columns], rows, "lrll"[:columns])
    if more := len(profiles["classes"]) - len(rows):
        say(f"The report has the other {more:,}.")


def _cost_cells(figures: "CostFigures") -> dict[str, str]:
    """Return the cells that lead a line of the ranking, by their headings."""
    cells = {}
    if "cost" in figures:
        cells["cost per 100"] = f"{100 * figures['cost']:.1f}"
    if "mean_absolute_error" in figures:
        cells["mean error"] = f"{figures['mean_absolute_error']:.3f}"
        cells["kappa"] = f"{figures['weighted_kappa']:.3f}"
    return cells
