import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.scene.picture import Picture
from engine.scene.profiles import Profiles
from engine.scene.shown_rows import ShownRows, column_of

A, B, NOISE = np.random.default_rng(0).uniform(1, 5, (3, 60))
STORE = np.arange(60) % 3 * 10.0
Y = A + np.roll(A, 1) + np.log(B) + STORE + NOISE


def analysed(features, a=A, y=Y, **options):
    return analyse(Table.from_columns({"a": a, "b": B, "store": STORE, "y": y}), ModelSpec(3, features, **options))


def in_units(picture, places):
    return [axis.from_box(part) for axis, part in zip(picture.axes, places.reshape(-1, 3).T, strict=True)]


def test_a_column_and_its_logarithm_share_one_axis():
    picture = Picture(ShownRows(analysed((Feature(1), Feature(1, log=True)))))
    beta = np.linalg.lstsq(np.column_stack([0 * B + 1, B, np.log(B)]), Y)[0]
    b, _, height = picture.exact[0].T
    b = picture.axes[0].from_box(b)
    assert picture.flat
    assert picture.axes[1].from_box(height) == pytest.approx(beta[0] + beta[1] * b + beta[2] * np.log(b))


def test_a_lag_is_shown_and_held_apart_from_its_column():
    analysis = analysed((Feature(0), Feature(0, lag=1), Feature(1)))
    beta = np.linalg.lstsq(np.column_stack([0 * A + 1, A, np.roll(A, 1), B])[1:], Y[1:])[0]
    own, lagged, other = ShownRows(analysis).keys
    assert (own, other, column_of(lagged)) == (0, 1, 0)
    picture = Picture(ShownRows(analysis, [lagged, other]), {own: 2.0})
    before, b, height = in_units(picture, picture.exact)
    assert height == pytest.approx(beta[0] + 2 * beta[1] + beta[2] * before + beta[3] * b)
    assert in_units(picture, picture.points.at(beta))[0] == pytest.approx(A[:-1])


def test_a_what_if_sets_each_input_and_gives_the_table_its_own_cells():
    profiles = Profiles(analysed((Feature(0), Feature(0, lag=1), Feature(2, category=True))))
    held = profiles.moved(profiles.moved(profiles.moved({}, 0, 2.0), 1, 4.0), 2, 1)
    assert profiles.point(held).tolist() == [2, 4, 1]
    assert profiles.cells(profiles.point(held)) == {0: 2.0, 2: 10.0}


def test_the_mark_of_a_blank_gets_no_axis_and_a_blank_counts_as_the_mean():
    gappy = np.where(np.arange(60) % 5, A, np.nan)
    analysis = analysed((Feature(0),), a=gappy, missing="fill")
    picture, profiles = Picture(ShownRows(analysis)), Profiles(analysis)
    assert picture.flat and not picture.levels
    places = picture.points.at(analysis.fit.coefficients)
    assert picture.axes[0].from_box(places[::5, 0]) == pytest.approx(np.nanmean(gappy))
    point = profiles.point(profiles.moved({0: 4.9}, 1, 1))
    assert profiles.forecast(point).values == pytest.approx(Y[::5].mean())
    assert profiles.cells(point) == {}


def test_an_exposure_that_is_a_feature_too_follows_its_axis():
    counts = np.rint(Y)
    analysis = analysed((Feature(1, log=True),), y=counts, family="poisson", exposure=1)
    picture, (constant, power) = Picture(ShownRows(analysis)), analysis.fit.coefficients
    b, height = (axis.from_box(part) for axis, part in zip(picture.axes, picture.exact[0].T[::2], strict=True))
    assert height == pytest.approx(np.exp(constant) * b ** (power + 1)) and not picture.held
    profiles = Profiles(analysis)
    assert profiles.forecast(profiles.point({1: 2.0})).values == pytest.approx(np.exp(constant) * 2 ** (power + 1))


def test_outcomes_are_spread_within_their_level():
    picture = Picture(ShownRows(analysed((Feature(2, category=True),), y=(A > 3) * 1.0, family="logistic")))
    across = picture.axes[0].from_box(picture.points.xy[:, 0])
    assert np.rint(across).tolist() == (STORE / 10).tolist() and len(set(across)) == 60
