"""A calibration's sheet with more samples than standards, and scatter that grows. The numbers are made up."""

import numpy as np
import pytest
from pytest import approx

from engine.analysis.analysis import analyse
from engine.analysis.findings.assumptions import unequal_spread
from engine.analysis.suggestion.search import suggest
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.problems import Refusal
from engine.python.interface import fit

DOSES = np.repeat([0, 1, 2, 4, 8, 10.0], 2)
READINGS = 0.1 * DOSES + np.tile([1, -1], 6) * (0.001 + 0.001 * DOSES)
UNKNOWN = np.repeat([0.35, 0.15, 0.9, 0.55, 0.65], 3) + np.tile([0, -0.004, 0.004], 5)
SHEET = {
    "name": [f"S{dose}" for dose in DOSES] + np.repeat([*"ABCDE"], 3).tolist(),
    "dose": [*DOSES, *[np.nan] * 15],
    "reading": [*READINGS, *UNKNOWN],
}
TABLE = Table.from_columns(SHEET)
CALIBRATION = choose_model(TABLE, "reading", ["dose"])


@pytest.mark.parametrize("options", [{}, {"target": "reading"}])
def test_the_column_to_solve_for_is_used_though_it_is_mostly_empty(options):
    samples = fit(SHEET, solve="dose", **options).to_dict()["replicates"]
    assert [row["value"] for row in samples] == approx([3.5, 1.5, 9, 5.5, 6.5])


def test_the_calibration_is_the_one_remedy_for_having_no_model():
    with pytest.raises(Refusal) as refused:
        analyse(TABLE, None)
    assert [(r.label, r.change) for r in refused.value.problem.remedies] == [("Use as a Calibration", CALIBRATION)]


def test_the_search_neither_takes_the_names_nor_fills_the_samples():
    found = analyse(TABLE, suggest(TABLE, choose_model(TABLE)).steps[-1].spec)
    assert found.spec.feature_columns == [1] and found.samples.tolist() == [*range(12, 27)]


def test_the_search_still_fills_a_few_gaps():
    table = Table.from_columns({"dose": np.where(np.arange(12) == 4, np.nan, DOSES), "reading": READINGS})
    assert suggest(table, choose_model(table)).steps[-1].spec.missing == "fill"


def test_uneven_scatter_points_to_weights_only_where_there_are_samples():
    (problem,) = unequal_spread(analyse(TABLE, CALIBRATION))
    assert not problem.remedies and "1 / [reading]" in problem.message
    (problem,) = unequal_spread(analyse(TABLE.head(12), CALIBRATION))
    assert [remedy.label for remedy in problem.remedies] == ["Use robust (HC3) errors"]


def test_a_note_counts_each_sample_once():
    model = fit(SHEET | {"w": [1] * 12 + [np.nan] * 15}, solve="dose", weights="w")
    assert "“A”, “B”, “C”, “D”, “E”)" in repr(model)
