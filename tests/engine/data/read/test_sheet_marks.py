"""Merges, filters, hidden columns, formulas, errors and times, in made-up workbooks."""

from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from engine.data.read.formats import ReadOptions, read_file
from engine.data.read.workbook import extent
from engine.project.open import open_file
from engine.project.reload import reloaded
from engine.project.reshape_edits import reshaped_on_opening

ROWS = [["shop", "x", "y"], *[["ab"[row % 2], row + 1, 2 * row + 3 + row % 3] for row in range(6)]]
Y = [row[2] for row in ROWS[1:]]


@pytest.fixture
def xlsx(tmp_path):
    def write(change, rows=ROWS, top=0, left=0, **settings):
        with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", settings) as book:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(top + index, left, row)
            change(sheet, book)
        return path

    return write


def rewritten(path, old, new):
    with ZipFile(path) as source, ZipFile(path.with_stem("new"), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return path.with_stem("new")


def cells(path, name, **options):
    return read_file(path, ReadOptions(**options)).table.named(name).listed()


def noted(path, code):
    return [problem.columns for problem in read_file(path).problems if problem.code == code]


def test_merged_cells_hold_for_their_range_but_a_title_and_a_footnote_do_not(xlsx):
    def change(sheet, _book):
        sheet.merge_range("B1:D1", "売上の一覧")
        sheet.merge_range("B3:B5", "東")
        sheet.merge_range("B6:B8", "西")
        sheet.merge_range("C4:D4", 9.5)
        sheet.merge_range("B10:D11", "注: 架空のデータ")

    path = xlsx(change, top=1, left=1)
    assert cells(path, "shop") == list("東東東西西西")
    assert (cells(path, "x")[:3], cells(path, "y")[:3]) == (["1", "9.5", "3"], ["3", "9.5", "9"])
    assert noted(path, "from_file") == [("shop", "y")]
    assert cells(path, "shop", as_stored=True) == list("東ba西ab")


def test_cells_merged_for_width_make_no_second_column(xlsx):
    def change(sheet, _book):
        for index, (_shop, x, y) in enumerate(ROWS):
            sheet.merge_range(index, 0, index, 1, x)
            sheet.merge_range(index, 2, index, 4, y)

    assert read_file(xlsx(change, [])).table.names == ["x", "y"]


def test_a_header_of_merged_groups(xlsx):
    def change(sheet, _book):
        sheet.merge_range("A1:A2", "shop")
        sheet.merge_range("B1:C1", "east")
        sheet.merge_range("D1:E1", "west")

    rows = [["", "ads", "sales", "ads", "sales"], *[[*row, 7, 8] for row in ROWS[1:]]]
    names = read_file(xlsx(change, rows, top=1)).table.names
    assert names == ["shop", "east ads", "east sales", "west ads", "west sales"]


def test_names_merged_downwards_keep_a_row_of_years_in_the_header(xlsx):
    def change(sheet, _book):
        sheet.merge_range("A1:A2", "shop")
        sheet.merge_range("B1:B2", "area")
        sheet.merge_range("C1:D1", "sales")

    table = read_file(xlsx(change, [["", "", 2023, 2024], *[[*row, 7] for row in ROWS[1:]]], top=1)).table
    assert (table.names, len(table)) == (["shop", "area", "sales 2023", "sales 2024"], 6)


def test_a_merged_title_beside_a_year_is_no_header(xlsx):
    path = xlsx(lambda sheet, _book: [sheet.merge_range("A1:B1", "Sales report"), sheet.write("C1", 2024)], top=1)
    assert read_file(path).table.names == ROWS[0]


def filtering(rows, condition=True):
    def change(sheet, _book):
        sheet.autofilter("A3:C9")
        if condition:
            sheet.filter_column(0, "x == a")
        for row in rows:
            sheet.set_row(row, options={"hidden": True})

    return change


@pytest.mark.parametrize("block", [64, 2**22])
def test_rows_that_a_filter_hides_start_excluded(xlsx, monkeypatch, block):
    monkeypatch.setattr(extent, "_BLOCK_BYTES", block)
    path = xlsx(filtering([4, 6, 8]), top=2)
    assert read_file(path).table.excluded.tolist() == [False, True] * 3
    assert not read_file(path, ReadOptions(as_stored=True)).table.excluded.any()


def test_rows_hidden_by_hand_are_kept_and_listed(xlsx):
    path = xlsx(filtering([4], condition=False), top=2)
    assert not read_file(path).table.excluded.any()
    assert noted(path, "hidden_rows")


def test_the_filter_of_a_table(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    table = openpyxl.worksheet.table.Table(displayName="sales", ref="A1:C7")
    table._initialise_columns()
    table.autoFilter.add_filter_column(0, ["a"])
    book.active.add_table(table)
    book.active.row_dimensions[3].hidden = True
    book.save(path := tmp_path / "a.xlsx")
    assert np.flatnonzero(read_file(path).table.excluded).tolist() == [1]


def test_reload_follows_a_changed_filter_and_keeps_what_was_excluded_by_hand(xlsx):
    opened = open_file(xlsx(filtering([4, 6]), top=2))
    opened.project.table.excluded[0] = True
    xlsx(filtering([8]), top=2)
    project, _source, problems = reloaded(opened.project, opened.source)
    assert np.flatnonzero(project.table.excluded).tolist() == [0, 5]
    assert "exclusions_lost" not in [problem.code for problem in problems]


def test_reshaping_keeps_to_the_filter_and_reload_follows_it(xlsx):
    rows = [["year", "month", "y"], *([2024, f"{month + 1}月", y] for month, y in enumerate(Y))]
    opened = reshaped_on_opening(open_file(xlsx(filtering([4, 6]), rows, top=2)), "dates", None)
    assert np.flatnonzero(opened.project.table.excluded).tolist() == [1, 3]
    xlsx(filtering([8]), rows, top=2)
    assert np.flatnonzero(reloaded(opened.project, opened.source)[0].table.excluded).tolist() == [5]


def test_an_item_that_a_filter_hides_does_not_become_a_column(xlsx):
    rows = [["item", "Jan 2024", "Feb 2024"], *([name, y, y + 4] for name, y in zip("abcdef", Y, strict=True))]
    opened = reshaped_on_opening(open_file(xlsx(filtering([4, 6]), rows, top=2)), "transpose", None)
    assert list(opened.project.table.names) == ["date", *"acef"]


def test_a_hidden_column_is_passed_over(xlsx):
    rows = [[*row, index * index or "helper"] for index, row in enumerate(ROWS)]
    project = open_file(xlsx(lambda sheet, _book: sheet.set_column("F:H", options={"hidden": 1}), rows, left=2)).project
    assert [column.role for column in project.table.columns] == ["data", "data", "data", "hidden"]
    assert project.table.column(project.model.target).name == "y"


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet, _book: [sheet.write_formula(row, 2, "=B2*2") for row in (5, 6)],
        lambda sheet, book: [book.set_calc_mode("manual"), sheet.write_column("C6", ["=1", "=2"])],
        lambda sheet, _book: sheet.write_array_formula("C6:C7", "{=B6:B7*2}"),
    ],
)
def test_formulas_stored_as_0_are_missing(xlsx, change):
    path = xlsx(change)
    np.testing.assert_array_equal(read_file(path).table.named("y").values, [*Y[:4], np.nan, np.nan])
    assert noted(path, "uncalculated") == [("y",)]


