"""R's answers for public data, through the command line."""

import csv
import json
from itertools import pairwise
from math import exp, log, sqrt

import pytest
from pytest import approx

import main

PRESTIGE = "prestige ~ education + type + log(income) + women + education:type"
LABOUR = "lfp ~ k5 + k618 + age + wc + hc + lwg + inc"
WAGES = "educ + exper + I(exper^2) + tenure + female + educ:female"


class Case:
    """One entry of the answers, with its data."""

    def __init__(self, folder, name, scratch, command):
        entry = json.loads((folder / "expected.json").read_text("utf-8"))[name]
        self.expected, self._scratch, self._command = entry["expected"], scratch, command
        self.rows = list(csv.DictReader((folder / entry["file"]).read_text("utf-8").splitlines()))

    def run(self, formula, *options, new=None):
        second = ["--predict", self._saved("new.csv", new)] if new else []
        return self._command("fit", self._saved("data.csv", self.rows), "--formula", formula, *options, *second)

    def fit(self, formula, *options, new=None):
        status, printed = self.run(formula, *options, "--json", new=new)
        assert status == 0, printed.err
        return json.loads(printed.out)

    def _saved(self, name, rows):
        with (self._scratch / name).open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        return file.name


@pytest.fixture
def case(reference, tmp_path, monkeypatch, capsys):
    if not (reference / "models").is_dir():
        pytest.skip("the reference data has no models")

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["planefit", *arguments])
        return main.main(), capsys.readouterr()

    return lambda name: Case(reference / "models", name, tmp_path, command)


def agree(found, expected, *keys, **renamed):
    for ours, theirs in ({key: key for key in keys} | renamed).items():
        assert found[ours] == approx(expected[theirs], rel=2e-6, abs=1e-290), ours


def all_agree(found, expected, *keys, **renamed):
    for ours, theirs in zip(found, expected, strict=True):
        agree(ours, theirs, *keys, **renamed)


def terms_agree(found, expected):
    """R orders levels in another way, so the terms are matched by their estimates."""
    ordered = (sorted(terms, key=lambda term: term["estimate"]) for terms in (found, expected.values()))
    all_agree(*ordered, "estimate", "std_error", "p", "low", "high", t="statistic")


def linear_fit_agrees(found, expected):
    agree(found, expected, "r_squared", "adjusted_r_squared", "residual_se", "f", rows_used="rows")
    # R counts the variance as a parameter.
    assert found["aic"] + 2 == approx(expected["aic_r"])
    assert found["rows_used"] * exp(found["bic"] - expected["bic_r"]) == approx(1)


def inputs(predictions):
    return [{k: v for k, v in row.items() if not k.endswith(("value", "low", "high"))} for row in predictions]


def test_chosen_terms(case):
    wages = case("chosen_terms")
    found = wages.fit(f"lwage ~ {WAGES}", new=inputs(wages.expected["predictions"]))
    terms_agree(found["terms"], wages.expected["terms"])
    linear_fit_agrees(found, wages.expected)
    all_agree(found["predictions"], wages.expected["predictions"], "value", "low", "high", "mean_low", "mean_high")


def test_a_log_target_is_forecast_in_its_own_units(case):
    wages = case("chosen_terms")
    found = wages.fit(f"log(wage) ~ {WAGES}", new=inputs(wages.expected["predictions"]))
    expected = [{key: exp(value) for key, value in row.items()} for row in wages.expected["predictions"]]
    all_agree(found["predictions"], expected, "value", "low", "high", "mean_low", "mean_high")


def test_natural_spline(case):
    crash = case("natural_spline")
    found = crash.fit("accel ~ ns(times, 5)", new=inputs(crash.expected["predictions"]))
    linear_fit_agrees(found, crash.expected)
    all_agree(found["predictions"], crash.expected["predictions"], "value", "low", "high", "mean_low", "mean_high")
    fitted = crash.fit("accel ~ ns(times, 5)", new=crash.rows)["predictions"]
    assert [row["value"] for row in fitted] == approx(crash.expected["fitted"])


def test_type_two_tests(case):
    jobs = case("type2_tests")
    found, additive = jobs.fit(PRESTIGE), jobs.expected["additive"]
    terms_agree(found["terms"], jobs.expected["terms"])
    linear_fit_agrees(found, jobs.expected)
    all_agree(found["tests"], [*jobs.expected["type2"].values()][:-1], "df", "p", statistic="f")

    complete = [row for row in jobs.rows if row["type"] not in ("", "NA")]
    means = {name: sum(float(row[name]) for row in complete) / len(complete) for name in ("education", "income")}
    new = [means | {"type": row["type"]} for row in additive["adjusted_means"]]
    found = jobs.fit("prestige ~ education + type + income", "--diagnostics", new=new)
    all_agree(found["tests"], [*additive["type2"].values()][:-1], "df", "p", statistic="f")
    all_agree(found["predictions"], additive["adjusted_means"], value="emmean", mean_low="lower.CL")
    assert found["diagnostics"]["vif"][-1] == approx(additive["gvif"]["income"]["gvif"])


def test_clustered_errors(case):
    firms = case("clustered")
    found = firms.fit("inv ~ value + capital", "--cluster", "firm")
    terms_agree(found["terms"], firms.expected["terms"])
    agree(found, firms.expected, f="wald_f")
    each_alone = firms.fit("inv ~ value + capital", "--cluster", "rownames")["terms"]
    assert [term["std_error"] for term in each_alone] == approx([*firms.expected["hc1_std_error"].values()])


