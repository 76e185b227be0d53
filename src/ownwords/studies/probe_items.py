"""The paragraphs and sentences of the sentence-content probe, and their pairing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task
from ownwords.text.sentences import sentences_of
from ownwords.text.tokenizer import Tokenizer

TRAIN, VALIDATION, TEST = range(3)
LONGEST, LEAST = 1200, 100  # Characters in a paragraph; paragraphs.
_SENTENCES = 2  # From each paragraph.


@dataclass(frozen=True, eq=False)
class Items:
    """Item i is sentence i, which comes from paragraph `owners[i]`; `rests[i]` lacks it."""

    paragraphs: list[str]
    sources: Ints  # The text that each paragraph opens.
    parts: Ints  # Each paragraph's side of the split.
    sentences: list[str]
    rests: list[str]
    owners: Ints
    skipped: int  # Texts with fewer than two sentences.
    shortened: int

    @classmethod
    def of(cls, texts: Sequence[str], most: int, seed: int) -> Self:
        random, tokenizer = np.random.default_rng(seed), Tokenizer()
        sources: dict[str, int] = {}
        sentences, rests, owners, skipped, shortened = [], [], [], 0, 0
        with task("Finding sentences", min(most, len(texts))) as progress:
            for row in random.permutation(len(texts)).tolist():
                found = sentences_of(texts[row][: 3 * LONGEST])
                own = found[: np.searchsorted(np.cumsum([len(s) + 1 for s in found]), LONGEST)]
                distinct, paragraph = list(dict.fromkeys(own)), " ".join(own)
                usable = np.flatnonzero(tokenizer.scan(distinct)[2] > 2)
                skipped += len(usable) < 2
                if len(usable) < 2 or paragraph in sources:
                    continue
                for i in random.permutation(usable)[:_SENTENCES]:
                    sentences.append(distinct[i])
                    rests.append(" ".join(s for s in own if s != distinct[i]))
                    owners.append(len(sources))
                sources[paragraph], shortened = row, shortened + (len(own) < len(found))
                progress.advance()
                if len(sources) == most:
                    break
        if len(sources) < LEAST:
            raise InputError(
                f"Only {len(sources):,} of the {len(texts):,} texts are distinct paragraphs of two "
                f"sentences or more, and the probe needs {LEAST}. Give more or longer texts."
            )
        parts = np.searchsorted([0.75, 0.85], np.arange(len(sources)) / len(sources), "right")
        rows = np.array(list(sources.values()))
        own_of = np.array(owners)
        return cls(list(sources), rows, parts, sentences, rests, own_of, skipped, shortened)

    def pairs(self, part: int, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Return items, and for each a rival from its side whose sentence its paragraph lacks."""
        items = np.flatnonzero(self.parts[self.owners] == part)
        rivals = random.permutation(items)
        owners = self.owners[items].tolist()
        fair = [
            self.sentences[rival] not in self.paragraphs[owner]
            for owner, rival in zip(owners, rivals.tolist(), strict=True)
        ]
        if not any(fair):
            raise InputError("The paragraphs all share their sentences. Give more varied texts.")
        return items[fair], rivals[fair]
