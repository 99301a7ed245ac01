import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.sources.formats import cells
from forewarn.sources.layouts.fields import opinion
from forewarn.tables import CLEAN, EMPHASIS, QUALIFIED

SEEDED = settings(derandomize=True, max_examples=30, deadline=None, database=None)


def numbers(*values):
    column = pd.Series(values, dtype="str")
    return cells.numbers(column, cells.decimal_mark([column])).tolist()


def dates(*values, day_first=None):
    return cells.dates(pd.Series(values), day_first).dt.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234,567", 1234567),
        ("1.234,5", 1234.5),
        ("1 234,50", 1234.5),
        ("-4\u00a0539\u00a0368,66", -4539368.66),
        ("0,125", 0.125),
        ("12.3%", 0.123),
        ("(1,200.5)", -1200.5),
        ("−3", -3),
        (" １２ ", 12),
        ("¥1,000.00", 1000),
        ("1.5E+09", 1.5e9),
        ("1.1亿", 110_000_000),
        ("-4,200.50 万元", -42_005_000),
        ("1.02万亿", 1.02e12),
        ("(3,5亿)", -3.5e8),
        ("2.7倍", 2.7),
    ],
)
def test_number_spellings(text, value):
    assert numbers(text) == [value]


def test_a_comma_is_read_by_what_the_other_numbers_prove():
    assert numbers("1,234", "2.5") == [1234, 2.5]
    assert numbers("1,234", "2,5", "1.000") == [1.234, 2.5, 1000]
    with pytest.raises(cells.CellError, match=r"sources\.decimal"):
        numbers("1,234", "7")


@pytest.mark.parametrize("text", ["12斤", "1e39", "1,2,3", "inf", "1e999", "#DIV/0!", "1,5"])
def test_anything_else_is_refused_with_its_row(text):
    with pytest.raises(cells.CellError) as error:
        numbers("2.5", text)
    assert error.value.row == 1


@SEEDED
@given(st.floats(-cells.LARGEST, cells.LARGEST))
def test_a_written_float_comes_back_exactly(value):
    assert numbers(repr(value)) == [value]


@SEEDED
@given(st.dates(datetime.date(1990, 1, 1), datetime.date(2060, 1, 1)))
def test_date_spellings_agree(day):
    forms = ["%Y%m%d", "%Y/%m/%d 00:00", "%Y年%m月%d日", "%d%b%Y", "%B %d, %Y 00:00"]
    spellings = [day, (day - datetime.date(1899, 12, 30)).days, *map(day.strftime, forms)]
    assert set(dates(*spellings)) == {day.isoformat()}


def test_day_and_month_order_is_proved_or_asked_for():
    assert dates("03/04/2020", "31/12/2020")[0] == "2020-04-03"
    assert dates("03/04/2020", "12/31/2020")[0] == "2020-03-04"
    assert dates("03/04/2020", day_first=True) == ["2020-04-03"]
    with pytest.raises(cells.CellError, match="day_first"):
        dates("03/04/2020")


@pytest.mark.parametrize("text", ["2020-02-30", "202012", "31/12/20", "Dec 2020", "soon"])
def test_impossible_dates_are_refused(text):
    with pytest.raises(cells.CellError, match="is not a date"):
        dates(text)


@pytest.mark.parametrize(
    ("wording", "grade"),
    [
        ("标准的无保留意见", CLEAN),
        ("标准无保留意见的审计报告", CLEAN),
        ("带强调事项段的无保留意见", EMPHASIS),
        ("非标准无保留意见", EMPHASIS),
        ("保留意见的审计报告", QUALIFIED),
    ],
)
def test_an_opinion_is_graded_however_it_is_worded(wording, grade):
    assert opinion(wording) == grade
