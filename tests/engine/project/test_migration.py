"""The projects in version_1/ hold made-up data. The first release saved them, and printed their figures.json."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.merge_reloaded import merge_reloaded
from engine.data.table import Table
from engine.project.archive import load_project, save_project
from engine.project.edits import edit_for
from engine.project.project import Project
from engine.python.interface import fit

FOLDER = Path(__file__).parent / "version_1"
FIGURES = json.loads((FOLDER / "figures.json").read_text("utf-8"))


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", FIGURES)
def test_a_version_1_project_gives_the_figures_that_it_gave(name, saved_again, tmp_path):
    path, then = FOLDER / f"{name}.planefit", FIGURES[name]
    if saved_again:
        save_project(tmp_path / path.name, load_project(path).project)
        path = tmp_path / path.name
    now = fit(path, compare="pinned").to_dict()
    assert {c.name: "|".join(c.texts().fill_null("")) for c in load_project(path).project.table.columns} == then[
        "cells"
    ]
    for key in ("target", "features", "references", "rows_used"):
        assert now[key] == then[key]
    assert [term["name"] for term in now["terms"]] == list(then["terms"])
    pairs = [
        ([now["rmse"], now["r_squared"]], [then["rmse"], then["r_squared"]]),
        ([[term["estimate"], term["std_error"]] for term in now["terms"]], list(then["terms"].values())),
        ([[row["row"], row["value"], row["low"]] for row in now["predictions"]], then["predictions"]),
        ([[m["rmse"], m["validated_rmse"]] for m in now["comparison"]["models"] if then["pinned"]], then["pinned"]),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_an_old_error_level_can_be_read_as_missing():
    project = load_project(FOLDER / "levels.planefit").project
    (problem,) = (p for p in analyse(project.table, project.model).problems if p.code == "error_level")
    assert edit_for(problem.remedies[0]).apply(project)[0].table.named("garage").levels[1] == ("Double", "Single")


def test_reloading_keeps_the_old_order_of_levels():
    old = load_project(FOLDER / "levels.planefit").project.table
    table, _names = merge_reloaded(old, {0: "月"}, Table.from_columns({"月": ["9月", "10月"]}))
    assert table.named("月").levels[1] == ("10月", "9月")


def test_a_default_model_is_stored_as_it_is_shown(tmp_path):
    table = Table.from_columns({"x": [1, 2, 4], "y": [3, 1, 9], "id": [7, 8, 9]})
    save_project(tmp_path / "a.planefit", Project(table))
    with zipfile.ZipFile(tmp_path / "a.planefit") as archive:
        model = json.loads(archive.read("manifest.json"))["model"]
    assert (model["target"], [feature["column"] for feature in model["features"]]) == (1, [0])
