"""Options of the commands that open word vectors."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import MORE
from ownwords.vectors.options import VectorFileOptions

_OPENING = Group("Opening vectors", sort_key=2)
_Format = Literal["glove", "word2vec-text", "word2vec-binary", "fasttext"] | None
Format = Literal["native", "glove", "word2vec-text", "word2vec-binary", "projector"]

Vectors = Annotated[
    str,
    Parameter(
        allow_leading_hyphen=True,
        help="A file or folder of word vectors in any known format, or a Hugging Face repository.",
    ),
]
MatchingTokenizer = Annotated[
    Literal["words", "whitespace", "characters", "bpe"] | None,
    Parameter(
        help="How text is cut into tokens. By default as in training, or else words.", group=MORE
    ),
]


@Parameter(name="*", group=_OPENING)
@dataclass(frozen=True)
class Opening:
    """How to open word vectors, where that cannot be inferred.

    Parameters
    ----------
    dim
        From a zip archive of several sizes, read the vectors with this many dimensions.
    member
        The file to read from a zip archive.
    limit
        Read only this many words from the top, where the commonest are.
    vectors_format
        The file's format, if it is not recognised.
    no_cache
        Neither use nor fill the cache of parsed files and of transformers' text vectors.
    """

    dim: int | None = None
    member: str | None = None
    limit: int | None = None
    vectors_format: _Format = None
    no_cache: bool = False

    def file_options(self) -> VectorFileOptions:
        """Return these flags as the jobs take them."""
        return VectorFileOptions(
            dim=self.dim,
            member=self.member,
            limit=self.limit,
            format=self.vectors_format,
            cache=not self.no_cache,
        )


WHOLE = Opening()
