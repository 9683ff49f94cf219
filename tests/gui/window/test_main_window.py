import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QThread, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget
from pytest import approx

import main
from engine import read_table
from engine.descent.timeline import FULL_SPEED
from gui.plots.rows import RowPlot
from gui.theme import colours

Button = QMessageBox.StandardButton


def least_squares(table):
    *features, target = (column.values for column in table.columns)
    return np.linalg.lstsq(np.column_stack([np.ones(len(table)), *features]), target)[0]


def pixels_of(colour, image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return int((np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF == int(colour[1:], 16)).sum())


@pytest.fixture
def line(tmp_path):
    (path := tmp_path / "line.csv").write_text("x,y\n1,5\n2,8\n4,14\n")
    return path


def test_the_sample_descends_to_its_plane_and_the_cost_is_drawn(user):
    window = user.window
    assert window.findChild(QWidget, "equation").text() == "sessions = 7.6826 + 0.66562·users + 0.34000·views"
    assert window.status.whole.startswith("Converged")
    costs = 10 ** window.cost.curves[0].getData()[1]
    assert (costs[0], costs[-1]) == approx(
        (np.mean(window.document.table.columns[2].values ** 2) / 2, 18.3496**2 / 2), rel=1e-5
    )
    picture = window.findChild(QWidget, "cost_plot").grab().toImage()
    assert pixels_of(colours().current, picture) > 200


def test_an_edit_carries_descent_on_to_the_new_answer_and_undoes(user):
    before = user.plane()
    user.type_into_cell(0, 2, "500")
    user.wait()
    assert user.plane() == approx(least_squares(user.window.document.table), rel=1e-5)
    setup = user.window.playback.timeline.run.setup
    assert setup.objective.coefficients(setup.start) == approx(before)
    assert len(user.window.cost.marks.getData()[0]) == 2
    assert "data changed" in user.window.cost.canvas.x_axis.labelText
    user.trigger("undo")
    user.wait()
    assert user.plane() == approx(before, rel=1e-5)


def test_every_step_is_signalled_singly_at_first_and_in_blocks_later(start, qtbot):
    playback = start(speed=None).window.playback
    seen = []
    playback.moved.connect(lambda: seen.append(playback.timeline.step))
    qtbot.waitUntil(lambda: len(seen) >= 3)
    assert np.diff(seen[:3]).tolist() == [1, 1]
    playback.set_speed(FULL_SPEED)
    qtbot.waitUntil(lambda: not playback.snapshot.running)
    assert playback.timeline.history.trace.steps.numbers.tolist() == list(range(playback.timeline.step + 1))
    assert len(seen) < playback.timeline.step / 20


def test_reset_step_and_run(user):
    playback = user.window.playback
    user.press_button("Reset")
    assert user.plane().tolist() == [0, 0, 0]
    user.press_button("Step")
    user.press_button("Step")
    assert (playback.timeline.step, playback.snapshot.running) == (2, False)
    user.press_button("Run")
    user.wait()
    assert playback.timeline.run.status == "converged"


def test_pause_holds_the_step_that_was_shown(user, qtbot):
    playback = user.window.playback
    user.choose(user.window.toolbar.scaling, "unscaled")
    qtbot.waitUntil(lambda: playback.timeline.step > 1000)
    user.press_button("Pause")
    step = playback.timeline.step
    qtbot.waitUntil(lambda: not playback.findChildren(QThread))
    assert playback.timeline.step == step
    assert "far from −3 to 3" in user.notices()


def test_coefficients_set_by_hand_move_the_plane_and_start_descent(user):
    view = user.window.model.coefficients
    for row, text in enumerate(["100", "0.45", "0.5"]):
        user.type_into_cell(row, 1, text, view)
    user.wait()
    assert [view.model().index(3, column).data() for column in range(3)] == ["RMSE", "160.07", "18.350"]
    assert user.window.equation.text() == "sessions = 100 + 0.45·users + 0.5·views"
    user.trigger("run")
    user.wait()
    assert user.window.playback.timeline.history.trace.steps.costs[0] == approx(160.07**2 / 2, rel=1e-4)
    assert user.window.playback.timeline.run.status == "converged"


def test_divergence_offers_a_safe_rate(user):
    user.type_into_field(user.window.toolbar.alpha, "1.5")
    user.wait()
    assert "under 1.002" in user.notices()
    user.press_button("Use α")
    user.wait()
    assert (user.window.playback.timeline.run.status, user.window.toolbar.alpha.text()) == ("converged", "0.5")


def test_a_rate_that_is_no_number_changes_nothing(user):
    user.type_into_field(user.window.toolbar.alpha, "fast")
    assert (user.window.document.project.descent.alpha, user.window.toolbar.alpha.text()) == (None, "")


def test_choosing_features_target_and_intercept(user, qtbot):
    variables = user.window.model.variables
    variables.features.setCurrentRow(1)
    qtbot.keyClick(variables.features, Qt.Key.Key_Space)
    user.wait()
    assert user.window.playback.timeline.fit.rmse == approx(34.42, abs=0.005)
    user.choose(variables.target, "views")
    user.press_button("Formula and options")
    user.click(user.window.model.more.content.intercept)
    user.wait()
    users, views, _sessions = (column.values for column in user.window.document.table.columns)
    assert user.plane() == approx([users @ views / (users @ users)])


def test_the_cost_plot_has_a_read_out_and_other_scales(user, qtbot):
    cost = user.window.cost
    user.click(cost.log_cost)
    user.click(cost.gap)
    assert cost.curves[0].getData()[1][-1] == approx(0, abs=1e-9)
    qtbot.mouseMove(cost.canvas.viewport(), cost.canvas.mapFromScene(cost.canvas.view.mapViewToScene(QPointF(0, 1))))
    qtbot.waitUntil(lambda: cost.readout.whole.startswith("step 1:"))


def test_editing_and_opening_during_a_run_never_shows_a_stale_result(start, line, dialogs, qtbot):
    user = start()
    window, dialogs.button = user.window, Button.Discard
    user.choose(window.toolbar.scaling, "unscaled")
    for value in range(5):
        user.grid.model().setData(user.grid.model().index(value, 2), str(value))
        assert window.session.snapshot.current is None
        qtbot.waitUntil(lambda: window.session.snapshot.current is not None)
        assert window.session.snapshot.current.estimates == approx(least_squares(window.document.table))
    user.open(line)
    assert user.plane() == approx([2, 3])
    assert window.playback.timeline.earlier == ()


def test_closing_during_a_run_stops_the_thread(start, qtbot):
    user = start()
    user.choose(user.window.toolbar.scaling, "unscaled")
    qtbot.waitUntil(lambda: user.window.playback.timeline.step > 1000)
    assert user.window.close()
    assert not any(thread.isRunning() for thread in user.window.findChildren(QThread))


def test_a_dropped_file_opens(user, line):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(line)])
    rest = Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(600, 300), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(600, 300), *rest))
    user.wait()
    assert user.window.equation.text() == "y = 2 + 3·x"


