"""The model over time, from a table to its results and exports. The shop's figures are made up."""

import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from openpyxl.formula.translate import Translator
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.comparison import compare
from engine.analysis.findings import unused_dates
from engine.analysis.rivals import rivals
from engine.data.write.files import write_xlsx
from engine.descent.methods import METHODS
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.editing import requested_model, with_formula
from engine.model.formula.writing import formula_of
from engine.model.spec import ModelSpec
from engine.output.excel_formula import excel_formula, first_row
from engine.output.script import write_script
from engine.project.archive import load_project, save_project
from engine.project.project import Project
from engine.python.interface import fit, opened_from

SEASONS = np.log([0.8, 0.8, 1, 1, 1, 0.9, 1.1, 1.2, 1, 1, 1, 1.5])


def shop(known=48, planned=3):
    """Sales rise by 1% for each unit of advertising."""
    random, count = np.random.default_rng(1), known + planned
    ads, drift = random.choice([0.0, 10, 20], count), random.normal(0.004, 0.01, count).cumsum()
    sales = 1000 * np.exp(np.resize(SEASONS, count) + 0.01 * ads + drift + random.normal(0, 0.01, count))
    sales[known:] = np.nan
    return pd.DataFrame({"month": pd.date_range("2020-01-01", periods=count, freq="MS"), "ads": ads, "sales": sales})


def table_of(data):
    return opened_from(data, {}).project.table


def analysed(data, **options):
    table = table_of(data)
    return analyse(table, requested_model(table, None, **{"time": "month", "features": ["ads"]} | options))


def forecasts(data, **options):
    return fit(data, **{"time": "month", "features": ["ads"]} | options).predict()


def test_estimates_and_errors_are_those_of_generalised_least_squares():
    analysis = analysed(shop().drop([7, 20]).sample(frac=1, random_state=0))
    series, design = analysis.series, analysis.design
    whitener = series.regression.whiten(np.eye(len(series.past))).T
    covariance = np.linalg.inv(whitener.T @ whitener)
    expected = sm.GLS(design.target[series.past], design.matrix(design.block(series.past)).T, covariance).fit()
    assert analysis.estimates == approx(expected.params, abs=1e-7)
    assert analysis.std_errors == approx(expected.bse, rel=1e-5)
    assert (analysis.fit.r_squared, analysis.inference.f) == approx((expected.rsquared, expected.fvalue), rel=1e-5)
    assert analysis.estimates[-1] == approx(0.01, abs=0.001)


def test_a_row_has_one_forecast_however_it_is_asked_for():
    data = shop()
    own = forecasts(data)
    assert list(own["time"]) == ["2024-01-01", "2024-02-01", "2024-03-01"]
    backwards, model = forecasts(data[::-1]), fit(data[:48], time="month", features=["ads"])
    new = model.predict(data[:47:-1].drop(columns="sales"))
    for key in ("value", "low", "high"):
        assert backwards[key] == approx(own[key]) and new[key][::-1] == approx(own[key])
    assert model.predict(data[30:33])["value"] == approx(analysed(data).fitted[30:33])


def test_blank_and_excluded_rows_are_gaps():
    data = shop()
    expected = forecasts(data.drop([10, 30]))["value"]
    data.loc[10, "sales"] = np.nan
    table = table_of(data)
    table = replace(table, excluded=np.arange(len(table)) == 30)
    analysis = analyse(table, requested_model(table, None, time="month", features=["ads"]))
    assert analysis.forecasts.values == approx(expected)
    assert [problem.code for problem in analysis.problems] == ["gaps"]


def test_a_lag_counts_periods_in_the_table_and_in_new_rows():
    data = shop()
    data["before"] = data["ads"].shift()
    data.loc[21, "before"] = np.nan
    data = data.drop(20).sample(frac=1, random_state=0)
    expected = forecasts(data, features=["before"], target="sales")["value"]
    assert fit(data, "sales ~ lag(ads, 1)", time="month").predict()["value"] == approx(expected)
    model = fit(data.dropna(subset="sales"), "sales ~ time(month) + lag(ads, 1)")
    assert model.predict(shop()[48:])["value"] == approx(expected)
    assert list(model.predict(shop()[48:50][["month"]])["mark"]) == [None, "no_earlier"]


@pytest.mark.parametrize("missing", ["drop", "fill"])
def test_future_values_are_asked_for_and_never_filled_in(missing):
    with pytest.raises(ValueError, match=r"Apr 2024.*“ads”"):
        forecasts(shop(), periods=5, missing=missing)
    analysis = analysed(shop(), periods=5, missing=missing)
    assert (len(analysis.table), analysis.forecasts.values) == (53, approx(forecasts(shop())["value"]))
    assert [problem.code for problem in analysis.problems] == ["future_values"]
    new = fit(shop(), time="month", features=["ads"], missing=missing).predict(shop()[48:].assign(ads=[0, None, 0]))
    assert list(np.isnan(new["value"])) == [False, True, False]


def test_the_periods_to_forecast_pass_the_filter_and_get_computed_cells():
    data = shop(planned=0)
    table = table_of(pd.concat([data.assign(shop="a"), data.assign(shop="b", sales=1.0)]))
    table = replace(table, filter='shop = "a" and sales > 0')
    analysis = analyse(table, requested_model(table, None, time="month", target="sales", periods=2))
    assert analysis.forecasts.values == approx(forecasts(data, features=[], periods=2)["value"])
    assert analysis.table.named("shop").text(-1) == "a"


def test_a_date_and_one_number_get_a_year_of_forecasts_and_a_short_history_says_so():
    data = shop(planned=0).drop(columns="ads")
    assert len(analyse(table_of(data)).forecasts.rows) == 12
    assert len(fit(data).predict()["value"]) == 0
    short = analyse(table_of(data[:9]))
    assert short.design.encoding.names == ["intercept"]
    assert [problem.code for problem in short.problems] == ["short_history"]


