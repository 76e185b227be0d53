"""The command `embed`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Device,
    Json,
    Output,
    Quiet,
    Reading,
    Scheduler,
    Source,
    Sources,
    Threads,
)
from ownwords.cli.steps import Step, again, given, unused
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import WHOLE, MatchingTokenizer, Opening


def embed(
    model: str,
    texts: Source,
    /,
    *,
    output: Output,
    weighting: Literal["mean", "idf", "sif"] = "mean",
    weights_from: Annotated[Sources, Parameter(group=MORE)] = (),
    normalise: bool = False,
    tokenizer: MatchingTokenizer = None,
    prompt: Annotated[str | None, Parameter(group=MORE)] = None,
    opening: Opening = WHOLE,
    reading: Reading = INFERRED,
    threads: Threads = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Turn texts into vectors, one for each row.

    Examples
    --------
    ownwords embed model texts.csv -o vectors.npy
    ownwords embed glove.txt mail.csv -o vectors.npy --text body --weighting sif

    Parameters
    ----------
    model
        Word vectors in any known format, a static embedding model, a transformer's hub name or
        folder, or a folder saved by `fit` or `encoder train`.
    texts
        A table, a folder, or plain text with one document a line; - for standard input.
    output
        A .npy or .parquet file, or .tsv for the TensorBoard projector.
    weighting
        How word vectors are averaged. idf and sif play down common words.
    weights_from
        Count words for idf or sif in this file, not in TEXTS, so that several runs agree.
    normalise
        Scale each vector to length 1.
    prompt
        What a transformer reads before each text. By default its own, such as "query: " for E5.
    """
    from ownwords.jobs.embed import EmbedTableOptions, embed_table

    with reporting(quiet):
        options = EmbedTableOptions(
            output=output,
            weighting=weighting,
            weights_from=weights_from,
            normalise=normalise,
            tokenizer=tokenizer,
            prompt=prompt,
            vector_file=opening.file_options(),
            reading=reading.options(),
            threads=threads,
            device=device,
            scheduler=scheduler,
        )
        summary, files = embed_table(model, texts, options)
    if json or not quiet:
        names = " and ".join(map(str, files))
        line = f"Wrote {summary['rows']:,} vectors of {summary['dim']:,} dimensions to {names}."
        answer(summary, json, lambda _: say(line))
    flags = {"output": unused("index"), "encoder": again(model), **given(reading)}
    return [Step("make the texts searchable by this model", "index", again(texts), **flags)]
