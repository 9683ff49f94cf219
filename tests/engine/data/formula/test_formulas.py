"""Formulas, against values worked out by hand."""

from contextlib import suppress
from dataclasses import replace
from math import log, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engine.data.computed_columns import formula_error
from engine.data.formula.evaluate import evaluate
from engine.data.formula.syntax import reference
from engine.data.table import Table
from engine.problems import Refusal
from engine.project.cell_edits import type_cell
from engine.project.edits import DeleteColumn
from engine.project.project import Project
from engine.project.shape_edits import compute, keep_only, rename, retype

PLAIN = Table.from_columns(
    {
        "area": [50, 0, nan],
        "price": [100, 7, 9],
        "region": ["east", " west ", ""],
        "day": [45292, 45351, nan],  # 1 January and 29 February 2024
        "floor area": [1, 2, 3],
        "面積(㎡)": [4, 5, 6],
        "ｶﾅ": [7, 8, 9],
        "カナ": [0, 0, 1],
    }
)
TABLE = PLAIN.with_column(replace(PLAIN.named("day"), kind="date"))


def after(table, *steps):
    project = Project(table)
    for step in steps:
        project, _inverse = step(project.table).apply(project)
    return project.table


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(area)", [log(50), nan, nan]),
        ("=price / area", [2, nan, nan]),
        ("2 * price^2 - 1", [19999, 97, 161]),
        ("area ^ 0", [1, 1, nan]),
        ("[floor area] + [面積(㎡)]", [5, 7, 9]),
        ("ｶﾅ - カナ", [7, 8, 8]),
        ("（price＋１）×２", [202, 16, 20]),
        ("area > 10", [1, 0, nan]),
        ("area > 10 or price = 9", [1, 0, 1]),
        ("area > 10 AND price > 50", [1, 0, 0]),
        ("not 7 < price <= 9", [1, 1, 0]),
        ('region == "west"', [0, 1, 0]),
        ("region <> 'east'", [0, 1, 1]),
        ('region in ("east", "west")', [1, 1, 0]),
        ("price not in (7)", [1, 0, 1]),
        ("IF(area > 10, price, -1)", [100, -1, nan]),
        ("1 if (price > 8) else 2", [1, 2, 1]),
        ("missing(area) + missing(region)", [0, 0, 2]),
        ("month(day) * 100 + day(day)", [101, 229, nan]),
        ("weekday(day)", [1, 4, nan]),
        ('day >= "2024-02-01"', [0, 1, nan]),
        ("round(price / 2)", [50, 4, 5]),
        ("round(1.005, 2)", [1.01] * 3),
        ("max(price, 8, area)", [100, 8, nan]),
        ("9^9^9^9", [nan] * 3),
    ],
)
def test_values(formula, expected):
    assert evaluate(formula, TABLE.columns, 3).values == approx(expected, nan_ok=True)


def test_a_formula_can_give_text_or_dates():
    assert list(evaluate('if(area > 10, "big", region)', TABLE.columns, 3).texts()) == ["big", "west", None]
    assert list(evaluate("day + 1", TABLE.columns, 3).texts()) == ["2024-01-02", "2024-03-01", None]


@pytest.mark.parametrize(
    "formula",
    ["", "area +", "floor area", "region + 1", "area.real", "open('x')", "log()", "log(x=1)", "(1, 2)", "day > 'soon'"],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(Refusal):
        evaluate(formula, TABLE.columns, 3)


@pytest.mark.parametrize("formula", ["(" * 300 + "1" + ")" * 300, "-" * 4000 + "1", "1+" * 2000 + "1", "1" * 10**6])
def test_absurd_nesting_is_refused(formula):
    with pytest.raises(Refusal, match="too deeply nested"):
        evaluate(formula, TABLE.columns, 3)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"()+-*/^,<=\"'[]1.", "area", "region", "day", " if ", " in ", " not ", "min"])))
def test_a_formula_gives_a_column_or_a_refusal(pieces):
    with suppress(Refusal):
        assert len(evaluate("".join(pieces), TABLE.columns, 3)) == 3


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(min_size=1) | st.sampled_from(["if", "a]b", "log", "True", "c0", '"', "1e5", "①", "x²"]))
def test_any_name_can_be_used(name):
    table = Table.from_columns({name: [2.0]})
    assert evaluate(f"{reference(name)} * 3", table.columns, 1).values == [6]


def test_computed_columns_and_the_filter_follow_edits_and_renames():
    table = after(
        TABLE,
        lambda t: compute(t, None, "unit", "PRICE / [area]"),
        lambda t: compute(t, None, "twice", "unit * 2"),
        lambda t: keep_only(t, 'area > 10 and region != "area"'),
        lambda t: rename(t, t.named("area"), "lot size"),
        lambda t: type_cell(t.named("lot size"), 1, "14"),
    )
    assert (table.named("unit").formula, table.filter) == ("price / [lot size]", '[lot size] > 10 and region != "area"')
    assert table.named("twice").values == approx([4, 1, nan], nan_ok=True)
    assert list(table.active) == [True, True, False]


def test_a_circle_is_refused():
    table = after(TABLE, lambda t: compute(t, None, "a", "price"), lambda t: compute(t, None, "b", "a"))
    with pytest.raises(Refusal, match="circle"):
        compute(table, table.named("a"), "a", "b + 1")


def test_deleting_an_input_keeps_the_values_and_the_exclusions():
    table = after(
        TABLE,
        lambda t: compute(t, None, "half", "price / 2"),
        lambda t: keep_only(t, "price > 8"),
        lambda t: DeleteColumn(t.named("price").id),
    )
    assert (table.named("half").formula, table.filter) == ("", "")
    assert (list(table.named("half").values), list(table.active)) == ([50, 3.5, 4.5], [True, False, True])


def test_an_input_that_becomes_text_gives_blanks_and_a_reason():
    table = after(TABLE, lambda t: compute(t, None, "half", "price / 2"), lambda t: retype(t.named("price"), "text"))
    assert np.isnan(table.named("half").values).all()
    assert "needs a number" in formula_error(table, "price / 2")
    assert after(table, lambda t: retype(t.named("price"), "number")).named("half").values[0] == 50


def test_semicolons_separate_values_unless_a_comma_could_be_a_decimal_mark():
    columns = Table.from_columns({"x": [0, 2], "t": ["a;b,c", "d"]}).columns
    assert evaluate('if(t in ("a;b,c"; "e"); max(x; 0.5); if(x > 1; 7; 8))', columns, 2).values.tolist() == [0.5, 7]
    with pytest.raises(Refusal, match="decimals with a point"):
        evaluate("max(x; 0,5)", columns, 2)
