"""The model that is being served, which gives way to a new one when its files change."""

import logging
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ownwords.jobs.opening import Kind, check_prompt, identify, open_servable
from ownwords.runtime.errors import InputError
from ownwords.server.kinds.base import Served
from ownwords.server.kinds.classifier import ServedClassifier
from ownwords.server.kinds.encoder import ServedEncoder
from ownwords.server.kinds.index import ServedIndex
from ownwords.server.kinds.language_model import ServedLanguageModel
from ownwords.server.metrics import ServerMetrics
from ownwords.server.options import ServeOptions
from ownwords.storage.manifest import ARRAY_FILE, MANIFEST, read_manifest

logger = logging.getLogger(__name__)

KINDS: list[type[Served]] = [
    ServedClassifier,
    ServedEncoder,
    ServedIndex,
    ServedLanguageModel,
]
POLL_SECONDS = 0.5

_Stamp = list[tuple[str, int, int, int]]


class LoadedModel(NamedTuple):
    """One version of the model. A request keeps the one that it began with."""

    served: Served
    loaded_at: str
    sha: str | None = None  # Of a model folder's manifest, which names the arrays by their hash.


class LiveModel:
    """`source` is a path, a hub name or an open model. Only a file or our own folder is watched."""

    def __init__(self, source: object, options: ServeOptions, metrics: ServerMetrics) -> None:
        self._options = options
        self._metrics = metrics
        self._path: Path | None = None
        self.name = "ownwords"
        self.reload_error: str | None = None  # Why the model on disk is not the one being served.
        if isinstance(source, str | Path):
            self.name = str(source)
            if identify(source) not in (Kind.THIRD_PARTY, Kind.MISSING):
                self._path = Path(source).absolute()  # A link stays one, since it may be moved.
                self.name = self._path.name or self.name
        self._tried = self._last_seen = self._stamp()
        self.current = self._load(source)

    def _load(self, source: object) -> LoadedModel:
        options = self._options
        sha = self._sha()
        model = open_servable(
            source, options.vector_file, options.threads, options.prompt, options.tokenizer
        )
        check_prompt(options.prompt, [model])
        kind = next((kind for kind in KINDS if isinstance(model, kind.takes)), None)
        if kind is None:
            raise InputError(
                f"A {type(model).__name__} cannot be served. Give a classifier, an encoder, "
                "word vectors, a search index or a language model."
            )
        if self._path is not None:
            model = _in_memory(model)
        served = kind(model, options, self._metrics)
        return LoadedModel(served, datetime.now(UTC).isoformat(timespec="seconds"), sha)

    def _sha(self) -> str | None:
        if self._path is None or read_manifest(self._path) is None:
            return None
        return sha256((self._path / MANIFEST).read_bytes()).hexdigest()

    def _stamp(self) -> _Stamp:
        """Return something that changes whenever one of the model's files does."""
        if self._path is None:
            return []
        try:
            files = [self._path]
            if self._path.is_dir():
                files = sorted(self._path.iterdir())
                files = [f for f in files if f.name == MANIFEST or ARRAY_FILE.fullmatch(f.name)]
            found = [(file.name, file.stat()) for file in files if file.is_file()]
        except OSError:  # A save is under way, or the model is gone.
            return []
        return [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in found]

    def check(self) -> None:
        """Take up a changed model, once its files are the same at two calls in a row."""
        stamp, before = self._stamp(), self._last_seen
        self._last_seen = stamp
        if stamp != before or stamp == self._tried:
            return
        self._tried = stamp
        try:
            loaded, old = self._load(self._path), self.current.served
            if loaded.served.kind != old.kind:
                raise InputError(
                    f"It is {loaded.served.noun}, and clients expect {old.noun}. Start the server "
                    "again to change that."
                )
        except Exception as error:  # Whatever is wrong with it, the old model goes on.
            self.reload_error = str(error) if isinstance(error, InputError) else repr(error)
            self._metrics.reloads.labels("failed").inc()
            logger.warning(
                f"{self.name} has changed, but the old model goes on serving. {self.reload_error}"
            )
        else:
            self.current, self.reload_error = loaded, None
            self._metrics.reloads.labels("loaded").inc()
            logger.info(f"{self.name} has changed. The new model is now serving.")

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Check for a new model in a thread, for as long as the block lasts."""
        stopping = threading.Event()

        def watch() -> None:
            while not stopping.wait(POLL_SECONDS):
                self.check()

        if self._path is not None:  # The context says how messages spell an option.
            threading.Thread(target=copy_context().run, args=(watch,), daemon=True).start()
        try:
            yield
        finally:
            stopping.set()


def _in_memory(model: object) -> object:
    """Copy a model off its mapped files. Were one overwritten in place, a read would crash us.

    The pickle is our own and never leaves this function. Arrays travel beside it, copied once.
    """
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(model, protocol=5, buffer_callback=arrays.append)
    return pickle.loads(rest, buffers=[bytearray(array.raw()) for array in arrays])
