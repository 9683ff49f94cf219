"""Held-out rows and the learning curve, against scikit-learn. The data are made up."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.analysis.analysis import analyse
from engine.analysis.sampling.made_up import made_up_project, regenerated
from engine.analysis.sampling.samples import NewSamples
from engine.analysis.validation.descent_costs import HeldOutCosts
from engine.analysis.validation.held_out import rows_to_hold_out
from engine.analysis.validation.learning_curve import _splits
from engine.data.merge_reloaded import merge_reloaded
from engine.data.table import Table
from engine.descent.history import RunHistory
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.from_options import fit
from engine.model.editing import requested_model
from engine.model.sampling.generator import Generator
from engine.problems import Refusal
from engine.project.edits import DeleteRows, ReorderRows, SetHeldOut
from engine.project.project import Project
from engine.python import interface as planefit

PEERS = {
    "linear": LinearRegression(),
    "logistic": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12),
    "poisson": PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12),
}
LAST = {"hold_out": 0.25, "hold_out_by": "last"}


def made_up(family="linear", rows=120):
    random = np.random.default_rng(3)
    x = random.normal(size=(rows, 2))
    eta = 0.3 + x @ [0.8, -0.5]
    y = {
        "linear": eta + random.normal(size=rows),
        "logistic": 1.0 * (eta > random.logistic(size=rows)),
        "poisson": 1.0 * random.poisson(np.exp(eta)),
    }[family]
    return x, y, {"a": x[:, 0], "b": x[:, 1], "y": y}


def cost_of(family, y, eta, weights=None):
    if family == "logistic":
        return metrics.log_loss(y, 1 / (1 + np.exp(-eta)), sample_weight=weights)
    if family == "poisson":
        return metrics.mean_poisson_deviance(y, np.exp(eta), sample_weight=weights) / 2
    return metrics.mean_squared_error(y, eta, sample_weight=weights) / 2


@pytest.mark.parametrize("family", PEERS)
def test_the_errors_are_those_of_a_peer_fitted_to_the_other_rows(family):
    (x, y, data), weights = made_up(family), np.resize([1.0, 2, 5], 120)
    model = planefit.fit(data | {"w": weights}, target="y", weights="w", family=family, **LAST)
    peer, found = PEERS[family].fit(x[:90], y[:90], weights[:90]), model.to_dict()["held_out"]
    eta, test = x @ peer.coef_.ravel() + peer.intercept_, {"sample_weight": weights[90:]}
    assert (found["rows"], found["training"]["rows"], model.to_dict()["rows_excluded"]) == (30, 90, 0)
    assert found["cost"] == approx(cost_of(family, y[90:], eta[90:], weights[90:]))
    assert found["training"]["cost"] == approx(cost_of(family, y[:90], eta[:90], weights[:90]))
    if family == "logistic":
        assert found["accuracy"] == approx(peer.score(x[90:], y[90:], **test))
    else:
        assert found["rmse"] == approx(metrics.root_mean_squared_error(y[90:], peer.predict(x[90:]), **test))
    if family == "linear":
        assert found["r_squared"] == approx(peer.score(x[90:], y[90:], **test))
    assert "Training and held-out rows" in str(model)


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "lasso", "path": True, "missing": "fill", "method": "batch", "scaling": "range"},
        {"diagnostics": True, "compare": "degrees", "learning_curve": True, "bootstrap": 40},
        {"suggest": True},
    ],
)
def test_no_other_result_depends_on_what_the_held_out_rows_hold(options):
    data = made_up()[2]
    data["b"][::9] = np.nan
    changed = {name: np.append(values[:90], 50 + 9 * values[90:] ** 2) for name, values in data.items()}
    first, second = (planefit.fit(each, **LAST, **options).to_dict() for each in (data, changed))
    assert first.pop("held_out") != second.pop("held_out")
    assert first == second


def test_a_lag_does_not_carry_a_held_out_target_into_the_fit():
    _x, y, data = made_up()
    held, fits = np.arange(120) % 10 == 5, []
    for target in (y, y + 100 * held):
        table = Table.from_columns(data | {"y": target}).holding_out(held)
        fits.append(fit(table, formula="y ~ a + lag(y, 1)"))
    assert fits[0].estimates == approx(fits[1].estimates)
    assert [each.code for each in fits[0].problems] == ["first_rows_left_out", "lag_held_out"]


@pytest.mark.parametrize("family", PEERS)
def test_the_held_out_cost_follows_the_descent(family):
    x, y, data = made_up(family)
    analysis = fit(Table.from_columns(data).holding_out(np.arange(120) >= 90), family=family)
    settings = DescentSettings(alpha=0.01, steps=600, scaling="none")
    history = RunHistory(Run.begin(analysis.objective("none"), settings))
    for run, steps in history.run.to_the_end():
        history.record(run, steps)
    costs = HeldOutCosts(analysis.held_out, history)
    wanted, coefficients = costs.missing()
    costs.add(wanted, analysis.held_out.costs(coefficients))
    steps, found = costs.curve()
    assert steps[:201].tolist() == list(range(201)) and steps[-1] == 600 and not costs.missing()[0]
    thetas = [history.at(step).theta for step in steps[::60]]
    assert found[::60] == approx([cost_of(family, y[90:], theta[0] + x[90:] @ theta[1:]) for theta in thetas])
    descent = planefit.descend(data, family=family, alpha=0.01, steps=600, scaling="none", **LAST)
    assert descent.held_out_costs[-1] == approx(found[-1])


@pytest.mark.parametrize(
    ("family", "scoring", "as_error"),
    [
        ("linear", "neg_mean_squared_error", np.sqrt),
        ("logistic", "neg_log_loss", lambda loss: 2 * loss),
        ("poisson", "neg_mean_poisson_deviance", lambda deviance: deviance),
    ],
)
def test_the_learning_curve_is_scikit_learns(family, scoring, as_error):
    x, y, data = made_up(family)
    analysis = fit(Table.from_columns(data), family=family)
    curve, splits = analysis.learning_curve, _splits(analysis.design, None)
    assert curve.rows[-1] == 108 and all(not set(training) & set(test) for training, test in splits)
    _sizes, training, validated = learning_curve(
        PEERS[family], x, y, train_sizes=curve.rows[-3::2], cv=splits, scoring=scoring
    )
    assert curve.training[-3::2] == approx(as_error(-training.mean(axis=1)))
    assert curve.validated[-3::2] == approx(as_error(-validated.mean(axis=1)))


def test_the_training_error_along_a_penalty():
    x, y, data = made_up()
    for point in planefit.fit(data, penalty="ridge", path=True).to_dict()["path"][::30]:
        peer = make_pipeline(StandardScaler(), Ridge(120 * point["strength"])).fit(x, y)
        assert point["training_rmse"] == approx(metrics.root_mean_squared_error(y, peer.predict(x)))


def test_a_share_is_of_the_rows_with_a_target_and_a_seed_repeats_it():
    table = Table.from_columns({"x": range(12), "y": [*range(10), np.nan, np.nan]})
    assert np.flatnonzero(rows_to_hold_out(table, 1, 0.2, "last")).tolist() == [8, 9]
    first, again, other = (rows_to_hold_out(table, 1, 0.5, seed=seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert [rows_to_hold_out(table, 1, share).sum() for share in (0, 0.001, 0.999)] == [0, 1, 9]


def test_a_new_level_is_not_counted_and_a_blank_target_keeps_its_forecast():
    table = Table.from_columns({"g": [*"aaabbbaca"], "y": [1, 2, 3, 5, 6, 7, 4, 9, np.nan]})
    analysis = fit(table.holding_out(np.arange(9) >= 6), features=["g"])
    assert (analysis.held_out.count, analysis.held_out.rows.tolist()) == (2, [6])
    assert analysis.held_out.errors.rmse == approx(2)
    assert analysis.forecasts.rows.tolist() == [8]


def test_the_marks_follow_their_rows():
    plain = Project(Table.from_columns({"x": range(5), "y": [1, 3, 2, 5, 4]}))
    project, undo = SetHeldOut(np.arange(5) == 1).apply(plain)
    assert undo.apply(project)[0].table.set_aside is None
    turned = ReorderRows(np.arange(5)[::-1]).apply(project)[0]
    shorter, restore = DeleteRows(np.array([3])).apply(turned)
    assert shorter.table.set_aside is None
    reloaded = merge_reloaded(project.table, {0: "x", 1: "y"}, turned.table.holding_out(None))[0]
    for table in (turned.table, restore.apply(shorter)[0].table, reloaded):
        assert np.flatnonzero(table.held_out).tolist() == [3]


def test_what_cannot_hold_rows_out_says_why():
    table = Table.from_columns({"year": range(1990, 2020), "y": made_up()[1][:30]})
    with pytest.raises(Refusal, match="back-test"):
        analyse(table.holding_out(np.arange(30) > 25), requested_model(table, None, target="y", time="year"))
    with pytest.raises(Refusal, match="none is left"):
        fit(table.holding_out(np.ones(30, bool)), target="y", features=["year"], family="linear")
    with pytest.raises(ValueError, match="hold_out"):
        planefit.fit(made_up()[2], hold_out=1)


def test_new_samples_of_made_up_data_hold_the_same_rows_out():
    first = Generator(rows=40)
    project = SetHeldOut(np.arange(40) < 10).apply(made_up_project(first))[0]
    again = regenerated(project, generator := replace(first, seed=first.seed + 1, samples=2))
    assert np.flatnonzero(again.table.held_out).tolist() == list(range(10))
    drawn = NewSamples.of(generator, generator.spec, held_out=tuple(range(10)))
    assert drawn.estimates[-1] == approx(analyse(again.table.part(slice(10, None)), generator.spec).estimates)
    assert regenerated(project, replace(first, rows=80)).table.held_out.sum() == 20
