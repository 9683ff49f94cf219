"""Starting the application."""

from __future__ import annotations

import os
import signal
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from engine.descent.pace import FLAT_OUT
from engine.problems import Refusal
from gui.images import save_image
from gui.main_window import MainWindow

_QUICK_BYTES = 1_000_000
"""A file up to this size is read before the window first paints; a larger one shows progress."""


def create_window(path: str | Path | None = None) -> MainWindow:
    window = MainWindow()
    QCoreApplication.instance().aboutToQuit.connect(window.stop_work)  # type: ignore[union-attr]
    if path is None:
        window.opening.open_sample()
    else:
        window.opening.new()
        window.opening.open(path := Path(path))
    if path is None or not os.path.isfile(path) or path.stat().st_size <= _QUICK_BYTES:  # noqa: PTH113
        window.opening.lane.wait()
        window.session.lane.wait()
    window.autosave.offer_recovery()
    return window


def run_window(path: Path | None) -> int:
    application = _application()
    # Python would only notice Ctrl+C at the next event; autosave has kept the work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = create_window(path)
    window.show()
    status = application.exec()
    _dispose(window)
    return status


def save_screenshot(path: Path | None, picture: Path) -> None:
    application = _application()
    window = create_window(path)
    try:
        window.opening.lane.wait()
        if failure := window.opening.failure:
            raise Refusal(failure.code, failure.message)
        window.session.lane.wait()
        window.playback.set_speed(FLAT_OUT)
        window.recovery_bar.hide()
        window.resize(1366, 768)
        window.show()
        while window.playback.running:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        window.scene.settle()
        for _round in range(3):  # Layouts settle one level at a time.
            application.processEvents()
        save_image(window.grab().toImage(), picture)
    finally:
        _dispose(window)


def _application() -> QApplication:
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["planefit"])
    application.setDesktopFileName("planefit")
    # The one style that follows both the light and the dark theme on every system.
    application.setStyle("Fusion")
    return application


def _dispose(window: MainWindow) -> None:
    window.stop_work()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
