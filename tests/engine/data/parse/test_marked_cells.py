"""Cells whose face value is in doubt are marked and left out, and either reading can be chosen. The data is made up."""

from datetime import date

import numpy as np
import planefit
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.analysis.analysis import analyse
from engine.data.column import as_texts
from engine.data.parse.cells import parse_cells, parse_column, unreadable
from engine.data.parse.marked_cells import explanation_of, on_marked
from engine.data.read.formats import ReadOptions, read_text
from engine.data.write.files import write_csv
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.cell_edits import type_cell
from engine.project.edits import edit_for
from engine.project.open import open_file
from engine.project.reload import reloaded
from engine.project.write_back import write_back

NAN = np.nan
AGES = "age,y\n34,1\n51,3\n-999,2\n45,5\n62,4\n29,7\n"


def column(cells):
    return parse_column("c", as_texts(cells.split("|")))


def day(*fields):
    return (date(*fields) - date(1899, 12, 30)).days


MARKED = [
    ("34|-999|51|45|62", "missing_code", [NAN, -999]),
    ("1.5|9999|2.25|30|4", "missing_code", [NAN, 9999]),
    ("2,6|-200,0|2,2|1,6|11,9", "missing_code", [NAN, -200]),
    ("-31.2|-99.99|57.1|0.4|3", "missing_code", [NAN, -99.99]),
    ("3|99|1|5|2", "missing_code", [NAN, 99]),
    ("52000|−9999|31000|78000", "missing_code", [NAN, -9999]),
    ("5%|6.5|7%|9%|12%", "odd_scale", [0.065, 6.5]),
    ("5%|0.5|7%|9%|12%", "odd_scale", [0.005, 0.5]),
    ("6.5|7%|8|5.5|9", "odd_scale", [7, 0.07]),
    ("3000万円|2800|4500万円|1億2000万円|2500万円", "odd_scale", [2.8e7, 2800]),
    ("2,512|3.104|4,233|5,05|6,1", "odd_mark", [3.104, 3104]),
    ("2.5|3,104|4.25|5.05", "odd_mark", [3.104, 3104]),
    ("1.5|2,5|2.25|4", "odd_mark", [2.5]),
    ("950|1.2K|870|640|700", "odd_suffix", [1200, 1.2]),
    ("13/03/2024|2024-12-03|14/03/2024", "swapped_dates", [day(2024, 3, 12), day(2024, 12, 3)]),
    ("3/13/2024|2024-12-03|3/14/2024", "swapped_dates", [day(2024, 3, 12), day(2024, 12, 3)]),
]


@pytest.mark.parametrize(("cells", "code", "readings"), MARKED)
def test_a_doubtful_cell_is_marked_with_each_reading_offered(cells, code, readings):
    read = column(cells)
    assert read.listed() == cells.split("|")
    assert np.flatnonzero(~read.present).tolist() == np.flatnonzero(unreadable(read)).tolist() == [1]
    assert read.text(1) in explanation_of(read, 1) and explanation_of(read, 0) is None
    (problem,) = on_marked([read])
    assert (problem.code, problem.columns) == (code, ("c",))
    settled = [remedy.change.applied_to(read) for remedy in problem.remedies]
    assert_allclose([each.values[1] for each in settled], readings)
    assert not any(unreadable(each).any() for each in settled)
    assert_allclose(parse_column("c", settled[0].texts()).values, settled[0].values)


@pytest.mark.parametrize("cells", [cells for cells, code, _readings in MARKED if code != "swapped_dates"])
def test_typing_the_cell_marks_it_as_reading_does(cells):
    first, odd, *rest = cells.split("|")
    assert unreadable(parse_cells(as_texts([odd]), column("|".join([first, *rest])))).tolist() == [True]


