"""What moves off the window's thread on a large table. The limit is lowered, so that small tables count as large."""

from functools import cached_property
from threading import Event
from time import sleep

import numpy as np
import pytest
from PySide6.QtCore import Qt, QThread, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from engine import Table, background
from engine.analysis.analysis import Analysis
from engine.descent.objective import Objective
from engine.model.design import Design
from engine.progress import checkpoint
from engine.project.edits import SetPinned
from engine.project.open import new_project
from gui.widgets.progress import progress_dialog


@pytest.fixture
def large(user, monkeypatch):
    monkeypatch.setattr(background, "QUICK_CELLS", 0)
    a, b, noise = np.random.default_rng(0).normal(size=(3, 30))
    user.window.document.replace(new_project(Table.from_columns({"a": a, "b": b, "y": 1 + 2 * a - b + noise})))
    user.wait()
    return user


def command(user, text):
    next(item for item in user.window.table.data_actions if item and item.text().replace("&", "") == text).trigger()
    user.wait()


def cells(user):
    return np.column_stack([column.values for column in user.window.document.table.columns])


def test_undoing_and_redoing_in_a_hurry_does_every_step(large):
    states = [cells(large)]
    for text in ("Sort Descending", "Delete Rows", "Sort Ascending", "Insert Rows Above"):
        command(large, text)
        states.append(cells(large))
    for name, times, expected in (("undo", 4, 0), ("redo", 3, 3), ("undo", 2, 1), ("redo", 9, 4)):
        for _ in range(times):
            large.trigger(name)
        assert large.window.table.lane.busy
        large.wait()
        np.testing.assert_array_equal(cells(large), states[expected])


def test_a_row_that_enter_adds_takes_the_next_keys_and_is_undone_with_the_typing(large):
    before = cells(large)
    large.grid.go_to(29, 0)
    large.type_into_cell(29, 0, "77")
    assert large.grid.currentIndex().row() == 30
    large.type_into_cell(30, 0, "88")
    large.wait()
    np.testing.assert_array_equal(cells(large)[29:, 0], [77, 88, np.nan])
    for _ in range(2):
        large.trigger("undo")
        large.wait()
    np.testing.assert_array_equal(cells(large), before)


def test_a_key_typed_on_a_result_starts_no_search_and_ctrl_down_goes_to_the_end(large):
    model, fitted = large.grid.model(), 3
    first_characters = [model.index(row, fitted).data()[0] for row in range(30)]
    large.grid.go_to(0, fitted)
    large.qtbot.keyClick(large.grid, first_characters[5])
    assert large.grid.currentIndex().row() == 0
    large.qtbot.keyClick(large.grid, Qt.Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
    assert (large.grid.currentIndex().row(), len(large.window.document.table)) == (29, 30)


@pytest.mark.parametrize(
    ("key", "rows", "columns"),
    [("Down", (20, 29), (1, 1)), ("Up", (0, 20), (1, 1)), ("Home", (0, 20), (0, 1)), ("End", (20, 29), (1, 4))],
)
def test_ctrl_and_shift_select_to_the_edge(large, key, rows, columns):
    large.grid.go_to(20, 1)
    held = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    large.qtbot.keyClick(large.grid, getattr(Qt.Key, f"Key_{key}"), held)
    (area,) = large.grid.areas()
    assert ((area.rows[0], area.rows[-1]), (area.columns[0], area.columns[-1])) == (rows, columns)


def test_a_cell_typed_during_an_undo_is_kept(large):
    command(large, "Sort Descending")
    command(large, "Delete Rows")
    large.trigger("undo")
    large.trigger("undo")
    model = large.grid.model()
    model.setData(model.index(0, 0), "77")
    large.wait()
    assert cells(large)[0, 0] == 77
    assert "Undo" in large.window.table.notice.text()


def test_deleting_a_column_unpins_the_models_that_use_it(large):
    document = large.window.document
    document.apply(SetPinned(pinned := (document.spec,)), "")
    command(large, "Delete Columns")
    assert document.project.pinned == ()
    large.trigger("undo")
    large.wait()
    assert document.project.pinned == pinned


def test_the_coefficients_come_ahead_of_the_residuals(large):
    window, seen = large.window, []
    window.session.solved.connect(
        lambda: seen.append(
            (window.session.snapshot.current, [row[2] for row in window.model.coefficients.tables.table.rows])
        )
    )
    large.type_into_cell(0, 0, "5")
    large.wait()
    ((analysis, shown),), values = seen, cells(large)
    assert analysis is None
    assert shown[:3] == pytest.approx(np.linalg.lstsq(np.c_[np.ones(30), values[:, :2]], values[:, 2])[0])


def test_a_descent_gets_ready_and_is_judged_in_the_background(large):
    window = large.window
    window.document.change_descent(scaling="range", alpha=1e3)
    assert window.playback.lane.busy
    large.wait()
    assert window.playback.timeline.run.status == "diverged"
    assert "too high" in large.notices()


def test_the_recovery_copy_goes_when_the_work_is_undone(large):
    large.type_into_cell(0, 0, "5")
    large.window.autosave.keep()
    large.wait()
    assert large.window.autosave.path.exists()
    large.trigger("undo")
    large.wait()
    assert not list(large.window.autosave.path.parent.iterdir())


def test_waiting_for_a_long_save_leaves_the_window_alive_and_can_be_given_up(user):
    window, delivered, pause = user.window, [], Event()

    def endless():
        while not pause.wait(0.001):
            checkpoint()

    window.saving.lane.start(endless, delivered.append, delivered.append)
    QTimer.singleShot(0, lambda: window.findChild(QProgressDialog).findChild(QPushButton).click())
    window.saving.wait()
    assert not window.saving.lane.busy
    assert not delivered


def test_a_progress_dialog_does_not_come_back_after_its_work(user):
    with progress_dialog("Drawing", user.window) as process_events:
        dialog = user.window.findChild(QProgressDialog)
        dialog.setMinimumDuration(50)
        process_events(0)
    sleep(0.07)
    QApplication.processEvents()  # It deletes nothing, like the event loop of a dialog that opens next.
    assert not dialog.isVisible()


def test_the_first_screen_finds_the_results_of_an_edit_ready(large, monkeypatch):
    late, session = [], large.window.session

    def watch(result):
        work = result.func

        def watched(owner):
            if QThread.isMainThread():
                late.append(result.attrname)
            return work(owner)

        monkeypatch.setattr(result, "func", watched)

    for result in (*vars(Analysis).values(), *vars(Design).values(), Objective.axes):
        if isinstance(result, cached_property):
            watch(result)
    model = large.grid.model()
    model.setData(model.index(1, 2), "")
    large.wait()
    assert 1 in session.snapshot.current.forecasts.rows
    assert late == []
