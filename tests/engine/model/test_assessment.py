import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from engine import Table, fit
from engine.analysis.diagnostic_points import residual_scatters
from engine.from_options import requested_outcome
from engine.output.answers import Outcome
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.project import Project


def fits(family, seed, **options):
    """Odd seeds give few distinct rows, and so tied probabilities; seeds above 1 give weights."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 3, (400, 2)).astype(float) if seed % 2 else random.normal(size=(400, 2))
    eta, time, weights = x @ [0.8, -0.4] - 0.2, random.uniform(1, 3, 400), random.integers(1, 4, 400) ** (seed > 1)
    y = random.binomial(1, 1 / (1 + np.exp(-eta))) if family == "logistic" else random.poisson(time * np.exp(eta))
    table = Table.from_columns({"a": x[:, 0], "b": x[:, 1], "w": weights * 1.0, "time": time, "y": y * 1.0})
    options |= {"weights": "w"} if seed > 1 else {}
    if family == "logistic":
        model = sm.GLM(y, sm.add_constant(x), sm.families.Binomial(), var_weights=weights)
    else:
        model = sm.GLM(y, sm.add_constant(x), sm.families.Poisson(), exposure=time, var_weights=weights)
        options["exposure"] = "time"
    return fit(table, features=["a", "b"], family=family, **options), model.fit(tol=1e-12), y, weights


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_the_figures_of_fit_agree_with_statsmodels(family, seed):
    analysis, theirs, _y, _weights = fits(family, seed)
    record = Outcome(analysis, with_diagnostics=True).record()
    dispersion = theirs.pearson_chi2 / theirs.df_resid if family == "poisson" else np.nan
    ratio = (theirs.null_deviance - theirs.deviance) / np.fmax(dispersion, 1)
    ours = [record[key] for key in ("deviance", "null_deviance", "dispersion", "chi_squared")]
    assert ours == approx([theirs.deviance, theirs.null_deviance, dispersion, ratio], nan_ok=True)
    assert np.isnan([record[key] for key in ("f", "residual_se", "adjusted_r_squared")]).all()
    assert record["diagnostics"]["jarque_bera"] is None
    slopes = theirs.cov_params()[1:, 1:]
    assert analysis.fit.vif[1:] == approx(np.diag(slopes) * np.diag(np.linalg.inv(slopes)))
    if seed < 2:
        distances = theirs.get_influence().cooks_distance[0] / np.fmax(dispersion, 1)
        assert analysis.diagnostics.influence.cooks_distances == approx(distances, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_auc_and_the_confusion_table_agree_with_scikit_learn(seed):
    analysis, theirs, y, weights = fits("logistic", seed)
    chances = theirs.fittedvalues.round(12)
    assert analysis.ranking.auc == approx(metrics.roc_auc_score(y, chances, sample_weight=weights))
    false, true, _thresholds = metrics.roc_curve(y, chances, sample_weight=weights, drop_intermediate=False)
    assert np.array(analysis.ranking.roc()[1:])[:, ::-1] == approx(np.array([false, true]))
    for threshold in (0.3, 0.5, chances[0]):
        found, called = analysis.ranking.confusion(threshold), chances >= threshold
        counts = metrics.confusion_matrix(y, called, sample_weight=weights).ravel()
        assert [found.true_no, found.false_yes, found.false_no, found.true_yes] == approx(counts)
        rates = metrics.precision_recall_fscore_support(y, called, sample_weight=weights, zero_division=np.nan)
        ours = [found.negative_predictive_value, found.precision, found.specificity, found.sensitivity]
        assert ours == approx([*rates[0], *rates[1]], nan_ok=True)
        assert found.accuracy == approx(metrics.accuracy_score(y, called, sample_weight=weights))


def test_calibration_is_by_tenths_of_the_rows():
    analysis, theirs, y, _weights = fits("logistic", 0)
    order, groups = np.argsort(theirs.fittedvalues), analysis.ranking.calibration()
    expected, events = (values[order].reshape(10, 40).sum(axis=1) for values in (theirs.fittedvalues, y))
    assert np.array([groups.predicted, groups.observed]) == approx(np.array([expected, events]) / 40)
    assert np.array(groups.limits(1.959964)) == approx(np.array(proportion_confint(events, 40, method="wilson")))
    statistic = ((events - expected) ** 2 * (1 / expected + 1 / (40 - expected))).sum()
    assert groups.hosmer_lemeshow()[0] == approx(statistic)


def test_the_test_of_scatter_is_statsmodels_with_the_leverages_added():
    analysis, theirs, y, _weights = fits("poisson", 0)
    poisson = sm.Poisson(y, theirs.model.exog, offset=theirs.model.exposure).fit(disp=0)
    means, dean = theirs.fittedvalues, poisson.get_diagnostic().test_dispersion().statistic[1]
    correction = theirs.get_hat_matrix_diag() @ means / np.sqrt(2 * means @ means)
    assert analysis.diagnostics.counts.scatter_z == approx(dean + correction, abs=1e-5)


def test_a_fit_sorts_nothing_until_it_is_asked_to():
    analysis = fits("logistic", 0)[0]
    assert np.isfinite(analysis.std_errors).all() and not analysis.problems
    assert "ranking" not in vars(analysis)


def test_a_log_target_plots_the_residuals_of_the_logarithm():
    x = np.arange(1.0, 21)
    y = np.exp(0.2 * x + np.sin(x) / 5)
    residuals, actual, *_others = residual_scatters(fit(Table.from_columns({"x": x, "y": y}), log=["y"]))
    assert residuals.y == approx(sm.OLS(np.log(y), sm.add_constant(x)).fit().resid)
    assert actual.y == approx(y)


def test_the_project_keeps_its_threshold_and_the_option_overrides_it(tmp_path):
    analysis, theirs, y, _weights = fits("logistic", 0)
    save_project(tmp_path / "a.planefit", Project(analysis.table, analysis.spec, threshold=0.3))
    opened = load_project(tmp_path / "a.planefit")
    for options, threshold in (({}, 0.3), ({"threshold": 0.7}, 0.7)):
        found = requested_outcome(opened, options).record()["classification"]
        assert (found["threshold"], found["true_yes"]) == (threshold, y[theirs.fittedvalues >= threshold].sum())
    with pytest.raises(Refusal, match="yes or no"):
        requested_outcome(opened, {"threshold": 0.7, "family": "linear"})


def test_rows_sorted_by_outcome_have_no_durbin_watson():
    x, y = np.random.default_rng(0).normal(size=40), np.arange(40.0)
    assert np.isnan(fit(Table.from_columns({"x": x, "y": y // 20})).residual_tests["durbin_watson"]).all()
    assert fit(Table.from_columns({"x": x, "y": y // 10 % 2})).diagnostics.durbin_watson < 1
