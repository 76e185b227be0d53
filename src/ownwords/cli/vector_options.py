"""Options of the commands that open word vectors."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from ownwords.runtime.errors import InputError

if TYPE_CHECKING:
    from ownwords.vectors.word_vectors import WordVectors

_OPENING = Group("Opening vectors", sort_key=1)
_Format = Literal["glove", "word2vec-text", "word2vec-binary", "fasttext"] | None
Format = Literal["native", "glove", "word2vec-text", "word2vec-binary", "projector"]
_FORMAT_OF = {
    ".txt": "glove",
    ".vec": "word2vec-text",
    ".bin": "word2vec-binary",
    ".tsv": "projector",
}

Vectors = Annotated[
    str,
    Parameter(
        allow_leading_hyphen=True,
        help="A file or folder of word vectors in any known format, or a Hugging Face repository.",
    ),
]
MatchingTokenizer = Annotated[
    Literal["words", "whitespace", "characters", "bpe"] | None,
    Parameter(help="How text is cut into tokens. By default as in training, or else words."),
]


@Parameter(name="*", group=_OPENING)
@dataclass(frozen=True)
class Opening:
    """How to open word vectors, where that cannot be inferred.

    Parameters
    ----------
    dim
        The number of dimensions. It picks among the files of a zip archive.
    member
        The file to read from a zip archive.
    limit
        Read only this many words from the top, where the commonest are.
    vectors_format
        The file's format, if its content misleads.
    no_cache
        Neither use nor fill the cache of parsed files and of transformers' text vectors.
    """

    dim: int | None = None
    member: str | None = None
    limit: int | None = None
    vectors_format: _Format = None
    no_cache: bool = False

    def options(self, threads: int | None = None) -> dict[str, Any]:
        """Return the keywords of `WordVectors.load`."""
        same = {"dim": self.dim, "member": self.member, "limit": self.limit, "n_jobs": threads}
        return {**same, "format": self.vectors_format, "cache": not self.no_cache}

    def load(self, source: str, threads: int | None = None) -> "WordVectors":
        from ownwords.vectors.word_vectors import WordVectors

        return WordVectors.load(source, **self.options(threads))


WHOLE = Opening()


def refuse_overwriting(outputs: Iterable[Path], sources: list[str]) -> None:
    for output in outputs:
        for source in sources:
            with suppress(OSError):
                if output.is_file() and output.samefile(source):
                    raise InputError(f"Writing {output} would replace an input. Give another name.")


def refuse_replacing(output: Path, *models: str | None) -> None:
    """A model of another kind must not take the place of one that it is made from."""
    for model in filter(None, models):
        with suppress(OSError):
            if output.samefile(model):
                raise InputError(f"Saving to {output} would replace an input. Give another name.")


def checked_format(output: Path, format: str | None, sources: list[str]) -> str:
    """Return the format to write vectors in, once it is clear that `output` can take them."""
    from ownwords.vectors.formats.saving import check_target

    packed = output.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    chosen = format or _FORMAT_OF.get(Path(output.stem if packed else output).suffix.lower())
    if str(output) == "-":
        raise InputError("Vectors are not written to -. Give a file's or a folder's name.")
    if packed and chosen is None:
        raise InputError(f"Cannot tell the format from the name {output}. Give --format.")
    check_target(output, chosen or "native")
    refuse_overwriting([output], sources)
    return chosen or "native"
