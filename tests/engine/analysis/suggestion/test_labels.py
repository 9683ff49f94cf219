"""Columns that label the known rows or give the answer away, and the limits for a new level. The data is made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.analysis.suggestion.candidates import candidates
from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.python.interface import fit

RANDOM = np.random.default_rng(5)
STANDARDS = np.repeat([0, 0.5, 1, 2, 4, 6, 8], 3)
LAB = {
    "sample": [f"S{k // 3}" for k in range(27)],
    "absorbance": 0.12 * np.r_[STANDARDS, np.repeat([1.4, 3.3], 3)] + RANDOM.normal(0, 0.003, 27),
    "y": np.r_[STANDARDS, np.full(6, np.nan)],
}
N = 400
AGE, CHANCE = RANDOM.normal(size=(2, N))
LEFT = AGE + CHANCE > 0.8
PEOPLE = [f"{a} {b}" for a, b in RANDOM.choice(["Ann", "Bo", "Cy", "Dee", "Eli", "Fay"], (N, 2))]


def reasons(columns, second=None):
    table = columns if isinstance(columns, Table) else Table.from_columns(columns)
    found = candidates(table, choose_model(table, "y"), second=second and Table.from_columns(second))
    return {table.column(column).name: reason for column, reason in found.passed_over.items()}


@pytest.mark.parametrize("rows", [21, 27])
def test_a_calibration_is_not_swapped_for_the_names_of_its_standards(rows):
    model = fit({name: cells[:rows] for name, cells in LAB.items()}, target="y", suggest=True)
    found = model.predict({"sample": ["river"], "absorbance": [0.12 * 3.3]})
    assert found["value"] == pytest.approx([3.3], abs=0.05)


def test_a_category_is_passed_over_if_the_rows_to_forecast_lack_its_levels():
    shops = RANDOM.choice(list("abc"), N).tolist()
    known = {"shop": shops, "y": AGE}
    assert list(reasons(known, {"shop": ["x", "y", "a"]})) == ["shop"]
    assert reasons(known, {"shop": ["x", "b", "a"]}) == reasons(known, {"shop": ["x"]}) == {}
    assert list(reasons({"shop": [*shops, "x", "x"], "y": [*AGE, np.nan, np.nan]})) == ["shop"]


@pytest.mark.parametrize(
    "cells",
    [
        np.where(LEFT, RANDOM.choice(["price", "moved"], N), ""),
        np.where(LEFT, RANDOM.choice(["price", "moved"], N), "stayed"),
        np.where(LEFT & (RANDOM.random(N) < 0.7), RANDOM.choice(["price", "moved"], N), ""),
        np.where(LEFT, CHANCE, np.nan),
        (LEFT ^ (np.arange(N) < 3)) * 1.0,
    ],
    ids=["reason", "state", "reason of some", "refund", "flag"],
)
def test_what_is_recorded_after_the_outcome_is_passed_over(cells):
    assert reasons({"age": AGE, "x": cells, "y": LEFT}) == {"x": "it gives the answer away"}


def test_so_is_the_date_of_leaving():
    table = Table.from_columns({"age": AGE, "x": AGE, "y": LEFT})
    dates = Column(1, "x", np.where(LEFT, 45000.0 + np.arange(N), np.nan), kind="date")
    assert list(reasons(table.with_column(dates))) == ["x"]


def test_a_measurement_that_separates_two_species_stays():
    assert reasons({"petal": 8 * LEFT + CHANCE / 2, "gappy": np.where(AGE > 0, CHANCE, np.nan), "y": LEFT}) == {}


def test_names_of_people_are_passed_over_unless_insisted_on():
    columns = {"Name": PEOPLE, "氏名": PEOPLE, "team name": PEOPLE, "name": [each[:2] for each in PEOPLE], "y": AGE}
    assert list(reasons(columns)) == ["Name", "氏名"]
    table = Table.from_columns(columns)
    assert 0 in candidates(table, replace(choose_model(table, "y"), insisted=(0,))).columns


def test_the_limits_of_a_new_level_allow_for_the_spread_between_levels():
    found = fit(LAB, formula="y ~ category(sample, pool=1)").predict()
    margin = stats.t.ppf(0.975, 14) * STANDARDS[::3].std(ddof=1)
    assert found["high"] == pytest.approx(np.full(6, STANDARDS.mean() + margin))


def test_that_spread_follows_a_product_and_leaves_known_levels_alone():
    slopes, x = np.tile([1.0, 2, 6], 10), np.arange(30.0)
    known = {"kind": np.tile(list("abc"), 10), "x": x, "y": slopes * x}
    model = fit(known, formula="y ~ category(kind, pool=1) * x")
    found = model.predict({"kind": ["new", "new", "a"], "x": [1, 10, 10]})
    margin = stats.t.ppf(0.975, 24) * np.std([1, 2, 6], ddof=1)
    assert found["high"] - found["value"] == pytest.approx([margin, 10 * margin, 0], abs=1e-6)


def test_the_search_sees_the_levels_of_the_file_to_predict(tmp_path):
    batch = np.arange(N) % 3
    data = {"batch": [f"b{k}" for k in batch], "age": AGE, "y": 3 * batch + AGE + CHANCE}
    for levels, is_used in ((("b0", "b1"), True), (("b7", "b8"), False)):
        (path := tmp_path / "new.csv").write_text("batch,age\n{},1\n{},2\n".format(*levels))
        terms = fit(data, suggest=True, predict=path).terms
        assert any("batch" in term for term in terms) == is_used
