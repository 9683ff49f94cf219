"""What a forecast over time calls its terms, and says of its growth, total and back-test."""

import re

import numpy as np
import pytest
from pytest import approx

from engine.output.over_time.backtest import backtest_sentences
from engine.output.over_time.components import components
from engine.output.over_time.totals import total_in_words
from engine.output.results import Results
from engine.output.statistics.coefficients import term_notes
from engine.output.statistics.part_tests import part_test_table
from engine.python.interface import fit
from tests.engine.output.test_forecast_over_time import fitted, months, shop

DAYS = np.datetime64("2024-01-03") + np.arange(70)


@pytest.mark.parametrize(
    ("dates", "first", "second"),
    [
        (months(70)[3:].astype("M8[D]"), "Jan", "Feb"),
        (months(70)[4::3].astype("M8[D]"), "Feb–Apr", "May–Jul"),
        (DAYS[np.is_busday(DAYS, "0111111")], "Tuesday", "Wednesday"),
    ],
)
def test_seasons_go_by_their_names(dates, first, second):
    analysis = fitted(dates, shop(len(dates)))
    assert analysis.design.encoding.labels[2].startswith(second)
    assert f"measured from “{first}" in term_notes(analysis)[0]
    assert next(part_test_table(analysis)).rows[0][0] == "trend"


def test_steady_growth_and_the_total_s_limits_are_told():
    analysis = fitted(months(60).astype("M8[D]"), shop())
    assert float(re.search(r"steady, so .* at \+(\S+)% a year", components(analysis)[0].sentence)[1]) == approx(
        10, abs=0.5
    )
    text = total_in_words(Results(analysis).predictions)[0]
    limits = re.search(r"total's 95% limits are (\S+) to (\S+)\.", text).groups()
    low, high = (float(each.replace(",", "")) for each in limits)
    assert analysis.forecasts.low.sum() < low < shop(72)[60:].sum() < high < analysis.forecasts.high.sum()


@pytest.mark.parametrize(("count", "told"), [(24, True), (60, False)])
def test_a_back_test_on_under_two_seasons_says_so(count, told):
    assert ("less than twice" in backtest_sentences(fitted(months(count).astype("M8[D]"), shop(count)))[0]) == told


def test_python_gives_the_back_test_by_row():
    data = {"month": [str(month) for month in months(60)][::-1], "sales": shop()[::-1]}
    test = fit(data, time="month").backtest
    assert test["actual"] == approx(data["sales"][test["row"] - 1])
    assert test["naive"] == approx(data["sales"][test["row"] + 11])
    assert (test["row"] <= test["start"]).all()
    assert fit({"x": [1, 4, 2, 8], "y": [2, 3, 5, 9]}).backtest is None