def test_newey_west_errors(case):
    juice, options = case("newey_west"), ("--errors", "newey-west", "--lags", "7")
    real = [float(row["price"]) / float(row["ppi"]) for row in juice.rows]
    changes = ["", *(100 * log(now / before) for before, now in pairwise(real))]
    juice.rows = [row | {"change": change} for row, change in zip(juice.rows, changes, strict=True)]
    terms_agree(juice.fit("change ~ fdd", *options)["terms"], juice.expected["terms"])
    found = juice.fit("change ~ fdd + lag(fdd, 1) + lag(fdd, 2)", *options)
    terms_agree(found["terms"], juice.expected["with_lags"]["terms"])
    agree(found, juice.expected["with_lags"], rows_used="rows")


def test_fixed_effects(case):
    firms, formula = case("fixed_effects"), "inv ~ value + capital + factor(firm) + factor(year)"
    found = firms.fit(formula)
    terms_agree(found["terms"][1:3], firms.expected["terms"])
    agree(found, firms.expected, "r_squared")
    errors = {term["name"]: term["std_error"] for term in firms.fit(formula, "--cluster", "firm")["terms"]}
    agree(errors, firms.expected["clustered_dummies_std_error"], "value", "capital")
    terms_agree(firms.fit("inv ~ value + capital + factor(firm)")["terms"][1:3], firms.expected["one_way"])
    del firms.rows[6::7]
    terms_agree(firms.fit(formula)["terms"][1:3], firms.expected["unbalanced_without_every_7th_row"])


def test_logistic(case):
    labour = case("logistic")
    expected = labour.expected
    found = labour.fit(LABOUR, new=inputs(expected["predictions"]))
    terms_agree(found["terms"], expected["terms"])
    agree(found, expected, "deviance", "null_deviance", "aic", "bic", "auc", rows_used="rows")
    assert found["rmse"] == approx(sqrt(expected["brier"]))
    counts = {"true_yes": "tp", "false_yes": "fp", "false_no": "fn", "true_no": "tn"}
    agree(found["classification"], expected["confusion_at_half"], **counts)
    all_agree(found["tests"], expected["likelihood_ratio"].values(), "df", "p", statistic="chisq")
    all_agree(found["predictions"], expected["predictions"], "value", mean_low="low", mean_high="high")
    effects = {effect["feature"]: effect for effect in found["effects"]}
    for name, average in expected["average_marginal_effects"].items():
        if name in effects:
            agree(effects[name], average, marginal="estimate", marginal_error="std_error")
        else:
            effect = effects[name.removesuffix("yes")]
            assert effect["points"] == approx(100 * average["estimate"])
            assert effect["points_high"] - effect["points"] == approx(195.9964 * average["std_error"])


def test_quasi_separation(case):
    states, formula = case("quasi_separation"), "executed ~ time + income + noncauc + lfp"
    states.rows = [row | {"executed": int(float(row["executions"]) > 0)} for row in states.rows]
    status, printed = states.run(formula + " + southern")
    assert (status, printed.out) == (1, "")
    assert "Separation" in printed.err and "southern" in printed.err and "income" not in printed.err
    states.rows = [row for row in states.rows if row["southern"] == "no"]
    found, expected = states.fit(formula), states.expected["finite_part"]
    terms_agree(found["terms"], expected["terms"])
    agree(found, expected, "deviance", "null_deviance", "aic", "bic", rows_used="rows")


def test_poisson_with_an_exposure(case):
    claims = case("poisson_exposure")
    expected, options = claims.expected, ["--family", "poisson", "--exposure", "Holders"]
    options += ["--reference", "Group", "<1l", "--reference", "Age", "<25"]
    found = claims.fit("Claims ~ factor(District) + Group + Age", *options, new=inputs(expected["predictions"]))
    terms_agree(found["terms"], expected["terms"])
    agree(found, expected | expected["quasi"], "deviance", "null_deviance", "aic", "bic", "dispersion")
    all_agree(found["tests"], expected["likelihood_ratio"].values(), "df", "p", statistic="chisq")
    all_agree(found["predictions"], expected["predictions"], "value", "mean_low", "mean_high")


def test_counts_with_extra_scatter(case):
    looms = case("overdispersed_poisson")
    found, quasi = looms.fit("breaks ~ wool + tension", "--family", "poisson"), looms.expected["quasi"]
    agree(found, looms.expected | quasi, "deviance", "null_deviance", "aic", "bic", "dispersion")
    all_agree(found["terms"], quasi["terms"].values(), "estimate", "std_error", t="statistic")


def test_inverse_prediction(case):
    assay = case("inverse_prediction")
    found = assay.fit("optden ~ carb", "--solve", "carb", new=[{"optden": assay.expected["reading"]}])
    terms_agree(found["terms"], assay.expected["terms"])
    agree(found["predictions"][0], assay.expected, "low", "high", value="estimate")


def test_inverse_prediction_without_bounds(case):
    provinces = case("inverse_prediction_unbounded")
    found = provinces.fit("Infant.Mortality ~ Agriculture", "--solve", "Agriculture", new=[{"Infant.Mortality": 20}])
    agree(found["terms"][1], provinces.expected, p="slope_p")
    assert (found["predictions"][0]["low"], found["predictions"][0]["high"]) == (None, None)
