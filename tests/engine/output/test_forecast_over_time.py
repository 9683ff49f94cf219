"""The words, findings and files of a forecast over time, on made-up series whose parts are known."""

import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.diagnostic_points import residual_scatters
from engine.analysis.findings import findings
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.output.answers import Outcome, as_text
from engine.output.explanation import sentences
from engine.output.over_time.backtest import backtest_sentences, backtest_table
from engine.output.over_time.components import components
from engine.output.over_time.totals import total_in_words
from engine.output.predictions import write_predictions
from engine.output.report.over_time import ForecastReport
from engine.output.results import Results
from engine.project.project import Project

SEASON = np.array([0.7, 0.8, 1, 1, 1, 0.9, 1.1, 1.0, 1, 1, 1, 1.5])


def fitted(dates, sales, periods=12, holidays=None):
    table = Table.from_columns({"date": (dates - np.datetime64("1899-12-30")).astype(float), "sales": sales})
    date, target = table.columns
    table = replace(table, columns=(replace(date, kind="date"), target))
    spec = ModelSpec(target.id, (), time=date.id, periods=periods, holidays=holidays)
    return analyse(table, spec)


def months(count):
    return np.datetime64("2019-01") + np.arange(count)


def shop(count=60, seed=0, growth=0.1, noise=0.01):
    steps, errors = np.arange(count), np.random.default_rng(seed).normal(size=count)
    return 1000 * SEASON[steps % 12] * (1 + growth) ** (steps / 12) * np.exp(noise * errors)


def warnings_of(analysis):
    return [problem for problem in findings(analysis) if problem.severity == "warning"]


def test_the_growth_and_the_season_are_told_as_they_were_made():
    growth, season = components(fitted(months(60), shop(noise=0.002)))
    assert growth.sentence.startswith("“sales” has grown by about 10% a year")
    assert growth.y[-1] / growth.y[-growth.ahead] - 1 == approx(
        float(re.findall(r"([\d.]+)% a year", growth.sentence)[-1]) / 100, abs=0.002
    )
    assert season.sentence == "The year peaks in Dec, 50% above its average, and is lowest in Jan, 30% below."
    assert season.y == approx(100 * (SEASON - 1), abs=0.5)


def test_days_have_weekdays_a_yearly_curve_and_holidays():
    days = np.arange("2021-01-04", "2024-01-01", dtype="datetime64[D]")
    steps, in_year = np.arange(len(days)), (days - days.astype("datetime64[Y]")).astype(int)
    week, noise = np.array([0.8, 0.9, 0.9, 0.9, 1, 1.4, 1.1]), np.random.default_rng(0).normal(size=len(days))
    sales = 200 * week[steps % 7] * np.exp(0.3 * np.cos((in_year - 196) / 58.13) + 0.002 * noise)
    analysis = fitted(days, sales, 28, "JP")
    _growth, weekdays, year = components(analysis)
    assert weekdays.sentence == "The week peaks on Saturday, 40% above its average, and is lowest on Monday, 20% below."
    assert year.sentence.startswith("The year peaks in mid Jul, 32% above its average, and is lowest in mid Jan")
    (holiday,) = sentences(analysis)
    assert "On a public holiday" in holiday


def test_an_odd_month_is_named_and_its_remedy_excludes_it_in_any_row_order():
    sales = shop(growth=0, noise=0.001)
    sales[40] *= 0.6
    analysis = fitted(months(60)[::-1], sales[::-1])
    odd = warnings_of(analysis)[0]
    assert re.match(r"May 2022 \(−(40%|400)\) lies far from the pattern", odd.message)
    table = odd.remedies[0].change.apply(Project(analysis.table))[0].table
    assert np.flatnonzero(table.excluded).tolist() == [19]
    assert [problem.code for problem in findings(analyse(table, analysis.spec))] == ["healthy"]


def test_of_a_month_seen_twice_either_may_be_the_odd_one():
    sales = shop(24)
    sales[4] *= 3
    odd = warnings_of(fitted(months(24), sales))[0]
    assert odd.message.startswith("One of May 2019, May 2020") and not odd.remedies


