"""The paths on which the model answers.

They go round FastAPI, whose handling of a request takes longer than the model's, and whose errors
would quote the body.
"""

import inspect
import logging
import traceback
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ownwords.runtime.errors import InputError
from ownwords.server.batching import Batcher
from ownwords.server.errors import STATUSES, RequestError
from ownwords.server.kinds.base import RequestBody
from ownwords.server.live import LiveModel

logger = logging.getLogger(__name__)

_JSON = "application/json"


class Answering:
    """ASGI middleware that answers a POST to one of the model's paths, and passes on the rest."""

    def __init__(self, app: ASGIApp, model: LiveModel, batcher: Batcher) -> None:
        self._app = app
        self._model = model
        self._batcher = batcher
        self._routes = model.current.served.routes  # A new model is of the same kind.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Parse the body, wait for the model, and send its answer or a refusal."""
        body_class = self._routes.get(scope["path"])
        if body_class is None or scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        try:
            body = body_class.parse(await Request(scope, receive).body())
            texts, served = body.texts(), self._model.current.served
            answers = await self._batcher.answer(body.work(served), texts)
            response = Response(body.reply(served, answers), media_type=_JSON)
        except Exception as error:
            response = _as_request_error(error).response(scope["path"])
        await response(scope, receive, send)


def _as_request_error(error: Exception) -> RequestError:
    if isinstance(error, RequestError):
        return error
    if isinstance(error, InputError):
        return RequestError(422, str(error))
    if isinstance(error, ClientDisconnect):
        return RequestError(400, "The body ended early.")
    # Without the error's own message, which might quote a text.
    frames = reversed(traceback.extract_tb(error.__traceback__))
    places = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
    logger.error(f"A request failed with {type(error).__name__}, at {places}")
    return RequestError(500, f"The model failed with {type(error).__name__}. See the server's log.")


def openapi_operation(body_class: type[RequestBody]) -> dict[str, Any]:
    """Describe a POST of this body."""
    return {
        "description": inspect.getdoc(body_class),
        "requestBody": {"required": True, "content": {_JSON: {"schema": _schema(body_class)}}},
        "responses": {
            "200": {"description": "The answer.", "content": {_JSON: {"schema": {}}}},
            **{str(status): {"description": cause} for status, cause in STATUSES.items()},
        },
    }


def _schema(body_class: type[RequestBody]) -> Any:
    """Return a body's JSON schema with its parts written in place, as OpenAPI needs it here."""
    schema = body_class.model_json_schema()
    parts = schema.pop("$defs", {})

    def in_place(node: Any) -> Any:
        if isinstance(node, list):
            return [in_place(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return in_place(parts[node["$ref"].rpartition("/")[2]])
        return {key: in_place(value) for key, value in node.items()}

    return in_place(schema)
