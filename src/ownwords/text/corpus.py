"""Texts as token ids. Text is tokenised once; everything else works on these arrays."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ownwords.runtime.arrays import Ints, offsets_of, ranges_of, runs_of
from ownwords.runtime.progress import task
from ownwords.runtime.threads import SERIAL, Workers
from ownwords.storage.spool import Spool
from ownwords.text.bpe import learn_merges, split_words
from ownwords.text.phrases import Phrases
from ownwords.text.tokenizer import Tokenizer
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

BATCH_CHARACTERS = 1 << 20
_SCAN_CHARACTERS = 1 << 17  # Of a batch at a time, since scanning sets 16 bytes aside for each.
_TEXT_OVERHEAD = 16  # In characters, so that empty texts fill a batch too.
_GAP = re.compile(r"(?<=\S)[ \t\n]")


class _TextBatch(NamedTuple):
    texts: list[str]
    continues: bool  # Whether its first text is the rest of a huge one from the batch before.


class _ScannedBatch(NamedTuple):
    vocabulary: Vocabulary  # Of this batch alone, as are the ids and counts.
    ids: Ints
    counts: Ints
    text_lengths: Ints
    continues: bool


def _batches(texts: Iterable[str]) -> Iterator[_TextBatch]:
    """Group texts into batches of about equal size. A huge text is cut at white space."""
    batch: list[str] = []
    size = 0
    continues = False
    for text in texts:
        start = 0
        while len(text) - start > BATCH_CHARACTERS:
            gap = _GAP.search(text, start + BATCH_CHARACTERS)
            if gap is None:
                break
            yield _TextBatch([*batch, text[start : gap.start()]], continues)
            batch, size = [], 0
            continues = True
            start = gap.start()
        batch.append(text[start:])
        size += len(text) - start + _TEXT_OVERHEAD
        if size >= BATCH_CHARACTERS:
            yield _TextBatch(batch, continues)
            batch, size = [], 0
            continues = False
    if batch:
        yield _TextBatch(batch, continues)


def _scan(tokenizer: Tokenizer, batch: _TextBatch) -> _ScannedBatch:
    vocabulary, texts = Vocabulary(), batch.texts
    parts = ranges_of(offsets_of([len(text) for text in texts]), _SCAN_CHARACTERS)
    scanned = [tokenizer.scan_into(vocabulary, texts[first:last]) for first, last in parts]
    ids, text_lengths = map(np.concatenate, zip(*scanned, strict=True))
    counts = np.bincount(ids, minlength=len(vocabulary))
    return _ScannedBatch(vocabulary, ids, counts, text_lengths, batch.continues)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Text i owns the tokens from offsets[i] to offsets[i + 1]; large corpora lie on disk."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    counts: Ints  # How often each word occurs.
    tokens: Spool
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def ids(self, first: int, last: int) -> tuple[Ints, Ints]:
        """Return the token ids of texts first..last - 1, and the texts' offsets into them."""
        offsets = self.offsets[first : last + 1]
        return self.tokens.read(offsets[0], offsets[-1]), offsets - offsets[0]

    def stretch(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """Return tokens start..stop - 1 whatever texts they are in, and where those texts meet."""
        offsets = self.offsets
        stop = min(stop, int(offsets[-1]))
        inner = offsets[np.searchsorted(offsets, start, "right") : np.searchsorted(offsets, stop)]
        return self.tokens.read(start, stop), np.r_[start, inner, stop] - start

    def words(self, text: int) -> list[str]:
        """Return the tokens of one text as strings."""
        return [self.vocabulary[word] for word in self.ids(text, text + 1)[0]]

    @classmethod
    def build(
        cls,
        texts: Iterable[str],
        tokenizer: Tokenizer,
        workers: Workers = SERIAL,
        ids_in_memory: int | None = None,
    ) -> Self:
        """Read `texts` once. Ids follow first appearance, whatever the number of threads.

        The ids move to disk if they take more than `ids_in_memory` bytes, or a `Spool`'s default.
        """
        vocabulary = Vocabulary()
        counts: Ints = np.zeros(0, np.int64)
        tokens = Spool(np.int32, ids_in_memory)
        lengths = [np.zeros(0, np.int64)]
        with task("Reading texts", unit="texts") as progress:
            for batch in workers.map(partial(_scan, tokenizer), _batches(texts)):
                if len(vocabulary):
                    renumbered = vocabulary.add(batch.vocabulary.spans)
                    if len(counts) < len(vocabulary):
                        counts = np.pad(counts, (0, len(vocabulary)))
                    counts[renumbered] += batch.counts
                    tokens.append(renumbered.take(batch.ids))
                else:
                    vocabulary, counts = batch.vocabulary, batch.counts
                    tokens.append(batch.ids)
                new_lengths = batch.text_lengths
                if batch.continues:
                    lengths[-1][-1] += new_lengths[0]
                    new_lengths = new_lengths[1:]
                if len(new_lengths):
                    lengths.append(new_lengths.astype(np.int64))
                progress.advance(len(new_lengths))
        offsets = offsets_of(np.concatenate(lengths))
        corpus = cls(tokenizer, vocabulary, counts[: len(vocabulary)], tokens, offsets)
        if tokenizer.phrases is not None:
            return corpus.joined(tokenizer.phrases)
        return corpus._in_pieces() if tokenizer.name == "bpe" else corpus

    def joined(self, phrases: Phrases) -> Self:
        """Return the same texts, which must be in single words, with each phrase as one token."""
        tokens = self.tokens.like()
        vocabulary, counts, offsets = phrases.join(self, tokens)
        tokenizer = replace(self.tokenizer, phrases=phrases)
        return type(self)(tokenizer, vocabulary, counts, tokens, offsets)

    def _in_pieces(self) -> Self:
        """Return the same texts with each word cut into BPE pieces, learning merges if need be."""
        merges = self.tokenizer.merges
        if merges is None:
            merges = learn_merges(zip(self.vocabulary, self.counts.tolist(), strict=True))
        split = list(split_words(self.vocabulary, merges))
        vocabulary = Vocabulary()
        piece_ids = vocabulary.add(Spans.of(to_bytes(piece) for word in split for piece in word))
        pieces_per_word = np.array([len(word) for word in split], np.int64)
        word_offsets = offsets_of(pieces_per_word)

        tokens = self.tokens.like()
        offsets = np.zeros_like(self.offsets)
        for first, last in ranges_of(self.offsets, BATCH_CHARACTERS):
            word_ids, text_offsets = self.ids(first, last)
            pieces, piece_offsets = runs_of(piece_ids, word_offsets, word_ids)
            offsets[first : last + 1] = len(tokens) + piece_offsets[text_offsets]
            tokens.append(pieces)
        counts = np.bincount(piece_ids, np.repeat(self.counts, pieces_per_word)).astype(np.int64)
        tokenizer = replace(self.tokenizer, merges=merges)
        return type(self)(tokenizer, vocabulary, counts, tokens, offsets)
