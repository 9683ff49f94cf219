"""Starting the application, and its windows."""

from __future__ import annotations

import gc
import os
import sys
import traceback
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QThread
from PySide6.QtWidgets import QApplication

from engine.background import is_quick
from engine.project.source import Opened
from engine.text.translation import _, language
from engine.version import VERSION
from gui import preferences
from gui.window.main_window import MainWindow, open_windows
from gui.window.shutdown import keep_at_shutdown

_BYTES_PER_CELL = 20
"""Of a number written out in full. A small file is read before the window first paints; a large one shows progress."""
_windows: list[MainWindow] = []
_collectors: list[GarbageCollector] = []


def create_window(path: str | Path | None = None) -> MainWindow:
    preferences.apply_theme()
    window = _empty_window()
    if path is None:
        window.opening.open_sample()
    else:
        window.opening.new()
        if window.scene.view:  # The empty table is only a placeholder while the file is read.
            window.scene.draw.set_on(False, asked=False)
        window.opening.open(path := Path(path))
    if path is None or not os.path.isfile(path) or is_quick(path.stat().st_size // _BYTES_PER_CELL):  # noqa: PTH113
        window.opening.lane.wait()
        window.session.lane.wait()
        window.scene.lane.wait()
    if path is None:
        window.offer_welcome()
    window.autosave.offer_recovery()
    return window


def run_window(path: Path | None, wanted_language: str | None) -> int:
    application = start_application(wanted_language or preferences.chosen_language())
    keep_at_shutdown(application, _keep_all_work)
    sys.excepthook = report_exception
    _show(create_window(path))
    tune_interpreter()
    status = application.exec()
    dispose(*_windows)
    return status


def run_embedded_window(opened: Opened) -> None:
    """For `planefit.show`. The caller's signal handlers, exception hook and garbage collector are left alone."""
    if QApplication.instance() is None:
        start_application()
    window = _empty_window()
    if opened.path:
        window.opening.adopt(opened)
    else:  # The caller still has the data, so unlike the clipboard's it is not unsaved work.
        window.document.open(opened)
    _show(window)
    if not QThread.currentThread().loopLevel():  # A Qt program's own loop serves the window.
        QApplication.exec()
        dispose(*_windows)


def start_application(wanted_language: str | None = None) -> QApplication:
    application = QApplication(["planefit"])
    application.setDesktopFileName("planefit")
    preferences.apply_theme()
    preferences.apply_language(wanted_language or language())
    return application


def tune_interpreter() -> None:
    """Keep jobs and the garbage collector from holding up the window. Call once the first window is built."""
    # Painting releases the GIL at every call into Qt or OpenGL, and waits this long to get it back from a job.
    sys.setswitchinterval(0.0002)
    # A full collection would go through every object of every library, for a tenth of a second.
    gc.freeze()
    gc.set_threshold(2000)  # Small collections are short ones.
    # Python collects in whichever thread is running, and a job must not free a closed window's fonts and pixmaps.
    _collectors.append(GarbageCollector(interval=0.2))


def dispose(*windows: MainWindow) -> None:
    """Stop their work and delete them, before Python starts to shut down."""
    for window in windows:
        window.stop_work()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def report_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """After an unexpected exception: keep every window's work, and offer the details."""
    details = f"Planefit {VERSION}, Python {sys.version.split()[0]}, {sys.platform}\n"
    details += "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    message = _("Something went wrong inside Planefit. Your work is still here: save it, to be safe.")
    copy_details = partial(QApplication.clipboard().setText, details)
    for window in open_windows():
        window.bar.say(message, "error", {_("Save"): window.saving.save, _("Copy Details"): copy_details})
        if window.autosave.is_needed:
            window.autosave.keep()


def _keep_all_work(ending: bool) -> None:
    with ExitStack() as each:  # A failure in one window must not cost the others their work.
        for window in _windows:
            # Showing an edit would call on the display, and if that has gone the process ends there and then.
            window.document.blockSignals(ending)
            each.callback(window.keep_work)


def _empty_window() -> MainWindow:
    window = MainWindow(lambda: _show(_empty_window()))
    QCoreApplication.instance().aboutToQuit.connect(window.stop_work)  # type: ignore[union-attr]
    return window


def _show(window: MainWindow) -> MainWindow:
    _windows.append(window)
    window.destroyed.connect(lambda: _windows.remove(window))
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.show()
    return window
