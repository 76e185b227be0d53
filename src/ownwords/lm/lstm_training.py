"""Train the AWD-LSTM."""

import logging
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import astuple, replace
from typing import Any

import numpy as np
import torch

from ownwords.lm.lexicon import END, UNKNOWN
from ownwords.lm.lstm import LstmModel
from ownwords.lm.material import Material, Trainer
from ownwords.lm.perplexity import perplexity_of
from ownwords.lm.sizes import SIZES, Size
from ownwords.lm.tables import OPTIONS, Tables, start_table
from ownwords.nets.awd import LanguageNetwork
from ownwords.nets.devices import choose_device, seeded
from ownwords.nets.loop import train
from ownwords.nets.next_word import NextWord, Regime
from ownwords.nets.runs import ENDLESS, Epoch, Run, Schedule, place
from ownwords.nets.shapes import Dropouts, language_shape
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.errors import InputError

logger = logging.getLogger(__name__)
_MOST_DROPOUT = 0.9


def _network(
    material: Material, tables: Tables, size: Size, dim: int, seed: int
) -> LanguageNetwork:
    plans = [tables.inputs, *[tables.outputs] * (not tables.tied)]
    # Both tables have the same draws, so that frozen ones are the same model, tied or not.
    starts = [
        start_table(plan, material.start(plan.start, dim, seed), material.lexicon, dim, seed)
        for plan in plans
    ]
    shape = language_shape(dim, size.shape.first, size.shape.layers)
    with seeded(seed):
        network = LanguageNetwork(shape, starts[0][0], None if tables.tied else starts[1][0])
    network.inputs.hold(starts[0][1])
    network.outputs.hold(starts[-1][1])
    return network


def _continued(earlier: LstmModel, options: Mapping[str, Any]) -> LanguageNetwork:
    network = deepcopy(earlier.network)
    rules = options.get("update"), options.get("output_update")
    if network.untied is None and rules[1] not in (None, rules[0]):
        raise InputError("That model's tables are tied, so they move alike. Give only --update.")
    for table, rule in zip((network.inputs, network.outputs), rules, strict=True):
        if rule == "missing":
            raise InputError("A trained model has no missing rows. Use 'tuned' or 'frozen'.")
        table.hold(np.array([rule == "tuned" if rule else table.weight.requires_grad]))
    return network


def _regime(material: Material, size: Size, options: Mapping[str, Any], run: Run) -> Regime:
    processes, factor = place()[1] if run.together else 1, options.get("dropout", 1)
    *shares, activation, temporal = (factor * value for value in astuple(size.dropouts))
    dropouts = Dropouts(*[*(min(share, _MOST_DROPOUT) for share in shares), activation, temporal])
    # A short text gets fewer columns, and so more steps.
    usual = min(size.columns, max(material.size // (50 * size.steps * processes), 1))
    columns = options.get("batch_size", usual)
    if columns * processes >= material.size:
        raise InputError(
            f"{material.size - 1:,} tokens cannot fill {columns * processes:,} columns. Give more "
            "text, or lower batch_size."
        )
    large = len(material.lexicon) > size.full_up_to and choose_device(run.device).type == "cpu"
    sampled = options.get("softmax", "sampled" if large else "full") == "sampled"
    samples = size.samples if sampled else None
    return Regime(dropouts, columns, size.steps, size.weight_decay, samples)


def _schedule(material: Material, size: Size, options: Mapping[str, Any]) -> Schedule:
    usual, minutes = size.schedule, options.get("minutes")
    epochs = usual.epochs
    if not usual.sgd:  # Which runs until it stops improving.
        epochs = max(round(epochs / max(material.size / 1e6, 1) ** 0.5), 1)
    elif "init" in options:
        usual = replace(usual, average_after=0)
    epochs = options.get("epochs", ENDLESS if minutes else epochs)
    rate = options.get("learning_rate", usual.rate)
    return replace(usual, epochs=epochs, minutes=minutes, rate=rate)


def _unseen(material: Material, counts: Ints, size: Size) -> Floats | None:
    """Share the chance of a new word among the tokens that training never meets.

    <unk> gets half, if any word can be unknown. If none can, the paper's size stays as published.
    """
    shares = (counts == 0).astype(np.float64)
    shares[END] = 0
    shares[UNKNOWN] *= 0 if material.complete else max(shares.sum() - 1, 1)
    published = material.complete and size.schedule.sgd
    if published or material.lexicon.tokenizer.name == "bpe" or not shares.any():
        return None
    return shares / shares.sum()


def _start_at_frequencies(network: LanguageNetwork, counts: Array) -> None:
    with torch.no_grad():
        logs = np.log(counts + 0.1)
        network.bias.copy_(torch.from_numpy(logs - logs.mean()))


def _log(epoch: Epoch) -> None:
    held = epoch.validation_loss
    shown = "" if held is None else f", validation perplexity {perplexity_of(held):,.1f}"
    logger.info(f"An epoch took {epoch.seconds:.1f} s: mean loss {epoch.loss:.3f}{shown}.")


def _size_of(options: Mapping[str, Any]) -> Size:
    if "size" in options or "init" not in options:
        return SIZES[options.get("size", "small")]
    layers = options["init"].network.shape.layers
    return next((s for s in SIZES.values() if s.shape.layers == layers), SIZES["small"])


def _train(
    material: Material, options: Mapping[str, Any], run: Run
) -> tuple[LstmModel, list[Epoch]]:
    size, counts = _size_of(options), material.counts()
    regime = _regime(material, size, options, run)
    unseen = _unseen(material, counts, size)
    if "init" in options:
        network = _continued(options["init"], options)
    else:
        dim = material.dim(options, size.shape.table_dim)
        network = _network(material, options["tables"], size, dim, run.seed)
        if not size.schedule.sgd:
            moved = 0 if unseen is None else unseen * (counts == 1).sum() / 2
            _start_at_frequencies(network, counts + moved)
    softmax = "full" if regime.samples is None else "sampled"
    model = LstmModel(material.lexicon, network)
    logger.info(f"{model.parameters:,} parameters; training uses the {softmax} softmax.")
    objective = NextWord(
        *(network, material.stream, material.size, material.held, counts, regime),
        processes=place()[1] if run.together else 1,
        unseen=unseen,
    )
    schedule = _schedule(material, size, options)
    epochs = train(objective, schedule, run, "Training", _log, "init" in options)
    if (
        epochs
        and "init" in options
        and torch.equal(network.bias.cpu(), options["init"].network.bias.cpu())
    ):
        logger.warning(
            "No epoch beat the starting model on the validation texts, so it is kept as it was. "
            "Try a lower --learning-rate."
        )
    return model, epochs


_TRAINING = ("epochs", "minutes", "learning_rate", "batch_size", "dropout", "softmax")
_TAKES = ("size", "dim", "vectors", "pretrain", "init", *OPTIONS, *_TRAINING)
LSTM = Trainer(_train, _TAKES, most_words=100_000, validates=True)
