"""The part of a distributed map that runs in a Dask worker."""

import logging
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle

from ownwords.runtime.threads import computing, enlisted

_LOCK = threading.Lock()
_stops: WeakValueDictionary[str, threading.Event] = WeakValueDictionary()


class Parcel:
    """A pickled job. It travels between workers as bytes, and each unpickles it once."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled, self._opening = pickled, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._pickled,)

    @cached_property
    def _job(self) -> Any:
        return pickle.loads(self._pickled)

    def open(self) -> Callable[[Any], Any]:
        with self._opening:
            return self._job


class _OneBlasThread:
    """BLAS's thread count belongs to the process, so the last task to end restores it."""

    def __init__(self) -> None:
        self._tasks, self._limit = 0, ExitStack()

    def __enter__(self) -> None:
        with _LOCK:
            if not self._tasks:
                self._limit.enter_context(computing(1))
            self._tasks += 1

    def __exit__(self, *_: object) -> None:
        with _LOCK:
            self._tasks -= 1
            if not self._tasks:
                self._limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Collect the warnings that this thread logs, which belong on the user's screen."""
    messages: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("ownwords")

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                messages.append(record.getMessage())

    logger.addHandler(collector := Collector(logging.WARNING))
    try:
        yield messages
    finally:
        logger.removeHandler(collector)


def run(parcel: Parcel, item: bytes, owner: str) -> tuple[bytes, list[str]]:
    """Return the job's pickled result for a pickled item, and the warnings that it gave."""
    with _LOCK:
        stopping = _stops.setdefault(owner, threading.Event())
    with _ONE_BLAS_THREAD, enlisted(stopping), _warnings() as messages:
        return cloudpickle.dumps(parcel.open()(pickle.loads(item))), messages


def stop(owner: str) -> None:
    """End `owner`'s running tasks at their next checkpoint; Dask drops only those still queued."""
    if (stopping := _stops.get(owner)) is not None:
        stopping.set()
