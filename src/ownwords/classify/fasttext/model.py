"""A supervised fastText model, which gives the probabilities that fastText gives."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn, Self

import numpy as np

from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.examples import FittedColumns
from ownwords.classify.explanations import Explanation
from ownwords.classify.fasttext.heads import head_for
from ownwords.classify.fasttext.lines import LINE_END, FastTextBatch
from ownwords.classify.predictions import Predictions
from ownwords.runtime.arrays import Floats
from ownwords.runtime.errors import InputError
from ownwords.storage.saved import Saved, State
from ownwords.storage.streams import Source
from ownwords.text.vocabulary import Vocabulary
from ownwords.vectors.formats.fasttext import FastTextModel, map_model, read_header


class FastTextClassifier:
    """A predictor over a parsed file, which `name` names in messages. Threads may share one."""

    slowness = 1
    columns = FittedColumns()
    precision = None

    def __init__(self, name: str, model: FastTextModel) -> None:
        if not model.labels or model.label_counts.min() < 1:
            raise InputError(
                f"{name} has no labels. Train it again, on lines that have __label__ before each."
            )
        self._name = name
        self._model = model
        self._labels = Vocabulary(model.labels)
        self._head = head_for(model.header.loss, model.label_counts)
        self._output = np.array(model.output)  # Aligned, for BLAS.
        names = [label.removeprefix("__label__") or label for label in model.labels]
        self._order = sorted(range(len(names)), key=names.__getitem__)  # Each class's label.
        self.classes = [names[label] for label in self._order]
        self.prior = model.label_counts[self._order] / model.label_counts.sum()
        self.decision = Decision(np.full(len(names), 0.5), multi=_is_multi_label(model))
        self.about = {"fasttext": model.header._asdict()}

    def on(self, device: str) -> Self:
        """Return the model itself: it has no network to move."""
        return self

    @classmethod
    def read(cls, source: Source) -> Self:
        """Read a .bin or .ftz file, refusing an unsupervised model."""
        name = source.name
        if read_header(name, source.head).model != "supervised":
            raise InputError(
                f"{name} is an unsupervised fastText model: it has word vectors, but no labels to "
                "predict. Use it with `ownwords vectors` or `ownwords embed`, or in Python with "
                "WordVectors.load."
            )
        return cls(name, map_model(source))

    def predict(
        self, texts: Sequence[str], explain: bool = False, decision: Decision | None = None
    ) -> Predictions:
        """Predict one batch; with `explain`, name the words behind each prediction too."""
        with np.errstate(invalid="ignore", over="ignore"):
            batch = FastTextBatch(self._model, self._labels, texts)
            scores = (batch.vectors @ self._output.T).astype(np.float64)
        if not np.isfinite(scores).all():
            raise InputError(
                f"{self._name} holds values that are not finite numbers. Download it again, or "
                "train it with a lower learning rate."
            )
        probabilities = self._head.probabilities(scores)
        counts = self._model.label_counts
        probabilities[batch.sizes == 0] = counts / counts.sum()  # Here fastText gives no answer.
        predictions = Predictions(
            self.classes, decision or self.decision, probabilities[:, self._order], batch.known
        )
        if not explain:
            return predictions
        return replace(predictions, explanations=self._explain(batch, scores, predictions))

    def _explain(
        self, batch: FastTextBatch, scores: Floats, predictions: Predictions
    ) -> list[Explanation]:
        """Name the words that most favour each text's labels: for one label, over the next best."""
        contrasts = predictions.contrasts()[:, np.argsort(self._order)]
        directions = self._head.slopes(scores, contrasts) @ self._output
        return [
            Explanation.of(batch.shares(text, directions[text])) if known else Explanation({})
            for text, known in enumerate(predictions.known.tolist())
        ]

    def save(self, path: str | Path) -> NoReturn:
        """Refuse: a model folder cannot hold a fastText model."""
        raise InputError(
            f"A fastText model cannot be saved as a model folder. Copy {self._name} instead."
        )

    def state(self) -> State:
        """Return plain values and arrays, for pickling only."""
        return {"name": self._name, "model": self._model.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a classifier that was pickled."""
        saved = Saved(state, "name", "model")
        return cls(saved.text("name"), FastTextModel.from_state(saved.part("model")))

    def __reduce__(self) -> tuple[Callable[[State], Self], tuple[State]]:
        """Travel to other processes without the caches."""
        return self.from_state, (self.state(),)


def _is_multi_label(model: FastTextModel) -> bool:
    """The file does not say, but it counts labels and line ends. The last line may lack one."""
    if model.header.loss != "one-vs-all":
        return False
    line_end = int(model.words.find([LINE_END])[0])
    return line_end < 0 or bool(model.label_counts.sum() > model.counts[line_end] + 1)
