"""Made-up sales, laid out in the ways that shops keep them."""

import csv
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest

from engine.data.parse.periods import dates_of
from engine.data.period_layout import fitting_reshape
from engine.data.read.formats import ReadOptions, read_file, read_text
from engine.data.reshape import reshaped
from engine.problems import Refusal

NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
GERMAN = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]
SALES = [310 + 7 * k + k * k % 11 for k in range(36)]
GUESTS = [40 + k * 5 % 13 for k in range(36)]


def months(year, month, count, step=1):
    return [date(year + (month - 1 + k * step) // 12, (month - 1 + k * step) % 12 + 1, 1) for k in range(count)]


def english(days):
    return [NAMES[day.month - 1] for day in days]


def japanese(days):
    return [f"{day.month}月" for day in days]


def once(labels, lengths):
    return [cell for label, length in zip(labels, lengths, strict=True) for cell in [label, *[""] * (length - 1)]]


def read(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return read_text(text.getvalue(), ReadOptions(**options))


def codes(reading):
    return [problem.code for problem in reading.problems]


def days_of(column):
    assert column.kind == "date"
    return [date.fromordinal(date(1899, 12, 30).toordinal() + int(value)) for value in column.values]


def across(*header):
    count = len(header[-1])
    above = [["", *row] for row in header[:-1]]
    return [*above, ["item", *header[-1]], ["sales", *SALES[:count]], ["guests", *GUESTS[:count]]]


FISCAL, CALENDAR, OCTOBER = months(2022, 4, 24), months(2022, 1, 24), months(2022, 10, 24)
QUARTERS = ["Q1", "Q2", "Q3", "Q4"]
ACROSS = {
    "year and month": (across([f"{d.year}年{d.month}月" for d in FISCAL]), FISCAL),
    "full width": (across([f"２０２２年{month}月" for month in "４５６"]), FISCAL[:3]),
    "slashes": (across([f"{d.year}/{d.month}" for d in FISCAL]), FISCAL),
    "2011/12 is December": (across(["2011/11", "2011/12", "2012/01"]), months(2011, 11, 3)),
    "iso": (across([d.isoformat() for d in FISCAL]), FISCAL),
    "weeks": (across(["2024-01-01", "2024-01-08", "2024-01-15"]), [date(2024, 1, day) for day in (1, 8, 15)]),
    "Apr-22": (across([f"{NAMES[d.month - 1]}-{d.year % 100}" for d in FISCAL]), FISCAL),
    "Apr 2022": (across([f"{NAMES[d.month - 1]} {d.year}" for d in FISCAL]), FISCAL),
    "Apr '22": (across([f"{NAMES[d.month - 1]} '{d.year % 100}" for d in FISCAL]), FISCAL),
    "2022M04": (across([f"{d.year}M{d.month:02}" for d in FISCAL]), FISCAL),
    "actual figures": (across(["2022年4月実績", "2022年5月実績", "2022年6月(速報)", "2022年7月予算"]), FISCAL[:3]),
    "year in the corner": ([["2022年度", *japanese(FISCAL[:12])], *across(NAMES)[1:]], FISCAL[:12]),
    "packed": (across([d.strftime("%Y%m") for d in FISCAL]), FISCAL),
    "dotted": (across([f"{d.year}.{d.month}" for d in FISCAL]), FISCAL),
    "numbered months": (across(once([2022, 2023], [12, 12]), [d.month for d in CALENDAR]), CALENDAR),
    "numbered months of 年度": (across(["2022年度"] * 12 + ["2023年度"] * 12, [d.month for d in FISCAL]), FISCAL),
    "era": (across([f"令和{d.year - 2018}年{d.month}月" for d in FISCAL]), FISCAL),
    "year in the first name": (across(["2022年4月", *japanese(FISCAL[1:])]), FISCAL),
    "年度 once": (across(once(["2022年度", "2023年度"], [12, 12]), japanese(FISCAL)), FISCAL),
    "年度 in every cell": (across(["R4年度"] * 12 + ["R5年度"] * 12, japanese(FISCAL)), FISCAL),
    "年度 from October": (across(once(["2022年度", "2023年度"], [12, 12]), japanese(OCTOBER)), OCTOBER),
    "a year and a half": (across(once(["2022年度", "2023年度"], [12, 6]), japanese(FISCAL[:18])), FISCAL[:18]),
    "one 年度": (across(once(["令和4年度"], [12]), japanese(FISCAL[:12])), FISCAL[:12]),
    "closing month": (across(once(["2023年3月期", "2024年3月期"], [12, 12]), japanese(FISCAL)), FISCAL),
    "calendar years once": (across(once([2022, 2023], [12, 12]), english(CALENDAR)), CALENDAR),
    "calendar years over Apr": (across(once([2022, 2023], [9, 3]), english(FISCAL[:12])), FISCAL[:12]),
    "plain years from Apr": (across(once([2022, 2023], [12, 12]), english(FISCAL)), FISCAL),
    "FY from Apr": (across(once(["FY2022", "FY2023"], [12, 12]), english(FISCAL)), FISCAL),
    "FY from Oct": (across(once(["FY23", "FY24"], [12, 12]), english(OCTOBER)), OCTOBER),
    "two years' span": (across(once(["2022/23", "2023/24"], [12, 12]), english(FISCAL)), FISCAL),
    "title": ([["2022年度 売上表"], [], *across(japanese(FISCAL[:12]))], FISCAL[:12]),
    "English title": ([["Sales in 2022"], [], *across(english(CALENDAR[:12]))], CALENDAR[:12]),
    "quarters": (across([f"{q} {y}" for y in (2022, 2023) for q in QUARTERS]), months(2022, 1, 8, 3)),
    "fiscal quarters": (
        across(once(["2022年度", "2023年度"], [4, 4]), ["1Q", "2Q", "3Q", "4Q"] * 2),
        months(2022, 4, 8, 3),
    ),
    "years": (across([2020, 2021, 2022, 2023]), months(2020, 1, 4, 12)),
    "fiscal years": (across(["平成30年度", "令和元年度", "令和2年度"]), months(2018, 4, 3, 12)),
}


@pytest.mark.parametrize("case", ACROSS)
def test_periods_across_become_dated_rows(case):
    rows, expected = ACROSS[case]
    reading = read(rows)
    assert "periods_across" in codes(reading)
    assert fitting_reshape(reading.table) == "transpose"
    table = reshaped(reading.table, "transpose")[0]
    assert days_of(table.columns[0]) == expected
    assert table.names[1:] == ["sales", "guests"]
    assert [column.values.tolist() for column in table.columns[1:]] == [SALES[: len(table)], GUESTS[: len(table)]]


def grid(corner, years, heads):
    width = len(heads)
    return [[corner, *heads], *([year, *SALES[k * width : (k + 1) * width]] for k, year in enumerate(years))]


def flipped(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def with_edges(rows, total, mean):
    body = [[*row, sum(row[1:]), round(np.mean(row[1:]), 1)] for row in rows[1:]]
    columns = flipped(body)[1:]
    return [
        [*rows[0], total, mean],
        *body,
        [total, *map(sum, columns)],
        [mean, *(round(np.mean(c), 1) for c in columns)],
    ]


def newest_first(rows):
    return [rows[0], *rows[:0:-1]]


APRIL_ON, JANUARY_ON = months(2022, 4, 36), months(2022, 1, 36)
YEARS, ERA_YEARS = [2022, 2023, 2024], ["令和4年度", "令和5年度", "令和6年度"]
GRIDS = {
    "era years": (with_edges(grid("年度", ERA_YEARS, japanese(FISCAL[:12])), "合計", "平均"), APRIL_ON),
    "era written once": (grid("年度", ["令和4年度", 5, 6], japanese(FISCAL[:12])), APRIL_ON),
    "era letters": (grid("年度", ["R4", "R5", "R6"], japanese(FISCAL[:12])), APRIL_ON),
    "calendar": (with_edges(grid("Year", YEARS, NAMES), "Total", "Average"), JANUARY_ON),
    "German": (grid("Jahr", YEARS, GERMAN), JANUARY_ON),
    "no corner": (grid("", YEARS, english(FISCAL[:12])), APRIL_ON),
    "newest first": (newest_first(grid("Year", YEARS, english(FISCAL[:12]))), APRIL_ON),
    "numbered months": (grid("年", YEARS, range(1, 13)), JANUARY_ON),
    "FY from Jan": (grid("", ["FY22", "FY23", "FY24"], NAMES), JANUARY_ON),
    "FY from Jul": (grid("", ["FY23", "FY24", "FY25"], english(months(2022, 7, 12))), months(2022, 7, 36)),
    "spans": (grid("Season", ["2022-23", "2023-24", "2024-25"], english(FISCAL[:12])), APRIL_ON),
    "spans like months": (grid("Year", ["2008/09", "2009/10", "2010/11"], english(FISCAL[:12])), months(2008, 4, 36)),
    "quarters": (grid("Year", YEARS, QUARTERS), months(2022, 1, 12, 3)),
    "fiscal quarters": (grid("年度", YEARS, [f"第{k}四半期" for k in range(1, 5)]), months(2022, 4, 12, 3)),
    "months down": (with_edges(flipped(grid("月", ERA_YEARS, japanese(FISCAL[:12]))), "合計", "平均"), APRIL_ON),
    "months down, two years": (flipped(grid("Month", YEARS[:2], NAMES)), JANUARY_ON[:24]),
    "numbered months down": (flipped(grid("month", YEARS, range(1, 13))), JANUARY_ON),
}


@pytest.mark.parametrize("case", GRIDS)
def test_a_grid_becomes_one_series(case):
    rows, expected = GRIDS[case]
    reading = read(rows, ";" if case == "German" else ",")
    assert "periods_across" in codes(reading)
    assert fitting_reshape(reading.table) == "stack"
    dates, values = reshaped(reading.table, "stack")[0].columns
    assert days_of(dates) == expected
    assert values.values.tolist() == SALES[: len(expected)]


def test_january_to_march_of_a_fiscal_year_are_its_last_months_wherever_they_stand():
    dates, values = reshaped(read(grid("年度", [2022, 2023], japanese(CALENDAR[:12]))).table, "stack")[0].columns
    assert days_of(dates) == FISCAL
    assert values.values[:12].tolist() == SALES[3:12] + SALES[:3]


def test_blank_months_are_dropped_at_the_start_and_await_forecasts_at_the_end():
    rows = grid("Year", YEARS, NAMES)
    rows[1][1:4], rows[3][6:] = [""] * 3, [""] * 7
    table, note = reshaped(read([*rows, ["Change", *["3%"] * 12]]).table, "stack")
    assert days_of(table.columns[0]) == JANUARY_ON[3:]
    np.testing.assert_array_equal(table.columns[1].values, SALES[3:29] + [np.nan] * 7)
    assert "Left out “Change”" in note.message


def test_each_item_of_a_grid_gets_a_column():
    rows = [["年度", "項目", *japanese(FISCAL[:12])]]
    for year, part in (("2022年度", slice(12)), ("2023年度", slice(12, 24))):
        rows += [[year, "売上", *SALES[part]], ["", "客数", *GUESTS[part]]]
    table = reshaped(read(rows).table, "stack")[0]
    assert (table.names, days_of(table.columns[0])) == (["日付", "売上", "客数"], FISCAL)
    assert [column.values.tolist() for column in table.columns[1:]] == [SALES[:24], GUESTS[:24]]


def test_subtotals_are_left_out_and_each_row_keeps_its_own_unit():
    rows = [
        ["shop", "item", "Mar 2024", "Q1 2024", "Feb 2024", "Jan 2024", "Total"],
        ["East", "sales", "$1,300", "$3,600", "$1,200", "$1,100", "$3,600"],
        ["", "margin", "31%", "", "29%", "30%", ""],
        ["West", "sales", "$900", "$2,400", "$800", "$700", "$2,400"],
        ["", "flour", "12 kg", "33 kg", "11 kg", "10 kg", "33 kg"],
        ["", "weather", "dry", "", "wet", "wet", ""],
    ]
    table, note = reshaped(read(rows).table, "transpose")
    assert table.names == ["date", "East sales", "East margin", "West sales", "West flour", "West weather"]
    expected = [[1100, 1200, 1300], [0.3, 0.29, 0.31], [700, 800, 900], [10, 11, 12]]
    np.testing.assert_allclose([column.values for column in table.columns[1:5]], expected)
    assert table.columns[5].listed() == ["wet", "wet", "dry"]
    assert "“Q1 2024”, “Total”" in note.message


def test_months_without_any_year_are_given_none():
    table, note = reshaped(read([["Printed 2024-05-01"], [], *across(NAMES)]).table, "transpose")
    assert table.columns[0].listed() == NAMES
    assert "year" in note.message


def test_an_open_date_order_is_asked_about():
    table = read(across(["01/02/2024", "01/03/2024", "01/04/2024"])).table
    assert reshaped(table, "transpose")[0].columns[0].doubt == "date_order"
    assert days_of(reshaped(table, "transpose", "dmy")[0].columns[0]) == months(2024, 2, 3)


def test_a_workbook_with_date_cells_or_merged_years(tmp_path):
    for rows in (across([datetime(d.year, d.month, 1) for d in FISCAL]), ACROSS["plain years from Apr"][0]):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        for cells in ("B1:M1", "N1:Y1") if len(rows) == 4 else ():
            book.active.merge_cells(cells)
        book.save(tmp_path / "shop.xlsx")
        assert days_of(reshaped(read_file(tmp_path / "shop.xlsx").table, "transpose")[0].columns[0]) == FISCAL


@pytest.mark.parametrize(
    ("rows", "how", "reason"),
    [
        (grid("Year", [2022, 2022, 2023], NAMES), "stack", "“2022” twice"),
        (across(["Jan 2022", "Feb 2022", "January 2022"]), "transpose", "“2022-01-01” twice"),
        (across(NAMES), "stack", "no grid"),
        ([["x", "y"], [1, 2], [2, 5]], "transpose", "nothing to reshape"),
        ([["x", "y"], [1, 2], [2, 5]], "dates", "no column of years"),
    ],
)
def test_what_cannot_be_reshaped_is_refused(rows, how, reason):
    with pytest.raises(Refusal, match=reason):
        reshaped(read(rows).table, how)


@pytest.mark.parametrize(
    "names",
    [QUARTERS, ["T1", "T2", "T3"], ["R1", "R2", "R3"], ["M01", "M02", "M03"],
     [1780, 1800, 1820, 1840], ["May", "April", "June"],
     ["2022", "2023"], ["Jan", "Feb", "Mar", "height", "soil", "slope", "yield"],
     ["2021 sales", "2022 sales", "2023 sales"]],
)  # fmt: skip
def test_other_names_are_not_pointed_out(names):
    rows = [["name", *names], *([f"n{k}", *(value + 0.5 for value in SALES[k : k + len(names)])] for k in range(6))]
    assert not {"periods_across", "year_and_month"} & {*codes(read(rows))}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2022年4月", *japanese(FISCAL[1:])], FISCAL),
        ([f"{d.year}年{d.month}月" if d.month == 1 else f"{d.month}月" for d in CALENDAR], CALENDAR),
        ([f"令和{d.year - 2018}年度4月" if d.month == 4 else f"{d.month}月" for d in FISCAL], FISCAL),
        (["Mar 2024", *english(FISCAL[-2::-1])], FISCAL[::-1]),
        (["2022 Q3", "Q4", "Q1", "Q2"], months(2022, 7, 4, 3)),
        (["2022年4月", "5月", "6月"] * 2, FISCAL[:3] * 2),
    ],
)
def test_a_year_written_once_in_a_column_holds_for_the_months_below(cells, expected):
    rows = [["when", "sales"], *zip(cells, SALES, strict=False)]
    assert days_of(read(rows).table.columns[0]) == expected
    assert read(rows, kinds={"when": "text"}).table.columns[0].listed() == cells


@pytest.mark.parametrize(
    "cells", [["2022年4月", "11月", "3月", "9月"], japanese(FISCAL), ["May 2022", "June", "July", "Ann"]]
)
def test_months_in_no_order_or_with_no_year_stay_text(cells):
    assert read([["when", "sales"], *zip(cells, SALES, strict=False)]).table.columns[0].kind == "text"


@pytest.mark.parametrize(
    ("names", "years", "parts", "expected"),
    [
        (["年度", "月"], once(["2022年度", "2023年度"], [12, 12]), japanese(FISCAL), FISCAL),
        (["年度", "月"], [2022, 2022, 2022], [2, 11, 5], [date(2023, 2, 1), date(2022, 11, 1), date(2022, 5, 1)]),
        (["year", "month"], [2022, 2022, 2023], [11, 2, 5], [date(2022, 11, 1), date(2022, 2, 1), date(2023, 5, 1)]),
        (["year", "month"], once([2022], [12]), english(FISCAL[:12]), FISCAL[:12]),
        (["year", "month"], once([2022], [24]), NAMES * 2, CALENDAR[:12] * 2),
        (["year", "quarter"], once([2022, 2023], [4, 4]), [1, 2, 3, 4] * 2, months(2022, 1, 8, 3)),
    ],
)
def test_a_year_column_and_a_month_column_make_dates(names, years, parts, expected):
    table = read([[*names, "sales"], *zip(years, parts, SALES, strict=False)]).table
    dates = reshaped(table, "dates")[0].columns[0]
    assert days_of(dates) == expected
    np.testing.assert_array_equal(dates_of(*table.columns[:2])[0], dates.values)


def test_years_and_months_are_pointed_out_unless_they_are_plain_numbers_or_amounts():
    assert "year_and_month" in codes(read([["year", "month", "y"], [2022, "Jan", 4], ["", "Feb", 6], ["", "Mar", 5]]))
    assert not codes(read([["year", "month", "y"], [2022, 1, 4], [2022, 2, 6], [2022, 3, 5]]))
    assert not codes(read([["month", "sales", "y"], ["Jan", 1990, 4], ["Feb", 2010, 6], ["Mar", 2005, 5]]))


def test_shuffled_rows_show_no_fiscal_year():
    for seed in range(30):
        days = np.random.default_rng(seed).permutation(JANUARY_ON)[: 6 + seed].tolist()
        table = read([["year", "month", "y"], *([day.year, day.month, 1] for day in days)]).table
        assert days_of(reshaped(table, "dates")[0].columns[0]) == days


@pytest.mark.parametrize(("case", "years"), [("FY from Apr", "2023/24"), ("FY from Oct", "2022/23")])
def test_what_fy_was_taken_for_is_a_warning(case, years):
    note = reshaped(read(ACROSS[case][0]).table, "transpose")[1]
    assert (note.severity, years in note.message) == ("warning", True)


def test_a_first_row_that_counts_up_under_names_is_data():
    table = read([list("abcdef"), [1, 2, 3, 4, 5, 6], [3, 1, 4, 1, 5, 9], [2, 7, 1, 8, 2, 8]]).table
    assert (table.names, len(table)) == (list("abcdef"), 3)
