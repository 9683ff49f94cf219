"""The old Excel format, in files that xlwt writes."""

from datetime import date

import numpy as np
import pytest
import xlwt

from engine.data.read.formats import ReadOptions, read_file
from engine.problems import Refusal


@pytest.fixture
def path(tmp_path):
    book = xlwt.Workbook()
    hidden, sheet = book.add_sheet("notes"), book.add_sheet("売上")
    hidden.visibility = 1
    for row, cells in enumerate([("a", "b"), (1, 2), (3, 5)]):
        for column, cell in enumerate(cells):
            hidden.write(row, column, cell)
    for column, name in enumerate(["地域", "day", "time", "open", "売上"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 3, 0, 0, "東京")
    sheet.write(4, 0, "大阪")
    for row, days in enumerate([0.25, 0.5, 1.25, 0.75], 1):
        sheet.write(row, 1, date(2024, 1, row), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
        sheet.write(row, 2, days, xlwt.easyxf(num_format_str="h:mm"))
        sheet.write(row, 3, row > 2)
        sheet.write(row, 4, row / 3) if row != 2 else sheet.row(row).set_cell_error(4, "#DIV/0!")
    book.save(path := tmp_path / "shops.xls")
    return path


def test_the_first_visible_sheet_gives_its_stored_values(path):
    reading = read_file(path)
    region, *others = reading.table.columns
    assert (region.name, region.listed()) == ("地域", ["東京", "東京", "東京", "大阪"])
    expected = [[45292, 45293, 45294, 45295], [0.25, 0.5, 1.25, 0.75], [0, 0, 1, 1], [1 / 3, np.nan, 1, 4 / 3]]
    np.testing.assert_array_equal([column.values for column in others], expected)
    assert [problem.columns for problem in reading.problems if problem.code == "error_cells"] == [("売上",)]


def test_merges_can_be_ignored_and_a_hidden_sheet_chosen(path):
    assert read_file(path, ReadOptions(as_stored=True)).table.columns[0].listed() == ["東京", "", "", "大阪"]
    assert read_file(path, ReadOptions(sheet="notes")).table.named("b").values.tolist() == [2, 5]


def test_a_file_cut_short_is_refused(path):
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(Refusal):
        read_file(path)


@pytest.mark.parametrize(("is_filtered", "excluded"), [(True, [1]), (False, [])])
def test_hidden_rows_and_columns_are_treated_as_in_xlsx(tmp_path, is_filtered, excluded):
    book = xlwt.Workbook()
    book.add_sheet("empty")
    sheet = book.add_sheet("data")
    for row, cells in enumerate([("a", "b", "y"), (1, 2, 4), (3, 5, 1), (4, 1, 7), (9, 9, 2)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    if is_filtered:  # xlwt has no filters, so the empty FILTERMODE record is put after the sheet's BOF.
        sheet._Worksheet__bof_rec = lambda: xlwt.BIFFRecords.Biff8BOFRecord(0x10).get() + b"\x9b\0\0\0"
    book.save(path := tmp_path / "hidden.xls")
    reading = read_file(path)
    assert np.flatnonzero(reading.table.excluded).tolist() == excluded
    assert [column.role for column in reading.table.columns] == ["data", "hidden", "data"]
    assert ("hidden_rows" in [problem.code for problem in reading.problems]) != is_filtered
