"""The command `serve`."""

import sys
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ownwords.cli.fit_options import class_weight_of
from ownwords.cli.options import MORE, Device, Json, Quiet, Threads
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, reporting, say
from ownwords.cli.vector_options import WHOLE, MatchingTokenizer, Opening

if TYPE_CHECKING:
    from ownwords.server.runner import Server


def serve(
    model: str,
    /,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    precision: float | None = None,
    class_weight: Annotated[tuple[str, ...], Parameter(group=MORE)] = (),
    tokenizer: MatchingTokenizer = None,
    prompt: Annotated[str | None, Parameter(group=MORE)] = None,
    opening: Opening = WHOLE,
    threads: Threads = None,
    device: Device = "auto",
    quiet: Quiet = False,
    json: Json = False,
) -> list[Step]:
    """Serve a model or a search index over HTTP.

    It runs until Ctrl-C or SIGTERM. A classifier takes a POST to /predict of JSON such as
    {"inputs": "a text"}. The address that it prints has a page to try any model on, with its
    request. If OWNWORDS_API_KEY is set, requests need that key. A model that is fitted or moved
    into the same folder takes the old one's place.

    Examples
    --------
    ownwords serve model
    # For other machines too, answering only when sure
    ownwords serve model --host 0.0.0.0 --port 8080 --precision 0.95

    Parameters
    ----------
    model
        A folder saved by `fit`, `index`, `encoder train` or `lm train`, an ARPA file, a supervised
        fastText model, word vectors in any known format, or a transformer's hub name or folder.
    host
        The address to listen on: 127.0.0.1 is for this machine only, and 0.0.0.0 for all.
    port
        The port to listen on; 0 takes any free one.
    precision
        Abstain unless this share of the answers will be right, such as 0.95. By default, as given
        to `fit`. A request may ask for another.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times. They replace
        those given to `fit`.
    prompt
        What a transformer reads before each text. By default its own, such as "query: " for E5.
    """
    from ownwords.runtime.threads import one_blas_thread
    from ownwords.server import app
    from ownwords.server.options import ServeOptions

    options = ServeOptions(
        host=host,
        port=port,
        precision=precision,
        class_weight=class_weight_of(class_weight),
        tokenizer=tokenizer,
        prompt=prompt,
        vector_file=opening.file_options(),
        threads=threads,
        device=device,
    )
    with reporting(quiet, progress=False), one_blas_thread():
        server = app.serve(model, options)
        line = (
            f"Serving {model}. Open {server.url} to try a text, and to see the request that a "
            "program sends. Stop with Ctrl-C."
        )
        run_until_stopped(server, line, json=json, quiet=quiet)
    return []  # Its next step is the address, which it has printed.


def run_until_stopped(server: "Server", line: str, *, json: bool, quiet: bool) -> None:
    """Say where a server is, and wait. Whoever reads that may at once stop it gently."""
    from ownwords.server.runner import stopped_by_signals

    with server, stopped_by_signals(server):
        if json or not quiet:
            answer({"url": server.url}, json, lambda _: say(line))
            sys.stdout.flush()
        server.wait()
