"""A progress bar with a Cancel button, for work that takes long enough to notice."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isnan

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QProgressDialog, QToolButton, QWidget

from engine.progress import Cancelled
from engine.text.translation import _
from engine.worker import JobLane
from gui.widgets.controls import label


class JobProgress(QWidget):
    def __init__(self, lane: JobLane, text: str, cancellable: bool = True, bar_width: int = 140) -> None:
        super().__init__()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(text)
        self._bar.setFixedSize(bar_width, 14)
        self.cancel = QToolButton()
        self.cancel.setText(_("Cancel"))
        self.cancel.clicked.connect(lane.cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (label(text, wrap=False), self._bar, self.cancel):
            layout.addWidget(widget)
        self.cancel.setVisible(cancellable)
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(self.show)
        lane.busy_changed.connect(self._follow)
        lane.progressed.connect(self._advance)
        self.hide()

    def _follow(self, busy: bool) -> None:
        self._bar.setRange(0, 0)
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _advance(self, fraction: float) -> None:
        self._bar.setRange(0, 0 if isnan(fraction) else 100)
        if not isnan(fraction):
            self._bar.setValue(round(100 * fraction))


def wait_for(lane: JobLane, text: str, window: QWidget, cancellable: bool = True) -> None:
    """Return once the lane's work is delivered or cancelled. Meanwhile the window paints, but takes no input."""
    if lane.busy and not lane.finishes_within(20):
        dialog = _dialog(text, 0, window)
        if cancellable:
            dialog.canceled.connect(lane.cancel)
        else:
            dialog.setCancelButton(None)
        lane.busy_changed.connect(dialog.accept)
        while lane.busy:
            dialog.exec()
        lane.busy_changed.disconnect(dialog.accept)
        dialog.deleteLater()


def hold_input(lane: JobLane) -> None:
    """As `wait_for`, for work too brief for a dialog. Keys and clicks are kept for afterwards."""
    while lane.busy:
        flags = QEventLoop.ProcessEventsFlag
        QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)


@contextmanager
def progress_dialog(text: str, window: QWidget) -> Iterator[Callable[..., None]]:
    """For work that must be done in the window's thread. It calls what this gives between its steps, with the fraction
    done if it knows it. The window then paints but takes no input, and Cancel raises `Cancelled`."""
    dialog = _dialog(text, 101, window)
    dialog.show()

    def process_events(fraction: float | None = None) -> None:
        if fraction is not None:
            dialog.setValue(round(100 * fraction))
        QCoreApplication.processEvents()
        if dialog.wasCanceled():
            raise Cancelled

    try:
        yield process_events
    finally:
        dialog.reset()  # If only hidden, its own timer would show it again.
        dialog.deleteLater()


def _dialog(text: str, most: int, window: QWidget) -> QProgressDialog:
    dialog = QProgressDialog(text, _("Cancel"), 0, most, window)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    return dialog
