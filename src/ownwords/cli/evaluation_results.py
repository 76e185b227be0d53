"""The results of `evaluate`, laid out for a person."""

from typing import TYPE_CHECKING

from ownwords.cli.terminal import say, show_table
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.classify.evaluating.changes import Changes
    from ownwords.classify.evaluating.evaluation import Evaluation

_WORSE_CLASSES = 5


def show_evaluation(evaluation: "Evaluation") -> None:
    """Print the overall scores, each class's, the commonest confusions, and what changed."""
    from ownwords.classify.evaluating.evaluation_sentences import headlines
    from ownwords.classify.evaluating.reliability import reliability_sentence

    say(*headlines(evaluation))
    if evaluation["reliability"]:
        say(reliability_sentence(evaluation["reliability"]))
    if evaluation["no_known_word"]:
        say(f"Texts with no known word: {evaluation['no_known_word']:,}.")
    say("")
    by_class = [
        [row["label"], *map(_figure, [row["precision"], row["recall"], row["f1"]]), row["rows"]]
        for row in evaluation["classes"]
    ]
    show_table(["label", "precision", "recall", "F1", "texts"], by_class, "lrrrr")
    if evaluation["confusions"]:
        say("", "Commonest confusions:")
        pairs = [[row["label"], row["predicted"], row["rows"]] for row in evaluation["confusions"]]
        show_table(["label", "predicted as", "texts"], pairs, "llr")
    if "against" in evaluation:
        _show_changes(evaluation["against"])


def _show_changes(changes: "Changes") -> None:
    from ownwords.classify.evaluating.evaluation_sentences import changes_sentences

    worse = [row for row in changes["classes"] if row["broke"] > row["fixed"]][:_WORSE_CLASSES]
    if worse:
        say("", "Classes that got worse:")
        rows = [[row["label"], row["fixed"], row["broke"]] for row in worse]
        show_table(["label", "fixed", "broke"], rows, "lrr")
    say("", *changes_sentences(changes))


def _figure(share: float) -> str:
    return percent(share).removesuffix("%")