def test_a_file_that_fails_to_open_loses_nothing(user, tmp_path):
    user.type_into_cell(0, 2, "500")
    user.open(tmp_path / "missing.csv")
    assert "missing.csv" in user.window.bar.message.text()
    assert user.window.document.table.columns[2].values[0] == 500


def test_closing_asks_before_edits_are_lost(start, line, dialogs):
    user = start(line)
    user.type_into_cell(0, 1, "6")
    assert not user.window.close()
    dialogs.button = Button.Save
    assert user.window.close()
    assert line.read_text("utf-8") == "x,y\n1,6\n2,8\n4,14\n"


@pytest.mark.parametrize(
    ("kind", "name", "names"),
    [("CSV (", "a.csv", ["x", "y"]), ("CSV without", "a.csv", ["A", "B"]), ("NumPy", "a.npz", ["x", "y"])],
)
def test_save_as_writes_what_opens_again(start, line, dialogs, tmp_path, kind, name, names):
    user = start(line)
    user.type_into_cell(0, 1, "0.1")
    dialogs.path, dialogs.kind = tmp_path / "a", kind
    user.trigger("save_as")
    user.wait()
    table = read_table(tmp_path / name)
    assert (table.names, table.columns[1].values.tolist()) == (names, [0.1, 8, 14])
    assert not user.window.isWindowModified()


def test_a_new_table_is_fitted_as_it_is_typed(user):
    user.trigger("new")
    for row, cells in enumerate([("1", "5"), ("2", "8"), ("4", "14")]):
        for column, text in enumerate(cells):
            user.type_into_cell(row, column, text)
    user.wait()
    assert user.plane() == approx([2, 3])


def test_the_house_sample_converges_quickly_once_scaled(user):
    user.window.opening.open_sample("made_up_house_prices.csv")
    user.wait()
    assert user.plane() == approx(least_squares(user.window.document.table), rel=1e-5)
    assert user.window.playback.timeline.step < 100
    assert "made up" in user.window.windowTitle()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
def test_screenshot_starts_its_own_display(line, tmp_path):
    environment = os.environ | {"DISPLAY": "", "XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    subprocess.run(
        [sys.executable, main.__file__, line, "--screenshot", tmp_path / "a.png"], env=environment, check=True
    )
    assert pixels_of(colours().current, QImage(tmp_path / "a.png")) > 300


def test_running_again_makes_no_new_icon_for_qt_to_keep(user):
    user.wait()
    run = user.window.findChild(QAction, "run")
    before = run.icon().cacheKey()
    user.window.playback.race([])
    assert run.icon().cacheKey() != before
    user.wait()
    assert run.icon().cacheKey() == before


def test_the_window_is_busy_until_a_tab_has_drawn_its_last_plot(user):
    user.wait()
    user.window.views.open("diagnostics")
    user.qtbot.waitUntil(lambda: not user.window.is_busy)
    assert len(user.window.findChildren(RowPlot)) == 4
