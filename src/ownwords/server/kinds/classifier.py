"""A classifier's labels, as text-embeddings-inference and Hugging Face's client have them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, SkipValidation
from pydantic_core import to_json

from ownwords.classify.classifier import Classifier
from ownwords.classify.deciding.costs import GivenWeights
from ownwords.classify.deciding.policy import Policy
from ownwords.classify.fasttext.model import FastTextClassifier
from ownwords.classify.predictions import Predictions
from ownwords.classify.predictors import Predictor
from ownwords.runtime.arrays import Ints
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.server.errors import RequestError
from ownwords.server.kinds.base import SAMPLE_TEXTS, RequestBody, Served, checked_texts
from ownwords.server.kinds.encoder import VECTOR_ROUTES, TextVectors
from ownwords.server.metrics import ServerMetrics
from ownwords.server.numbers import json_members
from ownwords.server.options import ServeOptions
from ownwords.text.vocabulary import Spans

_EXPLAINING_SLOWNESS = 16
_BATCH_SHAPES = (
    'a text, or a batch such as [["one text"], ["another"]]. In this protocol ["a", "b"] is one '
    "pair of texts, which this model does not read"
)
_Count = Annotated[int, Field(ge=1)]


class _Labelling:
    """Gives each text its labels with their scores. The first entry says the rest."""

    def __init__(
        self,
        model: Predictor,
        class_weight: GivenWeights,
        metrics: ServerMetrics,
        precision: float | None,
        top_k: int | None,
        explain: bool,
        familiarity: bool,
    ) -> None:
        self.policy = Policy.of(model, precision, class_weight, familiarity)
        self.slowness = model.slowness * (_EXPLAINING_SLOWNESS if explain else 1)
        self.numbers = min(top_k or len(model.classes), len(model.classes))
        self._model = model
        self._metrics = metrics
        self._explain = explain
        self._familiarity = familiarity
        # Each entry up to its score. For several labels a text: the unchosen, then the chosen.
        marks = [b'"chosen":false,', b'"chosen":true,'] if model.decision.multi else [b""]
        labels = [to_json(str(label)) for label in model.classes]
        self._openings = Spans.of(
            b'{"label":%b,%b"score"' % (label, mark) for mark in marks for label in labels
        )

    def __call__(self, texts: list[str]) -> list[bytes]:
        predictions = self.policy.predict(self._model, texts, self._explain)
        order = _best_first(predictions)[:, : self.numbers]
        rows = np.arange(len(texts))[:, None]
        scores = predictions.probabilities[rows, order]
        if predictions.decision.multi:
            given = predictions.given.toarray()[rows, order] > 0
            order = order + given * len(predictions.classes)
        entries = json_members(self._openings.take(order.ravel()), scores)  # Not yet closed.
        firsts = range(0, len(entries), self.numbers)
        if predictions.familiarity is None and not self._explain and predictions.known.all():
            self._metrics.texts("answered").inc(len(texts))
        else:
            for first, additions in zip(firsts, self._additions(predictions), strict=True):
                if additions:
                    entries[first] += b"," + to_json(additions)[1:-1]
        return [b"[%b}]" % b"},".join(entries[first : first + self.numbers]) for first in firsts]

    def _additions(self, predictions: Predictions) -> Iterator[dict[str, object]]:
        """Yield what each text's first entry has besides its label and score."""
        notes = predictions.notes
        for note, count in Counter(notes).items():
            self._metrics.texts(note or "answered").inc(count)
        for text, note in enumerate(notes):
            additions: dict[str, object] = {}
            if predictions.threshold is not None:
                additions["abstained"] = bool(note)  # Such a model notes nothing else.
            if note:
                additions["note"] = note
            if self._familiarity and predictions.familiarity is not None:
                additions["familiarity"] = float(predictions.familiarity[text])
            if predictions.explanations is not None:
                weights = predictions.explanations[text].weights.items()
                additions["explanation"] = [{"word": w, "weight": float(x)} for w, x in weights]
            yield additions


def _best_first(predictions: Predictions) -> Ints:
    """Order each text's classes by score, after those that the model's own rule chooses."""
    keys = -predictions.probabilities
    if predictions.decision.multi:
        keys -= 2 * predictions.chosen.toarray()
    else:
        keys[np.arange(len(keys)), predictions.best] = -2
    return keys.argsort(1, "stable")


class _Parameters(BaseModel):
    model_config = ConfigDict(strict=True)

    top_k: _Count | None = None
    function_to_apply: str | None = None


