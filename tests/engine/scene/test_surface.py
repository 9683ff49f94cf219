from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.scene.dragging import decimals, handles
from engine.scene.picture import Picture
from engine.scene.shown_rows import MOST_POINTS, ShownRows
from engine.text.ticks import date_ticks, number_ticks


def in_units(picture, places):
    return [axis.from_box(part) for axis, part in zip(picture.axes, places.reshape(-1, 3).T, strict=True)]


def picture_of(columns, spec=None, shown=(), colour_by="none", **choices):
    return Picture(ShownRows(analyse(Table.from_columns(columns), spec), shown, colour_by), **choices)


def day(*parts):
    return (date(*parts) - date(1899, 12, 30)).days


def test_a_curved_slice_is_the_model_and_points_keep_their_residuals():
    a, b, c, noise = np.random.default_rng(0).uniform(1, 5, (4, 50))
    y = a * a + np.log(b) * c + noise

    def terms(a, b, c):
        return np.column_stack(np.broadcast_arrays(1, a, a * a, np.log(b), c, a * np.log(b), a * c, np.log(b) * c))

    beta = np.linalg.lstsq(terms(a, b, c), y)[0]
    spec = ModelSpec(3, (Feature(0, degree=2), Feature(1, log=True), Feature(2)), interactions=True)
    columns = {"a": a, "b": b, "c": c, "y": y}
    for held, level in (({}, c.mean()), ({2: 4.5}, 4.5), ({2: -1e9}, c.min())):
        picture = picture_of(columns, spec, [1, 0], held=held)
        across, deep, height = in_units(picture, picture.exact)
        assert height == pytest.approx(terms(deep, across, level) @ beta)
        for theta in (beta, 0 * beta, np.arange(8.0)):
            across, deep, height = in_units(picture, places := picture.points.at(theta))
            assert across == pytest.approx(b)
            surface = in_units(picture, picture.drops(places, theta))[2][1::2]
            assert surface == pytest.approx(terms(a, b, level) @ theta)
            assert height - surface == pytest.approx(y - terms(a, b, c) @ theta)


def test_a_category_is_a_surface_for_each_level_unless_it_is_held():
    a, b = np.random.default_rng(1).normal(size=(2, 10))
    town = np.array(list("pqqqqqrrpq"))
    columns = {"town": town, "a": a, "b": b, "y": 2 * a + 10 * (town == "q") + 30 * (town == "r")}
    spec = ModelSpec(3, (Feature(0), Feature(1), Feature(2)))

    for held, lifts in (({}, [0, 10, 30]), ({0: "r"}, [30]), ({0: "gone"}, [0, 10, 30])):
        picture = picture_of(columns, spec, held=held)
        for surface, lift in zip(picture.exact, lifts, strict=True):
            across, _, height = in_units(picture, surface)
            assert height == pytest.approx(2 * across + lift)

    picture = picture_of(columns, spec, [1, 0])
    across, deep, height = in_units(picture, picture.exact)
    level = np.rint(deep).astype(int)
    assert height == pytest.approx(2 * across + np.array([0, 10, 30])[level])
    assert not np.ptp(level[picture.mesh.triangles].reshape(-1, 3), axis=1).any()


def test_bands_forecasts_and_colours_agree_with_statsmodels():
    a, b, noise = np.random.default_rng(3).normal(size=(3, 30))
    y = np.append((a + b + noise)[:-1], np.nan)
    peer = sm.OLS(y[:-1], sm.add_constant(np.column_stack([a, b])[:-1])).fit()
    picture = picture_of({"a": a, "b": b, "y": y}, colour_by="influence")

    across, deep, _ = in_units(picture, picture.exact)
    expected = peer.get_prediction(np.column_stack([0 * deep + 1, across, deep]))
    for prediction in (False, True):
        limits = [in_units(picture, limit)[2] for limit in picture.band(prediction)]
        assert np.transpose(limits) == pytest.approx(expected.conf_int(obs=prediction))
    interval = peer.get_prediction([[1, a[-1], b[-1]]]).conf_int(obs=True)[0]
    assert in_units(picture, picture.intervals)[2] == pytest.approx(interval)
    distances = peer.get_influence().cooks_distance[0]
    assert picture.shading.values[:-1] == pytest.approx(distances / distances.max())
    assert picture_of({"a": a, "b": b, "y": y}, replace(picture.analysis.spec, penalty="ridge")).band(False) is None


def test_of_many_levels_the_commonest_get_colours():
    names = np.array([*"aabbccddeeffgg", "h", "i", ""])
    shading = picture_of({"x": np.arange(17), "name": names, "y": np.arange(17) ** 2}, colour_by=1).shading
    assert shading.labels == (*"abcdefg", "other")
    assert shading.values[12:] == pytest.approx([6, 6, 7, 7, np.nan], nan_ok=True)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_handle_goes_where_it_is_put_and_changes_one_slope(intercept):
    a, b, y = np.random.default_rng(4).uniform(10, 20, (3, 9))
    picture = picture_of({"a": a, "b": b, "y": y}, ModelSpec(2, (Feature(0), Feature(1, log=True)), intercept))
    start, changed = picture.analysis.fit.coefficients, []
    for handle in handles(picture):
        across, deep, _ = in_units(picture, handle.place(picture, start))
        *constant, first, second = theta = handle.moved(picture, start, 17.0)
        assert sum(constant) + first * across + second * np.log(deep) == pytest.approx([17])
        changed.append(np.flatnonzero(theta[-2:] != start[-2:]).tolist())
    assert changed == [[]] * intercept + [[0], [0], [1], [1]]


