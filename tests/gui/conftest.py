"""Real widgets with real OpenGL. A test fails on a Qt warning or a thread left running."""

import gc
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QSettings, Qt, QThread
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMessageBox, QTableView
from shiboken6 import isValid

from engine.data.table import Table
from engine.descent.timeline import FULL_SPEED
from engine.project.project import Project
from engine.worker import JobLane
from gui import preferences
from gui.app import create_window
from gui.state.document import Document
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.session import Session
from gui.widgets.throttle import Throttle


@pytest.fixture(autouse=True)
def nothing_is_left_running(qapp, monkeypatch):
    started, start = [], QThread.start
    monkeypatch.setattr(QThread, "start", lambda thread, *priority: (started.append(thread), start(thread, *priority)))
    gc.disable()  # As in the program, only the window's thread collects.
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = [thread for thread in started if isValid(thread) and not thread.wait(200)]
    gc.collect(1)
    gc.enable()
    assert not leaked


@pytest.fixture
def bench(qtbot, nothing_is_left_running):
    """What a view is given, without the main window: `bench.open(table)` loads a table and lets descent finish."""
    owner = QObject()  # Qt deletes them in order, as it does with a window. Python would do so in any order.
    document = Document(Project(Table.of([])), owner)
    session = Session(document, owner)
    playback = Playback(session, owner)
    playback.set_speed(FULL_SPEED)

    def settle():
        qtbot.waitUntil(lambda: not session.lane.busy and not playback.snapshot.running, timeout=20_000)

    def open_table(table, model=None):
        document.replace(Project(table, model))
        settle()

    yield SimpleNamespace(
        document=document,
        session=session,
        playback=playback,
        selection=Selection(document, owner),
        open=open_table,
        settle=settle,
    )
    for lane in owner.findChildren(JobLane):
        lane.close()
    playback.close()
    owner.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def private_folders(qapp, tmp_path, monkeypatch):
    """Tests never see or touch the user's own preferences and recovery files."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(preferences, "data_folder", lambda: tmp_path / "data")
    preferences.settings().setValue("suggest", "asked")  # A search would move the panel at a chance moment.
    preferences.apply_theme()


class User:
    """Does to the real window what a person would."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.grid = window.findChild(QTableView, "data_table")

    def trigger(self, name):
        self.window.findChild(QAction, name).trigger()

    def click(self, widget):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(8, widget.height() // 2))

    def press_button(self, text):
        buttons = self.window.findChildren(QAbstractButton)
        matches = [button for button in buttons if button.isVisible() and button.text().startswith(text)]
        self.click(min(matches, key=lambda button: len(button.text())))

    def type_into_cell(self, row, column, text, view=None):
        view = view or self.grid
        view.setFocus()
        centre = view.visualRect(view.model().index(row, column)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=centre)
        for key in [*text, Qt.Key.Key_Return]:
            self.qtbot.keyClick(self.window.focusWidget(), key)
        QCoreApplication.processEvents()

    def type_into_field(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def choose(self, box, text):
        box.setCurrentIndex(index := box.findText(text, Qt.MatchFlag.MatchStartsWith))
        box.activated.emit(index)

    def open(self, path):
        self.window.opening.open(path)
        self.wait()

    def wait(self):
        """Until all work is done, descent has ended and the views show it."""
        window = self.window

        def idle():
            return not window.is_busy and not any(throttle.owed for throttle in window.findChildren(Throttle))

        self.qtbot.waitUntil(idle, timeout=60_000)

    def plane(self):
        return self.window.playback.timeline.fit.estimates

    def notices(self):
        return " ".join(problem.message for problem in self.window.model.notices.problems)


@pytest.fixture
def start(qtbot, private_folders):
    """`start(path)` opens a window, by default at full speed, and returns its user."""
    windows = []

    def open_window(path=None, speed=FULL_SPEED):
        windows.append(window := create_window(path))
        window.playback.set_speed(speed)
        with qtbot.waitExposed(window):
            window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return User(qtbot, window)

    yield open_window
    for window in windows:
        window.stop_work()
        window.hide()
        window.deleteLater()


@pytest.fixture
def user(start):
    """At the sample, converged."""
    user = start()
    user.wait()
    return user


@pytest.fixture
def dialogs(monkeypatch):
    """Answers for the system's dialogs: set `.path` and `.kind` for a file, `.button` for a question, and
    `.choice` to the start of a button's text where a question has buttons of its own."""
    answers = SimpleNamespace(path="", kind="", button=QMessageBox.StandardButton.Cancel, choice="Cancel", questions=[])

    def file_name(_parent, _title, _start, filters):
        return str(answers.path), next(each for each in filters.split(";;") if each.startswith(answers.kind))

    def choose(box):
        answers.questions.append(box.text())
        next((each for each in box.buttons() if each.text().startswith(answers.choice)), box.buttons()[-1]).click()

    monkeypatch.setattr(QMessageBox, "exec", choose)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", file_name)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", file_name)
    monkeypatch.setattr(QMessageBox, "question", lambda *words: answers.questions.append(words[2]) or answers.button)
    return answers
