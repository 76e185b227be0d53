"""The report of `fit` and `compare`: one page, and the same results as JSON (docs/report.md)."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ownwords.classify.metrics import METRICS
from ownwords.files.atomic import atomic_file
from ownwords.report.folder import (
    GENERATOR,
    MARK,
    PAGE,
    RESULTS,
    check_report_folder,
    remove_report,
)
from ownwords.report.page import visible, write_page
from ownwords.report.parts import learning, ranking, words
from ownwords.report.parts.confusion import confusion
from ownwords.report.parts.text_map import text_map
from ownwords.report.privacy import without_examples
from ownwords.report.projection import project
from ownwords.runtime.arrays import Floats

__all__ = ["check_report_folder", "remove_report", "write_report"]


def write_report(
    folder: str | Path,
    results: dict[str, Any],
    map_vectors: Floats | None,
    *,
    examples: bool = True,
) -> None:
    """Write report.html and results.json. `map_vectors` has a row for each point of the map.

    Without `examples`, neither file holds anything from the user's texts.
    """
    check_report_folder(folder)
    results = _plain({MARK: 1, **results, "examples": bool(examples)})
    results["map"] = _placed(results["map"], map_vectors)
    if not examples:
        results = without_examples(results)
    text = json.dumps(results, ensure_ascii=False, indent=1) + "\n"
    with atomic_file(Path(folder) / RESULTS) as draft:  # If the page fails, both stay as they were.
        draft.write_bytes(text.encode("utf-8", "backslashreplace"))
        write_page(Path(folder) / PAGE, "comparison.html", **_content(_spelled_out(results)))


def _content(results: dict[str, Any]) -> dict[str, Any]:
    rows, metric, study = ranking.standings(results), results["metric"], results["study"]
    return {
        "title": f"ownwords report: {results['winner']}",
        "generator": GENERATOR,
        "words": words,
        "results": results,
        "metric": METRICS[metric],
        "metrics": METRICS,
        "rows": rows,
        "scale_of": ranking.scale_of,
        "costs": ranking.cost_figures(rows, metric),
        "epochs": learning.epochs(rows, study),
        "controls": learning.controls(rows, study),
        "missing": learning.missing_words(study, metric),
        "curves": learning.label_curves(results["curves"], metric),
        "confusion": confusion(results["evaluation"]),
        "map": text_map(results["map"], results["classes"]),
    }


def _spelled_out(value: Any) -> Any:
    """Make the control characters in every string visible, so that no template has to."""
    if isinstance(value, dict):
        return {visible(key): _spelled_out(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_spelled_out, value))
    return visible(value.replace("\r\n", "\n")) if isinstance(value, str) else value


def _plain(results: dict[str, Any]) -> dict[str, Any]:
    """Copy as JSON's own types, with null for numbers that are not finite."""
    text = json.dumps(results, default=lambda value: value.tolist())
    return json.loads(text, parse_constant=lambda _: None)


def _placed(drawn: dict[str, Any] | None, vectors: Floats | None) -> dict[str, Any] | None:
    if not drawn or not drawn["points"] or vectors is None:
        return None
    places = project(np.nan_to_num(np.asarray(vectors, np.float32))).astype(np.float64).round(4)
    pairs = zip(drawn["points"], places.tolist(), strict=True)
    return {**drawn, "points": [{**point, "x": x, "y": y} for point, (x, y) in pairs]}
