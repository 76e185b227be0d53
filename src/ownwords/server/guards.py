"""What a request must pass before any route sees it. The guards know nothing of models."""

import asyncio
import ipaddress
import os
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ownwords.runtime.errors import InputError
from ownwords.server.errors import RequestError

KEY_VARIABLE = "OWNWORDS_API_KEY"
_READING = "GET", "HEAD"
_LINGER_SECONDS = 5


def key_from_environment() -> str | None:
    """Return the API key, if one is set. An empty one is more likely a slip than a wish."""
    key = os.environ.get(KEY_VARIABLE)
    if key is None:
        return None
    key = key.strip()  # A secret that was read from a file often ends in a line break.
    if not key or not (key.isascii() and key.isprintable()):
        raise InputError(
            f"{KEY_VARIABLE} is empty, or is not plain ASCII. Give it a long random value, or "
            "unset it to serve without a key."
        )
    return key


class Guards:
    """ASGI middleware that refuses other sites' requests, a wrong key and too large a body.

    With `local_name`, the Host header must be that, `localhost` or a loopback address. Otherwise a
    web page could point its own domain at this machine, and read the answers.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        local_name: str | None,
        max_body_bytes: int,
        key: str | None = None,
        open_paths: Collection[str] = (),
    ) -> None:
        self._app = app
        self._local_name = local_name
        self._max_body_bytes = max_body_bytes
        self._key = None if key is None else key.encode()
        self._open_paths = open_paths  # A GET of these needs no key.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer with a refusal, or pass the request on. A route may raise a refusal too."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers: dict[bytes, bytes] = dict(scope["headers"])
        try:
            self._check_site(scope["method"], headers)
            is_open = scope["method"] in _READING and scope["path"] in self._open_paths
            if self._key is not None and not is_open:
                _check_key(headers.get(b"authorization", b""), self._key)
            self._check_size(int(headers.get(b"content-length", 0)))
        except RequestError as error:
            if headers.get(b"connection", b"").lower() == b"close":
                await _discard_body(receive)
            await error.response(scope["path"])(scope, receive, send)
            return
        if b"transfer-encoding" in headers:
            receive = self._counting(receive)
        try:
            await self._app(scope, receive, send)
        except RequestError as error:
            await error.response(scope["path"])(scope, receive, send)

    def _check_site(self, method: str, headers: dict[bytes, bytes]) -> None:
        if self._local_name and not _is_local(headers.get(b"host", b""), self._local_name):
            raise RequestError(
                403,
                "This server is for this machine only, and the Host header names another. Call it "
                "as localhost, or have your proxy send `Host: localhost`.",
            )
        if b"origin" in headers and method not in _READING and _is_cross_site(headers):
            raise RequestError(
                403, "A page of another site may not call this server. Call it from your back end."
            )

    def _check_size(self, size: int) -> None:
        if size > self._max_body_bytes:
            raise RequestError(
                413,
                f"The body is over the limit of {self._max_body_bytes:,} bytes. Send fewer or "
                "shorter texts in each request.",
            )

    def _counting(self, receive: Receive) -> Receive:
        """Watch the size of a body that comes in chunks."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counted


async def _discard_body(receive: Receive) -> None:
    """Were the connection closed while the client still sends, it would see a reset, not why."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _check_key(authorization: bytes, key: bytes) -> None:
    scheme, _, given = authorization.partition(b" ")
    if scheme.lower() != b"bearer" or not compare_digest(given.strip(), key):
        raise RequestError(
            401, "The API key is missing or wrong. Send the header `Authorization: Bearer KEY`."
        )


@lru_cache(64)
def _is_local(host_header: bytes, local_name: str) -> bool:
    try:
        name = urlsplit(f"//{host_header.decode('ascii')}").hostname or ""
        return name in ("localhost", local_name.lower()) or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _is_cross_site(headers: dict[bytes, bytes]) -> bool:
    """Trust the browser's own word, which survives a proxy. Over plain HTTP it may give none."""
    if b"sec-fetch-site" in headers:
        return headers[b"sec-fetch-site"] not in (b"same-origin", b"none")
    return headers[b"origin"].partition(b"://")[2] != headers.get(b"host")
