"""Splines, categories, lags, products and filled blanks, on made-up data, against SciPy and statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.interpolate import CubicSpline

from engine.analysis.analysis import analyse
from engine.analysis.prediction.predictions import own_predictions, second_predictions
from engine.model.editing import requested_model
from engine.model.prediction.following import Following
from engine.model.spec import Feature, ModelSpec, Product
from engine.output.statistics.coefficients import term_notes
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.project import Project
from engine.project.second_file import SecondFile
from engine.python.interface import opened_from


def table_of(columns):
    return opened_from(columns, {}).project.table


@pytest.fixture
def data():
    random = np.random.default_rng(3)
    x, z, n = random.uniform(1, 9, 60), random.normal(size=60), random.choice([2, 10, 0.5], 60)
    f, g = random.choice(["a", "b", "c"], 60).tolist(), random.choice(["u", "v"], 60).tolist()
    return {"x": x, "z": z, "n": n, "f": f, "g": g, "y": np.sin(x) + z + random.normal(size=60)}


def fitted(data, formula, **options):
    table = table_of(data)
    return analyse(table, requested_model(table, None, formula=formula, **options))


def pooled(data, count, **options):
    table = table_of(data)
    return analyse(table, ModelSpec(table.named("y").id, (Feature(table.named("f").id, pool=count),), **options))


def predicted(analysis, solve=None, **columns):
    solve = solve and analysis.table.named(solve).id
    return second_predictions(analysis, SecondFile("new", table_of(columns), solve))


def natural_splines(knots, x):
    """SciPy's interpolating splines, one for each knot, carried on as lines."""
    spline, inside = CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), np.clip(x, knots[0], knots[-1])
    return spline(inside) + spline(inside, 1) * (x - inside)[:, None]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9])
@pytest.mark.parametrize("shape", [lambda x: x, lambda x: 1e9 + x, np.exp])
def test_a_spline_is_the_natural_one_with_knots_at_the_quantiles(data, count, shape):
    x, new = shape(data["x"]), shape(np.linspace(-1, 10, 23))
    knots = np.quantile(x, np.linspace(0, 1, count + 1))
    weights = np.linalg.lstsq(natural_splines(knots, x), data["y"])[0]
    analysis = fitted(data | {"x": x}, f"y ~ spline(x, {count})")
    found = predicted(analysis, x=new).found
    assert found.values == approx(natural_splines(knots, new) @ weights, abs=1e-7)
    assert found.extrapolated[(new < x.min()) | (new > x.max())].all()
    assert (
        np.linalg.cond(np.atleast_2d(np.corrcoef(analysis.design.matrix(analysis.design.block(slice(None)))[1:]))) < 100
    )


@pytest.mark.parametrize(
    ("x", "terms"), [([1, 2, 3] * 4, 2), ([0, 1] * 6, 1), ([0] * 7 + [1, 2, 3, 4, 5], 4), ([7] * 12, 0)]
)
def test_a_spline_of_few_values_has_as_many_terms_as_they_allow(x, terms):
    analysis = fitted({"x": x, "y": np.sqrt(np.arange(12))}, "y ~ spline(x, 4)")
    assert np.isfinite(analysis.estimates).sum() == 1 + terms


def test_without_an_intercept_a_spline_is_0_at_the_least_value_as_in_r(data):
    assert predicted(fitted(data, "y ~ spline(x, 3) - 1"), x=[data["x"].min()]).found.values == approx([0])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x + log(x) + x^3", "x + np.log(x) + I(x**3)"),
        ("x:f", "x:f"),
        ("x + x:f", "x + x:f"),
        ("f + f:x", "f + f:x"),
        ("f + f:g", "f + f:g"),
        ("f:g - 1", "f:g - 1"),
        ("f*g - 1", "f*g - 1"),
        ("x*f*g", "x*f*g"),
        ("x:z:g + log(x):z", "x:z:g + np.log(x):z"),
        ("category(n)*z", "C(n)*z"),
        ("x + lag(x, 1) + log(lag(x, 2)) + lag(y, 1)", "x + x.shift(1) + np.log(x.shift(2)) + y.shift(1)"),
        ("lag(f, 1) + lag(z, 1)^2:g", "f.shift(1) + I(z.shift(1)**2):g"),
    ],
)
def test_the_terms_are_those_of_statsmodels(data, ours, theirs):
    analysis, expected = fitted(data, f"y ~ {ours}"), smf.ols(f"y ~ {theirs}", pd.DataFrame(data)).fit()
    assert sorted(analysis.estimates) == approx(sorted(expected.params))
    assert analysis.fitted[analysis.design.used] == approx(expected.fittedvalues.to_numpy())


