"""A category's levels: their order, their spellings, and marks among blanks. All data are made up."""

import numpy as np
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.project.edits import edit_for
from engine.project.project import Project
from engine.python.interface import fit

X, Y = [3, 1, 4, 1, 5, 9, 2, 6], [2.5, 7, 1, 8, 2, 8, 3, 5]


def column_of(texts):
    return Table.from_columns({"c": texts}).columns[0]


@pytest.mark.parametrize(
    "order",
    [
        "Jan|Feb|Sept.|Dec",
        "MARCH|APRIL|AUGUST",
        "2月|９月|10月|11月",
        "一月|二月|十月|十一月",
        "Mon|Tues|Thu|Sun|Holiday",
        "月|火|水|木|金|土|日|祝",
        "月曜日|金曜日|日曜日",
        "(火)|(土)",
        "A2|A10|B1",
        "1-2|1-10|2-1",
        "-10 °C|-5 °C|1.25 °C|1.5 °C|20 °C",
        "500円|1,000円",
        "第２期|第10期",
        "Rain|Snow|Sun",
        "April|Bob|June",
        "High|Low|medium",
    ],
)
def test_levels_and_sorting_follow_the_natural_order(order):
    names = order.split("|")
    column = column_of([*names[::-1], None, "#N/A"])
    assert list(column.levels[1]) == names
    assert [column.text(row) for row in column.sorted_rows(False)] == [*names, "", "#N/A"]
    assert [column.text(row) for row in column.sorted_rows(True)] == [*names[::-1], "", "#N/A"]


def test_an_error_is_missing_and_other_texts_are_levels():
    column = column_of(["#DIV/0!", " #N/A", "#1", "NA", "None", "#REF!"])
    assert (column.levels[1], column.count) == (("#1", "NA", "None"), 3)


def offer(code, data, **options):
    table = Table.from_columns(data)
    project = Project(table, choose_model(table, **options))
    return project, next((p for p in analyse(table, project.model).problems if p.code == code), None)


def test_levels_that_differ_in_case_or_width_are_merged_into_the_commonest():
    data = {"c": ["Male", "male", "Male", "ｶﾌｪ", "カフェ", "カフェ", "#N/A", "Male"], "y": Y}
    project, problem = offer("similar_levels", data, features=["c"])
    merged, back = edit_for(problem.remedies[0]).apply(project)
    assert merged.table.named("c").listed() == ["Male"] * 3 + ["カフェ"] * 3 + ["#N/A", "Male"]
    assert back.apply(merged)[0].table.named("c").listed() == data["c"]
    assert fit(data, features=["c"], merge_levels=["c"]).estimates == approx([15.5 / 4, 6 - 15.5 / 4])
    assert not offer("similar_levels", {"c": ["cafe", "café", "かふぇ", "カフェ"] * 2, "y": Y}, features=["c"])[1]


@pytest.mark.parametrize("features", [None, ["x", "sale"]])
@pytest.mark.parametrize(("mark", "blank"), [("x", None), ("○", None), (1, np.nan)])
def test_a_column_of_marks_offers_to_read_blank_as_no(mark, blank, features):
    ones = [1, 0, 0, 1, 0, 1, 0, 0]
    data = {"x": X, "y": Y, "sale": [mark if one else blank for one in ones]}
    project, problem = offer("marks_only", data, features=features)
    project = edit_for(problem.remedies[0]).apply(project)[0]
    expected = np.linalg.lstsq(np.column_stack([np.ones(8), X, ones]), Y, rcond=None)[0]
    assert analyse(project.table, project.model).estimates == approx(expected)
    assert fit(data, features=features, blank_as_no=["sale"]).estimates == approx(expected)


@pytest.mark.parametrize("cells", [["x"] * 8, ["○", "×", None, "○"] * 2, ["Tokyo", None] * 4, [1, 2, np.nan, 1] * 2])
def test_other_columns_with_blanks_are_left_alone(cells):
    data = {"c": cells, "x": X, "y": Y}
    assert not offer("marks_only", data)[1]
    with pytest.raises(ValueError, match="not a column of one mark"):
        fit(data, blank_as_no=["c"])
