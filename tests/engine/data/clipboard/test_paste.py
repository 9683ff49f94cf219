"""Pasting from spreadsheets, and by name. The markup is made up, in the forms that Calc 7.4 and Excel write."""

from html import escape

import numpy as np
import pytest

from engine.data.clipboard.copy import Area
from engine.data.clipboard.paste import Copied, read_copied
from engine.data.read.formats import read_text
from engine.data.table import Table
from engine.output.table_formats import as_html
from engine.project.cell_edits import blank_table, paste_copied
from engine.project.project import Project
from engine.project.shape_edits import compute
from engine.text.result_table import ResultTable

HOUSES = Table.from_columns({"beds": [1, 2, 4], "baths": [1, 3, 2], "price": [100, 210, 300]})


def from_calc(*rows):
    """A cell is its text, or what it shows, its value and its format."""

    def cell(content):
        if isinstance(content, str):
            return f"<td>{escape(content).replace(chr(10), '<br>') or '<br>'}</td>"
        return f'<td sdval="{content[1]}" sdnum="1033;0;{escape(content[2])}">{content[0] or "<br>"}</td>'

    shown = [[each.replace("\n", " ") if isinstance(each, str) else each[0] for each in row] for row in rows]
    body = "".join("\n<tr>\n\t" + "\n\t".join(map(cell, row)) + "\n</tr>" for row in rows)
    return calc("".join("\t".join(row) + "\n" for row in shown), body)


def calc(text, body):
    head = '<head><meta name="generator" content="LibreOffice 7.4"/><style>td {}</style></head>'
    return Copied(text.encode(), f"<html>{head}<body><table>{body}</table></body></html>".encode())


def from_excel(text, rows):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    xml = f'<Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet><Table>{rows}</Table></Worksheet></Workbook>\0'
    return Copied(text.encode(), xml=xml.encode())


def paste(table, copied, row=0, column=0):
    """The project afterwards, and the codes of the notes."""
    copied = Copied(copied.encode()) if isinstance(copied, str) else copied
    edit, notes = paste_copied(Project(table), Area(np.array([row]), [column]), copied, ["fitted"])
    return edit.apply(Project(table))[0], [note.code for note in notes]


def cells(*arguments):
    return [column.listed() for column in paste(*arguments)[0].table.columns]


def test_calcs_quotation_marks_and_line_breaks_stay_in_their_cells():
    texts = ['"', "a", '"', '"b"', '"', "two\nlines", '"', '"open']
    assert cells(Table.from_columns({"a": ["x"]}), from_calc(*([text] for text in texts))) == [texts]


def test_ditto_marks_in_plain_text_swallow_no_rows():
    table = Table.from_columns({"a": ["x"]})
    assert cells(table, 'p\n"\nq\n"\n"\nr\n"\ns\n') == [["p", '"', "q", '"', '"', "r", '"', "s"]]
    assert cells(table, '"p\n"\nq\n') == [["p\n", "q"]]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (("8.8%", "0.0875", "0.0%"), "0.0875"),
        (("1,235", "1234.5678", "#,##0"), "1234.5678"),
        (("1,23", "1,23456", "0,00"), "1.23456"),
        (("1.3 kg", "1.26", '0.0" kg"'), "1.26"),
        (("($1.23)", "-1.234", "$0.00;[RED]($0.00)"), "-1.234"),
        (("1 1/2", "1.49", "# ?/?"), "1.49"),
        (("-", "0", '0;-0;"-"'), "0"),
        (("02/03/24", "45353", "DD/MM/YY"), "2024-03-02"),
        (("2024-01-01", "45292.75", "YYYY-MM-DD"), "2024-01-01 18:00:00"),
        (("1月5日", "45296", 'M"月"D"日"'), "2024-01-05"),
        (("2024-01-01", "43830", "YYYY-MM-DD"), "2024-01-01"),
        (("Feb", "45324", "MMM"), "Feb"),
        (("1月", "45296", 'M"月"'), "1月"),
        (("#DIV/0!", "0", ""), "#DIV/0!"),
        (("007", "7", "000"), "007"),
        (("TRUE", "1", "BOOLEAN"), "TRUE"),
        (("12:43", "0.53", "HH:MM"), "12:43"),
        (("", "5", ";;;"), ""),
    ],
)
def test_a_cell_arrives_with_its_full_value_unless_it_means_what_it_shows(cell, expected):
    assert cells(blank_table(), from_calc([cell]))[0][0] == expected


def test_full_values_are_never_taken_for_thousands():
    copied = from_calc([("1", "1.234", "0")], [("2", "2.345", "0")])
    for table in (blank_table(), HOUSES, read_text("a;b\n1,5;1\n2,5;2\n3,5;3\n").table):
        column = paste(table, copied)[0].table.columns[0]
        assert (list(column.values[:2]), column.doubt) == ([1.234, 2.345], None)


def test_a_category_stays_as_shown():
    table = Table.from_columns({"grade": ["1年", "other", "none given"]})
    assert cells(table, from_calc([("1年", "1", '0"年"')]), 1)[0][1] == "1年"


def test_a_new_table_gets_names_and_full_values():
    copied = from_calc(["rate", "x"], [("8.8%", "0.0875", "0.0%"), ("1", "1.234", "0")], ["", ("2", "2.345", "0")])
    for table in (paste(blank_table(), copied)[0].table, read_copied(copied).table):
        assert table.names == ["rate", "x"]
        np.testing.assert_array_equal([column.values for column in table.columns], [[0.0875, np.nan], [1.234, 2.345]])


def test_lines_of_a_csv_file_in_one_column_of_calc_are_split():
    assert cells(blank_table(), from_calc(["a,b"], ['"x, y",1'], ["z,2"])) == [["x, y", "z"], ["1", "2"]]