def test_terms_and_parts_come_as_written_and_a_column_is_one_input(data):
    encoding = fitted(data, "y ~ x:g + category(n) + x + lag(z, 1) + log(x)").design.encoding
    assert encoding.names == ["intercept", "x×g[v]", "n[2]", "n[10]", "x", "lag(z, 1)", "log(x)"]
    assert [part.terms for part in encoding.parts] == [(1,), (2, 3), (4,), (5,), (6,)]
    assert [encoding.parts[0].contains(part) for part in encoding.parts] == [False, False, True, False, False]
    assert [basis.name for basis in encoding.inputs] == ["n", "x", "lag(z, 1)", "g"]


def test_a_category_of_numbers_or_dates_is_matched_by_value():
    y = [1, 3, 5, 7, 10, 12]
    numbers = fitted({"n": [0.1 + 0.2, 0.3, 10, 10, -2, -2], "y": y}, "y ~ category(n)")
    found = predicted(numbers, n=["0.30", "1e1", "-2", "4"])
    assert numbers.design.encoding.inputs[0].levels == ("-2", "0.3", "10")
    assert (found.found.values[:3], found.mark_codes[3]) == (approx([2, 6, 11]), "unseen_category")
    days = [f"2024-01-{day}" for day in ("02", "02", "10", "10", "01", "01")]
    assert predicted(fitted({"d": days, "y": y}, "y ~ category(d)"), d=["2024/1/10"]).found.values == approx([6])


def test_the_target_is_forecast_only_while_its_lag_is_known():
    analysis = fitted({"t": [*range(8)], "y": [1, 3, 7, 15, 31, None, None, None]}, "y ~ lag(y, 1)", missing="fill")
    assert (analysis.forecasts.rows.tolist(), analysis.forecasts.values) == ([5], approx([63]))
    said = {problem.code: problem for problem in analysis.problems}
    assert said["first_rows_left_out"].severity == "note"
    assert "rows 7, 8" in said["rows_left_out"].message


def test_a_second_file_gives_its_own_lags():
    x = np.array([1, 4, 2, 8, 5, 7, 3])
    analysis = fitted({"x": x, "y": x + 10 * np.roll(x, 1)}, "y ~ x + lag(x, 1)")
    found = predicted(analysis, x=[2, 3, None, 5])
    assert found.found.values == approx([np.nan, 23, np.nan, np.nan], nan_ok=True)
    assert found.remarks() == ["no row above: lag(x, 1)", "", "blank: x", "blank: lag(x, 1)"]
    with pytest.raises(Refusal, match="lag"):
        predicted(analysis, solve="x", y=[30])


@pytest.fixture
def gappy(data):
    x, f, n = data["x"].copy(), list(data["f"]), data["n"].copy()
    x[::5], n[1::9], f[2::7] = np.nan, np.nan, [None] * 9
    return data | {"x": x, "f": f, "n": n}


def test_a_blank_number_is_the_mean_with_a_mark_and_a_blank_category_a_level(gappy):
    analysis, frame = (
        fitted(gappy, "y ~ log(x) + f + category(n) + x:z + lag(x, 1)", missing="fill"),
        pd.DataFrame(gappy),
    )
    frame["l"] = frame.x.shift(1)
    frame = frame[1:].assign(xb=frame.x.isna() * 1, lb=frame.l.isna() * 1)
    frame = frame.fillna({"x": frame.x.mean(), "l": frame.l.mean(), "f": "z", "n": 99})
    expected = smf.ols("y ~ np.log(x) + xb + f + C(n) + x:z + l + lb", frame).fit()
    assert sorted(analysis.estimates) == approx(sorted(expected.params))
    assert analysis.design.encoding.names[1:6] == ["log(x)", "blank(x)", "f[b]", "f[c]", "f[(blank)]"]
    assert predicted(analysis, **gappy).found.values[1:] == approx(expected.fittedvalues.to_numpy())


