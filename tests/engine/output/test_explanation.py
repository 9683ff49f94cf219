"""Effects against statsmodels' contrasts, and the sentences that are made of them. The data is made up."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine.analysis.analysis import analyse
from engine.data.read.formats import ReadOptions
from engine.data.read.frames import read_frame
from engine.model.spec import Feature, ModelSpec
from engine.output.answers import Outcome, as_text
from engine.output.explanation import effect_bars, sentences
from engine.python.interface import fit
from engine.text.translation import use_language


@pytest.fixture
def data():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "area": random.uniform(30, 130, 200),
            "age": random.integers(1, 40, 200).astype(float),
            "lift": random.integers(0, 2, 200).astype(float),
            "zone": random.choice(["a", "b", "c"], 200, p=[0.1, 0.6, 0.3]),
            "noise": random.normal(size=200),
            "w": random.uniform(0.5, 3, 200),
        }
    )
    curve = 0.4 * (frame.age - 20) ** 2 + 90 * (frame.zone == "c")
    return frame.assign(price=500 + 9 * frame.area + 60 * frame.lift + curve + random.normal(0, 30, 200))


def analysis_of(columns, features, **options):
    """The last column is the target. `features` gives each feature's options."""
    table = read_frame({name: list(columns[name]) for name in columns}, ReadOptions()).table
    chosen = tuple(Feature(table.named(name).id, **own) for name, own in features.items())
    options |= {"weights": table.named("w").id} if "weights" in options else {}
    return analyse(table, ModelSpec(table.columns[-1].id, chosen, **options))


def said(columns, **options):
    return sentences(analysis_of(columns, {name: {} for name in list(columns)[:-1]}, **options))


PLAIN = {"area": {}, "lift": {}, "zone": {}}


@pytest.mark.parametrize(
    ("formula", "features", "options"),
    [
        ("area + lift + zone", PLAIN, {}),
        ("area + lift + zone", PLAIN, {"errors": "hc3", "level": 0.9}),
        ("area + lift + zone - 1", PLAIN, {"intercept": False}),
        ("np.log(area) + age + I(age**2) + I(age**3)", {"area": {"log": True}, "age": {"degree": 3}}, {}),
        ("np.log(area) + I(np.log(area)**2)", {"area": {"log": True, "degree": 2}}, {}),
        ("(area + lift + zone)**2", PLAIN, {"interactions": True}),
        ("(area + lift + zone)**2", PLAIN, {"interactions": True, "weights": True}),
        ("np.log(area) * age + I(age**2)", {"area": {"log": True}, "age": {"degree": 2}}, {"interactions": True}),
    ],
)
def test_each_effect_is_the_mean_contrast_that_statsmodels_finds(data, formula, features, options):
    weights = data.w if "weights" in options else np.ones(len(data))
    robust = "HC3" if "errors" in options else "nonrobust"
    peer = smf.wls(f"price ~ {formula}", data, weights=weights).fit(cov_type=robust, use_t=True)
    effects = Outcome(analysis_of(data, features, **options)).record()["effects"]
    assert {effect["feature"] for effect in effects} == set(features)
    for effect in effects:
        name, ends = effect["feature"], (effect["from"], effect["to"])
        moved = {"difference": lambda x, by: x + by, "ratio": lambda x, by: x * by}.get(
            effect["step"], lambda _, to: to
        )
        before, after = (data.assign(**{name: moved(data[name], end)}) for end in ends)
        rows = [peer._transform_predict_exog(frame)[0] for frame in (before, after)]
        test = peer.t_test(np.average(rows[1] - rows[0], axis=0, weights=weights))
        expected = test.effect[0], *test.conf_int(1 - options.get("level", 0.95))[0]
        assert (effect["change"], effect["low"], effect["high"]) == approx(expected, rel=1e-7)


def test_the_sentences_lead_with_what_matters_and_round_to_the_interval(data):
    peer = smf.ols("price ~ area + lift + C(zone, Treatment('b')) + noise", data).fit()
    margins = peer.conf_int()[1] - peer.params
    area, *middle, noise = sentences(analysis_of(data, {"noise": {}} | PLAIN))
    lift, zone = sorted(middle)
    level = "C(zone, Treatment('b'))[T.c]"
    assert area == (
        f"Where “area” is 30 higher, “price” is {30 * peer.params.area:.1f} higher, "
        f"give or take {30 * margins.area:.1f}, other things equal."
    )
    assert zone.startswith(f"Where “zone” is “c” rather than “b”, “price” is {peer.params[level]:.0f} higher")
    assert lift.startswith(f"Where “lift” is 1 rather than 0, “price” is {peer.params.lift:.0f} higher")
    assert noise.startswith("Where “noise” is 1 higher, the data cannot tell whether “price” is higher or lower (−")


def test_what_matters_does_not_depend_on_where_zero_lies_in_a_product(data):
    centred = data[["area", "age", "price"]] - data[["area", "age", "price"]].mean()
    peer = smf.ols("price ~ area * age", centred).fit()
    shares = peer.params * (peer.model.exog.T @ centred.price) / peer.centered_tss
    expected = [max(0, shares[name] + shares["area:age"] / 2) for name in ("area", "age")]
    analysis = analysis_of(data.assign(age=data.age + 45_000), {"area": {}, "age": {}}, interactions=True)
    assert list(analysis.importances.values()) == approx(expected, abs=1e-8)


def test_a_chosen_reference_is_kept(data):
    bars = effect_bars(analysis_of(data, {"zone": {"reference": "a"}})).bars
    assert {bar.step for bar in bars} == {"a → b", "a → c"}