@pytest.mark.parametrize(
    ("cells", "places"),
    [
        ([1, 5, 3], 0),
        ([1.25, 5.1, 3], 2),
        ([399_900, 539_900, 232_000], -2),
        ([1e-9, 25e-10, 7e-9], 10),
        ([1 / 3, 2, 9], 2),
    ],
)
def test_a_dragged_value_is_as_round_as_the_others(cells, places):
    assert decimals(picture_of({"x": [1, 2, 3, 4], "y": [np.pi * cells[0], *cells]}), 0) == places


def test_the_sample_keeps_the_extremes_and_outliers_and_survives_a_deletion():
    a, b, noise = np.random.default_rng(2).normal(size=(3, 100_000))
    noise[777], a[777], b[777] = 6, 0, 0
    table = Table.from_columns({"a": a, "b": b, "y": 5 * a + b + noise})
    sample = ShownRows(analyse(table))
    assert len(set(sample.rows)) == MOST_POINTS
    assert {777, a.argmin(), a.argmax(), b.argmin(), b.argmax()} <= set(sample.rows)
    assert np.bincount(sample.rows % 7).min() > 0.9 * MOST_POINTS / 7

    shorter = table.take(np.arange(3, len(table)))
    assert len(set(shorter.row_ids[ShownRows(analyse(shorter)).rows]) - set(sample.rows)) < 10


@pytest.mark.parametrize("size", [1e150, 1e308, np.inf, np.nan])
def test_a_diverged_surface_is_finite(size):
    picture = picture_of({"a": [1, 2, 4, 5, 6], "b": [3, 1, 2, 7, 1], "c": [1, 0, 1, 0, 0], "y": [1, 2, 3, 5, 1]})
    coefficients = np.array([size, -size, size, size])
    assert np.isfinite(picture.surfaces(coefficients)).all()
    assert np.isfinite(picture.drops(picture.points.at(coefficients), coefficients)).all()


def test_a_forecast_at_a_level_that_no_fitted_row_has_is_not_drawn():
    columns = {"town": np.array(list("pppq")), "a": [1, 2, 4, 5], "y": [1, 3, 4, np.nan]}
    assert picture_of(columns, ModelSpec(2, (Feature(0), Feature(1)))).points.rows.tolist() == [0, 1, 2]


def test_constant_columns_get_a_box():
    table = Table.from_columns({"a": [0, 0, 0], "b": [1.7e12] * 3, "y": [4, 4, 4]})
    picture = Picture(ShownRows(analyse(table, ModelSpec(2, (Feature(0), Feature(1))))))
    assert picture.points.at(np.zeros(3)) == pytest.approx(np.zeros((3, 3)), abs=1e-9)
    assert all(axis.ticks(5).values for axis in picture.axes)


@pytest.mark.parametrize(
    ("low", "high", "labels", "note"),
    [
        (-90, 2400, "0 500 1000 1500 2000", ""),
        (-0.11, 0.31, "−0.1 0 0.1 0.2 0.3", ""),
        (0.9e-9, 3.1e-9, "1e−9 1.5e−9 2e−9 2.5e−9 3e−9", ""),
        (1.7e12 + 5, 1.7e12 + 95, "20 40 60 80", "+1.7e12"),
    ],
)
def test_number_ticks_are_round(low, high, labels, note):
    ticks = number_ticks(low, high, 5)
    assert (" ".join(ticks.labels), ticks.note) == (labels, note)


@settings(derandomize=True, deadline=None)
@given(st.floats(-1, 1), st.integers(-100, 100), st.floats(1e-12, 10), st.integers(5, 10))
def test_a_label_and_the_note_add_up_to_the_tick(start, exponent, share, most):
    low, high = start * 10.0**exponent, (start + share) * 10.0**exponent
    ticks = number_ticks(low, high, most)
    offset, *read = (float(text.replace("−", "-").replace(",", "")) for text in (ticks.note or "0", *ticks.labels))
    assert 1 <= len(set(ticks.labels)) == len(ticks.labels) <= most + 1
    assert np.add(read, offset) == pytest.approx(ticks.values, rel=0, abs=(high - low) / 1000)


def test_date_ticks_fall_on_round_dates():
    ticks = date_ticks(day(2023, 11, 20), day(2024, 12, 5), 5)
    assert ticks.labels == ("2024-01", "2024-04", "2024-07", "2024-10")
    assert ticks.values[1] == day(2024, 4, 1)
    assert date_ticks(day(2001, 5, 1), day(2021, 1, 1), 5).labels == ("2005", "2010", "2015", "2020")
    hours = date_ticks(day(2024, 3, 9) + 0.2, day(2024, 3, 9) + 0.8, 5)
    assert (hours.labels[:2], hours.note) == (("06:00", "09:00"), "2024-03-09")


@settings(derandomize=True, deadline=None)
@given(st.floats(-1e6, 3e6), st.floats(-4, 6.5))
def test_date_ticks_ascend_within_any_span(low, size):
    ticks = date_ticks(low, low + 10**size, 6)
    assert ticks.values
    assert all(a <= b + 1e-8 for a, b in pairwise((low, *ticks.values, low + 10**size)))
