"""All data here are made up."""

import csv
import runpy
from dataclasses import replace

import numpy as np
import pytest

from engine import Table, fit
from engine.analysis.analysis import analyse
from engine.analysis.comparison import compare
from engine.analysis.findings import findings
from engine.analysis.rivals import rivals
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.editing import requested_model
from engine.output.predictions import prediction_arrays, prediction_table, write_predictions
from engine.output.results import Results
from engine.output.script import write_script
from engine.output.validation.comparison import comparison_table
from engine.project.second_file import SecondFile


@pytest.fixture
def passes():
    """Of ten rows each, 2, 5 and 8 are yes, which are then the fitted probabilities."""
    passed = [float(k < count) for count in (2, 5, 8) for k in range(10)]
    return fit(Table.from_columns({"hours": np.repeat([0.0, 1, 2], 10), "passed": np.array(passed)}))


@pytest.fixture
def claims():
    random = np.random.default_rng(0)
    age, (years, cars) = random.normal(size=60), random.uniform(1, 5, (2, 60))
    return Table.from_columns({"age": age, "years": years, "cars": cars, "claims": random.poisson(years) * 1.0})


@pytest.mark.parametrize(("threshold", "expected"), [(0.5, ["0", "1", "1", ""]), (0.7, ["0", "0", "1", ""])])
def test_forecasts_say_yes_or_no_at_the_threshold(passes, tmp_path, threshold, expected):
    second = SecondFile("new", Table.from_columns({"hours": np.array([0, 1, 2, np.nan])}))
    found = Results(passes, second=second, threshold=threshold).predictions
    assert prediction_arrays(found)["predicted"] == [text or None for text in expected]
    table = prediction_table(found, 10)
    assert [row[table.header.index(f"predicted at {threshold}")] for row in table.rows] == expected
    write_predictions(found, path := tmp_path / "new.csv")
    assert [row[-2] for row in csv.reader(path.read_text("utf-8").splitlines()[1:])] == expected


def test_a_script_says_when_its_descent_stops_short(passes, tmp_path, capsys):
    begun = Run.begin(passes.objective("standard"), DescentSettings())
    for run, said in ((begun, True), (replace(begun, status="converged"), False)):
        write_script(passes, run, path := tmp_path / "fit.py")
        runpy.run_path(str(path))
        assert ("has not reached the exact answer" in capsys.readouterr().err) == said


def test_momentum_does_not_swing_where_two_features_are_nearly_one():
    random = np.random.default_rng(1)
    x, wobble = random.normal(size=(2, 300))
    table = Table.from_columns({"a": x, "b": x + 1e-3 * wobble, "y": 1.0 * (random.logistic(size=300) < x - 2)})
    objective = fit(table).objective("standard")
    run = Run.begin(objective, DescentSettings(method="momentum"))
    assert objective.gaps(run.setup.advance(run.state, 0, 200)[50:, 0]).max() < 0.05 * run.gap


def test_uneven_steps_of_a_numeric_feature_call_for_a_category_and_not_for_clusters():
    calls = np.tile(np.arange(10.0), 40)
    y = calls + calls % 2 + np.random.default_rng(2).normal(size=400)
    found = findings(fit(Table.from_columns({"calls": calls, "y": y})))
    assert [problem.code for problem in found] == ["uneven_steps"]
    assert found[0].remedies[0].label == "Use “calls” as a category"


@pytest.mark.parametrize(
    ("options", "exposure"),
    [
        ({"formula": "claims ~ age"}, "years"),
        ({"formula": "claims ~ ."}, "years"),
        ({"formula": "claims ~ age + offset(log(cars))"}, "cars"),
        ({"formula": "claims ~ age + log(years)"}, None),
        ({"formula": "cars ~ age"}, None),
        ({"formula": "claims ~ age", "family": "linear"}, None),
    ],
)
def test_a_formula_keeps_the_projects_exposure(claims, options, exposure):
    saved = requested_model(claims, None, target="claims", family="poisson", exposure="years")
    assert requested_model(claims, saved, **options).exposure == (exposure and claims.named(exposure).id)


def test_names_tell_weights_and_exposures_apart_and_tied_models_share_the_star(claims):
    base = requested_model(claims, None, formula="claims ~ age", family="poisson")
    years, cars = claims.named("years").id, claims.named("cars").id
    specs = [replace(base, **{role: column}) for role in ("exposure", "weights") for column in (years, cars)]
    assert len({name.split(" (")[-1] for name, _spec in rivals("pinned", analyse(claims, base), specs)[1:]}) == 4
    models = [("a", specs[0]), ("b", specs[0].with_errors("hc3")), ("c", specs[1])]
    assert [row[0] for row in comparison_table(compare(claims, models)).rows] == ["★ a", "★ b", "c"]
