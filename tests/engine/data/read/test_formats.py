"""Workbooks, NumPy and Parquet files, and files that cannot be read."""

import zipfile
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from engine.data import limits
from engine.data.read.formats import ReadOptions, read_file
from engine.problems import Refusal


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 1, row)
    return path


def refusal(path, **options):
    with pytest.raises(Refusal) as caught:
        read_file(path, ReadOptions(**options))
    return caught.value.problem.code


def test_a_workbook_gives_stored_values_in_full(tmp_path):
    rows = [
        ["Sales"],
        [],
        ["day", "code", "x", "y"],
        [date(2024, 1, 2), "007", 0.1234567890123456, 1.234],
        [datetime(2024, 1, 3, 12), "012", 1e-12, "¥1,200"],
        [date(2024, 1, 4), 120, 1.5e20, 3],
    ]
    path = workbook(tmp_path / "a.xlsx", about=[["Read me"], ["Made up"]], data=rows, empty=[])
    reading = read_file(path)
    day, code, x, y = reading.table.columns
    assert (day.kind, day.values.tolist()) == ("date", [45293, 45294.5, 45295])
    assert code.texts().to_list() == ["007", "012", "120"]
    assert (x.values.tolist(), y.values.tolist()) == ([0.1234567890123456, 1e-12, 1.5e20], [1.234, 1200, 3])
    assert (reading.sheets, reading.options.sheet, reading.options.header_row) == (
        ("about", "data", "empty"),
        "data",
        3,
    )
    assert not reading.faithful
    assert read_file(path, ReadOptions(sheet="about")).table.names == ["Read me"]
    assert (refusal(path, sheet="empty"), refusal(path, sheet="other")) == ("empty_file", "unknown_sheet")


def test_a_workbook_tells_text_that_looks_like_a_number_from_a_number(tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=[["x", "y"], ["1.234", 1.234], ["2.345,5", 2], ["12,5", 3]])
    assert [column.values.tolist() for column in read_file(path).table.columns] == [[1234, 2345.5, 12.5], [1.234, 2, 3]]


def test_numbers_in_a_column_of_dates_are_read_as_dates_or_marked(tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=[["x", "y"], [20240131, 1], [45323, 2], [5, 3]])
    x = read_file(path, ReadOptions(kinds={"x": "date"})).table.columns[0]
    np.testing.assert_array_equal(x.values, [45322, 45323, np.nan])


def test_the_format_is_known_by_its_bytes(tmp_path):
    (text := tmp_path / "text.xls").write_text("x\ty\n1\t2\n")
    book = workbook(tmp_path / "book.csv", data=[["x", "y"], [1, 2]])
    assert read_file(text).table.names == read_file(book).table.names == ["x", "y"]


def test_npz_takes_equally_long_arrays_and_ignores_scalars(tmp_path):
    np.savez(tmp_path / "a.npz", X=[1, 2, 3], X_min=1, X_n=[3], Y=np.array([4, np.nan, 6], ">f4"), name=["a", "b", "c"])
    reading = read_file(tmp_path / "a.npz")
    assert (reading.table.names, reading.problems) == (["X", "Y", "name"], ())
    np.testing.assert_array_equal(reading.table.columns[1].values, [4, np.nan, 6])


def test_npz_spreads_a_matrix_and_names_what_does_not_fit(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", X=np.arange(6).reshape(3, 2), y=[1, 2, 3], theta=[1, 2])
    reading = read_file(tmp_path / "a.npz")
    assert (reading.table.names, reading.table.columns[1].values.tolist()) == (["X1", "X2", "y"], [1, 3, 5])
    assert reading.problems[0].columns == ("theta",)


def test_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.array([{}, 1], object))
    assert refusal(tmp_path / "a.npz") == "pickled"


def test_parquet(tmp_path):
    cells = {
        "day": [date(2024, 1, 2), None],
        "id": [2**53 + 1, 1],
        "on": [True, False],
        "n": ["a", "b"],
        "l": [[1], [2]],
    }
    pl.DataFrame(cells).write_parquet(path := tmp_path / "a[1].parquet")
    reading = read_file(path)
    day, number, on, name = reading.table.columns
    assert (day.kind, day.values[0], on.values.tolist(), name.kind) == ("date", 45293, [1, 0], "text")
    assert (number.text(0), reading.problems[0].columns) == (str(2**53 + 1), ("l",))


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty_file"),
        (b"\n \n,,\n# nothing\n", "empty_file"),
        (bytes(range(256)) * 8, "not_a_table"),
        (b"<html><table><tr><td>1", "not_a_table"),
        (b'[{"x": 1, "y": 2}]', "not_a_table"),
    ],
)
def test_what_is_no_table(tmp_path, content, code):
    (path := tmp_path / "a.csv").write_bytes(content)
    assert refusal(path) == code


def test_missing_files_folders_and_wrong_options(tmp_path):
    assert (refusal(tmp_path / "a.csv"), refusal(tmp_path)) == ("missing_file", "unreadable_file")
    (path := tmp_path / "a.csv").write_text("広告,y\n1,2\n", "cp932")
    assert refusal(path, encoding="utf-8") == "wrong_encoding"
    for options in ({"encoding": "klingon"}, {"encoding": "zlib"}, {"separator": "ab"}, {"header_row": 9}):
        assert refusal(path, **options) == "bad_option"


@pytest.mark.parametrize("suffix", [".xlsx", ".npz", ".parquet"])
def test_a_file_that_was_cut_short(tmp_path, suffix):
    workbook(tmp_path / "a.xlsx", data=[["x"], [1]])
    np.savez(tmp_path / "a.npz", x=[1, 2])
    pl.DataFrame({"x": [1, 2]}).write_parquet(tmp_path / "a.parquet")
    path = tmp_path / f"a{suffix}"
    path.write_bytes(path.read_bytes()[:-30])
    assert refusal(path) == "damaged_file"


def test_an_archive_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1_000_000)
    assert refusal(path) == "too_big"


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)
    assert refusal(path) == "too_big"
