"""An evaluation in plain words, for the terminal and the page alike."""

from ownwords.classify.deciding.costs import cost_sentence
from ownwords.classify.evaluating.changes import Changes
from ownwords.classify.evaluating.evaluation import Abstention, Evaluation
from ownwords.runtime.wording import percent
from ownwords.tables.cells import counted

# Each measure's name, the factor by which it is shown, and its decimals.
_MEASURES = {
    "mistakes": ("mistakes for every 100 texts", 100, 1),
    "wrong_labels": ("wrong or missed labels for every 100 texts", 100, 1),
    "cost": ("the cost for every 100 texts", 100, 1),
    "absolute_error": ("the mean absolute error", 1, 3),
}
_OUTCOMES = {
    "better": "It is better than the old model",
    "worse": "It is worse than the old model",
    "unclear": "These texts cannot tell it apart from the old model",
}


def headlines(evaluation: Evaluation) -> list[str]:
    """Return the findings, led by those that the model's settings call for."""
    sentences = [cost_sentence(evaluation)]
    if "abstention" in evaluation:
        sentences.append(_abstention_sentence(evaluation["abstention"]))
    sentences.append(_scores_sentence(evaluation))
    return list(filter(None, sentences))


def _scores_sentence(evaluation: Evaluation) -> str:
    accuracy, macro_f1 = percent(evaluation["accuracy"]), percent(evaluation["macro_f1"])
    scores = f"accuracy {accuracy}, macro-F1 {macro_f1}"
    if evaluation["multi_label"]:
        micro_f1 = percent(evaluation["micro_f1"])
        scores = f"macro-F1 {macro_f1}, micro-F1 {micro_f1}, every label right in {accuracy}"
    texts = counted(evaluation["rows"], "text", "texts")
    if "abstention" in evaluation:
        return f"With a best guess for all {texts}: {scores}."
    return f"{texts}: {scores}."


def _abstention_sentence(found: Abstention) -> str:
    """Say how many texts were answered, how well, and whether that keeps the model's promise."""
    promised = f"{100 * found['promised']:g}%"
    if found["precision"] is None or found["interval"] is None:
        return f"At {promised} precision it gave no label to any of these texts."
    low, high = found["interval"]
    if found["precision"] >= found["promised"]:
        judgement = f"That keeps its promise of {promised}."
    elif high >= found["promised"]:
        judgement = f"That is short of the promised {promised}, but within chance."
    else:
        judgement = (
            f"That is clearly short of the promised {promised}: label some texts like these, and "
            "fit again."
        )
    return (
        f"It answered {percent(found['answered'])} of the texts, with "
        f"{percent(found['precision'])} precision (likely {percent(low)} to {percent(high)}). "
        f"{judgement}"
    )


def changes_sentences(changes: Changes) -> list[str]:
    """Say whether the difference from the old model is real, and what was fixed and what broke."""
    if not changes["changed"]:
        return ["The old model gives the same answer to every text."]
    name, factor, places = _MEASURES[changes["measure"]]
    old, new = (_amount(factor * changes[key], places) for key in ("old", "new"))
    low, high = (f"{factor * end:+z.{places}f}" for end in changes["interval"])
    p_value = "p < 0.001" if changes["p_value"] < 0.001 else f"p = {changes['p_value']:.3f}"
    outcome, went = _OUTCOMES[changes["outcome"]], f"{name} went from {old} to {new}"
    doubt = f"the change is likely {low} to {high}; {p_value}"
    counts = f"fixed {counted(changes['fixed'], 'text', 'texts')} and broke {changes['broke']:,}"
    if changes["measure"] == "mistakes":
        return [f"{outcome}: it {counts}.", f"{went.capitalize()} ({doubt})."]
    # Where mistakes differ in size, the counts may point the other way.
    return [f"{outcome}: {went} ({doubt}).", f"It {counts}."]


def _amount(value: float, places: int) -> str:
    """Write a mean cost, which is 0 only if there was no mistake."""
    text = f"{value:.{places}f}"
    return f"{value:.1g}" if value and not float(text) else text