def test_a_new_blank_takes_the_mean_and_is_marked_but_a_slip_is_not_filled(data):
    found = predicted(
        fitted(data, "y ~ x + f", missing="fill"), x=[None, "4..", "3"], f=[None, "a", "new"], k=[1, 2, 3]
    )
    assert found.found.values == approx([data["y"].mean(), np.nan, np.nan], nan_ok=True)
    assert found.remarks() == ["blank, filled: x; taken as other levels: f", "unreadable: x", "unseen category: f"]


def test_filling_is_offered_where_blanks_cost_many_rows(gappy, data):
    (problem,) = (analysis := fitted(gappy, "y ~ x")).problems
    assert len(analyse(analysis.table, problem.remedies[0].change).design.rows) == 60
    data["x"][:2] = np.nan
    assert not fitted(data, "y ~ x").problems[0].remedies


def test_rare_levels_are_pooled_and_take_in_new_ones():
    data = {"f": [*"aaabbbcd", "c", "new", None, "a"], "y": [1, 2, 3, 5, 6, 7, 10, 20, *[None] * 4], "k": [*range(12)]}
    analysis = pooled(data, 2)
    assert analysis.design.encoding.names == ["intercept", "f[b]", "f[(other)]"]
    assert analysis.forecasts.values == approx([15, 15, 15, 2])
    assert own_predictions(analysis).mark_codes == ["other_level"] * 3 + [None]


@pytest.mark.parametrize("intercept", [True, False])
def test_with_nothing_pooled_a_new_level_takes_the_average(data, intercept):
    found = predicted(pooled(data, 2, intercept=intercept), f=["new", None], k=[1, 2])
    assert (found.found.values, found.mark_codes) == (approx([data["y"].mean()] * 2), ["other_level"] * 2)


def test_a_clipped_curve_stops_at_the_ends_and_is_still_marked(data):
    free = fitted(data, "y ~ spline(x, 3) + x:g")
    clipped = analyse(free.table, free.spec.with_options([free.table.named("x").id], clip=True))
    found, ends = predicted(clipped, x=[-50, 50], g=["v"] * 2), [data["x"].min(), data["x"].max()]
    assert found.found.values == approx(predicted(free, x=ends, g=["v"] * 2).found.values)
    assert found.remarks() == ["extrapolation: x"] * 2


def test_a_spline_follows_the_other_features(data):
    data["z"] += data["x"]
    points = np.array([[0.0], [6.0]])
    Following(fitted(data, "y ~ spline(x, 4) + z").inference).fill_in(points, given=[1])
    assert points[0, 0] == approx(np.polyval(np.polyfit(data["z"], data["x"], 1), 6))


def test_every_kind_survives_the_project_file_renaming_and_deleting(gappy, tmp_path):
    table = table_of(gappy)
    x, z, n, f, g, y = (column.id for column in table.columns)
    features = Feature(x, spline=3, clip=True), Feature(n, category=True, pool=9), Feature(z, 3, lag=1, lowest=2)
    spec = ModelSpec(y, features, products=(Product((Feature(g), Feature(f), Feature(x)), 1),), missing="fill")
    before, renamed = analyse(table, spec), table.with_column(replace(table.column(x), name="w"))
    save_project(tmp_path / "a.planefit", Project(renamed, spec))
    project = load_project(tmp_path / "a.planefit").project
    after = analyse(project.table, project.model)
    assert after.fitted == approx(before.fitted, nan_ok=True)
    assert after.design.encoding.keys == before.design.encoding.keys
    assert after.design.encoding.names[1] == "spline(w, 3)[1]"
    assert len(analyse(table, spec.without(g)).design.encoding.parts) == 3


def test_columns_that_are_blank_together_share_a_mark_without_a_warning(data):
    data["x"][:9] = data["z"][:9] = np.nan
    analysis = fitted(data, "y ~ x + z", missing="fill")
    assert analysis.problems == ()
    assert term_notes(analysis)[0].endswith("these terms are not needed: “blank(z)”.")


def test_a_text_that_reads_blank_is_a_level_apart_from_the_blanks():
    analysis = fitted({"f": ["(blank)", None, "a"] * 2, "y": [1, 5, 9, 3, 7, 11]}, "y ~ f", missing="fill")
    assert len(set(analysis.design.encoding.names)) == 3
    assert analysis.fitted == approx([2, 6, 10] * 2)
