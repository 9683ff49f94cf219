"""Type II tests against pairs of statsmodels' fits, on made-up data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

from engine import Table, fit
from engine.output.answers import Outcome, as_text

PARTS = ["a", "kind", "b", "a:kind"]
FAMILIES = {"linear": sm.families.Gaussian(), "logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def frame(family, strength=0.3, count=300):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, count))
    kind, days = random.integers(0, 3, count), random.uniform(1, 3, count)
    eta = strength * (a + kind - 1) + 0.1 * b + 0.2 * a * (kind == 1) + noise / 2
    y = {"linear": eta, "logistic": random.logistic(eta) > 0, "poisson": random.poisson(days * np.exp(eta))}[family]
    others = {"w": random.uniform(1, 2, count), "days": days, "firm": np.arange(count) % 30}
    return pd.DataFrame({"a": a, "b": b + a / 2, "kind": np.array(list("pqr"))[kind], "y": 1.0 * y, **others})


def ours(data, formula="y ~ a + kind + b + a:kind", **options):
    return fit(Table.from_columns({name: data[name].tolist() for name in data}), formula=formula, **options)


@pytest.mark.parametrize("strength", [0.1, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_part_is_tested_without_its_products(family, strength):
    data = frame(family, strength)
    exposure = {"exposure": data["days"]} if family == "poisson" else {}

    def peer(*without):
        formula = "y ~ " + " + ".join(part for part in PARTS if part not in without)
        return smf.glm(formula, data, family=FAMILIES[family], var_weights=data["w"], **exposure).fit(tol=1e-12)

    whole = peer()
    scale = {"linear": whole.scale, "logistic": 1, "poisson": max(1, whole.pearson_chi2 / whole.df_resid)}[family]
    tests = ours(data, family=family, weights="w", **dict.fromkeys(exposure, "days")).tests
    assert [test.name for test in tests] == PARTS
    for test in tests:
        products = ["a:kind"] * (test.name in ("a", "kind"))
        larger, smaller = peer(*products), peer(*products, test.name)
        ratio, df = (smaller.deviance - larger.deviance) / scale, smaller.df_resid - larger.df_resid
        if family == "linear":
            expected = ratio / df, stats.f.sf(ratio / df, df, whole.df_resid)
        else:
            expected = ratio, stats.chi2.sf(ratio, df)
        assert (test.df, test.statistic, test.p) == approx((df, *expected), rel=1e-6)


def test_with_other_errors_the_tests_are_walds():
    data = frame("linear")
    model = smf.ols("y ~ " + " + ".join(PARTS), data)
    expected = sm.stats.anova_lm(model.fit(), typ=2, robust="hc3")["F"][PARTS]
    assert [test.statistic for test in ours(data, errors="hc3").tests] == approx(list(expected))
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": data["firm"]}, use_t=True)
    expected, test = clustered.wald_test_terms(scalar=True).table.loc["a:kind"], ours(data, cluster="firm").tests[-1]
    assert (test.statistic, test.p) == approx((expected["statistic"], expected["pvalue"]))


def test_a_category_within_another_is_tested_for_what_it_adds():
    data = frame("linear")
    data["town"] = data["kind"] + (data["b"] > 0).astype(str)
    kind, town = ours(data, "y ~ kind + town").tests
    f, p, df = smf.ols("y ~ town", data).fit().compare_f_test(smf.ols("y ~ kind", data).fit())
    assert (town.statistic, town.p, town.df) == approx((f, p, df))
    assert kind.df == 0 and np.isnan(kind.p)


def test_the_clusters_own_levels_have_no_test():
    analysis = ours(frame("linear"), "y ~ a + b + kind", cluster="kind")
    assert [np.isnan(test.p) for test in analysis.tests] == [False, False, True]
    assert "too few clusters" in as_text(Outcome(analysis))


def test_a_lone_feature_without_an_intercept_is_tested_against_even_odds():
    data = frame("logistic")
    expected = 2 * len(data) * np.log(2) + 2 * sm.Logit(data["y"], data["a"]).fit(disp=False).llf
    assert ours(data, "y ~ a - 1", family="logistic").tests[0].statistic == approx(expected)
