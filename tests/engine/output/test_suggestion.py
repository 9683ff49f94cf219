from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from engine.model.spec import ModelSpec
from engine.output.report.contents import Report
from engine.progress import Cancelled, checkpoint, held_until, listener
from engine.project.archive import load_project, save_project
from engine.project.project import Project
from engine.python.interface import fit, side_by_side


@pytest.fixture(scope="module")
def data():
    """Made up. The noise has a standard deviation of 1."""
    a, b, c, noise = np.random.default_rng(2).normal(size=(4, 300))
    zone = np.tile(["north", "south", "east"], 100)
    return {"a": a, "b": b, "c": c, "zone": zone.tolist(), "y": 3 * a + 2 * b + 4 * (zone == "south") + noise}


@pytest.fixture(scope="module")
def model(data):
    return fit(data, suggest=True, compare="pinned")


def test_the_error_on_new_rows_is_that_of_the_noise(model):
    record = model.to_dict()
    steps = record["suggestion"]["steps"]
    assert model.validated_rmse == record["validated_rmse"] == steps[-1]["validated_rmse"] == pytest.approx(1, abs=0.15)
    assert (steps[0]["size"], steps[-1]["formula"]) == (0, record["formula"])
    assert record["suggestion"]["before"]["formula"] == "y ~ a + b + c"


def test_every_output_says_that_the_p_values_are_too_small(model, data):
    report = Report("made up", model._answer).html()
    for text in (repr(model), repr(side_by_side(model)), report):
        assert "p-values and confidence limits flatter" in text
    assert "every figure here flatters it" in repr(model)
    assert "Steps of the search" in report
    assert "flatter" not in repr(fit(data, compare="pinned"))


def test_a_blank_and_an_unseen_level_get_marked_forecasts(model):
    found = model.predict({"a": [None, 0.1, 0.1], "b": [0.2] * 3, "c": [0.0] * 3, "zone": ["east", "west", "east"]})
    assert np.isfinite(found["value"]).all()
    assert [bool(mark) for mark in found["mark"]] == [True, True, False]


def test_a_project_keeps_what_is_insisted_on_and_barred(data, tmp_path):
    analysis = fit(data, suggest=True, insist=["c"], bar=["a"])._answer.analysis
    save_project(path := tmp_path / "made_up.planefit", Project(analysis.table, analysis.spec))
    assert load_project(path).project.model == analysis.spec
    assert fit(path).to_dict()["searched"]
    assert set(fit(path, suggest=True).to_dict()["features"]) == {"b", "c", "zone"}
    assert not fit(path, target="a").to_dict()["searched"]


def test_a_table_of_texts_is_searched(data):
    assert fit({name: data[name] for name in ("zone", "y")}, suggest=True).to_dict()["features"] == ["zone"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bar": ["a"]}, "only for suggest"),
        ({"suggest": True, "degree": 2}, "Leave out degree"),
        ({"suggest": True, "bar": ["a"], "insist": ["a"]}, "both"),
        ({"suggest": True, "insist": ["y"]}, "is the target"),
    ],
)
def test_options_that_contradict_are_refused(data, options, words):
    with pytest.raises(ValueError, match=words):
        fit(data, **options)


def test_a_model_is_searched_until_nothing_of_it_is_left():
    found = ModelSpec(target=0, searched=True).using([1, 2])
    edits = [found.using([2, 3]), found.using([3]), found.using([]), replace(found, target=4)]
    assert [edit.after(found).searched for edit in edits] == [True, False, False, False]


def test_held_work_waits_and_can_still_be_cancelled():
    reports = []

    def report(fraction):
        reports.append(fraction)
        if len(reports) == 3:
            raise Cancelled

    token = listener.set(report)
    with pytest.raises(Cancelled), held_until(Event()):
        checkpoint(0.5)
    listener.reset(token)
    assert reports == [0.5, None, None]
