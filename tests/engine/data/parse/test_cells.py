"""Text into values, as when typing and pasting."""

from datetime import date, datetime
from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from engine.data.column import Convention, as_texts
from engine.data.parse.cells import doubt_of, parse_cells, parse_column, unreadable
from engine.data.read.formats import split_block
from engine.text.option_names import wording_for

NAN = np.nan
quick = settings(max_examples=120, deadline=None, derandomize=True)


def column(*cells, **given):
    return parse_column("c", as_texts(cells), **given)


def day(*fields):
    return (datetime(*fields) - datetime(1899, 12, 30)).total_seconds() / 86400


SPELLINGS = [
    (["1", "-2.5", "+3", "1e3", ".5", "3504."], [1, -2.5, 3, 1000, 0.5, 3504]),
    (["1,200", "950", "1,234,567.5"], [1200, 950, 1234567.5]),
    (["0,125", "2,5", "1,750"], [0.125, 2.5, 1.75]),
    (["1.234,50", "12.000", "7"], [1234.5, 12000, 7]),
    (["1\u00a0234,5", "2 000"], [1234.5, 2000]),
    (["1'234.5", "12,34,567"], [1234.5, 1234567]),
    (["¥1,200", "\\800", "1,500円", "-¥3"], [1200, 800, 1500, -3]),
    (["$(1,200.50)", "($3)", "$4 ", " $ - "], [-1200.5, -3, 4, 0]),
    (["12,5 €", "EUR 3"], [12.5, 3]),
    (["15%", "２５％", "0.5"], [0.15, 0.25, 0.5]),
    (["－１２．５", "−12", "ー３", "▲4", "△1.5", "7-"], [-12.5, -12, -3, -4, -1.5, -7]),
    (["3000万円", "1億2000万円", "1,200千円"], [3e7, 1.2e8, 1.2e6]),
    (["50㎡", "62.5㎡"], [50, 62.5]),
    (["TRUE", "false"], [1, 0]),
    (["1", "NA", "#N/A", "-", "?", "欠測", None, "nan"], [1, *[NAN] * 7]),
]


@pytest.mark.parametrize("repeats", [1, 400])
@pytest.mark.parametrize(("cells", "values"), SPELLINGS)
def test_numbers_as_people_write_them(cells, values, repeats):
    read = column(*cells * repeats)
    assert (read.kind, read.doubt) == ("number", None)
    assert_allclose(read.values, values * repeats, rtol=1e-15)
    assert not unreadable(read).any()
    assert_array_equal(parse_cells(read.texts(), read).values, read.values)


@pytest.mark.parametrize("typo", ["3o", "1,2,3", "10²", "inf", "1e999", "3m", "--3", "(3", "2,5", "about 3", "1-2"])
def test_a_typo_is_marked_and_kept_as_typed(typo):
    read = column("1.5", typo, "2.25", "4")
    assert_array_equal(read.values, [1.5, NAN, 2.25, 4])
    assert unreadable(read).tolist() == [False, True, False, False]
    assert read.text(1) == typo


def test_one_typo_does_not_turn_thousands_into_decimals():
    read = column("1,200", "3,400", "950", "5,600", "1,20")
    assert_array_equal(read.values, [1200, 3400, 950, 5600, NAN])


def test_a_column_has_one_unit():
    weights = column("5 kg", "7 kg", "300 g")
    assert_array_equal(weights.values, [5, 7, NAN])
    assert_array_equal(parse_cells(as_texts(["200 g", "100 g", "2kg", "3"]), weights).values, [NAN, NAN, 2, 3])
    assert_array_equal(column("$5", "$7", "€3").values, [5, 7, NAN])


