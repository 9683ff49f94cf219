"""Faults in the data that hide or imitate one another, and the level of the Durbin–Watson test."""

import numpy as np
import pytest
from pytest import approx

from engine import Table, fit
from engine.analysis.findings import findings
from engine.model.families.gaussian import Gaussian
from engine.project.edits import edit_for

from .test_findings import with_date


def found(**columns):
    return {problem.code: problem for problem in findings(fit(Table.from_columns(columns)))}


def named_rows(problem):
    return edit_for(problem.remedies[0]).rows.tolist()


@pytest.mark.parametrize("bent", ["load", "time"])
def test_a_bend_beside_a_time_stamp_is_blamed_on_the_feature_that_bends(bent):
    random = np.random.default_rng(0)
    columns = {"time": np.linspace(0, 4, 100), "load": random.uniform(0, 4, 100)}
    y = 9 * columns["time"] + columns[bent] ** 2 + random.normal(size=100) / 2
    table = with_date(Table.from_columns({**columns, "y": y}), "time", 45_000 + np.arange(100) / 1440)
    assert [(p.code, p.columns) for p in findings(fit(table, features=list(columns)))] == [("curved", (bent,))]


@pytest.mark.parametrize("shape", [lambda x: 3 * x**2, lambda x: np.exp(x / 2), lambda x: 40 * np.log(x)])
@pytest.mark.parametrize("slips", [[], [20], [7, 20, 41]])
def test_a_bend_hides_no_outlier_and_invents_none(shape, slips):
    random = np.random.default_rng(2)
    x = random.uniform(1, 10, 60)
    y = shape(x) + random.normal(size=60)
    y[slips] += 10
    problems = found(x=x, y=y)
    assert "curved" in problems
    assert (named_rows(problems["odd_row"]) if "odd_row" in problems else []) == slips


def test_an_unused_category_hides_no_outlier():
    random = np.random.default_rng(0)
    x, kinds = random.uniform(1, 10, 60), np.resize(["p", "q"], 60)
    y = x + 40 * (kinds == "q") + random.normal(size=60) + 10 * (np.arange(60) == 8)
    assert named_rows(found(kind=kinds, x=x, y=y)["odd_row"]) == [8]


@pytest.mark.parametrize("rows", [15, 60, 9000])
@pytest.mark.parametrize("column", ["x", "y"])
def test_three_equal_slips_are_all_named(rows, column):
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, rows)
    columns = {"x": x, "y": 3 * x + random.normal(size=rows)}
    columns[column][[2, 5, 11]] = 999
    (problem,) = found(**columns).values()
    assert named_rows(problem) == [2, 5, 11]
    assert problem.message.startswith("Rows 3, 6, 12 lie far")


def test_far_rows_that_follow_the_line_are_left_alone():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(1, 10, 40), [90, 90, 90])
    assert not found(x=x, y=3 * x + random.normal(size=43))


def test_far_rows_on_one_curve_are_a_bend():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(0, 2, 40), [12, 16, 20])
    assert "curved" in found(x=x, y=0.3 * x**2 + random.normal(size=43))


def test_a_slip_in_otherwise_exact_data_is_the_only_row_named():
    x = np.arange(20.0)
    assert named_rows(found(x=x, y=0.1 * x + 7 * (x == 4))["odd_row"]) == [4]


@pytest.mark.parametrize(("rows", "quantile"), [(8, 0.01), (12, 0.01), (12, 0.6), (60, 0.01), (400, 0.05)])
def test_durbin_watsons_p_is_the_share_of_simulated_values_below(rows, quantile):
    random, draws = np.random.default_rng(rows), 4_000_000 // rows
    x = np.column_stack([np.ones(rows), np.arange(rows), np.sin(np.arange(rows))])
    noise = random.normal(size=(rows, draws))
    residuals = noise - x @ (np.linalg.pinv(x) @ noise)
    values = (np.diff(residuals, axis=0) ** 2).sum(axis=0) / (residuals**2).sum(axis=0)
    y = noise[:, np.argsort(values)[int(quantile * draws)]]
    analysis = fit(Table.from_columns({"a": x[:, 1], "b": x[:, 2], "y": y}))
    assert analysis.diagnostics.durbin_watson_p == approx(quantile, abs=3 * np.sqrt(quantile / draws))


def test_many_bends_hide_no_outlier_and_take_few_fits(monkeypatch):
    random, fits, solve = np.random.default_rng(0), [], Gaussian.fit
    x = random.uniform(-2, 2, (20, 400))
    y = (x**2).sum(axis=0) + random.normal(size=400) + 10 * (np.arange(400) == 8)
    monkeypatch.setattr(Gaussian, "fit", lambda *arguments: fits.append(1) or solve(*arguments))
    assert named_rows(found(**{f"x{k}": each for k, each in enumerate(x)}, y=y)["odd_row"]) == [8]
    assert len(fits) < 20