@pytest.mark.parametrize(
    "cells",
    [
        "799|999|899|999|1099",
        "19|49|29|999|9",
        "$12|$999|$30|$45",
        "12|15|8450|19|24",
        "41|99|35|22|47",
        "0|999|0|0",
        "300|-200|500|-200|100",
        "-150|-99|40|210",
        "15%|0.2|25%|0|18%",
        "1.2万|8500|3.4万|5.6万",
        "12.5|300.2|1,200|87.1",
        "5|12|1,200|30",
        "2024-03-11|2024-03-12|13/03/2024|14/03/2024",
        "2024-12-03|2024-03-25|13/03/2024",
    ],
)
def test_a_cell_that_may_well_be_right_is_left_alone(cells):
    read = column(cells)
    assert read.kind != "text" and read.present.all()


def test_one_code_does_not_hide_another():
    assert_array_equal(column("20|-999|99|9999|45|-99|61").values, [20, NAN, 99, NAN, 45, NAN, 61])


def test_a_large_file_is_marked_like_a_small_one():
    lines = [f"{20 + row % 50};{row % 7},25;{1 + row % 9}%" for row in range(90_000)]
    lines[80_001] = "-999;3.104;6,5"
    reading = read_text("\n".join(["a;b;c", *lines]))
    assert [np.flatnonzero(~c.present).tolist() for c in reading.table.columns] == [[80_001]] * 3
    assert [problem.code for problem in reading.problems if problem.remedies] == [
        "missing_code",
        "odd_mark",
        "odd_scale",
    ]


@pytest.mark.parametrize(
    ("options", "rows", "marked"),
    [
        ({}, 5, 1),
        ({"missing_codes": [-999]}, 5, 0),
        ({"missing_codes": ["age=29", 3]}, 3, 1),
        ({"real_codes": [-999]}, 6, 0),
        ({"marked": "literal"}, 6, 0),
        ({"marked": "likely"}, 5, 0),
    ],
)
def test_options_name_codes_and_take_them_as_values(options, rows, marked):
    fitted = planefit.fit({"age": [34, 51, -999, 45, 62, 29], "y": [1, 3, 2, 5, 4, 7]}, **options).to_dict()
    assert fitted["rows_used"] == rows
    assert [problem["code"] for problem in fitted["problems"]].count("missing_code") == marked


@pytest.mark.parametrize("code", ["abc", "height=99"])
def test_a_code_needs_a_number_and_a_column(code):
    with pytest.raises(Refusal, match=code.partition("=")[0]):
        read_text(AGES, ReadOptions(missing_codes=[code]))


@pytest.fixture
def opened(tmp_path):
    (tmp_path / "a.csv").write_text(AGES)
    return open_file(tmp_path / "a.csv")


@pytest.mark.parametrize(("choice", "value"), [(0, NAN), (1, -999)])
def test_the_choice_lasts_through_typing_a_project_and_reload(opened, tmp_path, choice, value):
    problem = next(problem for problem in analyse(opened.project.table).problems if problem.code == "missing_code")
    project, undo = edit_for(problem.remedies[choice]).apply(opened.project)
    assert on_marked(undo.apply(project)[0].table.columns[:1])
    save_project(tmp_path / "a.planefit", project, opened.source)
    loaded = load_project(tmp_path / "a.planefit")
    fresh = reloaded(loaded.project, loaded.source)[0]
    ages = type_cell(fresh.table.columns[0], 0, "-999").apply(fresh)[0].table.columns[0]
    assert_array_equal(ages.values, [value, 51, value, 45, 62, 29])
    assert not on_marked([ages])


def test_a_marked_cell_is_saved_and_exported_as_typed(opened, tmp_path):
    project = type_cell(opened.project.table.columns[0], 0, "-999").apply(opened.project)[0]
    write_back(project, opened)
    write_csv(project.table.columns, tmp_path / "b.csv")
    assert opened.path.read_text("utf-8") == (tmp_path / "b.csv").read_text("utf-8-sig") == AGES.replace("34", "-999")
