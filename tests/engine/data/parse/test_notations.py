"""Flags, multipliers, durations, years, weeks and lists, which their column shows. The data is made up."""

from datetime import date

import numpy as np
import planefit
import pytest
from numpy.testing import assert_allclose

from engine.data.column import as_texts
from engine.data.parse.cells import doubt_of, parse_cells, parse_column
from engine.data.read.formats import ReadOptions, read_text

NAN = np.nan


def column(name, cells, repeats=1):
    return parse_column(name, as_texts(cells.split("|") * repeats))


def seconds(*counts):
    return [count / 86_400 for count in counts]


def days(text):
    return [(date.fromisoformat(day) - date(1899, 12, 30)).days for day in text.split()]


READ = [
    ("c", "125 b|36.5*|51.6#|7 ep|8 (p)|r 9|:|: c", "number", [125, 36.5, 51.6, 7, 8, 9, NAN, NAN]),
    ("c", "3 h|4 h|6 h|7 h|5 d", "number", [3, 4, 6, 7, NAN]),
    ("c", "950.5K|1.20M|2B|870", "number", [950_500, 1.2e6, 2e9, 870]),
    ("c", "$1.2M|$3M|($2.5bn)", "number", [1.2e6, 3e6, -2.5e9]),
    ("c", "£450k|£1.2m", "number", [450e3, 1.2e6]),
    ("c", "1,5M €|300k €", "number", [1.5e6, 3e5]),
    ("c", "120m|400m", "number", [120, 400]),
    ("c", "1.234 €|987 €|2.010 €", "number", [1234, 987, 2010]),
    ("c", "0:25:10|1:55:00|100:00:00.5|-0:00:30", "number", seconds(1510, 6900, 360_000.5, -30)),
    ("c", "25:00|8:30|２：１５|7:00|25", "number", seconds(90_000, 30_600, 8100, 25_200, NAN)),
    ("c", "52:30|1:05:00|48:10", "number", seconds(3150, 3900, 2890)),
    ("c", "1:23.4|1:25,05", "number", seconds(83.4, 85.05)),
    ("c", "12:05 AM|1:30 pm|午後3時10分|1時間30分", "number", seconds(300, 48_600, 54_600, 5400)),
    ("c", "1 day, 2:00:00|0 days 00:25:10|-1 day, 23:00:00", "number", seconds(93_600, 1510, -3600)),
    ("c", "Nov-29|Dec-29|Jan-30|Feb-30", "date", days("2029-11-01 2029-12-01 2030-01-01 2030-02-01")),
    ("date", "31012024|01022024|2022024", "date", days("2024-01-31 2024-02-01 2024-02-02")),
    ("date", "991231|000101|000105", "date", days("1999-12-31 2000-01-01 2000-01-05")),
    ("sales per week", "200112|201033|199940", "number", [200112, 201033, 199940]),
    ("c", "2008-09|2009-10|2012-13|1999/00", "number", [2008, 2009, 2012, 1999]),
    ("c", "FY2020|FY21|FY2022/23", "number", [2020, 2021, 2022]),
    ("c", "平成30年度|令和元年度|令和２年度", "number", [2018, 2019, 2020]),
    ("年度", "H30|R1|R2", "number", [2018, 2019, 2020]),
    ("c", "2024-W01|2020W53|2024-W05-3", "date", days("2024-01-01 2020-12-28 2024-01-31")),
    ("week", "2024-01|2024-02|2024-03", "date", days("2024-01-01 2024-01-08 2024-01-15")),
    ("yearweek", "202352|202401", "date", days("2023-12-25 2024-01-01")),
    ("c", "2024-12|2024-13|2024-14", "date", days("2024-03-18 2024-03-25 2024-04-01")),
    ("c", "2008-09|2008-10|2008-11", "date", days("2008-09-01 2008-10-01 2008-11-01")),
    ("c", "2024M01|Q2 2024", "date", days("2024-01-01 2024-04-01")),
    ("c", "192611|192612|192701|192702", "date", days("1926-11-01 1926-12-01 1927-01-01 1927-02-01")),
    ("c", "20240130|20240131|20240201|20240202", "date", days("2024-01-30 2024-01-31 2024-02-01 2024-02-02")),
    ("timestamp", "202401311200|202402010600", "date", [45322.5, 45323.25]),
    ("c", "1/15/28|1/15/29|1/15/30", "date", days("2028-01-15 2029-01-15 2030-01-15")),
    ("c", "5-Apr-28|5-Apr-31|5-Apr-55|5-Apr-80", "date", days("1928-04-05 1931-04-05 1955-04-05 1980-04-05")),
    ("c", "1/15/50|1/15/99|1/15/24", "date", days("1950-01-15 1999-01-15 2024-01-15")),
    ("c", "1/15/1930|1/15/2029", "date", days("1930-01-15 2029-01-15")),
    ("c", "201105|199907|202212|200003", "number", [201105, 199907, 202212, 200003]),
    ("c", "202401|202402|202403|202404", "number", [202401, 202402, 202403, 202404]),
    ("c", "5年|12年|30年", "number", [5, 12, 30]),
    ("c", "1,2|3|2,4|1,5", "number", [1.2, 3, 2.4, 1.5]),
]


