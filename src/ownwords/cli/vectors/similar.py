"""`ownwords vectors similar`."""

from typing import TYPE_CHECKING

from ownwords.cli.options import Json, Quiet, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, show_table
from ownwords.cli.vector_options import WHOLE, Opening, Vectors
from ownwords.cli.vectors.options import TopK
from ownwords.cli.vectors.steps import map_step

if TYPE_CHECKING:
    from ownwords.jobs.vectors.similar import SimilarWord


def similar(
    vectors: Vectors,
    /,
    *words: str,
    minus: tuple[str, ...] = (),
    top_k: TopK = 10,
    opening: Opening = WHOLE,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """List the words nearest to a word, or to the sum of several.

    Examples
    --------
    ownwords vectors similar vectors invoice
    ownwords vectors similar glove.txt paris italy --minus france

    Parameters
    ----------
    words
        One word or more, spelled as in the vectors.
    minus
        A word to subtract.
    """
    from ownwords.jobs.vectors.similar import SimilarWordsOptions, similar_words

    options = SimilarWordsOptions(
        words=words, minus=minus, top_k=top_k, vector_file=opening.file_options(), threads=threads
    )
    with reporting(quiet):
        nearest = similar_words(vectors, options)
    answer(nearest, json, show_similar_words)
    return [map_step(vectors, *words, opening=opening)]


def show_similar_words(nearest: "list[SimilarWord]") -> None:
    """Print each word beside its cosine."""
    show_table(["word", "cosine"], [[row["word"], f"{row['cosine']:.3f}"] for row in nearest], "lr")
