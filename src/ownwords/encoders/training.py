"""From texts and options to a finished encoder, for every method."""

from collections.abc import Iterable, Mapping
from typing import Any

from ownwords.encoders.standalone import Standalone
from ownwords.encoders.trainer import Request, Trained
from ownwords.nets.runs import Run
from ownwords.runtime.errors import InputError
from ownwords.runtime.methods import find_method
from ownwords.runtime.options import one_of, positive, whole
from ownwords.runtime.threads import computing
from ownwords.vectors.training.job import Trainer
from ownwords.vectors.training.train import train_vectors
from ownwords.vectors.word_vectors import as_vectors

_CHOICES = {
    "size": ("small", "paper"),
    "loss": ("batch", "pairs"),
    "pooling": ("pooled", "positions"),
}
_RANGES = {"dim": (2, 2048), "word_dim": (2, 2048), "epochs": (0, 10**6), "batch_size": (2, 10**5)}


def _checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return one_of(name, value, _CHOICES[name])
    if name in _RANGES:
        return whole(name, value, *_RANGES[name])
    return positive(name, value) if name in ("minutes", "learning_rate") else value


def options_of(method: str) -> tuple[str, ...]:
    trainer = find_method("encoder", method).load()
    if isinstance(trainer, Trainer):
        return (*trainer.defaults, "tokenizer", "vectors", "update")
    return tuple(trainer.takes)


def checked_options(method: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those that are not None."""
    takes = options_of(method)
    options = {name: _checked(name, value) for name, value in given.items() if value is not None}
    if odd := [name for name in options if name not in takes]:
        raise InputError(
            f"The method {method} has no option {odd[0]}. Leave it out; it has: {', '.join(takes)}."
        )
    return options


def train_encoder(method: str, texts: Iterable[str], given: Mapping[str, Any], run: Run) -> Trained:
    """Read `texts` once and train. Options that are None take the method's default."""
    trainer, options = find_method("encoder", method).load(), checked_options(method, given)
    tokenizer, vectors = options.pop("tokenizer", None), options.pop("vectors", None)
    if vectors is not None:
        dim = options.get("dim" if isinstance(trainer, Trainer) else "word_dim")
        vectors = as_vectors(vectors, dim, run.threads)
    if isinstance(trainer, Trainer):
        start = {"init": vectors, "update": options.pop("update", "tuned"), "tokenizer": tokenizer}
        return train_vectors(trainer, texts, options, **start, seed=run.seed, threads=run.threads)
    with computing(run.threads) as workers:
        request = Request(method, options, run, workers, tokenizer, vectors)
        encoder, epochs = trainer.train(texts, request)
    if isinstance(encoder, Standalone):
        encoder.method, encoder.device = method, run.device
    return encoder, epochs
