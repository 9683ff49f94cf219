"""Data whose likelihood has no maximum is refused by name, and data that nearly has none is fitted."""

import numpy as np
import pytest
from pytest import approx

from engine import Table, fit
from engine.analysis.analysis import analyse
from engine.problems import Refusal


def refusal(columns, **options):
    with pytest.raises(Refusal) as caught:
        fit(Table.from_columns(columns), target="y", features=[name for name in columns if name != "y"], **options)
    assert caught.value.problem.code == "separation"
    return caught.value.problem


def noise(rows, names="abc"):
    return dict(zip(names, np.random.default_rng(0).normal(size=(len(names), rows)), strict=True))


def coins(rows):
    return np.random.default_rng(1).integers(0, 2, rows).astype(float)


@pytest.mark.parametrize("rows", [40, 20_000])
def test_complete_separation_names_only_the_columns_that_are_needed(rows):
    columns = noise(rows, "abcde")
    assert refusal(columns | {"y": 1.0 * (columns["b"] > 0.2)}).columns == ("b",)
    assert refusal(columns | {"y": 1.0 * (columns["b"] > columns["d"])}).columns == ("b", "d")


def test_both_outcomes_on_the_boundary_are_still_separated():
    assert refusal({"x": [1, 2, 3, 3, 4, 5], "y": [0, 0, 0, 1, 1, 1]}).columns == ("x",)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
@pytest.mark.parametrize("rows", [50, 20_000])
def test_one_marked_row_separates(family, rows):
    y, mark = coins(rows), np.zeros(rows)
    y[7], mark[7] = 0, 1
    assert refusal(noise(rows) | {"mark": mark, "y": y}, family=family).columns == ("mark",)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_a_level_with_one_outcome_is_named_even_as_the_reference(family):
    problem = refusal({"zone": list("aabbbccc"), "y": [0, 0, 0, 1, 1, 1, 0, 1]}, family=family)
    assert "“a”" in problem.message
    assert "“b”" not in problem.message


def test_a_pure_cell_of_two_categories_separates_only_with_their_product():
    columns = {"u": list("aaaabbbb"), "v": list("ccddccdd"), "y": [0, 1, 0, 1, 0, 1, 1, 1]}
    assert refusal(columns, interactions=True).columns == ("u", "v")
    assert np.isfinite(fit(Table.from_columns(columns), target="y", features=["u", "v"]).std_errors).all()


def test_a_threshold_away_from_zero_separates_only_with_an_intercept():
    columns = {"x": [1.0, 2, 3, 4], "y": [0, 0, 1, 1]}
    refusal(columns)
    analysis = fit(Table.from_columns(columns), target="y", features=["x"], intercept=False)
    assert analysis.residuals @ columns["x"] == approx(0, abs=1e-12)


@pytest.mark.parametrize("overlap", [1e-2, 1e-6])
def test_the_slightest_overlap_is_fitted(overlap):
    x = np.array([-3, -2, -1, overlap, -overlap, 1, 2, 3])
    analysis = fit(Table.from_columns({"x": x, "y": [0, 0, 0, 0, 1, 1, 1, 1]}), target="y", features=["x"])
    assert analysis.residuals @ x == approx(0, abs=1e-9 * overlap)


def test_each_remedy_gives_a_fit():
    columns = noise(40)
    columns["y"] = 1.0 * (columns["b"] > 0)
    table, (ridge, dropped) = Table.from_columns(columns), refusal(columns).remedies
    assert ridge.change.strength == 1 / 40
    assert analyse(table, ridge.change).ranking.auc > 0.99
    assert analyse(table, dropped.change).design.encoding.names == ["intercept", "a", "c"]


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("strength", [1e-2, 1e-12])
def test_any_penalty_has_an_optimum_on_separated_data(penalty, strength):
    x = np.arange(8.0)
    table = Table.from_columns({"x": x, "y": 1.0 * (x > 3)})
    intercept, slope = fit(table, target="y", features=["x"], penalty=penalty, strength=strength).estimates
    pull = np.mean(np.abs(x - 3.5) / (1 + np.exp(slope * np.abs(x - 3.5)))) / x.std()
    assert intercept == approx(-3.5 * slope)
    assert pull == approx(strength * (slope * x.std() if penalty == "ridge" else 1), rel=1e-6, abs=0)
