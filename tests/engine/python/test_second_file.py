"""Predicting a second file or table: how its columns are matched and read, what is marked, and what is saved."""

import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine.analysis.analysis import analyse
from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.data.table import Table
from engine.output.exports.fitted_table import fitted_table
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.edits import SetModel
from engine.project.open import open_file, open_second_file
from engine.project.shape_edits import compute
from engine.python.interface import fit

RANDOM = np.random.default_rng(5)
SHOPS = pd.DataFrame({"area": RANDOM.uniform(20, 90, 30).round(1), "zone": np.resize(["007", "010", "west"], 30)})
SHOPS["price"] = (3 * SHOPS.area + 20 * (SHOPS.zone == "west") + RANDOM.normal(0, 4, 30)).round(2)
THEIRS = smf.ols("price ~ area + zone", SHOPS).fit()
MODEL = {"target": "price", "features": ["area", "zone"]}
OPTIONS = ["--target", "price", "--features", "area", "zone"]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def shops(write):
    return write("shops.csv", SHOPS.to_csv(index=False))


@pytest.fixture
def run(capfd):
    def run(*arguments):
        assert run_command(*parse_arguments(["fit", *map(str, arguments)])) == 0
        text = capfd.readouterr().out
        return json.loads(text) if "--json" in arguments else text

    return run


def test_rows_are_matched_by_name_and_each_failure_is_marked(shops, write, run):
    rows = "a,007,50\nb,west,500\nc,north,50\nd,west,\ne,west,lots\nf,010,60\ng,010,61\nh,010,62\n"
    other = write("new.csv", "name,zone,AREA\n" + rows)
    answer = run(shops, *OPTIONS, "--predict", other, "--json")
    found = pd.DataFrame(answer["predictions"])[:5]
    theirs = THEIRS.get_prediction(pd.DataFrame({"area": [50, 500], "zone": ["007", "west"]})).summary_frame()
    keys = {"value": "mean", "low": "obs_ci_lower", "high": "obs_ci_upper", "mean_low": "mean_ci_lower"}
    assert found[list(keys)][:2].to_numpy() == approx(theirs[list(keys.values())].to_numpy())
    assert found.value[2:].isna().all()
    assert (found.row.tolist(), found.label.tolist()) == ([1, 2, 3, 4, 5], list("abcde"))
    assert found.mark[1:].tolist() == ["extrapolation", "unseen_category", "blank", "unreadable"]
    problems = {problem["code"]: problem for problem in answer["problems"]}
    assert problems["blank"]["columns"] == ["area"] and "“d”" in problems["blank"]["message"]
    assert "unseen category: zone" in run(shops, *OPTIONS, "--predict", other)


def test_a_missing_column_is_named(shops):
    with pytest.raises(ValueError, match="no column “zone”"):
        fit(shops, **MODEL).predict({"area": [1]})


def test_a_file_of_nothing_but_text_has_its_header(shops, write):
    found = fit(shops, target="price", features=["zone"]).predict(write("new.csv", "zone\nwest\n"))
    assert found["value"] == approx([SHOPS.price[SHOPS.zone == "west"].mean()])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("x;y\n1,5;1,5\n2.000,5;2.000,5\n3,25;3,25\n", "id,x\na,1.234\n", 1234),
        ("x;y\n1,5;1,5\n2.000,5;2.000,5\n3,25;3,25\n", "id,x\na,1.25\n", 1.25),
        ("x;y\n1,5;1,5\n2.000,5;2.000,5\n3,25;3,25\n", "z,x\n0.5,1.234\n", 1.234),
        ('x,y\n"1,200.5",1200.5\n2.5,2.5\n3,3\n', "z;x\n0,5;1,234\n", 1.234),
        ("x,y\n13/01/2024,45304\n14/02/2024,45336\n01/03/2024,45352\n", "id,x\na,03/04/2024\n", 45385),
        ("x,y\n13/01/2024,45304\n14/02/2024,45336\n01/03/2024,45352\n", "id,x\na,04/13/2024\n", 45395),
        ("x,y\n1 kg,1\n2 kg,2\n4 kg,4\n", "id,x\na,3 kg\n", 3),
        ("x,y\n1 kg,1\n2 kg,2\n4 kg,4\n", "id,x\na,300 g\n", np.nan),
        ("x,y\n1,1\n2,2\n4,4\n5,5\n", "id,x\na,-999\n", np.nan),
    ],
)
def test_cells_are_read_as_the_fitted_tables_unless_the_file_proves_otherwise(write, first, second, expected):
    model = fit(write("first.csv", first), target="y", features=["x"])
    assert model.predict(write("second.csv", second))["value"] == approx([expected], nan_ok=True)


