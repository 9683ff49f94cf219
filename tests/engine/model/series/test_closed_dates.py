"""A made-up shop that is closed on Tuesdays and over New Year, and notes a flyer's cost only when there is one."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.prediction.predictions import own_predictions
from engine.data.column import as_texts
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.output.over_time.backtest import backtest_sentences
from engine.output.over_time.totals import total_in_words
from engine.project.edits import edit_for
from engine.project.project import Project

DAYS = np.arange("2025-01-01", "2027-01-01", dtype="M8[D]")
TUESDAYS, FRIDAYS = np.is_busday(DAYS, "Tue"), np.is_busday(DAYS, "Fri")
NEW_YEAR = (DAYS - DAYS.astype("M8[Y]")).astype(int) < 3
FLYER = np.where(FRIDAYS, 10.0 + np.arange(len(DAYS)) % 3, np.nan)


def shop(closed, flyer=FLYER):
    sales = np.where(closed, np.nan, 100 + np.random.default_rng(0).normal(size=len(DAYS)))
    dates = (DAYS - np.datetime64("1899-12-30")).astype(float)
    table = Table.from_columns({"date": dates, "sales": sales, "flyer": flyer})
    date, target, cost = table.columns
    target = replace(target, typed=as_texts(["closed" if each else None for each in closed]))
    table = replace(table, columns=(replace(date, kind="date"), target, cost))
    return table, ModelSpec(target.id, (), time=date.id, periods=12)


def test_a_break_of_every_year_gets_no_forecast_and_is_named():
    analysis = analyse(*shop(TUESDAYS | NEW_YEAR))
    predictions = own_predictions(analysis)
    assert predictions.times == [f"2027-01-{day:02}" for day in (4, 6, 7, 8, 9, 10, 11, 13, 14, 15, 16, 17)]
    assert "left out: 2027-01-01, 2027-01-02, 2027-01-03." in total_in_words(predictions)[0]
    assert [problem.columns for problem in analysis.problems if problem.code == "rows_left_out"] == [("sales",)]
    assert "up to 18 days ahead" in backtest_sentences(analysis)[0]  # Two and a half weeks.


@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_random_gaps_close_no_date(share):
    closed = np.random.default_rng(1).random(len(DAYS)) < share
    assert analyse(*shop(closed)).series.calendar.closed_dates == ()


def test_dates_that_were_excluded_are_not_closed():
    table, spec = shop(TUESDAYS)
    assert own_predictions(analyse(replace(table, excluded=NEW_YEAR), spec)).times[0] == "2027-01-01"


def test_a_single_break_is_forecast_and_the_other_days_are_compared_with_a_year_before():
    predictions = own_predictions(analyse(*shop(NEW_YEAR & (DAYS[100] < DAYS))))
    assert predictions.times[0] == "2027-01-01"
    assert "figures for 10 of the 12 periods" in total_in_words(predictions)[0]


def test_a_lag_reaches_over_the_break():
    table, spec = shop(NEW_YEAR, np.random.default_rng(2).random(len(DAYS)))
    spec = spec.with_parts([Feature(table.named("flyer").id, lag=1)])
    assert own_predictions(analyse(table, spec)).times == ["2027-01-04"]


def test_an_amount_that_is_mostly_blank_is_the_first_problem_and_can_be_made_zero():
    table, spec = shop(TUESDAYS)
    spec = spec.adding(table.named("flyer").id)
    problems = analyse(table, spec).problems
    assert "blank in 522 of 626 periods" in problems[0].message
    assert any("fall on “Friday”" in problem.message for problem in problems)
    mended, undo = edit_for(problems[0].remedies[0]).apply(Project(table, spec))
    assert mended.table.named("flyer").values == approx(np.nan_to_num(FLYER))
    assert undo.apply(mended)[0].table.named("flyer").count == 104


def test_blanks_beside_zeros_are_not_taken_for_zeros():
    table, spec = shop(TUESDAYS, FLYER - 10)
    assert analyse(table, spec.adding(table.named("flyer").id)).problems[0].code == "future_values"
