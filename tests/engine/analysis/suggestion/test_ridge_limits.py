"""The limits of a suggested ridge model's forecasts, on made-up tables."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine import Table
from engine.analysis.analysis import analyse
from engine.analysis.suggestion.search import suggest
from engine.model.default_model import choose_model
from engine.model.prediction.forecasts import forecast_at
from engine.model.prediction.solving import solve_at


def many_small_effects(seed, rows=60, width=15, new=100, yes_or_no=False):
    """The table, whose last rows have no target; those rows' targets; and their true means."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows + new, width))
    mean = x @ random.normal(0, 0.4, width)
    y = mean + random.normal(size=len(x))
    if yes_or_no:
        mean = 1 / (1 + np.exp(-mean))
        y = (random.random(len(x)) < mean) * 1.0
    columns = {f"x{k}": 10.0 ** (k % 3) * (values + 5) for k, values in enumerate(x.T)}
    return Table.from_columns(columns | {"y": np.append(y[:rows], [np.nan] * new)}), y[rows:], mean[rows:]


def ridge(table, strength, **options):
    return analyse(table, replace(choose_model(table, "y"), penalty="ridge", strength=strength, **options))


def test_they_are_those_of_the_normal_posterior_even_with_more_terms_than_rows():
    table = many_small_effects(0, rows=12, new=3)[0]
    x = np.array([column.values for column in table.columns[:-1]]).T
    z, y = np.c_[np.ones(15), (x - x[:12].mean(axis=0)) / x[:12].std(axis=0)], table.columns[-1].values[:12]
    inverse = np.linalg.inv(z[:12].T @ z[:12] + 12 * 0.5 * np.diag([0] + [1] * 15))
    hat = z[:12] @ inverse @ z[:12].T
    freedom = 12 - hat.trace()
    variances = ((y - hat @ y) ** 2).sum() / freedom * (1 + np.diag(z[12:] @ inverse @ z[12:].T))
    found = ridge(table, 0.5, searched=True).forecasts
    assert found.high - found.values == pytest.approx(stats.t.ppf(0.975, freedom) * variances**0.5)


def test_those_of_suggested_models_cover_new_rows():
    inside = []
    for seed in range(30):
        table, y, _mean = many_small_effects(seed)
        if (spec := suggest(table, choose_model(table, "y")).spec).penalty == "ridge":
            found = analyse(table, spec).forecasts
            inside.append((found.low < y) & (y < found.high))
    assert len(inside) >= 15 and 0.92 < np.mean(inside) < 0.98


def test_those_of_a_chance_cover_the_true_one():
    inside = []
    for seed in range(20):
        table, _y, chance = many_small_effects(seed, rows=100, yes_or_no=True)
        found = ridge(table, 1 / 0.4**2 / 100, family="logistic", searched=True).forecasts
        inside.append((found.mean_low < chance) & (chance < found.mean_high))
    assert 0.92 < np.mean(inside) < 0.98


def test_solving_backwards_ends_where_the_band_meets_the_target():
    analysis = ridge(many_small_effects(0, width=1, rows=600)[0], 0.01, searched=True)
    inference, inputs = analysis.inference, [np.zeros(1)]
    solved = solve_at(inference, inputs, 0, np.array([0.1]))
    ends = forecast_at(inference, [np.append(solved.low, solved.high)])
    assert np.minimum(abs(ends.low - 0.1), abs(ends.high - 0.1)) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("options", [{}, {"searched": True, "errors": "hc3"}])
def test_a_strength_of_the_users_or_robust_errors_give_none(options):
    assert np.isnan(ridge(many_small_effects(0)[0], 100, **options).forecasts.high).all()


def test_the_quoted_error_is_that_of_new_rows_where_ridge_explains_far_more_than_a_few_columns():
    *x, noise = np.random.default_rng(0).normal(size=(251, 1700))
    y = sum(x) + noise / 10
    table = Table.from_columns({f"x{k}": each for k, each in enumerate(x)} | {"y": np.append(y[:700], [np.nan] * 1000)})
    found = suggest(table, choose_model(table, "y"))
    misses = analyse(table, found.spec).forecasts.values - y[700:]
    assert found.error.rmse == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.15)
