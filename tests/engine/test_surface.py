from datetime import date
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.model.surface import MOST_POINTS, Picture
from engine.ticks import date_ticks, number_ticks


def in_units(picture, places):
    return [axis.from_box(part) for axis, part in zip(picture.axes, places.T, strict=True)]


def day(*parts):
    return (date(*parts) - date(1899, 12, 30)).days


def test_a_curved_slice_is_the_model_and_points_keep_their_residuals():
    a, b, c, noise = np.random.default_rng(0).uniform(1, 5, (4, 50))
    y = a * a + np.log(b) * c + noise

    def terms(a, b, c):
        return np.column_stack(np.broadcast_arrays(1, a, a * a, np.log(b), c, a * np.log(b), a * c, np.log(b) * c))

    beta = np.linalg.lstsq(terms(a, b, c), y)[0]
    spec = ModelSpec(3, (Feature(0, degree=2), Feature(1, log=True), Feature(2)), interactions=True)
    picture = Picture(analyse(Table.from_columns({"a": a, "b": b, "c": c, "y": y}), spec), columns=[1, 0])

    across, deep, height = in_units(picture, picture.exact)
    assert height == pytest.approx(terms(deep, across, c.mean()) @ beta)
    across, deep, height = in_units(picture, picture.points)
    assert across == pytest.approx(b)
    assert height - terms(a, b, c.mean()) @ beta == pytest.approx(y - terms(a, b, c) @ beta)


def test_a_category_is_a_strip_for_each_level_or_is_held_at_its_commonest():
    a, b = np.random.default_rng(1).normal(size=(2, 10))
    town = np.array(list("pqqqqqrrpq"))
    table = Table.from_columns({"town": town, "a": a, "b": b, "y": 2 * a + 10 * (town == "q") + 30 * (town == "r")})
    analysis = analyse(table, ModelSpec(3, (Feature(0), Feature(1), Feature(2))))

    picture = Picture(analysis)
    across, _, height = in_units(picture, picture.exact)
    assert height == pytest.approx(2 * across + 10)

    picture = Picture(analysis, columns=[1, 0])
    across, deep, height = in_units(picture, picture.exact)
    level = np.rint(deep).astype(int)
    assert height == pytest.approx(2 * across + np.array([0, 10, 30])[level])
    assert not np.ptp(level[picture.mesh.triangles].reshape(-1, 3), axis=1).any()


def test_the_sample_keeps_the_extremes_and_outliers_and_survives_a_deletion():
    a, b, noise = np.random.default_rng(2).normal(size=(3, 100_000))
    noise[777], a[777], b[777] = 6, 0, 0
    table = Table.from_columns({"a": a, "b": b, "y": 5 * a + b + noise})
    picture = Picture(analyse(table))
    assert len(set(picture.rows)) == MOST_POINTS
    assert {777, a.argmin(), a.argmax(), b.argmin(), b.argmax()} <= set(picture.rows)
    assert np.bincount(picture.rows % 7).min() > 0.9 * MOST_POINTS / 7

    shorter = table.take(np.arange(3, len(table)))
    assert len(set(shorter.row_ids[Picture(analyse(shorter)).rows]) - set(picture.rows)) < 10


@pytest.mark.parametrize("size", [1e150, 1e308, np.inf, np.nan])
def test_a_diverged_surface_is_finite(size):
    picture = Picture(analyse(Table.from_columns({"a": [1, 2, 4, 5], "b": [3, 1, 2, 7], "y": [1, 2, 3, 5]})))
    coefficients = np.array([size, -size, size])
    assert np.isfinite(picture.surface(coefficients)).all()
    assert np.abs(picture.drops(coefficients)).max() <= 1


def test_constant_columns_get_a_box():
    table = Table.from_columns({"a": [0, 0, 0], "b": [1.7e12] * 3, "y": [4, 4, 4]})
    picture = Picture(analyse(table, ModelSpec(2, (Feature(0), Feature(1)))))
    assert picture.points == pytest.approx(np.zeros((3, 3)), abs=1e-9)
    assert all(axis.ticks(5).values for axis in picture.axes)


@pytest.mark.parametrize(
    ("low", "high", "labels", "note"),
    [
        (-90, 2400, "0 500 1,000 1,500 2,000", ""),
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
