"""A finished classifier: texts in, calibrated probabilities and labels out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ownwords.classify.deciding.costs import checked_class_weights, weights_as_numbers
from ownwords.classify.deciding.decisions import Decision
from ownwords.classify.deciding.held_out_answers import HeldOutAnswers
from ownwords.classify.examples import FittedColumns
from ownwords.classify.explanations import explanations
from ownwords.classify.fused.model import BatchScores, FusedModel, can_fuse
from ownwords.classify.labels import Label
from ownwords.classify.losses import KNOTS, shift_logits, to_probabilities
from ownwords.classify.member import Member
from ownwords.classify.novelty.class_words import WordSets
from ownwords.classify.novelty.familiarity import Familiarity
from ownwords.classify.predictions import Predictions
from ownwords.runtime.arrays import Array, Floats
from ownwords.runtime.runs import check_device
from ownwords.storage.folder import saved_size
from ownwords.storage.folder_model import FolderModel
from ownwords.storage.saved import Saved, State
from ownwords.text.documents import Documents
from ownwords.text.ngrams import Ngrams
from ownwords.text.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False, kw_only=True)
class Classifier(FolderModel):
    """The logits are the members' scores added up, plus `bias`. Threads may share one model."""

    folder_kind = "classifier"

    tokenizer: Tokenizer
    ngrams: Ngrams
    members: Sequence[Member]
    bias: Floats
    classes: list[Label]
    prior: Floats  # The answer for a text with no known word.
    decision: Decision
    about: dict[str, Any] = field(default_factory=dict)  # How it was chosen, as free-form JSON.
    # The last step of calibration; see `losses.shift_logits`.
    knot_shifts: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    symbols: bool = False  # Whether a text of symbols alone, such as :), can be known.
    columns: FittedColumns = field(default_factory=FittedColumns)
    precision: float | None = None  # What it promises unless told otherwise, by abstaining.
    # A model has both of these, unless it is older or nothing could be held out.
    held_out: HeldOutAnswers | None = None
    familiarity: Familiarity | None = None
    packed: bool = False  # Whether its arrays are compressed when it is saved.

    @cached_property
    def slowness(self) -> int:
        """By this factor its batches should be smaller than usual."""
        return max(member.encoder.slowness for member in self.members)

    def on(self, device: str) -> Self:
        """Return this model with its networks, if it has any, on that device."""
        check_device(device)
        if self._is_fusable:
            return self  # It has none, and keeps its tables.
        members = [replace(member, encoder=member.encoder.on(device)) for member in self.members]
        return replace(self, members=members)

    def trimmed(self) -> Self:
        """Return the same model without the n-grams that no member reads."""
        in_use = np.concatenate([member.encoder.ngrams_read() for member in self.members])
        kept = self.ngrams.with_prefixes(in_use)
        members = [
            replace(member, encoder=member.encoder.renumbered(kept)) for member in self.members
        ]
        return replace(self, ngrams=self.ngrams.take(kept), members=members)

    def read(self, texts: Sequence[str]) -> Documents:
        """Tokenise a batch, once for all members."""
        if isinstance(texts, Documents) and texts.ngrams is self.ngrams:
            return texts
        return Documents.read(texts, self.tokenizer, self.ngrams)

    def predict(
        self,
        texts: Sequence[str],
        explain: bool = False,
        decision: Decision | None = None,
        *,
        familiarity: bool = False,
    ) -> Predictions:
        """Predict one batch, by default with the model's own decision rule."""
        measuring = self.familiarity if familiarity else None
        decision = decision or self.decision
        vectors: dict[int, Floats] = {}
        if measuring and measuring.reference.centres:
            # These vectors are slow to make, so the members' scores use them too.
            texts = self.read(texts)
            vectors = self._vectors(texts, measuring.reference.centres)
            encoders = [self.members[position].encoder for position in vectors]
            texts = replace(texts, precomputed=dict(zip(encoders, vectors.values(), strict=True)))
        elif explain:
            texts = self.read(texts)

        probabilities, known, logits, coverage = self._score(texts, measuring is not None)
        shares = None
        if measuring:
            shares = known * measuring.of(coverage, vectors, logits, self.decision.multi)
        predictions = Predictions(self.classes, decision, probabilities, known, None, shares)
        if explain:
            contrasts = predictions.contrasts()
            found = explanations(self.members, self.tokenizer, self.read(texts), contrasts)
            predictions = replace(predictions, explanations=list(found))
        return predictions

    def coverage(self, texts: Sequence[str]) -> Floats:
        """Return `ClassWords.coverage` of the texts, for a model that has a `familiarity`."""
        if self._is_fusable:
            return self._score(texts, measure=True).coverage
        return self._coverage_plainly(self.read(texts))  # Without running a slow member.

    def _score(self, texts: Sequence[str], measure: bool) -> BatchScores:
        if self._is_fusable:
            return self._fused.score(texts, measure, self.score_plainly)
        return self.score_plainly(texts, measure)

    def score_plainly(self, texts: Sequence[str], measure: bool = False) -> BatchScores:
        """Score member by member. This suits any model, and the fused kernel must agree with it."""
        documents = self.read(texts)
        scores = [member.scores(documents) for member in self.members]
        logits = shift_logits(sum(scores, self.bias).astype(np.float64), self.knot_shifts)
        probabilities = to_probabilities(logits, self.decision.multi)
        known = self._known(documents, scores)
        probabilities[~known] = self.prior
        if not measure:
            return BatchScores(probabilities, known)
        return BatchScores(probabilities, known, logits, self._coverage_plainly(documents))

    def _coverage_plainly(self, documents: Documents) -> Floats:
        assert self.familiarity is not None
        return self.familiarity.reference.words.coverage(WordSets.of(documents))

    @cached_property
    def _is_fusable(self) -> bool:
        return can_fuse(self.tokenizer, self.ngrams, self.members)

    @cached_property
    def _fused(self) -> FusedModel:
        """Built at the first prediction."""
        return FusedModel(
            self.tokenizer,
            self.ngrams,
            self.members,
            bias=self.bias,
            knot_shifts=self.knot_shifts,
            prior=self.prior,
            multi=self.decision.multi,
            symbols=self.symbols,
            class_words=self.familiarity.reference.words if self.familiarity else None,
        )

    def _vectors(self, documents: Documents, positions: Iterable[int]) -> dict[int, Floats]:
        """Encode the texts with the members at these positions."""
        return {i: np.asarray(self.members[i].encoder.encode(documents)) for i in positions}

    def _known(self, documents: Documents, scores: Sequence[Floats]) -> Array:
        """Mark the texts in which some member knows a word."""
        known = np.zeros(len(documents), np.bool_)
        for member, member_scores in zip(self.members, scores, strict=True):
            if self.symbols:
                known |= (member_scores != member.bias).any(1)
            if not known.all():
                known |= member.encoder.knows(documents)
        return known

    def state(self) -> State:
        """Return what is saved."""
        state: State = {
            "tokenizer": self.tokenizer.state(),
            "ngrams": self.ngrams.state(),
            "members": [member.state() for member in self.members],
            "bias": self.bias,
            "classes": self.classes,
            "prior": self.prior,
            "decision": self.decision.state(),
            "about": self.about,
            "bends": self.knot_shifts,
            "symbols": self.symbols,
        }
        if self.columns != FittedColumns():  # Without it, the model opens in format 1 too.
            state["columns"] = self.columns.state()
        if self.precision is not None:  # Likewise.
            state["precision"] = self.precision
        if self.packed:  # Likewise.
            state["packed"] = True
        if self.held_out is not None and self.familiarity is not None:
            state |= {"held_out": self.held_out.state(), "familiarity": self.familiarity.state()}
        return state

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check a saved state, and rebuild the model."""
        saved = Saved(
            state,
            *("tokenizer", "ngrams", "members", "bias", "classes"),
            *("prior", "decision", "about", "bends", "symbols", "columns"),
            *("precision", "held_out", "familiarity", "packed"),
        )
        ngrams = Ngrams.from_state(saved.part("ngrams"))
        classes: list[Any] = saved.items("classes", object)
        members = [
            Member.from_state(member, len(ngrams), len(classes))
            for member in saved.items("members", dict)
        ]
        if not members:
            raise ValueError("it has no members")
        prior = saved.array("prior", "float64", len(classes))
        if not ((prior >= 0) & (prior <= 1)).all():
            raise ValueError("its classes' shares are not between 0 and 1")
        knot_shifts = saved.array("bends", "float32", None)
        if len(knot_shifts) not in (0, len(KNOTS)):
            raise ValueError("its calibration has the wrong number of knots")
        columns = FittedColumns()
        if "columns" in state:
            columns = FittedColumns.from_state(saved.part("columns"))
        held_out, familiarity = None, None
        if state.keys() & {"precision", "held_out", "familiarity"}:
            held_out = HeldOutAnswers.from_state(saved.part("held_out"), len(classes))
            widths = [member.encoder.width for member in members]
            familiarity = Familiarity.from_state(saved.part("familiarity"), widths)
        decision = Decision.from_state(saved.part("decision"), len(classes))
        return cls(
            tokenizer=Tokenizer.from_state(saved.part("tokenizer")),
            ngrams=ngrams,
            members=members,
            bias=saved.array("bias", "float32", len(classes)),
            classes=classes,
            prior=prior,
            decision=_with_class_weights(decision, saved.part("about"), classes, prior),
            about=saved.part("about"),
            knot_shifts=knot_shifts,
            symbols="symbols" in state and saved.flag("symbols"),
            columns=columns,
            precision=saved.number("precision", 0, 1) if "precision" in state else None,
            held_out=held_out,
            familiarity=familiarity,
            packed="packed" in state and saved.flag("packed"),
        )

    def saved_size(self) -> int:
        """Return the bytes that `save` would write."""
        return saved_size(self.folder_kind, self.state())


def _with_class_weights(
    decision: Decision, about: State, classes: list[Label], prior: Floats
) -> Decision:
    """Tell a saved rule which class weights it allows for. Every version notes them in `about`."""
    settings = about.get("settings")
    given = settings.get("class_weight") if isinstance(settings, dict) else None
    weights = checked_class_weights(dict(given) if isinstance(given, list) else given, classes)
    return replace(decision, class_weights=weights_as_numbers(weights, prior, decision.multi))
