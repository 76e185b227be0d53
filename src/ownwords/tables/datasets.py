"""The two things that commands read: labelled data, and a stream of texts."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ownwords.runtime.errors import InputError, NoLabelsError
from ownwords.runtime.naming import option
from ownwords.tables.cells import Row, cell_text, counted, is_empty, quote, quote_all
from ownwords.tables.labels.column import labels_in
from ownwords.tables.labels.reading import read_label_columns
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.reasons import added_columns, is_chosen
from ownwords.tables.roles import (
    find_column,
    fitted_columns,
    infer_labels,
    named_column,
    named_columns,
    warn_of_absent,
)
from ownwords.tables.sheet import read_sheet
from ownwords.tables.table import Table, TextColumns, open_table, text_columns
from ownwords.tables.times import checked_times
from ownwords.tables.weights import checked_weights

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Labelled:
    """Texts with their labels and the like, row for row, and the texts without a label."""

    texts: list[str]
    labels: list[Any]  # Each a str, int, float or bool; or each a list of those.
    unlabelled: list[str]
    text_names: tuple[str, ...]
    label_names: tuple[str, ...] = ()
    others: list[str] = field(default_factory=list)  # Second texts, if the rows are pairs.
    groups: list[Any] | None = None  # None within the list is a row without a group.
    weights: list[float] | None = None
    times: list[float] | None = None
    random: list[bool] | None = None  # False for a row that was chosen for labelling, if any was.
    rows: list[int] = field(default_factory=list)  # Each text's place in the table, from 0.


@dataclass(frozen=True, kw_only=True)
class _Roles:
    """The positions of a labelled table's columns."""

    text: TextColumns
    labels: list[int]
    other: int | None
    group: int | None
    weight: int | None
    time: int | None
    reason: int | None


def iter_texts(source: str | Path, options: ReadOptions = INFER) -> Iterator[str]:
    """Yield one text per row, empty ones included, without holding the file in memory."""
    with open_table(source, options) as table:
        yield from texts_of(table, text_columns(table, options))


def texts_of(table: Table, text: TextColumns) -> Iterator[str]:
    """Yield an open table's texts, and then say what was read."""
    rows = 0
    for row in table.rows:
        rows += 1
        yield text.text_of(row)
    text.say_read(table, rows)


def read_labelled(
    source: str | Path, options: ReadOptions = INFER, answers: Sequence[str] = ()
) -> Labelled:
    """Read texts and their labels, with those of any files of `answers` filled in."""
    if answers:
        sheet = read_sheet(source, options, answers)
        table, text, all_rows = Table(sheet.name, sheet.header, iter(())), sheet.text, sheet.cells
        if all(is_empty(row[place]) for row in all_rows for place in sheet.label_places):
            columns = quote_all(sheet.header[place] for place in sheet.label_places)
            raise NoLabelsError(
                f"No row of {quote_all(map(str, answers))} has a label in {columns}. Label some "
                "rows, and save the file."
            )
        if not options.label:
            options = replace(options, label=(sheet.header[sheet.label_places[0]],))
    else:
        with open_table(source, options, labelled=True) as table:
            text = text_columns(table, options)
            all_rows = list(table.rows)
    places = _data_places(table, all_rows)
    rows = [all_rows[place] for place in places]
    roles = _roles(table, rows, text, options)
    labels = _labels(table, rows, roles, options)
    return _labelled(table, all_rows, roles, dict(zip(places, labels, strict=True)))


def read_maybe_labelled(source: str | Path, options: ReadOptions = INFER) -> Labelled:
    """As `read_labelled`, but without a plain label column every text counts as unlabelled."""
    with open_table(source, options, labelled=bool(options.label), maybe_labelled=True) as table:
        text = text_columns(table, options)
        all_rows = list(table.rows)
    places = _data_places(table, all_rows) if len(table.columns) > 1 else range(len(all_rows))
    rows = [all_rows[place] for place in places]
    try:
        roles = _roles(table, rows, text, options)
    except InputError:
        if options.label:
            raise
    else:
        labels = _labels(table, rows, roles, options)
        if any(label is not None for label in labels):
            return _labelled(table, all_rows, roles, dict(zip(places, labels, strict=True)))
    if len(table.columns) > 1:
        logger.warning(
            f"No labels were found in {table.name}. If it has some, give {option('label')}."
        )
    text.say_read(table, len(rows))
    return Labelled(
        texts=[], labels=[], unlabelled=list(map(text.text_of, rows)), text_names=text.names
    )


def _data_places(table: Table, rows: list[Row]) -> list[int]:
    """Return where the rows are that do not repeat the header, as joining files leaves some."""
    places = [place for place, row in enumerate(rows) if not table.repeats_header(row)]
    if repeats := len(rows) - len(places):
        logger.warning(f"Skipping rows of {table.name} that repeat its header: {repeats}.")
    return places


