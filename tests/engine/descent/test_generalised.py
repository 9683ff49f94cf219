"""Descent on the log-loss and on Poisson's deviance, against statsmodels and finite differences. Made-up data."""

import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from engine.analysis.analysis import analyse, same_cost
from engine.analysis.coach import verdict
from engine.analysis.snapshot import Snapshot
from engine.data.table import Table
from engine.descent import scaled_rows
from engine.descent.landscape import Landscape
from engine.descent.methods import METHODS
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.descent.step_estimate import estimate_sentences
from engine.model.spec import Feature, ModelSpec
from engine.output.math_html import Typesetter
from engine.output.script import write_script
from engine.output.worked_solution import exact_working
from engine.output.worked_step import step_working

FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}
each_family = pytest.mark.parametrize("family", FAMILIES)


@cache
def case(family, count=120, penalty="none", people=1.0):
    """An analysis with weights and, for counts, an exposure; and the same model in statsmodels."""
    random = np.random.default_rng(1)
    x, weights = random.normal([3, -20], [1, 5], (count, 2)), random.uniform(0.5, 2, count)
    eta, exposure = (x - [3, -20]) @ [0.8, -0.05] + 0.5, random.uniform(1, 3, count)
    y = 1.0 * (random.random(count) < expit(eta) if family == "logistic" else random.poisson(exposure * np.exp(eta)))
    table = Table.from_columns({"a": x[:, 0], "b": x[:, 1], "w": weights, "people": exposure * people, "y": y})
    a, b, w, e, target = (column.id for column in table.columns)
    spec = ModelSpec(target, (Feature(a), Feature(b)), weights=w, family=family, penalty=penalty, strength=0.08)
    offset = np.log(exposure * people) * (family == "poisson")
    model = sm.GLM(y, sm.add_constant(x), FAMILIES[family], offset=offset, var_weights=weights)
    return analyse(table, replace(spec, exposure=e if family == "poisson" else None)), model


def cost(model, coefficients):
    mean = model.family.fitted(model.exog @ coefficients + model.offset)
    return model.family.deviance(model.endog, mean, model.var_weights) / (2 * model.var_weights.sum())


def descend(analysis, **settings):
    settings = DescentSettings(**settings)
    return Run.begin(analysis.objective(settings.scaling), settings).ended()


@each_family
@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_the_derivatives_are_the_finite_differences(family, penalty):
    objective = case(family, penalty=penalty)[0].objective("range")
    theta, moves = np.array([0.3, -0.7, 0.2]), 1e-5 * np.eye(3)
    slopes = (objective.gaps(theta + moves) - objective.gaps(theta - moves)) / 2e-5
    assert objective.gradient(theta) == pytest.approx(slopes, abs=1e-8)
    halves = [objective.batch_gradient(places, 120, theta) for places in np.split(np.arange(120), 2)]
    assert sum(halves) == pytest.approx(slopes, abs=1e-8)
    curved = (objective.gradient(theta + moves[1]) - objective.gradient(theta - moves[1])) / 2e-5
    assert objective.curved(theta, np.eye(3)[1]) == pytest.approx(curved, abs=1e-8)


@each_family
@pytest.mark.parametrize("method", ["batch", "momentum", "nesterov", "adam", "conjugate"])
def test_every_method_is_certified_at_the_maximum_likelihood(family, method):
    analysis, model = case(family)
    run, best = descend(analysis, method=method), model.fit(tol=1e-13).params
    assert run.status == "converged"
    assert run.fit.coefficients == pytest.approx(best, abs=1e-6)
    assert run.cost == pytest.approx(cost(model, best), rel=1e-12)


@each_family
@pytest.mark.parametrize("method", ["minibatch", "stochastic"])
def test_sampling_comes_near_and_every_kept_cost_is_that_of_all_the_rows(family, method):
    analysis, model = case(family, 9000)
    run, steps = Run.begin(analysis.objective("standard"), DescentSettings(method, steps=600)).advance(600)
    assert run.status == "step_limit" and steps.numbers[-1] == 600 and len(steps) < 600
    assert run.gap < 0.5 * run.objective.gaps(0 * run.theta)
    assert steps.costs[::40] == pytest.approx([cost(model, b) for b in run.objective.coefficients(steps.thetas[::40])])


@each_family
@pytest.mark.parametrize(("penalty", "method"), [("ridge", "conjugate"), ("lasso", "batch"), ("lasso", "nesterov")])
def test_a_penalised_descent_ends_where_no_small_move_lowers_the_cost(family, penalty, method):
    analysis, model = case(family, penalty=penalty)
    run = descend(analysis, method=method, scaling="range", steps=5000)
    spreads = np.sqrt(np.cov(model.exog.T, aweights=model.var_weights, ddof=0).diagonal())

    def penalised(b):
        return cost(model, b) + 0.08 * (((b * spreads) ** 2 / 2) if penalty == "ridge" else np.abs(b * spreads)).sum()

    best = run.fit.coefficients
    assert run.status == "converged" and run.cost == pytest.approx(penalised(best))
    assert all(penalised(best + move) > penalised(best) for move in 1e-5 * np.vstack([np.eye(3), -np.eye(3)]))


