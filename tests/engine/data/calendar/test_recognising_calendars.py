"""Expected dates come from pandas' offsets."""

import numpy as np
import pandas as pd
import pytest

from engine.data.calendar.holidays import countries, country_code, holiday_counts, suggested_country
from engine.data.calendar.recognise import calendar_of
from engine.data.column import Column
from engine.data.table import Table
from engine.problems import Refusal

SIX_DAYS = pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat")


def values(dates):
    return np.array((pd.DatetimeIndex(dates) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1))


def calendar(dates):
    return calendar_of(Table.of([Column(0, "when", values(dates), kind="date")]), 0, np.ones(len(dates), bool))


def following(dates, count):
    found = calendar(dates)
    return [found.iso(number) for number in found.following(int(found.numbers(values(dates)).max()), count)]


@pytest.mark.parametrize(
    ("offset", "frequency", "season"),
    [
        *[("D", "day", 7), ("B", "day", 5), (SIX_DAYS, "day", 6), ("W-SAT", "week", 1), ("2W-MON", "week", 1)],
        *[("4W-MON", "week", 1), ("MS", "month", 12), ("ME", "month", 12), ("BME", "month", 12), ("BMS", "month", 12)],
        *[(pd.DateOffset(months=1), "month", 12), ("QS", "quarter", 4), ("QE-FEB", "quarter", 4)],
        *[("BQE", "quarter", 4), ("6MS", "quarter", 2), ("YS-APR", "year", 1), ("YE-MAR", "year", 1)],
    ],
)
@pytest.mark.parametrize("start", ["1949-03-15", "2019-01-15 09:30"])
def test_shuffled_dates_with_gaps_go_on_as_they_began(offset, frequency, season, start):
    dates = pd.date_range(start, periods=70, freq=offset)
    places = np.random.default_rng(0).permutation(np.delete(np.arange(60), [7, 8, 30]))
    found = calendar(dates[places])
    assert (found.frequency, found.season) == (frequency, season)
    assert found.numbers(values(dates[places])).tolist() == places.tolist()
    assert following(dates[places], 10) == list(dates[60:].strftime("%Y-%m-%d"))


def test_quarters_of_thirteen_weeks_end_on_either_side_of_the_month():
    offset = pd.offsets.FY5253Quarter(weekday=5, startingMonth=9, variation="nearest")
    dates = pd.date_range("2015-01-01", periods=30, freq=offset)
    assert calendar(dates).frequency == "quarter"
    assert calendar(dates).numbers(values(dates)).tolist() == list(range(30))


def test_a_sunday_that_opens_only_in_december_is_not_forecast():
    dates = pd.date_range("2023-01-02", "2024-03-09")
    assert following(dates[(dates.day_of_week < 6) | (dates.month == 12)], 2) == ["2024-03-11", "2024-03-12"]


def test_one_missing_sunday_is_a_gap():
    dates = pd.date_range("2024-01-01", "2024-01-27")
    assert following(dates[dates != "2024-01-14"], 1) == ["2024-01-28"]


def test_seasons_and_labels():
    days = calendar(pd.date_range("2024-01-03", periods=30, freq=SIX_DAYS))
    assert [days.season_names()[place] for place in days.seasons(np.array([0, 4]))] == ["Wednesday", "Monday"]
    quarters = calendar(pd.date_range("2023-06-30", periods=8, freq="QE"))
    assert quarters.label(0) == "Apr–Jun 2023"
    assert quarters.season_names()[quarters.seasons(np.array([0]))[0]] == "Apr–Jun"


def test_plain_years_stay_years():
    found = calendar_of(Table.from_columns({"year": [1990, 1970, 1980, 2000]}), 0, np.ones(4, bool))
    assert found.values(found.following(3, 2)).tolist() == [2010, 2020]


@pytest.mark.parametrize(
    ("dates", "code"),
    [
        (pd.date_range("2024-01-01", periods=2), "too_few_dates"),
        (pd.date_range("2024-01-01", periods=200, freq="h"), "repeated_dates"),
        (pd.date_range("2024-01-01", periods=30, freq="SMS"), "irregular_dates"),
        ([*pd.date_range("2004-01-01", "2024-01-01"), pd.Timestamp("2042-01-02")], "far_date"),
        ([*pd.date_range("2020-01-01", periods=40, freq="MS"), pd.Timestamp("1822-01-01")], "far_date"),
    ],
)
def test_dates_with_no_calendar_are_refused_by_name(dates, code):
    with pytest.raises(Refusal, match="“when”") as refusal:
        calendar(dates)
    assert refusal.value.problem.code == code


def test_public_holidays_are_counted_in_each_period():
    """Golden Week 2024: 29 April, and 3 to 6 May."""
    days = calendar(pd.date_range("2024-04-28", periods=10))
    assert holiday_counts(days, np.arange(10), "JP").tolist() == [0, 1, 0, 0, 0, 1, 1, 1, 1, 0]
    months = calendar(pd.date_range("2024-04-30", periods=5, freq="ME"))
    assert holiday_counts(months, np.arange(3), "JP").tolist() == [1, 4, 0]


def test_countries():
    assert countries()["GB"] == "United Kingdom"
    assert [country_code("japan"), country_code("us")] == ["JP", "US"]
    assert [*map(suggested_country, ["ja", "en_GB.UTF-8", "zh-Hant-TW", "C"])] == ["JP", "GB", "TW", None]
    with pytest.raises(Refusal, match="Atlantis"):
        country_code("Atlantis")
