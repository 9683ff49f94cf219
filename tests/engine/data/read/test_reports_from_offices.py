"""Made-up tables as offices write them: figures under the total, amounts with a dash, and dates with an ending."""

import pytest

from engine.data.column import as_texts
from engine.data.parse.cells import parse_column
from engine.data.read.formats import read_text

ROWS = [(12, 310), (15, 420), (11, 290), (19, 505), (14, 380), (17, 460), (13, 335), (18, 470), (16, 430)]
SHOPS = [f"shop {letter}" for letter in "abcdefghi"]
MONTHS = [f"2024-0{month}-01" for month in range(1, 10)]


def read(labels, end):
    lines = [f"{label},{x},{y}" for label, (x, y) in zip(labels, ROWS, strict=True)]
    return read_text("\n".join(["label,x,y", *lines, *end.split("/")]))


@pytest.mark.parametrize(
    ("labels", "end"),
    [
        (SHOPS, "合計,135,3600/前年比,1.04,0.98"),
        (SHOPS, "平　均,15,400/最　高,19,505/最　低,11,290"),
        (SHOPS, "Durchschnitt,15,400"),
        (SHOPS, "Mean,15,400/Std. Dev.,2.7,75.4"),
        (MONTHS, "Total,135,3600/Budget,130,3500"),
        (MONTHS, "Total,135,3600/Last year,130,3500/% change,0.04,0.03"),
    ],
)
def test_figures_under_the_table_are_no_data(labels, end):
    assert read(labels, end).table.named("y").values.tolist() == [y for _x, y in ROWS]


@pytest.mark.parametrize(
    ("labels", "end", "warns"),
    [
        (SHOPS, "Total,135,3600/Budget,130,3500", True),
        (SHOPS, "Mean,15,400/N,9,9", True),
        (SHOPS, "Total,135,3600/shop a,14,333", False),
        (SHOPS, "Total,135,3600/new shop,14,", False),
        (MONTHS, "Total,135,3600/2024-10-01,14,333", False),
    ],
)
def test_a_row_under_the_total_that_may_be_data_is_kept(labels, end, warns):
    reading = read(labels, end)
    assert len(reading.table) == 10
    assert [problem.code for problem in reading.problems if problem.severity == "warning"] == ["possible_total"] * warns


@pytest.mark.parametrize("count", [2, 600])
@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(cell, 1200) for cell in ("¥1,200-", "￥1,200.-", "1200.-", "1.200,- €", "CHF 1’200.–", "Fr. 1'200.--")],
        *[(cell, -1200) for cell in ("1200-", "1200.00-", "$1200-", "-1200.-", "-¥1,200")],
        ("2024年1月度", 45292),
        ("2024/01/01 9:00:00 午後 GMT+9", 45292.5),
    ],
)
def test_a_cell_with_an_ending(cell, value, count):
    assert parse_column("x", as_texts([cell] * count)).values.tolist() == [value] * count


def test_amounts_in_an_unknown_form_are_named_and_labels_are_not():
    problems = read_text("room,amount,y\nA101,915.00 DR,1\nB202,87.50 CR,4\nA103,12.00 DR,2\n").problems
    assert [(problem.columns, "915.00 DR" in problem.message) for problem in problems] == [(("amount",), True)]
