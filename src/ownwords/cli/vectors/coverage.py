"""`ownwords vectors coverage`."""

from typing import TYPE_CHECKING

from ownwords.cli.options import (
    INFERRED,
    USUAL_LABELS,
    Json,
    Labelling,
    MultiLabel,
    Quiet,
    Reading,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table
from ownwords.cli.vector_options import WHOLE, MatchingTokenizer, Opening, Vectors
from ownwords.cli.vectors.options import TopK
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.vectors.analysis.results import (
        CauseCoverage,
        ClassCoverage,
        Coverage,
        MissingWord,
        TellingWord,
    )


def coverage(
    vectors: Vectors,
    data: Source,
    /,
    *,
    top_k: TopK = 10,
    tokenizer: MatchingTokenizer = None,
    multi_label: MultiLabel = None,
    labelling: Labelling = USUAL_LABELS,
    opening: Opening = WHOLE,
    reading: Reading = INFERRED,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Show which words of your texts have no vector, and why.

    Examples
    --------
    ownwords vectors coverage glove.txt tickets.csv
    # With labels, it shows whether the missing words matter
    ownwords vectors coverage glove.txt mail.csv --text body --label folder

    Parameters
    ----------
    data
        Texts in any form that `fit` or `predict` reads. With labels, each class is also shown
        apart.
    """
    from ownwords.jobs.vectors.coverage import CoverageOptions, measure_coverage
    from ownwords.tables.text_files import TextFiles

    options = CoverageOptions(
        top_k=top_k,
        tokenizer=tokenizer,
        vector_file=opening.file_options(),
        threads=threads,
    )
    with reporting(quiet):
        texts = TextFiles([data], labelling.options(reading, multi_label))
        result = measure_coverage(vectors, texts, labels=None, options=options)
    answer(result, json, _show)
    files = again(vectors), again(data)
    flags = {"tokenizer": tokenizer, **given(opening, reading)}
    if result["types"]["missing"]:
        purpose = "give the missing words vectors"
        return [Step(purpose, "vectors adapt", *files, output=unused("adapted"), **flags)]
    return [
        Step("turn the texts into vectors", "embed", *files, output=unused("texts.npy"), **flags)
    ]


def _show(result: "Coverage") -> None:
    types, tokens = result["types"], result["tokens"]
    say(
        f"In {result['texts']:,} texts, {percent(types['share'])} of the {types['total']:,} "
        f"distinct words and {percent(tokens['share'])} of the {tokens['total']:,} running words "
        "have no vector."
    )
    if built := result["built_from_parts"]["types"]:
        say(f"Words that are not listed, but get a vector from their parts: {built:,}.")
    if result["no_known_word"]:
        say(f"Texts with no known word: {result['no_known_word']:,}.")
    if not types["missing"]:
        return
    if result["classes"]:
        _show_classes(result["classes"])
    _show_causes(result["causes"])
    if result["telling"]:
        _show_telling_words(result["telling"])


def _show_classes(classes: "list[ClassCoverage]") -> None:
    rows = [
        [
            entry["label"],
            f"{entry['texts']:,}",
            percent(entry["types"]["share"]),
            percent(entry["tokens"]["share"]),
            ", ".join(_short(word["word"]) for word in entry["telling"][:5]),
        ]
        for entry in classes
    ]
    say("", "Missing, by label:")
    show_table(["label", "texts", "distinct", "running", "typical"], rows, "lrrrl")


def _show_causes(causes: "list[CauseCoverage]") -> None:
    rows = [
        [
            entry["cause"],
            f"{entry['types']:,}",
            f"{entry['tokens']:,}",
            ", ".join(map(_example, entry["commonest"])),
        ]
        for entry in causes
        if entry["types"]
    ]
    say("", "Missing, by likely cause:")
    show_table(["cause", "distinct", "running", "commonest"], rows, "lrrl")


def _show_telling_words(words: "list[TellingWord]") -> None:
    rows = [
        [
            _short(word["word"]),
            word["cause"],
            f"{word['texts']:,}",
            word["label"],
            percent(word["share"], 0),
        ]
        for word in words
    ]
    say("", "Missing words that say most about the label:")
    show_table(["word", "cause", "texts", "label", "with that label"], rows, "llrlr")


def _example(word: "MissingWord") -> str:
    if word["like"]:
        return f"{_short(word['word'])} ({_short(word['like'])})"
    return _short(word["word"])


def _short(word: str) -> str:
    return word if len(word) <= 30 else word[:27] + "..."
