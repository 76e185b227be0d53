"""Results with nothing in them that was taken from the user's texts. Class names stay."""

import re
from copy import deepcopy

from ownwords.selection.summary.result_types import ComparisonResults, NamedCoverage

_LANGUAGE_WARNING = (
    "The vectors do not seem to fit the language of the texts. Use vectors for this language and "
    "tokenizer, or train some on your own texts with `ownwords vectors train`."
)
_QUOTED = re.compile(r"""(?<!\w)['"].*['"]""", re.DOTALL)


def without_examples(results: ComparisonResults) -> ComparisonResults:
    """Return a copy with the same layout, in which texts are null and lists of words are empty.

    It takes results as `selection.summary.results` makes them, or with the map laid out, or its own
    output. A report can be written from the copy, whose `examples` is False so that the page says
    what was left out.
    """
    cleared = deepcopy(results)
    cleared["examples"] = False
    for coverage in cleared["coverage"]:
        quoting = coverage["warning"]
        if quoting:
            coverage["warning"] = _LANGUAGE_WARNING
            cleared["warnings"] = [
                warning.replace(quoting, _LANGUAGE_WARNING) for warning in cleared["warnings"]
            ]
        _clear_words(coverage)
    for failure in cleared["failed"]:
        # An unforeseen error may quote whatever it tripped over.
        failure["error"] = _QUOTED.sub("'…'", failure["error"])
    for mistake in cleared["mistakes"]:
        mistake["text"] = None
    if profiles := cleared.get("profiles"):
        profiles["misfit_words"], profiles["misfits"] = [], []
        for profile in profiles["classes"]:
            profile["words"], profile["texts"] = [], []
    if cleared["map"]:
        for point in cleared["map"]["points"]:
            point["text"] = None
    return cleared


def _clear_words(coverage: NamedCoverage) -> None:
    coverage["commonest"] = []
    coverage["telling"] = []
    for cause in coverage["causes"]:
        cause["commonest"] = []
    for of_class in coverage["classes"]:
        of_class["telling"] = []
