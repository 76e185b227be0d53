from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ownwords import InputError
from ownwords.tables.columns import as_times
from ownwords.tables.datasets import read_labelled
from ownwords.tables.options import ReadOptions
from ownwords.tables.times import checked_times

MOMENTS = [
    datetime(2023, 12, 31, 9),
    datetime(2024, 1, 2, 13, 5),
    datetime(2024, 1, 15, 1),
    datetime(2024, 2, 1, 23, 59),
]


def times(cells):
    return checked_times("the column", cells, range(len(cells)), first_row=1)


@pytest.mark.parametrize(
    "style",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%y %H:%M",
        "%d. %m. %Y, %H:%M",
        "%H:%M %d-%m-%Y",
        "%a, %d %b %Y %H:%M:%S +0000 (GMT)",
        "%B %d, %Y at %I:%M %p",
        "%d-%b-%y %H:%M",
        "%Y年%m月%d日 %H:%M",
    ],
)
def test_dates_as_people_save_them(style):
    expected = [moment.replace(tzinfo=UTC).timestamp() for moment in MOMENTS]
    assert times([moment.strftime(style) for moment in MOMENTS]) == expected


@pytest.mark.parametrize(
    "rising",
    [
        ["9", "10", "45292,5", "1700000000"],
        [20231231, 20240102],
        [231130, 231231, 240102, 240115],
        [202011, 202012, 202101],
        ["013124", "020124"],  # In order, whichever is the month.
        list(range(100101, 100228)),
        [45292, 45293, 45400],
        ["2023-11", "2024-01"],
        ["Dec 2023", "Jan 2024"],
        ["02.01.2024", "01.02.2024"],
        ["01/02/2024", "01/03/2024"],  # In order, whichever is the month.
        ["2024-01-01T12:00+09:00", "2024-01-01T08:00Z"],
        [date(2024, 1, 1), datetime(2024, 1, 1, 5), "2024-01-02"],
        pd.Series(MOMENTS),
        pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"),
        pl.Series(MOMENTS),
        np.array(MOMENTS, "datetime64[ns]"),
        np.array(MOMENTS, "datetime64[D]"),
    ],
)
def test_later_is_higher(rising):
    assert (np.diff(times(as_times(rising))) > 0).all()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-01", " "], "Row 2 has no value"),
        (pd.Series([MOMENTS[0], None]), "Row 2 has no value"),
        (["2024-01-01", "soon"], "Row 2 has 'soon' .* not a date"),
        (["Jan 5", "Feb 7"], "not a date with a year"),
        (["12:30", "13:00"], "not a date with a year"),
        (["31/02/2024"], "not a date"),
        (["01/02/2024", "02/01/2024"], "no row shows which part is the day"),
        (["24/01/31", "24/02/07", "24/02/11", "23/12/05"], "no row shows which part is the day"),
        (["13/01/2024", "01/14/2024"], "Row 1 has the day first .* row 2 has the month first"),
        (["45292", "2024-01-02"], "Row 1 has the number '45292'"),
        (["311223", "020124", "310124"], "end in the year"),
        ([123123, 10224, 13124], "end in the year"),
        (["122023", "012024"], "end in the year"),
        (["31122023", "1012024"], "end in the year"),
        ([12.2023, 1.2024], "end in the year"),
    ],
)
def test_what_is_unclear_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        times(as_times(cells))


def test_only_labelled_rows_need_a_time_and_rows_keep_their_places(tmp_path, write_csv):
    header = ["note", "kind", "day"]
    rows = [["one text", "x", 2], ["no label", "", ""], header, ["a third text", "y", 1]]
    options = ReadOptions(text=("note",), time="Day")
    data = read_labelled(write_csv(tmp_path / "a.csv", header, rows), options)
    assert (data.labels, data.times, data.rows) == (["x", "y"], [2, 1], [0, 3])


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 14:05 UTC+2",
        "31/01/2024 07:05 GMT-05:00",
        "Wed Jan 31 2024 13:05:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_an_offset_after_gmt_keeps_its_sign(cell):
    assert times([cell]) == [datetime(2024, 1, 31, 12, 5, tzinfo=UTC).timestamp()]
