"""Refusals, in the shape that each protocol's clients expect."""

from starlette.responses import JSONResponse

from ownwords.server.options import (
    MAX_BODY_BYTES,
    MAX_TEXTS,
    MAX_WAITING_REQUESTS,
    MAX_WAITING_SIZE,
)

# What each status means on a model's paths, for /openapi.json.
STATUSES = {
    400: "The body is not JSON in UTF-8, or the batch is empty.",
    401: "The API key is missing or wrong.",
    403: "A web page of another site sent it; or the server is on loopback, and `Host` names "
    "another machine.",
    413: f"The body is over {MAX_BODY_BYTES:,} bytes, the batch is over {MAX_TEXTS:,} texts, or a "
    "field's own limit is passed.",
    422: "A field is missing or wrong, or the model cannot do what it asks.",
    429: f"{MAX_WAITING_REQUESTS} requests, or about {MAX_WAITING_SIZE // 10**6} MB of texts and "
    "answers, are already waiting. Try again after `Retry-After`.",
    500: "The model failed. The server's log says where.",
}
# Those of text-embeddings-inference, and two for statuses at which it sends no body.
_ERROR_TYPES = {
    401: "Unauthorized",
    403: "Forbidden",
    429: "Overloaded",
    500: "Backend",
}
_OPENAI_TYPES = {429: "rate_limit_error", 500: "server_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class RequestError(Exception):
    """A request that gets no answer. The message names the cause and the remedy, and no text."""

    def __init__(self, status: int, message: str, error_type: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.error_type = error_type or _ERROR_TYPES.get(status, "Validation")

    def response(self, path: str) -> JSONResponse:
        """Word it as OpenAI does under /v1, and elsewhere as text-embeddings-inference does."""
        headers = _HEADERS.get(self.status)
        if not path.startswith("/v1/"):
            body = {"error": str(self), "error_type": self.error_type}
            return JSONResponse(body, self.status, headers)
        error = {
            "message": str(self),
            "type": _OPENAI_TYPES.get(self.status, "invalid_request_error"),
            "param": None,
            "code": None,
        }
        return JSONResponse({"error": error}, 400 if self.status == 422 else self.status, headers)
