"""Forecasts and solutions of a log target, yes or no and counts, against statsmodels and by simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from engine import Table, fit
from engine.model.distributions import count_quantiles
from engine.model.prediction.forecasts import forecast_at
from engine.model.prediction.solving import solve_at
from engine.python import interface

MODELS = {"log": {"log": ["y"]}, "logistic": {"family": "logistic"}, "poisson": {"family": "poisson", "exposure": "t"}}
NEW = {"x": np.array([-1.0, 0.3, 2.5]), "t": np.array([1.0, 20.0, 300.0])}


def made_up(kind, random, rows=200, level=1.0, dispersion=1.0):
    """The columns, and each row's true mean or, for a log target, median."""
    x, t = random.normal(size=rows), random.uniform(1, 5, rows)
    eta = level + 0.6 * x
    if kind == "log":
        mean, y = np.exp(eta), np.exp(eta + 0.5 * random.normal(size=rows))
    elif kind == "logistic":
        mean = 1 / (1 + np.exp(-eta))
        y = random.random(rows) < mean
    else:
        mean = t * np.exp(eta)
        y = random.poisson(random.gamma(mean / (dispersion - 1), dispersion - 1) if dispersion > 1 else mean)
    return {"x": x, "t": t, "y": y.astype(float)}, mean


def analysed(kind, columns, **options):
    return fit(Table.from_columns(columns), target="y", features=["x"], **MODELS[kind], **options)


@pytest.mark.parametrize("kind", MODELS)
def test_a_second_files_forecasts_are_statsmodels(kind):
    data, _mean = made_up(kind, np.random.default_rng(1), dispersion=3)
    ours = interface.fit(data, target="y", features=["x"], **MODELS[kind]).predict(NEW)
    design, new = sm.add_constant(data["x"]), sm.add_constant(NEW["x"])
    if kind == "log":
        frame = np.exp(sm.OLS(np.log(data["y"]), design).fit().get_prediction(new).summary_frame())
        assert [*ours["low"], *ours["high"]] == approx([*frame.obs_ci_lower, *frame.obs_ci_upper])
    elif kind == "logistic":
        frame = sm.GLM(data["y"], design, sm.families.Binomial()).fit(tol=1e-12).get_prediction(new).summary_frame()
        assert np.isnan([ours["low"], ours["high"]]).all()
    else:
        peer = sm.GLM(data["y"], design, sm.families.Poisson(), exposure=data["t"]).fit(scale="X2", tol=1e-12)
        frame = peer.get_prediction(new, exposure=NEW["t"]).summary_frame()
        assert not (np.array([ours["low"], ours["high"]]) % 1).any()
    for name, column in {"value": "mean", "mean_low": "mean_ci_lower", "mean_high": "mean_ci_upper"}.items():
        assert ours[name] == approx(frame[column].to_numpy(), rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "options", "most"),
    [
        ("log", {}, 0.965),
        ("logistic", {}, None),
        ("poisson", {"level": 3}, 0.97),
        ("poisson", {"level": 3, "dispersion": 8}, 0.965),
        ("poisson", {"level": -1, "dispersion": 2}, 0.995),  # Whole limits must overshoot where counts are small.
    ],
    ids=str,
)
def test_intervals_cover_as_often_as_they_say(kind, options, most):
    random, rows, means = np.random.default_rng(2), [], []
    for _sample in range(100):
        data, mean = made_up(kind, random, 160, **options)
        actual, data["y"][80:] = data["y"][80:].copy(), np.nan
        found = analysed(kind, data).forecasts
        rows.append((found.low <= actual) & (actual <= found.high))
        means.append((found.mean_low <= mean[80:]) & (mean[80:] <= found.mean_high))
    assert np.mean(means) == approx(0.95, abs=0.035)
    assert most is None or 0.935 < np.mean(rows) < most


def test_count_quantiles_are_scipys():
    random = np.random.default_rng(3)
    means, dispersions = 10 ** random.uniform(-3, 7, 500), 1 + 10 ** random.uniform(-4, 3, 500)
    for share in (0.025, 0.975):
        expected = stats.nbinom.ppf(share, means / (dispersions - 1), 1 / dispersions)
        assert (count_quantiles(share, means, dispersions) == expected).all()
        assert (count_quantiles(share, means / 1e4, 1 / dispersions) == stats.poisson.ppf(share, means / 1e4)).all()


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ spline(x, 3)"])
@pytest.mark.parametrize(("kind", "goal"), [("log", 3.0), ("logistic", 0.7), ("poisson", 40.0)])
def test_a_solution_leads_to_its_target_and_its_limits_to_the_bands_edges(kind, goal, formula):
    data, _mean = made_up(kind, np.random.default_rng(4), 2000)
    options = {name: value for name, value in MODELS[kind].items() if name != "log"}
    inference = fit(
        Table.from_columns(data), formula=formula.replace("y", "log(y)", kind == "log"), **options
    ).inference

    def inputs(x):
        return [np.array(x, float), np.full(len(x), 10.0)][: 1 + (kind == "poisson")]

    found = solve_at(inference, inputs([0, 0]), 0, np.array([goal, -1]))
    assert found.counts.tolist() == [1, 0]
    assert forecast_at(inference, inputs(found.values[:1])).values == approx([goal])
    near = forecast_at(inference, inputs([end[0] + step for end in (found.low, found.high) for step in (-1e-6, 1e-6)]))
    low, high = (near.mean_low, near.mean_high) if kind == "logistic" else (near.low, near.high)
    assert ((low <= goal) & (goal <= high)).tolist() == [False, True, True, False]


def test_a_second_file_gives_the_chance_to_reach_where_the_target_is_text():
    data, _mean = made_up("logistic", np.random.default_rng(5))
    a, b = sm.Logit(data["y"], sm.add_constant(data["x"])).fit(disp=0).params
    model = interface.fit({"x": data["x"], "y": np.where(data["y"], "yes", "no")}, "y ~ x", family="logistic")
    assert model.predict({"y": ["50%", "80%"]}, solve="x")["value"] == approx([-a / b, (np.log(4) - a) / b])
