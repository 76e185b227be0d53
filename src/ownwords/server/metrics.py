"""What `/metrics` counts. Nothing here names a text or a label."""

from collections.abc import Collection
from functools import cache
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class ServerMetrics:
    """One server's figures, apart from any others in the process."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Counter(
            "ownwords_requests", "Requests answered.", ["path", "status"], registry=registry
        )
        seconds = Histogram(
            "ownwords_request_seconds",
            "Time to answer a request.",
            ["path"],
            registry=registry,
            buckets=_SECONDS,
        )
        texts = Counter(
            "ownwords_texts",
            "Texts, by what became of them: answered, unsure, unfamiliar, no known word, embedded, "
            "cut short, searched or no result.",
            ["outcome"],
            registry=registry,
        )
        self.reloads = Counter(
            "ownwords_reloads",
            "Changes of the model on disk: loaded or failed.",
            ["result"],
            registry=registry,
        )
        self.waiting = Gauge(
            "ownwords_waiting_requests", "Requests that wait for the model.", registry=registry
        )
        # Looking a series up takes longer than adding to it.
        self.requests = cache(requests.labels)
        self.seconds = cache(seconds.labels)
        self.texts = cache(texts.labels)
        for result in ("loaded", "failed"):
            self.reloads.labels(result)  # An alert cannot see a series rise from nothing.


class Measuring:
    """ASGI middleware that counts and times requests. All unknown paths count as one."""

    def __init__(self, app: ASGIApp, metrics: ServerMetrics, paths: Collection[str]) -> None:
        self._app = app
        self._metrics = metrics
        self._paths = paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, and note the start of its answer."""
        started = perf_counter()

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                path = scope["path"] if scope["path"] in self._paths else "other"
                self._metrics.requests(path, message["status"]).inc()
                self._metrics.seconds(path).observe(perf_counter() - started)
            await send(message)

        await self._app(scope, receive, noting)
