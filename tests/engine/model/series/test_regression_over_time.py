"""The banded regression over time, against dense generalised least squares and on made-up series."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine.model.series.backtest import backtest
from engine.model.series.choice import choose, independent_terms
from engine.model.series.history import Estimable, History, estimable_terms
from engine.model.series.process import Process
from engine.model.series.regression import Regression, fit_series
from engine.python.interface import fit

MONTHS = np.array([0.8, 0.8, 1, 1, 1, 0.9, 1.1, 1.2, 1, 1, 1, 1.5])


def terms(periods, cycle, seasons=None, harmonics=0, features=()):
    seasons = range(1, cycle) if seasons is None else seasons
    waves = [wave(2 * np.pi * k * periods / 365.25) for k in range(1, harmonics + 1) for wave in (np.sin, np.cos)]
    matrix = np.array([periods * 0, periods, *(periods % cycle == k for k in seasons), *waves, *features], float)
    matrix[0] = 1
    roles = ("level", "trend", *["season"] * len(seasons), *["yearly"] * len(waves), *["feature"] * len(features))
    return matrix, roles


def monthly(target):
    periods = np.arange(len(target))
    matrix, roles = terms(periods, 12)
    return History(periods, matrix, np.asarray(target, float), roles, 12, 12)


def next_year(history):
    periods = history.periods[-1] + 1 + np.arange(12)
    return fit_series(history).forecast(periods, terms(periods, 12)[0])


def sales(count, seed=0):
    return 1000 * MONTHS[np.arange(count) % 12] * np.random.default_rng(seed).lognormal(0, 0.02, count)


def covariance(periods, cycle, process):
    """Of noise, a walk and a walk for each season, which all start at the first period."""
    t, u = np.meshgrid(periods - periods[0], periods - periods[0])
    shared, phi = np.minimum(t, u), process.persistence
    noise = phi ** np.abs(t - u) * (1 - phi ** (2 * shared + 2)) / (1 - phi**2)
    seasons = (shared // cycle + 1) * ((t - u) % cycle == 0)
    return (1 - process.walk) * noise + process.walk * (shared + 1) + process.season_walk * seasons


def dense_gls(x, y, v):
    precision = np.linalg.inv(v)
    unscaled = np.linalg.inv(x.T @ precision @ x)
    b = unscaled @ x.T @ precision @ y
    return b, unscaled, (y - x @ b) @ precision @ (y - x @ b) / (len(y) - len(b))


@pytest.mark.parametrize(
    ("cycle", "year", "process"),
    [
        (12, 12, Process(0.3, 0.15)),
        (4, 4, Process(0.999, 0.5)),
        (7, 365.25, Process(0.01, 0.002, 0.7)),
        (1, 1, Process(0.5)),
    ],
)
def test_it_equals_dense_generalised_least_squares(cycle, year, process):
    random = np.random.default_rng(cycle)
    periods = 500 + np.append(np.flatnonzero(random.random(70) > 0.2), [70, 71, 75, 100, 600])
    matrix, roles = terms(periods, cycle, features=[random.normal(size=len(periods))])
    n, v = len(periods) - 4, covariance(periods, cycle, process)
    y = (random.normal(size=len(matrix)) @ matrix + np.linalg.cholesky(v) @ random.normal(size=len(v)))[:n]
    y -= y.mean()
    x, ahead, extra = matrix[:, :n].T, matrix[:, n:].T, 3.0 * (np.arange(n) % 9 == 5)
    past, across = v[:n, :n] + np.diag(extra), v[n:, :n]
    regression = Regression(History(periods[:n], x.T, y, roles, cycle, year), False, process, extra)

    b, unscaled, variance = dense_gls(x, y, past)
    assert regression.coefficients == approx(b, rel=1e-4)
    assert regression.residual_se**2 == approx(variance, rel=1e-5)
    lower = np.linalg.cholesky(past)
    assert regression.whiten(y) == approx(np.linalg.solve(lower, y), abs=1e-4)
    assert regression.fitted == approx(y - lower.diagonal() * np.linalg.solve(lower, y - x @ b), abs=1e-4)

    carried, seasons = b.copy(), slice(2, cycle + 1)
    share, doubted = regression.continuation
    carried[1] *= share
    if cycle > 1:
        f = b[seasons] @ np.linalg.solve(unscaled[seasons, seasons], b[seasons]) / (cycle - 1) / variance
        carried[seasons] *= max(0, 1 - 1 / f)
    carried[0] += dense_gls(x[:, :1], y - x @ carried, past)[0][0]
    gains, steps = across @ np.linalg.inv(past), periods[n:] - periods[n - 1]
    left = ahead - gains @ x
    spread = np.diag(v[n:, n:] - gains @ across.T + left @ unscaled @ left.T)
    reach = stats.t.ppf(0.95, n - len(b)) * np.sqrt(variance * spread + (doubted * b[1] * steps) ** 2)
    found = regression.forecast(periods[n:], ahead.T, 0.9)
    assert found.value == approx(ahead @ carried + gains @ (y - x @ carried), abs=1e-2)
    assert found.high - found.value == approx(reach, rel=1e-3)
    assert (found.low < found.mean_low).all() and (found.mean_high < found.high).all()


def test_the_process_is_the_mean_by_dense_restricted_likelihood():
    history = monthly(sales(40) * np.exp(np.random.default_rng(1).normal(0, 0.02, 40).cumsum()))
    grid = [Process(a, g) for a in (0.01, 0.15, 0.5, 0.97) for g in (0, 0.08, 0.5)]
    likelihoods = []
    for process in grid:
        v = covariance(history.periods, 12, process)
        _b, unscaled, variance = dense_gls(history.matrix.T, np.log(history.target), v)
        likelihoods.append(np.sqrt(np.linalg.det(unscaled) / np.linalg.det(v) / variance ** (40 - 13)))
    assert choose(history, True)[1] == approx(np.average(grid, axis=0, weights=likelihoods))


def test_the_logarithm_is_taken_where_the_terms_multiply():
    months, noise = np.arange(96), np.random.default_rng(0).normal(0, 5, 96)
    added = 100 + 10 * months + 400 * (MONTHS[months % 12] - 0.8) + noise
    assert fit_series(monthly(sales(96) * 1.02**months)).logarithm
    assert not fit_series(monthly(added)).logarithm
    assert fit_series(monthly(added), logarithm=True).logarithm


def test_only_a_series_that_has_been_negative_is_forecast_so():
    falling = 47 - np.arange(48) + 3 * (np.arange(48) % 5)
    falling[-1] = 0
    assert next_year(monthly(falling)).low.min() == 0
    assert next_year(monthly(falling - 10)).value.max() < 0


@pytest.mark.parametrize("value", [0, 5, -5, 1e-100, 1e100])
def test_a_constant_series_stays_so(value):
    found = next_year(monthly(np.full(30, value)))
    assert np.array([found.low, found.value, found.high]) == approx(value, rel=1e-6, abs=0)


def test_a_slip_of_the_decimal_point_barely_moves_the_forecast():
    target = sales(60)
    target[52] *= 10
    assert next_year(monthly(target)).value == approx(1000 * MONTHS, rel=0.05)


def test_a_shift_of_the_level_is_followed():
    target = sales(60)
    target[-5:] *= 1.5
    assert next_year(monthly(target)).value[:4] == approx(1500 * MONTHS[:4], rel=0.08)


def test_daily_sales_give_the_promotions_effect_and_limits_that_hold():
    effects, held = [], []
    for seed in range(12):
        random, days = np.random.default_rng(seed), np.arange(828)
        promotion = random.random(828) < 0.1
        scaled = 5 + np.array([0, -0.1, 0, 0, 0.2, 0.4, 0])[days % 7] + 0.2 * np.sin(days / 58.13) + 0.25 * promotion
        target = np.exp(scaled + random.normal(0, 0.005, 828).cumsum() + random.normal(0, 0.08, 828))
        matrix, roles = terms(days, 7, range(1, 6), 10, [promotion])
        opened = (days % 7 < 6) & (random.random(828) > 0.05)
        past, ahead = days[opened & (days < 800)], days[opened & (days >= 800)]
        regression = fit_series(History(past, matrix[:, past], target[past], roles, 7, 365.25))
        found = regression.forecast(ahead, matrix[:, ahead])
        effects.append(regression.coefficients[-1])
        held.extend((found.low <= target[ahead]) & (target[ahead] <= found.high))
    assert effects == approx([0.25] * 12, abs=0.035)
    assert 0.9 <= np.mean(held) <= 0.97


def test_a_term_that_earlier_ones_explain_is_left_out():
    x = np.arange(8.0)
    assert independent_terms(np.array([x**0, x, 0 * x, 3 - x, x**2]))[0].tolist() == [0, 1, 4]
    assert independent_terms(np.array([x**0, x, x**2])[:, :2])[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("count", "cycle", "year", "estimable"),
    [
        (12, 12, 12, Estimable(False, False, 0)),
        (14, 12, 12, Estimable(False, True, 0)),
        (16, 12, 12, Estimable(True, True, 0)),
        (5, 1, 1, Estimable(True, False, 0)),
        (200, 7, 365.25, Estimable(True, True, 0)),
        (365, 7, 365.25, Estimable(True, True, 3)),
        (104, 1, 52.18, Estimable(True, False, 10)),
    ],
)
def test_a_short_history_has_fewer_terms(count, cycle, year, estimable):
    assert estimable_terms(np.arange(count), cycle, year) == estimable


def test_fourteen_months_have_seasons_unless_one_is_missing():
    months, target = np.datetime64("2020-01") + np.arange(15), sales(15)

    def forecast(rows):
        return fit({"month": months[rows], "y": target[rows]}, target="y", time="month", periods=12).predict()["value"]

    assert forecast(np.arange(14)) == approx(1000 * np.roll(MONTHS, -2), rel=0.1)
    assert np.isfinite(forecast(np.arange(15) != 5)).all()


def test_the_backtest_sees_nothing_after_its_start():
    history = monthly(sales(72))
    tested = backtest(history, 12)
    assert np.unique(tested.starts).tolist() == [36, 44, 52, 60]
    assert tested.naive == approx(history.target[tested.rows - 12])
    assert tested.value[tested.starts == 44] == approx(next_year(monthly(history.target[:44])).value)
    changed = backtest(replace(history, target=np.where(history.periods >= 60, -1, history.target)), 12)
    assert changed.value == approx(tested.value)
    assert tested.mae < tested.naive_mae and changed.coverage < 0.7 < tested.coverage


def test_a_short_backtest_starts_once_the_seasons_are_known():
    assert backtest(monthly(sales(24)), 12).starts.min() == 14
    assert backtest(monthly(sales(4)), 12) is None
    tested = backtest(monthly(np.arange(1, 8)), 12)
    assert (tested.lag, tested.naive.tolist()) == (1, [4, 4, 4])