def test_a_curve_that_turns_is_told_on_both_sides(data):
    _area, age = sentences(analysis_of(data, {"area": {}, "age": {"degree": 2}}))
    assert re.match(
        r"Where “age” is 20 rather than \d+, “price” is \d+ lower.* From 20 to \d+, the difference is \+", age
    )


def test_a_logged_target_is_told_in_percent(data):
    plain = analysis_of(data, {"area": {"log": True}})
    peer = smf.ols("np.log(price) ~ np.log(area)", data).fit()
    change, low, high = 100 * (1.5 ** np.array([peer.params.iloc[1], *peer.conf_int().iloc[1]]) - 1)
    analysis = analyse(plain.table, replace(plain.spec, log_target=True))
    assert sentences(analysis) == [
        f"Where “area” is 50% higher, “price” is {change:.3g}% higher (between {low:.1f}% and {high:.1f}%)."
    ]
    assert effect_bars(analysis).axis == "Difference in “price” (%)"


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (["10%", "20%", "30%"], ["$9", "$7", "$5"], "Where “x” is 8 percentage points higher, “y” is $1.6 lower."),
        (
            ["10 m²", "20 m²", "30 m²"],
            ["1%", "2%", "3%"],
            "Where “x” is 8 m² higher, “y” is 0.8 percentage points higher.",
        ),
        (["2024-01-01", "2024-01-11", "2024-01-21"], [1, 2, 3], "Where “x” is 8 days later, “y” is 0.8 higher."),
        (["2000-01-01", "2004-01-01", "2008-01-01"], [0, 4, 8], "Where “x” is 3 years later, “y” is 3 higher."),
        (
            [f"2024-01-01 {hour}:00" for hour in (10, 14, 18)],
            [0, 4, 8],
            "Where “x” is 3 hours later, “y” is 3 higher.",
        ),
        ([1, 2, 3], ["2024-01-21", "2024-01-11", "2024-01-01"], "Where “x” is 1 higher, “y” is 10 days earlier."),
        (["false", "true", "true"], [1, 3, 3], "Where “x” is true rather than false, “y” is 2 higher."),
        ([2019, 2020, 2020], [1, 3, 3], "Where “x” is 2020 rather than 2019, “y” is 2 higher."),
        ([1, 2, 3], [5, 5, 5], "Where “x” is 1 higher, “y” is no different."),
    ],
)
def test_steps_and_changes_are_in_the_columns_own_units(x, y, expected):
    assert said({"x": x, "y": y}) == [expected]


def test_a_penalty_has_no_interval_and_the_lasso_no_effect_of_noise(data):
    analysis = analysis_of(data, {"area": {}, "noise": {}}, penalty="lasso", strength=40.0)
    change = 30 * (np.polyfit(data.area, data.price, 1)[0] - 40 / data.area.std(ddof=0))
    assert sentences(analysis) == [
        f"Where “area” is 30 higher, “price” is {change:.0f} higher, other things equal.",
        "Where “noise” is 1 higher, “price” is no different, other things equal.",
    ]
    assert "95%" not in as_text(Outcome(analysis))


def test_what_cannot_be_held_equal_is_named(data):
    columns = {"area": data.area, "twice": 2 * data.area, "lift": data.lift, "price": data.price}
    area, lift = said(columns)
    assert area.endswith("The exception is “twice”, which always changes with it and is counted in.")
    assert lift.endswith("other things equal.")
    assert "moves too closely" in said(columns | {"twice": data.area + data.noise / 100})[0]
    assert (
        "it varies with “lift”" in said({name: data[name] for name in ("area", "lift", "price")}, interactions=True)[0]
    )


def test_the_sentences_in_japanese():
    use_language("ja")
    columns = {"面積": [10, 20, 30, 40], "駅": ["北", "南", "南", "北"], "価格": [100, 250, 350, 400]}
    assert said(columns) == [
        "他の条件が同じなら、「面積」が 10 増えると、「価格」は約 100 増える傾向があります。",
        "他の条件が同じなら、「駅」が「南」だと、「北」に比べて「価格」は約 50 増える傾向があります。",
    ]


@pytest.mark.parametrize("partner", ["lift", "C(lift)"])
def test_an_effect_that_a_product_hides_is_told_at_both_values_of_the_partner(data, partner):
    data["y"] = data.area * (data.lift - data.lift.mean()) + 30 * data.noise
    peer = smf.ols("y ~ area * lift", data).fit().params
    (effect,) = (each for each in fit(data, f"y ~ area * {partner}").to_dict()["effects"] if each["feature"] == "area")
    found = re.search(r"depends on “lift”.* is −(.*) where “lift” is 0, and \+(.*) where it is 1", effect["sentence"])
    assert [*map(float, found.groups())] == approx([-30 * peer.area, 30 * (peer.area + peer["area:lift"])], abs=0.051)


def test_a_small_whole_number_steps_by_one(data):
    columns = {"years": data.age // 4, "age": data.age, "sixes": data.area // 1 % 4 * 6, "price": data.price}
    steps = {each["feature"]: each["to"] for each in fit(columns).to_dict()["effects"]}
    assert steps == {"years": 1, "age": 10, "sixes": 7}


def test_five_features_are_told_though_they_curve_or_have_blanks(data):
    data.loc[abs(data.area - data.area.mean()) < 3, "area"] = np.nan
    formula = "price ~ poly(area, 2) + poly(age, 2) + zone + lift + noise"
    told = [
        re.split("[“”]", line)[1] for line in repr(fit(data, formula, missing="fill")).splitlines() if "Where" in line
    ]
    assert sorted(told) == ["age", "area", "lift", "noise", "zone"]
