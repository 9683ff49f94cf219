"""Publishers' layouts, on made-up tables: what is header, what is data, and what is another table or a total."""

import numpy as np
import pytest

from engine.data.read.formats import ReadOptions, read_text
from engine.data.read.text import delimited
from engine.from_options import requested_outcome
from engine.problems import Refusal, Reread
from engine.project.open import open_file

PEOPLE, RATES = [5200, 1230, 1190, 2290, 950], [1.24, 1.38, 1.35, 1.23, 1.33]
REGIONS = "".join(f"{name},{people},{rate}\n" for name, people, rate in zip("abcde", PEOPLE, RATES, strict=True))
MONTHS = "".join(
    f"2024-0{n + 1}-01,{people},{rate}\n" for n, (people, rate) in enumerate(zip(PEOPLE, RATES, strict=True))
)
SHOPS = "a,120,15\nb,118,11\nc,230,27\nd,95,12\n"


def values(reading, index):
    return [value if value == value else None for value in reading.table.columns[index].values.tolist()]


def ways_back(reading):
    changes = (remedy.change for problem in reading.problems for remedy in problem.remedies)
    return [ReadOptions(**{change.option: change.value}) for change in changes if isinstance(change, Reread)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("top", "body", "names"),
    [
        ("T-1,A1101,A4103\n年度,2022,2020\n地域,人口,出生率\n", REGIONS, ["地域", "人口", "出生率"]),
        ("T-1,A1101,A4103\n,2022,2020\n地域,人口,出生率\n", REGIONS, ["地域", "人口", "出生率"]),
        ("code,110101,410300\nregion,people,rate\n", REGIONS, ["region", "people", "rate"]),
        ("region,people,rate\ncode,110101,410300\n", REGIONS, ["region", "people", "rate"]),
        ("region,people,rate\nYear,2020,2020\n", REGIONS, ["region", "people", "rate"]),
        ("Land,Wert,Wert\n,2020,2021\n", REGIONS, ["Land", "Wert 2020", "Wert 2021"]),
        ("region,people,rate\n(1),(2),(3)\n", REGIONS, ["region", "people", "rate"]),
        (
            "系列,月末,平均\n単位,円,円\n開始期,1973/01,1973/01\n更新日,2024/06/04,2024/06/04\n",
            MONTHS,
            ["系列", "月末", "平均"],
        ),
        (
            "day,people,rate\nMultiplier:,1,1\nCurrency:,NA,NA\nIdentifier:,H15/A,H15/B\n",
            MONTHS,
            ["day", "people", "rate"],
        ),
        (
            "day,people,rate\nUnit,000,Percent\nCollection Month,3,3\nSeries Start,Feb-1978,Feb-1978\n"
            "No. Obs,550,550\nSeries ID,A84423043C,A84423050A\n",
            MONTHS,
            ["day", "people", "rate"],
        ),
        ("# made up\n#\n# day,people,rate\n#\n", MONTHS, ["day", "people", "rate"]),
        ("region,people,rate\n,001,002\n", REGIONS, ["region", "people", "rate"]),
        (
            "region,people,rate\nUpdated,2024-01-05,2024-01-05\nSource,Census,Survey\n",
            REGIONS,
            ["region", "people", "rate"],
        ),
        ("Price,Close,High\nTicker,ABC,ABC\nDate,,\n", MONTHS, ["Price", "Close", "High"]),
        ("// day,people,rate\n// values may be revised\n", MONTHS, ["day", "people", "rate"]),
        ("# day,people,rate\n# ------\n\n", MONTHS, ["day", "people", "rate"]),
        ("#day,people,rate\n#yr,m/s,hPa\n", MONTHS, ["day", "people", "rate"]),
    ],
)
def test_years_codes_details_and_comments_in_a_header(top, body, names, separator):
    text = (top + body).replace(",", separator)
    reading = read_text(text)
    assert (list(reading.table.names), values(reading, 1), values(reading, 2)) == (names, PEOPLE, RATES)
    assert reading.problems and not reading.faithful
    assert values(read_text(text, reading.options), 1) == PEOPLE


@pytest.mark.parametrize(
    ("first", "body"),
    [("z,2020,2021", REGIONS), ("z,1,2", REGIONS), ("Code,2000,1.3", REGIONS), (",2020,1.3", REGIONS),
     ("baseline,900,1.5", MONTHS), ("Start,0,0", REGIONS),
     ("z,closed,closed", REGIONS), ("z,800,1.1\ny,closed,pending", REGIONS)],
)  # fmt: skip
def test_odd_first_rows_are_data(first, body):
    assert len(read_text(f"name,people,rate\n{first}\n{body}").table) == 6 + first.count("\n")


