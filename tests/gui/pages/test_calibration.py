"""From pasted standards to the concentrations of new samples. The numbers are made up."""

import csv

import numpy as np
import statsmodels.api as sm
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel
from pytest import approx

DOSES, READINGS = [1, 2, 4, 6, 8], [0.11, 0.19, 0.42, 0.59, 0.81]
STANDARDS = "dose\treading\n" + "".join(f"{x}\t{y}\n" for x, y in zip(DOSES, READINGS, strict=True))


def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    next(action for action in user.window.table.edit_actions if action and action.text() == "&Paste").trigger()
    user.wait()
    return user.window.document.table


def test_standards_replace_the_sample_and_readings_below_them_are_solved(user, dialogs, tmp_path):
    assert paste(user, STANDARDS).names == ["dose", "reading"]
    user.grid.setCurrentIndex(user.grid.model().index(4, 1))
    paste(user, "0.81\n0.3\n0.7\n")
    assert "Filling" not in user.notices() and "left out" not in user.notices()
    assert [user.grid.model().state(row) for row in (4, 5, 6)] == ["", "forecast", "forecast"]
    page = user.window.views.open("forecasts")
    user.wait()
    rows = page.sections.tables[0].view.tables.table.rows
    assert [row[0] for row in rows] == ["6", "7"]
    peer = sm.OLS(READINGS, sm.add_constant(DOSES)).fit()
    for reading, (_label, _reading, *doses) in zip((0.3, 0.7), rows, strict=True):
        band = peer.get_prediction([[1, dose] for dose in doses]).summary_frame()
        assert [band["mean"][0], band.obs_ci_upper[1], band.obs_ci_lower[2]] == approx([reading] * 3)

    dialogs.path, dialogs.kind = tmp_path / "samples.csv", "CSV"
    user.click(page.save)
    user.wait()
    saved = list(csv.reader(dialogs.path.read_text("utf-8-sig").splitlines()))
    assert [float(line[2]) for line in saved[1:]] == approx([row[2] for row in rows])


def test_cells_and_a_changed_sample_are_pasted_into(user):
    names = user.window.document.table.names
    assert paste(user, "1\t2\n3\t4\n").names == names
    assert paste(user, STANDARDS).names == names


def test_one_click_turns_a_run_into_a_calibration(user, tmp_path):
    (path := tmp_path / "run.csv").write_text(STANDARDS.replace("\t", ",") + ",0.3\n,0.9\n")
    user.window.opening.open(path)
    user.wait()
    user.press_button("Use as a Calibration")
    user.wait()
    assert not any("default target" in text.text() for text in user.window.findChildren(QLabel) if text.isVisible())
    slope, intercept = np.polyfit(DOSES, READINGS, 1)
    near, beyond = (user.grid.model().shown(row, 2) for row in (5, 6))
    assert float(near) == approx((0.3 - intercept) / slope, abs=1e-3) and beyond.startswith("⚠")
    user.window.views.open("predict")
    assert user.window.views.front == "forecasts"


def test_the_fitted_values_are_saved_from_the_empty_forecasts_page(user, dialogs, tmp_path):
    user.window.views.open("forecasts")
    user.wait()
    dialogs.path, dialogs.kind = tmp_path / "fitted.csv", "CSV"
    user.press_button("Save Fitted Values")
    user.wait()
    assert "fitted (Planefit)" in dialogs.path.read_text("utf-8-sig")
