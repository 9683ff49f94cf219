"""Logistic and Poisson fits against statsmodels and scikit-learn, on made-up data."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from engine import Table, fit
from engine.model.cross_validation import Folds

FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}
each_family = pytest.mark.parametrize("family", FAMILIES)


def made_up(family, rows=300, width=3, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width))
    eta = 0.3 + x @ random.normal(0, 0.5, width)
    y = random.poisson(np.exp(eta)) if family == "poisson" else random.random(rows) < 1 / (1 + np.exp(-eta))
    return (x + 1) * 3.0 ** np.arange(width), y.astype(float)


def fitted(family, x, y, others=None, **options):
    features = {f"x{k}": values for k, values in enumerate(x.T)}
    table = Table.from_columns(features | (others or {}) | {"y": y})
    return fit(table, target="y", features=list(features), family=family, **options)


def reference(family, design, y, **options):
    return sm.GLM(y, design, FAMILIES[family], **options).fit(tol=1e-13)


@each_family
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_weighted_fit_matches_statsmodels(family, intercept, rows):
    (x, y), random = made_up(family, rows), np.random.default_rng(1)
    w, e = random.integers(1, 5, rows).astype(float), random.uniform(1, 9, rows) if family == "poisson" else None
    others, options = ({"w": w}, {}) if e is None else ({"w": w, "e": e}, {"exposure": "e"})
    analysis = fitted(family, x, y, others, weights="w", intercept=intercept, **options)
    ours, theirs = analysis.fit, reference(family, sm.add_constant(x) if intercept else x, y, var_weights=w, exposure=e)
    assert ours.coefficients == approx(theirs.params, rel=1e-9)
    assert analysis.std_errors == approx(theirs.bse * ours.residual_se, rel=1e-6)
    assert ours.deviance == approx(theirs.deviance, rel=1e-10)
    assert ours.residual_squares == approx(w @ theirs.resid_response**2, rel=1e-8)
    counted = reference(family, theirs.model.exog, y, freq_weights=w, exposure=e)
    assert ours.log_likelihood == approx(counted.llf, rel=1e-10)
    assert ours.moments.means[-3:] == approx(np.average(x, axis=0, weights=w))
    assert ours.moments.spreads[-3:] ** 2 == approx(np.diag(np.cov(x.T, aweights=w, ddof=0)))
    assert ours.total_squares == approx(w @ (y - np.average(y, weights=w)) ** 2)
    if intercept:
        assert ours.null_deviance == approx(reference(family, np.ones(rows), y, var_weights=w, exposure=e).deviance)
    if family == "poisson":
        assert ours.dispersion == approx(theirs.pearson_chi2 / theirs.df_resid, rel=1e-8)


@each_family
def test_a_dependent_term_is_dropped_and_stands_in_when_its_source_is_left_out(family):
    x, y = made_up(family)
    ours = fitted(family, np.column_stack([x, x[:, 0] + x[:, 1]]), y).fit
    theirs = reference(family, sm.add_constant(x), y)
    assert ours.estimates == approx([*theirs.params, np.nan], nan_ok=True)
    assert ours.deviance_with([0, 2, 3, 4]) == approx(theirs.deviance)
    assert ours.deviance_with([0, 3]) == approx(reference(family, sm.add_constant(x[:, 2]), y).deviance)
    assert ours.deviance_with([]) == approx(FAMILIES[family].deviance(y, FAMILIES[family].fitted(0 * y)))


@each_family
def test_high_powers_of_a_year_fit_as_well_as_those_of_the_centred_year(family):
    x, y = made_up(family, width=1)
    years = np.round(2000 + 8 * x)
    analysis, theirs = fitted(family, years, y, degree=5), reference(family, np.vander(years[:, 0] / 8 - 251, 6), y)
    assert analysis.fit.deviance == approx(theirs.deviance, rel=1e-8)
    assert analysis.fit.coefficients[-1] == approx(theirs.params[0] / 8**5, rel=1e-6)
    assert analysis.std_errors[-1] == approx(theirs.bse[0] / 8**5 * analysis.fit.residual_se, rel=1e-6)


@pytest.mark.parametrize("far", [1e3, 999_999, 999_999_999])
def test_a_far_row_on_its_own_side_changes_nothing(far):
    x, y = made_up("logistic", width=1, seed=3)
    theirs = reference("logistic", sm.add_constant(x), y)
    analysis = fitted("logistic", np.vstack([x, [far]]), np.append(y, theirs.params[1] > 0))
    assert analysis.estimates == approx(theirs.params, rel=1e-8)
    assert analysis.std_errors == approx(theirs.bse, rel=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
def test_counts_over_many_orders_of_size_converge(intercept):
    x = np.linspace(0, 25, 60)[:, None]
    y = np.random.default_rng(0).poisson(np.exp(x[:, 0])).astype(float)
    assert fitted("poisson", x, y, intercept=intercept).estimates[-1] == approx(1, abs=1e-4)


def test_a_small_group_unlike_the_rest_gets_its_own_log_odds():
    group, y = np.zeros((2, 30_000))
    group[1:11], y[2:14] = 1, 1
    assert fitted("logistic", group[:, None], y).estimates == approx(np.log([3 / 29_987, 9 * 29_987 / 3]))


@each_family
def test_other_coefficients_have_their_own_deviance(family):
    x, y = made_up(family)
    ours = fitted(family, x, y).fit
    means = FAMILIES[family].fitted(sm.add_constant(x) @ ours.coefficients / 2)
    assert replace(ours, coefficients=ours.coefficients / 2).deviance == approx(FAMILIES[family].deviance(y, means))


@each_family
def test_variance_inflation_is_that_of_the_coefficients_correlations(family):
    x, y = made_up(family)
    x[:, 1] += 4 * x[:, 0]
    covariance = reference(family, sm.add_constant(x), y).cov_params()[1:, 1:]
    assert fitted(family, x, y).fit.vif[1:] == approx(np.diag(np.linalg.inv(covariance)) * np.diag(covariance))


def scikit_ridge(family, x, y, strength):
    """Its predictions for other rows."""
    centre, scale = x.mean(axis=0), x.std(axis=0)
    if family == "poisson":
        model = PoissonRegressor(alpha=strength, solver="newton-cholesky", tol=1e-12).fit((x - centre) / scale, y)
        return lambda rows: model.predict((rows - centre) / scale)
    model = LogisticRegression(C=1 / (strength * len(y)), solver="newton-cholesky", tol=1e-12)
    model.fit((x - centre) / scale, y)
    return lambda rows: model.predict_proba((rows - centre) / scale)[:, 1]


@each_family
def test_ridge_and_its_held_out_errors_match_scikit_learn(family):
    x, y = made_up(family, 120)
    analysis = fitted(family, x, y, penalty="ridge")
    strength, folds, means = analysis.fit.strength, Folds.of(analysis.design, None), np.zeros(len(y))
    assert analysis.fitted == approx(scikit_ridge(family, x, y, strength)(x), rel=1e-8)
    for rows in folds.rows:
        means[rows] = scikit_ridge(family, np.delete(x, rows, 0), np.delete(y, rows), strength)(x[rows])
    expected = FAMILIES[family].deviance(y, means) / len(y), np.sqrt(np.mean((y - means) ** 2))
    assert analysis.fit.validated(analysis.design, folds) == approx(expected, rel=1e-8)
    assert analysis.path.errors.min() == approx(expected[0], rel=1e-5)


@each_family
def test_held_out_errors_without_a_penalty_match_statsmodels(family):
    x, y = made_up(family, 120)
    analysis, design, means = fitted(family, x, y), sm.add_constant(x), np.zeros(len(y))
    folds = Folds.of(analysis.design, None, 4)
    for rows in folds.rows:
        means[rows] = reference(family, np.delete(design, rows, 0), np.delete(y, rows)).predict(design[rows])
    assert analysis.fit.validated_rmse(analysis.design, folds) == approx(np.sqrt(np.mean((y - means) ** 2)))


@each_family
@pytest.mark.parametrize("intercept", [True, False])
def test_the_lasso_meets_its_optimality_conditions_with_more_terms_than_rows(family, intercept):
    x, y = made_up(family, 20, 4)
    x = np.column_stack([x, x[:, 0], np.random.default_rng(2).normal(size=(20, 20))])
    w = np.linspace(1, 3, 20)
    analysis = fitted(family, x, y, {"w": w}, penalty="lasso", strength=0.03, intercept=intercept, weights="w")
    w /= w.sum()
    z = x - intercept * (w @ x)
    descent, slopes = (w * (y - analysis.fitted)) @ z / np.sqrt(w @ z**2), analysis.fit.coefficients[intercept:]
    assert 0 < np.count_nonzero(slopes) < len(slopes)
    assert descent[slopes != 0] == approx(0.03 * np.sign(slopes[slopes != 0]))
    assert np.abs(descent).max() <= 0.03 + 1e-9
    assert not intercept or w @ analysis.fitted == approx(w @ y)


@each_family
@pytest.mark.parametrize(("rows", "intercept"), [(600, True), (600, False), (40_000, True)])
def test_a_category_of_many_levels_matches_its_columns_of_zeros_and_ones(family, rows, intercept):
    (x, y), levels = made_up(family, rows, 1), np.arange(rows) % 10
    table = Table.from_columns({"x": x[:, 0], "zone": [f"z{level}" for level in levels], "y": y})
    options = {"target": "y", "features": ["x", "zone"], "family": family, "intercept": intercept}
    dummies = np.column_stack([x, np.eye(10)[levels, int(intercept) :]])
    analysis, theirs = fit(table, **options), reference(family, sm.add_constant(dummies) if intercept else dummies, y)
    assert analysis.estimates == approx(theirs.params)
    assert analysis.std_errors == approx(theirs.bse * analysis.fit.residual_se)
    assert analysis.fit.moments.spreads[-9:] == approx(0.3)
    if intercept and rows < 1000:
        ridge = fit(table, **options, penalty="ridge", strength=0.1)
        assert ridge.fitted == approx(scikit_ridge(family, dummies, y, 0.1)(dummies))


@each_family
def test_a_light_row_that_is_missed_by_far_still_pulls(family):
    (x, y), w = made_up(family, width=1, seed=3), np.append(np.ones(300), 1e-4)
    slope = reference(family, sm.add_constant(x), y).params[1]
    x, y = np.vstack([x, [-200 / slope]]), np.append(y, 1)
    analysis = fitted(family, x, y, {"w": w}, weights="w")
    assert (w * analysis.residuals) @ sm.add_constant(x) == approx([0, 0], abs=1e-9)


def test_weights_of_very_different_sizes_reach_the_maximum():
    x, sides = np.append(np.linspace(-1, 1, 6), -0.9)[:, None], np.array([-1, -1, -1, 1, 1, 1, 1])
    w = np.array([3, 1, 4, 1, 5, 9, 1e-30])
    estimates = fitted("logistic", x, (sides + 1) / 2, {"w": w}, weights="w").estimates
    pulls = w * sides / (1 + np.exp(sm.add_constant(x) @ estimates * sides))
    assert pulls @ sm.add_constant(x) / w[-1] == approx([0, 0], abs=1e-6)
