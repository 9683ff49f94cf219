import numpy as np
import pytest
import statsmodels.api as sm

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.output.what_if import solutions_in_words
from engine.scene.profiles import Profiles

RANDOM = np.random.default_rng(1)
LOWER, EXTRA, WEIGHT = RANDOM.uniform((50, 0, 1), (150, 10, 3), (200, 3)).T
UPPER = (LOWER - 70 + RANDOM.normal(0, 15, 200)).clip(0)
AREA = LOWER + UPPER + EXTRA
PRICE = 3 * LOWER + 2 * UPPER + RANDOM.normal(0, 10, 200)
TABLE = Table.from_columns({"area": AREA, "lower": LOWER, "upper": UPPER, "extra": EXTRA, "w": WEIGHT, "price": PRICE})


def profiles_of(features=(0, 1, 2, 3), **options):
    return Profiles(analyse(TABLE, ModelSpec(5, **options).using(features)))


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"weights": 4}, {"penalty": "ridge", "strength": 0.1}])
def test_the_others_take_their_regressions_on_what_is_set(options):
    weights = WEIGHT if "weights" in options else 1.0
    expected = [sm.WLS(x, sm.add_constant(AREA), weights).fit().params @ [1, 200] for x in (LOWER, UPPER, EXTRA)]
    assert profiles_of(**options).point({0: 200.0}, {0}) == pytest.approx([200, *expected])


def test_a_part_stops_at_the_end_of_its_range_and_the_parts_still_add_up():
    profiles = profiles_of()
    assert np.polyval(np.polyfit(AREA, UPPER, 1), 60) < 0
    point = profiles.point({0: 60.0}, {0})
    assert point[2] == 0 and point[1:].sum() == pytest.approx(60) and not profiles.forecast(point).extrapolated[0]


def test_curves_and_solving_are_those_of_the_model_of_the_set_feature_alone():
    profiles, (slope, intercept) = profiles_of(), np.polyfit(AREA, PRICE, 1)
    point = profiles.point({})
    area = next(each for each in profiles.ranked if each.index == 0)
    curve = profiles.curves(point, {0: area.axis(point[0])}, set())[0]
    middle = curve.part((curve.across > 100) & (curve.across < 220))
    assert middle.values == pytest.approx(intercept + slope * middle.across)
    found = profiles.solve(point, 0, 500.0, set())
    assert found.values == pytest.approx([(500 - intercept) / slope]) and not found.extrapolated[0]
    low, high = (profiles.forecast(profiles.point({0: float(end)}, {0})) for end in (*found.low, *found.high))
    assert [*low.high, *high.low] == pytest.approx([500, 500])


def test_holding_says_when_and_why_it_extrapolates():
    profiles = profiles_of()
    assert profiles.holding_extrapolates and not profiles_of((1, 2, 3)).holding_extrapolates
    point = profiles.point({1: 140.0})
    assert "“extra”, worked out from other features" in profiles.extrapolation_in_words(point)
    lower = next(each for each in profiles.ranked if each.index == 1)
    found = profiles.solve(point, 1, float(profiles.forecast(point).values[0]))
    assert "That is an extrapolation" in solutions_in_words(profiles.analysis, lower.basis, lower.span, found)
