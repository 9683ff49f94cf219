"""Effects, headlines and comparisons of every family and kind of term, against statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from engine import Table, fit
from engine.analysis.analysis import analyse
from engine.analysis.comparison import LEAVE_ONE_OUT, compare
from engine.analysis.rivals import rivals
from engine.model.cross_validation import fold_numbers
from engine.output.explanation import effect_records, effect_table, sentences
from engine.output.headline import fit_in_brief, typical_error


@pytest.fixture(scope="module")
def data():
    random, rows = np.random.default_rng(0), 400
    x, z, t = random.normal(0, 2, rows), random.uniform(1, 9, rows), random.uniform(1, 5, rows)
    g = random.integers(0, 2, rows)
    eta = 0.5 * x - 0.4 * np.log(z) + 0.7 * g
    targets = {
        "price": np.exp(5 + eta + 0.3 * random.normal(size=rows)),
        "won": 1.0 * (random.random(rows) < 1 / (1 + np.exp(-eta))),
        "n": 1.0 * random.poisson(t * np.exp(eta)),
    }
    gappy = np.where(random.random(rows) < 0.2, np.nan, x)
    return pd.DataFrame({"x": x, "z": z, "t": t, "g": 1.0 * g, "gappy": gappy, **targets})


def analysed(data, formula, **options):
    return fit(Table.from_columns({name: data[name].to_numpy() for name in data}), formula=formula, **options)


def records(analysis):
    return {record["feature"]: record for record in effect_records(analysis)}


def test_average_effects_are_statsmodels_marginal_effects(data):
    analysis, peer = (
        analysed(data, "won ~ x + z + g", family="logistic"),
        smf.logit("won ~ x + z + g", data).fit(disp=0),
    )
    ours, margins = records(analysis), peer.get_margeff(dummy=True)
    assert [ours[name]["marginal"] for name in "xz"] == approx(margins.margeff[:2])
    assert [ours[name]["marginal_error"] for name in "xz"] == approx(margins.margeff_se[:2], rel=1e-5)
    assert [ours["g"][f"points{end}"] for end in ("_low", "_high")] == approx(100 * margins.conf_int()[2], rel=1e-5)
    points = 100 * (peer.predict(data.assign(x=data.x + 2)) - peer.predict(data)).mean()
    ratios = np.exp(2 * np.array([peer.params.x, *peer.conf_int().loc["x"]]))
    assert (ours["x"]["to"], ours["x"]["points"]) == (2, approx(points))
    assert effect_table(analysis).rows[0][-3:] == approx(ratios)
    assert sentences(analysis)[0].startswith(f"Where “x” is 2 higher, the chance of “won = 1” is {points:.1f} perc")
    assert "The odds ratio is {:.2f} ({:.2f} to {:.2f}).".format(*ratios) in sentences(analysis)[0]
    assert sum(analysis.importances.values()) == approx(peer.prsquared)
    (no, _wrong), (_missed, yes) = peer.pred_table()
    assert typical_error(analysis) == f"Right for {(no + yes) / 400:.1%} of the rows"
    assert analysis.equation(analysis.fit).startswith("logit(P(won = 1)) = ")


def test_counts_are_told_in_percent_and_the_exposure_has_no_effect_of_its_own(data):
    analysis = analysed(data, "n ~ x + g", family="poisson", exposure="t")
    peer, ours = smf.poisson("n ~ x + g", data, exposure=data.t).fit(disp=0), records(analysis)
    assert list(ours) == ["x", "g"]
    assert (ours["g"]["ratio"], ours["g"]["percent"]) == approx((np.exp(peer.params.g), 100 * np.expm1(peer.params.g)))
    assert "% higher" in ours["g"]["sentence"]
    assert analysis.equation(analysis.fit).startswith("log(n / t) = ")


def test_a_log_targets_typical_error_is_in_its_own_units(data):
    analysis, peer = analysed(data, "log(price) ~ x + g"), smf.ols("np.log(price) ~ x + g", data).fit()
    assert (
        typical_error(analysis)
        == f"Typically off by {np.sqrt(((data.price - np.exp(peer.predict())) ** 2).mean()):.3g}"
        f" ({np.expm1(np.sqrt(np.mean(peer.resid**2))):.0%})"
    )
    assert fit_in_brief(analysis).startswith(f"R² {peer.rsquared:.3g} (log scale) ·")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x:z", "x:z"),
        ("x + x:z:g", "x + x:z:g"),
        ("z + log(z) + x", "z + np.log(z) + x"),
        ("z^2 + g", "I(z**2) + g"),
        ("spline(z, 2) + category(g):x", "cr(z, knots=[z.median()], constraints='center') + C(g):x"),
    ],
)
def test_an_effect_is_the_mean_difference_when_every_row_is_moved(data, ours, theirs):
    peer = smf.ols(f"np.log(price) ~ {theirs}", data).fit()
    found = effect_records(analysed(data, f"log(price) ~ {ours}"))
    assert {record["feature"] for record in found} == set("xzg") & set(ours.replace("log", "").replace("category", ""))
    for record in found:
        name = record["feature"]
        base = data[name] if record["step"] == "difference" else 0
        before, after = (peer.predict(data.assign(**{name: base + float(record[end])})) for end in ("from", "to"))
        assert record["percent"] == approx(100 * np.expm1((after - before).mean()))


def test_a_lag_and_a_blank_have_effects_of_their_own(data):
    blank, filled = data.gappy.isna(), data.gappy.fillna(data.gappy[1:].mean())
    frame = data.assign(filled=filled, blank=1.0 * blank, before=data.z.shift())[1:]
    peer = smf.logit("won ~ filled + blank + z + before", frame).fit(disp=0)
    dropping = analysed(data, "won ~ gappy + z + lag(z, 1)", family="logistic")
    ours = records(analyse(dropping.table, replace(dropping.spec, missing="fill")))
    assert ours["lag(z, 1)"]["change"] == approx(peer.params.before * ours["lag(z, 1)"]["to"])
    assert ours["blank(gappy)"]["odds_ratio"] == approx(np.exp(peer.params.blank))
    assert "“gappy” is blank rather than at its mean" in ours["blank(gappy)"]["sentence"]
    given = frame[frame.blank == 0]
    moved = given.assign(filled=given.filled + ours["gappy"]["to"])
    assert ours["gappy"]["points"] == approx(100 * (peer.predict(moved) - peer.predict(given)).mean())


def held_out(data, predict, folds):
    numbers = fold_numbers(len(data), folds) if folds else np.arange(len(data))
    return pd.concat(predict(data[numbers != k], data[numbers == k]) for k in np.unique(numbers)).sort_index()


@pytest.mark.parametrize("folds", [5, LEAVE_ONE_OUT])
def test_a_log_target_is_ranked_against_a_plain_one_in_the_targets_units(data, folds):
    data = data[:30]
    plain = analysed(data, "price ~ x", weights="t")
    comparison = compare(plain.table, [("plain", plain.spec), ("log", replace(plain.spec, log_target=True))], folds)

    def peer(rows):
        return sm.WLS(np.log(rows.price), np.vander(rows.x, 2), rows.t).fit()

    predicted = held_out(data, lambda rows, new: pd.Series(peer(rows).predict(np.vander(new.x, 2)), new.index), folds)
    logged = comparison.entries[1]
    assert logged.validated_rmse == approx(np.average((data.price - np.exp(predicted)) ** 2, weights=data.t) ** 0.5)
    assert logged.aic == approx(peer(data).aic + 2 * np.log(data.price).sum())
    assert np.isnan(logged.adjusted_r_squared) and comparison.best is logged


def test_yes_or_no_is_ranked_by_log_loss_and_counts_by_their_error(data):
    analysis = analysed(data, "won ~ x", family="logistic")
    rival = analysed(data, "won ~ z", family="logistic").spec
    comparison = compare(analysis.table, [("z", rival), ("x", analysis.spec)], 5)
    chances = held_out(data, lambda rows, new: smf.logit("won ~ x", rows).fit(disp=0).predict(new), 5)
    fitted = -smf.logit("won ~ x", data).fit(disp=0).llf / len(data)
    assert comparison.best.errors == approx((fitted, -np.log(np.where(data.won, chances, 1 - chances)).mean()))

    plain = analysed(data, "n ~ x")
    counts = compare(plain.table, [("plain", plain.spec), ("counts", replace(plain.spec, family="poisson"))], 5).best
    means = held_out(data, lambda rows, new: smf.poisson("n ~ x", rows).fit(disp=0).predict(new), 5)
    assert counts.validated_rmse == approx(((data.n - means) ** 2).mean() ** 0.5) and np.isnan(counts.aic)


def test_a_models_name_has_its_products_and_a_lagged_column_is_tried_alone_once(data):
    analysis = analysed(data, "log(price) ~ x + lag(x, 1) + z + x:z")
    assert rivals("pinned", analysis, ())[0][0] == "(1) log(price) ~ x + lag(x, 1) + z + x:z (current)"
    assert [name for name, _spec in rivals("features", analysis, ())] == ["all together", "x", "z"]


@pytest.mark.parametrize(("term", "count"), [("clip(x)", 1), ("spline(clip(x), 3)", 2)])
def test_a_clipped_line_is_told_once_and_a_curve_in_stretches(term, count):
    x = np.linspace(0, 10, 60)
    analysis = fit(Table.from_columns({"x": x, "y": x**2 + np.sin(7 * x)}), formula=f"y ~ {term}")
    assert len(analysis.effects) == count