def test_formulas_stored_without_a_value_are_named(tmp_path):
    book = openpyxl.Workbook()
    for index, row in enumerate(ROWS):
        book.active.append([*row, "=B2*C2" if index else "z"])
    book.save(path := tmp_path / "a.xlsx")
    assert noted(path, "uncalculated") == [("z",)]


def test_calculated_zeros_stay(xlsx):
    path = xlsx(lambda sheet, _book: [sheet.write_formula(row, 2, "=B2", None, row - 5) for row in (5, 6)])
    assert cells(path, "y")[4:] == ["0", "1"]
    path = rewritten(xlsx(lambda sheet, _book: sheet.write_column("C6", ["=0", "=0"])), b' fullCalcOnLoad="1"', b"")
    assert (cells(path, "y")[4:], noted(path, "uncalculated")) == (["0", "0"], [])


def test_a_new_kind_of_error_does_not_fail_the_file(xlsx):
    path = xlsx(lambda sheet, _book: sheet.write_formula("C3", "=1/0", None, "#DIV/0!"))
    y = read_file(rewritten(path, b"#DIV/0!", b"#SPILL!")).table.named("y")
    assert (y.kind, y.count) == ("number", 5)


def test_errors_are_listed_and_missing(xlsx):
    def change(sheet, _book):
        sheet.write_formula("A2", "=NA()", None, "#N/A")
        sheet.write_formula("C3", "=1/0", None, "#DIV/0!")

    path = xlsx(change)
    y = read_file(path).table.named("y")
    assert (y.text(1), y.count, noted(path, "error_cells")) == ("#DIV/0!", 5, [("shop", "y")])


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize(
    ("style", "days", "shown"),
    [
        ("[h]:mm:ss", [25 / 24, 70.5, -0.25], ["25:00:00", "1692:00:00", "-6:00:00"]),
        (46, [1, 0, 2000], ["24:00:00", "0:00:00", "48000:00:00"]),
        ('h"時"mm"分"', [0.5, 25 / 24, 0], ["12:00:00", "25:00:00", "0:00:00"]),
        ("mm:ss.00", [10.25 / 86_400, 60 / 86_400, 0.75], ["0:00:10.25", "0:01:00", "18:00:00"]),
        ('0.0 "hours";[Red]0.0\\h', [1.5, 2.5, 3], ["1.5", "2.5", "3"]),
    ],
)
def test_times_and_durations_are_days(xlsx, date_1904, style, days, shown):
    def change(sheet, book):
        sheet.write_column("C2", days, book.add_format({"num_format": style}))

    y = read_file(xlsx(change, ROWS[:4], date_1904=date_1904)).table.named("y")
    assert y.listed() == shown
    assert (y.kind, y.values.tolist()) == ("number", pytest.approx(days))


