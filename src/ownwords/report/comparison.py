"""The report of `fit` and `compare`: one page, and its JSON. See docs/reference/report.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ownwords.classify.deciding.precision import promise_sentence
from ownwords.classify.evaluating.metrics import METRIC_NAMES, METRICS
from ownwords.explore.projection import project
from ownwords.report.drafts import as_json, drafted_folder
from ownwords.report.folder import check_report_folder
from ownwords.report.parts import learning, ranking
from ownwords.report.parts.answers import answer_parts
from ownwords.report.parts.text_map import text_map
from ownwords.report.privacy import without_examples
from ownwords.runtime.arrays import Floats
from ownwords.selection.summary.result_types import ComparisonResults, MapPoint, MapSample


@contextmanager
def drafted_report(
    folder: str | Path,
    results: ComparisonResults,
    map_vectors: Floats | None,
    *,
    examples: bool = True,
) -> Iterator[None]:
    """Draft report.html and results.json, and put them in place if the block succeeds.

    `map_vectors` has a row for each point of the map. Without `examples`, or with results that
    `without_examples` has been through, neither file holds anything from the user's texts.
    """
    check_report_folder(folder)  # Before the map is laid out, which takes a while.
    results = as_json(results)
    results.setdefault("examples", True)
    results["map"] = _laid_out(results["map"], map_vectors)
    if not examples:
        results = without_examples(results)
    with drafted_folder(folder, results, "comparison.html", _content):
        yield


def write_report(
    folder: str | Path,
    results: ComparisonResults,
    map_vectors: Floats | None,
    *,
    examples: bool = True,
) -> None:
    """Write report.html and results.json at once. See `drafted_report`."""
    with drafted_report(folder, results, map_vectors, examples=examples):
        pass


def _content(results: ComparisonResults) -> dict[str, object]:
    """Work out what the template needs beyond the results themselves."""
    measured = results.get("measured", True)  # Results from an old pickle lack the key.
    rows = ranking.ranked_rows(results) if measured else []
    metric, study, sample = METRIC_NAMES[results["metric"]], results["study"], results["map"]
    promise = results.get("promise")
    return {
        "title": f"ownwords report: {results['winner']}",
        "metric": metric,
        "metrics": METRICS,
        "rows": rows,
        "held_out": results["validation"]["noun"] if "validation" in results else "held-out texts",
        "members": ranking.members_of_winner(results),
        "promise_sentence": promise_sentence,
        **answer_parts(results["evaluation"], promise["precision"] if promise else None),
        "scale_of": ranking.scale_of,
        "costs": ranking.cost_charts(rows, metric),
        "epochs": learning.epochs(rows, study),
        "controls": learning.controls(rows, study),
        "missing": learning.missing_words(study, metric),
        "curves": learning.label_curves(results["curves"], metric),
        "map": text_map(sample["points"], results["classes"]) if sample else None,
    }


def _laid_out(sample: MapSample | None, vectors: Floats | None) -> MapSample | None:
    """Give each point its place on the page."""
    if not sample or not sample["points"] or vectors is None:
        return None
    places = project(np.nan_to_num(np.asarray(vectors, np.float32))).astype(np.float64).round(4)
    points: list[MapPoint] = [
        {**point, "x": x, "y": y}
        for point, (x, y) in zip(sample["points"], places.tolist(), strict=True)
    ]
    return {"source": sample["source"], "points": points}
