"""A calibration's samples: which rows they are, and the means of their replicates. The numbers are made up."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine import from_options
from engine.data.formula.evaluate import evaluate
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.model.editing import changing_target, default_target_note
from engine.output.report.contents import Report
from engine.output.results import Results
from engine.project.project import Project
from engine.project.shape_edits import compute
from engine.python.interface import fit

X, Y = np.array([0, 1, 2, 4, 6, 8.0]), np.array([0.01, 0.11, 0.19, 0.42, 0.59, 0.81])
STANDARDS = [f"S{k},standard,{x},{y}" for k, (x, y) in enumerate(zip(X, Y, strict=True))]
SAMPLES = ["A,sample,,0.30", "B,sample,,0.7", "A,sample,,0.32", "A,sample,,0.29", "C,sample,,0.01"]


def fieller(readings, y=Y):
    """The roots of (ȳ₀ − ȳ − b·d)² = t²s²(1/k + 1/m + d²/Sxx), where d = x − x̄."""
    b, a = np.polyfit(X, y, 1)
    size = stats.t.ppf(0.975, len(X) - 2) ** 2 * np.sum((y - a - b * X) ** 2) / (len(X) - 2)
    gap, spread = np.mean(readings) - y.mean(), np.sum((X - X.mean()) ** 2)
    ends = np.roots([b**2 - size / spread, -2 * b * gap, gap**2 - size * (1 / len(readings) + 1 / len(X))])
    return approx([gap / b + X.mean(), *np.sort(ends) + X.mean()])


def figures(row):
    return [row["value"], row["low"], row["high"]]


@pytest.fixture
def write(tmp_path):
    def written(lines, header="name,type,dose,reading", name="run.csv"):
        (tmp_path / name).write_text("\n".join([header, *lines]))
        return tmp_path / name

    return written


def test_replicates_get_one_answer_though_a_standard_follows_them(write):
    record = fit(write([*STANDARDS[:-1], *SAMPLES, STANDARDS[-1]])).to_dict()
    assert [(row["label"], row["n"]) for row in record["replicates"]] == [("A", 3), ("B", 1), ("C", 1)]
    assert [*map(figures, record["replicates"])] == [fieller([0.3, 0.32, 0.29]), fieller([0.7]), fieller([0.01])]
    assert figures(record["solutions"][2]) == fieller([0.32])
    assert [row["mark"] for row in record["replicates"]] == [None, None, "near_zero"]
    assert [problem["code"] for problem in record["problems"]] == ["rows_left_out", "near_zero"]


def test_a_log_target_is_averaged_as_logarithms(write):
    record = fit(write([*STANDARDS, *SAMPLES]), formula="log(reading) ~ dose").to_dict()
    assert figures(record["replicates"][0]) == fieller(np.log([0.3, 0.32, 0.29]), np.log(Y))


@pytest.mark.parametrize("own", [True, False])
def test_solve_keeps_a_prediction_for_each_row(write, own):
    options = {"file": write(STANDARDS + SAMPLES * own), "solve": "dose"}
    options |= {} if own else {"predict": write(SAMPLES, name="new.csv")}
    record = from_options.requested_outcome(from_options.opened_with(options), options).record()
    assert [*map(figures, record["predictions"])] == [fieller([float(line.split(",")[3])]) for line in SAMPLES]
    assert figures(record["replicates"][0]) == fieller([0.3, 0.32, 0.29])


def test_own_rows_are_solved_with_the_other_features_held():
    a, b = np.array([1, 2, 3, 4, 5, np.nan]), np.array([2, 1, 4, 2, 7, 3.0])
    assert fit({"a": a, "b": b, "y": [*(2 * a + b)[:5], 8]}, target="y").predict(solve="a")["value"] == approx([2.5])


@pytest.mark.parametrize(
    "samples",
    [["A,sample,,0.30", "B,sample,,0.31"], ["unknown,sample,,0.3", "unknown,sample,,0.5", "unknown,sample,,0.7"]],
)
def test_a_type_and_a_placeholder_are_not_samples_names(write, samples):
    record = fit(write(STANDARDS + samples), target="reading").to_dict()
    assert "replicates" not in record and {row["mark"] for row in record["solutions"]} == {None}


def test_a_batch_in_a_second_file_is_not_a_samples_name(write):
    options = {"file": write(STANDARDS), "solve": "dose"}
    options["predict"] = write(["A,one,0.30", "B,one,0.31"], "name,batch,reading", "new.csv")
    assert "replicates" not in from_options.requested_outcome(from_options.opened_with(options), options).record()


def test_readings_that_disagree_are_not_averaged(write):
    model = fit(write([*STANDARDS, *SAMPLES, "B,sample,,0.2"]), target="reading", features=["dose"])
    rows = [(row["n"], row["mark"]) for row in model.to_dict()["replicates"] if row["label"] == "B"]
    assert rows == [(1, "readings_disagree")] * 2


def test_gaps_in_an_ordinary_table_are_warned_of_and_solved_only_on_request():
    model = fit({"x": [1, 2, np.nan, 4, 5, 6], "y": [2, 1, 3, 5, 3, 6]})
    assert [problem["code"] for problem in model.to_dict()["problems"]] == ["rows_left_out"]
    assert "solved" not in str(model)
    slope, intercept = np.polyfit([1, 2, 4, 5, 6], [2, 1, 5, 3, 6], 1)
    assert model.predict(solve="x")["value"] == approx([(3 - intercept) / slope])


def test_the_report_lists_the_samples_once_and_warns_of_one_above_the_standards(write):
    table = from_options.read_table(write([*STANDARDS, *SAMPLES, "D,sample,,0.99"]))
    page = Report("run.csv", Results(from_options.fit(table, target="reading", features=["dose"]))).html()
    assert page.count("solved dose") == 1 and "Their features" not in page and "“D” lies beyond" in page


def test_the_reverse_default_is_turned_round(write):
    table = from_options.read_table(write(STANDARDS + SAMPLES))
    (remedy,) = default_target_note(table, choose_model(table)).remedies
    assert remedy.change == choose_model(table, "reading", ["dose"])


def test_the_average_of_a_row_skips_blanks_and_shows_no_rounding_error():
    table = Table.from_columns({"a": [0.1, 1, np.nan], "b": [0.2, np.nan, np.nan]})
    column = evaluate("AVERAGE(a, b)", table.columns, 3)
    assert column.values == approx([0.15, 1, np.nan], nan_ok=True)
    assert replace(column, formula="average(a, b)").listed() == ["0.15", "1", ""]


def test_a_mean_as_the_target_takes_the_place_of_its_readings():
    readings = {"dose": [0, 1, 2, np.nan, np.nan], "a": [0, 1.1, 2, 1, 3], "b": [0.1, 1, 2.2, 1, 3]}
    spec = choose_model(Table.from_columns(readings))
    table = Table.from_columns(readings | {"mean": [0.05, 1.05, 2.1, 1, 3]})
    table = table.with_column(replace(table.named("mean"), formula="mean(a, b)"))
    assert changing_target(table, spec, table.named("mean").id) == choose_model(table, "mean", ["dose"])


def test_a_target_named_n_does_not_take_the_place_of_the_count(write):
    model = fit(write([*STANDARDS, *SAMPLES], header="name,type,dose,n"), "n ~ dose")
    assert ["A", "3", "0.303333"] in [line.split()[:3] for line in repr(model).splitlines()]


def test_a_feature_computed_from_the_target_has_no_samples():
    project = Project(Table.from_columns({"y": [1, 2, 3, 4, 5, -1]}))
    table = compute(project.table, None, "x", "sqrt(y)").apply(project)[0].table
    analysis = from_options.fit(table, target="y", features=["x"])
    assert analysis.solved == {}
    assert not any("solve" in problem.message for problem in analysis.problems)
