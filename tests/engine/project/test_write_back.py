"""Save replaces a data file only if it reads back as the table, and untouched cells keep their text."""

import csv
import io
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from engine import read_table
from engine.data.parse import column_type
from engine.data.read.text import delimited
from engine.data.write.files import write_csv
from engine.problems import Refusal
from engine.project.cell_edits import type_cell
from engine.project.edits import DeleteColumn, DeleteRows
from engine.project.open import open_file
from engine.project.reload import reloaded
from engine.project.shape_edits import add_column, add_rows, rename, sort
from engine.project.source import CHANGED_ON_DISK
from engine.project.write_back import WOULD_DIFFER, confirm_saved, write_back

SPELLINGS = [
    ["1.10", "2.50", "0.12345678901234567890", "7.0", "1e3", ""],
    ["1.234", "12,5", "13", "2.345,60"],
    ["1,234", "56", "7,890.50"],
    ['="007"', '="012"', "045"],
    ["¥1,200", "▲300", "¥45"],
    ["13/02/2024", "01/03/2024", "05/04/2024"],
    ["東京", 'a "b"', "two\nlines", " padded ", "'=x", "=1+1"],
    ["15%", "8.75%", "NA"],
    [""],
]
TYPED = ["", "5", "1.234", "2,5", "Total", "check later", "大阪", "é", "=A1", '"', "2024-05-06", "# note"]


def typing(row, column, text):
    return lambda table: type_cell(table.columns[column % len(table.columns)], row % len(table), text)


def edited(project, *makers):
    for make in makers:
        project = make(project.table).apply(project)[0]
    return project


def saved(path, content, *makers):
    path.write_bytes(content)
    opened = open_file(path)
    write_back(edited(opened.project, *makers), opened)
    return path.read_bytes()


def seen(table):
    """What a person sees of a table, but for blank rows at its end."""
    rows = [
        [
            value if value == value else text.strip()
            for value, text in zip(column.values.tolist(), column.listed(), strict=True)
        ]
        for column in table.columns
    ]
    rows = list(zip(*rows, strict=True))
    while rows and set(rows[-1]) == {""}:
        rows.pop()
    return table.names, rows


places = st.integers(-1, 400)
edits = st.one_of(
    st.tuples(st.just("type"), places, places, st.sampled_from(TYPED)),
    st.tuples(st.sampled_from(["insert row", "delete row", "sort", "rename", "add", "delete"]), places, places),
)


def make_edit(table, name, row, index, text=""):
    row, column = row % len(table), table.columns[index % len(table.columns)]
    return {
        "type": lambda: type_cell(column, row, text),
        "insert row": lambda: add_rows(table, row + 1),
        "delete row": lambda: DeleteRows(np.array([row])),
        "sort": lambda: sort(column, row % 2 == 0),
        "rename": lambda: rename(table, column, column.name + " new"),
        "add": lambda: add_column(table, index % len(table.columns)),
        "delete": lambda: DeleteColumn(column.id),
    }[name]()


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(SPELLINGS), min_size=2, max_size=4),
    st.sampled_from([6, 9, 12, 260]),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.lists(st.lists(edits, min_size=1, max_size=2), min_size=1, max_size=2),
)
def test_a_save_reads_back_as_the_table_or_leaves_the_file(
    tmp_path_factory, spellings, count, separator, newline, encoding, quoting, rounds
):
    spellings = [*spellings, ["3", "14", "159", "26"], ["2", "71", "8"]]
    names = [f"c{k}" if cells != [""] else "" for k, cells in enumerate(spellings)]
    rows = [[cells[row % len(cells)] for cells in spellings] for row in range(count)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows([names, *rows])
    (path := tmp_path_factory.getbasetemp() / "a.csv").write_bytes(text.getvalue().encode(encoding, "replace"))

    def cells_in_file():
        return list(csv.reader(io.StringIO(path.read_bytes().decode(encoding), newline=""), delimiter=separator))

    # With these, 260 rows are read as a large file is, which keeps no text of plain numbers.
    with patch.object(delimited, "BLOCK", 1024), patch.object(column_type, "LONG_COLUMN_ROWS", 100):
        origin = open_file(path)
        project, (names, *rows) = origin.project, cells_in_file()
        untouched = {
            (row, column.id): cells[names.index(column.name)]
            for row, cells in enumerate(rows)
            for column in project.table.columns
            if column.name in names
        }
        for changes in rounds:
            for change in changes:
                table = project.table
                project = make_edit(table, *change).apply(project)[0]
                if change[0] == "type":
                    cell = table.row_ids[change[1] % len(table)], table.columns[change[2] % len(table.columns)].id
                    untouched.pop(cell, None)
                ids, columns = set(project.table.row_ids.tolist()), {column.id for column in project.table.columns}
                untouched = {cell: text for cell, text in untouched.items() if cell[0] in ids and cell[1] in columns}
            before = path.read_bytes()
            try:
                origin = write_back(project, origin)
            except Refusal as refusal:
                event("asked")
                assert (refusal.problem.code, path.read_bytes()) == (WOULD_DIFFER, before)
                continue
            event("saved")
            assert seen(read_table(path)) == seen(project.table)
            (names, *rows), table = cells_in_file(), project.table
            assert names.count("") == spellings.count([""])
            position = {row: place for place, row in enumerate(table.row_ids.tolist())}
            now = {(row, k): rows[position[row]][names.index(table.column(k).name)] for row, k in untouched}
            assert now == untouched


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,@\n2,8\n4,14",
        "x,y\r\n1,@\r\n2,8\r\n4,14\r\n,\r\n\r\n",
        "x,y\r1,@\r2,8\r4,14\r",
        "\ufeffx;y\n1,50;@\n2,25;8\n4;14\n\x1a",
        "1,@\n2,8\n4,14\n",
        "y\n@\n8\n14\n",
        'x,,code,,y\n1.10,,="007",,@\n 2.50 ,,="012",,8\n4,,="045",,14\n',
        ",x,y\n0,1,@\n1,2,8\n2,4,14\n",
        '"x","y"\n"1",1,@\n"2",2,8\n"3",4,14\n',
        'note,x,x,y\n"a,\n""b""",1,3,@\n5" pipe,2,1,8\n=1+1,4,2,14\n',
    ],
)
def test_one_edit_changes_that_cell_alone(tmp_path, text):
    before, after = (text.replace("@", cell).encode() for cell in "56")
    assert saved(tmp_path / "a.csv", before, typing(0, -1, "6")) == after


