"""Finished word vectors, apart from whatever trained them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ownwords.runtime.arrays import Array, Floats, Ints, read_only
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.storage.folder import damaged_if_invalid
from ownwords.storage.manifest import FORMAT_VERSION, format_version_of
from ownwords.storage.saved import Saved, State
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Spans, Vocabulary
from ownwords.vectors.data import KIND, VectorData
from ownwords.vectors.neighbours import lengths_of, nearest
from ownwords.vectors.options import VectorFileOptions
from ownwords.vectors.parts.pieces import Pieces
from ownwords.vectors.parts.subwords import Subwords
from ownwords.vectors.spelling import WordIndex, Words, near_spellings, spans_of, word_at


# Released pickles name this class and WordVectors in this module, so neither may move.
class UnknownWordError(InputError, KeyError):
    """A word that is not listed and cannot be built from parts."""

    __str__ = InputError.__str__  # KeyError would put the message in quotes.


class WordVectors:
    """Words, commonest first, and one read-only float32 row of `vectors` for each.

    `len`, `in` and iteration cover the listed words. `vectors[word]` gives a word's vector; with
    `subwords` or `pieces`, words that are not listed have one too. Vectors that were trained with
    `phrases` take "new york" for "new_york".

    Parameters
    ----------
    words
        Distinct strings.
    vectors
        A matrix with one row for each word. Contiguous float32 is not copied.
    counts
        How often each word occurs, if that is known.
    subwords
        The vectors of character n-grams. Set by `load` and the trainers; its type is internal.
    tokenizer
        The one that split the training text. Set by `load` and the trainers; its type is internal.
    pieces
        A static embedding model's tokeniser and embeddings. Set by `load`; its type is internal.

    Attributes
    ----------
    vectors
        The matrix, of shape (words, `dim`).
    counts
        An int64 array of each word's frequency, or None.
    """

    __module__ = "ownwords"  # So that pickles name only the public class.

    def __init__(
        self,
        words: Words,
        vectors: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        subwords: Subwords | None = None,
        tokenizer: Tokenizer | None = None,
        pieces: Pieces | None = None,
    ) -> None:
        self.vocabulary = words if isinstance(words, Vocabulary) else _distinct(spans_of(words))
        self.vectors: Floats = _numbers("vectors", vectors, np.float32)
        self.counts: Ints | None = None if counts is None else _numbers("counts", counts, np.int64)
        self.subwords = subwords
        self.tokenizer = tokenizer
        self.pieces = pieces
        if self.vectors.ndim != 2 or len(self.vectors) != len(self) or not self.dim:
            raise InputError(
                f"There are {len(self):,} words, but the vectors have shape "
                f"{self.vectors.shape}. Give a matrix with one row per word."
            )
        if self.counts is not None and self.counts.shape != (len(self),):
            raise InputError(
                f"There are {len(self):,} words, but the counts have shape {self.counts.shape}. "
                "Give one count per word."
            )
        for parts in (subwords, pieces):
            if parts is not None and parts.embeddings.shape[1] != self.dim:
                raise InputError(
                    f"Words have {self.dim} dimensions, but their parts have "
                    f"{parts.embeddings.shape[1]}. Give embeddings of the same width."
                )

    @property
    def dim(self) -> int:
        """The number of columns of `vectors`."""
        return self.vectors.shape[1]

    def __repr__(self) -> str:
        parts = ""
        if self.subwords is not None:
            parts = ", with subwords"
        elif self.pieces is not None:
            parts = ", with pieces"
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions{parts}>"

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and bool(self.find([word], any_case=False)[0] >= 0)

    def __getitem__(self, word: str) -> Floats:
        """Return the vector of exactly this spelling, built from its parts if it is not listed."""
        matrix, found = self.lookup([word], any_case=False)
        if not found[0]:
            near = " or ".join(map(repr, near_spellings(word, self)))
            remedy = f"Did you mean {near}?" if near else "Try a commoner word, or other vectors."
            raise UnknownWordError(f"{word!r} is not among the {len(self):,} words. {remedy}")
        return matrix[0]

    def find(self, words: Words, *, any_case: bool = True) -> Ints:
        """Return each word's row, or -1 if it is not listed.

        Parameters
        ----------
        words
            Strings, which may repeat.
        any_case
            Whether a lower-case word that is not listed takes its commonest cased form.
        """
        return self._index.find(self._spans_of(words), any_case)

    def lookup(self, words: Words, *, any_case: bool = True) -> tuple[Floats, Array]:
        """Return a new matrix with a row per word, zeros where there is none, and a found mask.

        Words that are found although `find` gives -1 were built from subwords or pieces.

        Parameters
        ----------
        words
            Strings, which may repeat.
        any_case
            Whether a lower-case word that is not listed takes its commonest cased form.
        """
        spans = self._spans_of(words)
        rows = self._index.find(spans, any_case)
        has_vector = rows >= 0
        matrix = np.zeros((len(rows), self.dim), np.float32)
        matrix[has_vector] = self.vectors[rows[has_vector]]
        unlisted = np.flatnonzero(rows < 0)
        if len(unlisted) and self.subwords is not None:
            matrix[unlisted], has_vector[unlisted] = self.subwords.embed(spans.take(unlisted))
        elif len(unlisted) and self.pieces is not None:
            texts = [word_at(spans, index) for index in unlisted.tolist()]
            matrix[unlisted], has_vector[unlisted] = self.pieces.means(texts)
        return matrix, has_vector

    def take(self, rows: Ints | slice) -> Self:
        """Return these distinct rows alone, in the order given, with all subwords and pieces."""
        return self._from_data(self._data().take(rows))

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words' vectors; 0 if either is all zeros.

        Parameters
        ----------
        first, second
            The words, spelled exactly as in `vectors[word]`.
        """
        return float(np.clip(_unit(self[first]) @ _unit(self[second]), -1, 1))

    def most_similar(
        self, words: str | Iterable[str], negative: str | Iterable[str] = (), k: int = 10
    ) -> list[tuple[str, float]]:
        """Return the `k` other words nearest to `words` minus `negative`, with their cosines.

        Parameters
        ----------
        words
            One word or several, whose directions are added.
        negative
            One word or several, whose directions are subtracted.
        k
            How many words to return, nearest first.
        """
        added, subtracted = _listed(words), _listed(negative)
        if not added and not subtracted:
            raise InputError("No word was given to compare with. Give at least one.")
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"{option('top_k', python='k')} is {k!r}. Ask for 1 word or more.")
        directions = [_unit(self[word]) for word in added]
        directions += [-_unit(self[word]) for word in subtracted]
        query = _unit(np.sum(directions, axis=0))
        query_rows = self.find(added + subtracted, any_case=False)
        rows, cosines = nearest(
            query[None], self.vectors, k, lengths=self._lengths, exclude=query_rows[None]
        )
        return [
            (self.vocabulary[row], min(max(cosine, -1.0), 1.0))
            for row, cosine in zip(rows[0].tolist(), cosines[0].tolist(), strict=True)
            if cosine != -np.inf  # The query's own words come back when no others are left.
        ]

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """Complete "`a` is to `b` as `c` is to ...": man, king, woman gives queen.

        Parameters
        ----------
        a, b, c
            The three words, which are never among the answers.
        k
            How many answers to return, best first, each with its cosine.
        """
        return self.most_similar([b, c], a, k)

    @classmethod
    def load(
        cls,
        path: str | Path,
        *,
        dim: int | None = None,
        member: str | None = None,
        limit: int | None = None,
        words: Words | None = None,
        format: str | None = None,
        cache: bool = True,
        n_jobs: int | None = None,
    ) -> "WordVectors":
        """Open a file, a folder or a Hugging Face repository. See docs/reference/vector-files.md.

        Parameters
        ----------
        path
            A file or folder, `-` for standard input, or a repository's `owner/name`.
        dim
            The number of dimensions expected. It picks among the files of a zip archive.
        member
            The file to read from a zip archive.
        limit
            Read only this many rows from the top.
        words
            Keep only the rows that `lookup(words)` needs.
        format
            glove, word2vec-text, word2vec-binary or fasttext, if the content misleads.
        cache
            Whether to use and fill the cache of parsed files.
        n_jobs
            How many threads parse; all cores by default.
        """
        from ownwords.vectors.formats.loading import load  # Models have no need of the readers.

        options = VectorFileOptions(dim=dim, member=member, limit=limit, format=format, cache=cache)
        return cls._from_data(load(path, options, words, n_jobs))

    def save(self, path: str | Path, format: str = "native") -> None:
        """Write the vectors for `load`, or for other tools. See docs/reference/vector-files.md.

        Parameters
        ----------
        path
            The folder or file. A file whose name ends in .gz, .bz2 or .xz is compressed.
        format
            native (a folder, which alone keeps everything), glove, word2vec-text, word2vec-binary
            or projector.
        """
        from ownwords.vectors.formats.saving import save

        save(self._data(), Path(path), format)

    def state(self) -> State:
        """Return the plain values and arrays that a model folder holds."""
        return self._data().state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild vectors from their `state`, without copying its arrays."""
        return cls._from_data(VectorData.from_state(state))

    def __getstate__(self) -> State:
        state = self.state()
        return {"format_version": format_version_of(KIND, state), "state": state}

    def __setstate__(self, pickled: State) -> None:
        if "format_version" in pickled:
            self._fill(_unpickled(pickled))
            return
        # The first release pickled the attributes themselves, and caches that are dropped here.
        data = VectorData(
            vocabulary=pickled["vocabulary"],
            vectors=pickled["vectors"],
            counts=pickled["counts"],
            subwords=pickled["subwords"],
            tokenizer=pickled["tokenizer"],
            pieces=pickled["pieces"],
        )
        self._fill(data)

    def _spans_of(self, words: Words) -> Spans:
        """Return the words as bytes, with a phrase such as "new york" as its token."""
        phrases = None if self.tokenizer is None else self.tokenizer.phrases
        if phrases is None or isinstance(words, Vocabulary | str):
            return spans_of(words)
        return spans_of(phrases.token_for(w) if isinstance(w, str) else w for w in words)

    def _data(self) -> VectorData:
        return VectorData(
            vocabulary=self.vocabulary,
            vectors=self.vectors,
            counts=self.counts,
            subwords=self.subwords,
            tokenizer=self.tokenizer,
            pieces=self.pieces,
        )

    @classmethod
    def _from_data(cls, data: VectorData) -> Self:
        vectors = cls.__new__(cls)
        vectors._fill(data)
        return vectors

    def _fill(self, data: VectorData) -> None:
        """Initialise a blank instance, as `__new__` or unpickling leaves it."""
        WordVectors.__init__(
            self,
            data.vocabulary,
            data.vectors,
            counts=data.counts,
            subwords=data.subwords,
            tokenizer=data.tokenizer,
            pieces=data.pieces,
        )

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.vocabulary, self.counts)

    @cached_property
    def _lengths(self) -> Floats:
        return lengths_of(self.vectors)


def _unpickled(pickled: State) -> VectorData:
    with damaged_if_invalid("The pickle of WordVectors"):
        saved = Saved(pickled, "format_version", "state")
        version = saved.whole("format_version", 1)
        if version > FORMAT_VERSION:
            raise InputError(
                f"These WordVectors were pickled in format version {version}, and this ownwords "
                f"reads up to version {FORMAT_VERSION}. Upgrade ownwords."
            )
        return VectorData.from_state(saved.part("state"))


def _listed(words: str | Iterable[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def _distinct(spans: Spans) -> Vocabulary:
    vocabulary = Vocabulary()
    ids = vocabulary.add(spans)
    if len(vocabulary) < len(ids):
        repeat = word_at(spans, int(np.argmax(ids != np.arange(len(ids)))))
        raise InputError(f"The word {repeat!r} is listed more than once. Give each word one row.")
    return vocabulary


def _numbers(name: str, values: ArrayLike, dtype: DTypeLike) -> Array:
    try:
        return read_only(np.asarray(values, dtype))
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} are not an array of numbers ({error}). Give one.") from error


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or np.float32(1))
