"""A change of units changes every figure by its own factor, and nothing else."""

import numpy as np
import pytest
from pytest import approx

from engine import Table, fit
from engine.analysis.findings import findings
from engine.problems import Refusal


def figures(x_unit, y_unit, errors, weight_unit=1.0):
    random = np.random.default_rng(0)
    x, w = random.uniform(1, 9, 30), random.uniform(0.5, 2, 30)
    twin, y = x + 1e-7 * random.normal(size=30), np.append(3 + x[1:] + random.normal(size=29), np.nan)
    table = Table.from_columns({"x": x * x_unit, "twin": twin * x_unit, "w": w * weight_unit, "y": y * y_unit})
    analysis = fit(table, weights="w", errors=errors)
    inference, forecasts, units = analysis.inference, analysis.forecasts, y_unit / np.array([1, x_unit, x_unit])
    parts = inference.std_errors / units, inference.limits[0] / units, inference.p, analysis.fit.vif[1:]
    return np.hstack([*parts, inference.f, forecasts.high / y_unit, forecasts.mean_low / y_unit])


@pytest.mark.parametrize("errors", ["classic", "hc3"])
@pytest.mark.parametrize("y_unit", [1e-135, 1e135])
@pytest.mark.parametrize("x_unit", [1e-135, 1e135])
def test_errors_and_intervals_follow_the_units(x_unit, y_unit, errors):
    assert figures(x_unit, y_unit, errors) == approx(figures(1, 1, errors), rel=1e-5)


def test_the_weights_unit_changes_nothing_or_is_refused():
    assert figures(1, 1, "hc3", 1e-200) == approx(figures(1, 1, "hc3"), rel=1e-5)
    with pytest.raises(Refusal, match="weights"):
        figures(1, 1e-135, "hc3", 1e-200)


def test_a_feature_too_large_to_square_hides_no_bend_in_another():
    large, x, noise = np.random.default_rng(0).uniform(1, 9, (3, 40))
    analysis = fit(Table.from_columns({"large": large * 1e100, "x": x, "y": x**2 + noise}))
    assert [problem.columns for problem in findings(analysis)] == [("x",)]