@pytest.mark.parametrize("encoding", ["cp932", "utf-16-le", "utf-16-be"])
def test_the_encoding_stays(tmp_path, encoding):
    text = "\ufeff" * encoding.startswith("utf") + "店舗の名前,売上\r\n東京,5\r\n大阪,8\r\n福岡,14\r\n"
    content = saved(tmp_path / "a.csv", text.encode(encoding), typing(1, 0, "京都"))
    assert content == text.replace("大阪", "京都").encode(encoding)


def test_a_large_file_keeps_its_zeros_and_long_decimals(tmp_path):
    text = "x,z,y\n" + "".join(f"{row % 89}.10,0.12345678901234567890{row},{row % 97}\n" for row in range(60_000))
    expected = text.replace("78903000,90\n", "78903000,5\n")
    assert saved(tmp_path / "a.csv", text.encode(), typing(3000, 2, "5")) == expected.encode() != text.encode()


def test_rows_and_columns_come_and_go(tmp_path):
    makers = [
        lambda table: DeleteColumn(1),
        lambda table: sort(table.named("y"), True),
        lambda table: add_column(table, 1),
        lambda table: rename(table, table.columns[1], "a, b"),
        lambda table: add_rows(table, 3, 2),
        *(typing(3, column, cell) for column, cell in enumerate(["9.5", "=1", "2"])),
    ]
    content = saved(tmp_path / "a.csv", b"x,z,,y\n1.10,0,,5\n2.50,1,,8\n4.00,0,,14", *makers)
    assert content == b'x,"a, b",,y\n4.00,,,14\n2.50,,,8\n1.10,,,5\n9.5,\'=1,,2'


@pytest.mark.parametrize(
    ("content", "makers"),
    [
        (b"x,y\n1,5\n2,8\n4,14\n", [lambda table: add_rows(table, 3), typing(3, 0, "Total")]),
        (b"x,y\n1,5\n2,8\n4,14\n", [lambda table: add_rows(table, 3), typing(3, 0, "check later")]),
        (b"x,y\n1,5\n2,8\n4,14\n", [lambda table: add_rows(table, 1)]),
        (b"Preis;Gewicht\n1.234;12,5\n2.345;13\n", [typing(0, 1, "12")]),
        ("店舗の名前,売上\n東京,5\n大阪,8\n".encode("cp932"), [typing(0, 0, "서울")]),
        (b"Sales\n\nx,z,y\n1,0,5\n2,1,8\n4,0,14\n", [typing(0, 0, "3")]),
    ],
)
def test_what_would_read_back_otherwise_is_not_written(tmp_path, content, makers):
    with pytest.raises(Refusal) as refused:
        saved(path := tmp_path / "a.csv", content, *makers)
    assert (refused.value.problem.code, path.read_bytes()) == (WOULD_DIFFER, content)


def test_a_file_made_by_save_as_goes_on_with_plain_values(tmp_path):
    (tmp_path / "a.csv").write_text("Preis;Gewicht\n1.234;12,5\n2.345;13\n")
    project = open_file(tmp_path / "a.csv").project
    write_csv(project.table.columns, path := tmp_path / "b.csv")
    write_back(edited(project, typing(1, 1, "1.013,5")), confirm_saved(project, path))
    assert path.read_bytes() == b"\xef\xbb\xbfPreis,Gewicht\r\n1234,12.5\r\n2345,1013.5\r\n"


def test_a_changed_file_is_written_only_on_demand_or_after_a_reload(tmp_path):
    (path := tmp_path / "a.csv").write_text("x;y\n1;5\n2;8\n")
    opened = open_file(path)
    path.write_text(theirs := "y;new;x\n5;0,10;1\n9;0,20;2\n")
    with pytest.raises(Refusal) as refused:
        write_back(opened.project, opened)
    assert (refused.value.problem.code, path.read_text("utf-8")) == (CHANGED_ON_DISK, theirs)
    project, source, _problems = reloaded(opened.project, opened.source)
    write_back(edited(project, typing(0, 0, "6")), replace(opened, source=source, reading=None))
    assert path.read_text("utf-8") == theirs.replace("5", "6")
    write_back(opened.project, opened, afresh=True)
    assert path.read_text("utf-8") == "x;y\n1;5\n2;8\n"


@pytest.mark.parametrize("deletion", [DeleteColumn(0), DeleteRows(np.array([1, 2]))])
def test_undoing_a_saved_deletion_brings_the_same_text_back(tmp_path, deletion):
    content = b'code,x,y\n="007",1.10,2\n="008",2.50,4\n="009",3.00,7\n="010",4.20,8\n="011",5.0,9\n'
    (path := tmp_path / "a.csv").write_bytes(content)
    opened = open_file(path)
    project, undo = deletion.apply(opened.project)
    opened = write_back(project, write_back(project, opened))
    assert path.read_bytes() != content
    write_back(undo.apply(project)[0], opened)
    assert path.read_bytes() == content
