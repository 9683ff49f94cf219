"""Reload and a second file repeat what the user corrected in the table."""

import numpy as np
import pytest
import xlsxwriter
from numpy import nan

from engine.analysis.prediction.matching import matched
from engine.data.parse.marked_cells import on_marked
from engine.project.archive import load_project, save_project
from engine.project.edits import DeleteColumn, SetExcluded, edit_for
from engine.project.level_edits import MergeLevels, ReadBlankAsNo
from engine.project.open import open_file, open_second_file
from engine.project.reload import reloaded
from engine.project.reshape_edits import fill_blanks, reshape
from engine.project.shape_edits import rename, retype
from engine.python.interface import fit

SHOPS = "city,sale,rate,y\nOsaka,x,5%,1\nOsaka,,7%,4\nOSAKA,,6.5,2\nKobe,x,8%,8\nKobe,,4%,5\n"
CODED = "a,b,y\n34,5,1\n-999,7,4\n51,-999,2\n45,6,8\n62,9,5\n29,4,3\n40,8,9\n"


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def corrected(tmp_path):
    """By way of a project file, which must keep the choices."""
    opened = open_file(written(tmp_path / "shops.csv", SHOPS))
    project = opened.project
    for edit in (MergeLevels(0), ReadBlankAsNo(1), edit_for(on_marked(project.table.columns)[0].remedies[0])):
        project = edit.apply(project)[0]
    save_project(tmp_path / "shops.planefit", project, opened.source)
    return load_project(tmp_path / "shops.planefit")


def renamed(project, **names):
    for old, new in names.items():
        project = rename(project.table, project.table.named(old), new).apply(project)[0]
    return project


def read_like(table, tmp_path, text):
    second = open_second_file(written(tmp_path / "new.csv", text), table)
    return matched(table, second, table.columns[:-1], [])


def test_a_second_file_gets_the_tables_corrections(tmp_path):
    text = "city,sale,rate\nosaka,X,5.5\nＫｏｂｅ,,6%\nNara,○,7%\n"
    city, sale, rate = read_like(corrected(tmp_path).project.table, tmp_path, text).columns
    assert city.listed() == ["Osaka", "Kobe", "Nara"]
    np.testing.assert_allclose([sale.values, rate.values], [[1, 0, nan], [0.055, 0.06, 0.07]])


@pytest.mark.parametrize(("cells", "values"), [("x x", [1, 1]), (" ", [0, 0]), ("1 ", [1, 0]), ("0 x", [0, 1])])
def test_blank_is_no_whatever_else_the_new_column_holds(tmp_path, cells, values):
    text = "city,sale,rate\n" + "".join(f"Kobe,{cell},5%\n" for cell in cells.split(" "))
    assert read_like(corrected(tmp_path).project.table, tmp_path, text).columns[1].values.tolist() == values


def test_what_was_not_corrected_is_left_alone_in_a_second_file(tmp_path):
    table = open_file(written(tmp_path / "a.csv", "city,open,y\nKobe,1,1\nNara,0,4\nKobe,1,2\n")).project.table
    city, is_open = read_like(table, tmp_path, "city,open\nKOBE,×\nNara,\n").columns
    assert (city.listed(), is_open.count) == (["KOBE", "Nara"], 0)


@pytest.mark.parametrize("options", [{}, {"missing_codes": [-999]}, {"marked": "likely"}])
@pytest.mark.parametrize("others", [[], [40], [-700, 900], [-9999, 40]])
def test_a_code_is_never_forecast_from(tmp_path, options, others):
    model = fit(written(tmp_path / "a.csv", CODED), **options)
    assert np.isnan(model.predict({"a": [-999, *others], "b": [5] * (1 + len(others))})["value"][0])


def test_a_code_that_is_a_value_is_forecast_from(tmp_path):
    model = fit(written(tmp_path / "a.csv", CODED), real_codes=[-999])
    assert model.predict({"a": [-999], "b": [5]})["value"] == pytest.approx(model.estimates @ [1, -999, 5])


@pytest.mark.parametrize("header", ["a,b", "c,a"])
def test_renamed_columns_are_found_by_either_set_of_names(tmp_path, header):
    project = renamed(open_file(written(tmp_path / "a.csv", CODED)).project, a="c", b="a")
    assert [c.listed() for c in read_like(project.table, tmp_path, f"{header}\n30,5\n").columns] == [["30"], ["5"]]


def test_a_column_that_took_a_deleted_ones_name_is_found_by_its_own(tmp_path):
    project = DeleteColumn(0).apply(open_file(written(tmp_path / "a.csv", CODED)).project)[0]
    assert read_like(renamed(project, b="a").table, tmp_path, "a,b\n30,5\n").columns[0].listed() == ["5"]


