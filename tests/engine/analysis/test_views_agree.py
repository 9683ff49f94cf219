"""One model shown in two places says the same in both. The data is made up."""

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.stattools import durbin_watson

from engine.analysis.findings import findings
from engine.analysis.findings.over_time import odd_rows
from engine.analysis.scatter_matrix import scatter_matrix
from engine.output.row_summary import row_summary
from engine.python.interface import fit
from tests.engine.analysis.test_model_over_time import analysed, shop


def ordinary(formula):
    return analysed(shop(planned=0), formula=formula, time=None, features=None)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_a_copy_of_a_fitted_row_is_no_extrapolation_but_an_unseen_combination_is(family):
    random = np.random.default_rng(0)
    a = random.normal(size=40)
    data = {"a": a, "b": a + random.normal(0, 0.2, 40), "y": 1.0 * (random.random(40) < 1 / (1 + np.exp(1 - a)))}
    model = fit(data, family=family)
    assert not model.predict({"a": a, "b": data["b"]})["extrapolation"].any()
    assert model.predict({"a": [1.0], "b": [-1.0]})["extrapolation"].all()


@pytest.mark.parametrize("factor", [1, 1.1, 1.5])
def test_the_chart_rings_the_periods_that_the_findings_call_odd(factor):
    data = shop()
    data.loc[[17, 30], "sales"] *= factor
    analysis = analysed(data)
    named = [row for each in findings(analysis) if each.code == "odd_period" for row in each.remedies[0].change.rows]
    assert odd_rows(analysis.series).tolist() == named
    assert factor < 1.5 or named == [17, 30]


def test_durbin_watson_over_time_goes_by_date_however_the_rows_are_sorted():
    data = shop(planned=0)
    regression = analysed(data).series.regression
    expected = durbin_watson(regression.whitened[-1] - regression.coefficients @ regression.whitened[:-1])
    for rows in (data, data.sample(frac=1, random_state=0)):
        record = fit(rows, time="month", features=["ads"], diagnostics=True).to_dict()
        assert record["diagnostics"]["durbin_watson"] == approx(expected)


@pytest.mark.parametrize(("target", "scale"), [("sales", np.asarray), ("log(sales)", np.log)])
def test_the_scatter_matrix_names_the_target_as_it_plots_it(target, scale):
    matrix = scatter_matrix(ordinary(f"{target} ~ ads"))
    assert matrix.names == ["ads", target]
    assert matrix.scatters[1, 0].y == approx(scale(shop(planned=0)["sales"].to_numpy()))


@pytest.mark.parametrize("terms", ["ads + month", "ads + lag(ads, 1) + month", "ads + ads:month"])
def test_a_rows_tooltip_has_each_column_of_the_model_once(terms):
    lines = row_summary(ordinary(f"sales ~ {terms}"), 5, with_fit=False).splitlines()
    assert [line.partition(":")[0] for line in lines[1:]] == ["ads", "month", "sales"]


def test_reading_a_blank_as_no_adds_no_other_feature_over_time():
    data = shop(planned=0)
    data.insert(1, "sale", np.where(np.arange(48) % 5, None, "x"))
    assert fit(data, time="month", blank_as_no=["sale"]).to_dict()["features"] == ["sale"]
