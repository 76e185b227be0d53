"""The scikit-learn classifier."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ownwords.api.base import each_unwrapped
from ownwords.api.classifier_use import _FittedClassifier
from ownwords.api.inputs import examples_of, label_options
from ownwords.classify.predictors import Predictor
from ownwords.runtime.arrays import Array
from ownwords.runtime.errors import InputError
from ownwords.tables.columns import as_texts

if TYPE_CHECKING:
    from ownwords.jobs.classify.fit import Fitted

logger = logging.getLogger(__name__)

Unlabelled = Iterable[str] | Callable[[], Iterable[str]] | None


def _array_of(labels: Sequence[Any]) -> Array:
    """Give numbers of one type their own dtype, and keep anything else as the objects it is."""
    if {type(label) for label in labels} in ({int}, {float}, {bool}):
        array = np.array(labels)
        if type(array[:1].tolist()[0]) is type(labels[0]):  # Huge integers would become floats.
            return array
    return np.fromiter(labels, object, len(labels))


def _unlabelled_texts(unlabelled: Unlabelled, X: object) -> Iterable[str] | None:
    """Cross-validation cuts by fold whatever is as long as X, but leaves a function alone."""
    if callable(unlabelled):
        return unlabelled()
    if isinstance(unlabelled, Sized) and isinstance(X, Sized) and len(unlabelled) == len(X):
        logger.warning(
            "`unlabelled` is exactly as long as X. In cross-validation, that means that "
            "scikit-learn has cut it by fold. To keep it whole, pass `unlabelled=lambda: texts`."
        )
    return unlabelled


class TextClassifier(_FittedClassifier):
    """Classify texts with whichever representation, or blend of them, suits the data best.

    Parameters
    ----------
    method
        A name from `ownwords methods`, or several to choose among and blend. "auto" tries all
        that need only your texts.
    classes
        The names of the classes: a list, a dict from each name to a description or keywords, or
        the path of a file with one a line. With them, `y` may have few labels, or be left out.
    vectors
        `WordVectors`, a path to some, or a list of either, to offer as further candidates.
    encoder, transformer
        Likewise a fitted `TextEncoder` or its folder, and a transformer's hub name or folder.
        `transformer="auto"` downloads a small one that suits the texts' language.
    prompt
        What a transformer reads before each text. By default its own, such as "query: " for E5.
    start, update
        One or several starts ("random", "pretrained", "in-domain", "adapted") and rules for what
        moves ("frozen", "tuned", "missing") for the neural methods. An encoder or transformer is
        frozen unless "tuned" is given.
    epochs
        Their passes over the labelled texts; by default, more for fewer texts.
    depth
        The convolutions of "deep-cnn": 9 (the default), 17, 29 or 49, or a list of several.
    size
        The width of "deep-cnn": "small" (the default), or "paper", which wants a GPU.
    metric
        What to choose by and to suit decisions to: "accuracy" (the default for one label a text),
        "macro_f1" (the default for several), "micro_f1" or "balanced_accuracy".
    class_weight
        "balanced", or how much a mistake on each label counts. It moves decisions; probabilities
        stay calibrated. Candidates are then ranked by what their mistakes cost.
    ordinal
        The labels are ratings, such as 1 to 5: predict the median, and choose by the mean absolute
        error.
    precision
        Answer only when this share of the answers will be right, such as 0.95. `predict` then
        gives None for the other texts, and may ask for another precision.
    max_size
        Prune and round the model until it is saved in this many megabytes. `results_["shrunk"]`
        then says what that cost on held-out texts.
    multi_label
        By default, true if a row of `y` has several labels, or `y` is a 0/1 matrix. True also
        splits labels such as "a|b" or "a, b".
    missing_label
        The label, or labels, that mean "not labelled yet", in place of the usual ones such as -1
        and "NA". `[]` stands for the empty list.
    exact_labels
        Take every spelling as a class of its own, even -1, "NA", or "1.0" beside "1".
    tokenizer
        "words", "whitespace", "characters" or "bpe".
    checkpoint
        A folder that keeps the finished trials of candidates that train in epochs, so that a
        stopped `fit` resumes. It is removed at the end.
    scheduler
        The address of a Dask scheduler for `fit` to run its trials on.
    device
        Where a network runs: "auto", "cpu", "cuda" or "mps".
    random_state
        The same seed gives the same model; without a network, whatever the number of threads.
    n_jobs
        Threads; by default, one for each core.

    Attributes
    ----------
    classes_
        The labels as given, in the order of `predict_proba`'s columns.
    results_
        The winner, the verdict, and every candidate's held-out scores. If "measured" is false, as
        with one example a class, the scores are None.
    """

    def __init__(
        self,
        method: str | Sequence[str] = "auto",
        *,
        classes: Sequence[Any] | Mapping[Any, Any] | str | Path | None = None,
        vectors: Any = None,
        encoder: Any = None,
        transformer: Any = None,
        prompt: str | None = None,
        start: str | Sequence[str] | None = None,
        update: str | Sequence[str] | None = None,
        epochs: int | None = None,
        depth: int | Sequence[int] | None = None,
        size: str | None = None,
        metric: str | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        ordinal: bool = False,
        precision: float | None = None,
        max_size: float | None = None,
        multi_label: bool | None = None,
        missing_label: Any = None,
        exact_labels: bool = False,
        tokenizer: str = "words",
        checkpoint: str | Path | None = None,
        scheduler: str | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.classes = classes
        self.vectors = vectors
        self.encoder = encoder
        self.transformer = transformer
        self.prompt = prompt
        self.start = start
        self.update = update
        self.epochs = epochs
        self.depth = depth
        self.size = size
        self.metric = metric
        self.class_weight = class_weight
        self.ordinal = ordinal
        self.precision = precision
        self.max_size = max_size
        self.multi_label = multi_label
        self.missing_label = missing_label
        self.exact_labels = exact_labels
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.scheduler = scheduler
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        unlabelled: Unlabelled = None,
        groups: Any = None,
        sample_weight: Any = None,
        times: Any = None,
        valid: tuple[Iterable[str], Any] | None = None,
        reasons: Any = None,
    ) -> Self:
        """Learn from texts and labels.

        Parameters
        ----------
        X
            The texts.
        y
            A label for each, a list of labels, or a 0/1 matrix. None, NaN and "" mean no label.
            With `classes`, it may be left out.
        unlabelled
            More texts, which are read once; or a function that returns them, which scikit-learn's
            cross-validation never cuts by fold.
        groups
            Rows that share a value are never split apart.
        sample_weight
            How much each row counts, in training and in the held-out scores.
        times
            A date or a rising number for each row. Validate on later rows, after training on
            earlier ones.
        valid
            Texts and their labels, to validate on in place of folds. They are not trained on.
        reasons
            Why each row was labelled, as `Suggester.reasons` has it. Scores and promises then
            rest on the rows that were drawn at random.
        """
        # A loaded model imports none of the training.
        from ownwords.jobs.classify import fit as job

        options = job.FitOptions(
            method=self.method,
            classes=self.classes,
            vectors=each_unwrapped(self.vectors),
            encoder=each_unwrapped(self.encoder),
            transformer=each_unwrapped(self.transformer),
            prompt=self.prompt,
            start=self.start,
            update=self.update,
            epochs=self.epochs,
            depth=self.depth,
            size=self.size,
            metric=self.metric,
            class_weight=self.class_weight,
            ordinal=self.ordinal,
            precision=self.precision,
            max_size=self.max_size,
            multi_label=self.multi_label,
            tokenizer=self.tokenizer,
            checkpoint=self.checkpoint,
            scheduler=self.scheduler,
            device=self.device,
            seed=self.random_state,
            threads=self.n_jobs,
        )
        if y is None:
            X = list(as_texts(X))
            y = [None] * len(X)
        more = _unlabelled_texts(unlabelled, X)
        reading = label_options(self.multi_label, self.missing_label, self.exact_labels)
        examples = examples_of(
            X, y, more, groups, sample_weight, reading, times=times, valid=valid, reasons=reasons
        )
        try:
            return self._keep(job.fit(examples, options))
        except job.OverSizeError as error:
            self._keep(error.fitted)
            raise InputError(str(error)) from None

    def _keep(self, fitted: "Fitted") -> Self:
        # Plain values, not the job's record, so that a pickle names no internal class.
        self._report = fitted.evidence.results, fitted.evidence.map_vectors
        return self._adopt(fitted.model)

    def _adopt(self, model: Predictor) -> Self:
        self._model = model
        self.classes_ = _array_of(model.classes)
        self.results_ = model.about
        return self

    @classmethod
    def _of(cls, model: Predictor) -> Self:
        settings = dict(model.about.get("settings", {}))
        for name in ("class_weight", "classes"):
            if isinstance(settings.get(name), list):
                settings[name] = dict(settings[name])
        return cls(**settings, missing_label=list(model.columns.missing) or None)._adopt(model)

    def save(self, path: str | Path) -> None:
        """Write a model folder, for `ownwords.load` and the command line."""
        check_is_fitted(self)
        from ownwords.report.folder import remove_report

        self._model.save(path)
        remove_report(Path(path))  # It would describe the model that was there before.

    def save_report(self, folder: str | Path, *, examples: bool = True) -> None:
        """Write report.html and results.json. With `examples` they quote some training texts.

        A pickle keeps none of those texts, so the report of an unpickled model quotes none.
        """
        check_is_fitted(self)
        from ownwords.report.comparison import write_report

        if not hasattr(self, "_report"):
            raise InputError("A loaded model holds no texts to report on. Call this after `fit`.")
        results, map_vectors = self._report
        write_report(folder, results, map_vectors, examples=examples)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the training texts that the report quotes."""
        attributes = super().__getstate__()
        if "_report" in attributes and self._report[0].get("examples", True):
            from ownwords.report.privacy import without_examples

            results, map_vectors = self._report
            attributes["_report"] = without_examples(results), map_vectors
        return attributes

    def __sklearn_clone__(self) -> Self:
        """Share the given models: a usual clone would copy vectors, and make an encoder forget."""
        given = {"vectors": self.vectors, "encoder": self.encoder, "transformer": self.transformer}
        without_models = copy(self).set_params(**dict.fromkeys(given))
        twin = super(TextClassifier, without_models).__sklearn_clone__()
        return twin.set_params(**given)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
