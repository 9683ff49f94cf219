"""Dates that a spreadsheet saved without their format."""

import pytest

from engine.data.read.formats import read_text
from engine.data.read.text import delimited


@pytest.mark.parametrize("rows", [3, 2000])
@pytest.mark.parametrize("name", ["date", "Order Date", "日付"])
def test_day_numbers_under_a_date_name_are_dates(monkeypatch, name, rows):
    monkeypatch.setattr(delimited, "BLOCK", 6000)
    column = read_text(f"{name},y\n" + "".join(f"{45292 + row},1\n" for row in range(rows))).table.columns[0]
    assert (column.kind, column.text(0), column.text(2), column.count) == ("date", "2024-01-01", "2024-01-03", rows)


@pytest.mark.parametrize("text", ["price\n45292\n45300\n", "dates sold\n45292\n45300\n", "date\n45292\n12\n"])
def test_other_numbers_stay_numbers(text):
    assert read_text(text).table.columns[0].kind == "number"
