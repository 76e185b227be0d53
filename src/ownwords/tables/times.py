"""When each labelled row was written: dates as people save them, or any number that rises."""

import logging
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime

from ownwords.runtime.errors import InputError
from ownwords.tables.cells import cell_text, is_empty, quote
from ownwords.tables.weights import number_in

logger = logging.getLogger(__name__)

# A day and a month in either order, and then a year: 31/01/2024, 1-31-24 or 31. 1. 2024.
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
# These would pass for numbers, and fall out of order: 31012024, 01312024 and 01.2024.
_YEAR_LAST = re.compile(r"[0-3]?\d(?:[0-3]\d|\.)(?:19[7-9]|20[0-4])\d")
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d")
# The same with a short year, or with no day: 310124, 013124 and 012024. Their zero may be lost.
_DAY, _MONTH = r"(?P<day>0[1-9]|[12]\d|3[01])", r"(?P<month>0[1-9]|1[0-2])"
_SIX_DIGITS = (
    re.compile(rf"{_DAY}{_MONTH}(?P<year>\d\d)"),
    re.compile(rf"{_MONTH}{_DAY}(?P<year>\d\d)"),
    re.compile(rf"{_MONTH}(?P<day>)(?P<year>19[7-9]\d|20[0-4]\d)"),
)
_CHINESE_DATE = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
# JavaScript writes GMT+0100 (Central European Time). dateutil would reverse that sign.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\)$)?")
_NO_YEAR = datetime(4, 1, 1)  # Fills in what a date leaves out. It is a leap year.
_FIRST_YEAR = 1500
_FEW_YEARS = 3  # A part of a date with no more values than this may well be the year.
_REMEDY = "Write the dates as 2024-01-31 or 2024-01-31 14:05, or give numbers that rise with time."


def checked_times(
    name: str, cells: Sequence[object], rows: Sequence[int], first_row: int = 0
) -> list[float]:
    """Return a number for each of these rows, higher for later. Messages count from `first_row`.

    A time without a zone counts as UTC.
    """
    first_with: dict[str, int] = {}  # Each distinct value, and its row as a message counts it.
    for row in rows:
        if is_empty(cells[row]):
            raise InputError(
                f"Row {row + first_row:,} has no value in {name}. Give each labelled row a time."
            )
        first_with.setdefault(_spelled(cells[row]), row + first_row)
    time_of = _numbers(name, first_with) or _dates(name, first_with)
    return [time_of[_spelled(cells[row])] for row in rows]


def _spelled(cell: object) -> str:
    return cell.isoformat() if isinstance(cell, date) else " ".join(cell_text(cell).split())


def _numbers(name: str, first_with: dict[str, int]) -> dict[str, float] | None:
    """Return the values as numbers, or None if none of them is one."""
    numbers = {value: number_in(value) for value in first_with}
    finite = [value for value, number in numbers.items() if math.isfinite(number)]
    if not finite:
        return None
    if len(finite) < len(numbers):
        other = next(value for value, number in numbers.items() if not math.isfinite(number))
        raise InputError(
            f"Row {first_with[finite[0]]:,} has the number {quote(finite[0])} in {name}, but row "
            f"{first_with[other]:,} has {quote(other)}. {_REMEDY}"
        )
    if _end_in_the_year(sorted(finite, key=numbers.__getitem__)):
        raise InputError(
            f"Values such as {quote(finite[0])} in {name} look like dates that end in the year, "
            f"which as numbers are out of order. {_REMEDY}"
        )
    return numbers


def _end_in_the_year(rising: list[str]) -> bool:
    """Tell whether numbers, given from the lowest, are likely to be dates in another order."""
    if all(map(_YEAR_LAST.fullmatch, rising)):
        return not all(map(_YEAR_FIRST.fullmatch, rising))
    if not all(len(value) in (5, 6) for value in rising):
        return False
    digits = [value.zfill(6) for value in rising]
    starts, ends = {value[:2] for value in digits}, {value[4:] for value in digits}
    if len(ends) > max(len(starts), _FEW_YEARS):  # As in 240131, or in a ticket's number.
        return False
    for layout in _SIX_DIGITS:
        dates = [
            found.group("year", "month", "day") for found in map(layout.match, digits) if found
        ]
        if len(dates) == len(digits) and dates != sorted(dates):
            return True
    return False


def _dates(name: str, first_with: dict[str, int]) -> dict[str, float]:
    day_first = _is_day_first(name, first_with)
    moments = {}
    for value, row in first_with.items():
        moment = _moment(value, day_first)
        if moment is None:
            raise InputError(
                f"Row {row:,} has {quote(value)} in {name}, which is not a date with a year. "
                f"{_REMEDY}"
            )
        moments[value] = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moments:
        first, last = min(moments.values()).date(), max(moments.values()).date()
        logger.info(f"The dates in {name} run from {first} to {last}.")
    return {value: moment.timestamp() for value, moment in moments.items()}


def _is_day_first(name: str, first_with: dict[str, int]) -> bool:
    """Let the whole column settle what 01/02/2024 means, and never guess where it matters."""
    matches = [match for match in map(_DAY_AND_MONTH.search, first_with) if match]
    if not matches:
        return False
    firsts, seconds, years = ([int(match[part]) for match in matches] for part in (1, 3, 4))
    day_first = [match.string for match in matches if int(match[1]) > 12]
    month_first = [match.string for match in matches if int(match[3]) > 12]
    if day_first and month_first:
        one, other = day_first[0], month_first[0]
        raise InputError(
            f"Row {first_with[one]:,} has the day first in {name} ({quote(one)}), but row "
            f"{first_with[other]:,} has the month first ({quote(other)}). {_REMEDY}"
        )
    # In 24/01/31, 24/02/07 and so on, the end that varies like a day is the last.
    may_be_year_first = max(years) <= 31 and len(set(years)) > max(len(set(firsts)), _FEW_YEARS)
    has_dots = all(match[2] == "." for match in matches)  # Those who write so put the day first.
    order_is_same = len(set(firsts)) == 1 or len(set(seconds)) == 1
    is_settled = day_first or month_first or has_dots or order_is_same
    if (may_be_year_first and not month_first) or not is_settled:
        example = next((match for match in matches if match[1] != match[3]), matches[0]).string
        raise InputError(
            f"Row {first_with[example]:,} has {quote(example)} in {name}, and no row shows which "
            f"part is the day. {_REMEDY}"
        )
    return bool(day_first) or (has_dots and not month_first)


def _moment(value: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    from dateutil.parser import parse

    value = _NAMED_OFFSET.sub(r"\1", _CHINESE_DATE.sub(r"\1-\2-\3 ", value))
    if match := _DAY_AND_MONTH.search(value):
        day, month = match.group(1, 3) if day_first else match.group(3, 1)
        value = f"{value[: match.start()]}{month}/{day}/{match[4]}{value[match.end() :]}"
    try:
        # A zone's name alone, such as CST, could be one of several.
        moment = parse(value, default=_NO_YEAR, tzinfos=lambda _, offset: offset or 0)
        moment.utcoffset()  # Raises for an offset of a day or more.
    except (ValueError, OverflowError):
        return None
    return moment if moment.year >= _FIRST_YEAR else None
