"""Clustered and Newey–West errors, on made-up data."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from engine import Table, fit
from engine.data.read.formats import ReadOptions
from engine.data.read.frames import read_frame
from engine.model import design as designs
from engine.model.covariance import scores
from engine.output.answers import Outcome
from engine.problems import Refusal

FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}
MODEL = {"target": "y", "features": ["a", "b"]}


def panel(family="linear", count=240, seed=0):
    random = np.random.default_rng(seed)
    firm = random.integers(0, 12, count)
    a, b = random.normal(size=(2, count)) + random.normal(size=(2, 12))[:, firm]
    eta = 0.4 * a - 0.3 * b + random.normal(0, 0.7, 12)[firm]
    y = {
        "linear": eta + random.normal(size=count),
        "logistic": 1.0 * (random.random(count) < 1 / (1 + np.exp(-eta))),
        "poisson": 1.0 * random.poisson(np.exp(eta)),
    }[family]
    return {"a": a, "b": b, "w": random.uniform(0.5, 3, count), "y": y, "firm": 1.0 * firm}


def peer(data, family="linear", weighted=False, **options):
    x, weights = sm.add_constant(np.column_stack([data["a"], data["b"]])), data["w"] ** weighted
    if family == "linear":
        return sm.WLS(data["y"], x, weights).fit(**options)
    return sm.GLM(data["y"], x, FAMILIES[family], var_weights=weights).fit(tol=1e-13, **options)


def ours(data, **options):
    return fit(read_frame(data, ReadOptions()).table, **MODEL | options)


def days(numbers):
    return [str(np.datetime64("2024-01-01") + int(number)) for number in numbers]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(designs, "BLOCK_ROWS", 37)
    monkeypatch.setattr(scores, "_MOST_CELLS", 15)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_the_errors_are_statsmodels(family, weighted, small_blocks):
    data, options = panel(family), {"family": family, "weights": "w" if weighted else None}
    kinds = [({"cluster": "firm"}, "cluster", {"groups": data["firm"].astype(int)})]
    kinds += [({"errors": "newey-west", "lags": k}, "HAC", {"maxlags": k, "use_correction": True}) for k in (0, 5, 50)]
    for asked, kind, keywords in kinds:
        inference = ours(data, **options, **asked).inference
        expected = peer(data, family, weighted, cov_type=kind, cov_kwds=keywords, use_t=family == "linear")
        assert inference.std_errors == approx(expected.bse, rel=1e-6)
        assert inference.p == approx(expected.pvalues, rel=1e-4)
        assert np.column_stack(inference.limits) == approx(expected.conf_int(), rel=1e-5)
        assert inference.f == approx(expected.f_test(np.eye(3)[1:]).fvalue, rel=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_ratios_and_information_criteria(family):
    data = panel(family)
    record, expected = Outcome(ours(data, family=family)).record(), peer(data, family)
    assert (record["aic"], record["bic"]) == approx((expected.aic, expected.bic_llf))
    assert [term["ratio"] for term in record["terms"]] == approx(np.exp(expected.params))
    assert record["anova"] is None


@pytest.mark.parametrize(
    "written", [lambda firm: [f"shop {k}" for k in firm], lambda firm: firm / 7, lambda firm: firm * 1e9 - 5e9, days]
)
def test_any_kind_of_column_gives_the_clusters(written):
    data = panel()
    expected = peer(data, cov_type="cluster", cov_kwds={"groups": data["firm"].astype(int)}).bse
    assert ours(data | {"firm": written(data["firm"])}, cluster="firm").std_errors == approx(expected)


def test_a_row_without_a_cluster_is_left_out_and_named():
    data = panel()
    known = {name: values[3:] for name, values in data.items()}
    data["firm"][:3] = np.nan
    analysis = ours(data, cluster="firm")
    expected = peer(known, cov_type="cluster", cov_kwds={"groups": known["firm"].astype(int)})
    assert analysis.std_errors == approx(expected.bse)
    assert [(problem.code, problem.columns) for problem in analysis.problems] == [("rows_left_out", ("firm",))]


def test_one_cluster_has_no_errors_and_few_have_a_warning():
    data = panel()
    for firms, codes in ((1, ["no_inference"]), (12, ["few_clusters"]), (40, [])):
        outcome = Outcome(ours(data | {"firm": np.arange(240.0) % firms}, cluster="firm"))
        assert [problem.code for problem in outcome.problems] == codes
        assert np.isnan(outcome.analysis.std_errors).all() == (firms == 1)


def test_the_means_of_the_clusters_have_no_errors():
    data = panel()
    data["firm"] = [f"shop {k}" for k in data["firm"]]
    assert np.isnan(ours(data, features=["firm"], cluster="firm").std_errors).all()


def test_newey_west_follows_the_dates_and_closes_gaps(small_blocks):
    data, random = panel(), np.random.default_rng(1)
    expected = peer(data, cov_type="HAC", cov_kwds={"maxlags": 4, "use_correction": True}).bse
    data["day"] = np.array(days(np.cumsum(random.integers(1, 4, 240))))
    for order in (np.arange(240), np.arange(240)[::-1], random.permutation(240)):
        moved = {name: values[order].tolist() for name, values in data.items()}
        assert ours(moved, errors="newey-west", lags=4).std_errors == approx(expected)


def test_rows_of_one_date_are_one_period():
    data, time = panel(), np.tile(np.arange(60), 4)
    keywords = {"time": time, "maxlags": 3, "use_correction": "hac"}
    expected = peer(data, cov_type="hac-groupsum", cov_kwds=keywords).bse
    assert ours(data | {"day": days(time)}, errors="newey-west", lags=3).std_errors == approx(expected)


@pytest.mark.parametrize(
    "options", [{"cluster": "firm", "errors": "hc3"}, {"cluster": "y"}, {"lags": 2}, {"cluster": "firm", "lags": 2}]
)
def test_options_that_contradict_each_other_are_refused(options):
    with pytest.raises(Refusal):
        ours(panel(), **options)


def test_more_lags_than_rows_give_no_errors():
    assert "fewer lags" in ours(panel(), errors="newey-west", lags=10**12).inference.undefined.message


def test_limits_cover_the_truth_where_classic_ones_do_not():
    random, firm, covered = np.random.default_rng(0), np.repeat(np.arange(50), 10), []
    memory = np.tril(0.7 ** np.abs(np.subtract.outer(np.arange(500), np.arange(500))))
    for _trial in range(150):
        grouped = random.normal(size=(2, 500)) + random.normal(size=(2, 50))[:, firm]
        serial = random.normal(size=(2, 500)) @ memory.T
        for (x, noise), options in ((grouped, {"cluster": "firm"}), (serial, {"errors": "newey-west"})):
            table = Table.from_columns({"x": x, "y": 2 * x + noise, "firm": 1.0 * firm})
            for asked in (options, {}):
                low, high = fit(table, target="y", features=["x"], **asked).inference.limits
                covered.append(low[1] < 2 < high[1])
    rates = np.reshape(covered, (-1, 4)).mean(axis=0)
    assert (rates[::2] > 0.89).all() and (rates[1::2] < 0.82).all()


def test_the_clusters_are_neither_the_default_target_nor_a_default_feature():
    record = Outcome(fit(Table.from_columns(panel()), cluster="firm")).record()
    assert (record["target"], record["features"]) == ("y", ["a", "b", "w"])
    assert record["errors"] == {"kind": "clustered", "cluster": "firm", "clusters": 12}
