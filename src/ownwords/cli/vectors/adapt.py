"""`ownwords vectors adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from cyclopts import Parameter

from ownwords.cli.options import (
    INFERRED,
    MORE,
    Json,
    OptionalOutput,
    Quiet,
    Reading,
    Seed,
    Source,
    Threads,
)
from ownwords.cli.steps import Step, again, each_again, given, unused
from ownwords.cli.terminal import answer, reporting, say, show_table
from ownwords.cli.vector_options import WHOLE, MatchingTokenizer, Opening, Vectors
from ownwords.cli.vectors.options import OutputFormat
from ownwords.cli.vectors.steps import can_be_opened
from ownwords.runtime.errors import InputError

if TYPE_CHECKING:
    from ownwords.jobs.vectors.adapt import Adaptation

Method = Literal["combined", "context", "map", "mittens"]


def adapt(
    vectors: Vectors,
    /,
    *texts: Source,
    output: OptionalOutput = None,
    method: Method = "combined",
    min_count: Annotated[int, Parameter(group=MORE)] = 2,
    check: bool = False,
    format: OutputFormat = None,
    tokenizer: MatchingTokenizer = None,
    opening: Opening = WHOLE,
    reading: Reading = INFERRED,
    seed: Seed = 0,
    threads: Threads = None,
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Add the words of your texts that some vectors lack.

    The vectors of known words do not change.

    Examples
    --------
    ownwords vectors adapt glove.txt texts.txt -o adapted
    # See first which method suits these texts
    ownwords vectors adapt glove.txt texts.txt --check

    Parameters
    ----------
    texts
        Texts that use the missing words.
    output
        The folder or file to write.
    method
        context (à la carte) is the quickest; map trains subword vectors and maps them across;
        combined uses both; mittens continues GloVe.
    min_count
        How often a missing word must occur to be added.
    check
        Hide some known words, and show how well each method finds them again.
    """
    from ownwords.jobs.vectors.adapt import AdaptVectorsOptions, adapt_vectors

    if output is None and not check:
        raise InputError("Nothing to do. Give -o for the adapted vectors, or --check.")
    options = AdaptVectorsOptions(
        add_words=output is not None,
        check=check,
        method=method,
        min_count=min_count,
        tokenizer=tokenizer,
        vector_file=opening.file_options(),
        output=output,
        format=format,
        seed=seed,
        threads=threads,
    )
    with reporting(quiet):
        adaptation = adapt_vectors(vectors, reading.files(texts), options)
    result: dict[str, object] = {}
    if check:
        result["recovery"] = adaptation.recovery
    if output is not None:
        result |= {
            "method": method,
            "words": len(adaptation.vectors),
            "added": adaptation.added,
            "output": str(output),
        }
    answer(result, json, lambda _: _show(adaptation, output))
    flags: dict[str, object] = {"tokenizer": tokenizer, **given(reading)}
    if output is None:
        methods = [scores for scores in adaptation.recovery if scores["method"] in get_args(Method)]
        best = min(methods, key=lambda scores: scores["median_rank"])["method"]
        flags |= {"output": unused("adapted"), "method": best, **given(opening)}
        files = each_again([vectors, *texts])
        return [Step("add the words by the best method", "vectors adapt", *files, **flags)]
    if not can_be_opened(output, format):
        return []
    purpose = "see which words are still missing"
    return [Step(purpose, "vectors coverage", output, again(texts[0]), **flags)]


def _show(adaptation: "Adaptation", output: Path | None) -> None:
    if adaptation.recovery:
        first = adaptation.recovery[0]
        say(
            f"{first['hidden']:,} known words were hidden, placed again, and their true vectors "
            f"ranked among {first['ranked_among']:,}:",
            "",
        )
        rows = [
            [scores["method"], f"{scores['cosine']:.3f}", f"{scores['median_rank']:,.0f}"]
            for scores in adaptation.recovery
        ]
        show_table(["method", "cosine", "median rank"], rows, "lrr")
    if output is not None:
        say(f"Added {adaptation.added:,} words, and saved {len(adaptation.vectors):,} in {output}.")