def test_merged_cells_and_notes_move_nothing():
    body = '<tr><td colspan=2 rowspan=2><comment>note</comment>m</td><td sdval="1.5">2</td></tr>'
    copied = calc("m\t\t2\n\t\t3\n", body + '<tr><td sdval="2.5">3</td></tr>')
    assert cells(HOUSES, copied, 1) == [["1", "m", ""], ["1", "", ""], ["100", "1.5", "2.5"]]
    assert paste(HOUSES, copied)[1] == []


def test_calcs_hidden_rows_are_left_out_with_a_note():
    copied = calc("3\n4\n5\n", '<tr><td sdval="3.25">3</td></tr><tr><td sdval="5.25">5</td></tr>')
    assert (cells(HOUSES, copied)[0], paste(HOUSES, copied)[1]) == (["3.25", "5.25", "4"], ["hidden_cells"])


def test_excels_xml_gives_values_by_position():
    rows = """<Row><Cell ss:Index="2"><Data ss:Type="Number">8.7499999999999994E-2</Data></Cell></Row>
        <Row ss:Index="3"><Cell ss:MergeAcross="1"><Data ss:Type="Number">1.26</Data></Cell>
        <Cell><Data ss:Type="DateTime">2024-03-02T00:00:00.000</Data></Cell></Row>"""
    text = "\t8.8%\t\r\n\t\t\r\n####\t\t2-Mar\r\n"
    pasted = [column[1:4] for column in cells(blank_table(), from_excel(text, rows), 1)]
    assert pasted == [["", "", "1.26"], ["0.0875", "", ""], ["", "", "2024-03-02"]]


def test_markup_that_is_damaged_or_of_other_rows_changes_no_number():
    rows = "".join(f'<Row><Cell><Data ss:Type="Number">{value}</Data></Cell></Row>' for value in (7.1, 8.1, 9.1))
    for copied, notes in ((from_excel("7\r\n9\r\n", rows), ["as_shown"]), (from_excel("7\r\n9\r\n", "<Row>"), [])):
        assert (cells(HOUSES, copied)[0], paste(HOUSES, copied)[1]) == (["7", "9", "4"], notes)


def test_excels_html_gives_values_and_a_web_page_changes_nothing():
    html = b'<table><tr><td x:num="8.75E-2">8.8%</td></tr><![if supportMisalignedColumns]><tr><td></td></tr><![endif]>'
    assert cells(HOUSES, Copied(b"8.8%\r\n", html))[0][0] == "0.0875"
    assert cells(HOUSES, Copied(b"8.8%\r\n", b"<table><tr><td>other</td></tr>"))[0][0] == "8.8%"


def test_a_table_of_results_offers_calc_every_digit():
    assert 'sdval="0.66562019096123"' in as_html(ResultTable(["a"], [[0.66562019096123]]), for_office=True)


@pytest.mark.parametrize(
    "text", ["baths\tbeds\n2\t5\n", " Baths\tＢＥＤＳ\tfitted\n2\t5\t9\n", "baths, beds\n2, 5\n", "baths;beds\n2;5\n"]
)
@pytest.mark.parametrize("column", [0, 2, 3])
def test_a_block_with_names_goes_to_the_columns_that_it_names(text, column):
    assert cells(HOUSES, text, 3, column) == [["1", "2", "4", "5"], ["1", "3", "2", "2"], ["100", "210", "300", ""]]


def test_an_unknown_name_adds_a_column_and_leaves_the_model_alone():
    project, notes = paste(HOUSES, "age\tbeds\tbeds\n30\t5\t6\n", 3)
    last = {column.name: column.text(3) for column in project.table.columns}
    assert last == {"beds": "5", "baths": "", "price": "", "age": "30", "beds (2)": "6"}
    assert (project.model.target, notes) == (HOUSES.columns[2].id, ["pasted_by_name"])


def test_a_named_computed_column_follows_its_inputs():
    table = compute(HOUSES, None, "rooms", "beds + baths").apply(Project(HOUSES))[0].table
    assert [column[3] for column in cells(table, "rooms\tbaths\tbeds\n0\t2\t5\n", 3)] == ["5", "2", "", "7"]


def test_cells_that_only_look_like_names_go_in_by_position():
    grades = Table.from_columns({"A": ["A", "B"], "B": ["B", "A"]})
    assert cells(grades, "B\tA\nA\tA\n") == [["B", "A"], ["A", "A"]]
    years = Table.from_columns({"2023": [1, 2], "2024": [3, 4]})
    assert cells(years, "2024\t2023\n5\t6\n") == [["2024", "5"], ["2023", "6"]]
    words = Table.from_columns({"item": ["cost", "tax"], "price": [1, 2]})
    assert cells(words, "price\t7\nfee\t8\n") == [["price", "fee"], ["7", "8"]]


def test_a_block_pasted_beside_the_table_overwrites_nothing():
    assert cells(HOUSES, "beds\n7\n8\n", 0, 3)[::3] == [["1", "2", "4"], ["beds", "7", "8"]]


@pytest.mark.parametrize("above", ["\n", "\t\n", "New houses\t\n\n"])
def test_names_are_found_under_a_title_or_a_blank_row(above):
    assert [column[3:] for column in cells(HOUSES, above + "baths\tbeds\n2\t5\n", 3)] == [["5"], ["2"], [""]]


def test_a_block_that_proves_the_other_decimal_mark_is_read_by_it():
    table = read_text("a;b\n12,5;1\n13,25;2\n").table
    assert paste(table, "2.125\n3.5\n")[0].table.columns[0].values.tolist() == [2.125, 3.5]
    assert paste(table, "2.125\n3,5\n")[0].table.columns[0].values.tolist() == [2125, 3.5]
