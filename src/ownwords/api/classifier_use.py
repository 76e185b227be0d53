"""What a `TextClassifier` can do once it is fitted or loaded."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logit
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ownwords.api.base import TextEstimator
from ownwords.api.frames import index_of, texts_in
from ownwords.api.inputs import examples_of, label_options
from ownwords.classify.deciding.costs import GivenWeights
from ownwords.classify.deciding.policy import Policy
from ownwords.classify.deciding.precision import Promise, checked_precision
from ownwords.classify.evaluating.evaluation import Evaluation
from ownwords.classify.predictions import Predictions
from ownwords.classify.predictors import Predictor
from ownwords.jobs.classify.evaluate import EvaluateOptions, evaluate
from ownwords.jobs.classify.examples import labels_as_fitted
from ownwords.jobs.classify.predict import PredictOptions, predict, predict_columns
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.tables.columns import as_texts

if TYPE_CHECKING:
    import pandas as pd


def _older_model(against: object) -> Predictor | Path | None:
    if against is None:
        return None
    if isinstance(against, str | Path):
        return Path(against)
    if isinstance(against, _FittedClassifier):
        return against._trained()
    raise InputError(
        f"`against` is a {type(against).__name__}. Give a fitted TextClassifier, or its folder."
    )


def _is_multi_label(estimator: "_FittedClassifier") -> bool:
    return hasattr(estimator, "_model") and estimator._model.decision.multi


class _FittedClassifier(ClassifierMixin, TextEstimator):
    """The methods of `TextClassifier` that only use its model."""

    _model: Predictor
    classes_: Array
    results_: dict[str, Any]
    missing_label: Any
    exact_labels: bool
    device: str
    n_jobs: int | None

    def _trained(self) -> Predictor:
        if not hasattr(self, "_model"):  # The check itself takes longer than a short text.
            check_is_fitted(self)
        return self._model

    def _options(self, **asked: Any) -> PredictOptions:
        return PredictOptions(**asked, threads=self.n_jobs, device=self.device)

    def _predictions(
        self, X: Iterable[str], precision: float | None = 0, **asked: Any
    ) -> Iterator[Predictions]:
        """By default this never abstains, which spares the work of measuring familiarity."""
        return predict(self._trained(), as_texts(X), self._options(precision=precision, **asked))

    def predict(
        self, X: Iterable[str], *, precision: float | None = None, class_weight: GivenWeights = None
    ) -> Array:
        """Return a label for each text; for multi-label a list, or a matrix if `y` was one.

        Where the model abstains there is None, or in a matrix a row of zeros.

        Parameters
        ----------
        X
            The texts.
        precision
            Answer only when this share of the answers will be right. By default, as it was
            fitted. 0 answers every text.
        class_weight
            "balanced", or how much a mistake on each label counts, in place of the fitted weights.
        """
        batches = self._predictions(X, precision, class_weight=class_weight)
        return np.concatenate([self._answers(batch) for batch in batches])

    def _answers(self, batch: Predictions) -> Array:
        if not batch.decision.multi:
            answers = self.classes_[batch.best]
        elif self.results_.get("label_matrix"):
            return batch.given.toarray().astype(int)
        else:
            answers = np.fromiter(batch.given_labels, object)
        if batch.threshold is not None:
            answers = answers.astype(object)
            answers[batch.abstained] = None
        return answers

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Return calibrated probabilities, with one column for each of `classes_`."""
        return np.concatenate([batch.probabilities for batch in self._predictions(X)])

    @available_if(_is_multi_label)
    def decision_function(self, X: Iterable[str]) -> Floats:
        """Return each label's log odds. Only a multi-label model has this method.

        scikit-learn's scorers use it, and would take two columns of probabilities for one label.
        """
        return logit(self.predict_proba(X).clip(1e-300, 1 - 1e-16))

    def predict_frame(
        self,
        X: Any,
        *,
        top_k: int = 1,
        explain: bool = False,
        precision: float | None = None,
        class_weight: GivenWeights = None,
        familiarity: bool = False,
    ) -> "pd.DataFrame":
        """Return the columns that `ownwords predict` adds, as a pandas data frame with X's index.

        Parameters
        ----------
        X
            The texts, or a data frame with the columns that the model was fitted on.
        top_k
            Also give the next best labels, as prediction_2, confidence_2 and so on.
        explain
            Add the words behind each prediction, and the weights of those for and against it.
        precision, class_weight
            As in `predict`. The note says why the model abstained: unsure, or unfamiliar.
        familiarity
            Add how like the training texts each text is.
        """
        import pandas as pd

        model = self._trained()
        options = self._options(
            explain=explain, precision=precision, class_weight=class_weight, familiarity=familiarity
        )
        columns = predict_columns(model, texts_in(X, model.columns.text), top_k, options)
        frame = pd.DataFrame(columns, index=index_of(X))
        if None in columns["prediction"]:  # Beside a gap, pandas would turn the label 1 into 1.0.
            frame["prediction"] = pd.Series(columns["prediction"], frame.index, object)
        return frame

    def promise(self, precision: float, *, class_weight: GivenWeights = None) -> Promise:
        """Say what answering at this precision would mean, going by the held-out texts.

        "answered" is the share of texts that get an answer, and "threshold" the confidence that
        takes. If that is None, nothing can be promised, and "more_labels" may say what it needs.
        """
        promise = Policy.of(self._trained(), checked_precision(precision), class_weight).promise
        if promise is None:
            raise InputError(f"{option('precision')} is 0. Give a share such as 0.95.")
        return promise

    def familiarity(self, X: Iterable[str]) -> Floats:
        """Return, for each text, the share of held-out training texts that are less typical.

        It runs from 0 to 1. Under 0.03 a text counts as unfamiliar.
        """
        batches = self._predictions(X, familiarity=True)
        return np.concatenate([np.asarray(batch.familiarity) for batch in batches])

    def knows(self, X: Iterable[str]) -> Array:
        """Mark the texts with a known word. The others get the classes' overall shares."""
        return np.concatenate([batch.known for batch in self._predictions(X)])

    def explain(
        self, X: Iterable[str], *, weights: bool = False
    ) -> list[list[str]] | list[dict[str, float]]:
        """Return, for each text, the words that most favour its prediction.

        With `weights`, return the words for and against it, with what each adds to the log odds.
        """
        batches = self._predictions(X, explain=True)
        found = [explanation for batch in batches for explanation in batch.explanations or ()]
        if weights:
            return [explanation.weights for explanation in found]
        return [explanation.words for explanation in found]

    def evaluate(
        self,
        X: Iterable[str],
        y: Any,
        *,
        against: Any = None,
        output: str | Path | None = None,
        examples: bool = True,
    ) -> Evaluation:
        """Return overall scores, each class's, and the commonest confusions.

        docs/reference/report.md describes the keys.

        Parameters
        ----------
        X, y
            Texts that the model has not seen, and their true labels.
        against
            An older model, or its folder. Adds "against": what was fixed, what broke, and whether
            the difference is real.
        output
            A folder for a report, and a table of every mistake.
        examples
            Whether those may quote the texts.
        """
        model = self._trained()
        options = EvaluateOptions(
            against=_older_model(against), threads=self.n_jobs, device=self.device
        )
        given = label_options(None, self.missing_label, self.exact_labels)
        data = examples_of(X, y, reading=labels_as_fitted(model, given))
        if output is None:
            return evaluate(model, data, options)
        from ownwords.jobs.classify.evaluation_report import ReportFolder, evaluate_and_report

        return evaluate_and_report(model, data, options, ReportFolder(Path(output), examples))

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Return the share of labelled texts whose best guess is wholly right."""
        if sample_weight is not None:
            from sklearn.metrics import accuracy_score

            return float(
                accuracy_score(y, self.predict(X, precision=0), sample_weight=sample_weight)
            )
        return float(self.evaluate(X, y)["accuracy"])
