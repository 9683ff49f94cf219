"""Keeping the work when the system ends the program: at logout, or on SIGTERM, SIGINT or SIGHUP."""

import signal
import socket
import sys
from collections.abc import Callable
from types import FrameType

from PySide6.QtCore import (
    QMessageLogContext,
    QSocketNotifier,
    Qt,
    QThread,
    QtMsgType,
    qFormatLogMessage,
    qInstallMessageHandler,
)
from PySide6.QtGui import QGuiApplication


def keep_at_shutdown(application: QGuiApplication, keep: Callable[[bool], None]) -> None:
    """`keep` is told whether the end is certain, as a logout can be cancelled. A signal then ends the process."""
    application.commitDataRequest.connect(lambda _session: keep(False), Qt.ConnectionType.DirectConnection)
    _keep_if_display_goes(lambda: keep(True))
    _keep_on_signals(application, lambda: keep(True))


def _keep_if_display_goes(keep: Callable[[], None]) -> None:
    """When the X server or Wayland compositor ends, Qt exits at once, and a warning is its only notice."""

    def log(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if "connection broke" in message and QThread.isMainThread():
            keep()
        print(qFormatLogMessage(kind, context, message), file=sys.stderr)

    qInstallMessageHandler(log)


def _keep_on_signals(application: QGuiApplication, keep: Callable[[], None]) -> None:
    # Python's handlers wait for Python code to run, and may interrupt an edit. The socket wakes Qt's loop instead.
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read, application)

    def end() -> None:
        notifier.setEnabled(False)
        number = receiver.recv(1)[0]
        try:
            keep()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            sender.close()  # Naming it here keeps it open until now.

    notifier.activated.connect(end)
    signal.set_wakeup_fd(sender.fileno())
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _allow_interrupt)


def _allow_interrupt(_number: int, _frame: FrameType | None) -> None:
    """A further Ctrl+C ends the process at once. The other signals must not: a logout sends several together."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
