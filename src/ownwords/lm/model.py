"""Rebuild any language model from its state, or from its folder."""

from pathlib import Path
from typing import TypeVar

from ownwords.lm.base import LexiconModel, Model
from ownwords.lm.interpolation import Mixture
from ownwords.lm.junk.thresholds import JunkThresholds
from ownwords.lm.ngram.model import NgramModel
from ownwords.lm.writing.habits import Writing
from ownwords.runtime.extras import require
from ownwords.storage.folder import damaged_if_invalid, load_folder
from ownwords.storage.saved import Saved, State, UnknownEntryError

KIND = "language-model"
AnyModel = TypeVar("AnyModel", bound=Model)


def load_model(path: str | Path) -> LexiconModel:
    """Open a saved folder. None holds a transformer, so one that claims to is refused."""
    state = load_folder(path, KIND)
    with damaged_if_invalid(path):
        return _equipped(_lexicon_model_from_state(_without_extras(state)), state)


def state_of(model: Model) -> State:
    """Return all that is saved of a model: its own state, and any `writing` and `junk`."""
    state = model.state()
    if model.writing is not None:
        state["writing"] = model.writing.state()
    if model.junk is not None:
        state["junk"] = model.junk.state()
    return state


def model_from_state(state: State) -> Model:
    """Rebuild a model of any kind from what `state_of` returned, as unpickling does."""
    if state["method"] == "transformer":
        require("torch", "A transformer")
        from ownwords.lm.transformer import CausalModel

        return _equipped(CausalModel.from_state(_without_extras(state)), state)
    return _equipped(_lexicon_model_from_state(_without_extras(state)), state)


def _without_extras(state: State) -> State:
    return {key: value for key, value in state.items() if key not in ("writing", "junk")}


def _equipped(model: AnyModel, state: State) -> AnyModel:
    if "writing" in state:
        model.writing = Writing.from_state(state["writing"])
    if "junk" in state:
        model.junk = JunkThresholds.from_state(state["junk"])
        if model.junk.frequencies is None and model.frequencies is None:
            raise ValueError("its junk thresholds lack the words' frequencies")
    return model


def _lexicon_model_from_state(state: State) -> LexiconModel:
    method = state["method"]
    if method == "ngram":
        return NgramModel.from_state(state)
    if method == "lstm":
        require("torch", "An LSTM language model")
        from ownwords.lm.lstm.model import LstmModel

        return LstmModel.from_state(state)
    if method == "mixture":
        saved = Saved(state, "method", "parts", "weight")
        first, second = map(_lexicon_model_from_state, saved.items("parts", dict))
        return Mixture(first, second, saved.number("weight", 0, 1))
    raise UnknownEntryError(f"the method {method!r}")
