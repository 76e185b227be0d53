"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), with KenLM's conventions."""

import logging
from collections.abc import Sequence

import numpy as np

from ownwords.lm.lexicon import END
from ownwords.lm.ngram.model import NgramModel
from ownwords.lm.ngram.training.counting import CountedOrder, count_orders
from ownwords.lm.ngram.training.smoothing import Smoother
from ownwords.lm.ngram.training.workspace import workspace
from ownwords.lm.training.options import DEFAULT_ORDER, LanguageModelOptions, or_default
from ownwords.lm.training.text import TrainingText
from ownwords.lm.training.trainer import LanguageTrainer
from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.memory import usable_memory
from ownwords.runtime.options import listed
from ownwords.runtime.progress import task
from ownwords.runtime.runs import Run
from ownwords.runtime.trainer import Trained

logger = logging.getLogger(__name__)
MOST_TOKENS = 2**31 - 2
_MEMORY_SHARE = 0.25  # Of the machine's, by default. The system caches the files in the rest.
_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class KneserNeyTrainer:
    """Counts and smooths every n-gram. The model depends on neither the threads nor the memory."""

    takes = ("order", "prune", "memory")
    max_words = None
    validates = False

    def train(
        self, text: TrainingText, options: LanguageModelOptions, run: Run, /
    ) -> Trained[NgramModel]:
        """Estimate the model. Nothing is random, and there are no epochs."""
        if text.size > MOST_TOKENS:
            raise InputError(
                f"The texts have {text.size:,} tokens, and two billion is the limit of an n-gram "
                "model. Use less text."
            )
        order = or_default(options.order, DEFAULT_ORDER)
        thresholds = listed(options.prune) or [0]
        thresholds += thresholds[-1:] * (order - len(thresholds))
        usable = usable_memory()
        wanted = _MEMORY_SHARE * usable if options.memory is None else options.memory * 1e9
        counts = text.counts()
        if text.stream.read(text.size - 1, text.size)[0] != END:  # The rest is held out.
            counts[END] += 1

        with workspace(counts, order, int(min(wanted, usable)), run.threads) as space:
            orders = []
            with task("Counting n-grams", order) as progress:
                for counted in count_orders(space, text.stream, thresholds):
                    orders.append(counted)
                    progress.advance()
            orders = _without_empty_orders(orders, order)
            return Trained(Smoother(space, orders, counts).model(text.lexicon, _discounts(orders)))


NGRAM: LanguageTrainer = KneserNeyTrainer()


def _without_empty_orders(orders: list[CountedOrder], wanted: int) -> list[CountedOrder]:
    filled = [counted for counted in orders if counted.order == 1 or counted.kept.any()]
    highest = len(filled)
    if highest < len(orders):
        logger.info(f"Pruning leaves no {highest + 1}-gram, so the order is {highest}.")
    elif highest < wanted:
        logger.info(f"No line is long enough for order {highest + 1}, so the order is {highest}.")
    return filled


def _discounts(orders: Sequence[CountedOrder]) -> list[Floats]:
    """Estimate each order's discounts from all its n-grams, whether or not they are pruned."""
    estimated = [_discounts_of(counted.having.sum(0)[1:5]) for counted in orders]
    guessed_orders = [str(order) for order, found in enumerate(estimated, 1) if found is None]
    if guessed_orders:
        logger.warning(
            f"The text is too short or too regular to estimate discounts at order "
            f"{', '.join(guessed_orders)}, so 0.5, 1 and 1.5 are used there."
        )
    return [or_default(found, np.array(_FALLBACK_DISCOUNTS)) for found in estimated]


def _discounts_of(having: Ints) -> Floats | None:
    """Return what is taken from a count of 0, 1, 2 and more, if there is enough text to tell.

    `having` is how many n-grams occur once, twice, three times and four times.
    """
    if not having[:3].all():
        return None
    times = np.arange(1, 4)
    once, twice = having[:2]
    discounts = times - (times + 1) * once / (once + 2 * twice) * having[1:] / having[:3]
    return np.r_[0, discounts] if (discounts > 0).all() else None