@pytest.mark.parametrize("repeats", [1, 300])
@pytest.mark.parametrize(("name", "cells", "kind", "values"), READ)
def test_a_column_shows_how_its_cells_are_meant(name, cells, kind, values, repeats):
    read = column(name, cells, repeats)
    assert (read.kind, read.doubt, read.listed()) == (kind, None, cells.split("|") * repeats)
    assert_allclose(read.values, values * repeats, rtol=1e-14)


@pytest.mark.parametrize(("name", "cells", "_kind", "values"), READ)
def test_each_cell_typed_alone_is_read_the_same(name, cells, _kind, values):
    read = column(name, cells)
    assert_allclose([parse_cells(as_texts([cell]), read).values[0] for cell in cells.split("|")], values, rtol=1e-14)


def test_a_typed_year_30_follows_the_twenties():
    assert parse_cells(as_texts(["1/15/30"]), column("c", "1/15/27|1/15/28")).values.tolist() == days("2030-01-15")


@pytest.mark.parametrize(
    "cells",
    [
        "1,2|3|2,4|1|1,3,4|2",
        "1|2|3|4|2|1;3",
        "0,1,2|1|0,2|3",
        "1K|1K|2K|1K|1K|1LDK",
        "2B|4B|6B",
        "R1|R2|R3",
        "16:9|4:3|16:10",
        "2 bed|3 bed",
    ],
)
def test_lists_and_labels_are_text(cells):
    assert column("c", cells).kind == "text"


def test_one_letter_throughout_is_asked_about():
    problem = doubt_of(column("c", "273K|280K|291K"))
    assert [(r.change.values[0], r.change.doubt) for r in problem.remedies] == [(273_000, None), (273, None)]
    chosen = read_text("c,y\n2M,1\n3M,2\n", ReadOptions(suffix="multiplier")).table.columns[0]
    assert (chosen.values.tolist(), chosen.doubt) == ([2e6, 3e6], None)


def test_euros_that_could_be_fuel_prices_are_asked_about():
    assert read_text("litres,price\n1.5,1.659 €\n2.5,1.712 €\n").table.columns[1].doubt == "decimal"


def test_an_era_holds_for_the_short_years_under_it():
    assert column("c", "平成29年度|30年度|令和元年度|2|3").values.tolist() == [2017, 2018, 2019, 2020, 2021]


@pytest.mark.parametrize(
    ("cells", "options", "least"),
    [
        ("1/15/29|1/15/30", {"fixed_century": True}, days("1930-01-15")[0]),
        ("202311|202312|202401|202402", {"as_number": ["c"]}, 202311),
        ("2008-09|2009-10", {"as_date": ["c"]}, days("2008-09-01")[0]),
    ],
)
def test_an_option_gives_the_other_reading(cells, options, least):
    assert planefit.read({"c": cells.split("|")}, **options).to_dict()["columns"][0]["min"] == least
