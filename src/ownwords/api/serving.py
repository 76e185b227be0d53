"""Serve a model from Python."""

from ownwords.api.base import unwrapped
from ownwords.api.embedder import TextEmbedder
from ownwords.classify.deciding.costs import GivenWeights
from ownwords.server import app
from ownwords.server.options import ServeOptions
from ownwords.server.runner import Server

__all__ = ["Server", "serve"]


def serve(
    model: object,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    precision: float | None = None,
    class_weight: GivenWeights = None,
    device: str = "auto",
    n_jobs: int | None = None,
) -> Server:
    """Answer over HTTP with labels, text vectors or search results; see docs/how-to/serving.md.

    It returns once the model is warm, and goes on in a thread. A script that has nothing else to
    do calls `wait` on the result. If OWNWORDS_API_KEY is set, requests need that key.

    Parameters
    ----------
    model
        A fitted TextClassifier, TextEncoder or TextEmbedder, WordVectors, a SearchIndex, or what
        the command `serve` takes. Given a path, it takes up any new model that is saved there.
    host
        The address to listen on. The default is for this machine only; "0.0.0.0" is for all.
    port
        The port to listen on; 0 takes any free one.
    precision
        Abstain unless this share of the answers will be right. By default, the model's own.
    class_weight
        "balanced", or how many times a mistake on each label counts. By default, the model's own.
    """
    options = ServeOptions(
        host=host,
        port=port,
        precision=precision,
        class_weight=class_weight,
        device=device,
        threads=n_jobs,
    )
    opened = model._encoder() if isinstance(model, TextEmbedder) else unwrapped(model)
    return app.serve(opened, options)
