"""The projects in version_2/ hold made-up data. The release that saved them printed their figures.json."""

import json
from pathlib import Path

import numpy as np
import pytest

from engine.project.archive import load_project
from engine.python.interface import fit

FOLDER = Path(__file__).parent / "version_2"
FIGURES = json.loads((FOLDER / "figures.json").read_text("utf-8"))


@pytest.mark.parametrize("name", FIGURES)
def test_a_version_2_project_gives_the_figures_that_it_gave(name):
    now, then = fit(FOLDER / f"{name}.planefit").to_dict(), FIGURES[name]
    assert {key: now[key] for key in then["same"]} == then["same"]
    terms = [[term["estimate"], term["std_error"]] for term in now["terms"]]
    np.testing.assert_allclose(terms, then["terms"], rtol=1e-6)
    np.testing.assert_allclose([[row["value"], row["low"]] for row in now["predictions"]], then["predictions"], 1e-6)


def test_a_version_2_project_keeps_what_is_no_part_of_its_model():
    projects = {name: load_project(FOLDER / f"{name}.planefit").project for name in FIGURES}
    homes, sold = projects["chosen_terms"], projects["yes_or_no"]
    assert (len(homes.pinned), homes.second.name, (~homes.table.active).sum()) == (1, "new.csv", 16)
    assert (sold.threshold, sold.descent.method, sold.descent.steps) == (0.3, "adam", 50)
    assert (projects["made_up"].generator.rows, projects["made_up"].generator.seed) == (20, 4)
    assert len(projects["totals_over_time"].table) == 36
