"""A what-if is a row that could exist, however many ways the model reads a column. The data is made up."""

import numpy as np
import pytest
from pytest import approx

from engine import Table, fit
from engine.scene.profiles import Profiles

RANDOM = np.random.default_rng(0)
N = np.array([1.0, 2, 4] * 12 + [7, 9, np.nan, np.nan, np.nan])
TABLE = Table.from_columns({"n": N, "y": np.nan_to_num(N) + RANDOM.normal(size=len(N))})


def test_setting_a_number_that_was_blank_gives_it_that_value():
    analysis = fit(TABLE, formula="y ~ n", missing="fill")
    profiles = Profiles(analysis)
    blank = profiles.moved({}, 1, 1)
    assert profiles.point(blank) == approx([np.nanmean(N), 1])
    assert profiles.point(profiles.moved(blank, 0, 7)) == approx([7, 0])
    curve = profiles.curves(profiles.point(blank), {0: profiles.ranked[0].axis(3)})[0]
    assert curve.values == approx(np.polyval(np.polyfit(N[:38], TABLE.named("y").values[:38], 1), curve.across))
    assert profiles.solve(profiles.point(blank), 0, analysis.fitted[36]).answers[0, 0, 0] == approx(7)


@pytest.mark.parametrize("missing", ["drop", "fill"])
@pytest.mark.parametrize(("category", "value", "row"), [("category(n)", 2, 2), ("category(n, pool=2)", 9, 37)])
def test_a_number_that_is_also_a_category_has_one_control(category, value, row, missing):
    analysis = fit(TABLE, formula=f"y ~ n + {category}", missing=missing)
    profiles = Profiles(analysis)
    (control,) = (each for each in profiles.ranked if not each.derived and each.basis.name == "n")
    point = profiles.point(profiles.moved({}, control.index, value))
    assert point == approx(profiles.row(row))
    assert profiles.forecast(point).values[0] == approx(analysis.fitted[row])