@pytest.mark.parametrize(
    ("cell", "fields"),
    [
        ("2024-04-05", (2024, 4, 5)),
        ("2024/4/5 9:30", (2024, 4, 5, 9, 30)),
        ("2024-04-05T09:30:15.5+09:00", (2024, 4, 5, 0, 30, 15, 500_000)),
        ("2024-04-05T09:30:15Z", (2024, 4, 5, 9, 30, 15)),
        ("２０２４年４月５日（金）", (2024, 4, 5)),
        ("2024年4月5日 午後3時10分", (2024, 4, 5, 15, 10)),
        ("令和元年5月1日", (2019, 5, 1)),
        ("H31.4.30", (2019, 4, 30)),
        ("昭和64年1月7日", (1989, 1, 7)),
        ("05.04.2024", (2024, 4, 5)),
        ("4/25/2024 12:05 AM", (2024, 4, 25, 0, 5)),
        ("Fri, 5 Apr 2024", (2024, 4, 5)),
        ("April 5th, 2024", (2024, 4, 5)),
        ("5-Apr-99", (1999, 4, 5)),
        ("2024-04", (2024, 4, 1)),
        ("2024Q3", (2024, 7, 1)),
    ],
)
@pytest.mark.parametrize("repeats", [1, 600])
def test_dates_count_in_days(cell, fields, repeats):
    read = column(*[cell] * repeats)
    assert (read.kind, read.doubt, read.text(0)) == ("date", None, cell)
    assert_allclose(read.values, day(*fields), rtol=0, atol=1e-9)


@pytest.mark.parametrize("cells", [["1.2.10", "1.3.11"], ["1:50", "1:100"], ["1LDK", "2LDK"], ["a", "b", "3"]])
def test_what_is_no_value_is_text(cells):
    read = column(*cells)
    assert (read.kind, read.texts().to_list()) == ("text", cells)


@pytest.mark.parametrize(
    ("name", "cells", "months"),
    [
        ("c", "2024.8 2024.9 2024.10 2024.11 2025.1", "2024-08 2024-09 2024-10 2024-11 2025-01"),
        ("c", "2024.08 2024.09 2024.1 2024.11", "2024-08 2024-09 2024-10 2024-11"),
        ("年月", "2024.9 2024.1 2024.1 2024.12 2025.1", "2024-09 2024-10 2024-10 2024-12 2025-01"),
        ("年月", "2025.1 2024.11 2024.1 2024.9", "2025-01 2024-11 2024-10 2024-09"),
        ("年月", "2024.1 2024.1 2024.11 2024.2", "? ? 2024-11 2024-02"),
        ("Month", "2024.3 2024.1 ２０２４．２", "2024-03 2024-01 2024-02"),
        ("Month", "2024,9 2024,1 2024,11", "2024-09 2024-10 2024-11"),
        ("c", "R5.11 R5.12 R6.1 R6.2", "2023-11 2023-12 2024-01 2024-02"),
        ("c", "Nov-99 Dec-99 Jan-00 Feb-00", "1999-11 1999-12 2000-01 2000-02"),
    ],
)
def test_short_months_are_dates(name, cells, months):
    read = parse_column(name, as_texts(cells.split()))
    days = [NAN if month == "?" else day(*map(int, month.split("-")), 1) for month in months.split()]
    assert (read.kind, read.listed()) == ("date", cells.split())
    assert_array_equal(read.values, days)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("2000.1 2000.2 2000.3 2000.4 2000.5", "number"),
        ("2000.03 2000.11 2000.07 2000.12 2000.02", "number"),
        ("2024.01 2024.02 2024.03 2024.04 2024.13", "number"),
        ("M1.2 M1.4 M1.6 M1.7 M1.8", "text"),
        ("Jan-29 Jan-30 Jan-31 Feb-01 Feb-02", "text"),
        ("Jan-31 Feb-28 Mar-31 Apr-30", "text"),
    ],
)
def test_what_only_looks_like_months_is_left_alone(cells, kind):
    assert column(*cells.split()).kind == kind