@pytest.mark.parametrize(
    ("style", "days", "shown"),
    [("yyyy-mm-dd", 5, "1900-01-05"), ("h:mm", 45000.5, "2023-03-15 12:00:00"), (31, 45000, "2023-03-15")],
)
def test_dates_stay_dates(xlsx, style, days, shown):
    path = xlsx(lambda sheet, book: sheet.write_column("B2", [days] * 6, book.add_format({"num_format": style})))
    assert cells(path, "x")[0] == shown


def test_ods(tmp_path):
    def cell(value, extra=""):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}" {extra}><text:p>{value}</text:p></table:table-cell>'

    def time(value):
        return f'<table:table-cell office:value-type="time" office:time-value="{value}"/>'

    covered = "<table:covered-table-cell/>"
    rows = [
        ("", cell("year") + cell("helper") + cell("time") + cell("z")),
        ("", cell(2023, 'table:number-rows-spanned="3"') + cell(1) + time("PT25H00M00S") + cell(4)),
        ('table:visibility="filter"', covered + cell(2) + time("PT00H43M30.5S") + cell(6)),
        ('table:visibility="collapse"', covered + cell(3) + time("-P1DT6H") + '<table:table-cell table:formula="=1"/>'),
        ("", cell(2024) + cell(5) + time("PT1H") + cell("Fehler:502", 'calcext:value-type="error"')),
    ]
    spaces = [
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    ]
    spaces.append('xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"')
    with ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)}><office:body><office:spreadsheet><table:table table:name="S">'
            '<table:table-column/><table:table-column table:visibility="collapse"/>'
            + "".join(f"<table:table-row {state}>{row}</table:table-row>" for state, row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    table = read_file(path).table
    year, helper, times, z = table.columns
    assert (year.values.tolist(), helper.role, z.count) == ([2023, 2023, 2023, 2024], "hidden", 2)
    assert times.listed() == ["25:00:00", "0:43:30.5", "-30:00:00", "1:00:00"]
    assert times.values == pytest.approx([25 / 24, 2610.5 / 86_400, -1.25, 1 / 24])
    assert table.excluded.tolist() == [False, True, False, False]
    assert noted(path, "uncalculated") == noted(path, "error_cells") == [("z",)]
