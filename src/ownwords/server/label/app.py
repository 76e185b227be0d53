"""The labelling page's routes, and starting its server."""

import json
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from typing import TypeVar
from urllib.parse import quote

from fastapi import FastAPI, Response

from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.labelling.label import LabellingJob, SessionOptions, open_labelling
from ownwords.report.folder import PAGE
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import with_callers_names
from ownwords.server.errors import RequestError
from ownwords.server.guards import Guards, key_from_environment
from ownwords.server.label import bodies
from ownwords.server.label.calls import PageCalls, Reply
from ownwords.server.pages import add_page, new_app
from ownwords.server.runner import Server, bound_socket, is_loopback
from ownwords.tables.sheet import Sheet

Body = TypeVar("Body", bound=bodies.PageCall)

_MAX_BODY_BYTES = 10_000_000
_REPORT_HEADERS = {
    # The report's own script runs, but not as this site, so it could make none of the calls.
    "Content-Security-Policy": "sandbox allow-scripts; frame-ancestors 'self'",
    "Cache-Control": "no-store",
}


def start_labelling(
    data: Sheet | LabelledFiles, options: SessionOptions, host: str, port: int
) -> Server:
    """Return once the page answers. Learning from the texts goes on behind it."""
    with ExitStack() as resources:
        job = resources.enter_context(open_labelling(data, options))
        bound = resources.enter_context(bound_socket(host, port))
        is_local = is_loopback(bound)
        key = None if is_local else key_from_environment() or secrets.token_urlsafe(16)
        calls, page = PageCalls(job), _page_files()
        guarded = Guards(
            _app(job, calls, page),
            local_name=host if is_local else None,
            max_body_bytes=_MAX_BODY_BYTES,
            key=key,
            open_paths={*page, calls.report_path},
        )
        server = Server(guarded, bound, resources)
    job.adviser.start()
    if key is not None:
        server.url += f"/#key={quote(key, safe='')}"
    return server


def _page_files() -> dict[str, str]:
    folder = "server/label/page"
    names = [file.name for file in files("ownwords").joinpath(folder).iterdir()]
    return {
        "/": f"{folder}/index.html",
        "/base.css": "report/templates/base.css",
        **{f"/{name}": f"{folder}/{name}" for name in names if name.endswith((".css", ".js"))},
    }


def _app(job: LabellingJob, calls: PageCalls, page: dict[str, str]) -> FastAPI:
    app = new_app()
    add_page(app, page)

    def add_call(name: str, body_type: type[Body], method: Callable[[Body], Reply]) -> None:
        work = with_callers_names(method)

        @app.post(f"/api/{name}", include_in_schema=False)
        def route(body: body_type) -> Response:  # type: ignore[valid-type]
            return _respond(job, calls, work, body)

    add_call("sync", bodies.SyncCall, calls.sync)
    add_call("text", bodies.TextCall, calls.text)
    add_call("search", bodies.SearchCall, calls.search)
    add_call("review", bodies.ReviewCall, calls.review)
    add_call("class", bodies.ClassCall, calls.save_class)
    add_call("merge", bodies.MergeCall, calls.merge)
    add_call("remove", bodies.ClassCall, calls.remove)
    add_call("restore", bodies.PageCall, calls.restore)
    add_call("fit", bodies.PageCall, calls.fit)

    @app.get(calls.report_path, include_in_schema=False)
    def report() -> Response:
        try:
            content = (job.options.model_folder / PAGE).read_bytes()
        except OSError:
            raise RequestError(404, "There is no report. Fit the model again.") from None
        return Response(content, headers=_REPORT_HEADERS, media_type="text/html")

    return app


def _respond(
    job: LabellingJob, calls: PageCalls, work: Callable[[Body], Reply], body: Body
) -> Response:
    if body.session not in (None, calls.session_id):
        raise RequestError(
            409,
            f"This address now labels into another file, {job.session.path}. Reload the page to "
            "work on that one, or start the earlier command again.",
        )
    try:
        with job.lock:
            reply = work(body)
    except InputError as error:
        raise RequestError(422, str(error)) from error
    # As ASCII, since a text may hold half of a character.
    return Response(json.dumps(reply, allow_nan=False), media_type="application/json")
