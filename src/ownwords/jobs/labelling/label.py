"""`label`: keep a person's answers, advise on the next, and fit the final model."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from ownwords.classify.examples import Examples
from ownwords.jobs.classify.examples import LabelledFiles, remembered_columns
from ownwords.jobs.classify.fit import FitOptions, fit
from ownwords.jobs.labelling.suggest import PoolOptions, open_pool
from ownwords.jobs.opening import is_auto, open_transformer
from ownwords.labelling.session.adviser import Adviser
from ownwords.labelling.session.finding import TextFinder
from ownwords.labelling.session.labels_file import claimed
from ownwords.labelling.session.session import Session
from ownwords.labelling.session.source import SourceTable
from ownwords.runtime.background import BackgroundTask, failure_message
from ownwords.runtime.errors import InputError
from ownwords.runtime.runs import Run
from ownwords.storage.folder import check_target
from ownwords.storage.overwriting import refuse_overwriting
from ownwords.tables.cells import counted, is_empty, quote_all
from ownwords.tables.classes import NamedClass, as_classes
from ownwords.tables.reasons import is_chosen
from ownwords.tables.sheet import Sheet, read_sheet

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SessionOptions(PoolOptions):
    """Where the labels and the model go, and what is known of the classes."""

    output: Path  # The table of labels.
    model: Path | None = None  # The final model's folder. By default, beside the labels.
    classes: object = None  # A file's path, a list of names, or names with descriptions.
    multi_label: bool | None = None
    command: str | None = None  # The command line, for the report.

    @property
    def model_folder(self) -> Path:
        """Where the final model is saved."""
        name = Path(self.output.name.removesuffix(".gz")).stem
        return self.model or self.output.with_name(f"{name}-model")


@dataclass(frozen=True, kw_only=True)
class FitState:
    """How the latest fit of the final model stands."""

    stage: Literal["none", "running", "done", "failed"] = "none"
    labelled: int = 0
    message: str = ""  # Why it failed.


class LabellingJob:
    """A session, with the work that goes on beside it. Hold `lock` to use the session."""

    def __init__(self, session: Session, options: SessionOptions) -> None:
        self.session, self.options = session, options
        self.lock = threading.Lock()
        texts = session.source.texts
        self.finder = TextFinder(texts, options.seed or 0)
        self.adviser = Adviser(partial(open_pool, texts, options), session.answers())
        self.fit_state = FitState()
        self._fitting: BackgroundTask | None = None
        self._callers_context = copy_context()
        session.on_change = lambda: self.adviser.learn(session.answers())

    @property
    def fit_detail(self) -> str:
        """The step that the fit has come to."""
        return "" if self._fitting is None else self._fitting.detail

    def start_fit(self) -> None:
        """Fit the final model on the answers so far, in a thread, unless that is under way."""
        if self.fit_state.stage == "running":
            return
        self.session.look_for_edits()
        session, options = self.session, self.options
        if len(session.notes.classes) < 2:
            raise InputError("A model needs two classes or more. Label some texts first.")
        examples = _examples(session)
        fit_options = FitOptions(
            output=options.model_folder,
            classes=_named_classes(session),
            transformer=options.transformer,
            multi_label=session.multi,
            seed=options.seed,
            threads=options.threads,
            device=options.device,
            command=options.command,
        )
        self.fit_state = FitState(stage="running", labelled=len(examples.texts))
        work = partial(self._fit, examples, fit_options)
        self._fitting = self._callers_context.run(BackgroundTask, work)
        self._fitting.start()

    def close(self) -> None:
        """End the work in the background."""
        self.adviser.stop()
        if self._fitting is not None:
            self._fitting.stop()
        with self.lock:
            try:
                self.session.keep_on_disk()
            except InputError as error:
                logger.warning(str(error))

    def _fit(self, examples: Examples, options: FitOptions) -> None:
        try:
            fit(examples, options)
        except CancelledError:
            return
        except Exception as error:  # The page says so, and labelling goes on.
            self.fit_state = replace(self.fit_state, stage="failed", message=failure_message(error))
            logger.warning(f"No model was fitted: {self.fit_state.message}")
        else:
            logger.info(f"The model and its report are in {options.output}.")
            self.fit_state = replace(self.fit_state, stage="done")


@contextmanager
def open_labelling(data: Sheet | LabelledFiles, options: SessionOptions) -> Iterator[LabellingJob]:
    """Claim the labels and read them. The caller starts the adviser once it can show advice."""
    options = replace(options, seed=Run.of(options.seed, options.threads, options.device).seed)
    path = Path(data.path) if isinstance(data, LabelledFiles) else None
    refuse_overwriting([options.output], [path, options.classes])
    check_target(options.model_folder)
    with ExitStack() as stack:
        stack.enter_context(claimed(options.output))
        named = [] if options.classes is None else as_classes(options.classes)
        sheet = data if isinstance(data, Sheet) else _read(data, named)
        source = SourceTable(sheet, path, [one.name for one in named])
        if options.transformer is not None and not is_auto(options.transformer):
            open_transformer(options.transformer)  # A wrong name is refused now, not on the page.
        given = {str(one.name): one.description for one in named} or None
        job = LabellingJob(Session(source, options.output, given, options.multi_label), options)
        stack.callback(job.close)
        yield job


def _read(data: LabelledFiles, named: list[NamedClass]) -> Sheet:
    sheet = read_sheet(data.path, data.reading.naming(one.name for one in named))
    texts = counted(len(sheet.texts), "row", "rows")
    labelled = f"; {len(sheet.labels):,} labelled" if sheet.labels else ""
    logger.info(f"Read {sheet.name}: {texts}, text from {quote_all(sheet.text.names)}{labelled}.")
    return sheet


def _examples(session: Session) -> Examples:
    source = session.source
    label_names = tuple(source.sheet.header[place] for place in source.sheet.label_places)
    labelled = {row: entry for row, entry in session.entries.items() if entry.is_labelled}
    return Examples(
        texts=[source.texts[row] if row >= 0 else entry.text for row, entry in labelled.items()],
        labels=[source.label_of(entry.names, session.multi) for entry in labelled.values()],
        random=[not is_chosen(entry.reason) for entry in labelled.values()],
        unlabelled=[
            text
            for row, text in enumerate(source.texts)
            if row not in labelled and not is_empty(text)
        ],
        columns=remembered_columns(source.sheet.text.names, label_names, source.sheet.options),
    )


def _named_classes(session: Session) -> dict[object, str] | None:
    """Return the classes if they say more than the labels do."""
    classes, counts = session.notes.classes, session.counts()
    if session.notes.given_classes or any(
        words or not counts[name] for name, words in classes.items()
    ):
        return {session.source.label_of((name,), False): words for name, words in classes.items()}
    return None