class PredictRequest(RequestBody):
    """Return a text's labels, best first; for a batch, a list of such lists.

    Each entry has a `label`, which is always a string, and a `score`, which is a probability. The
    first entry is the model's choice. With class weights or ratings it need not have the highest
    score. With several labels a text, each entry also has `chosen`, and the chosen come first.

    A text's first entry may also have:

    - `abstained`, if there is a precision to keep. A model that abstains still gives its best
      guesses, so check this.
    - `note`: why it abstained, "unsure" or "unfamiliar"; or the warning "no known word".
    - `familiarity` and `explanation`, if the request asks for them.
    """

    inputs: SkipValidation[str | list[list[str]]]
    """One text, or a batch such as `[["a"], ["b"]]`. In this protocol `["a", "b"]` is one pair of
    texts, so it is refused."""
    top_k: _Count | None = None
    """Give only this many labels for each text. By default, all of them."""
    precision: Annotated[float, Field(ge=0, lt=1)] | None = None
    """Abstain unless this share of the answers will be right; 0 answers every text. By default, as
    given to `serve`, or else to `fit`."""
    explain: bool = False
    """Add `explanation`: a list with each `word` and its `weight`, for the label or against it."""
    familiarity: bool = False
    """Add `familiarity`: how like the training texts the text is, from 0 to 1."""
    raw_scores: bool = False
    """True is refused, because the scores are always probabilities."""
    parameters: _Parameters | None = None
    """Where Hugging Face's client puts `top_k`. A `function_to_apply` is refused unless it is the
    model's own: "softmax", or "sigmoid" with several labels a text."""

    def texts(self) -> list[str]:
        """Take "a" or ["a"] as one text, and [["a"], ["b"]] as a batch."""
        inputs: object = self.inputs
        if isinstance(inputs, list) and not self._is_one_text():
            inputs = [one[0] if isinstance(one, list) and len(one) == 1 else None for one in inputs]
        return checked_texts("inputs", inputs, _BATCH_SHAPES)

    def _is_one_text(self) -> bool:
        inputs = self.inputs
        return isinstance(inputs, str) or (len(inputs) == 1 and isinstance(inputs[0], str))

    def work(self, served: "ServedClassifier") -> _Labelling:
        """What a request leaves out is as the server was told, or else as the model was fitted."""
        top_k, raw = self.top_k, self.raw_scores
        if self.parameters is not None:
            top_k = top_k or self.parameters.top_k
            raw = raw or self.parameters.function_to_apply not in (None, served.activation)
        if raw:
            raise RequestError(
                422,
                "The scores are always calibrated probabilities. Leave `raw_scores` and "
                "`function_to_apply` out.",
            )
        precision = served.precision if self.precision is None else self.precision
        return served.labelling(precision, top_k, self.explain, self.familiarity)

    def reply(self, served: Any, answers: list[bytes]) -> bytes:
        """One text's answer stands alone."""
        return answers[0] if self._is_one_text() else super().reply(served, answers)


class HubPredictRequest(PredictRequest):
    """Answer as `/predict` does, but always with a list of lists, for Hugging Face's client."""

    inputs: SkipValidation[str | list[str]]  # type: ignore[assignment]
    """One text, or a plain list of texts."""

    def texts(self) -> list[str]:
        """Take one text or a plain list."""
        return checked_texts("inputs", self.inputs)

    def _is_one_text(self) -> bool:
        return False


class ServedClassifier(Served):
    """A model that `fit` saved, or a fastText classifier.

    Its text vectors are those of its dense members, such as `content`. fastText's have none.
    """

    kind = "classifier"
    noun = "a classifier"
    takes = Classifier, FastTextClassifier
    routes: ClassVar[Mapping[str, type[RequestBody]]] = {
        "/predict": PredictRequest,
        **VECTOR_ROUTES,
        "/": HubPredictRequest,
    }

    def __init__(self, model: Predictor, options: ServeOptions, metrics: ServerMetrics) -> None:
        if options.tokenizer is not None:
            raise InputError(
                f"A classifier has its own tokenizer. Leave {option('tokenizer')} out."
            )
        self._model = model = model.on(options.device)
        self.precision = options.precision
        self.activation = "sigmoid" if model.decision.multi else "softmax"
        self.labelling = lru_cache(64)(partial(_Labelling, model, options.class_weight, metrics))
        self._policy = self.labelling(options.precision, None, False, False).policy
        self._policy.announce()
        self._warm_up()
        try:
            self._vectors: TextVectors | None = TextVectors(model, options, metrics)
        except InputError:
            self._vectors = None

    def _warm_up(self) -> None:
        """Take each path that a request may ask for, without counting it in the metrics."""
        model = self._model
        has_familiarity = isinstance(model, Classifier) and model.held_out is not None
        uncounted = partial(_Labelling, model, None, ServerMetrics(), precision=0, top_k=None)
        uncounted(explain=False, familiarity=False)(SAMPLE_TEXTS)
        uncounted(explain=True, familiarity=has_familiarity)(SAMPLE_TEXTS)
        if isinstance(model, Classifier):  # The fused kernel leaves rare texts to this.
            model.score_plainly(SAMPLE_TEXTS, measure=has_familiarity)

    @property
    def vectors(self) -> TextVectors:
        """Those of its dense members."""
        if self._vectors is None:
            raise RequestError(
                422,
                "This classifier has no text vectors. Fit one with the method content, or serve "
                "an encoder or word vectors.",
            )
        return self._vectors

    def describe(self) -> dict[str, object]:
        """Give `id2label`, `label2id`, `multi_label`, any `promise`, and any vectors' `dim`."""
        labels = [str(label) for label in self._model.classes]
        return {
            "id2label": {str(column): label for column, label in enumerate(labels)},
            "label2id": {label: column for column, label in enumerate(labels)},
            "multi_label": self._model.decision.multi,
            "promise": self._policy.promise,
            "dim": None if self._vectors is None else self._vectors.dim,
        }
