"""`ownwords vectors convert`."""

from ownwords.cli.options import Json, Output, Quiet, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import WHOLE, Opening, Vectors
from ownwords.cli.vectors.options import OutputFormat
from ownwords.cli.vectors.steps import can_be_opened, map_step


def convert(
    vectors: Vectors,
    /,
    *,
    output: Output,
    format: OutputFormat = None,
    opening: Opening = WHOLE,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Write vectors in another format.

    Examples
    --------
    # A folder opens at once
    ownwords vectors convert glove.6B.zip -o glove100 --dim 100
    ownwords vectors convert vectors -o vectors.txt --format word2vec-text

    Parameters
    ----------
    output
        The file or folder to write. A file is compressed if its name ends in .gz, .bz2 or .xz.
    """
    from ownwords.jobs.vectors.convert import ConvertVectorsOptions, convert_vectors

    options = ConvertVectorsOptions(
        output=output, format=format, vector_file=opening.file_options(), threads=threads
    )
    with reporting(quiet):
        result = convert_vectors(vectors, options)
    summary = (
        f"Wrote {result['words']:,} words of {result['dim']:,} dimensions to {output}, "
        f"as {result['format']}."
    )
    if json or not quiet:
        answer(result, json, lambda _: say(summary))
    return [map_step(output)] if can_be_opened(output, format) else []
