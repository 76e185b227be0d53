"""A map over the workers of a Dask cluster, which may come and go."""

import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import Any, NamedTuple
from uuid import uuid4

import cloudpickle
import dask.config
from distributed import Client, Future, KilledWorker

from ownwords.runtime import dask_jobs
from ownwords.runtime.errors import InputError
from ownwords.runtime.threads import Item, Result

logger = logging.getLogger(__name__)
CONNECT_SECONDS, WORKER_SECONDS, _POLL_SECONDS = 5.0, 60.0, 0.5


class _Sent(NamedTuple):
    future: Future
    worker: str


class DaskMapper:
    def __init__(self, address: str) -> None:
        self._address, self._name = address, f"ownwords-{uuid4().hex}"
        self._threads: dict[str, int] = {}  # Of each worker, as of the last roll call.
        self._called = monotonic()
        self._client = _connect(address)
        try:
            self._roll_call()
        except BaseException:
            self._client.close()
            raise

    def close(self) -> None:
        with suppress(Exception):  # A cluster that has gone has nothing left to stop.
            if self._client.status == "running":
                timeout = {"callback_timeout": CONNECT_SECONDS, "on_error": "ignore"}
                self._client.run(dask_jobs.stop, self._name, **timeout)
        self._client.close()

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        # A task, unlike scattered data, stays with the scheduler, which can so give it out again
        # when every worker that had it is lost, and which forgets it if this process dies.
        parcel = self._submit(dask_jobs.Parcel, cloudpickle.dumps(job))
        running: deque[_Sent] = deque()
        for item in items:
            worker = self._least_busy(running)
            # Left to itself, Dask would keep short tasks on the one worker that has a large job.
            place = {"workers": [worker], "allow_other_workers": True}
            future = self._submit(
                dask_jobs.run, parcel, cloudpickle.dumps(item), self._name, **place
            )
            running.append(_Sent(future, worker))
            while len(running) > 2 * sum(self._threads.values()):
                yield self._result(running.popleft().future)
        while running:
            yield self._result(running.popleft().future)

    def _submit(self, function: Any, *arguments: Any, **options: Any) -> Future:
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            key = f"ownwords-{uuid4().hex}"
            return self._client.submit(function, *arguments, key=key, **options)

    def _least_busy(self, running: Iterable[_Sent]) -> str:
        if monotonic() - self._called > 4 * _POLL_SECONDS:
            self._roll_call()
        busy = [sent.worker for sent in running if not sent.future.done()]
        return min(self._threads, key=lambda worker: busy.count(worker) / self._threads[worker])

    def _result(self, future: Future) -> Any:
        while True:
            try:
                with self._connected():
                    result, messages = future.result(_POLL_SECONDS)
            except TimeoutError:
                if future.status == "error":  # The job's own, or it failed just now.
                    future.result()
                self._roll_call()
            except KilledWorker:
                raise InputError(
                    f"Several workers of {self._address} died on the same piece of work, most "
                    "likely for want of memory. See their logs, and raise their --memory-limit."
                ) from None
            except Exception:
                self._roll_call()  # An unsuitable worker may have joined since the last one.
                raise
            else:
                for message in messages:
                    logger.warning(message)
                return pickle.loads(result)

    def _roll_call(self) -> None:
        """Learn which workers there are, wait if there are none, and check the new ones."""
        with self._connected():
            threads = self._client.nthreads() or self._wait_for_workers()
            if threads.keys() - self._threads.keys():
                _check_versions(self._client.get_versions(packages=["ownwords"]))
        self._threads, self._called = threads, monotonic()

    def _wait_for_workers(self) -> dict[str, int]:
        lack = f"The scheduler at {self._address} has no workers{' left' * bool(self._threads)}."
        logger.warning(f"{lack} Waiting up to {WORKER_SECONDS:.0f} seconds for one.")
        deadline = monotonic() + WORKER_SECONDS
        while not (threads := self._client.nthreads()):
            if monotonic() > deadline:
                raise InputError(
                    f"{lack} Start some with `dask worker {self._address}`, or leave --scheduler "
                    "out to run on this machine."
                )
            sleep(_POLL_SECONDS)
        return threads

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Explain the many errors by which Dask's client shows that it lost the scheduler."""
        try:
            yield
        except (Exception, CancelledError):
            if self._client.status == "running":
                raise
            raise InputError(
                f"The connection to the scheduler at {self._address} was lost. See its log, start "
                "it again, and repeat the command."
            ) from None


def _connect(address: str) -> Client:
    try:
        if not address.strip():  # Dask would start a cluster of its own.
            raise ValueError("the address is empty")
        with dask.config.set(scheduler_address=None), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")  # Checked below.
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that `dask "
            "scheduler` prints when it starts, in the form tcp://HOST:PORT."
        ) from None


def _check_versions(found: Any) -> None:
    """Pickled code and arrays mean the same only to the same versions."""

    def versions(report: Any) -> dict[str, str | None]:
        packages = report["packages"]
        python = ".".join(packages["python"].split(".")[:2])
        return {"ownwords": packages["ownwords"], "Python": python, "dask": packages["dask"]}

    ours = versions(found["client"])
    others = {f"The worker at {name}": report for name, report in found["workers"].items()}
    for who, report in {**others, "The scheduler": found["scheduler"]}.items():
        for package, version in versions(report).items():
            if version != ours[package]:
                has = f"{package} {version}" if version else f"no {package}"
                raise InputError(
                    f"{who} has {has}, but this machine has {package} {ours[package]}. Install "
                    "the same version there, and start it again."
                )
