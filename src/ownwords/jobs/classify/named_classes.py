"""Bring the classes that a user named together with the labels that the data has."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ownwords.classify.examples import Examples
from ownwords.classify.labels import Label, parts_of
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.tables.cells import fold, quote, quote_all
from ownwords.tables.classes import NamedClass
from ownwords.tables.labels.spellings import plain_spelling

logger = logging.getLogger(__name__)


def without_guessed_labels(examples: Examples, named: Sequence[NamedClass]) -> Examples:
    """Take back a column that was only guessed to hold the labels, if it has none of the names."""
    names = {_key(one.name) for one in named}
    labels = _labels_of(examples)
    if not examples.columns.label or names.intersection(map(_key, labels)):
        return examples
    logger.warning(
        f"The column {quote_all(examples.columns.label)} holds none of the named classes, but "
        f"{quote_all(labels, 3)}, so it is not taken as labels. If it does hold the labels, give "
        f"{option('label')}."
    )
    return Examples(
        texts=[],
        labels=[],
        unlabelled=chain(examples.texts, examples.unlabelled),
        valid=examples.valid,
        columns=replace(examples.columns, label=()),
    )


def spelled_as_labels(named: Sequence[NamedClass], examples: Examples) -> list[NamedClass]:
    """Give each name the spelling of its label: "1" for 1, or "Card arrival" for `card_arrival`."""
    labels = _labels_of(examples) + (_labels_of(examples.valid) if examples.valid else [])
    exact = {str(label): label for label in reversed(labels)}
    names = {str(one.name) for one in named}
    alike = {_key(label): label for text, label in exact.items() if text not in names}
    respelled = [
        replace(one, name=exact[str(one.name)])
        if str(one.name) in exact
        else replace(one, name=alike.pop(_key(one.name), one.name))
        for one in named
    ]
    changes = [
        f"{quote(before.name)} is {quote(after.name)}"
        for before, after in zip(named, respelled, strict=True)
        if str(before.name) != str(after.name)
    ]
    if changes:
        logger.info(f"Named classes that the labels spell otherwise: {'; '.join(changes[:5])}.")
    if alike:
        unnamed = quote_all(sorted(alike.values(), key=str), 5)
        logger.warning(
            f"Labels that {option('classes')} does not name: {unnamed}. "
            "They are classes too. If one stands for a named class, spell the two alike."
        )
    return respelled


def check_one_label_a_text(examples: Examples, multi: bool) -> None:
    """Names say which class fits a text best, and not whether each of them applies."""
    if multi and not examples.texts:
        raise InputError(
            "From names alone, each text gets exactly one class. Leave out "
            f"{option('multi_label', True)}, or label some texts."
        )


def _labels_of(examples: Examples) -> list[Label]:
    found = (label for cell in examples.labels for label in parts_of(cell, multi=False))
    return list(dict.fromkeys(chain(examples.classes or (), found)))


def _key(label: Label) -> str:
    """Leave out what differs between a name and its label: case, joins and the like."""
    return " ".join(fold(plain_spelling(label)).replace("_", " ").split())
