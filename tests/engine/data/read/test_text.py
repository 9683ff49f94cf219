"""Finding the table in text as people save it."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.read.formats import ReadOptions, read_file, read_text
from engine.problems import Refusal

XY = {"x": [1, 2, 4], "y": [12, 14, 19]}
ROWS = "1,12\n2,14\n4,19\n"
SHOPS = "shop,x,y\nA,1,12\nB,2,14\nC,4,19\n"


def contents(reading):
    return {
        column.name: column.texts().to_list()
        if column.kind == "text"
        else [value if value == value else None for value in column.values.tolist()]
        for column in reading.table.columns
    }


def codes(reading):
    return [problem.code for problem in reading.problems]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + ROWS,
        "x,y\r\n1,12\r\n2,14\r\n4,19\r\n\r\n\r\n",
        "x,y\r\n" + ROWS.replace("\n", "\r\n") + "\r\n" * 100,
        "x,y\r1,12\r2,14\r4,19",
        '"x";"y"\n"1";"12"\n"2";"14"\n"4";"19"\n',
        "x\ty\t\n1\t12\t\n2\t14\t\n4\t19\t\n",
        'x, y \n1, "12"\n2, 14\n4, 19\n,\n\x1a',
        "# x,y\n" + ROWS,
    ],
)
def test_a_clean_table_has_nothing_to_report(text):
    reading = read_text(text)
    assert (contents(reading), reading.problems, reading.faithful) == (XY, (), True)


@pytest.mark.parametrize(
    "text",
    [
        "Sales report\n\nx,y\n" + ROWS,
        '# made "by hand, today\n# v2\nx,y\n1,12\n# checked\n2,14\n4,19\n',
        "sep=;\nx;y\n1;12\n2;14\n4;19\n",
        "Station,Tokyo\nElevation,25\n\nx,y\n" + ROWS,
        "Report\nExported,2024-01-31\n\nx,y\n" + ROWS,
        "x,y\nkg,万円\n" + ROWS,
        "x,y\n1,12\n\n2,14\n,\n4,19\n",
        "x,y\n1,12\nx,y\n2,14\n4,19\n",
        "x,y\n" + ROWS + "Total,45\n",
        "x,y\n" + ROWS + "\nSource: our books\n注:速報値\n",
        "x,y\n" + ROWS + "\nCosts\np,q\n5,6\n7,8\n9,9\n1,1\n",
        "| x | y |\n|---|---|\n| 1 | 12 |\n| 2 | 14 |\n| 4 | 19 |\n",
    ],
)
def test_what_is_around_the_table_is_skipped_and_reported(text):
    reading = read_text(text)
    assert contents(reading) == XY
    assert "skipped" in codes(reading) and not reading.faithful
    assert contents(read_text(text, reading.options)) == XY


@pytest.mark.parametrize(
    ("text", "table"),
    [
        (ROWS, {"A": XY["x"], "B": XY["y"]}),
        ("0,1\n1,3\n", {"A": [0, 1], "B": [1, 3]}),
        ("x,y\n", {"x": [], "y": []}),
        ("floor area\n10\n20\n", {"floor area": [10, 20]}),
        ("price\n1,200\n950\n", {"price": [1200, 950]}),
        ("x,x,,y\n1,2,3,4\n", {"x": [1], "x (2)": [2], "C": [3], "y": [4]}),
        ("land,2019,2020\nA,5,6\nB,7,8\n", {"land": ["A", "B"], "2019": [5, 7], "2020": [6, 8]}),
        (
            "n,2023,,2024,\n,a,b,a,b\nA,1,2,3,4\n",
            {"n": ["A"], "2023 a": [1], "2023 b": [2], "2024 a": [3], "2024 b": [4]},
        ),
        ("n,x,y\nA,,\nB,NA,NA\nC,1,2\n", {"n": ["A", "B", "C"], "x": [None, None, 1], "y": [None, None, 2]}),
        ("day hour x\n2024-01-01 10:00 5\n", {"day": [45292], "hour": [10 / 24], "x": [5]}),
        ("when x\n2024-01-01 12:00 5\n", {"when": [45292.5], "x": [5]}),
        ("n\t\tx\nab\t\t1\nabcdefghi\t3\n", {"n": ["ab", "abcdefghi"], "x": [1, 3]}),
        ("a\tb\tc\n1\t\t2\n3\t4\t\n", {"a": [1, 3], "b": [None, 4], "c": [2, None]}),
        ("x，y\n1，2\n3，4\n", {"x": [1, 3], "y": [2, 4]}),
        ("日付,id\n20240131,20240131\n20240201,20240201\n", {"日付": [45322, 45323], "id": [20240131, 20240201]}),
        ("x y\n1 200\n2 300\n", {"x": [1, 2], "y": [200, 300]}),
        ('x   y  n\n1   2.5\t"a b"\n10   3\t"c"\n', {"x": [1, 10], "y": [2.5, 3], "n": ["a b", "c"]}),
        (
            "n         x    y\nNew York  8    3\nOslo           2\n",
            {"n": ["New York", "Oslo"], "x": [8, None], "y": [3, 2]},
        ),
        ('n,x\n5" pipe,1\n"open,3\n"a\nb",5\n', {"n": ['5" pipe', '"open', "a\nb"], "x": [1, 3, 5]}),
        ("'=n,x\n'=1+1,-1\n'-a,2\n", {"=n": ["=1+1", "-a"], "x": [-1, 2]}),
    ],
)
def test_layouts(text, table):
    assert contents(read_text(text)) == table


@pytest.mark.parametrize(
    "ending", ["Total,7,45\n", "合計,7,45\n平均,2.33,15\n", ",7,45\n", "Total (all shops),7,45\n", "Grand total,,99\n"]
)
def test_a_total_is_dropped_and_reported(ending):
    reading = read_text(SHOPS + ending)
    assert contents(reading) == {"shop": ["A", "B", "C"]} | XY
    assert codes(reading) == ["skipped"]


def test_subtotals_are_dropped():
    reading = read_text("g,n,y\nE,A,1\nE,B,2\nE,小計,3\nW,C,4\nW,D,5\nW,小計,9\n合計,,12\n")
    assert contents(reading)["y"] == [1, 2, 4, 5]


@pytest.mark.parametrize(
    "ending", ["D,7,45\n", "D,7,\n", ",7,\n", "D,,\n", "Total,3,\n", "Total Wine,7,20\n", "Total,3,4\nE,5,6\n"]
)
def test_data_and_forecast_rows_are_never_taken_for_totals_or_footnotes(ending):
    assert len(read_text(SHOPS + ending).table) == 3 + ending.count("\n")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1.234,1\n2.345,2\n", [1.234, 2.345]),
        ('a,b\n"1,234",1\n"2,345",2\n', [1234, 2345]),
        ("a;b\n1.234;1,5\n2.345;2\n", [1234, 2345]),
        ("a;b\n1.234;1.5\n2.345;2\n", [1.234, 2.345]),
        ("売上\tb\n1,234\t1\n2,345\t2\n", [1234, 2345]),
        ("a,b\n01/02/1900,13/02/2024\n", [33]),
    ],
)
def test_the_rest_of_the_file_settles_what_a_column_leaves_open(text, values):
    first = read_text(text).table.columns[0]
    assert (first.values.tolist(), first.doubt) == (values, None)


def test_an_unresolved_convention_is_ambiguous_until_the_user_chooses():
    text = "a;b\n1.234;1\n2.345;2\n"
    reading = read_text(text)
    assert (codes(reading), reading.options.decimal) == (["ambiguous_decimal"], None)
    assert contents(read_text(text, ReadOptions(decimal=",")))["a"] == [1234, 2345]


def test_a_remedy_replaces_the_ambiguous_column_and_no_other():
    reading = read_text("a;b\n1;1.234\n2;2.345\n")
    assert {remedy.change.id for remedy in reading.problems[0].remedies} == {reading.table.named("b").id}


def test_a_typo_is_named_by_column_row_and_text():
    (problem,) = read_text("width,y\n1,2\n3o,6\n4,8\n").problems
    assert (problem.columns, problem.severity) == (("width",), "warning")
    assert "“3o” in row 2" in problem.message


@pytest.mark.parametrize("names", ["shop,x,y", ",x,y"])
def test_a_row_of_words_among_the_first_is_no_new_header(names):
    reading = read_text(f"{names}\nA,1,\nB,closed,closed\nC,3,4\nD,5,6\nE,7,9\n")
    assert contents(reading)["x"] == [1, None, 3, 5, 7]


def test_a_row_that_an_unquoted_comma_shifted_is_excluded():
    reading = read_text("x,price,y\n1,950,2\n2,1,200,4\n3,800,6,checked\n4,700,8\n")
    assert reading.table.excluded.tolist() == [False, True, False, False]
    assert "ragged_rows" in codes(reading) and not reading.faithful


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ('"","x","y"\n"1",5,20\n"2",1,12\n', ["counter", "data", "data"]),
        ('"x" "y"\n"1" 5 20\n"2" 1 12\n"3" 3 16\n', ["counter", "data", "data"]),
        ("Unnamed: 0,x,y\n7,5,20\n3,1,12\n", ["counter", "data", "data"]),
        (",x,y\n2019,5,20\n2020,1,12\n", ["data", "data", "data"]),
        ("id,y,fitted (Planefit)\n007,5,20\n120,1,12\n", ["code", "data", "result"]),
    ],
)
def test_roles(text, roles):
    assert [column.role for column in read_text(text).table.columns] == roles


def test_options_overrule_what_was_found():
    assert contents(read_text("1,2\n3,4\n", ReadOptions(header_row=1))) == {"1": [3], "2": [4]}
    assert contents(read_text("a,b\nc,d\n", ReadOptions(header_row=0))) == {"A": ["a", "c"], "B": ["b", "d"]}
    reading = read_text("id;x\n007;1.10\n", ReadOptions(separator=";", kinds={"id": "number", "x": "text"}))
    assert contents(reading) == {"id": [7], "x": ["1.10"]}
    assert reading.preview == [["id", "x"], ["007", "1.10"]]


@pytest.mark.parametrize(
    ("encoding", "names", "cell", "value"),
    [
        ("utf-8-sig", ["広告費", "売上"], "▲5", -5),
        ("utf-8", ["Größe", "Suë Fârâ"], "5", 5),
        ("utf-16", ["広告費", "売上"], "５", 5),
        ("cp932", ["面積①", "価格（万円）"], "▲5", -5),
        ("cp1252", ["Größe", "coût"], "5", 5),
    ],
)
def test_encodings(tmp_path, encoding, names, cell, value):
    (path := tmp_path / "a.csv").write_text(f"{','.join(names)}\n{cell},1\n{cell},2\n", encoding)
    reading = read_file(path)
    assert contents(reading) == {names[0]: [value] * 2, names[1]: [1, 2]}
    assert ("encoding" in codes(reading)) == encoding.startswith("cp")


def test_a_column_that_the_encoding_garbled_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("price,y\n£5,1\n£7,2\n", "cp1252")
    assert read_file(path, ReadOptions(encoding="cp932")).problems[0].columns == ("price",)
    assert contents(read_file(path, ReadOptions(encoding="cp1252")))["price"] == [5, 7]


PIECES = [
    *',;\t |"#\n\n\n',
    "\r",
    "\0",
    "1",
    "2.5",
    "1,200",
    "007",
    "x",
    "Total",
    "NA",
    "2024-01-02",
    "2020",
    "kg",
    "-",
]


@settings(max_examples=250, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from([None, None, 0, 2]))
def test_any_text_is_a_table_or_a_refusal(text, header_row):
    try:
        table = read_text(text, ReadOptions(header_row=header_row)).table
    except Refusal as refusal:
        assert refusal.problem.message
    else:
        assert {len(column) for column in table.columns} == {len(table)}
        assert len(set(table.names)) == len(table.names)


def test_published_files():
    folder = Path(__file__).parents[5] / "shared" / "reference" / "files"
    if not folder.is_dir():
        pytest.skip("The published files are not beside this checkout.")
    for name, known in json.loads((folder / "expected.json").read_text("utf-8")).items():
        table = read_file(folder / name).table
        assert (len(table), len(table.columns)) == (known["rows"], known["columns"]), name
        for check in known["checks"]:
            column = table.columns[check["index"]]
            assert (column.count, np.nansum(column.values)) == (check["count"], pytest.approx(check["sum"])), name
