"""Future rows keep their dates when values are entered. The numbers are made up."""

from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication

from engine.project import shape_edits
from engine.project.edits import SetModel
from tests.gui.pages.test_over_time import command, select

YEARS = 12


def forecasting(start, tmp_path, formula=""):
    lines = [f"{2001 + k},{13 + k},{k * 7 % 5},{50 + 3 * k + k * k % 4}" for k in range(YEARS)]
    (path := tmp_path / "years.csv").write_text("\n".join(["year,era,price,sales", *lines]))
    user = start(path)
    user.wait()
    document = user.window.document
    if formula:
        document.apply(shape_edits.compute(document.table, document.table.named("year"), "year", formula), "")
    year, _era, price, sales = (column.id for column in document.table.columns)
    spec = replace(document.spec, target=sales, features=(), time=year, periods=2).adding(price)
    document.apply(SetModel(spec), "")
    user.wait()
    return user, document


@pytest.mark.parametrize("formula", ["", "era + 1988"])
def test_typed_and_pasted_rows_are_dated_past_the_horizon_too(start, tmp_path, formula):
    user, document = forecasting(start, tmp_path, formula)
    user.type_into_cell(YEARS, 2, "3")
    user.wait()
    assert document.table.named("year").values[YEARS:].tolist() == [2013]
    for row, years in ((YEARS + 1, 4), (YEARS + 3, 6)):
        QGuiApplication.clipboard().setText("1\n2\n3\n")
        select(user, row, row, 2)
        command(user, "&Paste")
        assert document.table.named("year").values[YEARS:].tolist() == list(range(2013, 2013 + years))
    for _edit in range(3):
        user.trigger("undo")
    assert len(document.table) == YEARS


def test_a_date_that_cannot_be_worked_back_needs_its_inputs_first(start, tmp_path):
    user, document = forecasting(start, tmp_path, "if(era < 25, era + 1988, era + 1987)")
    user.type_into_cell(YEARS, 2, "3")
    assert len(document.table) == YEARS
    for column, text in ((1, "26"), (2, "3")):
        user.type_into_cell(YEARS, column, text)
        user.wait()
    assert [column.values[YEARS] for column in document.table.columns[:3]] == [2013, 26, 3]