def test_a_date_that_neither_file_settles_is_asked_about(write):
    first = write("first.csv", "x,y\n2024-01-13,45304\n2024-02-14,45336\n2024-03-01,45352\n")
    second = write("second.csv", "id,x\na,03/04/2024\n")
    with pytest.raises(ValueError, match="more than one date"):
        fit(first, target="y", features=["x"]).predict(second)
    assert fit(first, target="y", features=["x"], date_order="mdy").predict(second)["value"] == approx([45355])


def test_options_that_change_the_fitted_cells_change_the_new_ones():
    data = {"sale": ["x", None, "x", None] * 2, "town": ["Oslo", "oslo", "Bern", "Bern"] * 2, "y": [3, 1, 13, 11] * 2}
    model = fit(data, target="y", features=["town", "sale"], merge_levels=["town"], blank_as_no=["sale"])
    assert model.predict({"sale": [None, None], "town": ["OSLO", "bern"]})["value"] == approx([1, 11])


def test_weights_give_the_interval_and_descent_gives_its_own_values():
    data = SHOPS.assign(w=np.resize([1.0, 2.0], 30))
    new = pd.DataFrame({"area": [50.0, 50.0], "zone": "west", "w": [4.0, np.nan]})
    found = fit(data, **MODEL, weights="w").predict(new)
    theirs = smf.wls("price ~ area + zone", data, weights=data.w).fit().get_prediction(new[:1], weights=4)
    assert found["high"] == approx([theirs.summary_frame().obs_ci_upper[0], np.nan], nan_ok=True)
    assert found["mark"].tolist() == [None, "no_weight"]
    short = fit(data, **MODEL, method="batch", steps=1)
    found = short.predict(new)
    assert found["value"][0] == approx(short.estimates @ [1, 50, 0, 1]) and np.isnan(found["low"]).all()


def with_computed_root(shops):
    project = open_file(shops).project
    project = compute(project.table, None, "root", "sqrt(area)").apply(project)[0]
    ids = {column.name: column.id for column in project.table.columns}
    return SetModel(project.model.predicting(ids["price"]).using([ids["area"], ids["root"]])).apply(project)[0]


def test_computed_columns_are_computed_again_and_block_solving_for_their_source(shops, write, tmp_path):
    save_project(path := tmp_path / "shops.planefit", with_computed_root(shops))
    model, theirs = fit(path), smf.ols("price ~ area + np.sqrt(area)", SHOPS).fit()
    assert model.predict({"area": [49], "root": [1]})["value"] == approx(
        theirs.predict(pd.DataFrame({"area": [49]})).to_numpy()
    )
    with pytest.raises(ValueError, match="no column “area”"):
        model.predict({"size": [49]})
    with pytest.raises(ValueError, match="a formula ties it"):
        model.predict({"price": [100], "area": [49]}, solve="area")


def test_a_project_keeps_the_second_files_cells_and_not_its_folder(shops, write, tmp_path, run):
    project, other = with_computed_root(shops), write("new.csv", "name,area\na,49\n")
    project = replace(project, second=open_second_file(other, project.table))
    (tmp_path / "elsewhere").mkdir()
    save_project(path := tmp_path / "elsewhere" / "shops.planefit", project)
    assert tmp_path.name.encode() not in zipfile.ZipFile(path).read("manifest.json")
    with pytest.raises(Refusal, match="is the file to predict"):
        load_project(path).check_export(other)
    expected = run(path, "--predict", other, "--json")["predictions"]
    other.unlink()
    assert run(path, "--json")["predictions"] == expected != []
    lacking = run(path, *OPTIONS, "--json")
    assert lacking["predictions"] == [] and lacking["problems"][-1]["columns"] == ["zone"]