def test_a_table_with_no_column_of_numbers_opens():
    assert len(read_text("Year\n1,2020\n# x\nb,2\nc,2\n2021,// y").table)


def test_details_can_be_kept():
    text = "day,people,rate\nStart,1973/01,1973/01\n" + MONTHS
    assert len(read_text(text, *ways_back(read_text(text))).table) == 6


@pytest.mark.parametrize(
    "text",
    [
        "sample,400,450,500\nA,0.1,0.2,0.31\nB,0.5,0.6,0.7\nC,0.8,0.9,1.3\n",
        "Probe;0;5;25;100\nA;0,1;0,2;0,31;0,3\nB;0,5;0,6;0,7;0,2\nC;0,8;0,9;1,3;1,1\n",
        "店,10,20,30,40,50\nA,12,31,25,8,14\nB,15,28,33,9,11\nC,9,22,41,17,6\n",
        ",4000,3998.5,3997\nA,0.1,0.2,0.31\nB,0.5,0.6,0.7\nC,0.8,0.9,1.3\n",
        "400,450,500,550\n0.1,0.2,0.31,0.2\n0.5,0.6,0.7,0.3\n0.8,0.9,1.3,0.6\n",
        "id,0,15,30,60\np1,92,140,165,120\np2,88,150,171,131\np3,99,133,158,110\n",
        "sample,260,280\nA,0.1,0.2\nB,0.5,0.6\nC,0.8,0.9\n",
    ],
)
def test_numbers_as_names(text):
    reading = read_text(text)
    assert len(reading.table) == 3 and reading.table.names[-1] == text.split("\n")[0].replace(";", ",").split(",")[-1]
    assert len(read_text(text, *ways_back(reading)).table) == 4


@pytest.mark.parametrize(
    "text",
    [
        "ash,412,38,7\nelm,388,41,9\nfir,430,35,6\n",
        "1,2,3,4\n5,6,7,8\n9,10,11,12\n",
        "a,10,20,30\nb,11,19,33\nc,9,22,28\n",
        "Tokyo,1400,310\nOsaka,88.5,19.5\nKobe,15.2,3.5\n",
        "a,0,0,0\nb,0.5,0.25,0.75\nc,1.5,2.5,3.5\n",
    ],
)
def test_a_first_row_of_numbers_is_otherwise_data(text):
    assert len(read_text(text).table) == 3


def test_numbers_that_could_be_either_are_asked_about():
    text = "age,10,20,30\nb,11,19,33\nc,9,22,28\n"
    assert list(read_text(text, *ways_back(read_text(text))).table.names) == ["age", "10", "20", "30"]


@pytest.mark.parametrize(
    ("top", "between"),
    [
        ("Monthly\nn,x,y\n", "\nAnnual\nn,x,y\n"),
        ("n,x,y\n", "\n\n表2 年次\n単位:円\n\nn,x,y\n"),
        ("Monthly\nn,x,y\n", "Annual\nn,x,y\n"),
        ("2023\nn,x,y\n", "\n2024\nn,x,y\n"),
        ("Men\nn,2019,2020\n", "\nWomen\nn,2019,2020\n"),
        ("n,2019,2020\n", "\nn,2021,2022\n"),
        ("Station,North\nn,x,y\n", "\nStation,South\nn,x,y\n"),
        ("# Monthly\nn,x,y\n", "\n# Annual\nn,x,y\n"),
        ("n,x,y\n", "Costs\nitem,p,q\n"),
    ],
)
def test_a_second_table_is_left_out_and_offered(top, between):
    text = top + SHOPS + between + REGIONS
    reading = read_text(text)
    assert values(reading, 1) == [120, 118, 230, 95]
    assert values(read_text(text, ways_back(reading)[0]), 1) == PEOPLE


@pytest.mark.parametrize(
    ("top", "between"),
    [
        ("n,x,y\n", "\nn,x,y\n"),
        ("n,2019,2020\n", "n,2019,2020\n"),
        ("Sales\nn,x,y\n", "\nSales\nn,x,y\n"),
        ("Sales\nn,x,y\n", "\nSales (continued)\nn,x,y\n"),
        ("売上 1ページ\nn,x,y\n", "\n売上 2ページ\nn,x,y\n"),
        ("n,x,y\n", "# second export\nn,x,y\n"),
    ],
)
def test_a_table_that_goes_on_stays_whole(top, between):
    assert values(read_text(top + SHOPS + between + REGIONS), 1) == [120, 118, 230, 95, *PEOPLE]


