"""The page of `encoder senses`."""

from pathlib import Path

from ownwords.explore.projection import project
from ownwords.explore.senses import SensesResult, split_at_word
from ownwords.report.page import spelled_out, write_page
from ownwords.report.parts import words
from ownwords.report.parts.text_map import text_map
from ownwords.runtime.arrays import Floats
from ownwords.selection.summary.result_types import MapPoint

_AROUND = 70  # Characters on each side of the word, in a dot's label.


def write_senses(path: str | Path, result: SensesResult, vectors: Floats) -> None:
    """Write a map of the uses, and each sense's examples. `vectors` has a row for each use."""
    places = project(vectors).astype(float).round(4).tolist()
    points: list[MapPoint] = [
        {"class": use["sense"], "text": "".join(split_at_word(use, _AROUND)), "x": x, "y": y}
        for use, (x, y) in zip(result["uses"], places, strict=True)
    ]
    names = [f"Sense {number}" for number in range(1, len(result["senses"]) + 1)]
    examples = [[split_at_word(use) for use in sense["examples"]] for sense in result["senses"]]
    write_page(
        path,
        "senses.html",
        title=f"Senses of {result['word']}",
        words=words,
        map=text_map(points, names),
        result=spelled_out(result),
        examples=spelled_out(examples),
    )