def test_the_logarithm_is_chosen_unless_the_user_says():
    assert analysed(shop()).spec.log_target
    assert not analysed(shop(), no_log=True).spec.log_target
    settled, data = analysed(shop()).spec, shop()
    data.loc[5, "sales"] = -1
    assert not analyse(table_of(data), settled).spec.log_target
    with pytest.raises(ValueError, match="no logarithm"):
        forecasts(data, log=["sales"])


@pytest.mark.parametrize(
    "options",
    [{"penalty": "ridge"}, {"family": "poisson"}, {"errors": "hc3"}, {"no_intercept": True}, {"suggest": True}]
    + [{"features": [], name: "ads"} for name in ("weights", "cluster")],
)
def test_options_that_do_not_apply_are_refused(options):
    with pytest.raises(ValueError, match="over time"):
        forecasts(shop(), **options)


def test_a_search_replaces_the_default_model_over_time():
    data = shop(planned=0).assign(ads=lambda rows: rows["ads"].map("level {}".format))
    assert fit(data, suggest=True).to_dict()["time"] is None


def test_values_whose_squares_overflow_are_refused():
    with pytest.raises(ValueError, match="other units"):
        forecasts(shop().assign(ads=lambda rows: rows["ads"] * 1e200))


def test_an_ordinary_model_of_a_series_is_offered_the_model_over_time():
    (problem,) = unused_dates(analyse(table := table_of(shop())))
    analysis = analyse(table, problem.remedies[0].change.model)
    assert analysis.forecasts.values == approx(forecasts(shop())["value"])
    assert not list(unused_dates(analysis))
    assert not list(unused_dates(analyse(table_of(pd.concat([shop(planned=0)] * 2)))))


def test_the_formula_and_the_project_file_give_the_model_again(tmp_path):
    table = table_of(shop())
    spec = requested_model(table, None, time="month", features=["ads"], log=["sales"], holidays="Japan")
    assert formula_of(table, spec) == 'log(sales) ~ time(month, holidays="JP") + ads'
    assert with_formula(table, ModelSpec(), formula_of(table, spec)) == spec
    assert with_formula(table, spec, "sales ~ ads") == requested_model(table, None)
    save_project(tmp_path / "a.planefit", Project(table, replace(spec, periods=2)))
    assert load_project(tmp_path / "a.planefit").project.model == replace(spec, periods=2)


@pytest.mark.parametrize("method", METHODS)
def test_descent_reaches_the_same_coefficients_and_forecasts(method):
    options = {"time": "month", "features": ["ads"]}
    exact, found = fit(shop(), **options), fit(shop(), method=method, steps=3000, **options)
    tolerance = 1e-6 if METHODS[method].rows is None else 0.02
    assert found.estimates == approx(exact.estimates, abs=tolerance)
    assert found.predict()["value"] == approx(exact.predict()["value"], rel=2 * tolerance)


@pytest.mark.parametrize("scaling", ["none", "max", "range", "standard"])
def test_the_cost_is_that_of_the_whitened_rows_in_every_scaling(scaling):
    analysis = analysed(shop())
    objective, whitened = analysis.objective(scaling), analysis.series.regression.whitened
    theta = np.linspace(-1, 1, len(objective.optimum))
    misses = objective.coefficients(theta) @ whitened[:-1] - whitened[-1]
    assert objective.least_cost + objective.gaps(theta) == approx(misses @ misses / 96)
    assert objective.batch_gradient(np.arange(48), 48, theta) == approx(objective.gradient(theta))
    assert objective.theta(objective.coefficients(theta)) == approx(theta)


def test_models_are_compared_on_later_periods():
    analysis = analysed(shop(), periods=6)
    models = [analysis.spec, analysis.spec.using([]), analysis.spec.without_time()]
    comparison = compare(table_of(shop()), [("", spec) for spec in models], 4)
    errors = [entry.validated_rmse for entry in comparison.entries]
    assert (comparison.ordered_by, comparison.rows, errors) == ("month", 48, sorted(errors))
    assert [entry.spec for entry in comparison.entries] == models
    assert len(rivals("pinned", analysis, [replace(analysis.spec, log_target=False)])) == 1


@pytest.mark.parametrize("no_log", [False, True])
def test_a_script_repeats_the_fit_the_descent_and_the_forecasts(tmp_path, no_log):
    analysis = analysed(shop(), no_log=no_log)
    run = Run.begin(analysis.objective("standard"), DescentSettings(steps=20)).ended()
    write_script(analysis, run, tmp_path / "a.py")
    found = runpy.run_path(tmp_path / "a.py")
    assert found["exact"] == approx(analysis.estimates) and found["descent"] == approx(run.fit.estimates)
    assert found["forecast"] == approx(analysis.forecasts.values)


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="ssconvert is not installed; .ci/run installs it")
def test_the_excel_formula_gives_the_forecasts_and_an_error_for_a_blank_feature(tmp_path):
    analysis = analysed(shop(), features=None, formula="sales ~ ads + lag(ads, 1)", periods=4)
    write_xlsx(analysis.table.columns, path := tmp_path / "a.xlsx")
    book, first = openpyxl.load_workbook(path), first_row(analysis)
    for row in range(first, first + 4):
        book.active.cell(row, 4, Translator(excel_formula(analysis), f"D{first}").translate_formula(f"D{row}"))
    book.save(path)
    subprocess.run(["ssconvert", "--recalc", path, tmp_path / "b.xlsx"], check=True, capture_output=True)
    *values, blank = (c.value for c in openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active["D"][49:])
    assert (values, blank) == (approx(analysis.forecasts.values), "#DIV/0!")
