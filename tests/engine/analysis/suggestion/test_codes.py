"""Numbers that stand for categories, in made-up tables."""

import numpy as np
import pytest

from engine import Table, fit
from engine.analysis.findings import findings
from engine.analysis.suggestion.gains import gains
from engine.analysis.suggestion.search import suggest
from engine.model.default_model import choose_model
from engine.project.edits import edit_for

CODES = np.arange(20, 180, 10)


def table_with(name, values=CODES):
    """The target bends smoothly with the column, which a curve would fit in fewer terms."""
    random = np.random.default_rng(0)
    x, own = random.normal(size=400), random.choice(values, 400)
    return Table.from_columns({"x": x, name: own, "y": x + ((own - 100) / 40) ** 2 + random.normal(size=400) / 2})


def suggested_forms(table):
    return [feature for feature in suggest(table, choose_model(table, "y")).spec.features if feature.column == 1]


@pytest.mark.parametrize(
    "name", ["MS.SubClass", "room_type", "StoreID", "area code", "取引区分", "店舗コード", "棚番号"]
)
def test_a_code_of_few_values_is_offered_as_a_category(name):
    table = table_with(name)
    assert [feature.category for feature in suggested_forms(table)] == [True]
    assert gains(fit(table, features=["x"]))[1].feature.category


@pytest.mark.parametrize(
    ("name", "values"),
    [("class size", CODES), ("students per class", CODES), ("type", CODES + 0.5), ("class", np.arange(20, 180))],
)
def test_a_measurement_keeps_its_curve(name, values):
    assert [bool(feature.spline) for feature in suggested_forms(table_with(name, values))] == [True]


def test_an_id_of_many_values_is_passed_over():
    assert not suggested_forms(table_with("StoreID", np.arange(20, 180)))


def test_the_remedy_for_a_curve_in_a_code_is_a_category():
    (remedy,) = next(each for each in findings(fit(table_with("MS.SubClass"))) if each.code == "curved").remedies
    assert edit_for(remedy).model.features[1].category
