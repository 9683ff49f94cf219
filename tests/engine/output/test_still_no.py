import numpy as np
import pytest
from openpyxl import load_workbook
from pytest import approx

from engine.from_options import fit as analyse
from engine.from_options import read_table
from engine.output.exports.fitted_table import write_fitted
from engine.python.interface import fit

LEFT = {"a": 1, "b": 4, "c": 8, "d": 2, "e": 5}
"""Of ten customers on each plan. With the plan as the only feature, these tenths are the probabilities."""


@pytest.fixture
def customers():
    rows = [(f"{plan}{k}", plan, "Yes" if k < left else "No") for plan, left in LEFT.items() for k in range(10)]
    name, plan, left = map(list, zip(*rows, ("unknown", None, "No"), strict=True))
    return {"plan": plan, "name": name, "left": left}


def test_the_rows_that_are_no_are_listed_by_their_chance(customers):
    model = fit(customers, "left ~ plan")
    found = model.likeliest()
    assert list(found["label"][:3]) == ["c8", "c9", "e5"]
    assert found["value"][:-1] == approx(np.repeat([0.8, 0.5, 0.4, 0.2, 0.1], [2, 5, 6, 8, 9]))
    assert (found["label"][-1], found["mark"][-1]) == ("unknown", "blank") and np.isnan(found["value"][-1])
    assert model.to_dict()["predictions"] == []
    assert "The first 10 of 31 rows" in repr(model) and "1 of them has no probability" in repr(model)


def test_the_top_fifth_is_the_plan_with_eight_of_the_twenty_leavers(customers):
    model = fit(customers, "left ~ plan")
    figures = model.to_dict()["classification"]
    assert (figures["top_fifth_found"], figures["top_fifth_rate"]) == approx((8 / 20, 8 / 10))
    assert "holds 40.0% of all “Yes”. In that fifth 80.0% are “Yes”, against 40.0%" in repr(model)


def test_rows_of_equal_probability_are_no_better_than_chance(customers):
    assert fit(customers, "left ~ 1").to_dict()["classification"]["top_fifth_found"] == approx(0.2)


def test_the_saved_list_starts_with_the_name_and_a_percentage(customers, tmp_path):
    fit(customers, "left ~ plan", output=(path := tmp_path / "risk.xlsx"))
    sheet = load_workbook(path).active
    assert [cell.value for cell in sheet[2][:2]] == ["c8", approx(0.8)]
    assert (sheet["B2"].number_format, sheet.auto_filter.ref) == ("0.0%", "A1:H32")
    assert read_table(path).named("P(left = Yes) (Planefit)").values[0] == approx(0.8)


def test_a_row_to_forecast_takes_the_lists_place(customers, tmp_path):
    customers["left"][1] = None
    fit(customers, "left ~ plan", output=(path := tmp_path / "new.csv"))
    assert read_table(path).named("name").listed() == ["a1"]


def test_fitted_values_keep_the_tables_columns_in_place_and_open_in_view(tmp_path):
    numbers = np.random.default_rng(0).integers(100_000, 300_000, (30, 12))
    np.savetxt(source := tmp_path / "wide.csv", numbers, "%d", ",", header=",".join("abcdefghijkl"), comments="")
    write_fitted(analyse(read_table(source), features=["a"], target="l"), 0.5, path := tmp_path / "fitted.xlsx")
    sheet = load_workbook(path).active
    assert (sheet["A1"].value, sheet["M1"].value, sheet["M2"].number_format) == ("a", "fitted (Planefit)", "#,##0")
    assert sheet["M2"].value == approx(np.polyval(np.polyfit(numbers[:, 0], numbers[:, -1], 1), numbers[0, 0]), 1e-12)
    assert sheet.sheet_view.pane.topLeftCell == "J2"


def test_a_fifth_that_is_all_yes_has_a_rate_of_exactly_one():
    for count in range(41, 50):
        x = np.arange(count)
        model = fit({"x": x, "y": ((x > 25) | (x % 4 == 1)) * 1}, family="logistic")
        assert model.to_dict()["classification"]["top_fifth_rate"] == 1
