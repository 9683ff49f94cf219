import os
import signal
import subprocess
import sys

import pytest
from polars.exceptions import PanicException
from PySide6.QtWidgets import QMessageBox
from pyvirtualdisplay import Display

from engine.descent.run import Run
from engine.project.archive import load_project, save_project
from gui import app, preferences

TYPING = """if True:
    import pathlib, sys
    from PySide6.QtCore import QTimer
    from PySide6.QtTest import QTest
    from gui.files import autosave
    from gui import app, preferences

    def type_two_cells():
        (window,) = app._windows
        window.activateWindow()
        assert QTest.qWaitForWindowActive(window)
        for key in "12\\r34":
            QTest.keyClick(window.focusWidget(), key)
        print("typed", flush=True)

    preferences.data_folder = lambda: pathlib.Path(sys.argv[1])
    autosave.DELAY_MILLISECONDS = 60_000
    app.tune_interpreter = lambda: QTimer.singleShot(0, type_two_cells)
    app.run_window(None, "en")
"""


def end_while_typing(tmp_path, end, **variables):
    """The exit status of a real process, and the two cells as its recovery copy has them."""
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)} | variables
    with subprocess.Popen([sys.executable, "-c", TYPING, tmp_path], env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"typed\n"
            end(process)
            status = process.wait(30)
        finally:
            process.kill()
    (copy,) = tmp_path.glob("recovery/*.planefit")
    return status, load_project(copy).project.table.columns[0].values[:2].tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends no signals")
@pytest.mark.parametrize("names", [["SIGINT"], ["SIGHUP"], ["SIGTERM", "SIGHUP"]])
def test_a_signal_loses_nothing_that_was_typed(tmp_path, names):
    numbers = [signal.Signals[name] for name in names]

    def send(process):
        for number in numbers:
            process.send_signal(number)

    status, cells = end_while_typing(tmp_path, send, QT_QPA_PLATFORM="offscreen")
    assert -status in numbers and cells == [12, 34]


@pytest.mark.skipif(sys.platform != "linux", reason="needs an X server")
def test_the_end_of_the_display_loses_nothing_that_was_typed(tmp_path):
    with Display(manage_global_env=False) as display:
        variables = {"DISPLAY": display.new_display_var, "QT_QPA_PLATFORM": "xcb"}
        assert end_while_typing(tmp_path, lambda _process: display.stop(), **variables)[1] == [12, 34]


@pytest.mark.parametrize("lock", ["", "1\nplanefit\nanother-host\n0123456789abcdef\nanother-boot\n"])
def test_work_is_offered_whatever_its_abandoned_lock_says(user, lock):
    (folder := preferences.data_folder() / "recovery").mkdir(parents=True)
    save_project(folder / "lost.planefit", user.window.document.project)
    for name in ("lost.lock", "unfinished.lock", ".unfinished.planefit.0123abcd.planefit.tmp"):
        (folder / name).write_text(lock, "utf-8")
    user.window.autosave.offer_recovery()
    assert "Restore" in user.window.recovery_bar.buttons
    assert list(folder.iterdir()) == [folder / "lost.planefit"]


def test_opening_a_file_removes_its_abandoned_draft(user, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,2\n2,5\n")
    (draft := tmp_path / ".a.csv.0123abcd.planefit.tmp").touch()
    user.open(path)
    assert not draft.exists()


def panic(*_arguments):
    raise PanicException("capacity overflow")


def test_a_panic_while_saving_keeps_the_window_and_the_modified_mark(user, dialogs, tmp_path, monkeypatch):
    user.type_into_cell(0, 2, "13")
    monkeypatch.setattr("engine.project.archive.write_cells", panic)
    dialogs.path, dialogs.button = tmp_path / "work", QMessageBox.StandardButton.Save
    assert not user.window.close()
    assert "could not be written" in user.window.bar.message.text()
    assert user.window.isWindowModified() and "Saved" not in user.window.statusBar().currentMessage()


def test_a_job_that_panics_is_not_done(user):
    delivered = []
    user.window.saving.lane.start(panic, delivered.append, delivered.append)
    with pytest.raises(PanicException):
        user.window.saving.lane.wait()
    assert not delivered


def test_a_panic_in_descent_pauses_it_and_is_told(user, qtbot, monkeypatch):
    monkeypatch.setattr(Run, "advance", panic)
    monkeypatch.setattr(sys, "excepthook", app.report_exception)
    user.trigger("run")
    qtbot.waitUntil(user.window.bar.isVisible)
    assert "Something went wrong" in user.window.bar.message.text()
    assert not user.window.playback.snapshot.running


def test_changing_the_language_keeps_undo_and_redo(user, monkeypatch):
    windows = []
    monkeypatch.setattr(app, "_show", lambda window: (windows.append(window), window)[1])
    for text in "123":
        user.type_into_cell(0, 0, text)
    user.trigger("undo")
    user.trigger("language_en")
    try:
        moved, seen = type(user)(user.qtbot, windows[0]), []
        for action in ("redo", "undo", "undo", "undo"):
            moved.trigger(action)
            seen.append((moved.window.document.table.columns[0].values[0], moved.window.isWindowModified()))
        assert seen == [(3, True), (2, True), (1, True), (24, False)]
    finally:
        app.dispose(*windows)


def restored(start, path, meanwhile=lambda: None):
    """A new window with the work of one that typed 55 into its first cell and was then lost."""
    lost = start(path)
    meanwhile()
    lost.type_into_cell(0, 0, "55")
    lost.window.autosave.keep_now()
    lost.window.autosave.path.rename(lost.window.autosave.path.with_stem("lost"))
    user = start()
    user.press_button("Restore")
    user.wait()
    assert user.window.document.table.columns[0].values[0] == 55
    return user


def test_restored_work_saves_into_its_data_file_as_it_would_have(start, tmp_path):
    (path := tmp_path / "a.csv").write_text('x;y;code\n1;2,50;="007"\n2;4,10;="008"\n3;7,00;="009"\n')
    user = restored(start, path)
    user.trigger("save")
    user.wait()
    assert path.read_text("utf-8") == 'x;y;code\n55;2,50;="007"\n2;4,10;="008"\n3;7,00;="009"\n'


def test_restored_work_does_not_replace_what_another_window_saved(user, start, tmp_path, dialogs):
    project = user.window.document.project
    save_project(path := tmp_path / "a.planefit", project)
    user = restored(start, path, lambda: save_project(path, project, view={"saved by": "another window"}))
    user.trigger("save")
    user.wait()
    assert load_project(path).view == {"saved by": "another window"}
    assert "changed by another window" in dialogs.questions[-1]
