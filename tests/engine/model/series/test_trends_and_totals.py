"""How much of a trend goes on, and the limits of a total, on made-up series."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine.model.series.history import History
from engine.model.series.process import Filter, Process
from engine.model.series.regression import fit_series
from tests.engine.model.series.test_regression_over_time import covariance, monthly, next_year, sales, terms


def growing(count, seed):
    return sales(count, seed) * 1.09 ** (np.arange(count) / 12)


@pytest.mark.parametrize(("cycle", "year"), [(1, 1), (12, 12), (7, 365.25)])
def test_an_exact_line_goes_on_exactly(cycle, year):
    periods = np.arange(43)
    matrix, roles = terms(periods, cycle)
    history = History(periods[:40], matrix[:, :40], np.arange(40.0), roles, cycle, year)
    found = fit_series(history).forecast(periods[40:], matrix[:, 40:])
    assert np.array([found.low, found.value, found.high]) == approx(np.tile([40, 41, 42], (3, 1)))


@pytest.mark.parametrize("count", [36, 60])
def test_steady_growth_goes_on_within_a_narrow_band(count):
    target = growing(count, 1)
    found = next_year(monthly(target))
    assert found.value.sum() / target[-12:].sum() == approx(1.09, abs=0.012)
    assert found.high[-1] / found.value[-1] < 1.13


@pytest.mark.parametrize(("row", "factor"), [(30, 10), (59, 10), (45, 0.1)])
def test_a_slip_of_one_digit_moves_neither_the_forecast_nor_its_limits(row, factor):
    clean, found = (next_year(monthly(growing(60, 1) * np.where(np.arange(60) == row, k, 1))) for k in (1, factor))
    assert found.value == approx(clean.value, rel=0.02)
    assert found.high == approx(clean.high, rel=0.02)


def test_growth_that_has_stopped_goes_on_by_about_half_and_is_wholly_in_doubt():
    target = sales(72) * 1.2 ** (np.arange(72).clip(max=36) / 12)
    assert fit_series(monthly(target)).continuation == approx((0.5, 1), abs=0.03)


def test_two_months_of_a_steady_rise_may_be_the_season():
    periods = np.arange(60)
    matrix, roles = terms(periods, 7)
    days = History(periods, matrix, 100 + periods + np.random.default_rng(0).normal(0, 12, 60), roles, 7, 365.25)
    assert fit_series(days).continuation.carried < 0.6 < 0.7 < fit_series(replace(days, year=28)).continuation.carried


@pytest.mark.parametrize(
    ("cycle", "process"), [(12, Process(0.3, 0.1)), (7, Process(0.02, 0.01, 0.6)), (1, Process(0.5))]
)
def test_the_variance_of_a_sum_is_that_of_the_dense_conditional_covariance(cycle, process):
    periods, weights = np.delete(np.arange(50), [5, 17, 18]), np.random.default_rng(0).random(15)
    conditional = np.linalg.inv(np.linalg.inv(covariance(periods, cycle, process))[-15:, -15:])
    found = Filter(np.array([process]), cycle, periods, 50).variance_of_sum(weights)
    assert found == approx(weights @ conditional @ weights, rel=1e-5)


@pytest.mark.parametrize("logarithm", [False, True])
def test_the_total_of_one_period_has_that_period_s_limits(logarithm):
    regression, periods = fit_series(monthly(growing(48, 0)), logarithm), np.array([55])
    found = regression.forecast(periods, matrix := terms(periods, 12)[0])
    assert regression.total_limits(periods, matrix) == approx((found.low[0], found.high[0]), rel=1e-6)


def test_the_limits_of_a_total_hold_as_often_as_they_say():
    periods, held = np.arange(60, 72), 0
    for seed in range(100):
        target = sales(72, seed) * np.exp(np.random.default_rng(seed + 100).normal(0, 0.02, 72).cumsum())
        low, high = fit_series(monthly(target[:60])).total_limits(periods, terms(periods, 12)[0], 0.8)
        held += low <= target[60:].sum() <= high
    assert stats.binomtest(held, 100, 0.8).pvalue > 0.01


def test_a_year_s_own_noise_does_not_make_yearly_growth_unsteady():
    periods = np.arange(14)
    matrix, roles = terms(periods, 1)
    target = 1.06**periods * np.random.default_rng(0).lognormal(0, 0.02, 14)
    assert fit_series(History(periods, matrix, target, roles, 1, 1)).continuation.carried > 0.9
