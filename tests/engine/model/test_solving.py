"""Forecasts at given values, and solving for a feature, against statsmodels' prediction band."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from engine import Table, fit
from engine.model.prediction.forecasts import forecast_at
from engine.model.prediction.solving import solve_at
from engine.problems import Refusal

RANDOM = np.random.default_rng(3)
X, Z, W, NOISE = RANDOM.uniform(1, 9, 40), RANDOM.uniform(1, 3, 40), RANDOM.uniform(1, 2, 40), RANDOM.normal(size=40)


def fitted(y, **options):
    options = {"features": ["x", "z"]} | options
    return fit(
        Table.from_columns({"x": X, "z": Z, "w": W, "g": np.resize(["a", "b"], 40), "y": y}), target="y", **options
    )


def solved(analysis, target, weight=None):
    inputs = [np.array([np.nan]), np.array([2.0])][: len(analysis.design.inputs)]
    return solve_at(analysis.inference, inputs, 0, np.array([target]), weight and np.array([weight]))


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({}, lambda x, z: [x**0, x, z]),
        ({"intercept": False}, lambda x, z: [x, z]),
        ({"log": ["x"]}, lambda x, z: [x**0, np.log(x), z]),
        ({"interactions": True}, lambda x, z: [x**0, x, z, x * z]),
        ({"weights": "w", "errors": "hc3"}, lambda x, z: [x**0, x, z]),
    ],
)
def test_the_band_crosses_the_target_at_the_limits(options, terms):
    y, weighted = 3 * X + Z + NOISE, "weights" in options
    analysis, weight = fitted(y, **options), 4.0 if weighted else None
    found = solved(analysis, 15, weight)
    x, z = np.concatenate([found.values, found.low, found.high]), np.full(3, 2.0)
    model = sm.WLS(y, np.column_stack(terms(X, Z)), W if weighted else 1.0)
    theirs = model.fit(cov_type="HC3" if weighted else "nonrobust", use_t=True)
    band = theirs.get_prediction(np.column_stack(terms(x, z)), weights=weight or 1.0).summary_frame()
    assert [band["mean"][0], band["obs_ci_upper"][1], band["obs_ci_lower"][2]] == approx([15] * 3)
    assert found.answers[0, 0] == approx(x)
    ours = forecast_at(analysis.inference, [x, z], weight and np.full(3, weight)).limits
    assert ours["high"] == approx(band["obs_ci_upper"].to_numpy())
    assert ours["mean_low"] == approx(band["mean_ci_lower"].to_numpy())


def test_a_parabola_has_two_answers_or_none():
    y = 5 * (X - 4) ** 2 + NOISE
    analysis, theirs = fitted(y, features=["x"], degree=2), sm.OLS(y, np.vander(X, 3)).fit()
    both = solved(analysis, 20)
    assert both.answers[0, :, 0] == approx(np.sort(np.roots(theirs.params - [0, 0, 20])))
    assert np.isnan([both.values, both.low, both.high]).all()
    ends = theirs.get_prediction(np.vander(both.answers[0, 1, 1:], 3)).summary_frame()
    assert [ends["obs_ci_upper"][0], ends["obs_ci_lower"][1]] == approx([20, 20])
    one_in_range = solved(analysis, 80)
    assert (one_in_range.counts[0], one_in_range.values[0]) == (2, approx(8, abs=0.05))
    assert solved(analysis, -50).counts[0] == 0


def test_an_uncertain_slope_gives_no_limits_and_no_slope_gives_no_answer():
    found = solved(fitted(NOISE), 5)
    assert found.counts[0] == 1 and found.extrapolated[0] and np.isnan([found.low, found.high]).all()
    assert solved(fitted(NOISE, penalty="lasso", strength=10), 5).counts[0] == 0


@pytest.mark.parametrize("scatter", [0, 1e-9])
def test_a_narrow_band_keeps_its_limits(scatter):
    found = solved(fitted(2 * X + scatter * NOISE, features=["x"]), 16)
    assert found.low[0] <= found.values[0] <= found.high[0] == approx(8)
    assert found.high - found.low == approx([2 * scatter], rel=0.3)


def test_a_category_cannot_be_solved_for():
    with pytest.raises(Refusal, match="“g” is a category"):
        solved(fitted(X, features=["g"]), 1)