def test_a_title_with_no_names_under_it_is_pointed_out():
    reading = read_text("n,x,y\n" + SHOPS + "\nAnnual\n" + REGIONS)
    assert "Row 7 " in next(problem.message for problem in reading.problems if problem.severity == "warning")


def test_a_year_beside_a_skipped_total_is_not_lost():
    group = "全国,563,65\n" + "".join(f",{line}\n" for line in SHOPS.split())
    years = values(read_text(f"year,n,x,y\n2020,{group}2021,{group}"), 0)
    assert (len(years), years[0], years[4]) == (8, 2020, 2021)


def by_year(order):
    rows = [(year, name, x + year % 7, y * (year - 2020)) for year in (2021, 2022, 2023)
            for name, x, y in [("a", 120, 15), ("b", 118, 11), ("c", 230, 27), ("d", 95, 12)]]  # fmt: skip
    for year in (2021, 2022, 2023):
        rows.append((year, "Japan", *(sum(row[k] for row in rows if row[0] == year) for k in (2, 3))))
    return "year,region,x,y\n" + "".join(",".join(map(str, row)) + "\n" for row in sorted(rows, key=order))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("n,x,y\n全国,563,65\n" + SHOPS, 4),
        ("n,x,y\nDeutschland,564,65\n" + SHOPS, 4),
        ("n,x,y\n" + SHOPS.replace("c,", "World,563,65\nc,"), 4),
        ("year,x,y\nAll years,563,65\n2020,120,15\n2021,118,11\n2022,230,27\n2023,95,12\n", 4),
        ("n,x\nUK,563\na,120\nb,118\nc,230\nd,95\n", 4),
        ("id,n,x,y,rate\n0,US,563,65,1.5\n1,a,120,15,1.2\n2,b,118,11,1.9\n3,c,230,27,1.4\n4,d,95,12,1.6\n", 4),
        ("n,x,y\nNorth,563,65\n" + SHOPS + "South,563,65\n" + SHOPS, 8),
        ("n,x,y\nUK,1126,130\nNorth,563,65\n" + SHOPS + "South,563,65\n" + SHOPS, 8),
        (by_year(lambda row: row[:2]), 12),
        (by_year(lambda row: (row[0], row[1].lower())), 12),
        (by_year(lambda row: row[1]), 12),
        (by_year(lambda row: row[:2]).replace("Japan", "Total"), 12),
    ],
)
def test_a_row_that_sums_others_is_skipped_whatever_it_is_called(text, rows):
    reading = read_text(text)
    assert (len(reading.table), [problem.code for problem in reading.problems]) == (rows, ["skipped"])
    assert len(read_text(text, *ways_back(reading)).table) == text.count("\n") - 1


@pytest.mark.parametrize(
    "text",
    [
        "n,x,y\nTokyo,600,70\n" + SHOPS,
        "n,x,y\nTokyo,563,90\n" + SHOPS,
        "n,x,y\nTokyo,563,20\n" + SHOPS,
        "n,x,y\nTokyo,468,53\na,120,15\nb,118,11\nc,230,27\n",
        "n,x\na,4\nb,1\nc,0\nd,2\ne,1\n",
        "n,x,y\na,1,5\nb,0,6\nc,0,4\nd,1,7\ne,0,5\n",
    ],
)
def test_a_large_row_is_no_total(text):
    assert len(read_text(text).table) == text.count("\n") - 1


def test_totals_in_a_large_file(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 6000)
    parts = np.random.default_rng(1).integers(10, 99, (500, 5))
    lines = (
        f"{day},{name},{value}\n"
        for day, row in enumerate(parts)
        for name, value in zip("Zabcde", [row.sum(), *row], strict=True)
    )
    assert values(read_text("day,shop,sold\n" + "".join(lines)), 2) == parts.ravel().tolist()


@pytest.mark.parametrize(
    ("rows", "excluded"),
    [
        ("Jan,10,1,200\nFeb,20,1,450\nMar,30,1,700\n", [True] * 3),
        ("1,10,1,200\n2,20,1,450\n3,30,1,700\n", [True] * 3),
        ("Jan,10,950\nFeb,20,1,450\nMar,30,1,700\n", [False, True, True]),
        ("Jan,10,$1,200.50\nJan,20,$1,450.00\nMar,30,$1,700.25\n", [True] * 3),
    ],
)
def test_an_unquoted_thousands_comma_is_named(rows, excluded):
    reading = read_text("month,ads,sales\n" + rows)
    assert reading.table.excluded.tolist() == excluded
    assert reading.problems[0].columns == ("sales",)
    assert not read_text("month,ads,sales\n" + rows, *ways_back(reading)).table.excluded.any()


