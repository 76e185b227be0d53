"""Options that several `vectors` commands share."""

from typing import Annotated

from cyclopts import Parameter

from ownwords.cli.options import MORE
from ownwords.cli.vector_options import Format

TopK = Annotated[int, Parameter(help="How many words to list.")]
OutputFormat = Annotated[
    Format | None,
    Parameter(
        help="The format to write. By default glove for .txt, word2vec-text for .vec, "
        "word2vec-binary for .bin, projector for .tsv, and otherwise native: a folder that opens "
        "at once.",
        group=MORE,
    ),
]
