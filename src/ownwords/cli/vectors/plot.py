"""`ownwords vectors plot`."""

from ownwords.cli.options import Json, Output, Quiet, Threads
from ownwords.cli.steps import Step, again, given
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import WHOLE, Opening, Vectors


def plot(
    vectors: Vectors,
    /,
    *words: str,
    output: Output,
    count: int = 3000,
    opening: Opening = WHOLE,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Draw a searchable map of words, as one web page.

    The page works offline.

    Examples
    --------
    ownwords vectors plot vectors -o map.html
    ownwords vectors plot vectors turbine pipeline -o map.html --count 1000

    Parameters
    ----------
    words
        Words to include with their nearest neighbours, however rare they are.
    output
        The .html file to write.
    count
        Fill the map with the commonest words up to this number, at most 10,000.
    """
    from ownwords.jobs.vectors.plot import PlotVectorsOptions, plot_vectors

    options = PlotVectorsOptions(
        output=output, words=words, count=count, vector_file=opening.file_options(), threads=threads
    )
    with reporting(quiet):
        result = plot_vectors(vectors, options)
    summary = f"Wrote a map of {result.shown:,} of the {result.total:,} words to {output}."
    if json or not quiet:
        answer(result.record(), json, lambda _: say(summary))
    word = words[0] if words else "WORD"
    purpose = "list the neighbours of a word on the map"
    return [Step(purpose, "vectors similar", again(vectors), word, **given(opening))]