def test_a_day_that_does_not_exist_is_a_typo():
    assert unreadable(column("2023-02-27", "2023-02-28", "2023-02-29")).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("cells", "option", "choices"),
    [
        (["01/02/2024", "03/04/2024"], "--date-order", [day(2024, 2, 1), day(2024, 1, 2)]),
        (["1.234", "2.345"], "--decimal", [1.234, 1234]),
    ],
)
@wording_for("command line")
def test_an_ambiguity_names_its_column_and_offers_each_choice(cells, option, choices):
    problem = doubt_of(column(*cells))
    assert problem.columns == ("c",)
    assert cells[0] in problem.message and option in problem.message
    assert [remedy.change.values[0] for remedy in problem.remedies] == choices
    assert not any(doubt_of(remedy.change) for remedy in problem.remedies)


def test_a_typed_date_follows_its_column_and_is_never_guessed():
    typed = as_texts(["01/02/2024"])
    assert parse_cells(typed, column("13/01/2024")).values[0] == day(2024, 2, 1)
    assert unreadable(parse_cells(typed, column("2024-01-13")))[0]


def test_a_change_of_type_loses_nothing_that_was_typed():
    cells = ["007", "¥1,200", "15%", "1.50", "9007199254740993", "12", "oops"]
    assert column(*cells, kind="number").texts().to_list() == cells
    codes = column("007", "012", "120")
    assert (codes.kind, codes.role, codes.text(0)) == ("text", "code", "007")


PIECES = [*"0123456789", *".,-/ :%()e¥▲万円'", "12", "2024", "000", "NA", "kg", "年", "Jan", "令和", "１", "\n"]
CELLS = st.one_of(st.none(), st.text(max_size=8), st.lists(st.sampled_from(PIECES), max_size=7).map("".join))


@quick
@given(st.lists(CELLS, max_size=6), st.sampled_from([None, "number", "date", "text"]), st.lists(CELLS, max_size=3))
def test_the_parser_never_raises_and_reads_its_own_texts_back(cells, kind, typed):
    read = column(*cells, kind=kind)
    assert not np.isinf(read.values).any()
    assert_array_equal(parse_cells(read.texts(), read).values, read.values)
    assert len(parse_cells(as_texts(typed), read)) == len(typed)
    assert (doubt_of(read) is None) == (read.doubt is None)


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5), st.sampled_from(".,"))
def test_every_float_is_read_exactly(values, mark):
    read = column(*(repr(value).replace(".", mark) for value in values), convention=Convention(mark))
    assert read.values.tolist() == values


@quick
@given(st.dates(date(1000, 1, 1)), st.sampled_from([("%d/%m/%Y", "dmy"), ("%m-%d-%Y", "mdy"), ("%d %B %Y", None)]))
def test_every_day_is_read_exactly(when, spelling):
    read = column(when.strftime(spelling[0]), convention=Convention(date_order=spelling[1]))
    assert read.values[0] == (when - date(1899, 12, 30)).days


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("1\t2\r\n3\t4\r\n", [["1", "3"], ["2", "4"]]),
        ("1\n\n3\n", [["1", None, "3"]]),
        ('"a\nb"\t"say ""hi"""\n', [["a\nb"], ['say "hi"']]),
        ('"open\t1\n5" pipe\t2', [['"open', '5" pipe'], ["1", "2"]]),
        ("1,200\n1\t2", [["1,200", "1"], [None, "2"]]),
        ("", []),
    ],
)
def test_a_pasted_block(text, columns):
    assert [cells.to_list() for cells in split_block(text.encode())] == columns


@example(["x^2", "\t", "1"])
@given(st.lists(st.sampled_from(["\t", "\t", "\n", "\n", "\r\n", "\r", " ", "1", "NA", "#", "x^2", "é"]), max_size=12))
def test_a_block_without_quotes_is_cut_at_every_tab_and_line_end(parts):
    text = "".join(parts)
    rows = [[cell or None for cell in line.split("\t")] for line in text.splitlines()]
    assert [tuple(cells) for cells in split_block(text.encode())] == list(zip_longest(*rows))
