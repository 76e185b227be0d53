"""Next steps that several `vectors` commands share."""

from pathlib import Path

from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.vector_options import WHOLE, Opening


def map_step(vectors: str | Path, *words: str, opening: Opening = WHOLE) -> Step:
    """Return the step that draws these vectors, with any words and their neighbours."""
    drawing = {"output": unused("map.html"), **given(opening)}
    return Step("see the words on a map", "vectors plot", again(vectors), *words, **drawing)


def can_be_opened(output: Path, format: str | None) -> bool:
    """Tell whether vectors that were written can be read again. The projector's cannot."""
    return format != "projector" if format else ".tsv" not in map(str.lower, output.suffixes)
