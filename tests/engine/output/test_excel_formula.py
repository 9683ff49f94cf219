"""The Excel formula where the decimal mark is a comma."""

import pytest

from engine import Table, fit
from engine.output.excel_formula import excel_formula


def formula(first, second, mark, semicolons=False):
    table = Table.from_columns({"x": [0, 4, 0, 4], "kind": [first, first, second, second], "y": [0.5, 1.5, 2, 3]})
    return excel_formula(fit(table, features=["x", "kind"]), mark, semicolons)


@pytest.mark.parametrize(
    ("levels", "mark", "expected"),
    [
        (("a", "v1.5, b"), ".", '=0.5+0.25*A2+1.5*EXACT(TRIM(B2),TRIM("v1.5, b"))'),
        (("a", "v1.5, b"), ",", '=0,5+0,25*A2+1,5*(B2&""="v1.5, b")+0/((B2&""="a")+(B2&""="v1.5, b"))'),
        (("A", "a"), ",", '=0,5+0,25*A2+1,5*EXACT(TRIM(B2);TRIM("a"))'),
        (("a", "b "), ",", '=0,5+0,25*A2+1,5*EXACT(TRIM(B2);TRIM("b"))'),
    ],
)
def test_numbers_and_separators_follow_the_decimal_mark_and_texts_do_not(levels, mark, expected):
    assert formula(*levels, mark) == expected


def test_a_swiss_formula_has_points_and_semicolons():
    assert formula("A", "a", ".", True) == '=0.5+0.25*A2+1.5*EXACT(TRIM(B2);TRIM("a"))'
