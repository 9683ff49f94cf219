"""The model that a table starts with. All data are made up."""

import numpy as np
import pytest

from engine.data.table import Table
from engine.model.default_model import choose_model, passed_over
from engine.project.project import Project
from engine.project.shape_edits import compute
from engine.python import interface
from engine.python.interface import fit

X, Y, WHOLE = [3, 1, 4, 1, 5, 9], [2.5, 7, 1, 8, 2, 8], [1040, 2311, 1877, 1502, 4410, 3006]
_ = np.nan


def names(text):
    return text.split("|")


def chosen(table, **options):
    table = Table.from_columns(table) if isinstance(table, dict) else table
    spec = choose_model(table, **options)
    return table.column(spec.target).name, [table.column(column).name for column in spec.feature_columns]


@pytest.mark.parametrize(
    "name",
    [
        *names("No.|#|S.No|Sl. No.|row_number|ID|ＩＤ|customer_id|CustomerID|PassengerId|userid|id_cliente"),
        *names("Invoice No|Order Number|zip|ZIP Code|postal_code|PLZ|Código postal|product code|SKU|county_fips"),
        *names("phone number|Kundennummer|Artikel-Nr.|番号|連番|郵便番号|〒|顧客ID|会員番号|商品ｺｰﾄﾞ|店舗CD"),
        *names("伝票No.|店番|序号|编号|우편번호|quality_flag|TA_QC|気温 品質情報|均質番号"),
    ],
)
def test_counters_and_codes_are_known_by_name(name):
    assert chosen({"x": X, "y": Y, name: WHOLE}) == chosen({name: WHOLE, "x": X, "y": Y}) == ("y", ["x"])


@pytest.mark.parametrize(
    "name",
    [
        *names("humidity|bid|paid|grid|acid|day|n|year|quality|promo_flag|number of rooms|No. of staff"),
        *names("lines of code|atomic number|week nr|ID (mm)|id count|No.1|NO2|price index|index|number|phone"),
        *names("orders|原子番号|客数|レコード"),
    ],
)
def test_other_names_are_data(name):
    assert chosen({"x": X, name: WHOLE, "y": Y}) == ("y", ["x", name])


def test_values_can_speak_against_a_name_but_never_suffice():
    counting = [1, 2, 3, 4, 5, 6]
    assert chosen({"index": counting, "t": counting, "y": Y}) == ("y", ["t"])
    assert chosen({"index": [100, 102, 101, 105, 109, 108], "ID": Y, "y": X}) == ("y", ["index", "ID"])
    assert chosen({"Yes": X, "No": WHOLE, "y": Y}) == ("y", ["Yes", "No"])
    assert chosen({"t": counting, "NO": X, "y": Y}) == ("y", ["t", "NO"])


def test_the_output_says_what_was_passed_over_and_why():
    data = {"No": [1, 2, 3, 4, 5, 6], "zip": WHOLE, "x": X, "y": Y}
    assert fit(data).to_dict()["passed_over"] == [
        {"name": "No", "reason": "a row counter"},
        {"name": "zip", "reason": "postcodes"},
    ]
    assert fit(data, features=["zip"]).to_dict()["features"] == ["zip"]
    with pytest.raises(ValueError, match=r"Passed over: zip \(postcodes\)"):
        fit({"zip": WHOLE, "y": Y})


@pytest.mark.parametrize("blank_rows", [0, 3])
def test_the_first_column_to_forecast_is_the_target(blank_rows):
    data = {"ads": X, "sales": [*Y[:4], _, _], "guests": [*WHOLE[:4], _, _], "days": WHOLE}
    data = {name: [*cells, *[_] * blank_rows] for name, cells in data.items()}
    assert chosen(data) == ("sales", ["ads", "days"])
    assert chosen(data, target="guests") == ("guests", ["ads", "days"])
    assert chosen(data, target="days") == ("days", ["ads", "sales", "guests"])


@pytest.mark.parametrize(
    ("other", "last"),
    [([*X[:5], _], Y), ([_, *X[:3], _, _], Y), ([*X[:4], _, _], [*Y[:5], _]), ([*X[:2], _, _, _, _], Y)],
)
def test_other_blanks_leave_the_last_column_the_target(other, last):
    assert chosen({"a": WHOLE, "other": other, "last": last})[0] == "last"


def test_columns_that_a_formula_ties_to_the_target_are_no_features():
    project = Project(Table.from_columns({"a": X, "b": WHOLE, "y": Y}))
    for name, formula in {"share": "y / a", "percent": "100 * share", "square": "b^2"}.items():
        project = compute(project.table, None, name, formula).apply(project)[0]
    table = project.table
    assert chosen(table, target="y") == ("y", ["a", "b", "square"])
    assert chosen(table, target="percent") == ("percent", ["b", "square"])
    assert set(passed_over(table, choose_model(table, "y")).values()) == {"tied to the target by a formula"}


def test_the_output_says_why_a_column_blank_at_the_end_is_the_target():
    data = {"new": [1, 3, 2, 5, None, None], "a": [2, 7, 1, 8, 2, 8], "b": [3, 1, 4, 1, 5, 9]}
    assert "“new” is the default target" in repr(model := interface.fit(data))
    assert "(2 of them)" in model.to_dict()["target_reason"]
    assert "(2 of them)" in repr(interface.fit(data | {"new": ["1", "3", "2", "5", "N/A", "N/A"]}))
    assert interface.fit(data, target="b").to_dict()["target_reason"] is None
    assert interface.fit(data | {"new": [1, 3, 2, 5, 4, 4]}).to_dict()["target_reason"] is None