def test_a_renamed_category_is_still_read_as_text(tmp_path):
    project = renamed(open_file(written(tmp_path / "a.csv", "size,y\n1.50,1\n2.00,3\n")).project, size="grade")
    table = retype(project.table.columns[0], "text").apply(project)[0].table
    assert open_second_file(written(tmp_path / "b.csv", "size\n1.50\n"), table).table.columns[0].kind == "text"


def test_reload_repeats_the_corrections(tmp_path):
    opened = corrected(tmp_path)
    project, source = SetExcluded(np.array([2]), True).apply(opened.project)[0], opened.source
    written(source.path, SHOPS + "KOBE,x,9,7\n")
    for _again in range(2):
        project, source, problems = reloaded(project, source)
        city, sale, rate, _y = project.table.columns
        assert (city.levels[1], sale.values.tolist()) == (("Kobe", "Osaka"), [1, 0, 0, 1, 0, 1])
        assert rate.values == pytest.approx([0.05, 0.07, 0.065, 0.08, 0.04, 0.09])
        assert np.flatnonzero(project.table.excluded).tolist() == [2]
        assert [problem.code for problem in problems] == ["converted", "corrections_repeated"]


def test_an_undone_correction_is_not_repeated(tmp_path):
    opened = open_file(written(tmp_path / "shops.csv", SHOPS))
    project, undo = MergeLevels(0).apply(opened.project)
    assert "OSAKA" in reloaded(undo.apply(project)[0], opened.source)[0].table.columns[0].levels[1]


def test_reload_keeps_in_a_filtered_row_that_was_included(tmp_path):

    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("x", "y"), (1, 3), (2, 5), (3, 8), (4, 9), (5, 7)]):
            sheet.write_row(number, 0, row)
            sheet.set_row(number, options={"hidden": number in (1, 2)})
        sheet.autofilter("A1:B6")
        sheet.filter_column(0, "x > 2")
    opened = open_file(tmp_path / "a.xlsx")
    project, source = SetExcluded(np.array([0]), False).apply(opened.project)[0], opened.source
    for _again in range(2):
        project, source, _problems = reloaded(project, source)
        assert np.flatnonzero(project.table.excluded).tolist() == [1]


def test_reload_repeats_a_fill_made_before_reshaping(tmp_path):
    opened = open_file(written(tmp_path / "a.csv", "item,2021,2022,2023\nads,1,3,2\nrent,4,,6\nsales,12,32,22\n"))
    project = fill_blanks(opened.project.table, [2]).apply(opened.project)[0]
    project = reshape(project.table)[0].apply(project)[0]
    assert reloaded(project, opened.source)[0].table.named("rent").values.tolist() == [4, 3, 6]


def test_one_choice_settles_a_code_in_every_column_that_has_it(tmp_path):
    text = "a,b,c\n34,5,1\n-999,7,4\n51,-999,2\n45,6,9999\n62,9,5\n29,4,3\n"
    opened = open_file(written(tmp_path / "a.csv", text))
    assert [problem.columns for problem in opened.problems] == [("a", "b"), ("c",)]
    table = edit_for(opened.problems[0].remedies[0]).apply(opened.project)[0].table
    assert [column.convention.missing_codes for column in table.columns] == [(-999,), (-999,), ()]


def test_reload_does_not_ask_again_for_a_decimal_mark(tmp_path):
    opened = open_file(written(tmp_path / "a.csv", "a;b\n1.234;2\n5.678;3\n2.345;7\n"))
    project = edit_for(opened.problems[0].remedies[1]).apply(opened.project)[0]
    project, _source, problems = reloaded(project, opened.source)
    assert (project.table.columns[0].values.tolist(), problems) == ([1234, 5678, 2345], [])


@pytest.mark.parametrize(
    ("cell", "options", "is_value"),
    [(-999, {}, False), (-1, {"missing_codes": [-1]}, False), (-1, {}, True), (-999, {"real_codes": [-999]}, True)],
)
def test_codes_hold_through_a_reshape(tmp_path, cell, options, is_value):
    text = f"item,2019,2020,2021,2022,2023,2024\nads,1,3,{cell},2,5,4\nsales,12,32,22,21,50,44\n"
    model = fit(written(tmp_path / "a.csv", text), reshape="transpose", **options)
    assert model.to_dict()["rows_used"] == 5 + is_value
    assert np.isfinite(model.predict({"ads": [cell]})["value"][0]) == is_value