def test_solving_says_where_there_is_no_answer_or_several(write, run):
    x = np.linspace(1, 9, 20)
    y = (x - 4) ** 2 + RANDOM.normal(0, 0.1, 20)
    first = write("curve.csv", pd.DataFrame({"x": x, "y": y}).to_csv(index=False))
    arguments = first, "--degree", "2", "--predict", write("new.csv", "id,y\na,4\nb,16\nc,-9\nd,\n"), "--solve", "x"
    two, one_inside, none, blank = run(*arguments, "--json")["predictions"]
    roots = [np.sort(np.roots(np.polyfit(x, y - target, 2))) for target in (4, 16)]
    assert [answer["value"] for answer in two["answers"]] == approx(roots[0])
    assert (two["value"], two["low"], two["mark"]) == (None, None, "several_answers")
    assert one_inside["value"] == approx(roots[1][1])
    assert (none["value"], none["mark"], blank["mark"]) == (None, "no_answer", "blank")
    assert "answer 1 of 2, out of range" in run(*arguments)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_output_has_the_files_own_cells(shops, write, run, tmp_path, suffix):
    other = write("new.csv", "id,note,zone,area\n12345678901234567891,=1+1,007,50\n12345678901234567892,b,west,500\n")
    run(shops, *OPTIONS, "--predict", other, "--output", path := tmp_path / f"out{suffix}")
    if suffix == ".csv":
        header, first, second = csv.reader(path.read_text("utf-8-sig").splitlines())
    else:
        sheet = openpyxl.load_workbook(path).active
        header, first, second = map(list, sheet.values)
        assert sheet["H2"].data_type == "s"
    own, results = ["id", "note", "zone", "area"], ["forecast (Planefit)", "95% low (Planefit)"]
    start = own + results if suffix == ".csv" else ["id", *results]
    assert header[: len(start)] == start
    first, second = (dict(zip(header, row, strict=True)) for row in (first, second))
    assert [first[name] for name in own[:3]] == ["12345678901234567891", "'=1+1" if suffix == ".csv" else "=1+1", "007"]
    assert float(first[results[0]]) == approx(THEIRS.predict(pd.DataFrame({"area": [50], "zone": ["007"]}))[0])
    assert (first["remark (Planefit)"] or "", second["remark (Planefit)"]) == ("", "extrapolation: area")


def test_the_output_never_replaces_an_input(shops, write, run, link_to):
    other = write("new.csv", "zone,area\nwest,50\n")
    before = shops.read_bytes(), other.read_bytes()
    for path in (shops, other, link_to(other)):
        with pytest.raises(Refusal, match="Nothing was exported"):
            run(shops, *OPTIONS, "--predict", other, "--output", path)
    assert (shops.read_bytes(), other.read_bytes()) == before


@pytest.mark.parametrize("arguments", [["--solve"], ["--output", "a.txt"]])
def test_wrong_usage(arguments):
    with pytest.raises(SystemExit, match="2"):
        parse_arguments(["fit", "a.csv", *arguments])


def test_rows_are_listed_by_an_id_and_not_by_a_category_that_happens_to_differ():
    data = SHOPS.assign(town=np.resize(["Oslo", "Bern"], 30), customer_id=np.arange(30) + 500)
    data.loc[28:, "price"] = np.nan
    model = fit(data, **MODEL)
    assert model.predict()["label"].tolist() == ["528", "529"]
    assert "label" not in model.predict(data[28:].drop(columns="customer_id"))


def test_a_parcel_id_and_a_row_order_are_no_features_but_an_order_size_is():
    data = SHOPS[["area", "price"]]
    ids = pd.concat([pd.DataFrame({"Order": range(1, 31), "PID": range(9001, 9061, 2)}), data], axis=1)
    assert fit(ids).terms == ["intercept", "area"] and fit(ids).predict(ids[:1])["label"].tolist() == ["9001"]
    assert "Order" in fit(ids.assign(Order=np.resize([5, 9, 40], 30))).terms


def test_the_data_export_marks_extrapolated_forecasts():
    table = Table.from_columns({"x": [1, 2, 3, 4, 2.5, 9], "y": [2, 4, 7, 8, np.nan, np.nan]})
    marks = next(column for column in fitted_table(analyse(table)) if column.name == "extrapolation (Planefit)")
    assert marks.listed() == ["", "", "", "", "0", "1"]


def test_no_rows_give_no_forecasts(shops, write):
    model = fit(shops, **MODEL)
    assert len(model.predict(write("new.csv", "zone,area\n"))["value"]) == 0
    assert len(model.predict(SHOPS[:0], solve="area")["value"]) == 0


@pytest.mark.parametrize(("least", "mark"), [(1, "negative"), (-1, None)])
def test_a_negative_forecast_is_marked_where_the_target_is_always_positive(least, mark):
    found = fit({"x": [1, 2, 3, 4, 5], "y": [least, 1, 1, 2, 50]}).predict({"x": [1.2, 4]})
    assert found["value"][0] < 0 and found["mark"].tolist() == [mark, None]


def test_a_date_is_solved_for_and_saved_as_a_day(write, tmp_path):
    data = {"day": ["2024-01-01", "2024-01-11", "2024-01-21"], "y": [0, 1, 2]}
    fit(data, target="y", features=["day"], predict=write("y.csv", "y\n0.52\n"), solve="day", output=tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text("utf-8-sig").splitlines()[1].startswith("0.52,2024-01-06,")
