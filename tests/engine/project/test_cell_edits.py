"""Typing, pasting, copying and arranging."""

import csv
import io

import numpy as np
import pytest

from engine.data.clipboard.copy import Area, joined, tab_separated
from engine.data.clipboard.paste import Copied
from engine.data.column import Convention, as_texts
from engine.data.parse.cells import parse_column
from engine.data.read.formats import read_text
from engine.data.search import find
from engine.data.table import Table
from engine.problems import Refusal
from engine.project.cell_edits import blank_table, clear, fill_down, paste, paste_copied, type_cell
from engine.project.project import Project
from engine.project.shape_edits import retype, sort

CORNER = Area(np.array([0]), [0])


def after(table, edit):
    return edit.apply(Project(table))[0].table


def typed(*texts):
    table = blank_table()
    for row, text in enumerate(texts):
        table = after(table, type_cell(table.columns[0], row, text))
    return table


def pasted(table, text, area=CORNER):
    return after(table, paste_copied(Project(table), area, Copied(text.encode()))[0])


def cells(table):
    return [column.texts().to_list() for column in table.columns]


@pytest.mark.parametrize(
    ("texts", "kind", "values"),
    [
        (["east", "west", "3"], "text", []),
        (["2024-01-01", "2024/2/29"], "date", [45292, 45351]),
        (["1", "2o", "3"], "number", [1, 3]),
        (["1o", "20", "30", "40"], "number", [20, 30, 40]),
        (["1", "１２", "150%", "1,200.5"], "number", [1, 12, 1.5, 1200.5]),
        (["13/1/2024", "2/3/2024"], "date", [45304, 45353]),
        (["2/3/2024", "13/1/2024"], "date", [45353, 45304]),
        (["1", "2,5", "1,250"], "number", [1, 2.5, 1.25]),
    ],
)
def test_typing_decides_a_new_columns_type(texts, kind, values):
    column = typed(*texts).columns[0]
    assert (column.kind, column.doubt, column.texts().to_list()[: len(texts)]) == (kind, None, texts)
    assert list(column.values[column.values == column.values]) == values


def test_an_ambiguous_date_is_marked_until_another_settles_it():
    assert typed("2024-01-01", "2/3/2024").columns[0].count == 1
    assert list(typed("2024-01-01", "2/3/2024", "13/1/2024").columns[0].values[:3]) == [45292, 45353, 45304]


def test_a_corrected_typo_leaves_no_convention_behind():
    table = typed("1", "10,00")
    assert list(after(table, type_cell(table.columns[0], 1, "10.5")).columns[0].values[:2]) == [1, 10.5]


def test_typing_does_not_settle_what_a_file_left_open():
    table = read_text("a;b\n1.234;1\n2.345;2\n3.456;3\n").table
    assert table.columns[0].doubt == "decimal"
    column = after(table, type_cell(table.columns[0], 0, "2.5")).columns[0]
    assert (column.doubt, column.text(0)) == ("decimal", "2.5")


def test_a_long_paste_is_cut_only_between_rows(monkeypatch):
    monkeypatch.setattr("engine.data.clipboard.paste._PIECE_BYTES", 1)
    table = pasted(Table.from_columns({"a": ["x"]}), 'p\tq\nr\n"s\nt"\tu\n')
    assert cells(table) == [["p", "r", "s\nt"], ["q", None, "u"]]


def test_an_emptied_column_forgets_its_type():
    table = typed("east")
    table = after(table, clear(table, [CORNER]))
    assert after(table, type_cell(table.columns[0], 0, "5")).columns[0].values[0] == 5


def test_changing_type_loses_nothing():
    table = start = typed("1.50", "2o", "3", "0.1234567890123456")
    for kind in ("text", "date", "number"):
        table = after(table, retype(table.columns[0], kind))
        assert (table.columns[0].kind, cells(table)) == (kind, cells(start))
    np.testing.assert_array_equal(table.columns[0].values, start.columns[0].values)


def test_copied_text_is_exact_and_escaped_and_pastes_back_unchanged():
    texts = ["=1+1", "+81", "-x", "@a", 'say "hi"', "a\tb", "two\nlines", "it's"]
    numbers = [0.1 + 0.2, -1 / 3, 1e-300, 1.7e12, 2**53, np.nan, -5, 1e22]
    table = Table.from_columns({"=name": texts, "x": numbers})
    copied = b"".join(tab_separated(table.columns, names=True)).decode()
    rows = list(csv.reader(io.StringIO(copied), delimiter="\t"))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+81", "'-x", "'@a", *texts[4:]]
    np.testing.assert_array_equal([float(row[1] or "nan") for row in rows[1:]], numbers)
    back = pasted(blank_table(), copied)
    assert (back.names, cells(back)[0]) == (["=name", "x"], texts)
    np.testing.assert_array_equal(back.columns[1].values, numbers)
    assert cells(pasted(table, copied.split("\n", 1)[1]))[0] == texts


def test_cells_keep_their_values_between_conventions():
    comma = parse_column("a", as_texts(["1,5", "2,5", "3,5"]), "number", Convention(","))
    point = parse_column("b", as_texts(["1.234", "2.5"]), "number", Convention("."))
    table = Table.of([comma])
    column = after(table, paste(table, CORNER, [point])).columns[0]
    assert (list(column.values), list(column.texts())) == ([1.234, 2.5, 3.5], ["1,234", "2,5", "3,5"])


def test_a_pasted_column_is_not_split_at_its_thousands():
    assert list(pasted(blank_table(), "1,200.5\n3,400\n").columns[0].values[:2]) == [1200.5, 3400]
    assert pasted(blank_table(), "a,b\n1,2\n3,4\n").names == ["a", "b"]


def test_one_pasted_cell_fills_the_selection_and_fill_down_repeats_the_top():
    table = pasted(Table.from_columns({"a": [1, 2, 3], "b": [4, 5, 6]}), "9\n", Area(np.array([1, 2]), [0, 1]))
    assert cells(table) == [["1", "9", "9"], ["4", "9", "9"]]
    assert cells(after(table, fill_down(table, [Area(np.arange(3), [1])])))[1] == ["4"] * 3
    assert cells(after(table, fill_down(table, [Area(np.array([1]), [0])])))[0] == ["1", "1", "9"]


@pytest.mark.parametrize(("descending", "order"), [(False, "bdac"), (True, "abdc")])
def test_sorting_is_stable_with_blanks_last(descending, order):
    table = Table.from_columns({"x": [10, 9, np.nan, 9], "name": list("abcd")})
    assert cells(after(table, sort(table.columns[0], descending)))[1] == list(order)


def test_find_ignores_case_and_width():
    columns = Table.from_columns({"a": ["ＴＯＫＹＯ", "x", "tokyo"], "b": [1, 2, 3]}).columns
    assert find(columns, "Tokyo", (0, 0), False) == find(columns, "Tokyo", (0, 0), True) == (2, 0)
    assert (find(columns, "Tokyo", (2, 0), False), find(columns, ".*", (0, 0), False)) == ((0, 0), None)


def test_only_blocks_that_line_up_are_copied_together():
    assert list(joined([Area(np.array([4]), [0, 1]), Area(np.array([1]), [0, 1])]).rows) == [1, 4]
    with pytest.raises(Refusal):
        joined([CORNER, Area(np.array([1]), [1])])