@pytest.mark.parametrize("people", [1e-6, 1e6])
@pytest.mark.parametrize("method", ["batch", "momentum", "nesterov", "conjugate"])
def test_the_automatic_rate_is_safe_where_the_start_is_a_million_times_off(people, method):
    assert descend(case("poisson", people=people)[0], method=method, steps=1000).status == "converged"


@each_family
def test_too_high_a_rate_soon_diverges_and_the_remedy_converges(family):
    analysis = case(family)[0]
    run = descend(analysis, alpha=1.2 * analysis.objective("standard").alpha_limit)
    assert run.status == "diverged" and run.step < 200
    assert descend(analysis, **vars(verdict(run).remedies[0].change.descent)).status == "converged"
    assert "estimates" in estimate_sentences(run.setup)


@each_family
@pytest.mark.parametrize(("count", "miss"), [(120, 0.03), (9000, 0.25)])
@pytest.mark.parametrize("held", [None, np.array([0.0, 0.0, 0.3])])
def test_the_landscape_is_the_cost(family, count, miss, held):
    analysis, model = case(family, count)
    landscape = Landscape(analysis.objective("standard"), (0, 1), held)
    points = landscape.optimum + np.random.default_rng(0).uniform(-1, 1, (500, 2))
    true = [cost(model, landscape.objective.coefficients(landscape.theta_at(point))) for point in points[:15]]
    assert landscape.gaps(*points.T)[:15] == pytest.approx(np.array(true) - landscape.objective.least_cost, rel=miss)
    assert landscape.sample_size == (300 if count > 300 else None)


def test_a_table_too_large_to_keep_scaled_descends_alike(monkeypatch):
    analysis = case("poisson", 9000)[0]
    kept = descend(analysis, method="minibatch", steps=20)
    monkeypatch.setattr(scaled_rows, "_MOST_KEPT_CELLS", 0)
    assert descend(replace(analysis), method="minibatch", steps=20).theta == pytest.approx(kept.theta)


@pytest.mark.parametrize(("change", "carries_on"), [({"family": "linear"}, False), ({"weights": None}, True)])
def test_another_family_starts_from_zero(change, carries_on):
    old = case("logistic")[0]
    snapshot = Snapshot(old)
    snapshot = replace(snapshot, timeline=snapshot.timeline.begun(old.objective))
    snapshot.timeline.record([snapshot.timeline.run.advance(5)])
    after = snapshot.with_analysis(analyse(old.table, replace(old.spec, **change)), frozenset())
    assert (after.timeline.start.coefficients is not None) == carries_on


@each_family
def test_the_cost_is_the_same_until_a_fitted_row_changes(family):
    old = case(family)[0]
    assert same_cost(old, analyse(old.table, old.spec))
    assert not same_cost(old, analyse(old.table, replace(old.spec, weights=None)))


def after_six_steps(analysis, method):
    return Run.begin(analysis.objective("range"), DescentSettings(method, "range", steps=6)).ended()


@each_family
@pytest.mark.parametrize(
    ("method", "penalty"), [*((name, "none") for name in METHODS), ("conjugate", "ridge"), ("nesterov", "lasso")]
)
def test_the_python_script_repeats_the_fit_and_the_steps(family, method, penalty, tmp_path):
    analysis, names = case(family, penalty=penalty)[0], {}
    run = after_six_steps(analysis, method)
    write_script(analysis, run, tmp_path / "model.py")
    exec((tmp_path / "model.py").read_text("utf-8"), names)
    assert names["exact"] == pytest.approx(analysis.fit.coefficients, abs=1e-7)
    assert names["descent"] == pytest.approx(run.fit.coefficients, abs=1e-9)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
@pytest.mark.parametrize(("family", "method"), [("logistic", "conjugate"), ("poisson", "nesterov")])
def test_the_octave_script_does_too(family, method, tmp_path):
    analysis = case(family)[0]
    run = after_six_steps(analysis, method)
    write_script(analysis, run, tmp_path / "model.m")
    lines = subprocess.check_output(["octave-cli", "--norc", tmp_path / "model.m"], text=True, timeout=60).splitlines()
    printed = [float(line.split()[0]) for line in lines if line not in ("exact", "descent")]
    assert printed == pytest.approx([*analysis.fit.coefficients, *run.fit.coefficients], abs=1e-7)


@each_family
@pytest.mark.parametrize("method", METHODS)
def test_the_worked_step_has_the_cost_and_the_next_step(family, method):
    analysis, model = case(family)
    run, write = Run.begin(analysis.objective("standard"), DescentSettings(method)).advance(1)[0], Typesetter(6)
    text = step_working(run, 6)
    assert write.result(cost(model, run.fit.coefficients)) in text
    assert write.number(model.family.fitted(model.exog @ run.fit.coefficients + model.offset)[0]) in text
    assert all(write.result(value) in text for value in run.advance(1)[0].theta)


@each_family
def test_the_worked_solution_has_the_information_matrix(family):
    analysis, model = case(family)
    text = exact_working(analysis.design, analysis.fit, 5)
    assert all(Typesetter(5).number(value) in text for value in np.linalg.inv(model.fit(tol=1e-13).cov_params()).flat)