def test_a_fit_that_excluded_rows_prevent_says_why(tmp_path):
    (path := tmp_path / "a.csv").write_text("month,ads,sales\nJan,10,1,200\nFeb,20,1,450\nMar,30,1,700\n")
    with pytest.raises(Refusal, match="thousands comma in “sales”"):
        requested_outcome(open_file(path), {})


def test_row_names_without_a_name_are_no_thousands():
    reading = read_text('"age","height"\n"1",25,170\n"2",31,182\n"3",47,165\n')
    assert (values(reading, 2), reading.problems) == ([170, 182, 165], ())


@pytest.mark.parametrize("rows", ["Jan,1,5\nFeb,2,25\nMar,3,5\n", "Jan,1,5\nJan,2,25\nMar,3,5\n"])
def test_a_cell_too_many_in_every_row_is_pointed_out(rows):
    (problem, *_) = read_text("month,price\n" + rows).problems
    assert problem.severity == "warning" and "price" in problem.columns


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("before", [0, 900])
@pytest.mark.parametrize(
    "rows",
    [
        'a,a,1,12\n",a,2,14\n",a,3,16\nb,a,4,18\n',
        'a,a,1,12\n",",2,14\n",",3,16\nb,a,4,18\n',
        'a,"Big,1,12\nb,b,2,14\nc,c,3,16\nd,pipe 5",4,18\n',
        'a,5" pipe,1,12\nb,b,2,14\nc,7" pipe,3,16\nd,d,4,18\n',
    ],
)
def test_stray_quotes_swallow_nothing(monkeypatch, rows, before, separator):
    monkeypatch.setattr(delimited, "BLOCK", 6000)
    text = ("shop,item,x,y\n" + "c,d,7,8\n" * before + rows).replace(",", separator)
    reading = read_text(text)
    assert values(reading, 3)[before:] == [12, 14, 16, 18]


def test_quotes_around_real_lines_and_commas_are_obeyed():
    reading = read_text('x,note\n1,"fine\nthanks, bye"\n2,"a, b"\n3,ok\n')
    assert (values(reading, 0), reading.problems) == ([1, 2, 3], ())
    assert values(read_text("n,x,y\n" + 'a,"1,234","2,500.5"\n' * 9 + "b,5,6\n"), 1) == [1234] * 9 + [5]
    text = 'shop,x\na,1\n",2\n",3\nb,4\n'
    assert values(read_text(text, *ways_back(read_text(text))), 1) == [1, 3, 4]


STATION = """Hilltop (made up)
Location 5078E 1767N, Lat 51.4 Lon -0.4, 25m high
Estimated data is marked with a star
   yyyy  mm   tmax    rain     sun
              degC      mm   hours
   2020   1    8.0    40.5    ---
   2020   2    9.5    47.5    61.2
"""


@pytest.mark.parametrize("more", [0, 300])
def test_names_stay_over_their_columns_in_aligned_text(more):
    full = "   2020   3   11.0    54.5    72.2\n"
    reading = read_text(
        STATION + full * (more + 2) + "   2020   4           61.5    83.2\n" + full[:-1] + "  Provisional\n"
    )
    assert list(reading.table.names)[:5] == ["yyyy", "mm", "tmax", "rain", "sun"]
    assert (values(reading, 2)[-2:], values(reading, 4)[-2:]) == ([None, 11], [83.2, 72.2])
    assert len(reading.table) == more + 6 and not reading.table.excluded.any()


@pytest.mark.parametrize(
    "text",
    [
        "        x      y\nab    1.5     12\ncd    2.5     14\nef    3.5     19\n",
        "n       x      y\n---   ---    ---\nab    1.5     12\ncd    2.5     14\nef    3.5     19\n"
        "\nSource: books of 2024\n",
        "名前      x      y\n青森    1.5     12\n北海道  2.5     14\n岩手    3.5     19\n",
        "# made up\n#\n# n      x      y\n#\n  1    1.5     12\n  2    2.5     14\n  3    3.5     19\n",
        "Survey of 2024\n\nthe name    x      y\n           kg     cm\n"
        "New York  1.5     12\nOslo      2.5     14\nRome      3.5     19\n",
    ],
)
def test_other_aligned_headers(text):
    reading = read_text(text)
    assert (list(reading.table.names)[1:], values(reading, 1)) == (["x", "y"], [1.5, 2.5, 3.5])
