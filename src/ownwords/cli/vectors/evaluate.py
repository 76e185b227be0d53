"""`ownwords vectors evaluate`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.options import MORE, Json, Quiet, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say, show_table
from ownwords.cli.vector_options import WHOLE, Opening, Vectors
from ownwords.cli.vectors.steps import map_step
from ownwords.runtime.wording import percent

if TYPE_CHECKING:
    from ownwords.jobs.vectors.evaluate import VectorScores
    from ownwords.vectors.analysis.results import SectionScores, SimilarityScores


def evaluate(
    vectors: Vectors,
    /,
    *sets: str,
    encoding: Annotated[str | None, Parameter(group=MORE)] = None,
    opening: Opening = WHOLE,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Score vectors on rated word pairs and analogies.

    As in gensim, case is ignored and the first 300,000 words take part, unless --limit is given.

    Examples
    --------
    ownwords vectors evaluate vectors wordsim353.tsv questions-words.txt

    Parameters
    ----------
    sets
        Files, or folders of them, with two words and a score or the four words of an analogy on
        each line.
    encoding
        The sets' encoding, such as cp1252.
    """
    from ownwords.jobs.vectors.evaluate import (
        DEFAULT_LIMIT,
        EvaluateVectorsOptions,
        evaluate_vectors,
    )

    options = EvaluateVectorsOptions(
        limit=DEFAULT_LIMIT if opening.limit is None else opening.limit,
        encoding=encoding,
        vector_file=opening.file_options(),
        threads=threads,
    )
    with reporting(quiet):
        result = evaluate_vectors(vectors, sets, options)
    answer(result, json, _show)
    return [map_step(vectors, opening=opening)]


def _show(result: "VectorScores") -> None:
    rows = []
    for scores in result["sets"]:
        if scores["kind"] == "similarity":
            rows.append(_row(scores["name"], "Spearman", scores))
            continue
        rows.append(_row(scores["name"], "accuracy", scores))
        if len(scores["sections"]) > 1:
            for section in scores["sections"]:
                rows.append(_row(f"  {section['name'] or '(first)'}", "", section))
    show_table(["set", "measure", "score", "answered", "coverage"], rows, "llrrr")
    say("", f"Items with a word outside the first {result['limit']:,} are left out of the scores.")


def _row(name: str, measure: str, scores: "SimilarityScores | SectionScores") -> list[str]:
    score = "-" if scores["score"] is None else f"{scores['score']:.3f}"
    answered = f"{scores['answered']:,} of {scores['items']:,}"
    return [name, measure, score, answered, percent(scores["coverage"])]