def test_a_shift_of_the_level_is_not_an_odd_period():
    found = {
        p.code: p for p in warnings_of(fitted(months(72), shop(72, noise=0.001) * np.where(np.arange(72) < 30, 1, 1.3)))
    }
    assert found["level_shift"].brief == "The level shifts at Jul 2021 (+30%)."
    assert found["level_shift"].remedies[0].label == "Exclude all before Jul 2021" and "odd_period" not in found


def test_sound_series_seldom_raise_a_finding():
    assert sum(bool(warnings_of(fitted(months(60), shop(seed=seed, noise=0.05)))) for seed in range(30)) <= 3


def test_the_back_test_says_which_did_better():
    analysis = fitted(months(60), sales := shop())
    assert "The model beat the simple rule, “same month last year”" in backtest_sentences(analysis)[1]
    last = backtest_table(analysis).rows[-2]
    assert last[0] == "Jan 2023" and last[2] == approx(np.abs(sales[48:] - sales[36:48]).mean())
    analysis.series.__dict__["backtest"] = replace(analysis.series.backtest, naive=analysis.series.backtest.actual + 1)
    assert "did better than this model: it was off by only 1." in backtest_sentences(analysis)[1]
    assert "backtest" in [problem.code for problem in warnings_of(analysis)]


@pytest.mark.parametrize("sales", [[5.0, 7, 6], [5.0, 7, 6, 9], [0.0] * 30, [4.0] * 30, list(range(-9, 21))])
def test_short_and_perfect_series_are_reported_without_false_words(sales):
    analysis = fitted(months(len(sales)), np.array(sales, float))
    text = as_text(Outcome(analysis, with_diagnostics=True)) + ForecastReport("a", Results(analysis)).html()
    assert ("too short for a back-test" in text) == (len(sales) < 5)
    assert not re.search(r"\bnan\b|far from the pattern|level shifts|pattern is left", text)


def test_forecasts_have_their_dates_and_total_and_no_figure_of_whitened_rows():
    analysis = fitted(months(60), sales := shop())
    outcome, total = Outcome(analysis), analysis.forecasts.values.sum()
    (words,) = total_in_words(outcome.predictions)
    assert words.startswith(f"From Jan 2024 to Dec 2024, “sales” is forecast to total {round(total, -1):,.0f}")
    assert float(re.search(r"([\d.]+)% more than a year before", words)[1]) == approx(
        100 * (total / sales[48:].sum() - 1), rel=0.05
    )
    text = as_text(outcome)
    assert words in text and "\nDec 2024 " in text and not re.search("R²|Analysis of variance|std. β", text)
    assert np.isnan(outcome.record()["r_squared"])
    against_time = residual_scatters(analysis)[0]
    assert against_time.dated and against_time.x[0] == 43466  # Excel's number for 2019-01-01.


def test_the_workbook_has_real_dates_and_the_back_test(tmp_path):
    analysis = fitted(months(60), shop())
    write_predictions(Results(analysis).predictions, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.worksheets[0]["A2"].value == datetime(2024, 1, 1)
    summary = list(book["Summary"].values)
    assert "to total" in summary[0][0] and summary[-1][:2] == ("all", approx(analysis.series.backtest.mae))


def test_a_total_stops_at_the_first_period_without_a_forecast():
    predictions = Results(fitted(months(60), shop())).predictions
    values = np.where(np.arange(12) == 2, np.nan, 100.0)
    (words,) = total_in_words(replace(predictions, found=replace(predictions.found, values=values)))
    assert words.startswith("From Jan 2024 to Feb 2024, “sales” is forecast to total 200,")


@pytest.mark.parametrize(("seed", "reported"), [(6, True), (0, False)])
def test_limits_that_seldom_held_are_a_finding_even_in_a_short_history(seed, reported):
    analysis = fitted(months(24), shop(24, seed=seed, noise=0.05))
    assert (analysis.series.backtest.coverage < 0.6) == reported
    found = [problem.message for problem in warnings_of(analysis) if problem.code == "backtest_limits"]
    assert ["less than twice" in message for message in found] == [True] * reported
