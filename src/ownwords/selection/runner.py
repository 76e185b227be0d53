"""The trial runner behind every comparison: keep what is finished, and outlive a failure."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Generic, Protocol, TypedDict, TypeVar

from ownwords.runtime.cluster import Mapper
from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task
from ownwords.selection.store import TrialStore
from ownwords.storage.saved import State

logger = logging.getLogger(__name__)


class Named(Protocol):
    """A trial to run, of any kind of model."""

    @property
    def name(self) -> str:
        """The candidate's."""


Order = TypeVar("Order", bound=Named)
Item = TypeVar("Item")


class AllFailedError(RuntimeError):
    """No candidate is left to judge."""


class FailedCandidate(TypedDict):
    """A candidate that was left out, as the results list it."""

    name: str
    error: str


@dataclass(frozen=True)
class _Failure:
    cause: str
    is_inputs_fault: bool


def in_turn(candidates: Sequence[Item], number: int) -> list[Item]:
    """Rotate the candidates from trial to trial, so that a drift in speed hits all alike."""
    turn = number % len(candidates)
    return [*candidates[turn:], *candidates[:turn]]


@dataclass(frozen=True)
class _Guarded(Generic[Order]):
    """A job that returns its failure in place of raising it."""

    job: Callable[[Order], State]

    def __call__(self, order: Order) -> State | _Failure:
        try:
            return self.job(order)
        except CancelledError:
            raise
        except InputError as error:
            return _Failure(str(error), is_inputs_fault=True)
        except Exception as error:
            logger.debug("A candidate failed.", exc_info=error)
            return _Failure(f"{type(error).__name__}: {error}", is_inputs_fault=False)


class TrialRunner:
    """Runs trials here or on a cluster. A candidate that fails once is left out for good."""

    def __init__(self, store: TrialStore, mapper: Mapper) -> None:
        self.store = store
        self.mapper = mapper
        self.failed: dict[str, str] = {}  # Each candidate's first cause.
        self.resumed = False
        self._refusal: str | None = None  # The first failure that was the input's fault.

    def failures(self) -> list[FailedCandidate]:
        """List the candidates that were left out."""
        return [FailedCandidate(name=name, error=error) for name, error in self.failed.items()]

    def run(
        self,
        keys: Mapping[Order, str],
        prepare: Callable[[Order], State],
        job: Callable[[Order], State],
        title: str,
    ) -> list[tuple[Order, State]]:
        """Return the results of every candidate that did not fail, running only those not kept.

        `keys` names each trial in the store. `prepare` runs here, once for each candidate with
        work to do. Only after that is the job sent to any other machine.
        """
        kept = {order: self.store.get(key) for order, key in keys.items()}
        done = {order: state for order, state in kept.items() if state is not None}
        if done:
            self.resumed = True
            logger.info(f"Resuming: {len(done)} of {len(keys)} trials were already finished.")

        remaining = [order for order in keys if order not in done]
        for name, order in {order.name: order for order in remaining}.items():
            outcome = _Guarded(prepare)(order)
            if isinstance(outcome, _Failure):
                self._fail(name, outcome)
        remaining = [order for order in remaining if order.name not in self.failed]
        for order, state in self._results(remaining, job, title):
            self.store.put(keys[order], state)
            done[order] = state

        if all(order.name in self.failed for order in keys):
            if self._refusal is not None:
                raise InputError(self._refusal)
            raise AllFailedError(f"Every candidate failed. {self.failed[next(iter(keys)).name]}")
        return [(order, state) for order, state in done.items() if order.name not in self.failed]

    def _results(
        self, orders: list[Order], job: Callable[[Order], State], title: str
    ) -> Iterator[tuple[Order, State]]:
        with task(title, len(orders)) as progress:
            outcomes = self.mapper.map(_Guarded(job), orders) if orders else ()
            for order, outcome in zip(orders, outcomes, strict=True):
                if isinstance(outcome, _Failure):
                    self._fail(order.name, outcome)
                else:
                    yield order, outcome
                progress.advance(detail=order.name)

    def _fail(self, name: str, failure: _Failure) -> None:
        if failure.is_inputs_fault and self._refusal is None:
            self._refusal = failure.cause
        if name not in self.failed:
            self.failed[name] = failure.cause
            logger.warning(f"{name} failed and is left out. {failure.cause}")
