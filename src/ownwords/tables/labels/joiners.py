"""Several labels joined in one cell, told from a name that happens to hold the same character."""

import logging
import re
from collections import Counter, defaultdict

from ownwords.runtime.naming import option
from ownwords.tables.cells import quote
from ownwords.tables.labels.column import LabelColumn

logger = logging.getLogger(__name__)

# SharePoint writes `a;#b`.
_USUAL = ("|", ";#", ";", "#", "\n", "\t", ",", "，", "、", "；")
_RARE = ("/", "+", "&", " and ", " ")  # These are far more often part of a name.
_DECIMAL_COMMA = re.compile(r"-?\d+,[05]0*")


def read_joined(column: LabelColumn) -> LabelColumn:
    """Split the cells at each joiner whose parts behave like labels."""
    options = column.options
    if options.multi is False:
        return column
    parts = whole = {cell: [cell] for cell in column.strings}
    may_split = options.multi or not options.keeps_strings
    usual, rare = (("|",), ()) if options.exact else (_USUAL, _RARE)
    for joiner in (*usual, *rare):
        if joiner in rare and (parts != whole or column.has_lists):
            break
        joined = _joined(column, parts, joiner)
        if joined and ((joiner == "|" and may_split) or _are_labels(column, parts, joined, joiner)):
            if not may_split:
                _say_kept(column, joined, logging.WARNING)
                return column
            parts = _split(column, parts, joined, joiner)
    if parts == whole:
        parts = _without_evidence(column, whole, usual, rare)
    return column.rewritten({cell: pieces for cell, pieces in parts.items() if pieces != [cell]})


def _without_evidence(
    column: LabelColumn, whole: dict[str, list[str]], usual: tuple[str, ...], rare: tuple[str, ...]
) -> dict[str, list[str]]:
    """Split at the first joiner that occurs if the user said multi-label. Else point it out."""
    for joiner in rare:
        joined = _joined(column, whole, joiner)
        if joined and not column.options.multi and _mostly_labels(column, whole, joined, joiner):
            _say_kept(column, joined, logging.WARNING)
            return whole
    for joiner in usual:
        if joined := _joined(column, whole, joiner):
            if column.options.multi:
                return _split(column, whole, joined, joiner)
            _say_kept(column, joined, logging.WARNING if _overlap(joined) else logging.INFO)
            break
    return whole


def _joined(column: LabelColumn, parts: dict[str, list[str]], joiner: str) -> dict[str, list[str]]:
    """Return what each piece with this joiner would be split into."""
    joined = {
        piece: list(filter(None, map(str.strip, piece.split(joiner))))
        for pieces in parts.values()
        for piece in pieces
        if joiner in piece and piece not in column.literal
    }
    if joiner == "|":
        return joined
    joined = {piece: labels for piece, labels in joined.items() if len(labels) > 1}  # Not C#.
    return {} if all(map(_DECIMAL_COMMA.fullmatch, joined)) else joined


def _are_labels(
    column: LabelColumn, parts: dict[str, list[str]], joined: dict[str, list[str]], joiner: str
) -> bool:
    """Ask more of a rare joiner, unless the user said multi-label."""
    if joiner not in _RARE or (column.options.multi and not column.known):
        return _mostly_labels(column, parts, joined, joiner)
    if not column.known:
        is_name = joiner == " " and any(map(str.istitle, joined))  # As North East is.
        if is_name or len(joined) == 1:
            return False
    alone = _alone(column, parts, joined, joiner)
    return all(set(labels) <= alone for labels in joined.values())


def _alone(
    column: LabelColumn, parts: dict[str, list[str]], joined: dict[str, list[str]], joiner: str
) -> set[str]:
    """Return the labels that occur without this joiner, and a model's classes."""
    single = (piece for pieces in parts.values() for piece in pieces if piece not in joined)
    return {_unterminated(piece, joiner).strip() for piece in single} | column.known


def _unterminated(piece: str, joiner: str) -> str:
    """Some programs end every label with the joiner, as in `a;` and `a;b;`."""
    return (piece.removesuffix(joiner) or piece) if joiner in (";", ",") else piece


def _mostly_labels(
    column: LabelColumn, parts: dict[str, list[str]], joined: dict[str, list[str]], joiner: str
) -> bool:
    """A label also occurs alone, or at several places in a cell. A word of a name does neither."""
    rows: Counter[str] = Counter()
    for cell, pieces in parts.items():
        rows.update(dict.fromkeys(pieces, column.strings[cell]))
    alone = _alone(column, parts, joined, joiner)
    places = defaultdict(set)
    for labels in joined.values():
        for place, label in enumerate(labels):
            places[label].add(place)
    votes = sum(
        rows[piece] if label in alone or len(places[label]) > 1 else -rows[piece]
        for piece, labels in joined.items()
        for label in labels
    )
    return votes > 0


def _overlap(joined: dict[str, list[str]]) -> bool:
    labels = [label for labels in joined.values() for label in labels]
    return len(set(labels)) < len(labels)


def _split(
    column: LabelColumn, parts: dict[str, list[str]], joined: dict[str, list[str]], joiner: str
) -> dict[str, list[str]]:
    message = f"Labels of {column.name} such as {quote(next(iter(joined)))} are read as several"
    if column.options.multi:
        logger.info(f"{message}, joined by {joiner!r}.")
    else:
        logger.log(
            logging.INFO if joiner == "|" else logging.WARNING,  # The bar is no guess.
            f"{message} labels for one text. If {joiner!r} is part of their names, use "
            f"{option('multi_label', False)}.",
        )
    return {
        cell: [
            label for piece in pieces for label in joined.get(piece, [_unterminated(piece, joiner)])
        ]
        for cell, pieces in parts.items()
    }


def _say_kept(column: LabelColumn, joined: dict[str, list[str]], level: int) -> None:
    logger.log(
        level,
        f"Labels of {column.name} such as {quote(next(iter(joined)))} are read as one name. If "
        f"they join several labels, use {option('multi_label', True)}.",
    )
