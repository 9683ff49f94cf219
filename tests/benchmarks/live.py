"""A real window for benchmarks, and ways to watch it."""

import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog

from engine.project.open import new_project
from gui import preferences
from gui.app import create_window, tune_interpreter
from gui.display import provide_display


@cache
def application():
    provide_display()
    folder = tempfile.TemporaryDirectory()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder.name)
    preferences.data_folder = lambda: Path(folder.name)
    return QApplication([]), folder


@contextmanager
def window_on(table):
    application()
    window = create_window()
    tune_interpreter()
    window.show()
    window.opening.open_sample()  # As at launch. It is this job that starts polars' threads, with its priority.
    settle(window)
    window.document.replace(new_project(table))
    window.playback.pause()
    settle(window)
    spin(0.5)
    try:
        yield window
    finally:
        window.document.replace(window.document.project)
        window.close()
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def spin(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def is_busy(window):
    waiting = isinstance(QApplication.activeModalWidget(), QProgressDialog)
    return waiting or window.has_work


def settle(window):
    until(lambda: not is_busy(window))


def frames_per_second(window, seconds=3):
    """While the camera turns a little on every frame."""
    view, frames = window.scene.view, []

    def turn():
        frames.append(perf_counter())
        view.orbit(0.5, 0)

    view.drawn.connect(turn)
    view.orbit(0.5, 0)
    spin(seconds)
    view.drawn.disconnect(turn)
    return (len(frames) - 1) / (frames[-1] - frames[0])


def longest_hold(window, act):
    """The longest that the event loop goes without a turn, from the act until its work is done and painted."""
    turns, quiet = [perf_counter()], 0

    def turn():
        nonlocal quiet
        turns.append(perf_counter())
        quiet = 0 if is_busy(window) else quiet + 1

    pulse = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=4)
    pulse.timeout.connect(turn)
    pulse.start()
    act()
    until(lambda: quiet >= 8)
    pulse.stop()
    return max(later - earlier for earlier, later in pairwise(turns))
