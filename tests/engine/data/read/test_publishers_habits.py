"""Habits of statistics offices, weather services and shops, on made-up tables, each beside a table to leave alone."""

import numpy as np
import pytest

from engine.data.identifiers import identifier_of
from engine.data.period_layout import fitting_reshape
from engine.data.read.formats import read_text
from engine.data.reshape import reshaped

MONTHS = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"


def codes(reading):
    return [problem.code for problem in reading.problems]


def column_of(name, cells):
    return read_text(f"x,{name}\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells)))


@pytest.mark.parametrize("code", [-9900, -9990, -99900, -6999, -7999])
def test_a_repeated_round_code_is_marked(code):
    reading = column_of("sight", [16100, code, 400, code, 80500, 12000, code])
    assert reading.table.named("sight").count == 4
    assert "missing_code" in codes(reading)


@pytest.mark.parametrize("amounts", [[1200, -9900, 4800, -9900, 300], [990, -990, 1200, 450] * 3])
def test_a_refund_is_no_code(amounts):
    assert column_of("amount", amounts).table.named("amount").values.tolist() == amounts


PARTS = ["a,120,15,1.2", "b,310,21,1.5", "c,230,27,1.1", "d,95,12,1.9", "e,145,35,1.4"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("outer", [["Nation,8200,930,1.3"], ["World,91000,7100,1.6", "Nation,8200,930,1.3"]])
def test_a_region_is_a_total_beside_larger_rows_which_are_pointed_out(outer, step):
    rows = [*outer, "North,900,110,1.4", *PARTS][::step]
    reading = read_text("\n".join(["place,people,farms,rate", *rows]))
    assert reading.table.named("place").listed() == [row.split(",")[0] for row in [*outer, *PARTS][::step]]
    assert "possible_total" in codes(reading)


def test_two_large_rows_that_sum_nothing_are_data():
    reading = read_text("\n".join(["place,people,farms,rate", "Giant,8200,930,1.3", "Big,905,140,1.4", *PARTS]))
    assert (len(reading.table), codes(reading)) == (7, [])


@pytest.mark.parametrize(("label", "rows"), [("Footnotes", 5), ("脚注", 5), ("Football", 6)])
def test_the_heading_of_footnotes(label, rows):
    assert len(read_text("\n".join(["place,people,farms,rate", *PARTS, label, "Note: made up"])).table) == rows


def grid_lines(years):
    return "".join(f" {1950 + y}" + "".join(f"{20.25 + (y * m) % 7:7.2f}" for m in range(12)) + "\n" for y in years)


@pytest.mark.parametrize("length", [8, 300])
@pytest.mark.parametrize("first", ["        1950        1990", "8 13"])
def test_a_first_line_of_sizes_and_an_indented_footer_are_no_data(first, length):
    text = f"{first}\n{grid_lines(range(length))}  Sea 2.5 index  made up for a test\n see elsewhere\n"
    table = read_text(text).table
    assert len(table.columns) == 13
    assert table.columns[0].values.tolist() == list(range(1950, 1950 + length))


def test_a_first_row_with_blanks_is_data():
    table = read_text(f" 1949{' ' * 82}21\n{grid_lines(range(8))}").table
    assert (table.columns[0].values[0], table.columns[12].values[0]) == (1949, 21)


def test_a_last_row_that_awaits_its_values_is_no_footer():
    assert (
        len(read_text("year,a,b\n" + "".join(f"{2000 + n},{n},{n * n}\n" for n in range(9)) + "2009,due,due").table)
        == 10
    )


ALIGNED = "".join(f"ABC    {n + 11}.5     {n % 3}    0         {n * 3 + 100}.10\n" for n in range(8))


def test_names_that_wrap_over_two_lines_are_joined():
    table = read_text("Station Water Depth Gear  Salt content\n name  heat         type     (ppm)\n" + ALIGNED).table
    assert list(table.names) == ["Station name", "Water heat", "Depth", "Gear type", "Salt content (ppm)"]


def test_a_title_is_not_joined_to_the_names():
    table = read_text("Made up readings of the lake in spring\nsite   heat   depth  gear      salt\n" + ALIGNED).table
    assert list(table.names) == ["site", "heat", "depth", "gear", "salt"]


def test_an_hour_without_minutes():
    times = column_of("t", ["2024年1月1日6時", "2024年1月1日18時30分", "2024年1月1日24時"]).table.named("t")
    assert times.values.tolist() == pytest.approx([45292.25, 45292 + 18.5 / 24, 45293], abs=1e-9)
    assert column_of("t", ["2024年1月1日6時間", "2024年1月2日8時間"]).table.named("t").kind == "text"


@pytest.mark.parametrize(("heading", "way"), [("Year", "stack"), ("年収", "transpose")])
def test_a_grid_of_years_before_1800(heading, way):
    rows = (",".join(map(str, [1700 + y, *((y + 2) * m % 11 for m in range(12))])) for y in range(4))
    table = read_text("\n".join([f"{heading},{MONTHS}", *rows])).table
    assert fitting_reshape(table) == way
    if way == "stack":
        assert reshaped(table, way)[0].columns[0].listed()[11:13] == ["1700-12-01", "1701-01-01"]


def test_quarters_with_a_leading_zero():
    table = read_text("Year,Period,Value\n2020,Q03,5.5\n2020,Q04,5.1\n2021,Q01,4.9\n").table
    assert reshaped(table, "dates")[0].columns[0].listed() == ["2020-07-01", "2020-10-01", "2021-01-01"]


@pytest.mark.parametrize(("label", "rows"), [("Time Period", 8), ("unknown", 9)])
def test_a_row_of_series_codes_over_one_column(label, rows):
    body = "".join(f"2024-0{n + 1},{n}.25,{n * n},{9 - n}\n" for n in range(8))
    table = read_text(f"Series,Bill rate,,\nUnit:,Percent,,\nMultiplier:,1,,\n{label},RATE_N.M,,\n{body}").table
    assert len(table) == rows


@pytest.mark.parametrize(
    ("name", "base", "what"),
    [("Billing Phone", 15550100000, "id"), ("電話", 312340000, "id"), ("Phone", 120, None), ("iPhone", 2e11, None)],
)
def test_telephone_numbers_are_ids(name, base, what):
    table = column_of(name, np.array([1, 7, 3]) + int(base)).table
    assert identifier_of(table, table.named(name)) == what
