"""`serve`, which puts the whole server together, and the routes that describe it."""

import inspect
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from prometheus_client.exposition import choose_encoder
from starlette.exceptions import HTTPException

from ownwords.runtime.threads import thread_count
from ownwords.server import options as limits
from ownwords.server.answering import Answering, openapi_operation
from ownwords.server.batching import Batcher
from ownwords.server.errors import RequestError
from ownwords.server.guards import KEY_VARIABLE, Guards, key_from_environment
from ownwords.server.kinds.base import Served
from ownwords.server.live import LiveModel
from ownwords.server.metrics import Measuring, ServerMetrics
from ownwords.server.options import ServeOptions
from ownwords.server.pages import add_page, new_app
from ownwords.server.runner import Server, bound_socket, is_loopback

logger = logging.getLogger(__name__)

_PAGE = {
    "/": "server/page/index.html",
    "/page.css": "server/page/page.css",
    "/page.js": "server/page/page.js",
    "/base.css": "report/templates/base.css",  # The reports' colours and type.
}
_OPEN_PATHS = frozenset({"/health", "/metrics", *_PAGE})


def serve(source: object, options: ServeOptions) -> Server:
    """Open a model and warm it up, and only then listen. Return the running server."""
    key = key_from_environment()
    threads = thread_count(options.threads)
    with ExitStack() as resources:
        bound = resources.enter_context(bound_socket(options.host, options.port))
        metrics = ServerMetrics()
        model = LiveModel(source, options, metrics)
        resources.enter_context(model.watching())
        batcher = resources.enter_context(closing(Batcher(threads)))
        metrics.waiting.set_function(lambda: batcher.waiting_requests)

        described = describing_app(type(model.current.served), partial(_info, model), metrics)
        guarded = Guards(
            Answering(described, model, batcher),
            local_name=options.host if is_loopback(bound) else None,
            max_body_bytes=limits.MAX_BODY_BYTES,
            key=key,
            open_paths=_OPEN_PATHS,
        )
        if key is None and not is_loopback(bound):
            logger.warning(
                f"Anyone who can reach this machine can use the model. Set {KEY_VARIABLE} to ask "
                "for a key."
            )
        paths = {"/info", *_OPEN_PATHS, *model.current.served.routes}
        return Server(Measuring(guarded, metrics, paths), bound, resources)


def describing_app(
    kind: type[Served], describe: Callable[[], dict[str, Any]], metrics: ServerMetrics
) -> FastAPI:
    """Return the routes that describe a server of this kind. Its schema has the model's too."""
    app, noun, routes = new_app(), kind.noun, kind.routes
    _verb, _, facts = str(inspect.getdoc(kind.describe)).partition(" ")
    app.description = f"{inspect.getdoc(kind)}\n\nIn `/info`, `model_type.{kind.kind}` has {facts}"

    @app.get("/health")
    async def health() -> Response:
        """Answer 200. Nothing listens until the model is warm."""
        return Response(b'{"status":"ok"}', media_type="application/json")

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """Describe the model, and state the limits.

        - `model_id` is its name, and `model_type` holds what its kind has to say.
        - `model_sha` changes whenever a saved model does, and `loaded_at` is when it was loaded.
        - `reload_error` says why the model on disk is not the one being served, or is null.
        - `max_client_batch_size`, `max_body_bytes` and `max_concurrent_requests` are the limits.
        - `version` is that of ownwords.
        """
        return {**describe(), "version": app.version}

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """Give counts and timings, for Prometheus."""
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), headers={"Content-Type": content_type})

    add_page(app, _PAGE)
    schema = app.openapi()
    for path, body_class in routes.items():
        schema["paths"][path] = {"post": openapi_operation(body_class)}

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        path = request.scope["path"]
        if path in routes:
            error = HTTPException(405, headers={"Allow": "GET, POST" if path == "/" else "POST"})
        message = (
            f"{error.detail}. This server has {noun}: POST to {', '.join(routes)}, or GET "
            "/health, /info or /metrics."
        )
        response = RequestError(error.status_code, message).response(path)
        response.headers.update(error.headers or {})
        return response

    return app


def _info(model: LiveModel) -> dict[str, Any]:
    served, loaded_at, sha = model.current
    return {
        "model_id": model.name,
        "model_sha": sha,
        "model_type": {served.kind: served.describe()},
        "loaded_at": loaded_at,
        "reload_error": model.reload_error,
        "max_client_batch_size": limits.MAX_TEXTS,
        "max_body_bytes": limits.MAX_BODY_BYTES,
        "max_concurrent_requests": limits.MAX_WAITING_REQUESTS,
    }
