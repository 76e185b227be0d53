"""`ownwords vectors analogy`."""

from ownwords.cli.options import Json, Quiet, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting
from ownwords.cli.vector_options import WHOLE, Opening, Vectors
from ownwords.cli.vectors.options import TopK
from ownwords.cli.vectors.similar import show_similar_words
from ownwords.cli.vectors.steps import map_step


def analogy(
    vectors: Vectors,
    a: str,
    b: str,
    c: str,
    /,
    *,
    top_k: TopK = 10,
    opening: Opening = WHOLE,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Complete "A is to B as C is to ...".

    Examples
    --------
    # Good vectors answer queen
    ownwords vectors analogy glove.txt man king woman

    Parameters
    ----------
    a
        The first word of the known pair.
    b
        Its second word.
    c
        The word whose partner is wanted.
    """
    from ownwords.jobs.vectors.similar import SimilarWordsOptions, similar_words

    options = SimilarWordsOptions(
        words=[b, c], minus=[a], top_k=top_k, vector_file=opening.file_options(), threads=threads
    )
    with reporting(quiet):
        nearest = similar_words(vectors, options)
    answer(nearest, json, show_similar_words)
    return [map_step(vectors, a, b, c, opening=opening)]
