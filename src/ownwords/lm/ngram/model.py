"""A back-off n-gram model, as a tree in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Self

import numpy as np

from ownwords.lm.base import LexiconModel
from ownwords.lm.lexicon import END, Lexicon
from ownwords.lm.ngram import _lookup
from ownwords.lm.ngram.line_scorer import LineScorer
from ownwords.runtime.arrays import Array, Floats, Ints, read_only
from ownwords.runtime.memory import pieces_of, release_pages
from ownwords.runtime.threads import Workers
from ownwords.storage.saved import Saved, State

MOST_ORDER = 20
_STRETCH = 1 << 18  # Tokens for one call of the kernel.
_PROMPT_END = 120  # Characters.
_LEAST_SHARE = 1 << 13  # Tokens that are worth a thread.


@dataclass
class NgramLevel:
    """The n-grams of one order, sorted. Probabilities and weights are logarithms to base 10."""

    words: Ints  # The last token of each.
    log_probabilities: Floats
    backoffs: Floats | None = None  # The highest order has neither of these.
    children: Ints | None = None  # How many n-grams of the next order begin with each.


class NgramModel(LexiconModel):
    """N-grams are numbered order by order; those that extend number i start at bounds[i].

    END stands for <s> at the start of an n-gram and for </s> at its end. So its own entry has the
    back-off weight of the one and the probability of the other.

    Its context holds, for each n, the number of the n-gram that the last n tokens make, or -1.
    """

    method = "ngram"

    def __init__(
        self,
        lexicon: Lexicon,
        words: Ints,
        bounds: Ints,
        log_probabilities: Floats,
        backoffs: Floats,
    ) -> None:
        super().__init__(lexicon)
        self.words = read_only(words)
        self.bounds = read_only(bounds)
        self.log_probabilities = read_only(log_probabilities)
        self.backoffs = read_only(backoffs)
        self.firsts = [0, len(lexicon)]  # Where each order starts, and where the last one ends.
        while self.firsts[-1] < len(words) and self.order <= MOST_ORDER:
            self.firsts.append(int(bounds[self.firsts[-1]]))

    @classmethod
    def of(cls, lexicon: Lexicon, levels: list[NgramLevel]) -> Self:
        """Join the orders into one tree. The list is emptied, to free arrays as they are copied."""
        words = [level.words for level in levels]
        log_probabilities = [level.log_probabilities for level in levels]
        backoffs = [level.backoffs for level in levels if level.backoffs is not None]
        children: list[Ints] = [np.array([len(lexicon)], np.int32)]  # Those of the empty n-gram.
        children += [level.children for level in levels if level.children is not None]
        levels.clear()
        return cls(
            lexicon,
            bounds=np.cumsum(_drain(children, np.int32), dtype=np.int32),
            words=_drain(words, np.int32),
            log_probabilities=_drain(log_probabilities, np.float32),
            backoffs=_drain(backoffs, np.float32),
        )

    @property
    def order(self) -> int:
        """The number of tokens in the longest n-gram."""
        return len(self.firsts) - 1

    @property
    def parameters(self) -> int:
        """The number of n-grams, of all orders."""
        return len(self.words)

    @property
    def tree(self) -> tuple[Ints, Ints, Floats, Floats]:
        """The four arrays, in the order in which kernels take them."""
        return self.words, self.bounds, self.log_probabilities, self.backoffs

    @property
    def has_suffixes(self) -> bool:
        """Whether every n-gram's suffixes are surely listed, which spares some searches.

        Training sees to that, and only training gives frequencies. An ARPA file may lack some.
        """
        return self.lexicon.frequencies is not None

    @cached_property
    def line_scorer(self) -> LineScorer:
        """What scores a single line quickly."""
        return LineScorer(self.lexicon, self.tree, self.has_suffixes, self.order)

    def __getstate__(self) -> dict[str, object]:
        """A copy may be given another tokeniser, and compiled code cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "line_scorer"}

    def release_pages(self) -> None:
        """Stop holding in memory what has been read of the arrays, if they are mapped."""
        for array in self.tree:
            release_pages(array)

    def _read(self, ids: Ints, context: Ints) -> Floats:
        """Return each token's log probability to base 10, and move `context` on in place."""
        out, scratch = np.empty(len(ids)), np.empty(_lookup.SCRATCH, np.int64)
        for start in range(0, len(ids), _STRETCH):
            part = slice(start, start + _STRETCH)
            tokens = read_only(ids[part], np.int32)
            _lookup.score(*self.tree, self.has_suffixes, tokens, context, scratch, out[part])
        return out

    def _line_start(self) -> Ints:
        context = np.full(self.order, -1, np.int64)
        context[0] = END
        return context

    def losses(self, ids: Ints, apart: bool, context: None = None) -> tuple[Floats, None]:
        """No n-gram crosses a line's end, so lines are always apart, and nothing is carried."""
        line_ends = np.flatnonzero(ids == END) + 1
        shares = min(self.threads, len(ids) // _LEAST_SHARE, len(line_ends))
        if shares < 2:
            return self._read(ids, self._line_start()) * -log(10), None
        parts = np.split(ids, line_ends[np.arange(1, shares) * len(line_ends) // shares - 1])
        with Workers(shares) as workers:
            scores = list(workers.map(lambda part: self._read(part, self._line_start()), parts))
        return np.concatenate(scores) * -log(10), None

    def prompt(self, text: str) -> list[int]:
        """Read only the end of a long text, if it has all the tokens that the model remembers."""
        if len(text) > _PROMPT_END:
            ids = super().prompt(text[-_PROMPT_END:].partition(" ")[2])
            if len(ids) > self.order + 1:
                return ids
        return super().prompt(text)

    def advance(self, ids: Sequence[int], context: Ints | None = None) -> tuple[Floats, Ints]:
        """Read on; then start from the 1-grams, and let each longer context override them."""
        context = self._line_start() if context is None else context.copy()
        self._read(np.array(ids), context)
        log_probabilities = self.log_probabilities[: self.size].astype(np.float64)
        extendable = context[:-1]
        for gram in extendable[extendable >= 0]:
            longer = slice(self.bounds[gram], self.bounds[gram + 1])
            log_probabilities += self.backoffs[gram]
            log_probabilities[self.words[longer]] = self.log_probabilities[longer]
        return log_probabilities * log(10), context

    def state(self) -> State:
        """Return the lexicon and the tree's four arrays."""
        return {
            "method": "ngram",
            "lexicon": self.lexicon.state(),
            "words": self.words,
            "bounds": self.bounds,
            "chances": self.log_probabilities,
            "backoffs": self.backoffs,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild what `state` returned, refusing any index that a kernel could not follow."""
        saved = Saved(state, "method", "lexicon", "words", "bounds", "chances", "backoffs")
        lexicon = Lexicon.from_state(saved.part("lexicon"))
        words = saved.array("words", "int32", None)
        backoffs = saved.array("backoffs", "float32", None)
        bounds = saved.array("bounds", "int32", len(backoffs) + 1)
        log_probabilities = saved.array("chances", "float32", len(words))
        if (
            (bounds[0], bounds[-1]) != (len(lexicon), len(words))
            or any((piece[1:] < piece[:-1]).any() for piece in pieces_of(bounds, overlap=1))
            or any(piece.view(np.uint32).max() >= len(lexicon) for piece in pieces_of(words))
        ):
            raise ValueError("its n-grams do not form a tree")
        model = cls(lexicon, words, bounds, log_probabilities, backoffs)
        if model.order > MOST_ORDER:
            raise ValueError(f"its n-grams do not form a tree of at most {MOST_ORDER} orders")
        return model


def _drain(parts: list[Array], dtype: type) -> Array:
    """Join the arrays, and let go of them."""
    joined: Array = np.concatenate([np.empty(0, dtype), *parts])
    parts.clear()
    return joined
