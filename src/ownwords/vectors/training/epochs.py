"""The epoch loop that the methods share: progress, losses, divergence and checkpoints."""

import logging
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from time import perf_counter
from typing import NamedTuple

from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import DivergedError, InputError
from ownwords.runtime.naming import option
from ownwords.runtime.progress import task
from ownwords.runtime.trainer import Epoch
from ownwords.vectors.training.preparation import VectorTraining

logger = logging.getLogger(__name__)


class NoNeighboursError(InputError):
    """The texts gave training not one pair of words."""


class StepResult(NamedTuple):
    """What one call of a kernel did."""

    work: int  # In the unit of the progress bar.
    loss: float  # Summed over the examples.
    examples: int


def run_epochs(
    training: VectorTraining,
    steps_of: Callable[[int], Iterable[StepResult]],
    *,
    work: int,
    unit: str,
    arrays: Sequence[Floats],
    worst_loss: float,
) -> list[Epoch]:
    """Run the epochs that are left, and stop at a mean loss above `worst_loss` or an overflow.

    `steps_of(n)` does epoch n, which is `work` in all. `arrays` are all that an epoch changes,
    with the embeddings first.
    """
    epochs = training.saver.restore(arrays, training.random)
    count = training.settings.epochs
    with task("Training", (count - len(epochs)) * work, unit) as progress:
        for number in range(len(epochs) + 1, count + 1):
            started = perf_counter()
            loss, examples = 0.0, 0
            for step in steps_of(number - 1):
                loss += step.loss
                examples += step.examples
                if not isfinite(loss):
                    break
                progress.advance(step.work, f"epoch {number}, loss {loss / max(examples, 1):.3f}")
            epoch = Epoch(
                loss=loss / max(examples, 1),
                validation_loss=None,
                seconds=perf_counter() - started,
                examples=examples,
            )
            if not (epoch.loss <= worst_loss and _is_finite(arrays[0])):
                raise _diverged(number, epoch.loss, training.settings.learning_rate)
            epochs.append(epoch)
            speed = f"{work / epoch.seconds:,.0f} {unit}/s"
            logger.info(f"Epoch {number} of {count}: mean loss {epoch.loss:.4f}, {speed}.")
            if number < count:
                training.saver.save(arrays, training.random, epochs)
    if not any(epoch.examples for epoch in epochs):
        remedies = f"Give texts of several words each, or lower {option('min_count')}"
        if training.settings.sample:
            remedies += f", or turn subsampling off with {option('sample', 0)}"
        raise NoNeighboursError(f"No two words that get a vector were ever neighbours. {remedies}.")
    return epochs


def _is_finite(embeddings: Floats) -> bool:
    return isfinite(embeddings.min()) and isfinite(embeddings.max())


def _diverged(number: int, loss: float, rate: float) -> DivergedError:
    return DivergedError(
        f"Training diverged in epoch {number} (mean loss {loss:.3g}). Lower the learning rate "
        f"from {rate:g} to {min(rate / 5, 0.025):g} or less."
    )