def _roles(table: Table, rows: list[Row], text: TextColumns, options: ReadOptions) -> _Roles:
    name, columns = table.name, table.columns
    group, weight, time = (
        None if wanted is None else named_column(name, columns, wanted, role)
        for role, wanted in (
            ("group", options.group),
            ("weight", options.weight),
            ("time", options.time),
        )
    )
    other = None if options.other is None else named_column(name, columns, options.other, "other")
    if other in text.places:
        raise InputError(
            f"The column {quote(options.other)} of {name} cannot be both texts of a pair. "
            f"Give {option('text')} and {option('other')} two of: {quote_all(columns)}."
        )
    added = added_columns(columns, rows)
    labels = named_columns(name, columns, options.label, "label")
    if not labels:
        taken = {*text.places, *(p for p in (other, group, weight, time) if p is not None)}
        taken.update(added.values())
        labels = fitted_columns(name, columns, options.fitted_label, "label")
        if 0 < len(labels) < len(options.fitted_label):
            found = quote_all(columns[place] for place in labels)
            raise InputError(
                f"The model was fitted on the label columns {quote_all(options.fitted_label)}, but "
                f"{name} has only {found}. Add the others, or give {option('label')}."
            )
        labels = labels or _likeliest_labels(table, rows, taken)
        used = [columns[place] for place in labels]
        warn_of_absent(name, options.fitted_label, used, f"give {option('label')}")
    texts = [("text", place) for place in text.places]
    for role, place in (*texts, ("other", other), ("weight", weight), ("time", time)):
        if place in labels:
            raise InputError(
                f"The column {quote(columns[place])} of {name} cannot be both the {role} and the "
                f"label. Give {option(role)} and {option('label')} two of: {quote_all(columns)}."
            )
    return _Roles(
        text=text,
        labels=labels,
        other=other,
        group=group,
        weight=weight,
        time=time,
        reason=added.get("reason"),
    )


def _likeliest_labels(table: Table, rows: list[Row], taken: set[int]) -> list[int]:
    place = find_column(table.name, table.columns, "label", "label")
    return infer_labels(table.name, table.columns, rows, taken) if place is None else [place]


def _labels(table: Table, rows: list[Row], roles: _Roles, options: ReadOptions) -> list[Any]:
    """Return each row's label or labels, or None."""
    return read_label_columns(table.name, table.columns, roles.labels, rows, options.labels)


def _labelled(table: Table, rows: list[Row], roles: _Roles, labels: dict[int, Any]) -> Labelled:
    """`labels` has the label, or None, of each row of data, by its place."""
    label_names = tuple(table.columns[place] for place in roles.labels)
    kept = [row for row, label in labels.items() if label is not None]
    if not kept:
        raise NoLabelsError(
            f"The column {quote_all(label_names)} of {table.name} is empty. Label some rows, or "
            f"give {option('label')} another of: {quote_all(table.columns)}."
        )
    texts = list(map(roles.text.text_of, rows))

    def numbers(place: int | None, check: Callable[..., list[float]]) -> list[float] | None:
        if place is None:
            return None
        where = f"the column {quote(table.columns[place])} of {table.name}"
        return check(where, [row[place] for row in rows], kept, first_row=1)

    random = [roles.reason is None or not is_chosen(rows[row][roles.reason]) for row in kept]
    data = Labelled(
        texts=[texts[row] for row in kept],
        labels=[labels[row] for row in kept],
        unlabelled=[
            texts[row]
            for row, label in labels.items()
            if label is None and not is_empty(texts[row])
        ],
        text_names=roles.text.names,
        label_names=label_names,
        others=[] if roles.other is None else [cell_text(rows[row][roles.other]) for row in kept],
        groups=None if roles.group is None else [_group(rows[row][roles.group]) for row in kept],
        weights=numbers(roles.weight, checked_weights),
        times=numbers(roles.time, checked_times),
        random=None if all(random) else random,
        rows=kept,
    )
    if empty := sum(map(is_empty, data.texts)):
        logger.warning(f"Labelled rows of {table.name} that have no text: {empty}.")
    roles.text.say_read(table, len(kept) + len(data.unlabelled), _account(table, roles, data))
    return data


def _account(table: Table, roles: _Roles, data: Labelled) -> str:
    """Say where the labels came from, and what they are."""
    sources = f", labels from {quote_all(data.label_names, 5)}"
    further = {
        "second texts": roles.other,
        "groups": roles.group,
        "weights": roles.weight,
        "times": roles.time,
    }
    for role, place in further.items():
        if place is not None:
            sources += f", {role} from {quote(table.columns[place])}"
    classes = sorted({label for cell in data.labels for label in labels_in(cell)}, key=str)
    kind = ", multi-label" if isinstance(data.labels[0], list) else ""
    return (
        f"{sources}; {counted(len(classes), 'class', 'classes')} ({quote_all(classes, 5)}){kind}; "
        f"{len(data.labels):,} labelled, {len(data.unlabelled):,} unlabelled"
    )


def _group(cell: object) -> str | float | None:
    """Keep what JSON can store; dates, decimals and the like become their text."""
    if is_empty(cell):
        return None
    return cell if isinstance(cell, str | int | float) else cell_text(cell)
