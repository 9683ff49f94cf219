"""Every statistic against statsmodels or scikit-learn, on seeded random designs."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from engine import Table, descend, fit, read_table
from engine.analysis.comparison import LEAVE_ONE_OUT, compare
from engine.analysis.diagnostic_points import residual_scatters
from engine.analysis.rivals import rivals
from engine.analysis.scatter_matrix import scatter_matrix
from engine.model.cross_validation import fold_numbers
from engine.problems import Refusal
from engine.progress import listener

seeds = st.integers(0, 2**32)


def shops(seed, rows=60):
    """A table with blanks, a category, weights, a dependent column and two forecast rows, and its clean design."""
    random = np.random.default_rng(seed)
    a, b, w = random.normal(50, 10, rows), random.uniform(1, 9, rows), random.uniform(0.5, 3, rows)
    region = random.permutation(np.resize(["west", "east", "north"], rows))
    y = 3 + 0.2 * a - b + 2 * (region == "west") + random.normal(size=rows) * np.sqrt(b)
    a[1] = y[-2:] = np.nan
    table = Table.from_columns({"a": a, "b": b, "sum": a + b, "region": region, "w": w, "y": y})
    return table, np.column_stack([np.ones(rows), a, b, region == "north", region == "west"]), y, w, ~np.isnan(a + y)


FEATURES, KEPT = ["a", "b", "sum", "region"], [0, 1, 2, 4, 5]


@given(
    seeds, st.sampled_from([30, 9000]), st.booleans(), st.sampled_from(["classic", "hc3"]), st.sampled_from([0.8, 0.95])
)
def test_inference_and_forecasts(seed, rows, weighted, errors, level):
    table, x, y, w, used = shops(seed, rows)
    w = w if weighted else np.ones(rows)
    analysis = fit(table, features=FEATURES, weights="w" if weighted else None, errors=errors, level=level)
    model = sm.WLS(y[used], x[used], w[used])
    classic, theirs, ours = (
        model.fit(),
        model.fit(cov_type="HC3" if errors == "hc3" else "nonrobust", use_t=True),
        analysis.inference,
    )

    assert np.isnan([analysis.estimates[3], ours.std_errors[3], ours.p[3]]).all()
    mine = np.array([analysis.estimates, ours.std_errors, ours.t, ours.p, *ours.limits])[:, KEPT]
    assert mine == approx(
        np.array([theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, *theirs.conf_int(1 - level).T])
    )
    assert (ours.f, ours.f_p, ours.aic, ours.bic) == approx((theirs.fvalue, theirs.f_pvalue, theirs.aic, theirs.bic))
    figures = analysis.fit.r_squared, analysis.fit.adjusted_r_squared, analysis.fit.residual_se**2
    assert figures == approx((theirs.rsquared, theirs.rsquared_adj, classic.scale))
    explained, residual, total = analysis.inference.anova
    assert explained == approx((classic.ess, classic.df_model, classic.mse_model, classic.fvalue, classic.f_pvalue))
    assert (*residual[:2], total[0]) == approx((classic.ssr, classic.df_resid, classic.centered_tss))

    frame, forecasts = theirs.get_prediction(x[-2:], weights=w[-2:]).summary_frame(1 - level), analysis.forecasts
    assert forecasts.high == approx(frame["obs_ci_upper"].to_numpy())
    assert forecasts.mean_low == approx(frame["mean_ci_lower"].to_numpy())


@given(seeds, st.booleans())
def test_diagnostics(seed, weighted):
    table, x, y, w, used = shops(seed)
    x, y, w = x[used], y[used], w[used] if weighted else np.ones(used.sum())
    analysis = fit(table, features=FEATURES, weights="w" if weighted else None)
    ours, theirs = analysis.diagnostics, sm.OLS(y * np.sqrt(w), x * np.sqrt(w)[:, None]).fit()
    influence = theirs.get_influence()
    assert ours.influence.leverages == approx(influence.hat_matrix_diag)
    assert ours.influence.standardised == approx(influence.resid_studentized_internal)
    assert ours.influence.cooks_distances == approx(influence.cooks_distance[0])
    assert ours.durbin_watson == approx(durbin_watson(theirs.resid))
    assert ours.breusch_pagan == approx(het_breuschpagan(theirs.resid, x)[:2])
    assert ours.jarque_bera == approx(jarque_bera(theirs.resid)[:2])
    if not weighted:
        assert analysis.fit.vif[KEPT[1:]] == approx([variance_inflation_factor(x, j) for j in range(1, 5)])
        assert analysis.fit.standardised[KEPT[1:]] == approx(
            sm.OLS(stats.zscore(y), stats.zscore(x[:, 1:])).fit().params
        )
        pairs = scatter_matrix(analysis, analysis.spec.feature_columns[:2])
        assert pairs.correlations == approx(np.corrcoef([*x.T[1:3], y]))
        quantiles = residual_scatters(analysis)[2].x[used]
        assert quantiles == approx(
            stats.norm.ppf((stats.rankdata(influence.resid_studentized_internal) - 0.5) / len(y))
        )


@given(seeds)
def test_without_an_intercept_everything_is_uncentred(seed):
    table, x, y, _w, used = shops(seed)
    analysis, theirs = fit(table, features=["a", "b"], intercept=False), sm.OLS(y[used], x[used, 1:3]).fit()
    ours = analysis.fit.r_squared, analysis.fit.adjusted_r_squared, analysis.inference.f, *analysis.std_errors
    assert ours == approx((theirs.rsquared, theirs.rsquared_adj, theirs.fvalue, *theirs.bse))


def test_powers_logs_products_and_a_chosen_reference():
    table, x, y, _w, used = shops(1)
    analysis = fit(
        table, features=["b", "region"], log=["b"], degree=2, interactions=True, reference={"region": "west"}
    )
    log, north, east = np.log(x[:, 2]), x[:, 3], 1 - x[:, 3] - x[:, 4]
    design, used = np.column_stack([x[:, 0], log, log**2, east, north, log * east, log * north]), ~np.isnan(y)
    assert analysis.estimates == approx(sm.OLS(y[used], design[used]).fit().params)
    assert analysis.design.encoding.names[2:6] == ["log(b)²", "region[east]", "region[north]", "log(b)×region[east]"]
    assert analysis.design.encoding.references == {"region": "west"}


def test_a_column_of_names_is_refused_as_a_category():
    table = Table.from_columns({"name": list("abcdefgg"), "y": np.arange(8)})
    with pytest.raises(Refusal, match="7 different texts in 8 rows"):
        fit(table, features=["name"])


@pytest.mark.parametrize(
    ("columns", "options", "reason"),
    [
        ({"x": [1, 2], "y": [3, 5]}, {}, "more rows"),
        ({"x": [1, 2, 3], "y": [3, 5, 7]}, {}, "perfect"),
        ({"x": [0, 0, 0, 1], "y": [3, 5, 4, 9]}, {"errors": "hc3"}, "one row alone"),
        ({"x": [1, 2, 3], "y": [3, 5, 8]}, {"penalty": "ridge", "strength": 1}, "penalty"),
    ],
)
def test_what_is_undefined_has_a_reason(columns, options, reason):
    inference = fit(Table.from_columns(columns), **options).inference
    assert np.isnan([*inference.p, inference.f]).all()
    assert reason in inference.undefined.message


def test_95_percent_intervals_cover_95_percent():
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        x = random.normal(size=(2, 11))
        mean = 1 + 2 * x[0] - x[1]
        y = mean + random.normal(size=11)
        analysis = fit(Table.from_columns({"a": x[0], "b": x[1], "y": np.append(y[:-1], np.nan)}))
        (low, high), forecasts = analysis.inference.limits, analysis.forecasts
        row, average = forecasts.low < y[-1] < forecasts.high, forecasts.mean_low < mean[-1] < forecasts.mean_high
        covered.append([low[1] < 2 < high[1], *row, *average])
    assert np.mean(covered, axis=0) == approx([0.95] * 3, abs=0.02)


def test_extrapolation_and_unseen_categories_are_marked():
    a, nan = np.arange(12.0), np.nan
    columns = {
        "a": [*a, 5, 20, 1, 5, 5],
        "b": [*(a + a % 3), 6, 21, 11, 6, 6],
        "flat": [1] * 15 + [2, 1],
        "kind": [*"xy" * 6, *"xxxxz"],
        "y": [*(a + np.sin(a)), *[nan] * 5],
    }
    analysis = fit(Table.from_columns(columns), features=["a", "b", "flat", "kind"])
    assert analysis.forecasts.extrapolated.tolist() == [False, True, True, True, False]
    assert np.isnan(analysis.forecasts.values).tolist() == analysis.forecasts.unseen.tolist() == [False] * 4 + [True]
    assert {problem.code: problem.columns for problem in analysis.problems}["unseen_category"] == ("kind",)


def pipeline(penalty, strength, rows):
    return make_pipeline(
        StandardScaler(), Ridge(strength * rows) if penalty == "ridge" else Lasso(strength, tol=1e-13, max_iter=10**6)
    )


@settings(max_examples=20)
@given(seeds, st.sampled_from(["ridge", "lasso"]), st.sampled_from([(40, 4), (20, 30)]), st.integers(5, 45))
def test_penalised_fits_and_their_validation(seed, penalty, shape, index):
    random, (rows, width) = np.random.default_rng(seed), shape
    x = (random.normal(size=shape) + random.normal(size=(rows, 1))) * 10.0 ** random.integers(-2, 3, width) + 5
    y = x[:, :3] / x[:, :3].std(axis=0) @ [1, -2, 0.5] + random.normal(size=rows)
    table = Table.from_columns({**{f"x{j}": x[:, j] for j in range(width)}, "y": y})
    chosen = fit(table, penalty=penalty)
    path = chosen.path
    strength = path.strengths[index]
    assert chosen.fit.strength == path.strengths[path.validated_rmse.argmin()]
    assert fit(table, penalty=penalty, strength=strength).fitted == approx(
        pipeline(penalty, strength, rows).fit(x, y).predict(x), abs=1e-6
    )
    predicted = cross_val_predict(pipeline(penalty, strength, rows * 0.9), x, y, cv=PredefinedSplit(fold_numbers(rows)))
    assert path.validated_rmse[index] == approx(np.sqrt(np.mean((predicted - y) ** 2)))


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
@pytest.mark.parametrize("scaling", ["standard", "range"])
def test_descent_reaches_every_kind_of_model(penalty, scaling):
    options = {"features": FEATURES, "weights": "w", "degree": 2, "penalty": penalty, "strength": 0.05}
    table = shops(2)[0]
    result = descend(table, method="nesterov", scaling=scaling, **options)
    assert result.status == "converged"
    assert result.run.fit.rmse == approx(fit(table, **options).fit.rmse)


def test_models_are_compared_on_the_same_rows():
    table, x, y, _w, used = shops(3)
    analysis = fit(table, features=["a", "b"])
    for folds, split in {LEAVE_ONE_OUT: LeaveOneOut(), 5: PredefinedSplit(fold_numbers(used.sum(), 5))}.items():
        comparison = compare(table, rivals("features", analysis, ()), folds)
        for entry, columns in zip(comparison.entries, ([1, 2], [1], [2]), strict=True):
            predicted = cross_val_predict(LinearRegression(), x[used][:, columns], y[used], cv=split)
            assert entry.validated_rmse == approx(np.sqrt(np.mean((predicted - y[used]) ** 2)))
            assert entry.aic == approx(sm.OLS(y[used], x[used][:, [0, *columns]]).fit().aic)


def test_another_target_or_other_weights_are_not_comparable():
    table = shops(4)[0]
    pinned = [fit(table, **options).spec for options in ({"features": ["b"]}, {"target": "w"}, {"weights": "w"})]
    comparison = compare(table, rivals("pinned", fit(table, features=["a"]), pinned))
    assert [bool(entry.remark) for entry in comparison.entries] == [False, False, True, True]


def test_validation_shows_the_overfitting_that_training_error_hides():
    random = np.random.default_rng(5)
    x = random.uniform(-2, 2, 30)
    table = Table.from_columns({"x": x, "y": x**3 - x + random.normal(0, 0.5, 30)})
    comparison = compare(table, rivals("degrees", fit(table), ()))
    assert (np.diff([entry.rmse for entry in comparison.entries]) < 0).all()
    validated = [entry.validated_rmse for entry in comparison.entries]
    assert validated[2] < 0.6 * validated[1]
    assert validated[2] < validated[-1]


def test_nist_standard_errors_have_13_digits(reference):
    for name, known in json.loads((reference / "nist/certified.json").read_text("utf-8")).items():
        options = {key: known[key] for key in ("target", "features", "degree", "intercept")}
        analysis = fit(read_table(reference / "nist" / known["file"]), **options)
        assert analysis.std_errors == approx(np.array(known["std_errors"], float), rel=1e-13, abs=0), name


@pytest.mark.parametrize(("start", "degree"), [(45_300, 2), (45_300, 3), (45_300, 6), (2000, 5), (1e12, 2)])
def test_powers_of_a_far_off_feature_forecast_truly_and_so_does_the_printed_equation(start, degree):
    t = np.arange(41.0)
    y = np.append(np.sin(t[:-1] / 6) * 20 + np.cos(t[:-1] * 5), np.nan)
    analysis = fit(Table.from_columns({"t": start + t, "y": y}), degree=degree)
    expected = np.polynomial.Polynomial.fit(t[:-1], y[:-1], degree)(40)
    assert analysis.forecasts.values == approx([expected], rel=1e-6)
    written = analysis.equation(analysis.fit).split("=")[1].translate(str.maketrans({"−": "-", "·": "*", ",": None}))
    for power, sign in enumerate("²³⁴⁵⁶", 2):
        written = written.replace(sign, f"**{power}")
    assert eval(written, {"t": start + 40}) == approx(expected, abs=0.05)


def test_a_level_seen_once_neither_hides_extrapolation_nor_spoils_validation():
    a = np.arange(20.0)
    columns = {
        "a": [*a, 4],
        "b": [*(a + a % 3), 8],
        "g": ["once", *"xy" * 10],
        "y": [*(a + 5 * (a % 2) + np.sin(a)), np.nan],
    }
    analysis = fit(table := Table.from_columns(columns), features=["a", "b", "g"])
    assert analysis.forecasts.extrapolated.tolist() == [True]
    assert compare(table, rivals("features", analysis, ()), LEAVE_ONE_OUT).best.name == "all together"


def test_the_target_can_be_logged():
    analysis = fit(Table.from_columns({"x": [1, 2, 3], "my y": np.exp([3, 5, 7])}), log=["my y"])
    assert (analysis.left_side, analysis.estimates) == ("log(my y)", approx([1, 2]))


def test_a_comparisons_progress_never_goes_back():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    analysis, seen = fit(Table.from_columns({"x": x, "y": x + noise})), []
    token = listener.set(seen.append)
    try:
        compare(analysis.table, rivals("degrees", analysis, ())[:3])
    finally:
        listener.reset(token)
    assert seen == sorted(seen) and set(seen) == {0, 1 / 3, 2 / 3}


def test_a_sampled_plot_keeps_the_extremes_and_opens_no_gap_before_them():
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000))
    scatter = residual_scatters(fit(Table.from_columns({"x": x, "y": x + noise})))[0]
    shown = np.sort(scatter.y[scatter.drawn])
    assert (shown[0], shown[-1]) == (scatter.y.min(), scatter.y.max())
    assert len(shown) <= 1500 and np.diff(shown[np.abs(shown) < 4]).max() < 0.2
