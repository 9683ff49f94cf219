import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine import Table, fit, read_table
from engine.analysis.analysis import analyse
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from resources import SAMPLES


def table_of(x, y):
    return Table.from_columns({**{f"x{j}": column for j, column in enumerate(x.T)}, "y": y})


def rational_least_squares(rows, target):
    """The normal equations in fractions, by Gauss and Jordan."""
    size = len(rows[0])
    full = [[*row, Fraction(value)] for row, value in zip(rows, target, strict=True)]
    system = [[sum(row[i] * row[j] for row in full) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        system[i] = pivot = [value / system[i][i] for value in system[i]]
        system = [row if row is pivot else [a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in system]
    return [float(row[-1]) for row in system]


def test_the_sample_has_its_known_planes():
    table = read_table(SAMPLES / "blog_traffic.csv")
    analysis = fit(table)
    assert analysis.equation(analysis.fit) == "sessions = 7.6826 + 0.66562·users + 0.34000·views"
    assert analysis.fit.rmse == approx(18.35, abs=0.005)
    assert analysis.fit_at(np.array([100, 0.45, 0.5])).rmse == approx(160.07, abs=0.005)
    assert fit(table, features=["users"]).fit.rmse == approx(34.42, abs=0.005)


@given(st.integers(0, 2**32), st.sampled_from([12, 300, 20_000]), st.integers(1, 6), st.booleans(), st.booleans())
def test_it_agrees_with_lstsq(seed, rows, width, intercept, blanks):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, width)) + random.normal(size=width) * 3) * 10.0 ** random.integers(-3, 4, width)
    y = x @ (random.normal(size=width) / x.std(axis=0)) + 4 + random.normal(size=rows)
    if blanks:
        x[::7, 0] = y[3] = np.nan
    analysis = fit(table_of(x, y), intercept=intercept)
    whole = ~np.isnan(x.sum(axis=1) + y)
    design = np.column_stack([np.ones(rows), x])[:, not intercept :]
    sizes = np.abs(design[whole]).max(axis=0)
    expected = np.linalg.lstsq(design[whole] / sizes, y[whole])[0] / sizes
    assert analysis.estimates == approx(expected, rel=1e-8)
    assert analysis.fitted == approx(design @ expected, nan_ok=True, abs=1e-8)
    assert analysis.fit.rmse == approx(np.sqrt(np.mean((y - design @ expected)[whole] ** 2)), rel=1e-10)


@pytest.mark.parametrize("copies", [1, 400])
def test_a_hard_polynomial_keeps_its_digits(copies):
    random = np.random.default_rng(1)
    x, y = random.uniform(5, 9, 60), random.normal(size=60)
    expected = rational_least_squares([[Fraction(value) ** k for k in range(10)] for value in x], y)
    table = Table.from_columns({"x": np.tile(x, copies), "y": np.tile(y, copies)})
    assert analyse(table, ModelSpec(1, (Feature(0, 9),))).estimates == approx(expected, rel=1e-14)


@pytest.mark.parametrize("rows", [9, 30_000])
def test_constant_and_dependent_columns_are_named_and_dropped(rows):
    a, b = np.random.default_rng(2).normal(1000, 5, (2, rows)).round(2)
    columns = {"a": a, "flat": np.full(rows, 0.1), "b": b, "gap": (a - b).round(2), "y": 1 + 2 * a - 3 * b}
    analysis = fit(Table.from_columns(columns))
    assert analysis.estimates == approx([1, 2, np.nan, -3, np.nan], nan_ok=True)
    assert [(p.code, p.columns) for p in analysis.problems] == [
        ("derived_target", ("y", "a", "b")),
        ("constant", ("flat",)),
        ("collinear", ("gap", "a", "b")),
    ]


def test_a_nearly_perfect_fit_of_many_rows_has_a_true_rmse():
    random = np.random.default_rng(3)
    x = random.normal(size=(40_000, 3))
    y = x @ [1, 2, 3] + 1e-8 * random.normal(size=len(x))
    squares = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)[1][0]
    assert fit(table_of(x, y)).fit.rmse == approx(np.sqrt(squares / len(x)), rel=1e-6)


def test_blank_targets_are_predicted_and_blank_features_left_out():
    nan = np.nan
    analysis = fit(Table.from_columns({"x": [0, 1, nan, 2, 10, nan], "y": [1, 3, 100, 5, nan, nan]}))
    assert analysis.fitted == approx([1, 3, nan, 5, 21, nan], nan_ok=True)
    assert np.flatnonzero(analysis.design.to_predict).tolist() == [4]
    assert np.flatnonzero(analysis.design.left_out).tolist() == [2]
    assert "row 3" in analysis.problems[0].message


def test_a_target_with_more_forecasts_than_known_rows_is_still_the_default():
    y = [3, 5, 7, 9.5] + [np.nan] * 8
    assert fit(Table.from_columns({"w": np.arange(12) % 3, "x": np.arange(12), "y": y})).target.name == "y"


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_values_whose_squares_overflow_are_refused(size):
    with pytest.raises(Refusal, match="other units"):
        fit(Table.from_columns({"x": np.array([1, 2, 4]) * size, "y": [1, 2, 3]}))


def test_nist_estimates_have_13_digits(reference):
    for name, known in json.loads((reference / "nist/certified.json").read_text("utf-8")).items():
        table = read_table(reference / "nist" / known["file"])
        features = tuple(Feature(table.named(feature).id, known["degree"]) for feature in known["features"])
        analysis = analyse(table, ModelSpec(table.named("y").id, features, known["intercept"]))
        assert analysis.estimates == approx(np.array(known["estimates"], float), rel=1e-13, abs=0), name
