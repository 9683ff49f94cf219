"""Readings below a calibration's standards, and how rows' features are listed. The numbers are made up."""

import numpy as np
import pytest

from engine import from_options
from engine.analysis.prediction.predictions import own_predictions
from engine.output.headline import fit_in_brief
from engine.output.predictions import feature_table
from engine.python.interface import fit

DOSES, READINGS = [1, 2, 4, 6, 8], [0.11, 0.19, 0.42, 0.59, 0.81]
ASSAY = {"dose": [*DOSES, np.nan, 5], "reading": [*READINGS, 0.3, np.nan]}


def test_readings_are_solved_in_json_and_python_apart_from_the_forecasts():
    model, (slope, intercept) = fit(ASSAY, target="reading"), np.polyfit(DOSES, READINGS, 1)
    record, dose = model.to_dict(), pytest.approx((0.3 - intercept) / slope)
    assert [(row["row"], row["value"]) for row in record["solutions"]] == [(6, dose)]
    assert model.predict(solve="dose")["value"].tolist() == [dose]
    assert model.predict()["row"].tolist() == [row["row"] for row in record["predictions"]] == [7]
    with pytest.raises(ValueError, match="not a feature"):
        model.predict(solve="reading")


@pytest.mark.parametrize(
    ("row", "doses", "left_out"), [(5, DOSES, False), (2, DOSES, False), (2, [2, 1, 6, 4, 8], True)]
)
def test_only_a_gap_in_a_loose_fit_is_warned_of(tmp_path, row, doses, left_out):
    lines = [f"{x},{y}" for x, y in zip(doses, READINGS, strict=True)]
    (path := tmp_path / "assay.csv").write_text("\n".join(["dose,reading", *lines[:row], ",0.3", *lines[row:]]))
    analysis = from_options.fit(from_options.read_table(path), target="reading")
    assert ("left out" in fit_in_brief(analysis)) == left_out
    severities = [problem.severity for problem in analysis.problems if problem.code == "rows_left_out"]
    assert severities == ["warning" if left_out else "note"]


def test_whole_features_are_listed_without_a_decimal(tmp_path):
    (path := tmp_path / "rooms.csv").write_text("a,b,y\n1.0,2,3\n2.0,1,5\n3.0,4,6\n4.0,2,9\n2.0,3.0,\n10.0,2.5,\n")
    table = feature_table(own_predictions(from_options.fit(from_options.read_table(path), target="y")), 5)
    columns = dict(zip(table.header, zip(*table.rows, strict=True), strict=True))
    assert (columns["a"], columns["b"]) == (("2", "10"), ("3.0", "2.5"))
